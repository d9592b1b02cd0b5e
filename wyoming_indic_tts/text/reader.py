"""Turn text, whole or streamed, into sentences that are ready to be spoken."""

from dataclasses import dataclass, replace

from .languages import find_language
from .pieces import Break, EmotionTag, LineEnd, Piece, Sound, Words
from .pronunciations import Pronunciations
from .splitter import Splitter
from .tagging import Tagging
from .wording import Spoken, Wording

LONGEST_PAUSE = 10.0
MOST_SILENCE = 60.0
"""Seconds of `<break>` before one sentence, and in one message."""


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
    has_code: bool = False
    """It holds a secret, such as an OTP, and must not be stored."""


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
        self._splitter = Splitter(self._language, ssml)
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

    def sentence(self, index: int) -> Sentence:
        """The sentence that was released as number `index`, with any tag since seen to trail it."""
        sentence, tagged = self._released[index]
        if not sentence.text:
            return sentence
        if self._splitter.has_words:
            return replace(sentence, emotion=self._tagging.emotions[tagged])
        return replace(sentence, emotion=self._tagging.if_ended_here(tagged))

    @property
    def sentences(self) -> list[Sentence]:
        return [self.sentence(index) for index in range(len(self._released))]

    def feed(self, chunk: str) -> list[Sentence]:
        return self._read(self._splitter.feed(chunk))

    def finish(self) -> list[Sentence]:
        sentences = self._read(self._splitter.feed("", final=True))
        if self._pause and self._released:
            sentences.append(self._release(Sentence("", self._language, None)))
        return sentences

    def _read(self, pieces: list[Piece]) -> list[Sentence]:
        sentences = []
        for piece in pieces:
            match piece:
                case Words():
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
            part.text, part.language, emotion, rate=style.rate, volume=style.volume, has_code=part.has_code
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
    reader.feed(text)
    reader.finish()
    return reader.sentences
