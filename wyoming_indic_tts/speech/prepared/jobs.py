"""Work in progress on announcements and templates, which goes on whether or not anybody waits for it."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass, field

from ...errors import EngineError, ModelError, PlainError
from .record import Announcement
from .takes import Withdrawn

_LOGGER = logging.getLogger(__name__)

RETRY_SECONDS = 600


@dataclass
class Status:
    """What is happening to one announcement or template, and what came of the last attempt."""

    tasks: set[asyncio.Task[Announcement]] = field(default_factory=set)
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    retakes: int = 0  # asked for, and not yet over
    is_same_take: bool = False  # another take came out as the very same audio
    was_retake: bool = False
    problem: str | None = None
    lacked_models: bool = False  # which is then the problem
    retry_at: float = 0.0
    # When the work on a template began, and how many variants it lacked then.
    began: tuple[float, int] | None = None

    def seconds_left(self, lacking: int) -> float | None:
        if self.began is None or lacking >= self.began[1]:
            return None
        return (time.monotonic() - self.began[0]) / (self.began[1] - lacking) * lacking


class Jobs:
    def __init__(self) -> None:
        self.changes = 0  # counts whatever may make more work due
        self._statuses: dict[str, Status] = {}

    def status(self, record_id: str) -> Status:
        return self._statuses.get(record_id) or Status()

    def start(
        self, record_id: str, work: Callable[[Status], Awaitable[Announcement]], is_retake: bool = False
    ) -> asyncio.Task[Announcement]:
        """Jobs for one record run one after another."""
        status = self._statuses.setdefault(record_id, Status())

        async def run() -> Announcement:
            async with status.turn:
                status.problem, status.is_same_take, status.was_retake = None, False, is_retake
                try:
                    return await work(status)
                except Withdrawn:
                    raise
                except PlainError as error:
                    failure = error
                except Exception:
                    _LOGGER.exception("Preparing an announcement failed unexpectedly")
                    failure = EngineError("Preparing it failed unexpectedly. See the server's log.")
                status.problem, status.retry_at = str(failure), time.monotonic() + RETRY_SECONDS
                status.lacked_models = isinstance(failure, ModelError)
                raise failure

        def end(task: asyncio.Task[Announcement]) -> None:
            status.tasks.discard(task)
            status.retakes -= is_retake
            self.changes += 1
            if not task.cancelled():
                task.exception()  # it is in `status`, and there may be nobody to wait for it

        task = asyncio.create_task(run())
        status.tasks.add(task)
        status.retakes += is_retake
        task.add_done_callback(end)
        return task

    @staticmethod
    async def result(task: asyncio.Task[Announcement]) -> Announcement:
        """Wait for a job. Giving up the wait does not stop it: a phone whose screen locks drops its request."""
        await asyncio.wait([task])
        if task.cancelled():
            raise Withdrawn
        return task.result()

    def allow_retries(self) -> None:
        self.changes += 1
        for status in self._statuses.values():
            status.retry_at = 0.0

    async def stop(self, record_ids: Collection[str] | None = None) -> None:
        """Stop the jobs of these records and their variants, or of all, and forget what came of them."""
        ids = [each for each in self._statuses if record_ids is None or each.partition("/")[0] in record_ids]
        tasks = [task for each in ids for task in self._statuses.pop(each).tasks]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
