"""What the scenarios of a run share: models, peers, a number of threads, and how our server is started."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from wyoming_indic_tts.engines import provider_for
from wyoming_indic_tts.engines.indic_mio import sources
from wyoming_indic_tts.engines.omnivoice import sources as omni_sources
from wyoming_indic_tts.files import sha256_of
from wyoming_indic_tts.models.download import RECORDS_FOLDER
from wyoming_indic_tts.models.files import ModelFile
from wyoming_indic_tts.settings import Settings

from .errors import Missing
from .listening import figures, listen
from .processes import Process, free_port, output_of, running

ROOT = Path(__file__).resolve().parents[1]
TOOLS = Path(os.environ.get("TOOLS_DIR") or Path.home() / ".cache/wyoming-indic-tts-tools")

INT8 = ("--mio-precision", "int8")
EXACT = "--no-mio-streaming"

_BUILT_FOLDERS = ("indic-mio", "omnivoice", RECORDS_FOLDER)


def peer(name: str) -> Path:
    if not (TOOLS / f"{name}.recipe").exists():
        raise Missing(f"run script/tools {name}")
    return TOOLS / name


def choose_models(given: Path | None) -> Path:
    """The folder given, or the user's own if it has Indic-Mio, or else full-size twins."""
    if given:
        return given.resolve()
    if sources.LM_WEIGHTS.is_present(Settings().models_dir):
        return Settings().data_dir
    twins = TOOLS / "full-size-twins"
    if not twins.exists():
        print(f"Making full-size twins in {twins}", file=sys.stderr)
        unfinished = twins.with_suffix(".partial")
        output_of([ROOT / "script/twins", unfinished, "--full-size"], show_errors=True)
        unfinished.rename(twins)
    return twins


def _kind_of(file: ModelFile, path: Path) -> str:
    if path.stat().st_size < file.size / 2:
        return "tiny twins, which make the figures meaningless"
    return "real weights" if sha256_of(path) == file.sha256 else "full-size twins"


@dataclass(frozen=True)
class Server:
    process: Process
    port: int

    def say(self, text: str, voice: str) -> dict[str, float]:
        return figures(listen(self.port, text, voice)) | {"peak_mb": self.process.peak_megabytes()}


@dataclass(frozen=True)
class Testbed:
    data_dir: Path
    threads: int
    rounds: int
    checkout: Path = ROOT  # whose server is started
    baseline: Path | None = None

    def of_baseline(self) -> "Testbed":
        """The same models under another checkout, which keeps graphs of its own."""
        if self.baseline is None:
            raise Missing("give --baseline")
        folder = self.data_dir / "baseline"
        if not folder.exists():
            folder.mkdir()
            (folder / "models").symlink_to(self.models_dir)
        return replace(self, data_dir=folder, checkout=self.baseline)

    @property
    def program(self) -> list[str]:
        python = sys.executable if self.checkout == ROOT else str(self.checkout / ".venv/bin/python")
        return [python, "-P", "-m", "wyoming_indic_tts"]

    def environment(self, batched: bool = True) -> dict[str, str]:
        folders = [self.checkout] if batched else [ROOT / "bench/unbatched", self.checkout]
        return os.environ | {"PYTHONPATH": os.pathsep.join(map(str, folders))}

    @property
    def long_rounds(self) -> int:
        """For a case that lasts about a minute, and so is an average already."""
        return max(1, self.rounds // 3)

    @property
    def models_dir(self) -> Path:
        return Settings(self.data_dir).models_dir

    def weights(self) -> dict[str, str]:
        """What each engine runs on, judged by one file of its weights."""
        files = {"indic-mio": sources.LM_WEIGHTS, "omnivoice": omni_sources.HEADS.copies[0][0]}
        present = {engine: file for engine, file in files.items() if file.is_present(self.models_dir)}
        return {engine: _kind_of(file, file.path(self.models_dir)) for engine, file in present.items()}

    def require(self, engine: str, backend: str = "onnx") -> None:
        for file in provider_for(engine, Settings(self.data_dir, mio_backend=backend)).model_files():
            if not file.is_present(self.models_dir):
                raise Missing(f"{file.path(self.models_dir)} is not downloaded")

    @contextmanager
    def scratch_data(self) -> Iterator[Path]:
        """A data folder with the same models and graphs, which leaves a user's voices and cache alone."""
        with tempfile.TemporaryDirectory(prefix="bench-") as name:
            folder = Path(name)
            (folder / "models").symlink_to(self.models_dir)
            (folder / "built").mkdir()
            for shared in _BUILT_FOLDERS:
                (self.data_dir / "built" / shared).mkdir(parents=True, exist_ok=True)
                (folder / "built" / shared).symlink_to(self.data_dir / "built" / shared)
            yield folder

    def options(self, data_dir: Path, engine: str) -> list[str]:
        """With no standby, a voice that fails is an error and not a quick reply."""
        common = ["--local-files-only", "--standby", "off", "--threads", str(self.threads)]
        return [*common, "--data-dir", str(data_dir), "--engine", engine]

    def build_mio(self, *choices: str) -> None:
        self.require("indic-mio", "litert" if "litert" in choices else "onnx")
        with self.scratch_data() as folder:
            command = [*self.program, "download", *self.options(folder, "indic-mio"), *choices]
            output_of(command, self.environment(), show_errors=True)

    @contextmanager
    def mio_server(self, *choices: str, batched: bool = True) -> Iterator[Server]:
        self.build_mio(*choices)
        with (
            self.scratch_data() as folder,
            self.server(folder, "indic-mio", *choices, batched=batched) as server,
        ):
            yield server

    @contextmanager
    def server(self, data_dir: Path, engine: str, *choices: str, batched: bool = True) -> Iterator[Server]:
        """Ours, once it has loaded its engine and warmed it up. The cache is off unless `choices` says so."""
        port = free_port()
        options = [*self.options(data_dir, engine), "--cache-size", "0", *choices]
        command = [*self.program, "serve", "--uri", f"tcp://127.0.0.1:{port}", *options]
        with running(command, self.environment(batched)) as process:
            process.wait_for_port(port)
            process.wait_until_idle()
            yield Server(process, port)
