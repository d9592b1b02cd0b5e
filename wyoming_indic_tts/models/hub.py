"""Fetching files of one repository, all at one commit, so that whatever is in place is whole."""

import json
import logging
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from ..files import write_file
from ..messages import Message
from ..progress import Progress
from . import formats
from .files import ModelFile, Repository
from .records import Record, hash_file
from .requirements import checking
from .transfer import SILENT_SECONDS, Transfer, TransferFailed, failure, wrong_content

_LOGGER = logging.getLogger(__name__)

REVISION_FILE = "revision.json"
# Files grow here, under their commit, and outlive any failure.
STAGING_FOLDER = ".incoming"


@dataclass(frozen=True)
class Fetched:
    products: dict[str, Record]  # the file and its sidecars, by their names within the repository
    is_hash_known: bool  # otherwise it is only known to load


Received = dict[ModelFile, Fetched]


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
        received[file] = _receive_with(beside, file, revision, staging, progress)
    for file, fetched in received.items():
        # The graph goes first and lands last, so that its presence vouches for its sidecars.
        file.path(models_dir).unlink(missing_ok=True)
        for name in fetched.products:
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
        try:
            info = HfApi().model_info(repository.name, revision=revision, timeout=SILENT_SECONDS)
        except (json.JSONDecodeError, KeyError, TypeError, AttributeError) as error:
            raise wrong_content(repository.name) from error
    names = [sibling.rfilename for sibling in info.siblings or ()]
    commit = revision or str(info.sha)
    if not re.fullmatch("[0-9a-f]{40}", commit):
        raise wrong_content(repository.name)
    return commit, [name for name in names if ".." not in Path(name).parts]


def _receive_with(
    sidecars: list[str], file: ModelFile, revision: str, staging: Path, progress: Progress
) -> Fetched:
    """Have a file and its sidecars in `staging`, proved by their hashes or else by loading the file."""
    products, unproved = {}, []
    for part in (*(replace(file, name=name, sha256=None) for name in sidecars), file):
        products[part.name], is_hash_known = _receive(
            part, revision, staging, progress, is_alone=not sidecars
        )
        if not is_hash_known:
            unproved.append(staging / part.name)
    if sidecars and unproved and not formats.loads(staging / file.name, file.name):
        for path in unproved:
            path.unlink()
        raise wrong_content(f"{file.repository.name}/{file.name}")
    return Fetched(products, is_hash_known=not unproved)


def _receive(
    file: ModelFile, revision: str, staging: Path, progress: Progress, is_alone: bool
) -> tuple[Record, bool]:
    """Return its entry, and whether its hash was known beforehand."""
    from huggingface_hub import hf_hub_url

    what, partial = f"{file.repository.name}/{file.name}", staging / file.name

    def report(held: int, size: int | None) -> None:
        progress(
            Message("task.downloading", "Downloading {what}", what=what),
            held,
            size or max(file.size, held + 1),
        )

    progress(asking(what), 0, 1)
    transfer = Transfer(
        hf_hub_url(file.repository.name, file.name, revision=revision), partial, what, file.most_bytes, report
    )
    try:
        with _asking_for(what):
            arrival = transfer.receive()
        progress(checking(what), 0, 1)
        with arrival.path.open("rb") as written:
            os.fsync(written.fileno())
        entry, expected = hash_file(arrival.path), file.sha256 or arrival.sha256
        if expected:
            is_proved = entry["sha256"] == expected
        elif is_alone:
            is_proved = formats.loads(arrival.path, file.name)
        else:  # a graph is loaded with its sidecars, and until then a shorter reply displaces nothing
            is_proved = entry["size"] >= partial.stat().st_size
        if not is_proved:
            arrival.path.unlink()
            raise wrong_content(what)
        arrival.path.replace(partial)
    finally:
        transfer.second_copy.unlink(missing_ok=True)
    return entry, expected is not None


def asking(what: str) -> Message:
    return Message("task.asking", "Asking Hugging Face for {what}", what=what)


@contextmanager
def _asking_for(what: str) -> Iterator[None]:
    import httpx2
    from huggingface_hub import get_session
    from huggingface_hub.errors import OfflineModeIsEnabled

    try:
        get_session()
    except (ImportError, ValueError, httpx2.InvalidURL) as error:
        # The cause is left out, since it quotes the proxy's address with any password in it.
        raise TransferFailed(
            Message(
                "download.proxy",
                "The proxy that ALL_PROXY or HTTPS_PROXY names cannot be used to download {what}. "
                "Give an http://, https:// or socks5:// address; the last needs the package socksio.",
                what=what,
            )
        ) from error
    try:
        yield
    except (httpx2.HTTPError, httpx2.InvalidURL, OfflineModeIsEnabled, ValueError) as error:
        raise failure(getattr(error, "response", None), what) from error
