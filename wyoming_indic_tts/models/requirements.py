"""What a voice needs before it can speak: the one mechanism behind setting up, status and mending."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

from ..errors import ModelError
from ..files import is_disk_full
from ..messages import Message
from ..progress import Progress
from .files import DamagedFile
from .machine import require_memory

# "unchecked": its files have other sizes or dates than were recorded, as after a copy, or after damage.
State = Literal["ready", "absent", "unchecked", "damaged"]


class GaveUp(ModelError):
    """Trying again would not help until the user changes something or asks for it."""


class Requirement(ABC):
    """Something to download, build or install. Making the object touches no file."""

    def __init__(self, key: str, engine: str, title: str, needs: Sequence["Requirement"] = ()) -> None:
        self.key = key  # the same for every voice that shares it
        self.engine = engine
        self.title = title  # as within a sentence: "Indic-Mio's audio decoder"
        self.needs = needs  # what it is made from, and can do without afterwards

    @property
    def heading(self) -> str:
        """The title at the start of a sentence."""
        title = self.title
        if isinstance(title, Message):
            return type(title)(title.code, title.template[0].upper() + title.template[1:], **title.values)
        return title[0].upper() + title[1:]

    @property
    def making(self) -> Message:
        return Message("setup.making", "Building {title}", title=self.title)

    @abstractmethod
    def state(self) -> State:
        """Quick, and changes nothing: it is asked before every phrase."""

    @abstractmethod
    def make(self, progress: Progress) -> None:
        """Download or build it, given its needs. Two processes may call this at once."""

    @abstractmethod
    def absence(self) -> str:
        """The sentence that says that it is not there."""

    def verify(self, trust_recent: bool = False) -> None:  # noqa: B027
        """Read every byte, and record what was found, so that `state` tells it.

        With `trust_recent`, a file that was read lately and has not been touched since is left out.
        """

    def mark_damaged(self, path: Path) -> None:  # noqa: B027
        """Record that `path` is damaged, if it is one of these files and replacing it could help."""

    def memory_needed(self) -> int:
        """The bytes that making it takes."""
        return 0

    def fingerprint(self) -> str | None:
        """A digest of its content, where that is known without reading it."""
        return None

    def paths(self) -> Sequence[Path]:
        """The files and folders that it occupies."""
        return ()

    def is_ready(self) -> bool:
        return self.state() == "ready"

    def lack(self) -> str:
        """A sentence saying what is wrong with it."""
        state = self.state()
        if state == "damaged":
            return Message("setup.damaged", "Damage was found in {title}.", title=self.title)
        if state == "unchecked":
            return Message("setup.unchecked", "A change to {title} is not checked yet.", title=self.title)
        return self.absence()

    def advance(self, progress: Progress) -> None:
        """Take one step: check it or make it. Finding that one of its needs is damaged is a step too."""
        try:
            state = self.state()
            if state == "unchecked":
                progress(checking(self.title), 0, 1)
                self.verify()
            elif state != "ready":
                # First, since checking its needs may read gigabytes.
                require_memory(self.memory_needed(), self.making)
                with verified(self.needs):
                    self.make(progress)
        except DamagedFile:
            if all(need.is_ready() for need in self.needs):
                raise
        except OSError as error:
            raise _unusable_folder(self.title, error) from error


def checking(title: str) -> Message:
    return Message("task.checking", "Checking {title}", title=title)


def _unusable_folder(title: str, error: OSError) -> ModelError:
    if is_disk_full(error):
        return ModelError(
            Message(
                "setup.disk_full",
                "The data folder cannot be used for {title} ({detail}). Free some space on its disk.",
                title=title,
                detail=error.strerror,
            )
        )
    return ModelError(
        Message(
            "setup.folder_unusable",
            "The data folder cannot be used for {title} ({detail}). Check its permissions.",
            title=title,
            detail=error.strerror or str(error),
        )
    )


class Installation(Requirement):
    """A program or package that is not installed, which only the user can change."""

    def __init__(self, engine: str, title: str, hint: str) -> None:
        super().__init__(f"{engine} installation", engine, title)
        self._hint = hint

    def state(self) -> State:
        return "absent"

    def make(self, progress: Progress) -> None:
        raise ModelError(self._hint)

    def absence(self) -> str:
        return self._hint


def with_needs(requirements: Iterable[Requirement]) -> list[Requirement]:
    """These and all that they are made from, each once, and each after its needs."""
    found: dict[str, Requirement] = {}
    for requirement in requirements:
        for each in (*with_needs(requirement.needs), requirement):
            found.setdefault(each.key, each)
    return list(found.values())


def unmet(requirements: Iterable[Requirement]) -> list[Requirement]:
    """All that remains to be done to meet these, each after its needs."""
    return list({requirement.key: requirement for requirement, _ in _remaining(requirements)}.values())


def next_steps(requirements: Iterable[Requirement]) -> list[Requirement]:
    """What can be worked on now to meet these, in order. Empty when all are met."""
    return list({step.key: step for step, waits in _remaining(requirements) if not waits}.values())


def _remaining(requirements: Iterable[Requirement]) -> Iterator[tuple[Requirement, bool]]:
    """Each that is not met, and whether it waits for another."""
    for requirement in requirements:
        if (state := requirement.state()) != "ready":
            earlier = [] if state == "unchecked" else list(_remaining(requirement.needs))
            yield from earlier
            yield requirement, bool(earlier)


@contextmanager
def verified(requirements: Sequence[Requirement]) -> Iterator[None]:
    """Enter only if these files are sound, and have any that then fails to load replaced."""
    for requirement in requirements:
        requirement.verify(trust_recent=True)
    for step in next_steps(requirements):
        raise (DamagedFile if step.state() == "damaged" else ModelError)(step.lack())
    try:
        yield
    except DamagedFile as error:
        for requirement in with_needs(requirements):
            with suppress(OSError):
                if error.path and any(map(error.path.is_relative_to, requirement.paths())):
                    requirement.verify()  # it may have decayed since it was last read
                    requirement.mark_damaged(error.path)
        raise
