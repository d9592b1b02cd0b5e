"""Telling cheaply which files of a folder have changed."""

import os
from contextlib import suppress
from pathlib import Path

FileStamp = tuple[int, int, int]  # size, inode, time of change


def changed_at(folder: Path) -> int:
    try:
        return folder.stat().st_mtime_ns
    except OSError:
        return 0


def stamp_of(status: os.stat_result) -> FileStamp:
    return status.st_size, status.st_ino, status.st_ctime_ns


def file_stamps(folder: Path, suffix: str, trusted: dict[str, FileStamp]) -> dict[str, FileStamp]:
    """By name. A stamp in `trusted` holds until its file is replaced, which spares a system call."""
    found = {}
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as entries:
        for entry in entries:
            name = entry.name
            if (stamp := trusted.get(name)) and stamp[1] == entry.inode():
                found[name] = stamp
            elif name.endswith(suffix) and not name.startswith(".") and entry.is_file():
                with suppress(FileNotFoundError):
                    found[name] = stamp_of(entry.stat())
    return found
