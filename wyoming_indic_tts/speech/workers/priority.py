"""How soon a phrase is wanted."""

from enum import IntEnum


class Priority(IntEnum):
    """A smaller value goes first."""

    URGENT = 0  # a message that begins with <urgent>
    LIVE = 1  # somebody is waiting to hear it
    PAGE = 2  # asked for on the page, or by `prepare`
    IDLE = 3  # the server's own work
