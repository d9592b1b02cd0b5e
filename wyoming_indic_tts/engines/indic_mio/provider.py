"""Indic-Mio before it is loaded. The runtimes are imported only where they are used."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ...errors import ModelError
from ...files import is_disk_full
from ...models.download import fetch
from ...models.files import ModelFile
from ...models.machine import require_memory
from ...progress import Progress
from ...settings import Settings
from ...text.languages import LANGUAGES
from ..base import Capabilities, CheckResult, Speaker
from . import sources
from .backend import Floats
from .store import Store

if TYPE_CHECKING:
    from .engine import IndicMioEngine

# Raise this when a change to prompts, sampling or graphs should replace the audio that users have cached.
SOUND_VERSION = 1

_LABELS = {"mio-female": "Female", "mio-male": "Male", "mio-base": "Base"}


class IndicMioProvider:
    name = "indic-mio"
    title = "Indic-Mio"
    credit = ("SPRINGLab", "https://huggingface.co/SPRINGLab/Indic-Mio")
    is_large = True
    has_emotions = True

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._backend = settings.mio_backend
        self._store = Store(settings)
        # The bundle's decoder costs 384 codes at every call, which rules out decoding again and again.
        self._streaming = bool(settings.mio_streaming) and self._backend == "onnx"
        self.capabilities = Capabilities(streams=self._streaming, learns_quickly=True)

    def speakers(self) -> Sequence[Speaker]:
        pins = f"{sources.UPSTREAM.revision} {sources.BUNDLE.revision}"
        return [
            Speaker(self.name, name, label, tuple(LANGUAGES), f"{name} {pins}")
            for name, label in _LABELS.items()
        ]

    def sound_settings(self) -> str:
        words = [self.name, str(SOUND_VERSION), self._backend]
        if self._backend == "onnx":
            words += [self._settings.mio_precision, "streamed" if self._streaming else "whole"]
        return " ".join(
            [*words, *dict.fromkeys(str(file.repository.revision) for file in self.model_files())]
        )

    def memory_needed(self) -> int:
        return self._store.memory_needed(self._backend)

    def model_files(self) -> Sequence[ModelFile]:
        return [*sources.BACKEND_FILES[self._backend], sources.REFERENCE_ENCODER, *sources.SAMPLES.values()]

    def missing(self, speaker: Speaker, language: str) -> str | None:
        if not self._store.is_downloaded(self._backend):
            return "Indic-Mio's models have not been downloaded yet."
        if not self._store.is_built(self._backend):
            return f"Indic-Mio's {self._settings.mio_precision} graphs have not been built yet."
        if self._store.embedding(speaker) is None:
            return f"Indic-Mio has not learnt the voice {speaker.label} yet."
        return None

    def provide(self, speaker: Speaker, language: str, progress: Progress) -> None:
        settings, store = self._settings, self._store
        is_new = store.embedding(speaker) is None
        files = (*sources.BACKEND_FILES[self._backend], *(store.speaker_files(speaker) if is_new else ()))
        fetch(files, settings.models_dir, settings.local_files_only, progress)
        try:
            if self._backend == "onnx":
                store.language_model.ensure(lambda folder: store.build_language_model(folder, progress))
                store.decoder.ensure(lambda folder: store.build_decoder(folder, progress))
            if is_new:
                progress(f"Learning the voice {speaker.label}", 0, 1)
                store.make_speaker(speaker)
                progress(f"Learning the voice {speaker.label}", 1, 1)
        except OSError as error:
            remedy = "Free some space" if is_disk_full(error) else "Make it readable and writable"
            raise ModelError(
                f"Indic-Mio could not be built in {settings.data_dir} ({error.strerror or error}). "
                f"{remedy} or choose another --data-dir."
            ) from error

    def load(self) -> "IndicMioEngine":
        from .engine import IndicMioEngine
        from .prompt import Prompter

        store, backend = self._store, self._backend
        lighter = "Use --mio-backend onnx, which needs far less." if backend == "litert" else ""
        require_memory(self.memory_needed(), f"Indic-Mio's {backend} back end", lighter)
        return IndicMioEngine(
            Prompter(store.path(sources.TOKENIZERS[backend])),
            store.load_language_model(backend),
            store.load_decoder(backend),
            self._embedding_of,
            self._streaming,
        )

    def examine(self) -> Iterator[CheckResult]:
        from .checks import examine

        return examine(self._settings, self.speakers())

    def _embedding_of(self, speaker: Speaker) -> Floats:
        embedding = self._store.embedding(speaker)
        if embedding is None:
            raise ModelError(f"Indic-Mio has not learnt the voice {speaker.label} yet. Run `download`.")
        return embedding
