"""One of a household's own voices, and the speakers that it gives."""

import hashlib
import json
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from ..engines.base import Speaker
from ..engines.omnivoice.design_words import LONGEST_REFERENCE_SECONDS, LONGEST_TRANSCRIPT_CHARACTERS
from ..errors import RequestError
from ..settings import LONGEST_TEXT
from ..text.languages import LANGUAGES
from .names import fold

DERIVED = "derived"
SLOWEST_RATE, FASTEST_RATE = 0.5, 2.0
LAST_TAKE = 9999


@dataclass(frozen=True)
class Recording:
    path: Path  # 24 kHz mono WAV
    digest: str
    seconds: float


@dataclass(frozen=True)
class HouseholdVoice:
    name: str
    language: str
    folder: Path
    recording: Recording | None = None
    transcript: str | None = None
    description: str | None = None
    take: int = 0
    rate: float = 1.0

    def __post_init__(self) -> None:
        if not SLOWEST_RATE <= self.rate <= FASTEST_RATE:
            raise RequestError(
                f"The rate {self.rate} is outside {SLOWEST_RATE} to {FASTEST_RATE}. The usual pace is 1."
            )
        if not 0 <= self.take <= LAST_TAKE:
            raise RequestError(f"The take {self.take} is outside 0 to {LAST_TAKE}.")
        if (self.recording is None) == (self.description is None):
            raise RequestError("A voice needs either a recording or a description.")

    @property
    def key(self) -> str:
        return fold(self.name)

    @property
    def source_dir(self) -> Path:
        """Holds all that is derived from this recording or description.

        The rate is no part of its name, since changing the pace must not design the voice anew.
        """
        source = [self.recording and self.recording.digest, self.transcript, self.description, self.language]
        return self.folder / DERIVED / digest_of(json.dumps(source).encode())

    @property
    def derived_dir(self) -> Path:
        """Other takes stay beside this one: another machine or release would not draw them the same."""
        return self.source_dir / f"take-{self.take}"

    @property
    def note(self) -> str | None:
        """Why a transcript gave no OmniVoice speaker."""
        if self.recording is None or self.transcript is None:
            return None
        if self.recording.seconds > LONGEST_REFERENCE_SECONDS:
            excess = f"its recording has over {LONGEST_REFERENCE_SECONDS:g} seconds of speech"
        elif len(self.transcript) > LONGEST_TRANSCRIPT_CHARACTERS:
            excess = f"its transcript has over {LONGEST_TRANSCRIPT_CHARACTERS} characters"
        else:
            return None
        return (
            f"{self.name} has no OmniVoice speaker: {excess}, and cutting it would leave the sound and the "
            "words apart. For one, add the voice again with 3 to 10 seconds and exactly their words."
        )

    def speakers(self) -> list[Speaker]:
        speakers = []
        if self.recording:
            speakers.append(self._speaker("indic-mio", "mio"))
        if self.description or (self.transcript and not self.note):
            speakers.append(self._speaker("omnivoice", "omni"))
        return speakers

    def _speaker(self, engine: str, prefix: str) -> Speaker:
        return Speaker(
            engine=engine,
            name=f"{prefix}-{self.key}",
            label=self.name,
            languages=tuple(LANGUAGES),
            content=digest_of(f"{engine} {self.source_dir.name} {self.take} {float(self.rate)}".encode()),
            rate=self.rate,
            recording=self.recording.path if self.recording else None,
            transcript=self.transcript,
            description=self.description,
            home_language=self.language,
            take=self.take,
            derived_dir=self.derived_dir,
        )


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def checked_transcript(text: str | None) -> str | None:
    if text and len(text) > LONGEST_TEXT:
        raise RequestError(f"The transcript is over the limit of {LONGEST_TEXT:,} characters.")
    transcript = " ".join(unicodedata.normalize("NFC", text or "").split())
    if any(unicodedata.category(character) in ("Cs", "Cc") for character in transcript):
        raise RequestError("The transcript is not plain Unicode text. Type it again, or save it as UTF-8.")
    if transcript and not any(character.isalnum() for character in transcript):
        raise RequestError("The transcript has no words. Write what is said in the recording, or omit it.")
    return transcript or None
