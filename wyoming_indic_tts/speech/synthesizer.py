"""Where a phrase's audio comes from: the cache, or a turn at an engine."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Self

from ..engines.base import Phrase, Provider
from ..errors import RequestError
from ..settings import Settings
from ..voices.catalog import Voice
from .cache import PhraseCache, phrase_key
from .phrases import Segment, choose_speaker
from .workers.job import Job
from .workers.lane import Lane
from .workers.pacing import Pace
from .workers.pool import Pool
from .workers.priority import Priority
from .workers.synthesis import Synthesis

MOST_WAITING = 64  # in each lane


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
        self._lanes = {is_large: Lane(pool, self._ended) for is_large in (True, False)}
        self._unstored: dict[str, Synthesis] = {}
        self._storing: asyncio.Task[None] | None = None

    async def __aenter__(self) -> Self:
        for lane in self._lanes.values():
            lane.open()
        return self

    async def __aexit__(self, *_: object) -> None:
        for lane in self._lanes.values():
            await lane.close()
        if self._storing:
            await self._storing

    @property
    def is_idle(self) -> bool:
        """Whether nothing but the server's own work is under way."""
        return all(job.priority == Priority.IDLE for lane in self._lanes.values() for job in lane.jobs)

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
        if synthesis := self._unstored.get(key):
            return synthesis.pcm
        return await asyncio.to_thread(self._cache.load, key)

    def admit(self, phrase: Phrase, priority: Priority) -> None:
        """Raise `TooBusy` if a request that begins with this phrase would be one too many."""
        if (
            sum(job.is_awaited and job.priority <= priority for job in self._lane(phrase).jobs)
            >= MOST_WAITING
        ):
            raise TooBusy(f"The limit of {MOST_WAITING} waiting requests is reached. Try again shortly.")

    def seconds_until_sound(self, job: Job) -> float:
        """The likely wait for a submitted job if it is listened to now, or 0 where nothing recent is known."""
        return self._lane(job.phrase).seconds_until_sound(job)

    @contextmanager
    def submit(
        self, phrase: Phrase, priority: Priority, *, store: bool = True, stream: bool = False
    ) -> Iterator[Job]:
        """Queue a phrase, which is work ahead until `Job.listen` is called. Leaving the block gives it up.

        With `stream`, audio may come before the phrase is complete, and is then not exact.
        """
        provider, lane, key = self._providers[phrase.speaker.engine], self._lane(phrase), self.key(phrase)
        synthesis = (
            lane.find(key, store)
            or (store and self._unstored.get(key))
            or Synthesis(provider, phrase, key, store, self._paces[provider.name])
        )
        with lane.holding(synthesis, priority, stream) as job:
            yield job

    async def synthesize(self, phrase: Phrase, priority: Priority, *, store: bool = True) -> bytes:
        """The exact audio of a whole phrase, or a `PlainError`."""
        with self.submit(phrase, priority, store=store) as job:
            return b"".join([chunk async for chunk in job.listen()])

    def _ended(self, synthesis: Synthesis) -> None:
        if synthesis.error:
            self._failures[synthesis.provider.name] = str(synthesis.error)
            return
        self._failures.pop(synthesis.provider.name, None)
        if synthesis.is_stored and self._settings.cache_size:
            self._unstored[synthesis.key] = synthesis
            if not self._storing or self._storing.done():
                self._storing = asyncio.create_task(self._store())

    async def _store(self) -> None:
        while self._unstored:
            synthesis = next(iter(self._unstored.values()))
            try:
                await asyncio.to_thread(self._cache.store, synthesis.key, synthesis.pcm or b"")
            finally:
                del self._unstored[synthesis.key]

    def _lane(self, phrase: Phrase) -> Lane:
        return self._lanes[self._providers[phrase.speaker.engine].is_large]
