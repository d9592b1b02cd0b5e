"""Taking turns with other processes at a folder of the household's."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import PlainError

LOCK_FILE = ".lock"
LONGEST_WAIT_SECONDS = 3


@contextmanager
def changing(folder: Path) -> Iterator[None]:
    # A signal interrupts only the main thread. Any other would keep the server from ending, so it gives up.
    is_main = threading.current_thread() is threading.main_thread()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / LOCK_FILE, timeout=-1 if is_main else LONGEST_WAIT_SECONDS):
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
