"""Fetching model files from the hub into the data folder."""

import errno
import io
import json
import logging
import os
import shutil
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock
from tqdm import tqdm

from ..errors import ModelError
from ..files import is_disk_full, replacing, sha256_of, write_file
from ..progress import Progress
from .files import ModelFile, Repository, damaged
from .machine import require_disk

_LOGGER = logging.getLogger(__name__)

# Plain HTTP gives up on a stalled connection, can be interrupted, and writes only into the data folder.
os.environ.setdefault("HF_HUB_DISABLE_XET", "1")

REVISION_FILE = "revision.json"
# Files wait here until their hash is checked, so that whatever is in place is whole.
STAGING_FOLDER = ".incoming"
SPARE_DISK = 50_000_000


def fetch(files: Iterable[ModelFile], models_dir: Path, local_files_only: bool, progress: Progress) -> None:
    """Download those of `files` that are absent. With all present, nothing touches the network."""
    absent = [file for file in dict.fromkeys(files) if not file.is_present(models_dir)]
    if not absent:
        return
    if local_files_only:
        raise ModelError(
            f"{absent[0].path(models_dir)} is missing and --local-files-only forbids downloading it. "
            f"Copy it from {absent[0].repository.name} on Hugging Face, or leave that option out."
        )
    require_disk(models_dir, _space_for(absent, models_dir), "Downloading the models")
    for repository in dict.fromkeys(file.repository for file in absent):
        try:
            _fetch_from(repository, [f for f in absent if f.repository == repository], models_dir, progress)
        except ModelError:
            raise
        except Exception as error:
            raise _explain(error, repository, models_dir) from error


def recorded_revision(repository: Repository, models_dir: Path) -> str | None:
    """The commit that an unpinned repository was first fetched at."""
    record = repository.folder(models_dir) / REVISION_FILE
    if not record.exists():
        return None
    try:
        return str(json.loads(record.read_bytes())["commit"])
    except (ValueError, KeyError, TypeError) as error:
        raise damaged(record, error) from error


def _space_for(files: list[ModelFile], models_dir: Path) -> int:
    """What the files need, less what an interrupted download holds and is about to give back."""
    folders = {file.repository.folder(models_dir) / STAGING_FOLDER for file in files}
    stale = sum(p.stat().st_size for folder in folders for p in folder.rglob("*") if p.is_file())
    return sum(file.size for file in files) + SPARE_DISK - stale


def _fetch_from(repository: Repository, files: list[ModelFile], models_dir: Path, progress: Progress) -> None:
    folder = repository.folder(models_dir)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        # The hub library starts an interrupted file afresh and would leave the old part for ever.
        shutil.rmtree(folder / STAGING_FOLDER, ignore_errors=True)
        _LOGGER.info("Downloading from %s. %s", repository.name, repository.licence)
        revision = repository.revision or recorded_revision(repository, models_dir)
        listing: list[str] = []
        if revision is None or any(file.sidecars for file in files):
            revision, listing = _list(repository, revision, models_dir)
        try:
            for file in files:
                beside = [n for n in listing if file.sidecars and n != file.name and n.startswith(file.name)]
                # The graph lands last, so that its presence vouches for its sidecars.
                for part in (*(replace(file, name=name, sha256=None) for name in beside), file):
                    if not part.is_present(models_dir):
                        _download(part, revision, models_dir, progress)
        finally:
            shutil.rmtree(folder / STAGING_FOLDER, ignore_errors=True)


def _list(repository: Repository, revision: str | None, models_dir: Path) -> tuple[str, list[str]]:
    from huggingface_hub import HfApi

    info = HfApi().model_info(repository.name, revision=revision, timeout=60)
    if revision is None:
        revision = str(info.sha)
        record = json.dumps({"version": 1, "commit": revision})
        write_file(repository.folder(models_dir) / REVISION_FILE, record)
    return revision, [sibling.rfilename for sibling in info.siblings or ()]


def _download(file: ModelFile, revision: str, models_dir: Path, progress: Progress) -> None:
    from huggingface_hub import hf_hub_download

    task = f"Downloading {file.repository.name}/{file.name}"

    class Reporter(tqdm):  # type: ignore[type-arg]
        def __init__(self, total: int | None = None, initial: int = 0, **_: Any) -> None:
            super().__init__(total=total or file.size, initial=initial, file=io.StringIO(), mininterval=60)

        def update(self, n: float | None = 1) -> None:
            super().update(n)
            progress(task, int(self.n), int(self.total or file.size))

    staging = file.repository.folder(models_dir) / STAGING_FOLDER
    received = Path(
        hf_hub_download(
            file.repository.name, file.name, revision=revision, local_dir=staging, tqdm_class=Reporter
        )
    )
    if file.sha256 and sha256_of(received) != file.sha256:
        raise ModelError(
            f"{file.name} from {file.repository.name} arrived damaged: its SHA-256 is not the expected one. "
            "Try again, and check any proxy or mirror between this machine and Hugging Face."
        )
    with replacing(file.path(models_dir)) as scratch:
        received.replace(scratch)


def _explain(error: Exception, repository: Repository, models_dir: Path) -> ModelError:
    folder = repository.folder(models_dir)
    if is_disk_full(error):
        return ModelError(f"The disk filled up in {folder}. Free some space or choose another --data-dir.")
    if isinstance(error, OSError) and error.errno in (errno.EROFS, errno.EACCES, errno.EPERM, errno.ENOTDIR):
        return ModelError(f"{folder} cannot be written to. Make it writable or choose another --data-dir.")
    responses = (getattr(cause, "response", None) for cause in (error, error.__cause__))
    status = next((response.status_code for response in responses if response is not None), None)
    cause = f"refused the download (HTTP {status})" if status else "could not be reached for the download"
    return ModelError(
        f"Hugging Face {cause} of {repository.name}. Check this machine's connection to huggingface.co, "
        f"or copy that repository's files into {folder} by hand."
    )
