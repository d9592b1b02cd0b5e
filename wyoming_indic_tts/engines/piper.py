"""Piper's small voices, for boards too slow for the large models. `piper-tts` is an optional extra."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.util import find_spec

from ..errors import EngineError, ModelError
from ..models.download import fetch
from ..models.files import ModelFile, Repository
from ..progress import Progress
from ..settings import Settings
from .base import Capabilities, CheckResult, Speaker
from .speaking import Engine

REPOSITORY = Repository(
    "rhasspy/piper-voices",
    None,
    "Each Piper voice has the licence of its MODEL_CARD there, and some, such as Hindi's Pratham and "
    "Priyamvada, are for non-commercial use only.",
)
NOT_INSTALLED = "Piper is not installed. In this program's source folder, run: pip install '.[piper]'"


@dataclass(frozen=True)
class PiperModel:
    locale: str
    dataset: str

    @property
    def language(self) -> str:
        return self.locale.partition("_")[0]

    @property
    def name(self) -> str:
        return self.dataset.partition("_")[0]

    @property
    def graph(self) -> ModelFile:
        folder = f"{self.language}/{self.locale}/{self.dataset}/medium"
        return ModelFile(REPOSITORY, f"{folder}/{self.locale}-{self.dataset}-medium.onnx", 77_000_000)

    @property
    def config(self) -> ModelFile:
        return ModelFile(REPOSITORY, f"{self.graph.name}.json", 6_000)

    @property
    def files(self) -> tuple[ModelFile, ModelFile]:
        return self.config, self.graph


# From the repository's voices.json. A language's first voice is its standby. Each "google" model is trained
# on a crowd of speakers, of whom its configuration picks one.
MODELS = (
    PiperModel("hi_IN", "priyamvada"),
    PiperModel("hi_IN", "pratham"),
    PiperModel("hi_IN", "rohan"),
    PiperModel("te_IN", "padmavathi"),
    PiperModel("te_IN", "maya"),
    PiperModel("te_IN", "venkatesh"),
    PiperModel("ml_IN", "meera"),
    PiperModel("ml_IN", "arjun"),
    PiperModel("ne_NP", "chitwan"),
    PiperModel("ur_PK", "fasih"),
    PiperModel("ur_PK", "aegis_female"),
    PiperModel("en_US", "ljspeech"),
    *(PiperModel(locale, "google") for locale in ("bn_BD", "gu_IN", "kn_IN", "mr_IN", "ne_NP", "ta_IN")),
)


def model_for(speaker: Speaker, language: str) -> PiperModel:
    for model in MODELS:
        if (f"piper-{model.name}", model.language) == (speaker.name, language):
            return model
    raise EngineError(f"{speaker.name} does not speak {language!r}. Choose a voice of that language.")


class PiperProvider:
    name = "piper"
    title = "Piper"
    credit = ("Piper", "https://huggingface.co/rhasspy/piper-voices")
    is_large = False
    has_emotions = False
    capabilities = Capabilities()

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._installed = find_spec("piper") is not None

    def speakers(self) -> Sequence[Speaker]:
        if not self._installed:
            return []
        return [
            Speaker(
                engine=self.name,
                name=f"piper-{name}",
                label="LJSpeech" if name == "ljspeech" else name.capitalize(),
                languages=tuple(model.language for model in MODELS if model.name == name),
                content=f"piper-{name}-medium",
            )
            for name in dict.fromkeys(model.name for model in MODELS)
        ]

    def sound_settings(self) -> str:
        return "piper 1"

    def memory_needed(self) -> int:
        return 400_000_000

    def model_files(self) -> Sequence[ModelFile]:
        """The downloaded voices alone: the rest are not lacking, since each is fetched on first use."""
        return [file for model in self._downloaded() for file in model.files]

    def missing(self, speaker: Speaker, language: str) -> str | None:
        if not self._installed:
            return NOT_INSTALLED
        if not self._is_downloaded(model_for(speaker, language)):
            return f"Piper's voice {speaker.label} has not been downloaded yet."
        return None

    def provide(self, speaker: Speaker, language: str, progress: Progress) -> None:
        if not self._installed:
            raise ModelError(NOT_INSTALLED)
        files = model_for(speaker, language).files
        fetch(files, self._settings.models_dir, self._settings.local_files_only, progress)

    def load(self) -> Engine:
        if not self._installed:
            raise ModelError(NOT_INSTALLED)
        from .piper_engine import PiperEngine

        return PiperEngine(self._settings)

    def examine(self) -> Iterator[CheckResult]:
        if not self._installed:
            yield CheckResult("Piper", "absent", NOT_INSTALLED)
        elif voices := [f"{model.language}-piper-{model.name}" for model in self._downloaded()]:
            yield CheckResult("Piper", "ok", f"Downloaded: {', '.join(voices)}.")
        else:
            yield CheckResult("Piper", "absent", "No voice is downloaded yet; each is fetched on first use.")

    def _is_downloaded(self, model: PiperModel) -> bool:
        return all(file.is_present(self._settings.models_dir) for file in model.files)

    def _downloaded(self) -> list[PiperModel]:
        return [model for model in MODELS if self._is_downloaded(model)]
