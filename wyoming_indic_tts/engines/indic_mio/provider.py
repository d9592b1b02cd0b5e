"""Indic-Mio before it is loaded."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ...messages import Message
from ...models.artifacts import Details
from ...models.machine import require_memory
from ...models.requirements import Requirement
from ...settings import Settings
from ...text.lexicon.languages import LANGUAGES
from ..base import Capabilities, CheckResult, Provider, Speaker
from . import findings, sources
from .store import BASE, Store

if TYPE_CHECKING:
    from .engine import IndicMioEngine

# Raise this when a change to prompts, sampling or graphs should replace the audio that users have cached.
SOUND_VERSION = 1
FORCED_LOOK_AHEAD = 8  # codes, where streaming is forced on and no measurement has passed

_LABELS = {"mio-female": "Female", "mio-male": "Male", BASE: "Base"}


class IndicMioProvider(Provider):
    name = sources.ENGINE
    title = "Indic-Mio"
    speaker_prefix = "mio"
    credit = ("SPRINGLab", "https://huggingface.co/SPRINGLab/Indic-Mio")
    repositories = (sources.UPSTREAM, sources.CODEC, sources.BUNDLE)
    is_large = True
    has_emotions = True
    is_default = True

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._backend = settings.mio_backend
        self._store = Store(settings)
        # The bundle's decoder costs 384 codes at every call, which rules out decoding again and again.
        self._streaming = settings.mio_streaming if self._backend == "onnx" else False

    @property
    def capabilities(self) -> Capabilities:
        return Capabilities(streams=self._look_ahead() is not None, learns_quickly=True)

    def speakers(self) -> Sequence[Speaker]:
        pins = f"{sources.UPSTREAM.revision} {sources.BUNDLE.revision}"
        return [
            Speaker(self.name, name, label, tuple(LANGUAGES), f"{name} {pins}")
            for name, label in _LABELS.items()
        ]

    def can_speak(self, own: Speaker) -> bool:
        return bool(own.recording or own.description)

    def label(self, speaker: Speaker) -> str:
        # "Untuned" sorts after every other engine's voices but eSpeak NG's.
        return f"Untuned {self.title}" if speaker.name == BASE else super().label(speaker)

    def stand_in(self, speaker: Speaker) -> Speaker | None:
        return self.speakers()[-1] if speaker.name in sources.SAMPLES else None

    def engine_requirements(self) -> Sequence[Requirement]:
        measured = [self._store.look_ahead] if self._streaming is None else []
        return [*self._store.loaded_by(self._backend), *measured]

    def speaker_requirements(self, speaker: Speaker, language: str) -> Sequence[Requirement]:
        return [] if speaker.name == BASE else [self._store.speaker(speaker)]

    def voice_requirements(self) -> Sequence[Requirement]:
        return [self._store.speaker(speaker) for speaker in self.speakers() if speaker.name != BASE]

    def notes(self) -> list[Message]:
        warning = findings.precision_warning(self.settings.mio_precision, self._built())
        is_unmeasured = self._streaming is None and not self._store.look_ahead.is_ready()
        return [note for note in (warning, None if is_unmeasured else self._streaming_note()) if note]

    def measurements(self) -> list[Message]:
        precision = findings.precision_figures(self.settings.mio_precision, self._built())
        return [figures for figures in (precision, self._streaming_figures()) if figures]

    def sound_settings(self) -> str:
        words = [self.name, str(SOUND_VERSION), self._backend]
        if self._backend == "onnx":
            words += [self.settings.mio_precision, "whole"]
        files = (*sources.BACKEND_FILES[self._backend], sources.REFERENCE_ENCODER, *sources.SAMPLES.values())
        return " ".join([*words, *dict.fromkeys(str(file.repository.revision) for file in files)])

    def memory_needed(self) -> int:
        return self._store.memory_needed(self._backend)

    def open_engine(self) -> "IndicMioEngine":
        from .engine import IndicMioEngine

        store, backend = self._store, self._backend
        lighter = (
            Message("mio.lighter_backend", "Set its back end to onnx, which needs far less.")
            if backend == "litert"
            else ""
        )
        require_memory(
            self.memory_needed(),
            Message("mio.backend", "Indic-Mio's {backend} back end", backend=backend),
            lighter,
        )
        return IndicMioEngine(
            store.load_prompter(backend),
            store.load_language_model(backend),
            store.load_decoder(backend),
            store.embedding,
            self._look_ahead(),
        )

    def examine(self) -> Iterator[CheckResult]:
        from .checks import examine, examine_int4

        precision, built = self.settings.mio_precision, self._built()
        if figures := findings.precision_figures(precision, built):
            name = Message("mio.check_precision", "Indic-Mio precision")
            warning = findings.precision_warning(precision, built)
            detail = warning or Message("mio.faithful", "Its fast form is faithful to the published model.")
            yield CheckResult(name, "warning" if warning else "ok", detail, figures)
        name = Message("mio.check_streaming", "Indic-Mio streaming")
        yield CheckResult(name, "ok", self._streaming_note(), self._streaming_figures())
        yield from examine(self.settings, self.speakers())
        if (self._backend, precision) == ("onnx", "int8"):
            yield examine_int4(self.settings)

    def _built(self) -> Details:
        """What the build of the language model that is in use measured."""
        model = self._store.language_model
        return model.details if self._backend == "onnx" and model.is_ready() else {}

    def _streaming_note(self) -> Message:
        return findings.STREAMS if self._look_ahead() else findings.DOES_NOT_STREAM

    def _streaming_figures(self) -> Message | None:
        measured = self._store.look_ahead
        is_used = self._streaming is None and measured.is_ready()
        return findings.streaming_figures(measured.details) if is_used else None

    def _look_ahead(self) -> int | None:
        """None for no streaming."""
        if self._streaming is False:
            return None
        measured: int | None = self._store.look_ahead.details.get("look_ahead")
        return measured or (FORCED_LOOK_AHEAD if self._streaming else None)
