"""Where a phrase's audio comes from: the cache, or a turn at an engine."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Self

from ..engines.base import Phrase, Provider
from ..errors import PlainError, RequestError
from ..settings import Settings
from ..voices.catalog import Voice
from .cache import PhraseCache, phrase_key
from .phrases import Segment, choose_speaker
from .workers.job import Job
from .workers.lane import Lane, Postponed
from .workers.pacing import Pace
from .workers.pool import Pool
from .workers.priority import Priority

MOST_WAITING = 64


class TooBusy(RequestError):
    code = "too-busy"


class Synthesizer:
    """It takes a phrase's voice to be ready: `VoiceSetup` sees to that."""

    def __init__(
        self, settings: Settings, providers: Mapping[str, Provider], pool: Pool, cache: PhraseCache
    ) -> None:
        self._settings = settings
        self._providers = providers
        self._cache = cache
        self._paces: defaultdict[str, Pace] = defaultdict(Pace)
        self._failures: dict[str, str] = {}
        # The small engines have a lane of their own, or the standby would wait behind what it stands in for.
        self._lanes = {is_large: Lane(pool, cache) for is_large in (True, False)}
        self._tasks: list[asyncio.Task[None]] = []

    async def __aenter__(self) -> Self:
        self._tasks = [asyncio.create_task(lane.run()) for lane in self._lanes.values()]
        return self

    async def __aexit__(self, *_: object) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    @property
    def is_idle(self) -> bool:
        return not any(lane.listeners for lane in self._lanes.values())

    @property
    def failures(self) -> Mapping[str, str]:
        """The engines whose latest phrase failed, with the reason."""
        return self._failures

    @property
    def real_time_factors(self) -> dict[str, float]:
        return {name: factor for name, pace in self._paces.items() if (factor := pace.real_time_factor)}

    def provider(self, engine: str) -> Provider:
        return self._providers[engine]

    def phrase(self, segment: Segment, voice: Voice) -> Phrase:
        provider = self._providers[voice.speaker.engine]
        speaker, language = choose_speaker(provider, segment, voice.speaker)
        emotion = (segment.emotion or voice.emotion) if provider.has_emotions else None
        return Phrase(segment.text, language, speaker, emotion, self._settings.seed)

    def key(self, phrase: Phrase) -> str:
        return phrase_key(phrase, self._providers[phrase.speaker.engine])

    async def cached(self, phrase: Phrase) -> bytes | None:
        key = self.key(phrase)
        # A phrase that has just been heard may still be on its way to the disk.
        job = self._lane(phrase).in_flight(key)
        if job and job.is_over and self._settings.cache_size:
            return job.pcm
        return await asyncio.to_thread(self._cache.load, key)

    def admit(self, phrase: Phrase, priority: Priority) -> None:
        """Raise `TooBusy` if a request that begins with this phrase would be one too many."""
        if sum(lane.listeners for lane in self._lanes.values()) >= MOST_WAITING:
            raise TooBusy(f"The limit of {MOST_WAITING} waiting requests is reached. Try again shortly.")

    def seconds_until_sound(self, job: Job) -> float:
        """The likely wait for a submitted job, or 0 where nothing recent is known."""
        return self._lane(job.phrase).seconds_until_sound(job)

    @contextmanager
    def submit(
        self, phrase: Phrase, priority: Priority, *, store: bool = True, stream: bool = False
    ) -> Iterator[Job]:
        """Queue a phrase, whose audio `Job.listen` yields. Leaving the block gives it up.

        With `stream`, audio may come before the phrase is complete, and is then not exact.
        """
        provider, lane = self._providers[phrase.speaker.engine], self._lane(phrase)
        key = self.key(phrase) if store else None
        job = lane.in_flight(key) if key else None
        if job is None or (job.is_over and not self._settings.cache_size):
            job = Job(provider, phrase, key, self._paces[provider.name])
        try:
            with lane.attending(job, priority < Priority.IDLE):
                yield job
        finally:
            self._note_outcome(provider, job.error, job.is_over)

    async def synthesize(self, phrase: Phrase, priority: Priority, *, store: bool = True) -> bytes:
        """The exact audio of a whole phrase, or a `PlainError`."""
        with self.submit(phrase, priority, store=store) as job:
            return b"".join([chunk async for chunk in job.listen()])

    def _note_outcome(self, provider: Provider, error: PlainError | None, is_over: bool) -> None:
        if error and not isinstance(error, Postponed):
            self._failures[provider.name] = str(error)
        elif is_over and not error:
            self._failures.pop(provider.name, None)

    def _lane(self, phrase: Phrase) -> Lane:
        return self._lanes[self._providers[phrase.speaker.engine].is_large]
