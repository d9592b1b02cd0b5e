"""The values that the store holds."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, NamedTuple, Self

Kind = Literal["announcement", "template", "found", "damaged"]
Change = Literal["voice", "pronunciation", "wording"]


@dataclass(frozen=True)
class Clip:
    digest: str  # of its WAV file, which is named by it
    pause: float  # seconds of silence before it


@dataclass(frozen=True)
class StoredSentence:
    text: str  # the spoken form; empty if it is not known which sentence these clips say
    language: str
    emotion: str | None
    clips: tuple[Clip, ...]


@dataclass(frozen=True)
class SpokenSentence:
    """One sentence's spoken form. Two are equal if the same audio would do for both."""

    words: str
    language: str
    emotion: str | None
    is_question: bool = field(compare=False)
    asked_pause: float = field(compare=False)  # by a <break> before it


@dataclass(frozen=True)
class StoredAudio:
    """A message's clips, with what they say and what they were made from."""

    sentences: tuple[StoredSentence, ...]
    voice: str  # a fingerprint
    pronunciations: tuple[str, ...]  # the household's spellings that occur in it
    romanised: str  # the setting, which changes the wording but is no reason to renew
    is_guessed: bool = False  # the audio may word its sentences otherwise

    @property
    def clips(self) -> list[Clip]:
        return [clip for sentence in self.sentences for clip in sentence.clips]

    @property
    def digests(self) -> list[str]:
        return [clip.digest for clip in self.clips]

    @property
    def languages(self) -> list[str]:
        return sorted({sentence.language for sentence in self.sentences})

    def to_json(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields: dict[str, Any] = json.loads(text)
        sentences = tuple(
            StoredSentence(**each | {"clips": tuple(Clip(**clip) for clip in each["clips"])})
            for each in fields["sentences"]
        )
        fields.update(sentences=sentences, pronunciations=tuple(fields["pronunciations"]))
        return cls(**fields)


@dataclass(frozen=True)
class StoredMessage:
    """One text in one voice. It has one audio, however many entries it belongs to."""

    id: str
    voice: str
    text: str
    take: int = 0  # above 0, somebody chose it
    audio: StoredAudio | None = None
    is_kept: bool = False  # it is backed up, since the household typed it or chose its take
    wants_take: bool = False
    is_damaged: bool = False
    change: Change | None = None  # why its audio is out of date
    spoken: tuple[SpokenSentence, ...] = ()  # how it reads today, which is what it is found by

    @property
    def is_due(self) -> bool:
        return self.audio is None or self.wants_take or self.is_damaged or self.change is not None


class Line(NamedTuple):
    """A text that an entry stands for."""

    voice: str
    text: str
    rank: int = 0  # the lowest is made first


@dataclass(frozen=True)
class Entry:
    """A row of the list: what the household typed, what was found in the home, or an unreadable record."""

    id: str
    kind: Kind
    voice: str
    text: str
    preset: str | None = None  # the id that was asked for, which Listen uses
    # The voices and texts of a line in Home Assistant's template language, which only it can work out.
    expansion: Sequence[Sequence[str]] | None = None
    # Of a found message:
    source: str | None = None
    reason: str | None = None
    wanted: int = 0  # how many sentences it has, with those for which there is no room


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def id_of(*parts: object) -> str:
    return checksum(json.dumps(parts).encode())


def speaker_of(voice_id: str) -> str:
    """Return the speaker's name in a stored voice id, which may be of a voice that no longer exists."""
    # A name is an engine's prefix and at most one more word; eSpeak NG's, which has none, has no emotions.
    return "-".join(voice_id.split("-")[1:3])
