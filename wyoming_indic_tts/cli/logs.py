import errno
import logging
import math
import time

from .. import __name__ as package

QUIET_SECONDS = 3600


class _OutOfDescriptors(logging.Filter):
    """Everything fails when no file can be opened, and asyncio reports it hundreds of times a second."""

    def __init__(self) -> None:
        super().__init__()
        self._reported_at = -math.inf

    def filter(self, record: logging.LogRecord) -> bool:
        error = record.exc_info[1] if record.exc_info else None
        if not isinstance(error, OSError) or error.errno not in (errno.EMFILE, errno.ENFILE):
            return True
        if time.monotonic() - self._reported_at < QUIET_SECONDS:
            return False
        self._reported_at = time.monotonic()
        record.msg = (
            "Too many files are open, so new connections wait. Close idle clients or raise `ulimit -n`."
        )
        record.args = record.exc_info = None
        return True


def configure_logging(debug: bool) -> None:
    handler = logging.StreamHandler()
    handler.addFilter(_OutOfDescriptors())
    # Libraries stay at warnings even with --debug: theirs would bury ours.
    logging.basicConfig(
        level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s", handlers=[handler]
    )
    logging.getLogger(package).setLevel(logging.DEBUG if debug else logging.INFO)
