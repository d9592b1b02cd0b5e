"""A folder of files made from model files, with the record by which it is known to be up to date."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from filelock import FileLock

from ...errors import ModelError
from ...files import sha256_of, write_file

GRAPH_FILE = "graph.onnx"
WEIGHTS_FILE = "weights.bin"
RECORD_FILE = "built.json"
RECORD_VERSION = 1
# A source up to this size is simply hashed. A larger one is trusted while its size and date are the same.
LARGEST_HASHED_AT_ONCE = 32_000_000


@cache
def digest_of_code(*patterns: str) -> str:
    """Identify a builder by its source files, so that no change to it can leave a stale graph in use."""
    paths = sorted(path for pattern in patterns for path in Path(__file__).parent.glob(pattern))
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()


@lru_cache(maxsize=64)
def _remembered_hash(path: Path, *_identity: int) -> str:
    return sha256_of(path)


def _hash(path: Path) -> str:
    status = path.stat()
    return _remembered_hash(path, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def _describe(path: Path) -> dict[str, Any]:
    return {"size": path.stat().st_size, "modified": int(path.stat().st_mtime), "sha256": _hash(path)}


def _is_unchanged(path: Path, recorded: dict[str, Any], thoroughly: bool) -> bool:
    status = path.stat()
    if status.st_size != recorded["size"]:
        return False
    if thoroughly or status.st_size <= LARGEST_HASHED_AT_ONCE:
        return bool(_hash(path) == recorded["sha256"])
    return bool(int(status.st_mtime) == recorded["modified"])


@dataclass(frozen=True)
class Built:
    folder: Path
    sources: Sequence[Path]
    builder: str

    def is_current(self, thoroughly: bool = False) -> bool:
        """Quick, unless `thoroughly`: that hashes the sources and the products, whatever their dates."""
        try:
            record = json.loads((self.folder / RECORD_FILE).read_bytes())
            products = [(self.folder / name, recorded) for name, recorded in record["products"].items()]
            return (
                (record["version"], record["builder"]) == (RECORD_VERSION, self.builder)
                and all(path.stat().st_size == recorded["size"] for path, recorded in products)
                and all(
                    _is_unchanged(path, recorded, thoroughly)
                    for path, recorded in zip(self.sources, record["sources"], strict=True)
                )
                and (not thoroughly or all(_is_unchanged(*product, True) for product in products))
            )
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            return False

    def ensure(self, build: Callable[[Path], None]) -> None:
        """Have `build` fill the folder, unless only the sources' dates have changed, as in a copy."""
        if self.is_current():
            return
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder.with_name(f".{self.folder.name}.lock")):
            if self.is_current():
                return
            sources = [_describe(path) for path in self.sources]
            if not self.is_current(thoroughly=True):
                self.discard()
                shutil.rmtree(self.folder, ignore_errors=True)
                self.folder.mkdir()
                build(self.folder)
            files = [path for path in self.folder.iterdir() if path.is_file() and path.name != RECORD_FILE]
            products = {path.name: {"size": path.stat().st_size, "sha256": _hash(path)} for path in files}
            record = {"version": RECORD_VERSION, "builder": self.builder, "sources": sources}
            write_file(self.folder / RECORD_FILE, json.dumps(record | {"products": products}, indent=1))

    def identity(self) -> str:
        """A name that changes with the builder and the sources."""
        return hashlib.sha256(" ".join([self.builder, *map(_hash, self.sources)]).encode()).hexdigest()[:32]

    def discard(self) -> None:
        (self.folder / RECORD_FILE).unlink(missing_ok=True)

    @contextmanager
    def loading(self) -> Iterator[None]:
        """Have products that fail to load built again, if they are no longer what was built."""
        try:
            yield
        except ModelError:
            # Building the same bytes again would only fail again, for ever.
            if not self.is_current(thoroughly=True):
                with suppress(OSError):
                    self.discard()
            raise
