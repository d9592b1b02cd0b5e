"""Where a phrase's audio comes from: prepared announcements, the cache, or a turn at an engine."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncGenerator, Coroutine, Mapping
from dataclasses import replace
from typing import Self

from ..engines import provider_for
from ..engines.base import Phrase, Provider, Speaker
from ..errors import EngineError, ModelError, PlainError, RequestError
from ..progress import Progress
from ..settings import Settings
from ..text.languages import LANGUAGES, script_language
from ..voices.catalog import Voice
from .cache import PhraseCache, phrase_key
from .job import Job
from .lane import Lane, Postponed
from .pacing import Pace
from .pool import Pool
from .prepared import Prepared
from .provisions import Provisions
from .script import Line

MOST_WAITING = 64


class TooBusy(RequestError):
    code = "too-busy"


class Studio:
    def __init__(self, settings: Settings, progress: Progress) -> None:
        self.settings = settings
        # Piper has few languages and needs a download, so eSpeak NG stands behind it.
        standbys = {"piper": ["piper", "espeak"], "espeak": ["espeak"], "off": []}[settings.standby]
        self.providers: Mapping[str, Provider] = {
            name: provider_for(name, settings) for name in dict.fromkeys([*settings.engines, *standbys])
        }
        self.standbys = [self.providers[name] for name in standbys]
        self.prepared = Prepared(settings.prepared_dir)
        self.pool = Pool(settings)
        self.provisions = Provisions(settings, self.pool, progress)
        self.paces: defaultdict[str, Pace] = defaultdict(Pace)
        self.failing: dict[str, str] = {}  # engines whose latest phrase failed, with the reason
        self._cache = PhraseCache(settings.cache_dir, settings.cache_size)
        # The small engines have a lane of their own, or the standby would wait behind what it stands in for.
        self.lanes = {is_large: Lane(self.pool, self._cache) for is_large in (True, False)}
        self._tasks: list[asyncio.Task[None]] = []

    async def __aenter__(self) -> Self:
        for lane in self.lanes.values():
            self.run_in_background(lane.run())
        return self

    async def __aexit__(self, *_: object) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self.provisions.close()
        await self.pool.close()

    def run_in_background(self, work: Coroutine[None, None, None]) -> None:
        self._tasks.append(asyncio.create_task(work))

    @property
    def is_idle(self) -> bool:
        return not any(lane.listeners for lane in self.lanes.values())

    def phrase(self, line: Line, voice: Voice) -> Phrase:
        provider = self.providers[voice.speaker.engine]
        speaker, language = self.cast(provider, line, voice.speaker)
        emotion = (line.emotion or voice.emotion) if provider.has_emotions else None
        return Phrase(line.text, language, speaker, emotion, self.settings.seed)

    @staticmethod
    def cast(provider: Provider, line: Line, wanted: Speaker | None = None) -> tuple[Speaker, str]:
        """Who says a line, and in which language: one that an engine lacks borrows its script's main one."""
        speakers = [wanted, *provider.speakers()] if wanted else provider.speakers()
        borrowed = script_language(line.text, line.language)
        for language in (line.language, borrowed):
            for speaker in speakers:
                if language in speaker.languages:
                    return speaker, language
        if not speakers:
            raise ModelError(f"{provider.title} is not installed.")
        script = LANGUAGES[borrowed].script.replace("_", " ")
        raise EngineError(f"{provider.title} cannot read the {script} script. Use an Indic-Mio voice.")

    def key(self, phrase: Phrase) -> str:
        return phrase_key(phrase, self.providers[phrase.speaker.engine])

    async def remembered(self, phrase: Phrase, message: str) -> bytes | None:
        """The phrase from disk, with no model and no queue."""
        key = self.key(phrase)
        for announcement in self.prepared.holders(key, message):
            if pcm := await asyncio.to_thread(self.prepared.audio, announcement, key):
                return pcm
        return await self.cached(phrase)

    async def cached(self, phrase: Phrase) -> bytes | None:
        key = self.key(phrase)
        # A phrase that has just been heard may still be on its way to the disk.
        job = self._lane(phrase).in_flight(key)
        if job and job.is_over and self.settings.cache_size:
            return job.pcm
        return await asyncio.to_thread(self._cache.load, key)

    def admit(self) -> None:
        if sum(lane.listeners for lane in self.lanes.values()) >= MOST_WAITING:
            raise TooBusy(f"The limit of {MOST_WAITING} waiting requests is reached. Try again shortly.")

    async def perform(
        self, phrase: Phrase, *, keep: bool = True, urgent: bool = True, within: float | None = None
    ) -> AsyncGenerator[bytes, None]:
        """Have the engine say a phrase, or raise a `PlainError`. Closing the generator cancels the work."""
        provider, lane = self.providers[phrase.speaker.engine], self._lane(phrase)
        if hindrance := self.provisions.hindrance(provider, phrase.speaker, phrase.language):
            raise ModelError(hindrance)
        key = self.key(phrase) if keep else None
        job = lane.in_flight(key) if key else None
        if job is None or (job.is_over and not self.settings.cache_size):
            job = Job(provider, phrase, key, self.paces[provider.name])
        late = EngineError(
            f"{provider.title} would take longer than --max-wait ({self.settings.max_wait} s)."
        )
        if within is not None and lane.seconds_until_sound(job) > within:
            raise late
        with lane.attending(job, urgent):
            chunks = job.listen()
            try:
                async with asyncio.timeout(within):
                    first = await anext(chunks)
                yield first
                async for chunk in chunks:
                    yield chunk
            except TimeoutError:
                raise late from None
            except PlainError as error:
                if not isinstance(error, Postponed):
                    self.failing[provider.name] = str(error)
                raise
        self.failing.pop(provider.name, None)

    async def perform_whole(self, phrase: Phrase, *, keep: bool = True, urgent: bool = True) -> bytes:
        return b"".join([chunk async for chunk in self.perform(phrase, keep=keep, urgent=urgent)])

    async def stand_in(self, line: Line) -> tuple[Provider, bytes]:
        failures = []
        for provider in self.standbys:
            try:
                speaker, language = self.cast(provider, line)
                phrase = Phrase(line.text, language, speaker, seed=self.settings.seed)
                try:
                    return provider, await self.perform_whole(phrase, keep=False)
                except EngineError:
                    # The last line of defence gets a second try, in a new process if the first was lost.
                    return provider, await self.perform_whole(
                        replace(phrase, seed=phrase.seed + 1), keep=False
                    )
            except PlainError as error:
                failures.append(str(error))
        raise EngineError(f"The standby cannot speak either: {' '.join(failures)}")

    def _lane(self, phrase: Phrase) -> Lane:
        return self.lanes[self.providers[phrase.speaker.engine].is_large]
