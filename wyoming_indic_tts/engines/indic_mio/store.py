"""Where Indic-Mio's graphs and speakers are kept in the data folder, and how each is made and loaded."""

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...errors import ModelError
from ...models.files import ModelFile, damaged
from ...models.machine import require_disk, require_memory
from ...progress import Progress
from ...settings import Settings
from ..base import Speaker
from . import sources
from .backend import Decoder, Floats, LanguageModel
from .built import Built, digest_of_code
from .speakers import read_embedding, read_recording, reference_window, write_embedding
from .tokens import HEAD_ROWS, PROMPT_HEAD, SPEAKER_SIZE

if TYPE_CHECKING:
    from .checkpoint import Checkpoint

_EMBEDDING_FILE = "embedding.npz"
_LM_BUILDER = ("checkpoint.py", "graph_writer.py", "lm_builder.py", "quantise.py", "tokens.py")
_CODEC_BUILDER = ("checkpoint.py", "graph_writer.py", "codec_builder.py")

# Bytes for each byte of the source files, so that these follow a checkpoint of another size.
_LM_DISK = {"int4": 0.7, "int8": 0.45, "fp32": 1.5}  # int4 is calibrated on an int8 build
_LM_BUILD_MEMORY = {"int4": 1.1, "int8": 0.4, "fp32": 0.4}
_DECODER_DISK = 0.65
_ENCODER_MEMORY = 5
_ONNX_MEMORY = {"int4": 0.6, "int8": 0.72, "fp32": 1.45}
_LITERT_MEMORY = 3.1


