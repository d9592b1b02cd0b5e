"""The one way to speech, behind the Wyoming server, the command line and the page."""

import asyncio
import time
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import Any, Self

from ..engines import provider_for, standby_chain
from ..engines.base import Speaker
from ..errors import RequestError
from ..progress import Progress, unreported
from ..settings import Settings
from ..text.pronunciations.saved import Pronunciations
from ..text.reader import SentenceReader
from ..voices.catalog import Catalog, Voice
from ..voices.sounds import Sounds
from .cache import PhraseCache
from .history import History, Outcome
from .message_voices import MessageVoices
from .phrases import PhraseReader
from .prepared.facade import PreparedSpeech
from .request import Request, RequestOptions, Services
from .synthesizer import Synthesizer
from .voice_setup import VoiceSetup
from .workers.pool import Pool
from .workers.priority import Priority

MOST_WRONG_IDS = 5  # on the page


@dataclass(frozen=True)
class Rendering:
    pcm: bytes
    standby_reason: str | None


class Announcer:
    def __init__(self, settings: Settings, progress: Progress = unreported) -> None:
        self.settings = settings
        self.providers = {name: provider_for(name, settings) for name in settings.engines}
        self.catalog = Catalog(settings, self.providers)
        self.all_providers = self.catalog.providers  # those that are off too
        self.standbys = [self.all_providers[name] for name in standby_chain(settings.standby)]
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
        self.services = Services(
            settings, self.synthesizer, self.setup, self.prepared, self.sounds, self.standbys
        )
        self.on_begin: list[Callable[[Request], None]] = []  # before any of its text has come
        self.on_end: list[Callable[[Request], None]] = []
        self._last_standby: tuple[Outcome, float] | None = None  # and when it ended

    async def __aenter__(self) -> Self:
        await asyncio.to_thread(self.cache.remove_outdated)
        await self.synthesizer.__aenter__()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.prepared.close()
        await self.synthesizer.__aexit__()
        await self.setup.close()
        await self.pool.close()

    def begin(
        self,
        voice: Voice,
        ssml: bool = False,
        waits_for_voice: bool = False,
        *,
        priority: Priority = Priority.LIVE,
        speed: float = 1.0,
        follows_text: bool = False,
    ) -> Request:
        """Open a request, whose `reader` takes the text.

        Only one that is live and does not wait for its voice may get inexact audio. With `follows_text`,
        nobody chose `voice`, and it moves to the language that the text is in.
        """
        exact = waits_for_voice or priority > Priority.LIVE
        voices = MessageVoices(self.catalog, voice, follows_text)
        return self._open(voices, ssml, RequestOptions(waits_for_voice, priority, exact, speed))

    def begin_for_wyoming(
        self, name: str | None, speaker: str | None, language: str | None, ssml: bool
    ) -> Request:
        """Open a request that the default speaker says if the id is wrong."""
        voices = MessageVoices.for_any_id(self.catalog, name, speaker, language)
        return self._open(voices, ssml, RequestOptions(is_wyoming=True))

    def _open(self, voices: MessageVoices, ssml: bool, options: RequestOptions) -> Request:
        request = Request(self.services, self._reader_for(voices, ssml), options, self._ended)
        for callback in self.on_begin:
            callback(request)
        return request

    def new_reader(self, voice: Voice) -> PhraseReader:
        return self._reader_for(MessageVoices(self.catalog, voice), ssml=False)

    def _reader_for(self, voices: MessageVoices, ssml: bool) -> PhraseReader:
        romanised = self.settings.romanised != "off"
        return PhraseReader(
            voices, lambda language: SentenceReader(language, self.pronunciations, ssml, romanised)
        )

    async def render(
        self, text: str, voice: Voice, waits_for_voice: bool = False, priority: Priority = Priority.LIVE
    ) -> Rendering:
        """The exact audio of a whole message, all in memory."""
        options = RequestOptions(waits_for_voice, priority, exact=True)
        request = self._open(MessageVoices(self.catalog, voice), False, options)
        request.reader.feed(text)
        request.reader.finish()
        async with aclosing(request.audio()) as chunks:
            return Rendering(b"".join([chunk async for chunk in chunks]), request.standby_reason)

    def is_ready(self, voice: Voice) -> bool:
        provider = self.all_providers[voice.speaker.engine]
        return not voice.off_reason and self.setup.status(provider, voice.speaker, voice.language) is None

    def provide_soon(self, voice: Voice) -> None:
        self.setup.start(self.all_providers[voice.speaker.engine], voice.speaker, voice.language)

    async def wait_until_ready(self, speaker: Speaker, language: str) -> None:
        await self.setup.provide(self.all_providers[speaker.engine], speaker, language)

    def status(self) -> dict[str, Any]:
        """What the page shows. It looks at files, and may be called from a thread."""
        speeds, messages = self.synthesizer.real_time_factors, self.history.messages()
        problems = [*self.setup.problems, *list(self.synthesizer.failures.values())]
        try:
            self.catalog.find()
        except RequestError as error:
            problems.append(str(error))
        last, when = self._last_standby or (None, None)
        reason = last.standby_reason if last and not self._has_recovered(last) else None
        unknown = ((each, each.problem(self.catalog)) for each in self.history.unknown_ids()[:MOST_WRONG_IDS])
        return {
            "tasks": self.setup.tasks,
            "problems": list(dict.fromkeys(problems)),
            "unknown_voices": [{"id": each.name, "reason": problem} for each, problem in unknown if problem],
            "standby_reason": reason,
            "standby_time": reason and when,
            "speeds": {self.all_providers[name].title: round(speed, 3) for name, speed in speeds.items()},
            "played_at_once": {"count": sum(each.played_at_once for each in messages), "of": len(messages)},
        }

    def _has_recovered(self, outcome: Outcome) -> bool:
        assert outcome.standby_for
        try:
            voice = self.catalog.find(outcome.standby_for.id)
        except RequestError:
            return False
        is_sound = voice.speaker.engine not in self.synthesizer.failures
        return is_sound and self.is_ready(voice) and not outcome.was_late

    def _ended(self, request: Request) -> None:
        outcome = request.outcome
        if outcome.phrases:
            # Without the late phrases, which may be secret.
            self._last_standby = (replace(outcome, late=[]), time.time()) if outcome.standby_reason else None
        if (outcome.phrases or outcome.error) and request.options.priority <= Priority.LIVE:
            self.history.add(request.reader, outcome)
        for callback in self.on_end:
            callback(request)
