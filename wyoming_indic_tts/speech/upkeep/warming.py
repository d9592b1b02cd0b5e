"""Having voices set up and engines loaded before they are needed, and unloading the rest."""

import asyncio
import logging
import time
from collections.abc import Iterable, Sequence

from ...engines.base import Phrase, Provider, Speaker
from ...errors import PlainError
from ...settings import DEFAULT_LANGUAGE
from ...voices.catalog import Voice
from ..announcer import Announcer
from ..workers.priority import Priority
from . import timer
from .voice_lookup import VoiceLookup

_LOGGER = logging.getLogger(__name__)

LONGEST_WARM_UP_DELAY = 900
# Of ordinary length, because its timing is the first measure of speed that streaming and --max-wait have.
WARM_UP_TEXT = "The front door is open, and the kitchen light is still on."
# Unchanged voices are looked at again only to retry a failure, or to replace a file that was deleted.
ROUNDS_BETWEEN_RETRIES = 15


class Warming:
    def __init__(self, announcer: Announcer, voices: VoiceLookup) -> None:
        self._announcer = announcer
        self._synthesizer = announcer.synthesizer
        self._voices = voices
        self._own: Sequence[Voice] = ()
        self._next_retry = 0.0
        self._failed_warm_ups: dict[str, tuple[float, float]] = {}  # by engine: the delay, and when it ends

    async def set_up_own_voices(self) -> None:
        if (own := self._announcer.catalog.own_voices()) is not self._own:
            gone = {voice.speaker.name for voice in self._own} - {voice.speaker.name for voice in own}
            self._own = own
            self._announcer.setup.give_up_on_all_but({voice.speaker for voice in own})
            await asyncio.to_thread(self._announcer.cache.forget, gone)
        elif time.monotonic() < self._next_retry:
            return
        self._next_retry = time.monotonic() + ROUNDS_BETWEEN_RETRIES * timer.ROUND_SECONDS
        for voice in own:
            self._voices.set_up(voice.speaker, voice.language)
            await asyncio.sleep(0)

    async def warm_standbys(self, household_languages: Iterable[str]) -> None:
        """Fetch and load the standbys. They are needed most while a voice is busy, so they do not wait for it."""
        default = self._voices.find()
        chosen = self._announcer.settings.languages or (default.language if default else DEFAULT_LANGUAGE,)
        await self._warm(
            [
                (speaker, language)
                for standby in reversed(self._announcer.standbys)
                for language in dict.fromkeys([*chosen, *household_languages])
                for speaker in [s for s in standby.speakers() if language in s.languages][:1]
            ]
        )

    async def warm_voices(self, awaited_ids: Iterable[str]) -> None:
        """Have the default voice ready, and try again those that another voice has had to speak for."""
        wanted = []
        if default := self._voices.find():
            wanted.append((default.speaker, default.language))
            provider = self._synthesizer.provider(default.speaker.engine)
            if provider.capabilities.learns_quickly and self._voices.is_ready(*wanted[0]):
                wanted += [(speaker, default.language) for speaker in provider.speakers()]
        for voice in filter(None, map(self._voices.find, awaited_ids)):
            if not self._voices.can_speak(voice):
                wanted.append((voice.speaker, voice.language))
        await self._warm(wanted)

    async def unload_idle_engines(self) -> None:
        default = self._voices.find()
        kept = {standby.name for standby in self._announcer.standbys}
        await self._announcer.pool.unload_idle(keep=kept | {default.speaker.engine} if default else kept)

    async def _warm(self, wanted: Sequence[tuple[Speaker, str]]) -> None:
        for speaker, language in wanted:
            self._voices.set_up(speaker, language)
        for speaker, language in wanted:
            provider = self._synthesizer.provider(speaker.engine)
            may_load = self._synthesizer.is_idle or not provider.is_large
            if may_load and self._is_cold(provider) and self._voices.is_ready(speaker, language):
                await self._warm_up(Phrase(WARM_UP_TEXT, language, speaker))

    def _is_cold(self, provider: Provider) -> bool:
        # Loading it unasked must not push out the engine that is being used, or is designing a voice.
        providers = self._announcer.all_providers.values()
        rivals = [p for p in providers if p.is_large and provider.is_large and p.name != provider.name]
        if any(self._announcer.setup.is_working_on(rival) for rival in rivals):
            return False
        is_any_loaded = any(self._announcer.pool.is_loaded(each.name) for each in (provider, *rivals))
        return provider.name in self._synthesizer.failures or not is_any_loaded

    async def _warm_up(self, phrase: Phrase) -> None:
        engine = phrase.speaker.engine
        delay, due = self._failed_warm_ups.get(engine, (timer.ROUND_SECONDS / 2, 0.0))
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
