"""The phrases of one message that are in hand: the one being said, and those being made ahead of it."""

from collections import deque
from collections.abc import AsyncIterator
from contextlib import ExitStack
from dataclasses import dataclass, field

from ..engines.base import Phrase
from ..voices.catalog import Voice
from .phrases import Segment
from .synthesizer import Synthesizer
from .workers.job import Job
from .workers.priority import Priority

# An engine can make these in one batch with the phrase that is awaited.
PHRASES_AHEAD = 7


@dataclass
class QueuedPhrase:
    segment: Segment
    pcm: bytes | None  # prepared, or from the cache
    job: Job | None = None
    submission: ExitStack = field(default_factory=ExitStack)


class PhraseQueue:
    def __init__(self, segments: AsyncIterator[Segment], voice: Voice, synthesizer: Synthesizer) -> None:
        self._segments = segments
        self._voice = voice
        self._synthesizer = synthesizer
        self._failure: Exception | None = None
        self._entries: deque[QueuedPhrase] = deque()

    async def entries(self) -> AsyncIterator[QueuedPhrase]:
        while self._entries or await self._read():
            yield self._entries[0]
            self._entries.popleft().submission.close()
        if self._failure:
            raise self._failure

    async def entries_ahead(self) -> AsyncIterator[QueuedPhrase]:
        """Read on, as far as is worth making ahead."""
        while len(self._entries) <= PHRASES_AHEAD and await self._read():
            yield self._entries[-1]

    async def look_up(self, entry: QueuedPhrase) -> Phrase | None:
        """Take an entry's audio from the cache, or return the phrase that is still to be submitted."""
        if entry.pcm or entry.job or not entry.segment.text:
            return None
        phrase = self._synthesizer.phrase(entry.segment, self._voice)
        entry.pcm = None if entry.segment.has_code else await self._synthesizer.cached(phrase)
        return None if entry.pcm else phrase

    def submit(self, entry: QueuedPhrase, phrase: Phrase, priority: Priority, stream: bool) -> None:
        store = not entry.segment.has_code
        submission = self._synthesizer.submit(phrase, priority, store=store, stream=stream)
        entry.job = entry.submission.enter_context(submission)

    def withdraw(self) -> None:
        """Give up all but the prepared audio."""
        for entry in reversed(self._entries):
            entry.submission.close()
            entry.pcm, entry.job = entry.segment.audio, None

    async def _read(self) -> bool:
        try:
            segment = await anext(self._segments, None)
        except Exception as error:
            # It is raised in its turn. Met while reading ahead, it would pass for a fault of the voice.
            segment, self._failure = None, error
        if segment:
            self._entries.append(QueuedPhrase(segment, segment.audio))
        return segment is not None
