"""The files of a model, and their place in the data folder."""

import os
from dataclasses import dataclass
from pathlib import Path

from ..errors import ModelError


@dataclass(frozen=True)
class Repository:
    name: str  # "owner/repository" on the hub
    revision: str | None  # None where nobody has published a pin: the first commit received is kept
    licence: str  # a sentence that is logged before downloading

    def folder(self, models_dir: Path) -> Path:
        return models_dir / self.name


@dataclass(frozen=True)
class ModelFile:
    repository: Repository
    name: str  # the path within the repository
    size: int  # bytes, roughly: for the check on free space where the hub does not say
    sha256: str | None = None
    sidecars: bool = False  # also fetch every listed file whose name begins with this one's

    def path(self, models_dir: Path) -> Path:
        return self.repository.folder(models_dir) / self.name

    def is_present(self, models_dir: Path) -> bool:
        # Unlike Path.is_file(), this does not raise inside a folder that may not be entered.
        return os.path.isfile(self.path(models_dir))  # noqa: PTH113


def damaged(path: Path, detail: object) -> ModelError:
    """The error for a model or built file that does not load."""
    reason = str(detail).strip().partition("\n")[0][:200]
    return ModelError(f"{path} is damaged ({reason}). Delete it, and it will be downloaded or built again.")
