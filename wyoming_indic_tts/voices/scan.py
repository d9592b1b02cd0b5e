"""Listing the folder of voices."""

import os
from contextlib import suppress
from pathlib import Path

from ..files import Stamp, stamp_of
from .folders import PIPER_FILES
from .household import DERIVED

# For each folder that may hold a voice, its files. Our own folders come before wyoming-piper's.
Listing = dict[Path, dict[str, Stamp | None]]


def scan(library: Path) -> Listing:
    own: Listing = {}
    foreign: Listing = {}
    for folder in _look_into(library)[0]:
        subfolders, files = _look_into(folder)
        if files:
            own[folder] = files
        for subfolder in subfolders:
            files = {} if subfolder.name == DERIVED else _look_into(subfolder)[1]
            if not files.keys().isdisjoint(PIPER_FILES):
                foreign[subfolder] = files | _look_into(subfolder / DERIVED)[1]
    return own | foreign


def _look_into(folder: Path) -> tuple[list[Path], dict[str, Stamp | None]]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        entries = []
    subfolders, files = [], {}
    for entry in entries:
        with suppress(OSError):  # it may be going this moment
            if entry.name.startswith("."):
                continue
            if entry.is_dir():
                subfolders.append(Path(entry.path))
            elif entry.is_file():
                files[entry.name] = stamp_of(entry.path)
    return subfolders, files
