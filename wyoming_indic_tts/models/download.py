"""Model files as a requirement: fetched when absent, and again when they are damaged."""

import hashlib
import logging
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from filelock import FileLock

from ..errors import ModelError
from ..messages import Message
from ..privacy import usual_permissions
from ..progress import Progress
from ..settings import Settings
from . import formats, hub
from .files import ModelFile, Repository
from .machine import require_disk
from .records import Record, hashes_in, look_unchanged, read_record, rehash, write_record
from .requirements import Requirement, State

_LOGGER = logging.getLogger(__name__)

SPARE_DISK = 50_000_000
# A file without a known hash that again fails to load may be the published one, so it is not fetched in a loop.
REFETCH_SECONDS = 3600
# In built/, because the models may be on a read-only disk.
RECORDS_FOLDER = "checked"
_WORST_FIRST: tuple[State, ...] = ("unchecked", "damaged", "absent", "ready")
# Making paths would otherwise be most of the cost of asking for the state.
_joined: Callable[[Path, str], Path] = lru_cache(maxsize=256)(Path.joinpath)


class Download(Requirement):
    """A file that was copied in by hand has no record, and is taken on trust until it is first read.

    Beside its "products", a file's record may hold "fetched" (this program downloaded it), "proof" ("hash" or
    "loading"), "refetched_at", and "damaged" (what was found in its place).
    """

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

    @property
    def is_forbidden(self) -> bool:
        """Whether a file is wanted that the settings do not allow to be downloaded."""
        return self._settings.local_files_only and bool(self._wanted())

    @property
    def making(self) -> Message:
        return Message("setup.fetching", "Downloading {title}", title=self.title)

    def absence(self) -> str:
        if any(
            f.is_present(self._models_dir) or hub.unfinished_parts(f, self._models_dir) for f in self.files
        ):
            return Message(
                "download.unfinished", "The download of {title} is not finished.", title=self.title
            )
        return Message("download.not_begun", "The download of {title} has not begun.", title=self.title)

    def prohibition(self) -> Message:
        """What to do about the first file that is wanted under --local-files-only."""
        file = next(iter(self._wanted()), self.files[0])
        is_damaged = file.is_present(self._models_dir)
        return Message(
            "download.forbidden",
            "{path} is {fault} and --local-files-only forbids downloading it. "
            "Copy it from {repository} on Hugging Face, or leave that option out.",
            path=str(file.path(self._models_dir)),
            title=self.title,
            fault=Message("download.is_damaged", "damaged")
            if is_damaged
            else Message("download.is_missing", "missing"),
            repository=file.repository.name,
        )

    def make(self, progress: Progress) -> None:
        if self.is_forbidden:
            raise ModelError(self.prohibition())
        require_disk(self._models_dir, self.bytes_to_fetch() + SPARE_DISK, self.making)
        for repository in dict.fromkeys(file.repository for file in self._wanted()):
            folder = repository.folder(self._models_dir)
            # Models are public, and users copy them from one machine to another.
            with usual_permissions():
                folder.mkdir(parents=True, exist_ok=True)
            with FileLock(folder / ".lock"):
                if files := [file for file in self._wanted() if file.repository == repository]:
                    with usual_permissions():
                        received = hub.fetch(files, self._models_dir, progress)
                    for file, fetched in received.items():
                        self._note_arrival(file, fetched)

    def verify(self, trust_recent: bool = False) -> None:
        for file in self.files:
            if self.state_of(file) in ("ready", "unchecked"):
                self._verify(file, trust_recent)

    def mark_damaged(self, path: Path) -> None:
        for file in self.files:
            record = self._record(file)
            if record and path in file.parts(self._models_dir) and not self._is_published(file, record):
                self._note_damage(file, {"products": {}}, record.get("damaged") or record["products"])

    def fingerprint(self) -> str | None:
        records = [self._record(file) for file in self.files]
        if not all(records) or not self.is_ready():
            return None
        hashes = [sorted(hashes_in(record["products"]).values()) for record in records if record]
        return hashlib.sha256(repr(hashes).encode()).hexdigest()[:32]

    def paths(self) -> Sequence[Path]:
        places = self._models_dir
        return [p for file in self.files for p in (*file.parts(places), *hub.unfinished_parts(file, places))]

    def _note_arrival(self, file: ModelFile, fetched: hub.Fetched) -> None:
        record: Record = {"products": fetched.products, "fetched": True}
        record["proof"] = "hash" if fetched.is_hash_known else "loading"
        if (self._record(file) or {}).get("damaged"):
            record["refetched_at"] = time.time()
        write_record(self._record_path(file), record)

    def _verify(self, file: ModelFile, trust_recent: bool) -> None:
        folder, record = self._folder(file), self._record(file)
        known: Record = record or {"products": {}}
        # What a user has put beside a downloaded file is no sidecar of it.
        beside = [str(part.relative_to(folder)) for part in file.parts(self._models_dir)]
        found = rehash(
            folder,
            list(known["products"]) if known.get("fetched") else beside,
            known["products"],
            trust_recent,
        )
        sound: Record | None
        if hashes_in(found) != hashes_in(known["products"]):
            sound = {"products": found} if self._is_acceptable(file, known, found) else None
        else:
            sound = {key: value for key, value in known.items() if key != "damaged"} | {"products": found}
            # Release 1.1 kept whatever came, if nobody gave its hash.
            if known.get("fetched") and "proof" not in known and not file.sha256:
                sound = sound | {"proof": "loading"} if formats.loads(folder / file.name, file.name) else None
        if sound is None:
            self._note_damage(file, known, found)
        elif sound != record:
            # A read-only data folder still speaks.
            with suppress(*[OSError] if self.state_of(file) == "ready" else []):
                write_record(self._record_path(file), sound)

    def _is_acceptable(self, file: ModelFile, known: Record, found: dict[str, Record]) -> bool:
        """Whether content that was not seen before is a file that the user put there, and not damage."""
        if file.name not in found:
            return False
        if found[file.name]["sha256"] == file.sha256:
            return True
        if self._settings.local_files_only:
            # These files are the user's to replace, which changes their dates.
            is_replaced = not known["products"] or not look_unchanged(self._folder(file), known["products"])
            return is_replaced and not known.get("fetched") and not self._is_published(file, known)
        # With the pinned size and another hash, it would load and speak noise. One that is cut short fails to load.
        return not known["products"] and not (file.sha256 and found[file.name]["size"] == file.size)

    @staticmethod
    def _is_published(file: ModelFile, record: Record) -> bool:
        """Whether a download would only bring the recorded bytes again."""
        is_pinned = hashes_in(record["products"]).get(file.name, "") == file.sha256
        is_just_refetched: bool = abs(time.time() - record.get("refetched_at", 0)) < REFETCH_SECONDS
        return is_pinned or record.get("proof") == "hash" or is_just_refetched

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


def fetched_files(repository: Repository, settings: Settings) -> list[Path]:
    """The files that this program downloaded from a repository, and that nobody has changed since."""
    folder = repository.folder(settings.models_dir)
    records = map(
        read_record, sorted((settings.built_dir / RECORDS_FOLDER / repository.name).rglob("*.json"))
    )
    return [
        folder / name
        for record in records
        if record and record.get("fetched") and not record.get("damaged")
        for name, entry in record["products"].items()
        if look_unchanged(folder, {name: entry})
    ]
