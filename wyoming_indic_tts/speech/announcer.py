"""The one way to speech, behind the Wyoming server, the command line and the page."""

from contextlib import aclosing
from dataclasses import dataclass
from typing import Any, Self

from ..engines.base import Speaker
from ..progress import Progress, unreported
from ..settings import Settings
from ..text.pronunciations import Pronunciations
from ..voices.catalog import Catalog, Voice
from .prepared import Announcement
from .rehearsal import Rehearsal
from .request import Request
from .script import Script
from .stale import ClearCache
from .studio import Studio
from .upkeep import Upkeep


@dataclass(frozen=True)
class Rendering:
    pcm: bytes
    standby_reason: str | None


class Announcer:
    def __init__(self, settings: Settings, progress: Progress = unreported) -> None:
        self.settings = settings
        self._studio = studio = Studio(settings, progress)
        self.providers = {name: studio.providers[name] for name in settings.engines}
        self.standbys = studio.standbys
        self.catalog = Catalog(settings, self.providers)
        self.pronunciations = Pronunciations(settings.pronunciations_file)
        self.prepared = studio.prepared
        self._rehearsal = Rehearsal(studio, self.catalog, self.pronunciations)
        self._upkeep: Upkeep | None = None
        self._standby_reason: str | None = None

    async def __aenter__(self) -> Self:
        await self._studio.__aenter__()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._studio.__aexit__()

    def start_upkeep(self, clear_cache: ClearCache | None = None) -> None:
        """Begin what a server does between requests: fetch, warm up, renew, mind Home Assistant's cache."""
        self._upkeep = Upkeep(self._studio, self.catalog, self.pronunciations, self._rehearsal, clear_cache)
        self._studio.run_in_background(self._upkeep.run())

    def begin(self, voice: Voice, ssml: bool = False, patient: bool = False) -> Request:
        """Open a request, whose `script` takes the text. A patient one waits for its models."""
        script = Script(self.providers[voice.speaker.engine], voice.language, self.pronunciations, ssml)
        request = Request(self._studio, voice, script, patient, self._ended)
        if self._upkeep:
            self._upkeep.note_beginning(request)
        return request

    async def render(self, text: str, voice: Voice, patient: bool = False) -> Rendering:
        request = self.begin(voice, patient=patient)
        request.script.feed(text)
        request.script.finish()
        async with aclosing(request.audio()) as chunks:
            return Rendering(b"".join([chunk async for chunk in chunks]), request.standby_reason)

    async def prepare(self, text: str, voice: Voice) -> Announcement:
        return await self._rehearsal.prepare(text, voice)

    async def retake(self, announcement_id: str) -> Announcement:
        return await self._rehearsal.retake(announcement_id)

    def is_ready(self, voice: Voice) -> bool:
        return self.providers[voice.speaker.engine].missing(voice.speaker, voice.language) is None

    def provide_soon(self, voice: Voice) -> None:
        self._studio.provisions.hindrance(self.providers[voice.speaker.engine], voice.speaker, voice.language)

    async def wait_until_ready(self, speaker: Speaker, language: str) -> None:
        await self._studio.provisions.provide(self._studio.providers[speaker.engine], speaker, language)

    def status(self) -> dict[str, Any]:
        studio = self._studio
        speeds = {studio.providers[name].title: pace.real_time_factor for name, pace in studio.paces.items()}
        return {
            "tasks": studio.provisions.tasks,
            "problems": list(dict.fromkeys([*studio.provisions.problems, *studio.failing.values()])),
            "standby_reason": self._standby_reason,
            "speeds": {title: round(speed, 3) for title, speed in speeds.items() if speed is not None},
            "cache_advice": self._upkeep.stale.advice if self._upkeep else None,
        }

    def forget_cache_advice(self) -> None:
        if self._upkeep:
            self._upkeep.stale.advice = None

    def _ended(self, request: Request) -> None:
        if request.script.text:
            self._standby_reason = request.standby_reason
        if self._upkeep:
            self._upkeep.note_ending(request)
