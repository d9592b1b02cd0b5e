"""How soon a phrase is wanted."""

from collections.abc import Callable
from enum import IntEnum


class Priority(IntEnum):
    """A smaller value goes first."""

    URGENT = 0  # a message that begins with <urgent>
    LIVE = 1  # somebody is waiting to hear it
    PAGE = 2  # asked for on the page, or by `prepare`
    IDLE = 3  # the server's own work, which alone gives way to other programs


class Foreground:
    """Which lanes have a live phrase for a small engine, so that a large one's idle work can wait for them."""

    def __init__(self) -> None:
        self._lanes: set[object] = set()
        self.on_change: list[Callable[[], None]] = []

    @property
    def is_busy(self) -> bool:
        return bool(self._lanes)

    def note(self, lane: object, is_busy: bool) -> None:
        if is_busy != (lane in self._lanes):
            self._lanes ^= {lane}
            for tell in self.on_change:
                tell()
