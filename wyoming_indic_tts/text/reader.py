"""Turn text, whole or streamed, into sentences that are ready to be spoken."""

import html
from dataclasses import dataclass, replace

import regex

from .lexicon.languages import find_language
from .normalise.cleaning import plain_text, tidy_characters
from .normalise.secret_codes import Secrets, hidden
from .pronunciations.dotted_names import DottedNames
from .pronunciations.saved import Pronunciations
from .stream.asides import Aside, AsideFilter, with_reasoning_opened
from .stream.pieces import Break, EmotionTag, LineEnd, Piece, Sound, Words
from .stream.splitter import Splitter
from .stream.tagging import Tagging
from .stream.wording import Spoken, Wording

LONGEST_PAUSE = 10.0
MOST_SILENCE = 60.0
"""Seconds of `<break>` before one sentence, and in one message."""
_LONGEST_ASIDE_SPOKEN = 2000  # characters from its end, where the answer is

_WORD = regex.compile(r"[\p{L}\d]")
_STARTS_URGENT = regex.compile(r"(?i)\s*<urgent ?/?>")


@dataclass(frozen=True)
class Sentence:
    text: str
    language: str
    emotion: str | None
    pause: float = 0.0
    """Seconds of silence before it. A break at the end of a message is a sentence with no text."""
    rate: float = 1.0
    """A factor on the pace of speech."""
    volume: float = 0.0
    """In decibels; minus infinity is silence."""
    sound: str | None = None
    """The name of a sound to play. A sound is a sentence with no text."""
    may_be_secret: bool = False
    """It must not reach the disk. A later sentence can make this true, so it is final only after `finish`."""
    voice: str | None = None
    """The name in the `<voice>` around it, as it was written."""


