"""The lock that a process holds while it changes what is prepared."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout

from ...errors import RequestError

LONGEST_WAIT_SECONDS = 30
RETRY_SECONDS = 0.05

_Result = TypeVar("_Result")


class CannotStore(RequestError):
    """The folder is at fault, so the next announcement would fail too."""


class StoreLock:
    def __init__(self, path: Path) -> None:
        self._file = FileLock(path)
        self._turn = asyncio.Lock()

    @contextmanager
    def held(self) -> Iterator[None]:
        with explained(), self._file.acquire(LONGEST_WAIT_SECONDS):
            yield

    async def run(self, change: Callable[[], _Result]) -> _Result:
        """Make a change in a thread. The waiting is not done there, since a thread cannot be cancelled."""

        def attempt() -> _Result:
            with self._file.acquire(blocking=False):
                return change()

        async with self._turn:
            deadline = time.monotonic() + LONGEST_WAIT_SECONDS
            with explained():
                while True:
                    try:
                        return await asyncio.to_thread(attempt)
                    except Timeout:
                        if time.monotonic() > deadline:
                            raise
                    await asyncio.sleep(RETRY_SECONDS)


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except Timeout:
        raise CannotStore(
            "Another program is changing the prepared announcements. Try again when it has finished."
        ) from None
    except OSError as error:
        raise CannotStore(
            f"The prepared announcements cannot be written ({error.strerror}). "
            "Free some space, or make the data folder writable."
        ) from error
