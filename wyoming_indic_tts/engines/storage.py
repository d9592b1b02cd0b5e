"""What the data folder holds, and freeing the models and graphs that the present settings do not use."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import PlainError
from ..models.hub import REVISION_FILE
from ..models.requirements import with_needs
from ..settings import Settings
from . import ENGINE_NAMES, engines_in_use, provider_for


@dataclass(frozen=True)
class DiskItem:
    title: str
    size: int  # bytes
    paths: tuple[Path, ...]


def disk_usage(settings: Settings) -> list[DiskItem]:
    folders = {
        "Downloaded models": settings.models_dir,
        "Graphs built from them": settings.built_dir,
        "Cached speech": settings.cache_dir,
        "Voices": settings.voices_dir,
        "Prepared announcements": settings.prepared_dir,
        "Variants and found messages": settings.variants_dir,
        "Sounds": settings.sounds_dir,
    }
    return [_item(title, [folder]) for title, folder in folders.items()]


def unused(settings: Settings) -> list[DiskItem]:
    """Only what an engine downloads or builds is ever listed, and so all of it can be had again."""
    items = []
    for name in ENGINE_NAMES:
        provider = provider_for(name, settings)
        used = [*provider.engine_requirements(), *provider.voice_requirements()]
        used = with_needs(used) if name in engines_in_use(settings) else []
        kept = {path for requirement in used for path in requirement.paths()}
        for repository in provider.repositories:
            files = [f for f in _files_in(repository.folder(settings.models_dir)) if f not in kept]
            if files := [file for file in files if file.name not in (".lock", REVISION_FILE)]:
                items.append(_item(f"{provider.title}'s files from {repository.name}", files))
        for path in sorted((settings.built_dir / name).glob("*")):
            if path not in kept and path.suffix != ".lock" and path.name not in provider.kept_in_built:
                items.append(_item(f"{provider.title}'s built {path.name.lstrip('.')}", [path]))
    return items


def prune(settings: Settings) -> list[DiskItem]:
    """Delete what is unused, except where another process is downloading or building, and return that."""
    deleted = []
    for item in unused(settings):
        try:
            with suppress(Timeout), FileLock(_lock_of(item.paths[0], settings), blocking=False):
                for path in item.paths:
                    if path.is_dir() and not path.is_symlink():
                        shutil.rmtree(path)
                    else:
                        path.unlink(missing_ok=True)
                deleted.append(item)
        except OSError as error:
            raise PlainError(
                f"{item.title} cannot be deleted ({error.strerror}). Check the data folder's permissions."
            ) from error
    return deleted


def _lock_of(path: Path, settings: Settings) -> Path:
    if path.is_relative_to(settings.models_dir):
        return settings.models_dir.joinpath(*path.relative_to(settings.models_dir).parts[:2], ".lock")
    return path.with_name(
        f".{path.name.lstrip('.').removesuffix('.partial').removesuffix('.unfinished')}.lock"
    )


def _files_in(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    for folder, _, names in os.walk(path):
        yield from (Path(folder, name) for name in sorted(names))


def _item(title: str, paths: Sequence[Path]) -> DiskItem:
    size = 0
    for file in (file for path in paths for file in _files_in(path)):
        with suppress(OSError):  # it may be going this moment
            size += file.lstat().st_size
    return DiskItem(title, size, tuple(paths))
