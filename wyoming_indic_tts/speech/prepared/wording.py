"""What a message says, in forms that can be compared."""

from collections.abc import AsyncGenerator, Iterable, Sequence
from dataclasses import dataclass, field

import regex

from ...text.languages import FULL_STOPS
from ...text.markup import without_delivery_tags
from ..phrases import PAUSE_BETWEEN_SENTENCES, PhraseReader, Segment
from .record import Clip, StoredSentence, tidy

_CLOSING_MARKS = f".!?؟…{FULL_STOPS}"
_BETWEEN_SENTENCES = regex.compile(rf"(?<=[{_CLOSING_MARKS}])\s+")
# A space before a digit matters: "10, 200" is not "10,200".
_SPACE_AT_A_MARK = regex.compile(r"(?<=\p{P}) (?!\d)| (?=\p{P}(?!\d))")

# The segments of one sentence, or of short ones that the engine says together. A sound is one segment.
Phrases = Sequence[Segment]


@dataclass(frozen=True)
class SpokenSentence:
    """One sentence's spoken form. Two are equal if the same audio would do for both."""

    words: str
    language: str
    emotion: str | None
    is_question: bool = field(compare=False)
    asked_pause: float = field(compare=False)  # by a <break> before it


def spoken_form(sentences: Iterable[StoredSentence]) -> tuple[SpokenSentence, ...]:
    form = []
    for sentence in sentences:
        pause = 0.0 if sentence.clips[0].pause == PAUSE_BETWEEN_SENTENCES else sentence.clips[0].pause
        for text in _BETWEEN_SENTENCES.split(sentence.text):
            words = text.rstrip(f" ,;:،؛{_CLOSING_MARKS}")
            form.append(SpokenSentence(words, sentence.language, sentence.emotion, is_question(text), pause))
            pause = 0.0
    return tuple(form)


def written_form(message: str) -> str:
    """A message less its delivery, its spacing and its closing mark."""
    words = " ".join(tidy(without_delivery_tags(message)).split())
    return _SPACE_AT_A_MARK.sub("", words.rstrip(f" |{_CLOSING_MARKS}"))


def is_question(text: str) -> bool:
    return text.endswith(("?", "؟"))


def described(phrases: Phrases, emotion: str | None, keys: Sequence[str] = ()) -> StoredSentence:
    """A sentence as it is stored; without `keys`, as it would be."""
    clips = tuple(Clip(keys[at] if keys else "", segment.pause) for at, segment in enumerate(phrases))
    return StoredSentence(" ".join(segment.text for segment in phrases), phrases[0].language, emotion, clips)


async def sentences_of(reader: PhraseReader) -> AsyncGenerator[Phrases, None]:
    phrases = []
    async for segment in reader.segments():
        phrases.append(segment)
        if segment.ends_sentence:
            yield phrases
            phrases = []
