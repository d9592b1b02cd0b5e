"""What is known about one prepared announcement, and its JSON form.

The record is format version 1. Its `reading` is optional and has a version of its own, so the first
release, which wrote none, can still open what later ones write.
"""

import hashlib
import json
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property

FORMAT_VERSION = 1
READING_VERSION = 1
_CHECKSUM = re.compile("[0-9a-f]{16}")


@dataclass(frozen=True)
class Clip:
    key: str  # in `Announcement.phrases`
    pause: float  # seconds of silence before it


@dataclass(frozen=True)
class StoredSentence:
    text: str  # the spoken form; empty if it is not known which sentence these clips say
    language: str
    emotion: str | None
    clips: tuple[Clip, ...]


@dataclass(frozen=True)
class StoredReading:
    """What the audio says, and what it was made from."""

    sentences: tuple[StoredSentence, ...]
    voice: str  # a fingerprint
    pronunciations: tuple[str, ...]  # the household's spellings that occur in it
    romanised: str  # the setting, which changes the wording but is no reason to renew
    is_guessed: bool = False  # the audio may word its sentences otherwise


@dataclass(frozen=True)
class Announcement:
    text: str
    voice: str
    take: int = 0  # above 0, somebody chose it
    # The checksum of each phrase's audio, by the cache key that the phrase had when it was rendered.
    phrases: Mapping[str, str] = field(default_factory=dict)
    reading: StoredReading | None = field(default=None, compare=False)

    @cached_property
    def id(self) -> str:
        return checksum(json.dumps([self.voice, self.text]).encode())

    @cached_property
    def fingerprint(self) -> str:
        """Changes when the audio does."""
        return checksum(" ".join(self.phrases.values()).encode())


@dataclass(frozen=True)
class DamagedRecord:
    """A file that cannot be used, with as much as can be read of it."""

    id: str
    text: str = ""
    voice: str = ""
    is_newer: bool = False


def tidy(text: str) -> str:
    text = unicodedata.normalize("NFC", text.encode(errors="ignore").decode())
    return re.sub(r"[^\S\n]+", " ", text).strip()


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def speaker_of(voice_id: str) -> str:
    """The speaker's name in a stored voice id, which may be of a voice that no longer exists."""
    # A name is an engine's prefix and at most one more word; eSpeak NG's, which has none, has no emotions.
    return "-".join(voice_id.split("-")[1:3])


def to_json(announcement: Announcement) -> str:
    record: dict[str, object] = {
        "version": FORMAT_VERSION,
        "text": announcement.text,
        "voice": announcement.voice,
        "take": announcement.take,
        "phrases": dict(announcement.phrases),
    }
    if announcement.reading:
        record["reading"] = {"version": READING_VERSION, **asdict(announcement.reading)}
    return json.dumps(record, ensure_ascii=False, indent=1)


def from_json(content: bytes, file_id: str) -> Announcement | DamagedRecord:
    try:
        record = json.loads(content)
    except (ValueError, RecursionError):
        record = None
    match record:
        case {
            "version": 1,
            "text": str(text),
            "voice": str(voice),
            "take": int(take),
            "phrases": dict(phrases),
        }:
            announcement = Announcement(text, voice, take, phrases, _reading(record.get("reading"), phrases))
            if announcement.id == file_id and all(_CHECKSUM.fullmatch(str(c)) for c in phrases.values()):
                return announcement
    version = record.get("version") if isinstance(record, dict) else None
    is_newer = isinstance(version, int) and version > FORMAT_VERSION
    return DamagedRecord(file_id, _salvaged(content, "text"), _salvaged(content, "voice"), is_newer)


def _salvaged(content: bytes, name: str) -> str:
    found = re.search(rf'"{name}":\s*("(?:[^"\\]|\\.)*")', content.decode(errors="replace"))
    try:
        return tidy(json.loads(found[1])) if found else ""
    except ValueError:
        return ""


def _reading(record: object, phrases: Mapping[str, str]) -> StoredReading | None:
    """None for one that cannot be used: it is then worked out again, as for a record that has none."""
    if not isinstance(record, dict) or record.get("version") != READING_VERSION:
        return None
    try:
        sentences = tuple(
            StoredSentence(
                str(each["text"]),
                str(each["language"]),
                each["emotion"] and str(each["emotion"]),
                tuple(Clip(str(clip["key"]), float(clip["pause"])) for clip in each["clips"]),
            )
            for each in record["sentences"]
        )
        spellings = tuple(map(str, record["pronunciations"]))
        reading = StoredReading(
            sentences, record["voice"], spellings, record["romanised"], record["is_guessed"]
        )
    except (KeyError, TypeError, ValueError):
        return None
    keys = {clip.key for sentence in sentences for clip in sentence.clips}
    return reading if keys == phrases.keys() and all(sentence.clips for sentence in sentences) else None
