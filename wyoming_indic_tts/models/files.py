"""The files of a model, and their place in the data folder."""

import os
from dataclasses import dataclass
from pathlib import Path

from ..errors import ModelError
from ..messages import Message

SIZE_LEEWAY = 8_000_000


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
    size: int  # bytes: close where `sha256` is pinned, and otherwise a guess
    sha256: str | None = None
    sidecars: bool = False  # also fetch every listed file whose name begins with this one's

    @property
    def most_bytes(self) -> int:
        """A transfer that is longer than this is not this file."""
        return self.size + (min(self.size, SIZE_LEEWAY) if self.sha256 else 3 * self.size + SIZE_LEEWAY)

    def path(self, models_dir: Path) -> Path:
        return self.repository.folder(models_dir) / self.name

    def is_present(self, models_dir: Path) -> bool:
        # Unlike Path.is_file(), this does not raise inside a folder that may not be entered.
        return os.path.isfile(self.path(models_dir))  # noqa: PTH113

    def parts(self, models_dir: Path) -> list[Path]:
        """The file, and the sidecars that are beside it."""
        path = self.path(models_dir)
        return sorted({path, *path.parent.glob(f"{path.name}*")}) if self.sidecars else [path]


class DamagedFile(ModelError):
    """A model or built file that cannot be used. `requirements.verified` has it replaced."""

    path: Path | None = None


def damaged(path: Path, detail: object) -> DamagedFile:
    reason = str(detail).strip().partition("\n")[0][:200].replace(f"{path.parent}/", "")
    error = DamagedFile(
        Message(
            "model.damaged",
            "{name} is damaged ({detail}).",
            name=f"{path.parent.name}/{path.name}",
            detail=reason,
        )
    )
    error.path = path
    return error
