"""The one way to speech, behind the Wyoming server, the command line and the page."""

import asyncio
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any, Self

from ..engines import provider_for
from ..engines.base import Speaker
from ..progress import Progress, unreported
from ..settings import Settings
from ..text.pronunciations import Pronunciations
from ..voices.catalog import Catalog, Voice
from .cache import PhraseCache
from .home_assistant_cache import ClearCache
from .maintenance import Maintenance
from .phrases import PhraseReader
from .prepared import Announcement, Prepared
from .prepared.playback import Playback
from .prepared.renderer import Renderer
from .request import Request, Services
from .synthesizer import Synthesizer
from .voice_setup import VoiceSetup
from .workers.pool import Pool


@dataclass(frozen=True)
class Rendering:
    pcm: bytes
    standby_reason: str | None


class Announcer:
    def __init__(self, settings: Settings, progress: Progress = unreported) -> None:
        self.settings = settings
        # Piper has few languages and needs a download, so eSpeak NG stands behind it.
        standbys = {"piper": ["piper", "espeak"], "espeak": ["espeak"], "off": []}[settings.standby]
        self._all = {
            name: provider_for(name, settings) for name in dict.fromkeys([*settings.engines, *standbys])
        }
        self.providers = {name: self._all[name] for name in settings.engines}
        self.standbys = [self._all[name] for name in standbys]
        self.catalog = Catalog(settings, self.providers)
        self.pronunciations = Pronunciations(settings.pronunciations_file)
        self.pool = Pool(settings)
        self.setup = VoiceSetup(settings, self.pool, progress)
        self.cache = PhraseCache(settings.cache_dir, settings.cache_size)
        self.synthesizer = Synthesizer(settings, self._all, self.pool, self.cache)
        self.prepared = Prepared(settings.prepared_dir)
        self.renderer = Renderer(
            self.prepared, self.synthesizer, self.setup, self.catalog, self.pronunciations, self._new_reader
        )
        playback = Playback(self.prepared, self.synthesizer)
        self._services = Services(settings, self.synthesizer, self.setup, playback, self.standbys)
        self._maintenance: Maintenance | None = None
        self._tasks: list[asyncio.Task[None]] = []
        self._standby_reason: str | None = None

    async def __aenter__(self) -> Self:
        await asyncio.to_thread(self.cache.remove_outdated)
        await self.synthesizer.__aenter__()
        return self

    async def __aexit__(self, *_: object) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self.synthesizer.__aexit__()
        await self.setup.close()
        await self.pool.close()

    def start_upkeep(self, clear_cache: ClearCache | None = None) -> None:
        """Begin what a server does between requests: fetch, warm up, renew, mind Home Assistant's cache."""
        self._maintenance = Maintenance(
            self._services,
            list(self._all.values()),
            self.pool,
            self.prepared,
            self.catalog,
            self.pronunciations,
            self.renderer,
            clear_cache,
        )
        self._tasks.append(asyncio.create_task(self._maintenance.run()))

    def begin(self, voice: Voice, ssml: bool = False, patient: bool = False) -> Request:
        """Open a request, whose `reader` takes the text. A patient one waits for its models."""
        request = Request(self._services, voice, self._new_reader(voice, ssml), patient, self._ended)
        if self._maintenance:
            self._maintenance.note_beginning(request)
        return request

    def _new_reader(self, voice: Voice, ssml: bool = False) -> PhraseReader:
        provider, romanised = self._all[voice.speaker.engine], self.settings.romanised != "off"
        return PhraseReader(provider, voice.language, self.pronunciations, ssml, romanised)

    async def render(self, text: str, voice: Voice, patient: bool = False) -> Rendering:
        request = self.begin(voice, patient=patient)
        request.reader.feed(text)
        request.reader.finish()
        async with aclosing(request.audio()) as chunks:
            return Rendering(b"".join([chunk async for chunk in chunks]), request.standby_reason)

    async def prepare(self, text: str, voice: Voice) -> Announcement:
        return await self.renderer.prepare(text, voice)

    async def retake(self, announcement_id: str) -> Announcement:
        return await self.renderer.retake(announcement_id)

    def is_ready(self, voice: Voice) -> bool:
        return self.setup.status(self.providers[voice.speaker.engine], voice.speaker, voice.language) is None

    def provide_soon(self, voice: Voice) -> None:
        self.setup.start(self.providers[voice.speaker.engine], voice.speaker, voice.language)

    async def wait_until_ready(self, speaker: Speaker, language: str) -> None:
        await self.setup.provide(self._all[speaker.engine], speaker, language)

    def status(self) -> dict[str, Any]:
        speeds = self.synthesizer.real_time_factors
        return {
            "tasks": self.setup.tasks,
            "problems": list(dict.fromkeys([*self.setup.problems, *self.synthesizer.failures.values()])),
            "standby_reason": self._standby_reason,
            "speeds": {self._all[name].title: round(speed, 3) for name, speed in speeds.items()},
            "cache_advice": self._maintenance.stale.advice if self._maintenance else None,
        }

    def forget_cache_advice(self) -> None:
        if self._maintenance:
            self._maintenance.stale.advice = None

    def _ended(self, request: Request) -> None:
        if request.reader.text:
            self._standby_reason = request.standby_reason
        if self._maintenance:
            self._maintenance.note_ending(request)
