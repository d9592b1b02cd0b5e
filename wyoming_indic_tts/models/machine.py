"""What this machine has. Nothing native is imported here, so that it can run where the runtimes crash."""

import math
import os
import platform
import shutil
import struct
from pathlib import Path

from ..cgroups import memory_limits
from ..errors import ModelError
from ..messages import Message

ARCHITECTURES = {"x86_64": "x86-64", "amd64": "x86-64", "aarch64": "arm64", "arm64": "arm64"}
# NumPy's and the runtimes' x86 wheels assume x86-64-v2, which a hypervisor's default "kvm64" CPU lacks.
NEEDED_FEATURES = {"x86-64": ("ssse3", "sse4_1", "sse4_2", "popcnt"), "arm64": ("asimd",)}
CPUINFO = Path("/proc/cpuinfo")
# A worker parses files from the internet, and has no use for these. The Supervisor's token has two names.
SECRET_VARIABLES = (
    "SUPERVISOR_TOKEN",
    "HASSIO_TOKEN",
    "WYOMING_INDIC_TTS_HTTP_KEY",
    "WYOMING_INDIC_TTS_HOME_ASSISTANT_TOKEN",
)


def architecture() -> str | None:
    return ARCHITECTURES.get(platform.machine().lower())


def _cpuinfo(*keys: str) -> str:
    lines = CPUINFO.read_text().splitlines() if CPUINFO.exists() else []
    fields = (line.partition(":") for line in lines)
    return next((value.strip() for key, _, value in fields if key.strip() in keys), "")


def cpu_name() -> str:
    return _cpuinfo("model name", "Model") or platform.machine()


def cpu_features() -> frozenset[str]:
    return frozenset(_cpuinfo("flags", "Features").split())


def has_fast_integer_kernels() -> bool:
    return bool(cpu_features() & {"avx2", "asimddp"})


def cpu_type_hint() -> Message | None:
    """What to change, if a hypervisor's generic CPU type hides the real one's vector instructions."""
    is_generic = any(maker in cpu_name() for maker in ("QEMU", "KVM"))
    if not is_generic or has_fast_integer_kernels():
        return None
    return Message(
        "machine.cpu_type",
        "This virtual machine's CPU type hides AVX2, without which speech is made more slowly. "
        "In Proxmox, shut the machine down and set Hardware > Processors > Type to 'host'.",
    )


def require_supported_machine() -> None:
    kind = architecture()
    if kind is None or struct.calcsize("P") < 8:
        bits = struct.calcsize("P") * 8
        raise ModelError(
            Message(
                "machine.not_64_bit",
                "This is a {bits}-bit Python on {machine}, "
                "but the speech runtimes need a 64-bit system on x86-64 or arm64.",
                bits=bits,
                machine=platform.machine() or "an unknown machine",
            )
        )
    features = cpu_features()
    lacking = [feature for feature in NEEDED_FEATURES[kind] if feature not in features]
    if CPUINFO.exists() and lacking:
        raise ModelError(
            Message(
                "machine.old_cpu",
                "This CPU lacks {features}, which the speech runtimes need: "
                "use a newer machine or, in a virtual one, set the CPU type to 'host'.",
                features=", ".join(lacking),
            )
        )


def engine_environment(threads: int) -> dict[str, str]:
    """The environment for a process that runs an engine."""
    inherited = {name: value for name, value in os.environ.items() if name not in SECRET_VARIABLES}
    # Every token reads all the weights, and in huge pages that misses the address cache far less often.
    return {"OPENBLAS_NUM_THREADS": str(threads), "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1", **inherited}


def total_memory() -> int:
    import psutil

    return min([psutil.virtual_memory().total, *(limit for limit, _ in memory_limits())])


def available_memory() -> int:
    import psutil

    return min([psutil.virtual_memory().available, *(limit - used for limit, used in memory_limits())])


def free_disk(folder: Path) -> int:
    reachable = (p for p in (folder, *folder.absolute().parents) if os.access(p, os.F_OK))
    return shutil.disk_usage(next(reachable)).free


def size_in_words(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{math.ceil(size / 1e6)} MB"


def lack_of_memory(purpose: str, needed: int, available: int, remedy: str = "") -> Message:
    return Message(
        "machine.memory",
        "{purpose} needs {needed} of memory and only {free} is free. {remedy}",
        purpose=purpose,
        needed=size_in_words(needed),
        free=size_in_words(max(available, 0)),
        remedy=remedy
        or Message("machine.memory_remedy", "Stop other programs or raise the container's memory limit."),
    )


def require_memory(needed: int, purpose: str, remedy: str = "") -> None:
    if needed and (available := available_memory()) < needed:
        raise ModelError(lack_of_memory(purpose, needed, available, remedy))


def require_disk(folder: Path, needed: int, purpose: str) -> None:
    if (free := free_disk(folder)) < needed:
        raise ModelError(
            Message(
                "machine.disk",
                "{purpose} needs {needed} of disk and only {free} is free. Free some space on the data folder's disk.",
                purpose=purpose,
                needed=size_in_words(needed),
                free=size_in_words(free),
            )
        )
