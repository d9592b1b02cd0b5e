"""Keeping a household's recordings and words from the machine's other users."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_OTHERS = stat.S_IRWXG | stat.S_IRWXO
# Named one by one, since the data folder may be one that holds other programs' files too.
PRIVATE_ENTRIES = (
    "built",
    "cache",
    "prepared",
    "sounds",
    "variants",
    "voices",
    "pronunciations.txt",
    ".pronunciations.txt.last-good",
)


_first_mask: int | None = None


def keep_private(data_dir: Path) -> None:
    """Make private whatever this process and its children create, and what the data folder already holds."""
    global _first_mask
    mask = os.umask(_OTHERS)
    if _first_mask is None:
        _first_mask = mask
    for name in PRIVATE_ENTRIES:
        _close(data_dir / name)


@contextmanager
def usual_permissions() -> Iterator[None]:
    """Create files as any program would: for a file that the user names, and for the public models.

    The mask belongs to the whole process, so this is not for the server's.
    """
    mask = os.umask(0o022 if _first_mask is None else _first_mask)
    try:
        yield
    finally:
        os.umask(mask)


def _close(path: Path) -> None:
    # A read-only folder still speaks, and one that is another user's is theirs to change.
    with suppress(OSError):
        status = path.lstat()
        is_folder = stat.S_ISDIR(status.st_mode)
        # A link of either kind leads to something outside the data folder.
        is_own = is_folder or (stat.S_ISREG(status.st_mode) and status.st_nlink == 1)
        if is_own and status.st_mode & _OTHERS:
            for inner in path.iterdir() if is_folder else ():
                _close(inner)
            # Last, because a folder that is closed is not looked into again.
            path.chmod(stat.S_IMODE(status.st_mode) & ~_OTHERS)
