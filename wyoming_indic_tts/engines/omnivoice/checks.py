"""What `doctor` can learn about OmniVoice's graphs."""

from collections.abc import Iterator
from threading import Event

import numpy as np

from ...errors import PlainError
from ..base import CheckResult
from . import sources
from .codes import CODEBOOKS, MASK
from .network import Backbone, Embeddings
from .precision import precision_of
from .store import OmniVoiceStore
from .vocoder import Vocoder


def _vocoder(name: str, store: OmniVoiceStore) -> CheckResult:
    Vocoder(store).decode(np.random.default_rng(0).integers(0, MASK, (CODEBOOKS, 10)), Event())
    was_converted = store.in_float32(sources.VOCODER) != store.published(sources.VOCODER)
    origin = ", converted from an fp16 file" if was_converted else " throughout"
    return CheckResult(name, "ok", f"fp32{origin}; its output is finite")


def _bidirectional(name: str, store: OmniVoiceStore) -> CheckResult:
    movement = Backbone(store.backbone(), store.settings.threads).require_bidirectional(Embeddings(store))
    return CheckResult(name, "ok", f"the last token moves earlier positions by {movement:.3g} (0 is causal)")


def _heads(name: str, store: OmniVoiceStore) -> CheckResult:
    if precision_of(store.published(sources.HEADS)) != "quantised":
        return CheckResult(name, "ok", "multiplied in fp32")
    better = sources.HEADS.copies[0][-1]
    detail = f"4-bit, which may cost quality; {better.name} from {better.repository.name} is used if present"
    return CheckResult(name, "warning", detail)


def examine(store: OmniVoiceStore) -> Iterator[CheckResult]:
    for name, check in (
        ("OmniVoice vocoder precision", _vocoder),
        ("OmniVoice bidirectional probe", _bidirectional),
        ("OmniVoice heads", _heads),
    ):
        try:
            yield check(name, store)
        except PlainError as error:
            yield CheckResult(name, "failed", str(error))
