"""Checks of the machine."""

import os
import platform

from ..engines.base import CheckResult
from ..errors import ModelError
from ..messages import Message
from ..models import machine
from ..models.machine import size_in_words
from ..settings import Settings

# Those that decide which matrix kernels the runtimes can use.
TELLING_FEATURES = (
    *("avx", "avx2", "fma", "avx_vnni", "avx512f", "avx512_vnni", "amx_int8"),
    *("asimd", "asimddp", "fphp", "i8mm", "bf16", "sve"),
)
COMFORTABLE_MEMORY = 2_500_000_000
COMFORTABLE_DISK = 1_000_000_000


def cpu_result(settings: Settings) -> CheckResult:
    try:
        machine.require_supported_machine()
    except ModelError as error:
        return CheckResult("CPU", "failed", str(error))
    features = [feature for feature in TELLING_FEATURES if feature in machine.cpu_features()]
    figures = Message(
        "doctor.cpu_figures",
        "{cpu} ({architecture}, {system}), {threads} threads; features: {features}",
        cpu=machine.cpu_name(),
        architecture=machine.architecture(),
        system=platform.system(),
        threads=settings.threads,
        features=" ".join(features) or "-",
    )
    if hint := machine.cpu_type_hint():
        return CheckResult("CPU", "warning", hint, figures)
    if machine.has_fast_integer_kernels():
        detail = Message("doctor.cpu_fast", "It has the instructions that make the large engines fast.")
    else:
        detail = Message(
            "doctor.cpu_slow", "It runs every engine, but the large ones more slowly than a newer CPU."
        )
    return CheckResult("CPU", "ok", detail, figures)


def memory_result() -> CheckResult:
    import psutil

    total, available = machine.total_memory(), machine.available_memory()
    name = Message("doctor.memory", "Memory")
    size: str = size_in_words(total)
    if total < psutil.virtual_memory().total:
        size = Message("doctor.memory_limit", "{size} (the container's limit)", size=size)
    detail = Message(
        "doctor.memory_free", "{free} free of {total}", free=size_in_words(available), total=size
    )
    if total >= COMFORTABLE_MEMORY:
        return CheckResult(name, "ok", detail)
    return CheckResult(
        name,
        "warning",
        Message(
            "doctor.memory_small",
            "{amount}. Beside Home Assistant, a large engine may not fit, and the standby then "
            "speaks. More memory avoids that.",
            amount=detail,
        ),
    )


def disk_result(settings: Settings) -> CheckResult:
    name, folder = Message("doctor.disk", "Disk"), settings.data_dir
    free = machine.free_disk(folder)
    amount = Message("doctor.disk_free", "{free} free for {path}", free=size_in_words(free), path=str(folder))
    if os.access(folder, os.F_OK) and not (folder.is_dir() and os.access(folder, os.W_OK)):
        detail = Message(
            "doctor.disk_read_only",
            "{amount}, which cannot be written to: nothing can be built or cached. Check its permissions.",
            amount=amount,
        )
    elif free < COMFORTABLE_DISK:
        detail = Message("doctor.disk_small", "{amount}. Free some space.", amount=amount)
    else:
        return CheckResult(name, "ok", amount)
    return CheckResult(name, "warning", detail)
