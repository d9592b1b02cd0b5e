"""Noticing changes to the folder of voices, at a cost that does not grow with their number."""

import os
import time
from collections import deque
from contextlib import suppress
from pathlib import Path

from .folders import OWN_FILES, PIPER_FILES
from .household import DERIVED

# What this program changes shows at once on the library's folder. Edits by hand are found by going round.
PATHS_PER_LOOK = 32
# A second change within one tick of the file system's clock would leave a stamp as it is.
SETTLING_SECONDS = 2

Stamp = tuple[int, ...]
# For each folder that may hold a voice, its files. Our own folders come before wyoming-piper's.
Listing = dict[Path, dict[str, Stamp]]


class Watch:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._listing: Listing = {}
        self._stamps: dict[Path, Stamp] = {}
        self._always: list[Path] = []  # the folders in which a new voice would appear
        self._in_turn: deque[Path] = deque()
        self._is_settled = False

    def listing(self, thorough: bool = False) -> Listing:
        """The same object until a file changes."""
        if thorough or not self._is_settled or self._has_changed():
            try:
                listing = self._scan()
            except OSError:  # such as running out of descriptors, which must not make the voices vanish
                self._is_settled = False
                if thorough:
                    raise
            else:
                self._listing = self._listing if listing == self._listing else listing
        return self._listing

    def _has_changed(self) -> bool:
        due = min(PATHS_PER_LOOK, len(self._in_turn))
        paths = [*self._always, *(self._in_turn[index] for index in range(due))]
        self._in_turn.rotate(-due)
        return any(_stamp(path) != self._stamps[path] for path in paths)

    def _scan(self) -> Listing:
        self._stamps, self._always = {}, [self._folder]
        own: Listing = {}
        foreign: Listing = {}
        for folder in self._look_into(self._folder)[0]:
            subfolders, files = self._look_into(folder)
            if files:
                own[folder] = files
            if files.keys().isdisjoint(OWN_FILES):
                self._always.append(folder)
            for subfolder in subfolders:
                if subfolder.name == DERIVED:
                    continue
                files = self._look_into(subfolder)[1]
                if files.keys().isdisjoint(PIPER_FILES):
                    self._always.append(subfolder)
                else:
                    foreign[subfolder] = files | self._look_into(subfolder / DERIVED)[1]
        self._in_turn = deque(self._stamps.keys() - self._always)
        now = time.time_ns()
        ages = (abs(now - stamp[0]) for stamp in self._stamps.values() if stamp)
        self._is_settled = all(age >= SETTLING_SECONDS * 1e9 for age in ages)
        return own | foreign

    def _look_into(self, folder: Path) -> tuple[list[Path], dict[str, Stamp]]:
        subfolders = []
        files: dict[str, Stamp] = {}
        self._stamps[folder] = _stamp(folder)
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            entries = []
        for entry in entries:
            with suppress(OSError):  # it may be going this moment
                path = Path(entry.path)
                if entry.name.startswith("."):
                    continue
                if entry.is_dir():
                    subfolders.append(path)
                elif entry.is_file():
                    files[entry.name] = self._stamps[path] = _stamp(path)
        return subfolders, files


def _stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_ctime_ns, status.st_ino, status.st_size
