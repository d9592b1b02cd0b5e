"""A request's text, as it arrives, turned into the phrases that an engine is given one at a time."""

import asyncio
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field, replace
from functools import partial

from ..engines.base import Provider, Speaker
from ..errors import EngineError, ModelError
from ..messages import Message
from ..text.lexicon.languages import LANGUAGES, script_language
from ..text.phrases import close_phrase, split_to_fit
from ..text.reader import Sentence, SentenceReader
from ..voices.catalog import Voice
from .message_text import MessageText
from .message_voices import MessageVoices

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
# A message's language is recognised from this much of its start.
LONGEST_RECOGNISED = 1000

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
    may_be_secret: bool = False  # as far as the text so far shows; `PhraseReader.may_be_secret_in` is final
    ends_sentence: bool = True
    voice: Voice | None = None  # if it is not the voice that the message began with
    sentences: range = field(default=range(0), compare=False)  # those of the message that it comes from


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
        raise ModelError(
            Message("request.not_installed", "{engine} is not installed.", engine=provider.title)
        )
    raise EngineError(
        Message(
            "request.unreadable_script",
            "{engine} cannot read the {script} script. Use an Indic-Mio voice.",
            engine=provider.title,
            script=LANGUAGES[borrowed].script.replace("_", " "),
            language=LANGUAGES[segment.language].name,
        )
    )


class PhraseReader:
    def __init__(self, voices: MessageVoices, new_reader: Callable[[str], SentenceReader]) -> None:
        """`new_reader` makes a reader of sentences for a language."""
        self.voices = voices
        self.is_read = False  # to its end
        self._first_voice = voices.voice
        self._is_language_settled = not voices.follows_text
        self._new_reader = new_reader
        self._reader = new_reader(voices.voice.language)
        self._text = MessageText()
        self._read_up_to = 0
        self._released = 0
        self._released_up_to = 0
        self._more = asyncio.Event()

    def feed(self, text: str) -> None:
        self._text.add(text)
        self._more.set()

    def finish(self) -> None:
        self._text.finish()
        self._more.set()

    @property
    def text(self) -> str:
        return self._text.whole

    @property
    def text_without_asides(self) -> str:
        return self._text.without_asides

    @property
    def is_complete(self) -> bool:
        return self._text.is_complete

    @property
    def is_urgent(self) -> bool:
        """Known by the time that the first segment with text has come."""
        return self._reader.is_urgent

    @property
    def had_words(self) -> bool:
        return self._reader.had_words

    @property
    def may_be_secret(self) -> bool:
        """Whether any of it may be secret, as all of it may until it has been read to its end."""
        return not self.is_read or self._reader.may_be_secret

    @property
    def has_certain_secret(self) -> bool:
        return self._reader.has_certain_secret

    def may_be_secret_in(self, segment: Segment) -> bool:
        return not self.is_read or any(self._reader.sentence(at).may_be_secret for at in segment.sentences)

    async def all_sentences(self) -> list[Sentence]:
        """Read a complete message to its end, without speaking it."""
        while await self._read_until(self._released):
            await asyncio.sleep(0)
        return self._reader.sentences

    async def changed(self) -> None:
        """Wait until more text comes, or the message ends."""
        self._more.clear()
        await self._more.wait()

    async def segments(self) -> AsyncIterator[Segment]:
        is_first, follows_speech = True, False
        async for sentence, numbers in self._sentences():
            voice = self.voices.of(sentence)
            # A sound dies away by itself, so it needs no pause after it.
            pause = sentence.pause or (PAUSE_BETWEEN_SENTENCES if follows_speech else 0.0)
            pieces = _cut(sentence.text, is_first, self.voices.provider(voice)) or [""]
            for number, piece in enumerate(pieces, 1):
                yield Segment(
                    piece,
                    sentence.language,
                    sentence.emotion,
                    pause,
                    sound=sentence.sound,
                    rate=sentence.rate,
                    volume=sentence.volume,
                    may_be_secret=sentence.may_be_secret,
                    ends_sentence=number == len(pieces),
                    voice=None if voice == self._first_voice else voice,
                    sentences=numbers,
                )
                pause = PAUSE_WITHIN_SENTENCE
            follows_speech = bool(sentence.text)
            is_first = is_first and not follows_speech

    async def _sentences(self) -> AsyncIterator[tuple[Sentence, range]]:
        index = 0
        while await self._wait_for(index):
            # What follows a sentence may be its emotion tag.
            await self._read_until(index + 1)
            sentence, first = self._reader.sentence(index), index
            shortest = self.voices.provider(self.voices.of(sentence)).capabilities.shortest_sentence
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
                may_be_secret = sentence.may_be_secret or following.may_be_secret
                sentence = replace(sentence, text=text, may_be_secret=may_be_secret)
                index += 1
            yield sentence, range(first, index)

    async def _is_short_ending(self, index: int, shortest: int) -> bool:
        await self._read_until(index + 1)
        return (
            self.is_read and index == self._released - 1 and len(self._reader.sentence(index).text) < shortest
        )

    async def _wait_for(self, index: int, deadline: float | None = None) -> bool:
        """Wait until sentence `index` is known; False if the message ends, or the deadline comes, before it."""
        while not await self._read_until(index) and not self.is_read:
            try:
                async with asyncio.timeout_at(deadline):
                    await self.changed()
            except TimeoutError:
                break
        return index < self._released

    async def _read_until(self, index: int) -> bool:
        while not self.is_read:
            if index >= self._released and self._read_up_to < len(self.text):
                piece = self.text[self._read_up_to : self._read_up_to + READ_AHEAD]
                self._read_up_to += len(piece)
                await self._release(partial(self._reader.feed, piece))
            elif self.is_complete and self._read_up_to == len(self.text):
                self.is_read = await self._release(self._reader.finish)
            else:
                break
        return index < self._released

    async def _release(self, read: Callable[[], list[Sentence]]) -> bool:
        """False if the first words prove to be in another language, so that the reading starts again."""
        is_long = self._read_up_to - self._released_up_to > LONGEST_SENTENCE_READ_AT_ONCE
        sentences = await asyncio.to_thread(read) if is_long else read()
        if not self._is_language_settled and any(sentence.text for sentence in sentences):
            self._is_language_settled = True
            if self.voices.move_to_language_of(self.text_without_asides[:LONGEST_RECOGNISED]):
                self._reader = self._new_reader(self.voices.voice.language)
                self._read_up_to = self._released = self._released_up_to = 0
                return False
        if sentences:
            self._released += len(sentences)
            self._released_up_to = self._read_up_to
        return True


def _cut(text: str, is_first: bool, provider: Provider) -> list[str]:
    limit = LONGEST_FIRST_PHRASE if is_first else LONGEST_PHRASE
    if not provider.is_large:
        limit = LONGEST_PHRASE_OF_SMALL_ENGINE
    return split_to_fit(text, lambda piece: len(piece) <= limit)


def _can_join(first: Sentence, second: Sentence) -> bool:
    ways = {(each.language, each.rate, each.volume, each.voice) for each in (first, second)}
    return len(ways) == 1 and bool(second.text) and not second.pause
