"""What `doctor` can learn about OmniVoice's graphs."""

from collections.abc import Iterator
from threading import Event

import numpy as np

from ...errors import PlainError
from ...messages import Message
from ..base import CheckResult
from . import sources
from .codes import CODEBOOKS, MASK
from .network import Backbone, Embeddings
from .precision import precision_of
from .store import OmniVoiceStore
from .vocoder import Vocoder

_SOUND = Message("omni.sound", "It is as it should be.")


def _vocoder(name: str, store: OmniVoiceStore) -> CheckResult:
    Vocoder(store).decode(np.random.default_rng(0).integers(0, MASK, (CODEBOOKS, 10)), Event())
    if store.in_float32(sources.VOCODER) == store.published(sources.VOCODER):
        origin = Message("omni.fp32", "fp32 throughout; its output is finite")
    else:
        origin = Message("omni.converted", "fp32, converted from an fp16 file; its output is finite")
    return CheckResult(name, "ok", _SOUND, origin)


def _bidirectional(name: str, store: OmniVoiceStore) -> CheckResult:
    embed = Embeddings(store.published(sources.EMBEDDINGS))
    movement = Backbone(store.backbone(), store.settings.threads).require_bidirectional(embed)
    return CheckResult(
        name,
        "ok",
        _SOUND,
        Message(
            "omni.movement",
            "the last token moves earlier positions by {movement:.3g} (0 is causal)",
            movement=movement,
        ),
    )


def _heads(name: str, store: OmniVoiceStore) -> CheckResult:
    if precision_of(store.published(sources.HEADS)) != "quantised":
        return CheckResult(name, "ok", _SOUND)
    better = sources.HEADS.copies[0][-1]
    detail = Message(
        "omni.coarse_heads",
        "4-bit, which may cost quality. Copy in {name} from {repository}, which is used if present.",
        name=better.name,
        repository=better.repository.name,
    )
    return CheckResult(name, "warning", detail)


def examine(store: OmniVoiceStore) -> Iterator[CheckResult]:
    for name, check in (
        (Message("omni.check_vocoder", "OmniVoice vocoder precision"), _vocoder),
        (Message("omni.check_probe", "OmniVoice bidirectional probe"), _bidirectional),
        (Message("omni.check_heads", "OmniVoice heads"), _heads),
    ):
        try:
            yield check(name, store)
        except PlainError as error:
            yield CheckResult(name, "failed", str(error))
