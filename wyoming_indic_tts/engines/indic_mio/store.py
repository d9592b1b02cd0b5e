"""Indic-Mio's downloads, graphs and speakers in the data folder, and how each is made and loaded."""

import logging
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ...errors import ModelError, PlainError, RequestError
from ...messages import Message
from ...models.artifacts import Artifact, Details, SpeakerFile
from ...models.download import Download
from ...models.files import ModelFile, damaged
from ...models.machine import require_memory
from ...models.requirements import Requirement
from ...progress import Progress
from ...settings import Settings
from .. import designer_class
from ..base import Speaker
from . import sources
from .sources import ENGINE

if TYPE_CHECKING:
    from .backend import Decoder, Floats, LanguageModel
    from .checkpoint import Checkpoint
    from .prompt import Prompter

_LOGGER = logging.getLogger(__name__)

# Raise one of these when a change to the code changes what it builds. Every machine then builds that again.
LANGUAGE_MODEL_VERSION = 3
DECODER_VERSION = 2
LOOK_AHEAD_VERSION = 2
EMBEDDING_VERSION = 1

BASE = "mio-base"  # the speaker whose embedding is all zeros
_EMBEDDING_FILE = "embedding.npz"

# Bytes for each byte of the source files, so that these follow a checkpoint of another size.
_LM_DISK = {"int4": 0.8, "int8": 0.75, "fp32": 1.5}  # int4 is calibrated on an int8 build
_LM_BUILD_MEMORY = {"int4": 1.1, "int8": 0.72, "fp32": 0.4}
_DECODER_DISK = 0.65
_ENCODER_MEMORY = 5
_ONNX_MEMORY = {"int4": 0.6, "int8": 0.72, "fp32": 1.45}
_LITERT_MEMORY = 3.1


