"""Which form of the backbone this machine runs, as `tuning` found and remembered it."""

import json
from dataclasses import asdict, dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path

from ...files import write_file
from ...models.machine import cpu_features, cpu_name
from ...settings import Settings
from . import catalog
from .derived import fingerprint

FORMAT_VERSION = 1  # raise it when `repack` changes, so that machines build their copies again
AS_PUBLISHED = "as published"


@dataclass(frozen=True)
class Choice:
    kernel: str
    reason: str


@cache
def _machine() -> object:
    return cpu_name(), sorted(cpu_features()), version("onnxruntime")


def published_path(settings: Settings) -> Path:
    return catalog.BACKBONES[settings.omnivoice_precision].path(settings.models_dir)


def repacked_path(settings: Settings) -> Path:
    return settings.built_dir / "omnivoice" / "backbone" / "llm_decoder.onnx"


def choice_path(settings: Settings) -> Path:
    return repacked_path(settings).with_name("kernel.json")


def _key(settings: Settings) -> str:
    """Covers the repacked files too, so that one that was deleted or cut short is built again."""
    repacked = fingerprint(repacked_path(settings))
    return fingerprint(published_path(settings), repacked, _machine(), FORMAT_VERSION)


def remember(settings: Settings, choice: Choice) -> None:
    record = {"version": FORMAT_VERSION, "key": _key(settings), "choice": asdict(choice)}
    write_file(choice_path(settings), json.dumps(record))


def chosen_kernel(settings: Settings) -> Choice | None:
    """None until this backbone has been timed on this CPU and runtime."""
    if settings.omnivoice_precision == "fp32":
        return Choice(AS_PUBLISHED, "full precision was asked for")
    try:
        record = json.loads(choice_path(settings).read_bytes())
        return Choice(**record["choice"]) if record["key"] == _key(settings) else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def backbone_path(settings: Settings) -> Path:
    choice = chosen_kernel(settings)
    return repacked_path(settings) if choice and choice.kernel != AS_PUBLISHED else published_path(settings)
