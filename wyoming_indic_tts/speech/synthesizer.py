"""Where a phrase's audio comes from: the cache, or a turn at an engine."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Self

from ..engines.base import Phrase, Provider
from ..errors import RequestError
from ..messages import Message
from ..settings import Settings
from ..voices.catalog import Voice
from .cache import PhraseCache, phrase_key
from .phrases import Segment, choose_speaker
from .workers.job import Job
from .workers.lane import Lane
from .workers.pacing import Timings
from .workers.pool import Pool
from .workers.priority import Priority
from .workers.synthesis import Synthesis

MOST_WAITING = 64  # in each lane
EXPIRY_CHECK_SECONDS = 60


class TooBusy(RequestError):
    code = "too-busy"


class Synthesizer:
    """It takes a phrase's voice to be ready: `VoiceSetup` sees to that. Only `save` writes to the disk."""

    def __init__(
        self, settings: Settings, providers: Mapping[str, Provider], pool: Pool, cache: PhraseCache
    ) -> None:
        self._settings = settings
        self._providers = providers
        self._cache = cache
        self._timings: defaultdict[str, Timings] = defaultdict(Timings)
        self._failures: dict[str, str] = {}
        # The small engines have a lane of their own, or the standby would wait behind what it stands in for.
        self._lanes = {is_large: Lane(pool, self._ended) for is_large in (True, False)}
        self._to_save: dict[str, None] = {}  # keys, in order
        self._saving: asyncio.Task[None] | None = None
        self._expiring: asyncio.Task[None] | None = None

    async def __aenter__(self) -> Self:
        for lane in self._lanes.values():
            lane.open()
        self._expiring = asyncio.create_task(self._expire())
        return self

    async def __aexit__(self, *_: object) -> None:
        for lane in self._lanes.values():
            await lane.close()
        if self._expiring:
            self._expiring.cancel()
        if self._saving:
            await self._saving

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
        return {
            name: factor
            for name, timings in list(self._timings.items())
            if (factor := timings.real_time_factor)
        }

    def provider(self, engine: str) -> Provider:
        return self._providers[engine]

    def phrase(self, segment: Segment, voice: Voice) -> Phrase:
        """A segment's phrase in its own voice, if it has one, and else in `voice`."""
        voice = segment.voice or voice
        provider = self._providers[voice.speaker.engine]
        speaker, language = choose_speaker(provider, segment, voice.speaker)
        emotion = (segment.emotion or voice.emotion) if provider.has_emotions else None
        return Phrase(segment.text, language, speaker, emotion, self._settings.seed)

    def key(self, phrase: Phrase) -> str:
        return phrase_key(phrase, self._providers[phrase.speaker.engine])

    async def cached(self, phrase: Phrase) -> bytes | None:
        key, memory = self.key(phrase), self._cache.memory
        # Another request's synthesis may end while the disk is read.
        return memory.load(key) or await asyncio.to_thread(self._cache.load, key) or memory.load(key)

    def save(self, phrase: Phrase) -> None:
        """Move a phrase that is no secret from the cache's memory to its disk."""
        self._to_save[self.key(phrase)] = None
        if not self._saving or self._saving.done():
            self._saving = asyncio.create_task(self._save())

    def admit(self, phrase: Phrase, priority: Priority) -> None:
        """Raise `TooBusy` if a request that begins with this phrase would be one too many."""
        if (
            sum(job.is_awaited and job.priority <= priority for job in self._lane(phrase).jobs)
            >= MOST_WAITING
        ):
            raise TooBusy(
                Message(
                    "request.too_busy",
                    "The limit of {limit} waiting requests is reached. Try again shortly.",
                    limit=MOST_WAITING,
                )
            )

    def seconds_until_sound(self, job: Job) -> float:
        """The likely wait for a submitted job if it is listened to now, or 0 where nothing recent is known."""
        return self._lane(job.phrase).seconds_until_sound(job)

    @contextmanager
    def submit(
        self,
        phrase: Phrase,
        priority: Priority,
        *,
        store: bool = True,
        stream: bool = False,
        is_wanted_whole: bool = False,
    ) -> Iterator[Job]:
        """Queue a phrase, which is work ahead until `Job.listen` is called. Leaving the block gives it up.

        With `store`, the audio is kept in the cache's memory. With `stream`, it may come before the phrase
        is complete, and is then not exact. `is_wanted_whole` lets it share a batch with its message's others.
        """
        provider, lane, key = self._providers[phrase.speaker.engine], self._lane(phrase), self.key(phrase)
        synthesis = lane.find(key, store) or Synthesis(
            provider, phrase, key, store, self._timings[provider.name]
        )
        with lane.holding(synthesis, priority, stream, is_wanted_whole=is_wanted_whole) as job:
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
        if synthesis.is_stored and synthesis.pcm:
            self._cache.memory.store(synthesis.key, synthesis.pcm)

    async def _save(self) -> None:
        while self._to_save:
            key = next(iter(self._to_save))
            del self._to_save[key]
            if pcm := self._cache.memory.load(key):
                await asyncio.to_thread(self._cache.store, key, pcm)
                self._cache.memory.discard(key)

    async def _expire(self) -> None:
        while True:
            await asyncio.sleep(EXPIRY_CHECK_SECONDS)
            self._cache.memory.discard_expired()

    def _lane(self, phrase: Phrase) -> Lane:
        return self._lanes[self._providers[phrase.speaker.engine].is_large]
