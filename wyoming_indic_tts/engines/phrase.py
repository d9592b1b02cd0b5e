"""What an engine is asked to say, and in whose voice."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Speaker:
    """Who is heard: built into an engine, or one of a household's own voices."""

    engine: str  # as in --engine
    name: str  # as in voice ids: "mio-female", "omni-asha", "espeak", "piper-pratham"
    label: str  # for people: "Female", "Asha"
    languages: tuple[str, ...]
    # Changes whenever the sound would: it keys the cache and names the files derived from this speaker.
    content: str
    rate: float = 1.0  # above 1 is faster

    # A household's voice has a recording (24 kHz mono WAV) or a description (OmniVoice's design words).
    recording: Path | None = None
    transcript: str | None = None
    description: str | None = None
    home_language: str | None = None  # of the recording, or to design in
    take: int = 0  # varies a designed voice
    derived_dir: Path | None = None  # where the engine keeps what it computes from the above
    recording_seconds: float | None = None

    @property
    def voice_dir(self) -> Path | None:
        """The folder that goes when this household voice is deleted."""
        return self.derived_dir.parents[2] if self.derived_dir else None


@dataclass(frozen=True)
class Phrase:
    """A piece of spoken-form text, small enough to be one turn at the engine."""

    text: str
    language: str
    speaker: Speaker
    emotion: str | None = None
    seed: int = 0
