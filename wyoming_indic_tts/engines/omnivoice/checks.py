"""What `doctor` can learn about OmniVoice's graphs."""

from collections.abc import Callable, Iterator
from threading import Event

import numpy as np

from ...errors import PlainError
from ...settings import Settings
from ..base import CheckResult
from . import catalog
from .codes import CODEBOOKS, MASK
from .kernel_choice import backbone_path, chosen_kernel
from .network import Backbone, Embeddings
from .precision import precision_of
from .vocoder import Vocoder


def _vocoder(name: str, settings: Settings) -> CheckResult:
    vocoder = Vocoder(settings)
    vocoder.decode(np.random.default_rng(0).integers(0, MASK, (CODEBOOKS, 10)), Event())
    origin = ", converted from an fp16 file" if vocoder.was_converted else " throughout"
    return CheckResult(name, "ok", f"fp32{origin}; its output is finite")


def _bidirectional(name: str, settings: Settings) -> CheckResult:
    movement = Backbone(backbone_path(settings), settings.threads).require_bidirectional(Embeddings(settings))
    return CheckResult(name, "ok", f"the last token moves earlier positions by {movement:.3g} (0 is causal)")


def _heads(name: str, settings: Settings) -> CheckResult:
    if precision_of(catalog.HEADS.path(settings.models_dir)) != "quantised":
        return CheckResult(name, "ok", "multiplied in fp32")
    better = catalog.HEADS.copies[0][-1]
    remedy = f"copy {better.name} from {better.repository.name} to {better.path(settings.models_dir)}"
    return CheckResult(name, "warning", f"4-bit, which may cost quality: {remedy}")


def _kernel(name: str, settings: Settings) -> CheckResult:
    choice = chosen_kernel(settings)
    if choice is None:
        return CheckResult(name, "absent", "chosen when a voice is first used")
    return CheckResult(name, "ok", f"{choice.kernel}: {choice.reason}")


def examine(settings: Settings) -> Iterator[CheckResult]:
    backbone = catalog.BACKBONES[settings.omnivoice_precision]
    checks: list[tuple[str, Callable[[str, Settings], CheckResult], list[catalog.Part]]] = [
        ("OmniVoice vocoder precision", _vocoder, [catalog.VOCODER]),
        ("OmniVoice bidirectional probe", _bidirectional, [backbone, catalog.EMBEDDINGS]),
        ("OmniVoice kernel", _kernel, [backbone]),
        ("OmniVoice heads", _heads, [catalog.HEADS]),
    ]
    for name, check, parts in checks:
        files = [file for part in parts for file in part.files(settings.models_dir)]
        if not all(file.is_present(settings.models_dir) for file in files):
            yield CheckResult(name, "absent", "not downloaded")
            continue
        try:
            yield check(name, settings)
        except PlainError as error:
            yield CheckResult(name, "failed", str(error))
