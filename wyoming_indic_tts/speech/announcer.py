"""The one way to speech, behind the Wyoming server, the command line and the page."""

import asyncio
import time
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any, Self

from ..engines import engines_in_use, provider_for, standby_chain
from ..engines.base import Speaker
from ..errors import RequestError
from ..progress import Progress, unreported
from ..settings import DEFAULT_LANGUAGE, Settings
from ..text.pronunciations import Pronunciations
from ..voices.catalog import Catalog, UnknownVoice, Voice
from ..voices.sounds import Sounds
from .cache import PhraseCache
from .history import History
from .home_assistant_cache import ClearCache
from .influences import Influences
from .maintenance import Maintenance
from .phrases import PhraseReader
from .prepared.facade import PreparedSpeech
from .request import Request, RequestOptions, Services, voice_in_place_of
from .synthesizer import Synthesizer
from .voice_setup import VoiceSetup
from .workers.pool import Pool
from .workers.priority import Priority

MOST_WRONG_IDS = 5  # among the problems


@dataclass(frozen=True)
class Rendering:
    pcm: bytes
    standby_reason: str | None


class Announcer:
    def __init__(self, settings: Settings, progress: Progress = unreported) -> None:
        self.settings = settings
        self.all_providers = {name: provider_for(name, settings) for name in engines_in_use(settings)}
        self.providers = {name: self.all_providers[name] for name in settings.engines}
        self.standbys = [self.all_providers[name] for name in standby_chain(settings.standby)]
        self.catalog = Catalog(settings, self.providers)
        self.pronunciations = Pronunciations(settings.pronunciations_file)
        self.sounds = Sounds(settings.sounds_dir)
        self.history = History()
        self.pool = Pool(settings)
        self.setup = VoiceSetup(settings, self.pool, progress)
        self.cache = PhraseCache(settings.cache_dir, settings.cache_size)
        self.setup.on_damage.append(self.cache.forget_engine)
        self.synthesizer = Synthesizer(settings, self.all_providers, self.pool, self.cache)
        self.prepared = PreparedSpeech(
            settings, self.synthesizer, self.setup, self.catalog, self.pronunciations, self.new_reader
        )
        self.renderer = self.prepared.renderer
        self.services = Services(
            settings, self.synthesizer, self.setup, self.prepared, self.sounds, self.standbys
        )
        self.on_begin: list[Callable[[Request], None]] = []  # before any of its text has come
        self.on_end: list[Callable[[Request], None]] = []
        self._maintenance: Maintenance | None = None
        self._tasks: list[asyncio.Task[None]] = []
        self._last_standby: tuple[Request, float] | None = None  # and when it ended

    async def __aenter__(self) -> Self:
        await asyncio.to_thread(self.cache.remove_outdated)
        await self.synthesizer.__aenter__()
        return self

    async def __aexit__(self, *_: object) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self.prepared.close()
        await self.synthesizer.__aexit__()
        await self.setup.close()
        await self.pool.close()

    def start_upkeep(self, clear_cache: ClearCache | None = None) -> None:
        """Begin what a server does between requests: fetch, warm up, renew, mind Home Assistant's cache."""
        influences = Influences(
            self.settings, self.all_providers, self.pronunciations, self.catalog, self.renderer
        )
        self._maintenance = Maintenance(
            self.services,
            list(self.all_providers.values()),
            self.pool,
            self.cache,
            self.catalog,
            influences,
            clear_cache,
        )
        self.on_begin.append(self._maintenance.note_beginning)
        self.on_end.append(self._maintenance.note_ending)
        self._tasks.append(asyncio.create_task(self._maintenance.run(self.renderer.renew)))

    def begin(
        self,
        voice: Voice,
        ssml: bool = False,
        waits_for_voice: bool = False,
        *,
        priority: Priority = Priority.LIVE,
        speed: float = 1.0,
    ) -> Request:
        """Open a request, whose `reader` takes the text.

        Only one that is live and does not wait for its voice may get inexact audio.
        """
        exact = waits_for_voice or priority > Priority.LIVE
        return self._open(voice, ssml, RequestOptions(waits_for_voice, priority, exact, speed))

    def begin_for_wyoming(
        self, name: str | None, speaker: str | None, language: str | None, ssml: bool
    ) -> Request:
        """Nobody is there to correct a voice's id, so the standby speaks for a wrong one where it can."""
        try:
            return self._open(
                self.catalog.find(name, speaker, language), ssml, RequestOptions(is_wyoming=True)
            )
        except UnknownVoice as error:
            spoken_language = error.language or (None if name else DEFAULT_LANGUAGE)
            voice = voice_in_place_of(error, spoken_language, self.standbys)
            return self._open(voice, ssml, RequestOptions(is_wyoming=True), error)

    def _open(
        self, voice: Voice, ssml: bool, options: RequestOptions, unknown: UnknownVoice | None = None
    ) -> Request:
        request = Request(self.services, voice, self.new_reader(voice, ssml), options, self._ended, unknown)
        for callback in self.on_begin:
            callback(request)
        return request

    def new_reader(self, voice: Voice, ssml: bool = False) -> PhraseReader:
        provider, romanised = self.all_providers[voice.speaker.engine], self.settings.romanised != "off"
        return PhraseReader(provider, voice.language, self.pronunciations, ssml, romanised)

    async def render(
        self, text: str, voice: Voice, waits_for_voice: bool = False, priority: Priority = Priority.LIVE
    ) -> Rendering:
        """The exact audio of a whole message."""
        request = self._open(voice, False, RequestOptions(waits_for_voice, priority, exact=True))
        request.reader.feed(text)
        request.reader.finish()
        async with aclosing(request.audio()) as chunks:
            return Rendering(b"".join([chunk async for chunk in chunks]), request.standby_reason)

    def is_ready(self, voice: Voice) -> bool:
        return self.setup.status(self.providers[voice.speaker.engine], voice.speaker, voice.language) is None

    def provide_soon(self, voice: Voice) -> None:
        self.setup.start(self.providers[voice.speaker.engine], voice.speaker, voice.language)

    async def wait_until_ready(self, speaker: Speaker, language: str) -> None:
        await self.setup.provide(self.all_providers[speaker.engine], speaker, language)

    def status(self) -> dict[str, Any]:
        speeds = self.synthesizer.real_time_factors
        problems = [*self.setup.problems, *self.synthesizer.failures.values(), *self._unknown_voices()]
        last, when = self._last_standby or (None, None)
        reason = last.standby_reason if last and not self._has_recovered(last) else None
        return {
            "tasks": self.setup.tasks,
            "problems": list(dict.fromkeys(problems)),
            "standby_reason": reason,
            "standby_time": reason and when,
            "speeds": {self.all_providers[name].title: round(speed, 3) for name, speed in speeds.items()},
            "cache_advice": self._maintenance.home_assistant.advice if self._maintenance else None,
        }

    def forget_cache_advice(self) -> None:
        if self._maintenance:
            self._maintenance.home_assistant.note_cleared()

    def _has_recovered(self, request: Request) -> bool:
        try:
            voice = self.catalog.find(request.voice.id)
        except RequestError:
            return False
        is_sound = voice.speaker.engine not in self.synthesizer.failures
        return is_sound and self.is_ready(voice) and not request.outcome.was_late

    def _unknown_voices(self) -> list[str]:
        """What is wrong with the default voice, and with the ids that clients have lately asked for."""
        faults = []
        for voice_id in [None, *self.history.unknown_ids()[:MOST_WRONG_IDS]]:
            try:
                self.catalog.find(voice_id)
            except RequestError as error:
                faults.append(str(error))
        return faults

    def _ended(self, request: Request) -> None:
        reason, voice = request.standby_reason, request.voice
        if request.outcome.phrases:
            self._last_standby = (request, time.time()) if reason else None
            if request.options.priority <= Priority.LIVE:
                self.history.add(
                    None if request.reader.may_hold_code else request.reader.text, voice, request.outcome
                )
        for callback in self.on_end:
            callback(request)
