"""Leaving the CPU to other programs during work that nobody has asked for.

Niceness counts only within one control group, and Home Assistant is in another. So the worker looks at how busy
its cores are, and rests between model steps while anything else is using them.
"""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

import psutil

# A program that shares a core with a step runs at half speed. For a fifth of the time, that costs it a tenth.
REST_PER_SECOND_OF_WORK = 4
# The kernel counts in hundredths of a second, so a shorter look would be mostly noise.
LOOK_SECONDS = 0.25
# In cores. An idle Home Assistant stays well below it, and a busy one is above it even while it shares a core.
BUSY = 0.25


class Throttle:
    def __init__(self, threads: int) -> None:
        allowed = len(_own_cores())
        cores = min(allowed, psutil.cpu_count(logical=False) or allowed)
        self._room = BUSY + max(0, cores - threads)  # what others may use without meeting this worker
        self._looked_at, self._others = time.monotonic(), others_cpu_seconds()
        self._worked = 0.0  # seconds since the last look
        self._rest_until = 0.0

    @contextmanager
    def working(self) -> Iterator[None]:
        began, used = time.monotonic(), time.process_time()
        # After other work or none, the time since the last look says nothing about now.
        if not self._worked and began - self._looked_at > LOOK_SECONDS:
            self._look()
        try:
            yield
        finally:
            # A step that had less than half a core, because many were competing, took less from each of them.
            self._worked += min(time.monotonic() - began, 2 * (time.process_time() - used))

    def rest(self) -> float:
        """Seconds to wait before asking again, or 0 if the next step may begin."""
        now = time.monotonic()
        if now - self._looked_at >= LOOK_SECONDS:
            worked = self._worked
            is_busy = self._look() > self._room
            self._rest_until = (
                max(self._rest_until, now + REST_PER_SECOND_OF_WORK * worked) if is_busy else 0.0
            )
        return max(0.0, min(self._rest_until - now, LOOK_SECONDS))

    def _look(self) -> float:
        """The cores that other programs have used since the last look."""
        now, others = time.monotonic(), others_cpu_seconds()
        used = (others - self._others) / (now - self._looked_at)
        self._looked_at, self._others, self._worked = now, others, 0.0
        return used


def others_cpu_seconds() -> float:
    """A clock of all other work on this process's cores, with what a hypervisor gave to other machines."""
    own = _own_cores()
    busy: float = sum(
        getattr(times, kind, 0.0)
        for core, times in enumerate(psutil.cpu_times(percpu=True))
        if core in own
        for kind in ("user", "nice", "system", "irq", "softirq", "steal")
    )
    return busy - time.process_time()


def _own_cores() -> set[int]:
    return os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else set(range(os.cpu_count() or 1))
