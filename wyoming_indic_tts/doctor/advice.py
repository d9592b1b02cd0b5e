"""What this machine will do, and the one advice that follows for every machine."""

import math
from collections.abc import Collection, Mapping, Sequence

from ..engines import provider_class, standby_chain
from ..engines.base import CheckResult, Provider
from ..messages import Message
from ..models import machine
from ..models.outlook import KEEPS_UP, outlook
from ..settings import Settings

NAME = Message("doctor.advice", "Suggested settings")
KEEP_THE_DEFAULTS = Message("doctor.keep_defaults", "Keep the default settings.")
IN_IDLE_TIME = Message(
    "doctor.idle_time",
    "Keep the default settings: announcements that you prepare, and those found in Home "
    "Assistant, are made in the chosen voice while the machine is idle.",
)
BACK_TO_THE_DEFAULTS = Message(
    "doctor.restore_defaults",
    "Go back to the default settings for Indic-Mio's back end and precision, the standby and "
    "the longest wait.",
)


def advise(
    settings: Settings, providers: Sequence[Provider], speeds: Mapping[str, float], too_large: Collection[str]
) -> CheckResult:
    """`speeds` are the real-time factors of the engines that spoke. `too_large` do not fit in memory."""
    large = sorted((each for each in providers if each.is_large), key=lambda each: not each.is_default)
    speed = None
    if large and large[0].name in too_large:
        provider = large[0]
    elif spoken := [each for each in large if each.name in speeds]:
        provider = spoken[0]
        speed = speeds[provider.name]
    else:
        return CheckResult(NAME, "absent", KEEP_THE_DEFAULTS)

    standby = next((provider_class(name).title for name in standby_chain(settings.standby)), None)
    if speed is not None and settings.max_wait == math.inf:
        standby = None
    advice = KEEP_THE_DEFAULTS
    if not standby or _is_slowed(settings):
        is_fine = speed is not None and speed < KEEPS_UP
        advice = Message("doctor.no_change", "Nothing needs changing.") if is_fine else BACK_TO_THE_DEFAULTS
    elif speed is not None and speed >= KEEPS_UP:
        advice = IN_IDLE_TIME
    sentence = outlook(provider.title, speed, standby)
    return CheckResult(
        NAME, "ok", Message("doctor.outlook", "{first} {second}", first=sentence, second=advice)
    )


def _is_slowed(settings: Settings) -> bool:
    is_int4_slow = settings.mio_precision == "int4" and not machine.has_fast_integer_kernels()
    return settings.mio_backend == "litert" or settings.mio_precision == "fp32" or is_int4_slow
