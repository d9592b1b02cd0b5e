"""Inside a worker: following the server's plan, one model step at a time."""

import time
from collections.abc import Callable

from ...engines.speaking import BatchingEngine, Engine, Utterance
from ...errors import PlainError
from . import messages as m
from .batching import batch_size, finishing_times
from .one_at_a_time import OneAtATime

# The batch is chosen whenever the plan changes, and this often besides, as the forecast does.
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
            case m.Plan(turns):
                self._plan = {number: need for number, need in turns if number in self._utterances}
            case m.Cancel(number) if number in self._utterances:
                self._end(m.Ended(number))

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
        forecast = self._engine.forecast(list(planned.values())) if planned else None
        size = batch_size(needs, forecast, len(self._batch), now) if forecast else 1
        batch = dict(list(planned.items())[:size])
        times = finishing_times(forecast, size) if forecast else [float("inf")] * size
        for utterance, need, seconds in zip(batch.values(), needs, times, strict=False):
            # Chunks cost time and are inexact, so a phrase that will be whole when it is needed has none.
            utterance.wants_chunks |= need.may_stream and now + seconds > (need.needed_at or now)
        if batch.keys() != self._batch.keys():
            self._send(m.Running(tuple(batch), forecast.marginal_cost if forecast else 1.0))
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
