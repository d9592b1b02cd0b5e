"""Keeping one engine's worker on the phrases that its lane wants, for as long as it holds any."""

import asyncio
import itertools
import logging
from collections.abc import Callable, Mapping

from ...engines.base import Provider
from ...errors import EngineError, PlainError
from ...messages import Message
from . import messages as m
from .pool import Pool
from .process import Worker, WorkerStopped
from .synthesis import Synthesis

_LOGGER = logging.getLogger(__name__)
_NUMBERS = itertools.count()


class Dispatcher:
    """It ends with its worker. The lane then gives what is unfinished to a new one."""

    def __init__(self, provider: Provider, pool: Pool, on_end: Callable[[Synthesis], None]) -> None:
        self._is_loading = True
        self.marginal_cost = 1.0
        self._on_end = on_end
        self._worker: Worker | None = None
        self._wanted: Mapping[Synthesis, m.Need] = {}
        self._is_idle_work = False
        self._held: dict[int, Synthesis] = {}
        self._cancelled: set[int] = set()
        self._plan = m.Plan(())
        self._running: list[Synthesis] = []
        self.task = asyncio.create_task(self._run(provider, pool))

    def follow(self, wanted: Mapping[Synthesis, m.Need], is_idle_work: bool = False) -> None:
        """Work on these, the most pressing first. Any other is paused, or cancelled if it is over."""
        self._wanted, self._is_idle_work = wanted, is_idle_work
        if not (worker := self._worker):
            return
        numbers = {synthesis: number for number, synthesis in self._held.items()}
        for synthesis, number in numbers.items():
            if synthesis.is_over and number not in self._cancelled:
                self._cancelled.add(number)
                worker.send(m.Cancel(number))
        turns = []
        for synthesis, need in wanted.items():
            if not synthesis.is_over:
                if synthesis not in numbers:
                    numbers[synthesis] = number = next(_NUMBERS)
                    self._held[number] = synthesis
                    worker.send(m.Speak(number, synthesis.phrase))
                turns.append((numbers[synthesis], need))
        if (plan := m.Plan(tuple(turns), is_idle_work)) != self._plan:
            self._plan = plan
            worker.send(plan)

    def give_up_loading(self) -> None:
        if self._is_loading and not self.task.cancelling():
            self.task.cancel()

    async def _run(self, provider: Provider, pool: Pool) -> None:
        try:
            with pool.using(provider, is_paused=lambda: not self._wanted):
                worker = await pool.loaded(provider)
                self._is_loading = False
                await self._serve(worker)
        except WorkerStopped:
            pass
        except PlainError as error:
            self._blame(error)
        except Exception:
            _LOGGER.exception("A phrase failed unexpectedly")
            self._blame(
                EngineError(
                    Message("worker.phrase_failed", "A phrase failed unexpectedly. See the server's log.")
                )
            )
        for synthesis in self._held.values():
            synthesis.restart()

    async def _serve(self, worker: Worker) -> None:
        self._worker = worker
        try:
            self.follow(self._wanted, self._is_idle_work)
            while self._held:
                self._handle(await worker.receive(self._should_be_working))
        finally:
            self._worker = None
            if self._held:
                await worker.stop()

    def _should_be_working(self) -> bool:
        return bool(self._plan.turns or self._running or self._cancelled)

    def _handle(self, message: m.Message) -> None:
        match message:
            case m.Running(numbers, marginal_cost):
                self.marginal_cost = marginal_cost
                for synthesis in self._running:
                    synthesis.pause()
                self._running = [self._held[number] for number in numbers]
                for synthesis in self._running:
                    need = self._wanted.get(synthesis)
                    synthesis.resume(len(numbers), bool(need and need.chunks_from == 0 and need.is_first))
            case m.Chunk(number, samples):
                self._settle(self._held[number], lambda synthesis: synthesis.add_chunk(samples))
            case m.ChunksWithdrawn(number):
                self._held[number].withdraw_chunks()
            case m.Ended(number, audio, error):
                ended = self._held.pop(number)
                self._cancelled.discard(number)
                self._running = [synthesis for synthesis in self._running if synthesis is not ended]
                if error:
                    self._settle(ended, lambda synthesis: synthesis.fail(error))
                elif audio is not None:
                    self._settle(ended, lambda synthesis: synthesis.complete(audio))

    def _settle(self, synthesis: Synthesis, change: Callable[[Synthesis], None]) -> None:
        if not synthesis.is_over:
            change(synthesis)
            if synthesis.is_over:
                self._on_end(synthesis)

    def _blame(self, error: PlainError) -> None:
        """A failed load fails all that waited for it, and a lost worker only the phrase that it was on."""
        if len(self._running) > 1:
            for synthesis in self._running:
                synthesis.must_run_alone = True
            return
        waiting = list(self._wanted)
        for synthesis in waiting if self._is_loading else self._running or waiting[:1]:
            self._settle(synthesis, lambda synthesis: synthesis.fail(error))
