"""The phrases of one message that are in hand: the one being said, and those being made ahead of it."""

from collections import deque
from collections.abc import AsyncIterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace

from ..engines.base import Phrase
from ..voices.catalog import Voice
from .phrases import Segment
from .synthesizer import Synthesizer
from .workers.job import Job
from .workers.priority import Priority

PHRASES_AHEAD = 7


@dataclass
class QueuedPhrase:
    segment: Segment
    voice: Voice
    pcm: bytes | None  # prepared, or from the cache
    phrase: Phrase | None = None  # once the cache has been asked
    job: Job | None = None
    submission: ExitStack = field(default_factory=ExitStack)

    @property
    def voiced_segment(self) -> Segment:
        return replace(self.segment, voice=self.voice)


class PhraseQueue:
    def __init__(
        self, segments: AsyncIterator[Segment], voice: Voice, synthesizer: Synthesizer, is_wanted_whole: bool
    ) -> None:
        self._is_wanted_whole = is_wanted_whole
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
        entry.phrase = self._synthesizer.phrase(entry.voiced_segment, entry.voice)
        entry.pcm = await self._synthesizer.cached(entry.phrase)
        return None if entry.pcm else entry.phrase

    def submit(self, entry: QueuedPhrase, phrase: Phrase, priority: Priority, stream: bool) -> None:
        submission = self._synthesizer.submit(
            phrase, priority, stream=stream, is_wanted_whole=self._is_wanted_whole
        )
        entry.job = entry.submission.enter_context(submission)

    def withdraw(self, speaker_name: str | None = None) -> None:
        """Give up all but the prepared audio: of one speaker, or of all."""
        for entry in reversed(self._entries):
            if speaker_name in (None, entry.voice.speaker.name):
                entry.submission.close()
                entry.pcm, entry.job = entry.segment.audio, None

    async def _read(self) -> bool:
        try:
            segment = await anext(self._segments, None)
        except Exception as error:
            # It is raised in its turn. Met while reading ahead, it would pass for a fault of the voice.
            segment, self._failure = None, error
        if segment:
            self._entries.append(QueuedPhrase(segment, segment.voice or self._voice, segment.audio))
        return segment is not None
