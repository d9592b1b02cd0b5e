"""The limits that a container, or a service manager, sets on this process."""

from pathlib import Path

ROOT = Path("/sys/fs/cgroup")
MEMBERSHIP = Path("/proc/self/cgroup")


def cpu_limits() -> list[float]:
    """Each quota, in cores."""
    quotas = [_words(folder / "cpu.max") for folder in _folders()]
    quotas.append(_words(ROOT / "cpu/cpu.cfs_quota_us") + _words(ROOT / "cpu/cpu.cfs_period_us"))
    return [int(quota[0]) / int(quota[1]) for quota in quotas if len(quota) == 2 and quota[0].isdigit()]


def memory_limits() -> list[tuple[int, int]]:
    """Each limit in bytes, with how much of it is taken by what cannot be reclaimed."""
    places = [(folder, "memory.max", "anon") for folder in _folders()]
    places.append((ROOT / "memory", "memory.limit_in_bytes", "total_rss"))
    found = []
    for folder, limit_file, used_key in places:
        limit, stat = _words(folder / limit_file), _words(folder / "memory.stat")
        if limit and limit[0].isdigit():
            used = dict(zip(stat[::2], stat[1::2], strict=False)).get(used_key, "0")
            found.append((int(limit[0]), int(used)))
    return found


def _folders() -> list[Path]:
    """This process's control group and those above it, any of which may hold a limit."""
    own = next((word[3:] for word in _words(MEMBERSHIP) if word.startswith("0::")), "/")
    relative = Path(own.lstrip("/"))
    return [ROOT / folder for folder in (relative, *relative.parents)]


def _words(path: Path) -> list[str]:
    try:
        return path.read_text().split()
    except OSError:
        return []
