"""Taking turns with other processes at a folder of the household's."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import PlainError
from ..messages import Message

LOCK_FILE = ".lock"
CHANGED_FILE = ".changed"  # its stamp tells a server to read the folder again now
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
                with suppress(OSError):  # the next scan finds the change all the same
                    (folder / CHANGED_FILE).touch()
    except Timeout:
        raise PlainError(
            Message(
                "voices.locked",
                "Another program is changing the {what}. Try again in a moment.",
                what=folder.name,
            )
        ) from None
    except OSError as error:
        raise PlainError(
            Message(
                "voices.unwritable",
                "The {what} cannot be changed: {cause}. Check the data folder's free space and permissions.",
                what=folder.name,
                cause=error.strerror,
            )
        ) from None
