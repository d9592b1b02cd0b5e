"""What this machine has. Nothing native is imported here, so that it can run where the runtimes crash."""

import math
import os
import platform
import shutil
import struct
from pathlib import Path

from ..errors import ModelError

ARCHITECTURES = {"x86_64": "x86-64", "amd64": "x86-64", "aarch64": "arm64", "arm64": "arm64"}
# NumPy's and the runtimes' x86 wheels assume x86-64-v2, which a hypervisor's default "kvm64" CPU lacks.
NEEDED_FEATURES = {"x86-64": ("ssse3", "sse4_1", "sse4_2", "popcnt"), "arm64": ("asimd",)}
CPUINFO = Path("/proc/cpuinfo")
CGROUP = Path("/sys/fs/cgroup")
OWN_CGROUP = Path("/proc/self/cgroup")
# Past this, a token is bound by memory bandwidth and more threads only wait for each other.
MOST_THREADS = 8
# A worker parses files from the internet, and has no use for these. The Supervisor's token has two names.
SECRET_VARIABLES = ("SUPERVISOR_TOKEN", "HASSIO_TOKEN", "WYOMING_INDIC_TTS_HTTP_KEY")


def architecture() -> str | None:
    return ARCHITECTURES.get(platform.machine().lower())


def _words(path: Path) -> list[str]:
    try:
        return path.read_text().split()
    except OSError:
        return []


def _cpuinfo(*keys: str) -> str:
    lines = CPUINFO.read_text().splitlines() if CPUINFO.exists() else []
    fields = (line.partition(":") for line in lines)
    return next((value.strip() for key, _, value in fields if key.strip() in keys), "")


def cpu_name() -> str:
    return _cpuinfo("model name", "Model") or platform.machine()


def cpu_features() -> frozenset[str]:
    return frozenset(_cpuinfo("flags", "Features").split())


def require_supported_machine() -> None:
    kind = architecture()
    if kind is None or struct.calcsize("P") < 8:
        bits = struct.calcsize("P") * 8
        raise ModelError(
            f"This is a {bits}-bit Python on {platform.machine() or 'an unknown machine'}, "
            "but the speech runtimes need a 64-bit system on x86-64 or arm64."
        )
    features = cpu_features()
    lacking = [feature for feature in NEEDED_FEATURES[kind] if feature not in features]
    if CPUINFO.exists() and lacking:
        raise ModelError(
            f"This CPU lacks {', '.join(lacking)}, which the speech runtimes need: "
            "use a newer machine or, in a virtual one, set the CPU type to 'host'."
        )


def _cgroup_folders() -> list[Path]:
    """This process's control group and those above it, any of which may hold a limit."""
    own = next((word[3:] for word in _words(OWN_CGROUP) if word.startswith("0::")), "/")
    relative = Path(own.lstrip("/"))
    return [CGROUP / folder for folder in (relative, *relative.parents)]


def usable_threads() -> int:
    """The physical cores that this process may use, within a container's CPU quota."""
    import psutil

    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    limits = [allowed, psutil.cpu_count(logical=False) or allowed, MOST_THREADS]
    quotas = [_words(folder / "cpu.max") for folder in _cgroup_folders()]
    quotas.append(_words(CGROUP / "cpu/cpu.cfs_quota_us") + _words(CGROUP / "cpu/cpu.cfs_period_us"))
    limits += [math.floor(int(q[0]) / int(q[1])) for q in quotas if len(q) == 2 and q[0].isdigit()]
    return max(1, min(limits))


def engine_environment(threads: int) -> dict[str, str]:
    """The environment for a process that runs an engine."""
    inherited = {name: value for name, value in os.environ.items() if name not in SECRET_VARIABLES}
    # Every token reads all the weights, and in huge pages that misses the address cache far less often.
    return {"OPENBLAS_NUM_THREADS": str(threads), "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1", **inherited}


def _container_memory() -> list[tuple[int, int]]:
    """Each memory limit on this process, with how much of it is taken by what cannot be reclaimed."""
    places = [(folder, "memory.max", "anon") for folder in _cgroup_folders()]
    places.append((CGROUP / "memory", "memory.limit_in_bytes", "total_rss"))
    found = []
    for folder, limit_file, used_key in places:
        limit, stat = _words(folder / limit_file), _words(folder / "memory.stat")
        if limit and limit[0].isdigit():
            used = dict(zip(stat[::2], stat[1::2], strict=False)).get(used_key, "0")
            found.append((int(limit[0]), int(used)))
    return found


def total_memory() -> int:
    import psutil

    return min([psutil.virtual_memory().total, *(limit for limit, _ in _container_memory())])


def available_memory() -> int:
    import psutil

    return min([psutil.virtual_memory().available, *(limit - used for limit, used in _container_memory())])


def free_disk(folder: Path) -> int:
    reachable = (p for p in (folder, *folder.absolute().parents) if os.access(p, os.F_OK))
    return shutil.disk_usage(next(reachable)).free


def size_in_words(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{math.ceil(size / 1e6)} MB"


def require_memory(needed: int, purpose: str, remedy: str = "") -> None:
    available = available_memory()
    if available < needed:
        raise ModelError(
            f"{purpose} needs {size_in_words(needed)} of memory and only {size_in_words(available)} is free. "
            + (remedy or "Stop other programs or raise the container's memory limit.")
        )


def require_disk(folder: Path, needed: int, purpose: str) -> None:
    free = free_disk(folder)
    if free < needed:
        raise ModelError(
            f"{purpose} needs {size_in_words(needed)} of disk and only {size_in_words(free)} is free. "
            "Free some space on the data folder's disk."
        )
