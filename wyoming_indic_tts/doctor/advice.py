"""The settings that suit this machine."""

from collections.abc import Mapping

from ..engines.base import CheckResult
from ..models import machine
from ..settings import Settings
from .hardware import COMFORTABLE_MEMORY, has_fast_integer_kernels

# Roughly how long a phrase takes against int8, which is enough to tell what another precision would do.
COST = {"int8": 1.0, "int4": 0.7, "fp32": 2.5, "litert": 5.0}
STREAMING = "--mio-streaming starts speech sooner but is not exact, so compare it by ear."
SMALL_BOARD = (
    "Use Piper for conversation (install the piper extra; --engine piper --standby piper --max-wait 3), "
    "and `prepare` your fixed announcements, which then play at once in the best voices."
)


def advise(settings: Settings, speeds: Mapping[str, float]) -> CheckResult:
    advice = [_for_indic_mio(settings, speeds.get("indic-mio"))]
    if speeds.get("omnivoice", 0) > 1:
        advice.append("OmniVoice is slower than speech here: keep it for prepared announcements.")
    return CheckResult("Suggested settings", "ok", " ".join(advice))


def _for_indic_mio(settings: Settings, speed: float | None) -> str:
    if machine.total_memory() < COMFORTABLE_MEMORY:
        return f"There is too little memory for the large engines beside Home Assistant. {SMALL_BOARD}"
    if speed is None:
        if has_fast_integer_kernels():
            return "The defaults should suit this machine. Run doctor again after `download` to measure."
        return f"This CPU has neither AVX2 nor dot-product instructions, so expect it to be too slow. {SMALL_BOARD}"
    in_use = "litert" if settings.mio_backend == "litert" else settings.mio_precision
    as_int8 = speed / COST[in_use]
    if as_int8 < 0.9:
        return f"Indic-Mio keeps up as int8 on the onnx back end (the defaults). {STREAMING}"
    if as_int8 * COST["int4"] < 1.2:
        return f"For conversation use --mio-backend onnx --mio-precision int4. {STREAMING}"
    return f"Indic-Mio cannot keep up with speech on this machine. {SMALL_BOARD}"
