"""The order in which phrases get the CPU, among engines that cannot run side by side.

A higher priority goes first, and pauses a lower one at its next model step. Within a priority, phrases that
somebody is waiting for go in the order in which they are needed, which is how clients take turns. Work ahead
comes last. The worker then chooses how many phrases from the top of this order share its steps.
"""

import asyncio
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import takewhile

from ...errors import EngineError
from ...messages import Message
from . import messages as m
from .dispatcher import Dispatcher
from .job import LAST_MOMENT_SECONDS, Job, Rank
from .pool import Pool
from .priority import Priority
from .synthesis import Synthesis

USUAL_BATCH = 8
# Enough to fill a batch, and to refill it without waiting for the next plan.
LONGEST_PLAN = 2 * USUAL_BATCH
# A take's length is only guessed, and a gap costs more than chunks do.
TIME_MARGIN = 1.15


class Lane:
    def __init__(self, pool: Pool, on_end: Callable[[Synthesis], None]) -> None:
        """`on_end` hears of every phrase that is completed or fails, and of none that is given up."""
        self._pool = pool
        self._on_end = on_end
        self._jobs: dict[Synthesis, list[Job]] = {}
        self._dispatchers: dict[str, Dispatcher] = {}
        self._replanning: asyncio.Handle | None = None
        self._is_closed = False
        pool.foreground.on_change.append(self._replan_soon)

    @property
    def jobs(self) -> list[Job]:
        """Those that are not over."""
        return [job for jobs in self._jobs.values() for job in jobs]

    def find(self, key: str, is_stored: bool) -> Synthesis | None:
        return next((s for s in self._jobs if (s.key, s.is_stored) == (key, is_stored)), None)

    def seconds_until_sound(self, job: Job) -> float:
        return self._seconds_until(job, job.stream, self._in_order())

    def _seconds_until(self, job: Job, streamed: bool, order: list[Synthesis]) -> float:
        own, rank = job.synthesis, job.rank_once_awaited
        if own.is_over:
            return 0.0
        rank = min(rank, self._rank(own))
        alone = seconds = own.seconds_left(streamed)
        dispatcher = self._dispatchers.get(own.provider.name)
        marginal_cost = dispatcher.marginal_cost if dispatcher else 1.0
        before = takewhile(lambda other: self._rank(other) < rank, order)
        for place, other in enumerate(before, 1):
            left = other.seconds_left()
            if marginal_cost < 1 and other.provider is own.provider and self._rank(other)[:2] == rank[:2]:
                # The two share steps. Beyond one batch, this one also waits for the other's steps.
                left = marginal_cost * (min(left, alone) if place < USUAL_BATCH else left)
            seconds += left
        return seconds

    @contextmanager
    def holding(
        self, synthesis: Synthesis, priority: Priority, stream: bool, *, is_wanted_whole: bool = False
    ) -> Iterator[Job]:
        """Keep `synthesis` in the lane. It is cancelled when its last job leaves.

        `is_wanted_whole` says that nobody hears any of its message before all of it is made.
        """
        job = Job(synthesis, priority, stream, is_wanted_whole, self._replan_soon)
        jobs = [] if synthesis.is_over else self._jobs.setdefault(synthesis, [])
        jobs.append(job)
        self._replan_soon()
        try:
            yield job
        finally:
            jobs.remove(job)
            if not jobs and self._jobs.pop(synthesis, None) is not None:
                synthesis.fail(EngineError(Message("worker.unwanted", "Nobody wants this phrase any more.")))
            self._replan_soon()

    def open(self) -> None:
        self._is_closed, self._replanning = False, None

    async def close(self) -> None:
        self._is_closed = True
        self._pool.foreground.note(self, False)
        tasks = [dispatcher.task for dispatcher in self._dispatchers.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        while self._jobs:
            self._jobs.popitem()[0].fail(
                EngineError(Message("worker.shutting_down", "The server is shutting down."))
            )

    def _rank(self, synthesis: Synthesis) -> Rank:
        return min(job.rank for job in self._jobs[synthesis])

    def _in_order(self) -> list[Synthesis]:
        return sorted(self._jobs, key=self._rank)

    def _need(self, synthesis: Synthesis, order: list[Synthesis]) -> m.Need:
        jobs = self._jobs[synthesis]
        first = min(jobs, key=lambda job: job.rank)
        return m.Need(
            is_awaited=first.is_awaited,
            is_wanted_whole=first.is_wanted_whole or first.priority > Priority.LIVE,
            chunks_from=min(self._chunks_from(job, order) for job in jobs),
            is_first=first.is_awaited and first.needed_at is None,
            is_playing=any(job.is_playing for job in jobs),
            must_run_alone=synthesis.must_run_alone,
        )

    def _chunks_from(self, job: Job, order: list[Synthesis]) -> float:
        """Chunks cost time and are inexact, so a phrase that should be whole when it is needed starts without."""
        if not (job.stream and job.is_awaited and job.synthesis.can_stream):
            return math.inf
        if job.needed_at is None:
            return 0
        seconds = self._seconds_until(job, False, order)
        is_in_time = 0 < TIME_MARGIN * seconds < job.needed_at - time.monotonic()
        return job.needed_at - LAST_MOMENT_SECONDS if is_in_time else 0

    def _ended(self, synthesis: Synthesis) -> None:
        del self._jobs[synthesis]
        if speed := synthesis.engine_speed:
            self._pool.speeds[synthesis.provider.name] = speed
        self._on_end(synthesis)
        self._replan_soon()

    def _replan_soon(self, *_: object) -> None:
        # Not at once: a request submits several phrases and listens to one before it lets the loop run.
        if not self._replanning and not self._is_closed:
            self._replanning = asyncio.get_running_loop().call_soon(self._replan)

    def _replan(self) -> None:
        self._replanning = None
        if self._is_closed:
            return
        order, foreground = self._in_order(), self._pool.foreground
        priority, is_large = (
            (self._rank(order[0])[0], order[0].provider.is_large) if order else (Priority.IDLE, False)
        )
        foreground.note(self, not is_large and priority <= Priority.LIVE)
        if is_large and priority == Priority.IDLE and foreground.is_busy:
            order = []
        self._dispatchers = {name: d for name, d in self._dispatchers.items() if not d.task.done()}
        chosen = order[0].provider.name if order else None
        for name, dispatcher in self._dispatchers.items():
            if name != chosen:
                dispatcher.follow({})
                # Two that load at once would each count on the same free memory.
                if chosen and not self._pool.is_loaded(chosen):
                    dispatcher.give_up_loading()
        if chosen:
            self._start(order)

    def _start(self, order: list[Synthesis]) -> None:
        provider, priority = order[0].provider, self._rank(order[0])[0]
        if provider.name not in self._dispatchers:
            self._dispatchers[provider.name] = dispatcher = Dispatcher(provider, self._pool, self._ended)
            dispatcher.task.add_done_callback(self._replan_soon)
        wanted = [s for s in order if s.provider is provider and self._rank(s)[0] == priority]
        needs = {s: self._need(s, order) for s in wanted[:LONGEST_PLAN]}
        self._dispatchers[provider.name].follow(needs, is_idle_work=priority == Priority.IDLE)
