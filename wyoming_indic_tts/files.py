"""Reading what users wrote, and writing so that a power cut leaves the old file or the new."""

import errno
import hashlib
import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import RequestError

PARTIAL_SUFFIX = ".partial"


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


def write_file(path: Path, content: bytes | str, durable: bool = True, private: bool = False) -> None:
    """A private file can be read by its owner alone."""
    with replacing(path, durable) as scratch:
        scratch.touch(0o600 if private else 0o666)
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)


def is_disk_full(error: Exception) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def decode_user_text(content: bytes, name: str) -> str:
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:
        raise RequestError(f"{name} is not Unicode text. Save it again as UTF-8.") from None


def read_user_text(path: Path) -> str:
    return decode_user_text(path.read_bytes(), str(path))


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