class Store:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._folder = settings.built_dir / ENGINE
        precision = settings.mio_precision
        # The token embeddings are read from the checkpoint itself, so it is needed after the build too.
        self._checkpoint = self._download(
            Message("mio.checkpoint", "Indic-Mio's language model"), *sources.LM_FILES
        )
        self._bundle = self._download(
            Message("mio.bundle", "Indic-Mio's LiteRT models"), *sources.BACKEND_FILES["litert"]
        )
        self._encoder = self._download(
            Message("mio.encoder", "Indic-Mio's reference encoder"), sources.REFERENCE_ENCODER
        )
        self.language_model = Artifact(
            ENGINE,
            Message("mio.language_model", "Indic-Mio's {precision} language model", precision=precision),
            self._folder / f"language-model-{precision}",
            [self._checkpoint],
            LANGUAGE_MODEL_VERSION,
            self._build_language_model,
            lambda: (
                self._size(sources.LM_WEIGHTS) * _LM_DISK[precision],
                self._size(sources.LM_WEIGHTS) * _LM_BUILD_MEMORY[precision],
            ),
        )
        self.decoder = Artifact(
            ENGINE,
            Message("mio.decoder", "Indic-Mio's audio decoder"),
            self._folder / "decoder",
            [self._download(Message("mio.codec", "Indic-Mio's audio codec"), *sources.CODEC_FILES)],
            DECODER_VERSION,
            self._build_decoder,
            lambda: (self._size(sources.CODEC_WEIGHTS) * _DECODER_DISK, 0),
        )
        self.look_ahead = Artifact(
            ENGINE,
            Message("mio.streaming", "Indic-Mio's streaming measurement"),
            self._folder / f"streaming-{precision}",
            [self._checkpoint, self.language_model, self.decoder],
            LOOK_AHEAD_VERSION,
            self._measure_look_ahead,
            lambda: (0, self.memory_needed("onnx")),
        )

    def path(self, file: ModelFile) -> Path:
        return file.path(self._settings.models_dir)

    def loaded_by(self, backend: str) -> list[Requirement]:
        return (
            [self._bundle] if backend == "litert" else [self._checkpoint, self.language_model, self.decoder]
        )

    def memory_needed(self, backend: str) -> int:
        # A build that strays from the checkpoint keeps some or all of its matrices in full precision.
        in_float = self.language_model.details.get("float_share", 0)
        onnx = (1 - in_float) * _ONNX_MEMORY[self._settings.mio_precision] + in_float * _ONNX_MEMORY["fp32"]
        factor = onnx if backend == "onnx" else _LITERT_MEMORY
        return int(sum(map(self._size, sources.BACKEND_FILES[backend])) * factor)

    def load_prompter(self, backend: str) -> "Prompter":
        from .prompt import Prompter

        return Prompter(self.path(sources.TOKENIZERS[backend]))

    def load_checkpoint(self) -> "Checkpoint":
        from .checkpoint import Checkpoint

        return Checkpoint(self.path(sources.LM_WEIGHTS).parent)

    def load_language_model(self, backend: str) -> "LanguageModel":
        threads = self._settings.threads
        if backend == "litert":
            from .litert import LiteLanguageModel

            return LiteLanguageModel(self.path(sources.PREFILL), self.path(sources.TOKEN_STEP), threads)
        from .batches import largest_exact_batch
        from .lm_session import OnnxLanguageModel
        from .tokens import PROMPT_HEAD

        model = OnnxLanguageModel(self.load_checkpoint(), self.language_model.folder, threads, PROMPT_HEAD)
        if self._settings.mio_precision == "int4":
            model.most_sequences = largest_exact_batch(model)
        return model

    def load_decoder(self, backend: str) -> "Decoder":
        if backend == "litert":
            from .litert import LiteDecoder

            return LiteDecoder(self.path(sources.AUDIO_DECODER), self._settings.threads)
        from .codec_session import OnnxDecoder

        return OnnxDecoder(self.decoder.folder, self._settings.threads)

    def speaker(self, speaker: Speaker) -> Artifact | SpeakerFile:
        """The embedding of any speaker but the base."""
        title = Message("mio.voice", "Indic-Mio's voice {speaker}", speaker=speaker.label)
        if not speaker.derived_dir and (sample := sources.SAMPLES.get(speaker.name)):
            inputs = [
                self._download(
                    Message("mio.sample", "Indic-Mio's sample of the voice {speaker}", speaker=speaker.label),
                    sample,
                ),
                self._encoder,
            ]
            build = partial(self._build_speaker, speaker)
            return Artifact(ENGINE, title, self._folder / speaker.name, inputs, EMBEDDING_VERSION, build)
        clip = designer_class()(self._settings).designed_clip(speaker) if speaker.description else None
        folder = speaker.derived_dir or self._folder
        # The folder is that of one recording or design. Earlier releases put a digest in the file's name.
        path = min(folder.glob("mio-*.npz"), default=folder / "mio-speaker.npz")
        return SpeakerFile(
            ENGINE,
            title,
            path,
            [clip, self._encoder] if clip else [self._encoder],
            _holds_an_embedding,
            partial(self._learn, speaker, clip.path if clip else speaker.recording),
            self._folder / ".speakers.lock",
            speaker.voice_dir,
        )

    def embedding(self, speaker: Speaker) -> "Floats":
        from .speakers import base_embedding, read_embedding

        if speaker.name == BASE:
            return base_embedding()
        made = self.speaker(speaker)
        embedding = read_embedding(made.folder / _EMBEDDING_FILE if isinstance(made, Artifact) else made.path)
        if embedding is None:
            made.verify()
            raise ModelError(made.lack())
        return embedding

    def _download(self, title: Message, *files: ModelFile) -> Download:
        return Download(ENGINE, title, files, self._settings)

    def _size(self, file: ModelFile) -> int:
        return self.path(file).stat().st_size if file.is_present(self._settings.models_dir) else file.size

    def _build_language_model(self, folder: Path, progress: Progress) -> Details | None:
        from .build.int4.build import build_int4
        from .build.int4.saved_steps import SavedSteps
        from .build.int8 import build_checked_int8
        from .build.lm_builder import build_language_model
        from .build.material import speech_material
        from .tokens import HEAD_ROWS

        precision, threads = self._settings.mio_precision, self._settings.threads
        checkpoint = self.load_checkpoint()
        if precision == "fp32":
            build_language_model(checkpoint, folder, HEAD_ROWS, precision, progress)
            return None
        material = speech_material(self.load_prompter("onnx"))
        if precision == "int8":
            return build_checked_int8(checkpoint, folder, material, threads, progress)
        saved_steps = SavedSteps(self.language_model.unfinished, self.language_model.identity())
        return build_int4(checkpoint, folder, saved_steps, material, threads, progress)

    def _build_decoder(self, folder: Path, progress: Progress) -> None:
        from .build.codec_builder import build_decoder

        build_decoder(self.path(sources.CODEC_WEIGHTS).parent, folder, progress)

    def _measure_look_ahead(self, folder: Path, progress: Progress) -> Details:
        from .build.look_ahead import measure_look_ahead
        from .codec_session import OnnxDecoder
        from .speakers import base_embedding, read_embedding

        learnt = (read_embedding(self._folder / name / _EMBEDDING_FILE) for name in sources.SAMPLES)
        embedding = next((found for found in learnt if found is not None), base_embedding())
        decoder = OnnxDecoder(self.decoder.folder, self._settings.threads)
        loaded = self.load_prompter("onnx"), self.load_language_model("onnx"), decoder
        try:
            return measure_look_ahead(*loaded, embedding, progress)
        except (PlainError, RuntimeError, ValueError):
            # Streaming only saves time, so it must not keep the voice from speaking.
            _LOGGER.exception("Indic-Mio's streaming could not be measured")
            return {"look_ahead": None}

    def _build_speaker(self, speaker: Speaker, folder: Path, progress: Progress) -> None:
        sample = self.path(sources.SAMPLES[speaker.name])
        try:
            (folder / _EMBEDDING_FILE).write_bytes(self._encode(speaker, sample, progress))
        except ValueError as error:
            raise damaged(sample, error) from error

    def _learn(self, speaker: Speaker, recording: Path | None, progress: Progress) -> bytes:
        if recording is None:
            raise RequestError(
                Message(
                    "mio.needs_recording",
                    "Indic-Mio needs a recording of {speaker}. Add the voice again with one.",
                    speaker=speaker.label,
                )
            )
        try:
            return self._encode(speaker, recording, progress)
        except ValueError as error:
            raise RequestError(
                Message(
                    "mio.bad_recording",
                    "The recording of {speaker} cannot be used: {reason}. Add the voice again.",
                    speaker=speaker.label,
                    reason=str(error),
                )
            ) from error

    def _encode(self, speaker: Speaker, recording: Path, progress: Progress) -> bytes:
        from .litert import ReferenceEncoder
        from .speakers import packed_embedding, read_reference, reference_window

        task = Message("mio.learning", "Learning the voice {speaker}", speaker=speaker.label)
        progress(task, 0, 1)
        samples = read_reference(recording)
        require_memory(
            self._size(sources.REFERENCE_ENCODER) * _ENCODER_MEMORY,
            Message("mio.learning_any", "Learning a voice"),
        )
        encoder = ReferenceEncoder(self.path(sources.REFERENCE_ENCODER), self._settings.threads)
        packed = packed_embedding(encoder.encode(reference_window(samples, encoder.window)))
        progress(task, 1, 1)
        return packed


def _holds_an_embedding(path: Path) -> bool:
    from .speakers import read_embedding

    return read_embedding(path) is not None
