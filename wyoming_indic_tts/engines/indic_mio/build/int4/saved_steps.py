"""The folder in which a build keeps its finished steps, so that a stopped build goes on from there."""

import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load, save

from .....errors import ModelError
from .....files import write_file
from .....messages import Message

Arrays = Mapping[str, NDArray[Any]]


class SavedSteps:
    def __init__(self, root: Path, job: str) -> None:
        """`job` names all that the steps depend on. What another job left behind is deleted."""
        self._root = root
        self.folder = root / job
        if not self.folder.is_dir():
            self.clear()
            self.folder.mkdir(parents=True)

    def save(self, step: str, arrays: Arrays) -> None:
        write_file(self._path(step), save({name: array.copy(order="C") for name, array in arrays.items()}))

    def load(self, step: str) -> Arrays | None:
        try:
            return load(self._path(step).read_bytes())
        except (FileNotFoundError, SafetensorError):
            return None

    def require(self, step: str) -> Arrays:
        if (arrays := self.load(step)) is None:
            self.clear()
            raise ModelError(
                Message(
                    "mio.steps_damaged",
                    "A part of the unfinished build in {path} was damaged. Try again.",
                    path=str(self._root),
                )
            )
        return arrays

    def once(self, step: str, compute: Callable[[], Arrays]) -> Arrays:
        if (arrays := self.load(step)) is None:
            self.save(step, arrays := compute())
        return arrays

    def clear(self) -> None:
        shutil.rmtree(self._root, ignore_errors=True)

    def _path(self, step: str) -> Path:
        return self.folder / f"{step}.safetensors"
