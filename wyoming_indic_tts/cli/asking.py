"""Saying what a command will cost before it does it."""

import signal
import sys
from collections.abc import Sequence

from ..errors import PlainError


def confirm(heading: str, consequences: Sequence[object], yes: bool) -> None:
    """Only a person at a terminal is asked: a script is told, and goes on."""
    if not consequences:
        return
    print(heading, *(f"  {each}" for each in consequences), sep="\n", file=sys.stderr)
    if yes or not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return
    print("Go on? [y/N] ", end="", file=sys.stderr, flush=True)
    # asyncio's own handler would put off Ctrl-C until after the answer.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        answer = sys.stdin.readline()
    finally:
        signal.signal(signal.SIGINT, handler)
    if answer.strip().lower() not in ("y", "yes"):
        raise Declined("Nothing was changed.")


class Declined(PlainError):
    pass
