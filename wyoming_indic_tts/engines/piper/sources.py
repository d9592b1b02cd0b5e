"""The published files of Piper's voices."""

from dataclasses import dataclass

from ...errors import EngineError
from ...messages import Message
from ...models.download import Download
from ...models.files import ModelFile, Repository
from ...settings import Settings
from ..base import Speaker

ENGINE = "piper"

REPOSITORY = Repository(
    "rhasspy/piper-voices",
    None,
    "Each Piper voice has the licence of its MODEL_CARD there, and some, such as Hindi's Pratham and "
    "Priyamvada, are for non-commercial use only.",
)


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

    def download(self, settings: Settings) -> Download:
        title = Message("piper.voice", "Piper's voice {name}", name=f"{self.language}-piper-{self.name}")
        return Download(ENGINE, title, self.files, settings)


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
    raise EngineError(
        Message(
            "piper.other-language",
            "{name} does not speak {language!r}. Choose a voice of that language.",
            name=speaker.name,
            language=language,
        )
    )
