"""Inside a worker: following the server's plan, one model step at a time."""

import time
from collections.abc import Callable

from ...engines.speaking import BatchingEngine, Engine, Utterance
from ...errors import PlainError
from . import messages as m
from .batching import batch_size
from .one_at_a_time import OneAtATime

# The batch is chosen whenever the plan changes, and this often besides, as the phrases grow and time passes.
STEPS_BETWEEN_CHOICES = 8


class Scheduler:
    def __init__(
        self, engine: Engine, send: Callable[[m.Message], None], explain: Callable[[Exception], PlainError]
    ) -> None:
        self._engine: BatchingEngine = engine if isinstance(engine, BatchingEngine) else OneAtATime(engine)
        self._engine.calibrate()
        self._send = send
        self._explain = explain
        self._utterances: dict[int, Utterance] = {}
        self._plan: dict[int, m.Need] = {}
        self._batch: dict[int, Utterance] = {}
        self._steps_until_choice = 0
        self._withdrawn: set[int] = set()
        self._is_paused = False
        self.is_idle_work = False

    def obey(self, instruction: m.Instruction) -> None:
        self._steps_until_choice = 0
        match instruction:
            case m.Speak(number, phrase):
                self._utterances[number] = utterance = Utterance(phrase)
                try:
                    self._engine.begin(utterance)
                except Exception as error:
                    utterance.error = error
                self._report(number, utterance)
            case m.Plan(turns, is_idle_work):
                self.is_idle_work = is_idle_work
                self._plan = {number: need for number, need in turns if number in self._utterances}
            case m.Cancel(number) if number in self._utterances:
                self._end(m.Ended(number))

    def pause(self) -> None:
        """Tell the server that no step follows at once, so that a rest does not count as slowness."""
        if self._batch and not self._is_paused:
            self._is_paused, self._steps_until_choice = True, 0
            self._send(m.Running((), self._engine.marginal_cost()))

    def step(self) -> bool:
        """Do one model step, or return False if the plan holds nothing."""
        if self._steps_until_choice <= 0:
            self._choose()
        if not self._batch:
            return False
        self._steps_until_choice -= 1
        try:
            self._engine.step(list(self._batch.values()))
        except Exception as error:
            for utterance in self._batch.values():
                utterance.error = error
        for number, utterance in list(self._batch.items()):
            self._report(number, utterance)
        return True

    def _choose(self) -> None:
        planned = {number: self._utterances[number] for number in self._plan}
        needs, now = list(self._plan.values()), time.monotonic()
        most = self._engine.most_together(list(planned.values())) if planned else 0
        batch = dict(list(planned.items())[: batch_size(needs, most, len(self._batch))])
        for utterance, need in zip(batch.values(), needs, strict=False):
            utterance.wants_chunks |= now >= need.chunks_from
        if batch.keys() != self._batch.keys() or self._is_paused:
            self._send(m.Running(tuple(batch), self._engine.marginal_cost()))
        self._is_paused = False
        self._batch, self._steps_until_choice = batch, STEPS_BETWEEN_CHOICES

    def _report(self, number: int, utterance: Utterance) -> None:
        while utterance.chunks:
            self._send(m.Chunk(number, utterance.chunks.pop(0)))
        if utterance.chunks_are_void and number not in self._withdrawn:
            self._withdrawn.add(number)
            self._send(m.ChunksWithdrawn(number))
        if utterance.is_over:
            error = self._explain(utterance.error) if utterance.error else None
            self._end(m.Ended(number, utterance.audio, error))

    def _end(self, ended: m.Ended) -> None:
        self._plan.pop(ended.number, None)
        self._batch.pop(ended.number, None)
        self._withdrawn.discard(ended.number)
        self._steps_until_choice = 0
        self._engine.forget(self._utterances.pop(ended.number))
        self._send(ended)
