"""What a running server does between requests."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import cycle
from weakref import WeakSet

from ..engines.base import Phrase, Provider, Speaker
from ..errors import PlainError, RequestError
from ..settings import DEFAULT_LANGUAGE
from ..voices.catalog import Catalog, Voice
from .cache import PhraseCache
from .home_assistant_cache import ClearCache, HomeAssistantCache, Outdated
from .influences import Influences
from .late_phrases import LatePhrases
from .request import Request, Services
from .workers.pool import Pool
from .workers.priority import Priority

_LOGGER = logging.getLogger(__name__)

ROUND_SECONDS = 2
LONGEST_WARM_UP_DELAY = 900
# Of ordinary length, because its timing is the first measure of speed that streaming and --max-wait have.
WARM_UP_TEXT = "The front door is open, and the kitchen light is still on."
# A clip with this much silence in place of a wait is worth replacing.
MOST_FILLED_SECONDS = 2
REMEMBERED_IDS = 4096

Chore = Callable[[], Awaitable[None]]


class Maintenance:
    def __init__(
        self,
        services: Services,
        providers: Sequence[Provider],
        pool: Pool,
        cache: PhraseCache,
        catalog: Catalog,
        influences: Influences,
        clear_cache: ClearCache | None,
    ) -> None:
        self._settings, self._synthesizer, self._setup = (
            services.settings,
            services.synthesizer,
            services.setup,
        )
        self._standbys = services.standbys
        self._providers = providers
        self._pool = pool
        self._cache = cache
        self._catalog = catalog
        self._influences = influences
        self._advertised: Sequence[Voice] = ()
        self._found = lru_cache(REMEMBERED_IDS)(self._look_up)
        self._own: Sequence[Voice] = ()
        self._own_in_turn: Iterator[Voice] = iter(())
        self._failed_warm_ups: dict[str, tuple[float, float]] = {}  # by engine: the delay, and when it ends
        self._late = LatePhrases(self._settings.built_dir / "late-phrases.json")
        self.home_assistant = HomeAssistantCache(
            self._settings.built_dir / "home-assistant.json", clear_cache
        )
        self._setup.on_damage.append(self.home_assistant.note_damage)
        self._requests: WeakSet[Request] = WeakSet()
        self._last_outdated_clip = 0.0

    def note_beginning(self, request: Request) -> None:
        if request.manner.is_wyoming:
            self._requests.add(request)
            self.home_assistant.note_clip(request.voice)

    def note_ending(self, request: Request) -> None:
        self._requests.discard(request)
        outcome, voice, has_cache = request.outcome, request.voice, self._settings.cache_size > 0
        if has_cache and request.manner.priority == Priority.LIVE:
            self._late.add(voice.id, outcome.late)
        if not request.manner.is_wyoming or outcome.ending != "Spoke":
            return
        self.home_assistant.note_clip(voice)
        # Speech that is not stored would only be as slow again.
        will_be_quicker = has_cache and not request.reader.may_hold_code
        # Nothing is `unspoken` where the voice lacks the script, and then no later clip would be better.
        if request.unspoken and (will_be_quicker or not outcome.was_late):
            self.home_assistant.note_outdated(voice.id, "the standby spoke")
        elif outcome.filled_seconds > MOST_FILLED_SECONDS and will_be_quicker:
            self.home_assistant.note_outdated(voice.id, "a slow clip holds silence")
        else:
            return
        self._last_outdated_clip = time.monotonic()

    async def run(self, *other_chores: Chore) -> None:
        chores = (
            self._set_up_own_voices,
            self._keep_standbys_warm,
            self._keep_voices_warm,
            self._unload_idle_engines,
            self._render_late_phrases,
            self._mind_home_assistant,
        )
        async with asyncio.TaskGroup() as group:
            for chore in (*chores, *other_chores):
                group.create_task(self._repeat(chore))

    @staticmethod
    async def _repeat(chore: Chore) -> None:
        while True:
            try:
                await chore()
            except Exception:
                _LOGGER.exception("Maintenance failed unexpectedly")
                await asyncio.sleep(10 * ROUND_SECONDS)
            await asyncio.sleep(ROUND_SECONDS)

    def _finder(self) -> Callable[[str | None], Voice | None]:
        """Every round asks for the same ids, and a wrong one costs a search of all the voices."""
        if (advertised := self._catalog.voices()) is not self._advertised:
            self._advertised = advertised
            self._found.cache_clear()
        return self._found

    def _find(self, voice_id: str | None = None) -> Voice | None:
        return self._finder()(voice_id)

    def _look_up(self, voice_id: str | None) -> Voice | None:
        with suppress(RequestError):
            return self._catalog.find(voice_id)
        return None

    def _start(self, speaker: Speaker, language: str) -> None:
        self._setup.start(self._synthesizer.provider(speaker.engine), speaker, language)

    def _is_ready(self, speaker: Speaker, language: str) -> bool:
        return self._setup.status(self._synthesizer.provider(speaker.engine), speaker, language) is None

    async def _set_up_own_voices(self) -> None:
        if (own := self._catalog.own_voices()) is not self._own:
            gone = {voice.speaker.name for voice in self._own} - {voice.speaker.name for voice in own}
            self._own, self._own_in_turn = own, cycle(own)
            self._setup.give_up_on_all_but({voice.speaker for voice in own})
            await asyncio.to_thread(self._cache.forget, gone)
            for voice in own:
                self._start(voice.speaker, voice.language)
                await asyncio.sleep(0)
        # One in each round, so that a hundred voices cost no more than one.
        elif next_in_turn := next(self._own_in_turn, None):
            self._start(next_in_turn.speaker, next_in_turn.language)

    async def _render_late_phrases(self) -> None:
        for voice_id, segment in self._late.waiting():
            if voice := self._find(voice_id):
                try:
                    phrase = self._synthesizer.phrase(segment, voice)
                    self._start(phrase.speaker, phrase.language)
                    if not self._is_ready(phrase.speaker, phrase.language):
                        continue
                    if not await self._synthesizer.cached(phrase):
                        await self._synthesizer.synthesize(phrase, Priority.IDLE)
                except PlainError as error:
                    _LOGGER.warning(
                        "A phrase that the standby said cannot be rendered as %s: %s", voice_id, error
                    )
            self._late.remove(voice_id, segment)

    async def _mind_home_assistant(self) -> None:
        heard = filter(None, map(self._finder(), self.home_assistant.heard_voices))
        self.home_assistant.compare(self._influences.current(heard))
        # Home Assistant stores a clip when it has ended, so clearing any sooner would miss it.
        has_settled = time.monotonic() - self._last_outdated_clip > ROUND_SECONDS / 2
        if has_settled and not any(request.standby_reason for request in self._requests):
            await self.home_assistant.settle(list(filter(self._can_replace, self.home_assistant.outdated)))

    def _can_replace(self, clip: Outdated) -> bool:
        if (voice := self._find(clip.voice_id)) is None:
            return clip.by_user
        is_sound = voice.speaker.engine not in self._synthesizer.failures
        return (
            is_sound and self._is_ready(voice.speaker, voice.language) and not self._late.has_any_of(voice.id)
        )

    async def _keep_standbys_warm(self) -> None:
        """They are needed most while a voice is busy or failing, so they do not wait for it."""
        default = self._find()
        languages = self._settings.languages or (default.language if default else DEFAULT_LANGUAGE,)
        await self._keep_warm(
            [
                (speaker, language)
                for standby in reversed(self._standbys)
                for language in languages
                for speaker in [s for s in standby.speakers() if language in s.languages][:1]
            ]
        )

    async def _keep_voices_warm(self) -> None:
        """Have the default voice ready before it is needed, and try a failed engine again."""
        wanted = []
        if default := self._find():
            wanted.append((default.speaker, default.language))
            provider = self._synthesizer.provider(default.speaker.engine)
            if provider.capabilities.learns_quickly and self._is_ready(default.speaker, default.language):
                wanted += [(speaker, default.language) for speaker in provider.speakers()]
        failed = self._synthesizer.failures
        for voice in filter(
            None, map(self._finder(), (clip.voice_id for clip in self.home_assistant.outdated))
        ):
            if voice.speaker.engine in failed or not self._is_ready(voice.speaker, voice.language):
                wanted.append((voice.speaker, voice.language))
        await self._keep_warm(wanted)

    async def _keep_warm(self, wanted: Sequence[tuple[Speaker, str]]) -> None:
        for speaker, language in wanted:
            self._start(speaker, language)
        for speaker, language in wanted:
            provider = self._synthesizer.provider(speaker.engine)
            may_load = self._synthesizer.is_idle or not provider.is_large
            if may_load and self._is_cold(provider) and self._is_ready(speaker, language):
                await self._warm_up(Phrase(WARM_UP_TEXT, language, speaker))

    async def _unload_idle_engines(self) -> None:
        default = self._find()
        kept = {standby.name for standby in self._standbys}
        await self._pool.unload_idle(keep=kept | {default.speaker.engine} if default else kept)

    def _is_cold(self, provider: Provider) -> bool:
        # Loading it unasked must not push out the engine that is being used, or is designing a voice.
        rivals = [p for p in self._providers if p.is_large and provider.is_large and p is not provider]
        if any(self._setup.is_working_on(rival) for rival in rivals):
            return False
        is_any_loaded = any(self._pool.is_loaded(each.name) for each in (provider, *rivals))
        return provider.name in self._synthesizer.failures or not is_any_loaded

    async def _warm_up(self, phrase: Phrase) -> None:
        delay, due = self._failed_warm_ups.get(engine := phrase.speaker.engine, (ROUND_SECONDS / 2, 0.0))
        if time.monotonic() < due:
            return
        try:
            with self._synthesizer.submit(phrase, Priority.IDLE, store=False, stream=True) as job:
                async for _ in job.listen():
                    pass
            self._failed_warm_ups.pop(engine, None)
        except PlainError as error:
            _LOGGER.warning("%s cannot speak: %s", phrase.speaker.name, error)
            delay = min(2 * delay, LONGEST_WARM_UP_DELAY)
            self._failed_warm_ups[engine] = (delay, time.monotonic() + delay)
