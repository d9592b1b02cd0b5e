"""What the data folder holds, and freeing the models and graphs that the present settings do not use."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import PlainError
from ..files import PARTIAL_SUFFIX
from ..messages import Message
from ..models.artifacts import RECORD_FILE
from ..models.download import fetched_files
from ..models.hub import REVISION_FILE, STAGING_FOLDER
from ..models.requirements import with_needs
from ..settings import Settings
from . import ENGINE_NAMES, engines_in_use, provider_for
from .base import Provider


@dataclass(frozen=True)
class DiskItem:
    title: str
    size: int  # bytes
    paths: tuple[Path, ...]


def disk_usage(settings: Settings) -> list[DiskItem]:
    folders = (
        *(settings.models_dir, settings.built_dir, settings.cache_dir, settings.voices_dir),
        *(settings.prepared_dir, settings.variants_dir, settings.sounds_dir),
    )
    return [_item(folder.name, [folder]) for folder in folders]


def unused(settings: Settings) -> list[DiskItem]:
    """Only what this program downloaded or built is ever listed, and so all of it can be had again."""
    items = []
    for provider, kept in _paths_in_use(settings):
        for repository in provider.repositories:
            unfinished = _files_in(repository.folder(settings.models_dir) / STAGING_FOLDER)
            if files := [f for f in (*fetched_files(repository, settings), *unfinished) if f not in kept]:
                title = Message(
                    "disk.downloaded",
                    "{engine}'s files from {repository}",
                    engine=provider.title,
                    repository=repository.name,
                )
                items.append(_item(title, files))
        for path in sorted((settings.built_dir / provider.name).glob("*")):
            if path not in kept and _is_a_build(path):
                title = Message(
                    "disk.built", "{engine}'s built {name}", engine=provider.title, name=path.name.lstrip(".")
                )
                items.append(_item(title, [path]))
    return items


def unused_but_not_ours(settings: Settings) -> list[Path]:
    """The unused files among the models that were put there, or changed, by somebody else."""
    listed = {path for item in unused(settings) for path in item.paths}
    return [
        file
        for provider, kept in _paths_in_use(settings)
        for repository in provider.repositories
        for file in _files_in(repository.folder(settings.models_dir))
        if file not in kept and file not in listed and file.name not in (".lock", REVISION_FILE)
    ]


def _paths_in_use(settings: Settings) -> Iterator[tuple[Provider, set[Path]]]:
    for name in ENGINE_NAMES:
        provider = provider_for(name, settings)
        # A small engine's voices can be asked for whenever it is installed.
        is_used = name in engines_in_use(settings) or not (provider.is_large or provider.installation_hint())
        used = (
            with_needs([*provider.engine_requirements(), *provider.voice_requirements()]) if is_used else []
        )
        yield provider, {path for requirement in used for path in requirement.paths()}


def _is_a_build(path: Path) -> bool:
    return (path / RECORD_FILE).is_file() or (
        path.is_dir() and path.suffix in (PARTIAL_SUFFIX, ".unfinished")
    )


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
                Message(
                    "disk.cannot_delete",
                    "{title} cannot be deleted ({detail}). Check the data folder's permissions.",
                    title=item.title,
                    detail=error.strerror,
                )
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
