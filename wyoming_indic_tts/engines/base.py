"""What every engine offers, and the values that it is given."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Literal

from ..errors import RequestError
from ..messages import Message
from ..models.artifacts import SpeakerFile
from ..models.download import Download
from ..models.files import ModelFile, Repository
from ..models.requirements import Installation, Requirement, next_steps, unmet, verified, with_needs
from ..progress import Progress
from ..settings import Settings
from .phrase import Phrase, Speaker
from .speaking import Engine

__all__ = ["Capabilities", "CheckResult", "Phrase", "Provider", "Speaker", "has_models"]


@dataclass(frozen=True)
class CheckResult:
    """One row of `doctor`'s report."""

    name: str
    status: Literal["ok", "warning", "failed", "absent"]
    detail: str
    measurement: str | None = None  # the figures behind it, for those who ask


@dataclass(frozen=True)
class Capabilities:
    """Where an engine needs, or allows, special treatment."""

    streams: bool = False  # its chunks may be played before the phrase is complete
    shortest_sentence: int = 0  # in characters; one that is shorter is said together with its neighbour
    learns_quickly: bool = False  # with the models at hand, a speaker is ready within seconds


class Provider(ABC):
    """An engine before it is loaded. It is made at once, and without touching a model.

    Its module imports no native code, since the command line reads it before the CPU is checked. `provide`,
    `load` and `examine` run in child processes, and only they may import a runtime.
    """

    name: ClassVar[str]  # as in --engine
    title: ClassVar[str]  # for people
    speaker_prefix: ClassVar[str]  # the first word of its speakers' names
    credit: ClassVar[tuple[str, str]]  # the name and address of those who made the model
    repositories: ClassVar[Sequence[Repository]] = ()  # all that it may download from

    is_large: ClassVar[bool] = False  # it needs the whole CPU, and takes turns with the other large engines
    has_emotions: ClassVar[bool] = False
    is_default: ClassVar[bool] = False  # its first speaker is the default voice
    standby_rank: ClassVar[int | None] = None  # None if it cannot be the standby; 0 is the last resort
    design_words: ClassVar[Mapping[str, tuple[str, ...]]] = {}  # by group, if it designs voices

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @property
    def capabilities(self) -> Capabilities:
        return Capabilities()

    # Speakers

    @abstractmethod
    def speakers(self) -> Sequence[Speaker]:
        """The built-in speakers, the best first."""

    def can_speak(self, own: Speaker) -> bool:
        """Whether it can make this speaker from a household's recording or description."""
        return False

    def note_on(self, own: Speaker) -> str | None:
        """Why it cannot, where the voice's owner would expect it to."""
        return None

    def label(self, speaker: Speaker) -> str:
        """Home Assistant sorts labels by code point and offers the first; a space sorts before a colon."""
        if speaker.derived_dir:
            return f"{self.title}: {speaker.label}"
        return self.title if speaker.label == self.title else f"{self.title} {speaker.label}"

    def stand_in(self, speaker: Speaker) -> Speaker | None:
        """A speaker of its own that may be ready sooner, and is a better standby than another engine."""
        return None

    def voice_content(self, speaker: Speaker, language: str) -> str:
        """Changes whenever this voice would sound like another person."""
        return speaker.content

    def take_of(self, speaker: Speaker, language: str) -> int | None:
        """The take of a built-in voice that can be redrawn, and otherwise None."""
        return None

    def redraw(self, speaker: Speaker, language: str, take: int | None = None) -> int:
        """Move a built-in voice to its next take or back to an earlier one, and return the take."""
        raise RequestError(
            Message(
                "engine.cannot_redraw",
                "{speaker} is not a built-in designed voice, so it cannot be redrawn.",
                speaker=self.label(speaker),
            )
        )

    @classmethod
    def parse_description(cls, text: str) -> str:
        """The usual spelling of these design words."""
        raise cls._does_not_design()

    def designed_clip(self, speaker: Speaker) -> SpeakerFile:
        """A WAV file of a voice that it designs, from which other engines can clone it."""
        raise self._does_not_design()

    @classmethod
    def _does_not_design(cls) -> RequestError:
        return RequestError(
            Message("engine.does_not_design", "{engine} does not design voices.", engine=cls.title)
        )

    # Readiness

    def installation_hint(self) -> str | None:
        """How to install it, or None if it is installed."""
        return None

    def engine_requirements(self) -> Sequence[Requirement]:
        """What `load` reads."""
        return ()

    def speaker_requirements(self, speaker: Speaker, language: str) -> Sequence[Requirement]:
        return ()

    def requirements(self, speaker: Speaker, language: str) -> Sequence[Requirement]:
        """The model files and artifacts that this voice needs."""
        if hint := self.installation_hint():
            return [Installation(self.name, self.title, hint)]
        return [*self.engine_requirements(), *self.speaker_requirements(speaker, language)]

    def voice_requirements(self) -> Sequence[Requirement]:
        """What only some voices need, but is shared between them: for `doctor` to list and `prune` to keep."""
        return ()

    def model_files(self) -> Sequence[ModelFile]:
        """The files without which no voice can be set up."""
        downloads = [r for r in with_needs(self.engine_requirements()) if isinstance(r, Download)]
        return [file for download in downloads for file in download.files]

    def missing(self, speaker: Speaker, language: str) -> str | None:
        """A sentence saying what `provide` has yet to do, or None."""
        return next((step.lack() for step in next_steps(self.requirements(speaker, language))), None)

    def damaged_downloads(self) -> list[Requirement]:
        """The damaged files that can be fetched again, with those that no voice needs until it is built anew."""
        found = with_needs([*self.engine_requirements(), *self.voice_requirements()])
        return [r for r in found if isinstance(r, Download) and r.state() == "damaged" and not r.is_forbidden]

    def provide(self, speaker: Speaker, language: str, progress: Progress, key: str | None = None) -> None:
        """Meet this voice's requirements, or take one step with the one that has `key`."""
        if key is None:
            while steps := next_steps(self.requirements(speaker, language)):
                steps[0].advance(progress)
            return
        steps = [*next_steps(self.requirements(speaker, language)), *self.damaged_downloads()]
        if step := next((each for each in steps if each.key == key), None):
            step.advance(progress)

    def notes(self) -> Sequence[str]:
        """What a household will notice of how it runs on this machine."""
        return ()

    def measurements(self) -> Sequence[str]:
        """What its builds measured on this machine, for those who ask."""
        return ()

    def migrate(self) -> None:  # noqa: B027
        """Bring what an earlier release stored to where it now belongs."""

    # Speaking

    @abstractmethod
    def sound_settings(self) -> str:
        """Every setting and pinned revision that changes the audio, for the cache's key."""

    def memory_needed(self) -> int:
        """Resident bytes once loaded, roughly."""
        return 0

    def peak_memory(self) -> int:
        """The most that it takes at any time from now until it speaks, known before anything is downloaded."""
        return max([self.memory_needed(), *(r.memory_needed() for r in unmet(self.engine_requirements()))])

    def load(self) -> Engine:
        """The engine, from files that are known to be sound. It builds nothing."""
        with verified(self.engine_requirements()):
            return self.open_engine()

    @abstractmethod
    def open_engine(self) -> Engine: ...

    def examine(self) -> Iterator[CheckResult]:
        """This engine's own checks for `doctor`, once its requirements are met."""
        return iter(())


def has_models(provider: Provider, models_dir: Path) -> bool:
    return all(file.is_present(models_dir) for file in provider.model_files())
