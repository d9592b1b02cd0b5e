"""What a file was when it was last found sound: its size, date and hash."""

import json
import os
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..files import sha256_of, write_file

RECORD_VERSION = 2
Record = dict[str, Any]


def read_record(path: Path) -> Record | None:
    """None if it is absent, unreadable or from a later release."""
    try:
        return _parse(path.read_bytes())
    except OSError:
        return None


@lru_cache(maxsize=256)
def _parse(content: bytes) -> Record | None:
    try:
        record: Record = json.loads(content)
        is_whole = all({"size", "sha256"} <= stamp.keys() for stamp in record["products"].values())
        return record if is_whole and record["version"] <= RECORD_VERSION else None
    except (ValueError, KeyError, TypeError, AttributeError):
        return None


def write_record(path: Path, record: Record) -> None:
    write_file(path, json.dumps(record | {"version": RECORD_VERSION}, indent=1))


def stamp_of(path: Path) -> Record:
    # The date is taken first, so that a write during the hashing is noticed afterwards.
    status = path.stat()
    return {"size": status.st_size, "modified": status.st_mtime_ns, "sha256": sha256_of(path)}


def look_unchanged(folder: Path, stamps: Mapping[str, Record]) -> bool:
    """Quick: whether these files still have their sizes and dates."""
    try:
        for name, stamp in stamps.items():
            status, modified = os.stat(f"{folder}/{name}"), stamp.get("modified", 0)  # noqa: PTH116
            # An archive or a container image keeps only whole seconds.
            dates = (modified, modified - modified % 10**9)
            if status.st_size != stamp["size"] or status.st_mtime_ns not in dates:
                return False
    except OSError:
        return False
    return True


def hashes_in(stamps: Mapping[str, Record]) -> dict[str, str]:
    return {name: stamp["sha256"] for name, stamp in stamps.items()}
