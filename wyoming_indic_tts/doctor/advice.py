"""The settings that suit this machine, going only by what was measured on it."""

from collections.abc import Mapping

from ..engines.base import CheckResult
from ..engines.indic_mio.store import Store
from ..models import machine
from ..settings import Settings
from .hardware import COMFORTABLE_MEMORY

# Real-time factors. A little over 1, the pauses between sentences hide the lag.
KEEPS_UP, BEARABLE = 0.9, 1.2
SMALL_BOARD = (
    "Turn on Piper, make it the standby and set the longest wait to 3 s. Prepare your fixed announcements, "
    "which then play at once in the best voices."
)


def advise(settings: Settings, speeds: Mapping[str, float]) -> CheckResult:
    advice = []
    if machine.total_memory() < COMFORTABLE_MEMORY:
        advice.append(
            f"There is too little memory for the large engines beside Home Assistant. {SMALL_BOARD}"
        )
    elif speed := speeds.get("indic-mio"):
        advice.append(_for_indic_mio(settings, speed))
    if speed := speeds.get("omnivoice"):
        slow = "OmniVoice is slower than speech here: keep it for prepared announcements."
        advice.append(slow if speed > 1 else "OmniVoice keeps up with speech.")
    if not advice:
        return CheckResult("Suggested settings", "absent", "None yet: no large engine has spoken here.")
    return CheckResult("Suggested settings", "ok", " ".join(advice))


def _for_indic_mio(settings: Settings, speed: float) -> str:
    if speed < KEEPS_UP:
        return "Indic-Mio keeps up with speech as it is set."
    if settings.mio_backend == "litert" or settings.mio_precision == "fp32":
        return (
            "Indic-Mio does not keep up as it is set. Set its back end to onnx and its precision to int8, "
            "which are the defaults, and run the checks again."
        )
    measured = Store(settings).language_model.details
    may_gain = settings.mio_precision == "int8" and measured.get("int4_is_faster")
    if may_gain and speed / measured["int4_gain"] < BEARABLE:
        return (
            f"For conversation set Indic-Mio's precision to int4, which measured {measured['int4_gain']:.1f} "
            "times as fast on this CPU."
        )
    if speed < BEARABLE:
        return "Indic-Mio only just keeps up with speech, so a long reply may have pauses."
    return f"Indic-Mio cannot keep up with speech on this machine. {SMALL_BOARD}"
