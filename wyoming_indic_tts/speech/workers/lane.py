"""A queue of phrases that compute one at a time.

A request has one phrase here at most and joins the back for its next, which is how clients take turns.
"""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from ...errors import EngineError, PlainError
from ..cache import PhraseCache
from . import messages as m
from .job import Job
from .pool import Pool
from .process import Worker

_LOGGER = logging.getLogger(__name__)


class Postponed(EngineError):
    """Work done in idle time gave way to a request."""


class Lane:
    def __init__(self, pool: Pool, cache: PhraseCache) -> None:
        self._pool = pool
        self._cache = cache
        self._waiting: deque[Job] = deque()
        self._current: Job | None = None
        self._speaking: Worker | None = None
        self._work_arrived = asyncio.Event()

    @property
    def listeners(self) -> int:
        return sum(job.listeners for job in self._jobs() if job.is_urgent and not job.is_over)

    def in_flight(self, key: str) -> Job | None:
        return next((job for job in self._jobs() if job.key == key and not job.error), None)

    def seconds_until_sound(self, job: Job) -> float:
        jobs = self._jobs()
        ahead = jobs[: jobs.index(job)] if job in jobs else jobs
        queued = sum(other.seconds_left() for other in ahead if other.is_urgent and not other.is_over)
        return queued + job.seconds_left(until_sound=True)

    @contextmanager
    def attending(self, job: Job, urgent: bool) -> Iterator[None]:
        """Keep `job` in the lane; it is cancelled when its last listener leaves."""
        job.listeners += 1
        job.is_urgent |= urgent
        if job not in self._jobs():
            self._waiting.append(job)
            self._work_arrived.set()
        if urgent:
            for idle_work in [other for other in self._jobs() if not other.is_urgent]:
                self._drop(idle_work)
        try:
            yield
        finally:
            job.listeners -= 1
            if not job.listeners:
                self._drop(job)

    async def run(self) -> None:
        while True:
            while not self._waiting:
                self._work_arrived.clear()
                await self._work_arrived.wait()
            self._current = job = self._waiting.popleft()
            self._pool.in_use.add(job.provider.name)
            try:
                await self._compute(job)
            except PlainError as error:
                job.fail(error)
            except Exception:
                _LOGGER.exception("A phrase failed unexpectedly")
                job.fail(EngineError("A phrase failed unexpectedly. See the server's log."))
                if self._speaking:
                    await self._speaking.stop()
            finally:
                self._pool.in_use.discard(job.provider.name)
                self._current = self._speaking = None

    async def _compute(self, job: Job) -> None:
        worker = await self._pool.loaded(job.provider)
        if job.is_over:
            return

        def hear(result: m.Result) -> None:
            if isinstance(result, m.Audio):
                job.add(result.samples)
                if job.error:
                    worker.cancel()

        job.began, self._speaking = time.monotonic(), worker
        await worker.run(m.Speak(job.phrase), hear)
        self._speaking = None
        job.complete()
        # A cancelled engine returns normally, and its half phrase would be replayed for ever.
        if job.key and not job.error:
            await asyncio.to_thread(self._cache.store, job.key, job.pcm)

    def _jobs(self) -> list[Job]:
        return [self._current, *self._waiting] if self._current else list(self._waiting)

    def _drop(self, job: Job) -> None:
        if job.is_over:
            return
        job.fail(Postponed("This phrase gave way to a more urgent one."))
        if job in self._waiting:
            self._waiting.remove(job)
        elif job is self._current and self._speaking:
            self._speaking.cancel()
