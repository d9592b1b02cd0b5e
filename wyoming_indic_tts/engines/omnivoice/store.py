"""OmniVoice's downloads, and the forms of its graphs that this machine runs."""

from collections.abc import Sequence
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path

from ...messages import Message
from ...models.artifacts import Artifact, Details
from ...models.download import Download
from ...models.machine import cpu_features, cpu_name
from ...models.requirements import Requirement
from ...progress import Progress
from ...settings import Settings
from . import sources
from .sources import ENGINE, Part

# Raise one of these when a change to the code changes what it builds. Every machine then builds that again.
BACKBONE_VERSION = 2  # `tuning` and `repack`
FLOAT32_VERSION = 1  # `precision`

REPACKED_FILE = "llm_decoder.onnx"


@cache
def _machine() -> object:
    return cpu_name(), sorted(cpu_features()), version("onnxruntime")


class OmniVoiceStore:
    """It follows the files that are there when it is made, since most parts are published twice."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.folder = settings.built_dir / ENGINE
        self._backbone = sources.BACKBONES[settings.omnivoice_precision]
        self.models = self._download(
            Message("omni.models", "OmniVoice's models"),
            (sources.TOKENIZER, sources.VOCODER, sources.EMBEDDINGS, sources.HEADS),
        )
        self._published_backbone = self._download(
            Message(
                "omni.backbone", "OmniVoice's {precision} backbone", precision=settings.omnivoice_precision
            ),
            [self._backbone],
        )
        self.encoders = self._download(Message("omni.encoders", "OmniVoice's encoders"), sources.ENCODERS)
        self.decoders_in_float32 = self._in_float32(
            "decoders",
            Message("omni.decoders_fp32", "OmniVoice's decoders in float32"),
            (sources.VOCODER, sources.HEADS),
            self.models,
        )
        self.encoders_in_float32 = self._in_float32(
            "encoders",
            Message("omni.encoders_fp32", "OmniVoice's encoders in float32"),
            sources.ENCODERS,
            self.encoders,
        )
        self.fitted_backbone = Artifact(
            ENGINE,
            Message("omni.fitted", "OmniVoice's backbone for this CPU"),
            self.folder / "backbone",
            [self._published_backbone, self.models],
            (BACKBONE_VERSION, _machine()),
            self._fit_backbone,
        )

    def loaded(self) -> list[Requirement]:
        fitted = [] if self.settings.omnivoice_precision == "fp32" else [self.fitted_backbone]
        return [self.models, self._published_backbone, self.decoders_in_float32, *fitted]

    def published(self, part: Part | None = None) -> Path:
        """A part as it was downloaded, by default the backbone."""
        return (part or self._backbone).path(self.settings.models_dir)

    def in_float32(self, part: Part) -> Path:
        """The published graph or, where that is fp16, its float32 copy."""
        copies = self.encoders_in_float32 if part in sources.ENCODERS else self.decoders_in_float32
        copy = copies.folder / self.published(part).name
        return copy if copy.exists() else self.published(part)

    def backbone(self) -> Path:
        repacked = self.fitted_backbone.folder / REPACKED_FILE
        return repacked if self.fitted_backbone in self.loaded() and repacked.exists() else self.published()

    def _download(self, title: Message, parts: Sequence[Part]) -> Download:
        files = [file for part in parts for file in part.files(self.settings.models_dir)]
        return Download(ENGINE, title, files, self.settings)

    def _in_float32(self, what: str, title: Message, parts: Sequence[Part], download: Download) -> Artifact:
        folder = self.folder / f"{what}-float32"
        return Artifact(ENGINE, title, folder, [download], FLOAT32_VERSION, partial(self._convert, parts))

    def _convert(self, parts: Sequence[Part], folder: Path, progress: Progress) -> None:
        from .precision import copy_if_half

        for done, part in enumerate(parts):
            progress(
                Message("omni.checking_precision", "Checking the precision of OmniVoice's graphs"),
                done,
                len(parts),
            )
            copy_if_half(self.published(part), folder)

    def _fit_backbone(self, folder: Path, progress: Progress) -> Details:
        from .tuning import Published, tune

        files = Published(*map(self.published, (self._backbone, sources.TOKENIZER, sources.EMBEDDINGS)))
        return tune(files, self.settings.threads, folder / REPACKED_FILE, progress)