class Store:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._folder = settings.built_dir / "indic-mio"
        precision = settings.mio_precision
        self.language_model = self._built(
            f"language-model-{precision}",
            (sources.LM_CONFIG, sources.LM_WEIGHTS),
            _LM_BUILDER + (("int4/*.py", "int4/*.toml") if precision == "int4" else ()),
        )
        self.decoder = self._built("decoder", (sources.CODEC_CONFIG, sources.CODEC_WEIGHTS), _CODEC_BUILDER)
        self._built_in = {
            name: self._built(name, (sample, sources.REFERENCE_ENCODER), ("speakers.py",))
            for name, sample in sources.SAMPLES.items()
        }

    def path(self, file: ModelFile) -> Path:
        return file.path(self._settings.models_dir)

    def size(self, file: ModelFile) -> int:
        return self.path(file).stat().st_size if file.is_present(self._settings.models_dir) else file.size

    def is_downloaded(self, backend: str) -> bool:
        return all(file.is_present(self._settings.models_dir) for file in sources.BACKEND_FILES[backend])

    def is_built(self, backend: str) -> bool:
        return backend == "litert" or (self.language_model.is_current() and self.decoder.is_current())

    def memory_needed(self, backend: str) -> int:
        factor = _ONNX_MEMORY[self._settings.mio_precision] if backend == "onnx" else _LITERT_MEMORY
        return int(sum(map(self.size, sources.BACKEND_FILES[backend])) * factor)

    def build_language_model(self, folder: Path, progress: Progress) -> None:
        from .checkpoint import Checkpoint
        from .lm_builder import build_language_model

        precision, size = self._settings.mio_precision, self.size(sources.LM_WEIGHTS)
        purpose = f"Building Indic-Mio's {precision} language model"
        require_disk(folder, int(size * _LM_DISK[precision]), purpose)
        require_memory(int(size * _LM_BUILD_MEMORY[precision]), purpose)
        checkpoint = Checkpoint(self.path(sources.LM_WEIGHTS).parent)
        if precision == "int4":
            self._build_int4(checkpoint, folder, progress)
        else:
            build_language_model(checkpoint, folder, HEAD_ROWS, precision, progress)

    def _build_int4(self, checkpoint: "Checkpoint", folder: Path, progress: Progress) -> None:
        from .int4.build import build_int4, speech_material
        from .int4.workshop import Workshop
        from .prompt import Prompter

        material = speech_material(Prompter(self.path(sources.TOKENIZERS["onnx"])))
        workshop = Workshop(folder.with_name(f"{folder.name}.unfinished"), self.language_model.identity())
        build_int4(checkpoint, folder, workshop, material, self._settings.threads, progress)

    def build_decoder(self, folder: Path, progress: Progress) -> None:
        from .codec_builder import build_decoder

        needed = int(self.size(sources.CODEC_WEIGHTS) * _DECODER_DISK)
        require_disk(folder, needed, "Building Indic-Mio's audio decoder")
        build_decoder(self.path(sources.CODEC_WEIGHTS).parent, folder, progress)

    def load_language_model(self, backend: str) -> LanguageModel:
        threads = self._settings.threads
        if backend == "litert":
            from .litert import LiteLanguageModel

            return LiteLanguageModel(self.path(sources.PREFILL), self.path(sources.TOKEN_STEP), threads)
        from .checkpoint import Checkpoint
        from .lm_session import OnnxLanguageModel

        checkpoint = Checkpoint(self.path(sources.LM_WEIGHTS).parent)
        with self.language_model.loading():
            return OnnxLanguageModel(checkpoint, self.language_model.folder, threads, PROMPT_HEAD)

    def load_decoder(self, backend: str) -> Decoder:
        if backend == "litert":
            from .litert import LiteDecoder

            return LiteDecoder(self.path(sources.AUDIO_DECODER), self._settings.threads)
        from .codec_session import OnnxDecoder

        with self.decoder.loading():
            return OnnxDecoder(self.decoder.folder, self._settings.threads)

    def speaker_files(self, speaker: Speaker) -> tuple[ModelFile, ...]:
        """What `make_speaker` reads."""
        if speaker.recording:
            return (sources.REFERENCE_ENCODER,)
        return (
            (sources.SAMPLES[speaker.name], sources.REFERENCE_ENCODER)
            if speaker.name in self._built_in
            else ()
        )

    def embedding(self, speaker: Speaker) -> Floats | None:
        """None while it has yet to be made."""
        if speaker.recording:
            return read_embedding(self._derived(speaker))
        if speaker.name == "mio-base":
            return np.zeros(SPEAKER_SIZE, np.float32)
        built = self._built_in.get(speaker.name)
        return read_embedding(built.folder / _EMBEDDING_FILE) if built and built.is_current() else None

    def make_speaker(self, speaker: Speaker) -> None:
        if speaker.recording:
            try:
                self._encode(speaker.recording, self._derived(speaker))
            except ValueError as error:
                raise ModelError(
                    f"{speaker.recording} cannot be used: {error}. Add the voice again."
                ) from error
            return
        if speaker.name not in self._built_in:
            raise ModelError(f"Indic-Mio needs a recording of {speaker.label}. Add the voice again with one.")
        built = self._built_in[speaker.name]
        if read_embedding(built.folder / _EMBEDDING_FILE) is None and built.is_current():
            built.discard()
        try:
            built.ensure(lambda folder: self._encode(built.sources[0], folder / _EMBEDDING_FILE))
        except ValueError as error:
            raise damaged(built.sources[0], error) from error

    def _built(self, name: str, files: tuple[ModelFile, ...], builder: tuple[str, ...]) -> Built:
        return Built(self._folder / name, [self.path(file) for file in files], digest_of_code(*builder))

    def _derived(self, speaker: Speaker) -> Path:
        name = f"mio-{hashlib.sha256(speaker.content.encode()).hexdigest()[:32]}.npz"
        return (speaker.derived_dir or self._folder) / name

    def _encode(self, recording: Path, target: Path) -> None:
        from .litert import ReferenceEncoder

        samples = read_recording(recording)
        require_memory(self.size(sources.REFERENCE_ENCODER) * _ENCODER_MEMORY, "Learning a voice")
        encoder = ReferenceEncoder(self.path(sources.REFERENCE_ENCODER), self._settings.threads)
        write_embedding(target, encoder.encode(reference_window(samples, encoder.window)))
