"""Timing int4 against int8 on this CPU. Which block is the fastest differs between CPUs.

A quarter of the model stands for the whole, in the product's own graph. Speed does not depend on the
weights' values, so they are random and nothing has to be fitted first.
"""

import tempfile
import time
from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....progress import Progress
from ..checkpoint import Checkpoint, MatrixName
from ..lm_builder import build_language_model
from ..lm_session import OnnxLanguageModel
from ..quantise import SMALLEST_BLOCK, Quantised

TASK = "Timing the language model's forms"
BLOCKS = (32, 64, 128)
# Less than this is within the noise of a short timing, and not worth a loss of fidelity.
LEAST_GAIN = 1.15
_LEAST_GAIN_OF_A_LARGER_BLOCK = 1.05

_PART = 4
_PROMPT, _ROUNDS, _TIMINGS = 64, 20, 3


def time_int4(
    checkpoint: Checkpoint,
    scratch: Path,
    head_rows: NDArray[np.integer],
    int8_block: int,
    threads: int,
    progress: Progress,
) -> dict[int, float]:
    """For each block that fits the model, the time of an int8 step over that of an int4 step."""
    config = checkpoint.config
    widths = (config.hidden, config.feed_forward, config.heads * config.head_size)
    blocks = [block for block in BLOCKS if block == SMALLEST_BLOCK or not any(w % block for w in widths)]
    part = copy(checkpoint)
    part.config = replace(config, layers=max(config.layers // _PART, min(config.layers, 2)))

    def model(folder: Path, int4_block: int | None) -> OnnxLanguageModel:
        def matrix(layer: int, name: MatrixName) -> Quantised:
            if int4_block is None:
                return random_matrix(name, 8, int8_block)
            # About one layer in seven keeps eight bits in the fitted model too.
            return random_matrix(name, 4, int4_block) if layer else random_matrix(name, 8, SMALLEST_BLOCK)

        build_language_model(part, folder, head_rows[: len(head_rows) // _PART], "int8", matrices=matrix)
        return OnnxLanguageModel(part, folder, threads)

    @cache
    def random_matrix(name: MatrixName, bits: int, block: int) -> Quantised:
        outputs, inputs = checkpoint.matrix(0, name).shape
        shape = (outputs, -(-inputs // block), block * bits // 8)
        packed = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
        return Quantised(bits, block, packed, np.full(shape[:2], 0.05 / 2**bits, np.float32))

    progress(TASK, 0, 1)
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        models = [model(Path(folder, str(block)), block) for block in (None, *blocks)]
        seconds = np.array([_step_seconds(models) for _ in range(_TIMINGS)])
    progress(TASK, 1, 1)
    # A gain counts only if every timing shows it.
    return dict(zip(blocks, (seconds[:, :1] / seconds[:, 1:]).min(axis=0).tolist(), strict=True))


def _step_seconds(models: list[OnnxLanguageModel]) -> list[float]:
    """Processor time, since on a busy machine the clock mostly measures the wait for a core.

    The models take turns, so that they bear the same load, and push each other's weights out of the cache.
    """
    for model in models:
        model.prefill(range(_PROMPT))
    seconds = np.empty((_ROUNDS, len(models)))
    for turn, number in np.ndindex(seconds.shape):
        start = time.process_time()
        models[number].step(turn)
        seconds[turn, number] = time.process_time() - start
    typical: list[float] = np.median(seconds, axis=0).tolist()
    return typical


def blocks_to_try(gains: Mapping[int, float]) -> list[int]:
    """The fastest first. A larger block is less exact, so it must be clearly faster than every smaller one."""
    order: list[int] = []
    for block in sorted(gains):
        if not order or gains[block] >= _LEAST_GAIN_OF_A_LARGER_BLOCK * gains[order[0]]:
            order.insert(0, block)
    return order


def speed_record(gain: float) -> dict[str, Any]:
    return {"int4_gain": round(gain, 2), "int4_is_faster": gain >= LEAST_GAIN}
