"""Inside a worker: following the server's plan, one model step at a time."""

from collections.abc import Callable

from ...engines.speaking import BatchingEngine, Engine, Utterance
from ...errors import PlainError
from . import messages as m
from .one_at_a_time import OneAtATime


class Scheduler:
    def __init__(
        self, engine: Engine, send: Callable[[m.Message], None], explain: Callable[[Exception], PlainError]
    ) -> None:
        self._engine: BatchingEngine = engine if isinstance(engine, BatchingEngine) else OneAtATime(engine)
        self._send = send
        self._explain = explain
        self._utterances: dict[int, Utterance] = {}
        self._plan: dict[int, m.Need] = {}
        self._running: list[int] = []

    def obey(self, instruction: m.Instruction) -> None:
        match instruction:
            case m.Speak(number, phrase):
                self._utterances[number] = Utterance(phrase)
            case m.Plan(turns):
                self._plan = {number: need for number, need in turns if number in self._utterances}
            case m.Cancel(number) if number in self._utterances:
                self._end(m.Ended(number))

    def step(self) -> bool:
        """Do one model step, or return False if the plan holds nothing."""
        batch = {number: self._utterances[number] for number in list(self._plan)[:1]}
        if set(batch) != set(self._running):
            self._running = list(batch)
            self._send(m.Running(tuple(batch)))
        if not batch:
            return False
        for number, utterance in batch.items():
            utterance.wants_chunks |= self._plan[number].may_stream
        try:
            self._engine.step(list(batch.values()))
        except Exception as error:
            for utterance in batch.values():
                utterance.error = error
        for number, utterance in batch.items():
            self._report(number, utterance)
        return True

    def _report(self, number: int, utterance: Utterance) -> None:
        while utterance.chunks:
            self._send(m.Chunk(number, utterance.chunks.pop(0)))
        if utterance.is_over:
            error = self._explain(utterance.error) if utterance.error else None
            self._end(m.Ended(number, utterance.audio, error))

    def _end(self, ended: m.Ended) -> None:
        self._plan.pop(ended.number, None)
        self._running = [number for number in self._running if number != ended.number]
        self._engine.forget(self._utterances.pop(ended.number))
        self._send(ended)
