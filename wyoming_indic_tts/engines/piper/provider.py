"""Piper before it is loaded."""

from collections.abc import Sequence
from importlib.util import find_spec

from ...errors import ModelError
from ...messages import Message
from ...models.requirements import Requirement
from ...settings import Settings
from ..base import Provider, Speaker
from ..speaking import Engine
from .sources import ENGINE, MODELS, REPOSITORY, model_for

NOT_INSTALLED = Message(
    "piper.not-installed",
    "Piper is not installed. In this program's source folder, run: pip install '.[piper]'",
)


class PiperProvider(Provider):
    name = ENGINE
    speaker_prefix = "piper"
    title = "Piper"
    credit = ("Piper", "https://huggingface.co/rhasspy/piper-voices")
    repositories = (REPOSITORY,)
    standby_rank = 1

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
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
        return "piper 2"

    def memory_needed(self) -> int:
        return 400_000_000

    def installation_hint(self) -> str | None:
        return None if self._installed else NOT_INSTALLED

    def speaker_requirements(self, speaker: Speaker, language: str) -> Sequence[Requirement]:
        return [model_for(speaker, language).download(self.settings)]

    def voice_requirements(self) -> Sequence[Requirement]:
        return [model.download(self.settings) for model in MODELS]

    def open_engine(self) -> Engine:
        if not self._installed:
            raise ModelError(NOT_INSTALLED)
        from .engine import PiperEngine

        return PiperEngine(self.settings)
