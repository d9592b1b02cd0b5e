"""Files that this machine makes: graphs built from model files, and what is derived for a speaker."""

import hashlib
import json
import logging
import os
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from ..errors import ModelError
from ..files import PARTIAL_SUFFIX, write_file
from ..messages import Message
from ..progress import Progress
from .machine import require_disk
from .records import Record, hashes_in, look_unchanged, read_record, rehash, write_record
from .requirements import Requirement, State

_LOGGER = logging.getLogger(__name__)

RECORD_FILE = "built.json"
# What a build measured, as JSON.
Details = dict[str, Any]


class Artifact(Requirement):
    """A folder that is built from its inputs, and again when they or `version` change, or it is damaged."""

    def __init__(
        self,
        engine: str,
        title: str,
        folder: Path,
        inputs: Sequence[Requirement],
        version: object,
        build: Callable[[Path, Progress], Details | None],
        room: Callable[[], tuple[float, float]] = lambda: (0, 0),
    ) -> None:
        """`build` fills a scratch folder, and `room` gives the bytes of disk and of memory that it takes."""
        super().__init__(str(folder), engine, title, inputs)
        self.folder = folder
        self._version = str(version)
        self._build = build
        self._room = room
        self._record = folder / RECORD_FILE
        self._scratch = folder.with_name(f".{folder.name}{PARTIAL_SUFFIX}")
        # A long build may keep its finished steps here, to go on from after it is stopped.
        self.unfinished = folder.with_name(f"{folder.name}.unfinished")

    @property
    def details(self) -> Details:
        """What the latest build measured, whether or not that build is still current."""
        return dict((read_record(self._record) or {}).get("details") or {})

    def identity(self) -> str:
        """A name for what a build would make now."""
        return _digest([self._version, *(need.fingerprint() for need in self.needs)])

    def state(self) -> State:
        record = read_record(self._record)
        if record is None:
            return "absent"
        if record.get("damaged"):
            return "damaged"
        if not look_unchanged(self.folder, record["products"]):
            return "unchecked"
        if record.get("build") != self._version or len(record.get("inputs", ())) != len(self.needs):
            return "absent"
        # An input that is gone or damaged says nothing against what was built from it while it was sound.
        for need, recorded in zip(self.needs, record["inputs"], strict=True):
            if (found := need.fingerprint()) not in (None, recorded):
                return "absent"
            if found is None and need.state() == "unchecked":
                return "unchecked"
        return "ready"

    def absence(self) -> str:
        return Message("setup.not_built", "The build of {title} is not finished.", title=self.title)

    def verify(self, trust_recent: bool = False) -> None:
        for need in self.needs:
            if need.state() == "unchecked":
                need.verify()
        record = read_record(self._record)
        if record is None or record.get("damaged"):
            return
        products = record["products"]
        found = rehash(self.folder, list(products), products, trust_recent)
        if found == products:
            return
        is_sound = hashes_in(found) == hashes_in(products)
        # Noting only the time of the check is not worth failing on a read-only folder.
        with suppress(*[OSError] if is_sound and look_unchanged(self.folder, products) else []), self._lock():
            # Another process may have built it again meanwhile.
            latest = read_record(self._record)
            if latest and not latest.get("damaged") and _dates_in(latest) == _dates_in(record):
                if not is_sound:
                    _LOGGER.warning("Damage was found in %s, which will be built again.", self.title)
                write_record(self._record, record | ({"products": found} if is_sound else {"damaged": True}))

    def memory_needed(self) -> int:
        return int(self._room()[1])

    def make(self, progress: Progress) -> None:
        with self._lock():
            if self.is_ready():
                return
            shutil.rmtree(self._scratch, ignore_errors=True)
            self._clear_if_useless()
            require_disk(self.folder.parent, int(self._room()[0]), self.making)
            _LOGGER.info("Building %s", self.title)
            self._scratch.mkdir()
            try:
                inputs = [need.fingerprint() for need in self.needs]
                details = self._build(self._scratch, progress)
                names = sorted(path.name for path in self._scratch.iterdir() if path.is_file())
                for name in names:
                    with (self._scratch / name).open("rb") as product:
                        os.fsync(product.fileno())
                record = {"build": self._version, "inputs": inputs, "details": details}
                products = rehash(self._scratch, names, {}, trust_recent=False)
                write_record(self._scratch / RECORD_FILE, record | {"products": products})
                self._record.unlink(missing_ok=True)
                shutil.rmtree(self.folder, ignore_errors=True)
                self._scratch.rename(self.folder)
            finally:
                shutil.rmtree(self._scratch, ignore_errors=True)

    def fingerprint(self) -> str | None:
        record = read_record(self._record)
        return _digest(hashes_in(record["products"])) if record else None

    def paths(self) -> Sequence[Path]:
        return self.folder, self._scratch, self.unfinished

    def _clear_if_useless(self) -> None:
        """Give back the disk of what can never be used again. The record stays, since it tells of damage."""
        record = read_record(self._record) or {}
        if record.get("damaged"):
            for name in record["products"]:
                (self.folder / name).unlink(missing_ok=True)
        elif record.get("build") != self._version:
            shutil.rmtree(self.folder, ignore_errors=True)

    def _lock(self) -> FileLock:
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        return FileLock(self.folder.with_name(f".{self.folder.name}.lock"))


class SpeakerFile(Requirement):
    """One small file that is derived for a speaker, is named after its sources and holds its own checksum.

    It has no record and no version of its build, because it may be a designed voice's only copy.
    """

    def __init__(
        self,
        engine: str,
        title: str,
        path: Path,
        needs: Sequence[Requirement],
        is_sound: Callable[[Path], bool],
        derive: Callable[[Progress], bytes],
        lock: Path,
        within: Path | None = None,
    ) -> None:
        """Those with one `lock` are made in turn. `within` is the folder of a voice that may be deleted."""
        super().__init__(str(path), engine, title, needs)
        self.path = path
        self._is_sound = is_sound
        self._derive = derive
        self._lock = lock
        self._within = within

    def state(self) -> State:
        return "ready" if self._is_sound(self.path) else "absent"

    def absence(self) -> str:
        return Message("setup.not_made", "{title} is not made yet.", title=self.heading)

    def make(self, progress: Progress) -> None:
        self._lock.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self._lock):
            if self.is_ready():
                return
            # Whoever deletes or replaces the voice meanwhile takes this folder away.
            if self._within is None or self._within.is_dir():
                self.path.parent.mkdir(parents=True, exist_ok=True)
            content = self._derive(progress)
            if not self.path.parent.is_dir():
                raise ModelError(
                    Message(
                        "setup.voice_gone",
                        "The voice was deleted or replaced while {title} was being made.",
                        title=self.title,
                    )
                )
            write_file(self.path, content)

    def paths(self) -> Sequence[Path]:
        return (self.path,)


def _dates_in(record: Record) -> dict[str, int]:
    return {name: entry["modified"] for name, entry in record["products"].items()}


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]
