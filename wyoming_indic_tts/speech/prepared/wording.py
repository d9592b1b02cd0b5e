"""What a message says, in forms that can be compared."""

import itertools
import unicodedata
from collections.abc import AsyncGenerator, Iterable, Sequence

import regex

from ...text.lexicon.languages import FULL_STOPS
from ...text.stream.markup import without_delivery_tags
from ..phrases import PAUSE_BETWEEN_SENTENCES, PhraseReader, Segment
from .record import Clip, SpokenSentence, StoredAudio, StoredSentence, id_of

_CLOSING_MARKS = f".!?؟…{FULL_STOPS}"
_BETWEEN_SENTENCES = regex.compile(rf"(?<=[{_CLOSING_MARKS}])\s+")
# A space before a digit matters: "10, 200" is not "10,200".
_SPACE_AT_A_MARK = regex.compile(r"(?<=\p{P}) (?!\d)| (?=\p{P}(?!\d))")
_SPACES = regex.compile(r"[^\S\n]+")
_CUT = regex.compile(r"\n|</?(?:prosody|chime|audio)\b[^<>]*>", regex.I)

# The segments of one sentence, or of short ones that the engine says together. A sound is one segment.
Phrases = Sequence[Segment]


def tidy(text: str) -> str:
    return _SPACES.sub(" ", unicodedata.normalize("NFC", text.encode(errors="ignore").decode())).strip()


def written_form(message: str) -> str:
    """Return a message less its delivery, its spacing and its closing mark."""
    words = " ".join(tidy(without_delivery_tags(message)).split())
    return _SPACE_AT_A_MARK.sub("", words.rstrip(f" |{_CLOSING_MARKS}"))


def message_id(voice_id: str, text: str) -> str:
    """Return an id that is the same for two texts exactly if they are one message."""
    # A question sounds different, and so does a sentence that is cut by a line's end or a change of pace.
    pieces = [plain for piece in _CUT.split(text) if (plain := without_delivery_tags(piece))]
    cuts = [written_form(piece) for piece in pieces[:-1] if piece[-1] not in _CLOSING_MARKS]
    return id_of(voice_id, written_form(text), cuts, is_question("".join(pieces[-1:])))


def is_question(text: str) -> bool:
    return text.endswith(("?", "؟"))


def spoken_form(sentences: Iterable[StoredSentence]) -> tuple[SpokenSentence, ...]:
    form = []
    for sentence in sentences:
        pause = 0.0 if sentence.clips[0].pause == PAUSE_BETWEEN_SENTENCES else sentence.clips[0].pause
        for text in _BETWEEN_SENTENCES.split(sentence.text):
            words = text.rstrip(f" ,;:،؛{_CLOSING_MARKS}")
            form.append(SpokenSentence(words, sentence.language, sentence.emotion, is_question(text), pause))
            pause = 0.0
    return tuple(form)


def cuts_of(audio: StoredAudio, spoken: Sequence[SpokenSentence]) -> dict[int, int]:
    """Return where audio can be cut: the number of clips before it, by the number of sentences before it.

    `spoken` may differ from what was rendered, since old audio plays until it has been renewed.
    """
    cuts = {0: 0, len(spoken): len(audio.clips)}
    counts = [len(spoken_form([sentence])) for sentence in audio.sentences]
    if len(spoken) == sum(counts) and all(sentence.text for sentence in audio.sentences):
        clip_counts = (len(sentence.clips) for sentence in audio.sentences)
        cuts |= dict(zip(itertools.accumulate(counts), itertools.accumulate(clip_counts), strict=True))
    return cuts


def described(phrases: Phrases, emotion: str | None) -> StoredSentence:
    """Return a sentence as it would be stored, with clips that have no audio yet."""
    clips = tuple(Clip("", segment.pause) for segment in phrases)
    return StoredSentence(" ".join(segment.text for segment in phrases), phrases[0].language, emotion, clips)


async def sentences_of(reader: PhraseReader) -> AsyncGenerator[Phrases, None]:
    phrases = []
    async for segment in reader.segments():
        phrases.append(segment)
        if segment.ends_sentence:
            yield phrases
            phrases = []