class SentenceReader:
    """Reads one message. `feed` and `finish` return the same sentences however the text is chunked.

    A sentence is released at its closing mark, before a tag that trails it can have arrived. So a caller
    asks for `sentence(n)` at the moment when it starts to speak the n-th one.
    """

    def __init__(
        self,
        language: str,
        pronunciations: Pronunciations | None = None,
        ssml: bool = False,
        romanised: bool = True,
    ) -> None:
        self._language = find_language(language).code
        self._wording = Wording(self._language, pronunciations, romanised)
        self._filter = AsideFilter()
        self._last_aside = ""
        self._splitter = Splitter(self._language, ssml, DottedNames(pronunciations))
        self.had_words = False
        """Whether the message had a letter or a digit outside its tags, spoken or not."""
        self._tagging = Tagging()
        # Each with its index in the tagging, which the parts of a sentence cut by breaks share.
        self._released: list[tuple[Sentence, int]] = []
        self._mid_sentence = False
        self._pause = 0.0
        self._silence_left = MOST_SILENCE

    @property
    def is_urgent(self) -> bool:
        """Whether only tags and spaces come before an `<urgent>`. It is settled before any text is released."""
        return self._splitter.is_urgent

    @property
    def may_be_secret(self) -> bool:
        """Whether any of the message so far may be secret."""
        return self._wording.secrets.anywhere or self._wording.secrets.in_figures

    @property
    def has_certain_secret(self) -> bool:
        """Whether the message so far both names a secret and gives it."""
        return self._wording.secrets.are_certain

    def sentence(self, index: int) -> Sentence:
        """The sentence that was released as number `index`, with what the later text has shown about it."""
        sentence, tagged = self._released[index]
        if not sentence.text:
            return sentence
        if self._wording.secrets.anywhere:
            sentence = replace(sentence, may_be_secret=True)
        if self._splitter.has_words:
            return replace(sentence, emotion=self._tagging.emotions[tagged])
        return replace(sentence, emotion=self._tagging.if_ended_here(tagged))

    @property
    def sentences(self) -> list[Sentence]:
        return [self.sentence(index) for index in range(len(self._released))]

    def feed(self, chunk: str) -> list[Sentence]:
        return self._take(self._filter.feed(chunk))

    def finish(self) -> list[Sentence]:
        sentences = self._take(self._filter.feed("", final=True))
        sentences += self._read(self._splitter.feed("", final=True))
        is_urgent = self.is_urgent or _STARTS_URGENT.match(self._last_aside)
        if is_urgent and self._last_aside and not any(sentence.text for sentence, _ in self._released):
            # An alarm is better heard with the model's reasoning than not at all.
            self._splitter.is_urgent = True
            sentences += self._read(
                self._splitter.feed(self._last_aside[-_LONGEST_ASIDE_SPOKEN:], final=True)
            )
        if self._pause and self._released:
            sentences.append(self._release(Sentence("", self._language, None)))
        return sentences

    def _take(self, parts: list[str | Aside]) -> list[Sentence]:
        sentences = []
        for part in parts:
            if isinstance(part, str):
                sentences += self._read(self._splitter.feed(part))
                continue
            sentences += self._read(self._splitter.feed(" "))
            if _WORD.search(part.text):
                self.had_words, self._last_aside = True, part.text
                self._wording.secrets.read_aside(part.text)
        return sentences

    def _read(self, pieces: list[Piece]) -> list[Sentence]:
        sentences = []
        for piece in pieces:
            match piece:
                case Words():
                    self.had_words |= any(_WORD.search(html.unescape(span.text)) for span in piece.spans)
                    parts = self._wording.say(piece.spans, self._mid_sentence)
                    if parts and not self._mid_sentence:
                        self._tagging.add_sentence()
                    sentences += [self._release(self._sentence_of(part)) for part in parts]
                    self._mid_sentence = not piece.ends and (self._mid_sentence or bool(parts))
                case Sound():
                    sound = Sentence("", self._language, None, volume=piece.volume, sound=piece.name)
                    sentences.append(self._release(sound))
                case EmotionTag(closing=True):
                    self._tagging.close_tag(piece.name, piece.inside)
                case EmotionTag(inside=True) if self._mid_sentence and not self._tagging.emotions[-1]:
                    self._tagging.emotions[-1] = piece.name
                case EmotionTag():
                    self._tagging.open_tag(piece.name, piece.inside)
                    self._mid_sentence = False
                case Break():
                    seconds = min(piece.seconds, LONGEST_PAUSE - self._pause, self._silence_left)
                    self._pause += seconds
                    self._silence_left -= seconds
                case LineEnd():
                    self._tagging.end_line()
                    self._mid_sentence = False
        return sentences

    def _release(self, sentence: Sentence) -> Sentence:
        sentence = replace(sentence, pause=self._pause)
        self._released.append((sentence, len(self._tagging.emotions) - 1))
        self._pause = 0.0
        return sentence

    def _sentence_of(self, part: Spoken) -> Sentence:
        emotion, style = self._tagging.emotions[-1], part.style
        return Sentence(
            part.text,
            part.language,
            emotion,
            rate=style.rate,
            volume=style.volume,
            may_be_secret=part.may_be_secret,
            voice=style.voice,
        )


def read_aloud(
    text: str,
    language: str,
    pronunciations: Pronunciations | None = None,
    ssml: bool = False,
    romanised: bool = True,
) -> list[Sentence]:
    """Read a whole message."""
    reader = SentenceReader(language, pronunciations, ssml, romanised)
    reader.feed(with_reasoning_opened(text))
    reader.finish()
    return reader.sentences


def hide_secrets(text: str, language: str) -> str:
    """A whole message as it may be shown. One that may hold a secret also loses its tags and asides."""
    language = find_language(language).code
    parts = AsideFilter().feed(with_reasoning_opened(text), final=True)
    kept = "".join(part if isinstance(part, str) else " " for part in parts)
    pieces = Splitter(language, False, DottedNames(None)).feed(kept, final=True)
    sentences = [
        plain_text(span.text) for piece in pieces if isinstance(piece, Words) for span in piece.spans
    ]
    secrets = Secrets()
    # What is not spoken, such as a link's path, would be shown too.
    for each in (*sentences, tidy_characters(text)):
        secrets.read(each, language)
    return hidden(sentences, language, secrets.anywhere) if secrets.anywhere or secrets.in_figures else text
