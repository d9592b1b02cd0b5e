import hashlib
import os
import random

from wyoming_indic_tts.models.download import RECORDS_FOLDER, Download
from wyoming_indic_tts.models.files import ModelFile, Repository
from wyoming_indic_tts.models.records import hash_file, write_record
from wyoming_indic_tts.models.requirements import next_steps
from wyoming_indic_tts.progress import unreported
from wyoming_indic_tts.settings import Settings

CONTENT = random.Random(0).randbytes(1_000_000)
PINNED = Repository("owner/pinned", "b" * 40, "Licensed for tests.")
UNPINNED = Repository("owner/unpinned", None, "")
WEIGHTS = ModelFile(PINNED, "deep/weights.bin", len(CONTENT), hashlib.sha256(CONTENT).hexdigest())
GRAPH = ModelFile(UNPINNED, "graph.onnx", 5, sidecars=True)
LATER = ModelFile(UNPINNED, "later.onnx", 5, sidecars=True)
SERVED = {
    "owner/pinned/deep/weights.bin": CONTENT,
    "owner/pinned/unwanted.bin": b"x",
    "owner/unpinned/graph.onnx": b"graph",
    "owner/unpinned/graph.onnx.data": b"sidecar",
    "owner/unpinned/later.onnx": b"later",
}


def download(data_dir, *files, **settings):
    return Download("engine", "the model", files, Settings(data_dir, threads=1, **settings))


def mark_as_downloaded(data_dir):
    """Record every file among the models as this program's own download."""
    for path in sorted((data_dir / "models").glob("*/*/**/*")):
        if path.is_file() and not path.name.startswith("."):
            relative = path.relative_to(data_dir / "models")
            products = {"/".join(relative.parts[2:]): hash_file(path)}
            record = {"products": products, "fetched": True, "proof": "hash"}
            write_record(data_dir / "built" / RECORDS_FOLDER / f"{relative}.json", record)


def meet(requirement, progress=unreported):
    while steps := next_steps([requirement]):
        steps[0].advance(progress)
    return requirement


class Stopped(BaseException):
    pass


def stop_at(share):
    def progress(task, done, total):
        if task.startswith("Downloading") and done >= share * total:
            raise Stopped

    return progress


def zero(path, keep_date=False):
    """Put up to 64 kB of zeros in the middle. A failing disk leaves the date as it was."""
    status = path.stat()
    with path.open("r+b") as file:
        file.seek(status.st_size // 2)
        file.write(bytes(min(65_536, status.st_size - status.st_size // 2)))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns + (0 if keep_date else 10**9)))
