"""Model files as a requirement: fetched when absent, and again when they are damaged."""

import hashlib
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from filelock import FileLock

from ..errors import ModelError
from ..progress import Progress
from ..settings import Settings
from . import hub
from .files import ModelFile
from .machine import require_disk
from .records import Record, hashes_in, look_unchanged, read_record, stamp_of, write_record
from .requirements import Requirement, State

_LOGGER = logging.getLogger(__name__)

SPARE_DISK = 50_000_000
# In built/, because the models may be on a read-only disk.
RECORDS_FOLDER = "checked"
_WORST_FIRST: tuple[State, ...] = ("unchecked", "damaged", "absent", "ready")
# Making paths would otherwise be most of the cost of asking for the state.
_joined: Callable[[Path, str], Path] = lru_cache(maxsize=256)(Path.joinpath)


class Download(Requirement):
    """A file that was copied in by hand has no record, and is taken on trust until it is first read."""

    def __init__(self, engine: str, title: str, files: Sequence[ModelFile], settings: Settings) -> None:
        self.files = tuple(dict.fromkeys(files))
        super().__init__(" ".join(f"{f.repository.name}/{f.name}" for f in self.files), engine, title)
        self._settings = settings
        self._models_dir, self._built_dir = settings.models_dir, settings.built_dir

    def state(self) -> State:
        return min(map(self.state_of, self.files), key=_WORST_FIRST.index)

    def state_of(self, file: ModelFile) -> State:
        record = self._record(file)
        if record and look_unchanged(self._folder(file), record.get("damaged") or record["products"]):
            return "damaged" if record.get("damaged") else "ready"
        if not file.is_present(self._models_dir):
            return "absent"
        return "unchecked" if record else "ready"

    def sha256_of(self, file: ModelFile) -> str | None:
        """Its hash when it was last found sound."""
        return hashes_in((self._record(file) or {}).get("products", {})).get(file.name)

    def bytes_to_fetch(self) -> int:
        held = {file: sum(hub.unfinished_parts(file, self._models_dir).values()) for file in self._wanted()}
        return sum(max(0, file.size - size) for file, size in held.items())

    def absence(self) -> str:
        return f"The download of {self.title} is not finished."

    def make(self, progress: Progress) -> None:
        wanted = self._wanted()
        if wanted and self._settings.local_files_only:
            fault = "damaged" if wanted[0].is_present(self._models_dir) else "missing"
            raise ModelError(
                f"{wanted[0].path(self._models_dir)} is {fault} and --local-files-only forbids downloading it. "
                f"Copy it from {wanted[0].repository.name} on Hugging Face, or leave that option out."
            )
        require_disk(self._models_dir, self.bytes_to_fetch() + SPARE_DISK, f"Downloading {self.title}")
        for repository in dict.fromkeys(file.repository for file in wanted):
            folder = repository.folder(self._models_dir)
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(folder / ".lock"):
                if files := [file for file in self._wanted() if file.repository == repository]:
                    for file, stamps in hub.fetch(files, self._models_dir, progress).items():
                        write_record(self._record_path(file), {"products": stamps, "fetched": True})

    def verify(self) -> None:
        for file in self.files:
            if self.state_of(file) in ("ready", "unchecked"):
                self._verify(file)

    def condemn(self, path: Path) -> None:
        for file in self.files:
            record = self._record(file)
            if record and path in file.parts(self._models_dir) and not self._is_published(file, record):
                self._note_damage(file, {"products": {}}, record["products"])

    def fingerprint(self) -> str | None:
        records = [self._record(file) for file in self.files]
        if not all(records) or not self.is_ready():
            return None
        hashes = [sorted(hashes_in(record["products"]).values()) for record in records if record]
        return hashlib.sha256(repr(hashes).encode()).hexdigest()[:32]

    def paths(self) -> Sequence[Path]:
        places = self._models_dir
        return [p for file in self.files for p in (*file.parts(places), *hub.unfinished_parts(file, places))]

    def _verify(self, file: ModelFile) -> None:
        folder, record = self._folder(file), self._record(file)
        found = {str(part.relative_to(folder)): stamp_of(part) for part in file.parts(self._models_dir)}
        known: Record = record or {"products": {}}
        if hashes_in(found) == hashes_in(known["products"]):
            if self.state_of(file) != "ready":
                write_record(self._record_path(file), {"products": found, "fetched": known.get("fetched")})
        elif not self._is_acceptable(file, known, found):
            self._note_damage(file, known, found)
        elif record:
            write_record(self._record_path(file), {"products": found})
        else:
            with suppress(OSError):  # a read-only data folder still speaks
                write_record(self._record_path(file), {"products": found})

    def _is_acceptable(self, file: ModelFile, known: Record, found: dict[str, Record]) -> bool:
        """Whether content that was not seen before is a file that the user put there, and not damage."""
        if found[file.name]["sha256"] == file.sha256:
            return True
        if self._settings.local_files_only:
            # These files are the user's to replace, which changes their dates.
            is_replaced = not known["products"] or not look_unchanged(self._folder(file), known["products"])
            return is_replaced and not self._is_published(file, known)
        # With the pinned size and another hash, it would load and speak noise. One that is cut short fails to load.
        return not known["products"] and not (file.sha256 and found[file.name]["size"] == file.size)

    @staticmethod
    def _is_published(file: ModelFile, record: Record) -> bool:
        """Whether a download would only bring the recorded bytes again."""
        return bool(record.get("fetched")) or hashes_in(record["products"]).get(file.name, "") == file.sha256

    def _note_damage(self, file: ModelFile, known: Record, found: dict[str, Record]) -> None:
        _LOGGER.warning("%s is damaged, and has to be downloaded again.", file.path(self._models_dir))
        write_record(self._record_path(file), known | {"damaged": found})

    def _wanted(self) -> list[ModelFile]:
        return [file for file in self.files if self.state_of(file) in ("absent", "damaged")]

    def _folder(self, file: ModelFile) -> Path:
        return _joined(self._models_dir, file.repository.name)

    def _record(self, file: ModelFile) -> Record | None:
        return read_record(self._record_path(file))

    def _record_path(self, file: ModelFile) -> Path:
        return _joined(self._built_dir, f"{RECORDS_FOLDER}/{file.repository.name}/{file.name}.json")
