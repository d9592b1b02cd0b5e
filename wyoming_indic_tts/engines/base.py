"""What every engine offers, and the values that it is given."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

from ..models.files import ModelFile
from ..progress import Progress
from .speaking import Engine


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


@dataclass(frozen=True)
class Phrase:
    """A piece of spoken-form text, small enough to be one turn at the engine."""

    text: str
    language: str
    speaker: Speaker
    emotion: str | None = None
    seed: int = 0


@dataclass(frozen=True)
class CheckResult:
    """One row of `doctor`'s report."""

    name: str
    status: Literal["ok", "warning", "failed", "absent"]
    detail: str


@dataclass(frozen=True)
class Capabilities:
    """Where an engine needs, or allows, special treatment."""

    streams: bool = False  # its chunks may be played before the phrase is complete
    shortest_sentence: int = 0  # in characters; one that is shorter is said together with its neighbour
    learns_quickly: bool = False  # with the models at hand, a speaker is ready within seconds


class Provider(Protocol):
    """An engine before it is loaded. It is made from `Settings`, at once and without touching a model.

    `provide`, `load` and `examine` run in child processes; only they may import a runtime.
    """

    @property
    def name(self) -> str: ...

    @property
    def title(self) -> str:
        """The engine's name for people."""

    @property
    def credit(self) -> tuple[str, str]:
        """The name and address of those who made the model."""

    @property
    def is_large(self) -> bool:
        """Whether it needs the whole CPU, and so takes turns with the other large engines."""

    @property
    def has_emotions(self) -> bool: ...

    @property
    def capabilities(self) -> Capabilities: ...

    def speakers(self) -> Sequence[Speaker]:
        """The built-in speakers, the best first."""

    def sound_settings(self) -> str:
        """Every setting and pinned revision that changes the audio, for the cache's key."""

    def memory_needed(self) -> int:
        """Resident bytes once loaded, roughly."""

    def model_files(self) -> Sequence[ModelFile]:
        """The files that these settings use, for `doctor` to list."""

    def missing(self, speaker: Speaker, language: str) -> str | None:
        """A sentence saying what `provide` has yet to do, or None. Asked for every phrase, so quick."""

    def provide(self, speaker: Speaker, language: str, progress: Progress) -> None:
        """Download, build and derive whatever is missing. Two processes may call this at once."""

    def load(self) -> Engine: ...

    def examine(self) -> Iterator[CheckResult]:
        """This engine's own checks for `doctor`. It downloads nothing."""


def has_models(provider: Provider, models_dir: Path) -> bool:
    return all(file.is_present(models_dir) for file in provider.model_files())
