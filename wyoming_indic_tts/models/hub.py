"""Fetching files of one repository, all at one commit, so that whatever is in place is whole."""

import json
import logging
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ..errors import ModelError
from ..files import write_file
from ..progress import Progress
from .files import ModelFile, Repository
from .records import Record, stamp_of
from .transfer import SILENT_SECONDS, TransferFailed, failure, receive

_LOGGER = logging.getLogger(__name__)

REVISION_FILE = "revision.json"
# Files grow here, under their commit, and outlive any failure.
STAGING_FOLDER = ".incoming"

# For each file, the stamps of it and its sidecars, by their names within the repository.
Received = dict[ModelFile, dict[str, Record]]


def fetch(files: Sequence[ModelFile], models_dir: Path, progress: Progress) -> Received:
    """Download `files`, which share a repository whose lock the caller holds, over any that are in place."""
    repository = files[0].repository
    _LOGGER.info("Downloading from %s. %s", repository.name, repository.licence)
    recorded = None if repository.revision else recorded_revision(repository, models_dir)
    try:
        return _fetch_at(repository.revision or recorded, files, models_dir, progress)
    except TransferFailed as error:
        if not recorded or error.status != 404:
            raise
    # The owner has rewritten the history, or added the file since.
    return _fetch_at(None, files, models_dir, progress)


def recorded_revision(repository: Repository, models_dir: Path) -> str | None:
    """The commit at which an unpinned repository was first fetched with success."""
    try:
        return str(json.loads((repository.folder(models_dir) / REVISION_FILE).read_bytes())["commit"])
    except (OSError, ValueError, KeyError, TypeError):
        return None


def unfinished_parts(file: ModelFile, models_dir: Path) -> dict[Path, int]:
    """What an interrupted download of this file has kept, with the sizes."""
    staging = file.repository.folder(models_dir) / STAGING_FOLDER
    try:
        return {p: p.stat().st_size for p in staging.glob(f"*/{file.name}{'*' if file.sidecars else ''}")}
    except OSError:  # it was finished this moment
        return {}


def _fetch_at(
    revision: str | None, files: Sequence[ModelFile], models_dir: Path, progress: Progress
) -> Received:
    repository = files[0].repository
    folder = repository.folder(models_dir)
    listing: list[str] = []
    if revision is None or any(file.sidecars for file in files):
        revision, listing = _list(repository, revision)
    staging = folder / STAGING_FOLDER / revision
    for file in files:
        for outdated in (folder / STAGING_FOLDER).glob(f"*/{file.name}*"):
            if not outdated.is_relative_to(staging):
                outdated.unlink()
    received: Received = {}
    for file in files:
        beside = [
            name for name in listing if file.sidecars and name != file.name and name.startswith(file.name)
        ]
        # The graph lands last, so that its presence vouches for its sidecars.
        parts = (*(replace(file, name=name, sha256=None) for name in beside), file)
        received[file] = {part.name: _receive(part, revision, staging, progress) for part in parts}
    for file, stamps in received.items():
        for old in file.parts(models_dir):
            old.unlink(missing_ok=True)
        for name in stamps:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (staging / name).replace(folder / name)
    if repository.revision is None:
        write_file(folder / REVISION_FILE, json.dumps({"version": 1, "commit": revision}))
    if not any(path.is_file() for path in staging.rglob("*")):
        shutil.rmtree(folder / STAGING_FOLDER, ignore_errors=True)
    return received


def _list(repository: Repository, revision: str | None) -> tuple[str, list[str]]:
    from huggingface_hub import HfApi

    with _asking_for(repository.name):
        info = HfApi().model_info(repository.name, revision=revision, timeout=SILENT_SECONDS)
    names = [sibling.rfilename for sibling in info.siblings or ()]
    commit = revision or str(info.sha)
    if not commit.isalnum():
        raise failure(None, repository.name)
    return commit, [name for name in names if ".." not in Path(name).parts]


def _receive(file: ModelFile, revision: str, staging: Path, progress: Progress) -> Record:
    from huggingface_hub import hf_hub_url

    what, partial = f"{file.repository.name}/{file.name}", staging / file.name

    def report(held: int, size: int | None) -> None:
        progress(f"Downloading {what}", held, size or max(file.size, held + 1))

    with _asking_for(what):
        told = receive(hf_hub_url(file.repository.name, file.name, revision=revision), partial, what, report)
    progress(f"Checking {what}", 0, 1)
    with partial.open("rb") as written:
        os.fsync(written.fileno())
    stamp = stamp_of(partial)
    if (expected := file.sha256 or told) and stamp["sha256"] != expected:
        partial.unlink()
        raise ModelError(
            f"{what} arrived damaged: its SHA-256 is not the expected one. "
            "If this repeats, check any proxy or mirror between this machine and Hugging Face."
        )
    return stamp


@contextmanager
def _asking_for(what: str) -> Iterator[None]:
    import httpx2
    from huggingface_hub.errors import OfflineModeIsEnabled

    try:
        yield
    except (httpx2.HTTPError, httpx2.InvalidURL, OfflineModeIsEnabled, ValueError) as error:
        raise failure(getattr(error, "response", None), what) from error
