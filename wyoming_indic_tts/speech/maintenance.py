"""What a running server does between requests."""

import asyncio
import hashlib
import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from weakref import WeakSet

from ..engines.base import Phrase, Provider, Speaker
from ..errors import PlainError, RequestError
from ..text.pronunciations import Pronunciations
from ..voices.catalog import Catalog, Voice
from .home_assistant_cache import ClearCache, StaleAudio
from .prepared import Prepared
from .prepared.renderer import Renderer
from .request import Request, Services
from .workers.lane import Postponed
from .workers.pool import Pool
from .workers.priority import Priority

_LOGGER = logging.getLogger(__name__)

ROUND_SECONDS = 2
LONGEST_WARM_UP_DELAY = 900
# Of ordinary length, because its timing is the first measure of speed that streaming and --max-wait have.
WARM_UP_TEXT = "The front door is open, and the kitchen light is still on."


class Maintenance:
    def __init__(
        self,
        services: Services,
        providers: Sequence[Provider],
        pool: Pool,
        prepared: Prepared,
        catalog: Catalog,
        pronunciations: Pronunciations,
        renderer: Renderer,
        clear_cache: ClearCache | None,
    ) -> None:
        self._services = services
        self._providers = providers
        self._pool = pool
        self._prepared = prepared
        self._catalog = catalog
        self._pronunciations = pronunciations
        self._renderer = renderer
        self._listed: Sequence[Voice] = ()
        self._household: dict[Speaker, Voice] = {}
        self._warm_up_delay = ROUND_SECONDS
        self.stale = StaleAudio(services.settings.built_dir / "home-assistant.json", clear_cache)
        self._requests: WeakSet[Request] = WeakSet()
        self._last_standby = 0.0

    def note_beginning(self, request: Request) -> None:
        self._requests.add(request)

    def note_ending(self, request: Request) -> None:
        self._requests.discard(request)
        if phrase := request.unspoken:
            self._last_standby = time.monotonic()
            self.stale.owe(f"{phrase.language}-{phrase.speaker.name}", "the standby spoke")

    async def run(self) -> None:
        async with asyncio.TaskGroup() as group:
            for chore in (self._watch_voices, self._keep_warm, self._renew_prepared):
                group.create_task(self._repeat(chore))

    @staticmethod
    async def _repeat(chore: Callable[[], Awaitable[None]]) -> None:
        while True:
            try:
                await chore()
            except Exception:
                _LOGGER.exception("Maintenance failed unexpectedly")
                await asyncio.sleep(60)
            await asyncio.sleep(ROUND_SECONDS)

    def _default(self) -> Voice:
        try:
            return self._catalog.find()
        except RequestError:  # --voice named a household voice that has since been removed
            return self._catalog.voices()[0]

    def _is_ready(self, speaker: Speaker, language: str) -> bool:
        """Asking also sets about whatever is missing."""
        provider = self._services.synthesizer.provider(speaker.engine)
        self._services.setup.start(provider, speaker, language)
        return self._services.setup.status(provider, speaker, language) is None

    async def _watch_voices(self) -> None:
        if (listed := self._catalog.voices()) is not self._listed:
            self._listed = listed
            self._household = {v.speaker: v for v in listed if v.speaker.derived_dir and not v.emotion}
            self._services.setup.give_up_on_all_but(set(self._household))
        for speaker, voice in self._household.items():
            self._is_ready(speaker, speaker.home_language or voice.language)
        prepared = self._prepared.announcements()
        self.stale.compare(self._sounds() | {f"the take of {a.id}": (str(a.take), a.voice) for a in prepared})
        # Home Assistant stores a clip when it has ended, so clearing any sooner would miss it.
        has_settled = time.monotonic() - self._last_standby > ROUND_SECONDS / 2
        if has_settled and not any(request.standby_reason for request in self._requests):
            await self.stale.settle([v for v in self.stale.awaited_voices if self._can_speak(v)])

    def _can_speak(self, voice_id: str) -> bool:
        try:
            voice = self._catalog.find(voice_id)
        except RequestError:
            return True
        return (
            self._is_ready(voice.speaker, voice.language)
            and voice.speaker.engine not in self._services.synthesizer.failures
        )

    def _sounds(self) -> dict[str, tuple[str, str]]:
        services, default = self._services, self._default().id
        spellings = hashlib.sha256(repr(self._pronunciations.entries()).encode()).hexdigest()
        sounds = {
            "the default voice": (default, default),
            "the seed": (str(services.settings.seed), default),
            "the pronunciations": (spellings, default),
        }
        sounds |= {f"{p.title}'s settings": (p.sound_settings(), default) for p in self._providers}
        for speaker, voice in self._household.items():
            sounds[f"the voice {speaker.name}"] = (speaker.content, self._id_at_home(speaker, voice))
        return sounds

    @staticmethod
    def _id_at_home(speaker: Speaker, voice: Voice) -> str:
        return f"{speaker.home_language or voice.language}-{speaker.name}"

    async def _keep_warm(self) -> None:
        """Have the standby and the default voice ready before they are needed; try a failed engine again."""
        services, default = self._services, self._default()
        wanted = [
            (speaker, language)
            for standby in services.standbys
            for language in services.settings.languages or (default.language,)
            for speaker in [s for s in standby.speakers() if language in s.languages][:1]
        ]
        wanted.append((default.speaker, default.language))
        provider = services.synthesizer.provider(default.speaker.engine)
        if (
            provider.capabilities.learns_quickly
            and provider.missing(default.speaker, default.language) is None
        ):
            wanted += [(speaker, default.language) for speaker in provider.speakers()]
        for voice_id in self.stale.awaited_voices:
            with suppress(RequestError):
                voice = self._catalog.find(voice_id)
                wanted.append((voice.speaker, voice.language))
        for speaker, language in [pair for pair in wanted if self._is_ready(*pair)]:
            if services.synthesizer.is_idle and self._is_cold(services.synthesizer.provider(speaker.engine)):
                await self._warm_up(Phrase(WARM_UP_TEXT, language, speaker))

    def _is_cold(self, provider: Provider) -> bool:
        services = self._services
        # Loading it unasked must not push out the engine that is being used, or is designing a voice.
        rivals = [p for p in self._providers if p.is_large == provider.is_large]
        if any(services.setup.is_working_on(rival) for rival in rivals if rival is not provider):
            return False
        return provider.name in services.synthesizer.failures or not any(
            self._pool.is_loaded(r.name) for r in rivals
        )

    async def _warm_up(self, phrase: Phrase) -> None:
        try:
            await self._services.synthesizer.synthesize(phrase, Priority.IDLE, store=False)
            self._warm_up_delay = ROUND_SECONDS
        except Postponed:
            pass
        except PlainError as error:
            _LOGGER.warning("%s cannot speak: %s", phrase.speaker.name, error)
            await asyncio.sleep(self._warm_up_delay)
            self._warm_up_delay = min(self._warm_up_delay * 2, LONGEST_WARM_UP_DELAY)

    async def _renew_prepared(self) -> None:
        await self._renderer.renew(self._sounds())
