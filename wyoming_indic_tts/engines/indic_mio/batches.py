"""What a batch costs on this machine, and how large one may be."""

import time

import numpy as np

from .backend import Floats, LanguageModel
from .tokens import FIRST_SPEECH_ID


def measure_marginal_cost(model: LanguageModel) -> float:
    """What one more sequence adds to a step, as a share of a step for one."""

    def seconds(size: int) -> float:
        # Processor time, since on a busy machine the clock mostly measures the wait for a core.
        began = time.process_time()
        _first_step(model, size)
        return time.process_time() - began

    if (most := model.most_sequences) == 1:
        return 1.0
    # The first step after loading is slower than the rest.
    alone = min(seconds(1), seconds(1))
    return float(np.clip((seconds(most) / max(alone, 1e-6) - 1) / (most - 1), 0, 1))


def largest_exact_batch(model: LanguageModel) -> int:
    """Count the sequences that can share a step and still get the logits that each gets alone.

    The runtime picks its 4-bit kernels by the CPU and the number of rows. Where two round differently, a
    phrase would be drawn differently according to its company.
    """
    most = model.most_sequences
    alone = np.array([model.prefill([FIRST_SPEECH_ID + row]) for row in range(most)])
    model.release(0)
    differing = (size for size in range(2, most + 1) if (_first_step(model, size) != alone[:size]).any())
    return next(differing, most + 1) - 1


def _first_step(model: LanguageModel, size: int) -> Floats:
    """Each row has its own token, because a later rounding can hide a difference for any one of them."""
    logits = model.step_together({row: FIRST_SPEECH_ID + row for row in range(size)})
    for row in range(size):
        model.release(row)
    return logits
