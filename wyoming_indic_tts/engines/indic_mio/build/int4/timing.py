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

import numpy as np
from numpy.typing import NDArray

from .....messages import Message
from .....progress import Progress
from ....onnx.int8_product import Int8Matrix, round_to_int8
from ...checkpoint import Checkpoint, MatrixName
from ...lm_session import OnnxLanguageModel
from ..graph_writer import Matrix
from ..lm_builder import build_language_model
from ..quantise import SMALLEST_BLOCK, Int4Matrix

TASK = Message("mio.timing", "Timing the language model's forms")
BLOCKS = (32, 64, 128)
_LEAST_GAIN_OF_A_LARGER_BLOCK = 1.05

_PART = 4
_PROMPT, _ROUNDS, _TIMINGS = 64, 20, 3


def time_int4(
    checkpoint: Checkpoint,
    head_rows: NDArray[np.integer],
    threads: int,
    progress: Progress,
    scratch: Path | None = None,
) -> dict[int, float]:
    """For each block that fits the model, the time of an int8 step over that of an int4 step."""
    config = checkpoint.config
    widths = (config.hidden, config.feed_forward, config.heads * config.head_size)
    blocks = [block for block in BLOCKS if block == SMALLEST_BLOCK or not any(w % block for w in widths)]
    part, rows = copy(checkpoint), head_rows[: len(head_rows) // _PART]
    part.config = replace(config, layers=max(config.layers // _PART, min(config.layers, 2)))

    def model(int4_block: int | None) -> OnnxLanguageModel:
        def matrix(layer: int, name: MatrixName) -> Matrix:
            # About one layer in seven keeps eight bits in the fitted model too.
            return int4_matrix(name, int4_block) if int4_block and layer else int8_matrix(name)

        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            build_language_model(part, Path(folder), rows, "int8", matrices=matrix)
            return OnnxLanguageModel(part, Path(folder), threads)

    @cache
    def int8_matrix(name: MatrixName) -> Int8Matrix:
        return round_to_int8(checkpoint.matrix(0, name))

    @cache
    def int4_matrix(name: MatrixName, block: int) -> Int4Matrix:
        outputs, inputs = int8_matrix(name).levels.shape
        shape = (outputs, -(-inputs // block), block // 2)
        packed = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
        return Int4Matrix(block, packed, np.full(shape[:2], 0.003, np.float32))

    progress(TASK, 0, 1)
    models = [model(block) for block in (None, *blocks)]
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
