"""Taking turns with other processes at a folder of the household's."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import PlainError

LOCK_FILE = ".lock"
# A change holds the lock for milliseconds, and a thread that waited for ever would keep the server from ending.
LONGEST_WAIT_SECONDS = 4


@contextmanager
def changing(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / LOCK_FILE, timeout=LONGEST_WAIT_SECONDS):
            try:
                yield
            finally:
                os.utime(folder)  # the one stamp at which every reader looks every time
    except Timeout:
        raise PlainError(f"Another program is changing the {folder.name}. Try again in a moment.") from None
    except OSError as error:
        raise PlainError(
            f"The {folder.name} cannot be changed: {error.strerror}. "
            "Check the data folder's free space and permissions."
        ) from None
