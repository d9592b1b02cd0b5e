"""A request's text, as it arrives, turned into the phrases that an engine is given one at a time."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sized
from dataclasses import dataclass, replace
from functools import partial

from ..engines.base import Provider, Speaker
from ..errors import EngineError, ModelError, RequestError
from ..settings import LONGEST_TEXT
from ..text.languages import LANGUAGES, script_language
from ..text.phrases import close_phrase, split_to_fit
from ..text.pronunciations import Pronunciations
from ..text.reader import Sentence, SentenceReader

# In characters, not token ids, so that finding a phrase in the cache needs no model. An engine cuts
# further where it must. The first sentence is cut finer, since nothing plays until its first phrase is made.
LONGEST_FIRST_PHRASE = 60
LONGEST_PHRASE = 120
LONGEST_PHRASE_OF_SMALL_ENGINE = 250
# A sentence that is too short for its engine waits this long for the next.
WAIT_FOR_NEXT_SECONDS = 0.25
# Text is read only this far ahead of the speech, so that a long message starts as soon as a short one.
READ_AHEAD = 100
# A longer sentence can take so long to spell out that it would hold up every other client.
LONGEST_SENTENCE_READ_AT_ONCE = 500

PAUSE_BETWEEN_SENTENCES = 0.25
PAUSE_WITHIN_SENTENCE = 0.08


@dataclass(frozen=True)
class Segment:
    """A phrase to say or a sound to play, with the pause before it and how to deliver it."""

    text: str  # empty for a sound or a closing pause
    language: str
    emotion: str | None
    pause: float  # seconds of silence before it
    audio: bytes | None = None  # where it was prepared
    sound: str | None = None
    rate: float = 1.0
    volume: float = 0.0  # dB
    has_code: bool = False  # an OTP or the like, which must not reach the disk
    ends_sentence: bool = True


def choose_speaker(
    provider: Provider, segment: Segment, wanted: Speaker | None = None
) -> tuple[Speaker, str]:
    """Who says a segment, and in which language: one that an engine lacks borrows its script's main one."""
    speakers = [wanted, *provider.speakers()] if wanted else provider.speakers()
    borrowed = script_language(segment.text, segment.language)
    for language in (segment.language, borrowed):
        for speaker in speakers:
            if language in speaker.languages:
                return speaker, language
    if not speakers:
        raise ModelError(f"{provider.title} is not installed.")
    script = LANGUAGES[borrowed].script.replace("_", " ")
    raise EngineError(f"{provider.title} cannot read the {script} script. Use an Indic-Mio voice.")


class PhraseReader:
    def __init__(
        self,
        provider: Provider,
        language: str,
        pronunciations: Pronunciations,
        ssml: bool,
        romanised: bool = True,
    ) -> None:
        self._provider = provider
        self._reader = SentenceReader(language, pronunciations, ssml, romanised=romanised)
        self.text = ""
        self._read_up_to = 0
        self._released = 0
        self._released_up_to = 0
        self.is_complete = False
        self._is_read = False
        self._more = asyncio.Event()

    def feed(self, text: str) -> None:
        if len(self.text) + len(text) > LONGEST_TEXT:
            raise RequestError(
                f"The text is over the limit of {LONGEST_TEXT:,} characters a request. Send it in several parts."
            )
        # JSON can carry half of a surrogate pair, which no encoder further on accepts.
        self.text += text.encode(errors="ignore").decode()
        self._more.set()

    def finish(self) -> None:
        self.is_complete = True
        self._more.set()

    @property
    def is_urgent(self) -> bool:
        """Known by the time that the first segment with text has come."""
        return self._reader.is_urgent

    @property
    def may_hold_code(self) -> bool:
        return not self._is_read or any(sentence.has_code for sentence in self._reader.sentences)

    async def changed(self) -> None:
        """Wait until more text comes, or the message ends."""
        self._more.clear()
        await self._more.wait()

    async def segments(self) -> AsyncIterator[Segment]:
        is_first, follows_speech = True, False
        async for sentence in self._sentences():
            # A sound dies away by itself, so it needs no pause after it.
            pause = sentence.pause or (PAUSE_BETWEEN_SENTENCES if follows_speech else 0.0)
            pieces = self._cut(sentence.text, is_first) or [""]
            for number, piece in enumerate(pieces, 1):
                yield Segment(
                    piece,
                    sentence.language,
                    sentence.emotion,
                    pause,
                    sound=sentence.sound,
                    rate=sentence.rate,
                    volume=sentence.volume,
                    has_code=sentence.has_code,
                    ends_sentence=number == len(pieces),
                )
                pause = PAUSE_WITHIN_SENTENCE
            follows_speech = bool(sentence.text)
            is_first = is_first and not follows_speech

    def _cut(self, text: str, is_first: bool) -> list[str]:
        limit = LONGEST_FIRST_PHRASE if is_first else LONGEST_PHRASE
        if not self._provider.is_large:
            limit = LONGEST_PHRASE_OF_SMALL_ENGINE
        return split_to_fit(text, lambda piece: len(piece) <= limit)

    async def _sentences(self) -> AsyncIterator[Sentence]:
        shortest = self._provider.capabilities.shortest_sentence
        index = 0
        while await self._wait_for(index):
            # What follows a sentence may be its emotion tag.
            await self._read_until(index + 1)
            sentence = self._reader.sentence(index)
            index += 1
            while (
                shortest
                and sentence.text
                and (len(sentence.text) < shortest or await self._is_short_ending(index, shortest))
            ):
                deadline = asyncio.get_running_loop().time() + WAIT_FOR_NEXT_SECONDS
                following = self._reader.sentence(index) if await self._wait_for(index, deadline) else None
                if following is None or not _can_join(sentence, following):
                    break
                text = f"{close_phrase(sentence.text, sentence.language)} {following.text}"
                sentence = replace(sentence, text=text, has_code=sentence.has_code or following.has_code)
                index += 1
            yield sentence

    async def _is_short_ending(self, index: int, shortest: int) -> bool:
        await self._read_until(index + 1)
        return (
            self._is_read
            and index == self._released - 1
            and len(self._reader.sentence(index).text) < shortest
        )

    async def _wait_for(self, index: int, deadline: float | None = None) -> bool:
        """Wait until sentence `index` is known; False if the message ends, or the deadline comes, before it."""
        while not await self._read_until(index) and not self._is_read:
            try:
                async with asyncio.timeout_at(deadline):
                    await self.changed()
            except TimeoutError:
                break
        return index < self._released

    async def _read_until(self, index: int) -> bool:
        while index >= self._released and self._read_up_to < len(self.text):
            piece = self.text[self._read_up_to : self._read_up_to + READ_AHEAD]
            self._read_up_to += len(piece)
            await self._release(partial(self._reader.feed, piece))
        if self.is_complete and not self._is_read and self._read_up_to == len(self.text):
            await self._release(self._reader.finish)
            self._is_read = True
        return index < self._released

    async def _release(self, read: Callable[[], Sized]) -> None:
        is_long = self._read_up_to - self._released_up_to > LONGEST_SENTENCE_READ_AT_ONCE
        if count := len(await asyncio.to_thread(read) if is_long else read()):
            self._released += count
            self._released_up_to = self._read_up_to


def _can_join(first: Sentence, second: Sentence) -> bool:
    is_alike = (first.language, first.rate, first.volume) == (second.language, second.rate, second.volume)
    return is_alike and bool(second.text) and not second.pause
