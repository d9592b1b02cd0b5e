"""Running a plain `Engine` step by step, so that its phrases can be paused and resumed."""

import threading
from collections.abc import Sequence

import numpy as np

from ...audio.pcm import Samples
from ...engines.speaking import Engine, Utterance


class _Speaking:
    """A call of `speak` on a thread of its own, which runs only while the caller of `step` waits for it."""

    def __init__(self, engine: Engine, utterance: Utterance) -> None:
        self._engine = engine
        self._utterance = utterance
        self._is_cancelled = False
        self._may_run = threading.Semaphore(0)
        self._has_stopped = threading.Semaphore(0)
        threading.Thread(target=self._run, daemon=True).start()

    def step(self) -> None:
        self._may_run.release()
        self._has_stopped.acquire()

    def cancel(self) -> None:
        self._is_cancelled = True
        while not self._utterance.is_over:
            self.step()

    def is_set(self) -> bool:
        self._has_stopped.release()
        self._may_run.acquire()
        return self._is_cancelled

    def _run(self) -> None:
        utterance, sent = self._utterance, 0
        pieces: list[Samples] = []
        self._may_run.acquire()
        try:
            for piece in self._engine.speak(utterance.phrase, self):
                pieces.append(piece)
                if utterance.wants_chunks:
                    utterance.chunks.append(np.concatenate(pieces[sent:]))
                    sent = len(pieces)
                if self.is_set():
                    break
            utterance.audio = np.concatenate([np.zeros(0, np.float32), *pieces], dtype=np.float32)
        except Exception as error:
            utterance.error = error
        finally:
            self._has_stopped.release()


class OneAtATime:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._speaking: dict[Utterance, _Speaking] = {}

    def calibrate(self) -> None:
        pass

    def begin(self, utterance: Utterance) -> None:
        pass  # a thread is started only for a phrase that runs

    def step(self, batch: Sequence[Utterance]) -> None:
        (utterance,) = batch
        if utterance not in self._speaking:
            self._speaking[utterance] = _Speaking(self._engine, utterance)
        self._speaking[utterance].step()

    def forget(self, utterance: Utterance) -> None:
        if speaking := self._speaking.pop(utterance, None):
            speaking.cancel()

    def most_together(self, utterances: Sequence[Utterance]) -> int:
        return 1

    def marginal_cost(self) -> float:
        return 1.0
