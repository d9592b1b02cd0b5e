"""Reading what users wrote, noticing a change, and writing so that a power cut leaves the old file or the new."""

import errno
import hashlib
import json
import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from .errors import RequestError
from .messages import Message

PARTIAL_SUFFIX = ".partial"
# The coarsest clock of a file system that a data folder may be on.
SETTLING_SECONDS = 2


class Stamp(NamedTuple):
    """What tells, without reading it, that a file was written or replaced. The later change sorts last."""

    changed_ns: int  # kept by the kernel, so unlike the date no program can set it back
    modified_ns: int
    inode: int
    size: int

    @property
    def is_settled(self) -> bool:
        """Whether a further change is sure to show. One within the same tick of the clock might not."""
        return abs(time.time_ns() - self.changed_ns) > SETTLING_SECONDS * 1e9


def stamp_of(path: Path | str) -> Stamp | None:
    """The stamp of a file or folder, or None if it is absent or cannot be reached."""
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    return Stamp(status.st_ctime_ns, status.st_mtime_ns, status.st_ino, status.st_size)


@contextmanager
def replacing(path: Path, durable: bool = True) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` if the block succeeds.

    Only a file whose damage would be noticed, and would cost nothing, may do without `durable`.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{secrets.token_hex(8)}{PARTIAL_SUFFIX}")
    try:
        yield scratch
        if durable:
            with scratch.open("rb") as written:
                os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_file(path: Path, content: bytes | str, durable: bool = True) -> None:
    with replacing(path, durable) as scratch:
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)


def is_disk_full(error: Exception) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def decode_user_text(content: bytes, name: str) -> str:
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:
        raise RequestError(
            Message("file.not_unicode", "{name} is not Unicode text. Save it again as UTF-8.", name=name)
        ) from None


def read_user_text(path: Path) -> str:
    return decode_user_text(path.read_bytes(), str(path))


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
