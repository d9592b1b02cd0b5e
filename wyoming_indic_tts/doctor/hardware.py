"""Checks of the machine."""

import os
import platform

from ..engines.base import CheckResult
from ..errors import ModelError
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


def has_fast_integer_kernels() -> bool:
    return bool(machine.cpu_features() & {"avx2", "asimddp"})


def cpu_result(settings: Settings) -> CheckResult:
    try:
        machine.require_supported_machine()
    except ModelError as error:
        return CheckResult("CPU", "failed", str(error))
    features = [feature for feature in TELLING_FEATURES if feature in machine.cpu_features()]
    detail = (
        f"{machine.cpu_name()} ({machine.architecture()}, {platform.system()}), {settings.threads} threads; "
        f"features: {' '.join(features) or 'no vector extension of note'}"
    )
    return CheckResult("CPU", "ok" if has_fast_integer_kernels() else "warning", detail)


def memory_result() -> CheckResult:
    import psutil

    total, available = machine.total_memory(), machine.available_memory()
    limited = " (the container's limit)" if total < psutil.virtual_memory().total else ""
    detail = f"{size_in_words(available)} free of {size_in_words(total)}{limited}"
    return CheckResult("Memory", "ok" if total >= COMFORTABLE_MEMORY else "warning", detail)


def disk_result(settings: Settings) -> CheckResult:
    folder = settings.data_dir
    free = machine.free_disk(folder)
    detail = f"{size_in_words(free)} free for {folder}"
    if os.access(folder, os.F_OK) and not (folder.is_dir() and os.access(folder, os.W_OK)):
        return CheckResult(
            "Disk", "warning", f"{detail}, which cannot be written to: nothing can be built or cached"
        )
    return CheckResult("Disk", "ok" if free >= COMFORTABLE_DISK else "warning", detail)
