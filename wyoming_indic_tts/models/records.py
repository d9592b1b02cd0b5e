"""What a file was when it was last found sound: its stamp and its hash."""

import json
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from ..files import sha256_of, stamp_of, write_file

RECORD_VERSION = 2
# Decay on a disk changes no stamp, and nor may a power cut. So a hash holds for this long, and not past a reboot.
TRUSTED_SECONDS = 24 * 3600
BOOT_ID = Path("/proc/sys/kernel/random/boot_id")
Record = dict[str, Any]


def read_record(path: Path) -> Record | None:
    """None if it is absent, unreadable or of another version."""
    try:
        return _parse(path.read_bytes())
    except OSError:
        return None


@lru_cache(maxsize=256)
def _parse(content: bytes) -> Record | None:
    try:
        record: Record = json.loads(content)
        is_whole = all({"size", "modified", "sha256"} <= each.keys() for each in record["products"].values())
        return record if is_whole and record["version"] == RECORD_VERSION else None
    except (ValueError, KeyError, TypeError, AttributeError):
        return None


def write_record(path: Path, record: Record) -> None:
    write_file(path, json.dumps(record | {"version": RECORD_VERSION}, indent=1))


def hash_file(path: Path) -> Record:
    """Read a file, and return its entry for a record's "products"."""
    # The stamp is taken first, so that a write during the hashing is noticed afterwards.
    stamp, sha256 = stamp_of(path), sha256_of(path)
    if stamp is None:
        return hash_file(path)
    entry: Record = {"size": stamp.size, "modified": stamp.modified_ns, "sha256": sha256}
    if stamp.is_settled:
        entry["hashed"] = {"stamp": list(stamp), "at": time.time(), "boot": _boot()}
    return entry


def look_unchanged(folder: Path, entries: Mapping[str, Record]) -> bool:
    """Whether these files still have their sizes and dates, as a faithful copy of them does too."""
    for name, entry in entries.items():
        stamp, modified = stamp_of(f"{folder}/{name}"), entry["modified"]
        # An archive or a container image keeps only whole seconds.
        dates = (modified, modified - modified % 10**9)
        if stamp is None or stamp.size != entry["size"] or stamp.modified_ns not in dates:
            return False
    return True


def rehash(
    folder: Path, names: list[str], entries: Mapping[str, Record], trust_recent: bool
) -> dict[str, Record]:
    """The present entries of those files that exist. With `trust_recent`, one that still holds is kept."""
    return {
        name: entries[name]
        if trust_recent and _holds(entries.get(name), folder / name)
        else hash_file(folder / name)
        for name in names
        if (folder / name).is_file()
    }


def hashes_in(entries: Mapping[str, Record]) -> dict[str, str]:
    return {name: entry["sha256"] for name, entry in entries.items()}


def _holds(entry: Record | None, path: Path) -> bool:
    match entry:
        case {"hashed": {"stamp": list(stamp), "at": float(at), "boot": boot}}:
            is_recent = 0 <= time.time() - at < TRUSTED_SECONDS and boot == _boot()
            return is_recent and tuple(stamp) == stamp_of(path)
    return False


@cache
def _boot() -> str | None:
    with suppress(OSError):
        return BOOT_ID.read_text().strip()
    return None
