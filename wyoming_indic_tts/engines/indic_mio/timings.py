"""How long Indic-Mio's work takes on this machine: measured when it loads, and followed while it speaks."""

import time
from collections.abc import Sequence

import numpy as np

from .backend import LanguageModel
from .tokens import FIRST_SPEECH_ID

CODES_PER_CHARACTER = 2.1
# Decoding a code takes about this share of the arithmetic of reading an id.
_DECODING_SHARE = 0.25
_STEPS_AFTER_A_CHANGE = 8


def measure_batches(model: LanguageModel) -> list[float]:
    """The time of a step for 1, 2, ... sequences, for as long as their logits equal those of one alone.

    The runtime picks its kernels by the CPU and the number of rows. Where two kernels round differently, as
    those for 4 bits do, a phrase would be drawn differently according to its company. Each row has its own
    token, because a later rounding can hide the difference for any one of them.
    """
    tokens = range(FIRST_SPEECH_ID, FIRST_SPEECH_ID + model.most_sequences)
    alone = np.array([model.prefill([token], 0) for token in tokens])
    model.release(0)
    seconds: list[float] = []
    for size in range(1, model.most_sequences + 1):
        began = time.perf_counter()
        logits = model.step_together(dict(enumerate(tokens[:size])))
        elapsed = time.perf_counter() - began
        for sequence in range(size):
            model.release(sequence)
        if size > 1 and (logits != alone[:size]).any():
            break
        seconds.append(elapsed)
    return seconds


class Timings:
    def __init__(self, step_seconds: Sequence[float]) -> None:
        self._steps = np.array(step_seconds)
        self.seconds_per_id = step_seconds[-1] / len(step_seconds)
        self.seconds_per_code_decoded = _DECODING_SHARE * self.seconds_per_id
        self.codes_per_character = CODES_PER_CHARACTER
        self._size = self._steps_at_size = 0

    @property
    def step_seconds(self) -> list[float]:
        """For a batch of 1, 2, ... One slow measurement must not make a larger batch look the quicker."""
        return list(map(float, np.minimum.accumulate(self._steps[::-1])[::-1]))

    def note_step(self, size: int, seconds: float) -> None:
        """Just after the batch has changed, a surprise is put down to its size, and later to the machine's load."""
        self._steps_at_size = self._steps_at_size + 1 if size == self._size else 0
        self._size = size
        surprise = seconds / self._steps[size - 1]
        if self._steps_at_size > _STEPS_AFTER_A_CHANGE or size == 1:
            self._steps *= surprise**0.1
        elif self._steps_at_size:  # the first one also moves keys and values
            self._steps[size - 1] *= surprise**0.2

    def note_prompt(self, ids: int, seconds: float) -> None:
        self.seconds_per_id += 0.3 * (seconds / ids - self.seconds_per_id)

    def note_take(self, characters: int, codes: int, decoding_seconds: float) -> None:
        self.seconds_per_code_decoded += 0.3 * (decoding_seconds / codes - self.seconds_per_code_decoded)
        # A word or two has more silence than speech, and so says little.
        weight = min(characters / 400, 0.2)
        self.codes_per_character += weight * (codes / max(characters, 1) - self.codes_per_character)
