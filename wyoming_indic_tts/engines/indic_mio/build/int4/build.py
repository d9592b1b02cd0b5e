"""The int4 build from end to end: hear int8, choose a block, fit the matrices, write the graph, measure it."""

import shutil
from collections.abc import Sequence
from functools import cache, partial
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .....messages import Message
from .....models.machine import has_fast_integer_kernels
from .....progress import Progress
from ...checkpoint import MATRIX_NAMES, Checkpoint
from ...lm_session import OnnxLanguageModel
from ..distances import kl_divergence
from ..exact import Place, run_exactly
from ..int8 import predictions, prove_int8
from ..lm_builder import build_language_model
from ..material import Ids, Material
from ..quantise import SMALLEST_BLOCK
from .fitting import Fit
from .saved_steps import Arrays, SavedSteps
from .takes import BATCH, generate_together
from .timing import blocks_to_try, time_int4

LARGEST_DIVERGENCE = 0.10  # Kullback-Leibler, in nats a token

_LISTENING = Message("mio.sampling", "Sampling int8 speech to calibrate int4")


def build_int4(
    checkpoint: Checkpoint,
    folder: Path,
    saved_steps: SavedSteps,
    material: Material,
    threads: int,
    progress: Progress,
) -> dict[str, Any]:
    """Write the graph into `folder`, and return what was measured."""
    int8 = saved_steps.folder / "int8"
    heard = saved_steps.once(
        "heard", lambda: _hear(checkpoint, int8, saved_steps, material, threads, progress)
    )
    shutil.rmtree(int8, ignore_errors=True)
    calibration, held_out = _takes(heard, material.calibration), _takes(heard, material.held_out)
    gains = {int(block): gain for block, gain in heard["gains"].tolist()}
    in_float = set(compress(_all_places(checkpoint), heard["in_float"]))
    float_head = (checkpoint.config.layers, "head") in in_float
    expected = heard["predictions"]

    for block in blocks_to_try(gains):
        fit = Fit(checkpoint, saved_steps, block, in_float)
        fit.run(calibration, progress)
        build_language_model(checkpoint, folder, material.head_rows, "int4", progress, fit.matrix, float_head)
        found = predictions(OnnxLanguageModel(checkpoint, folder, threads), material.held_out, held_out)
        divergence = kl_divergence(expected, found)
        if divergence <= LARGEST_DIVERGENCE:
            break
    saved_steps.clear()
    agreement = float(np.mean(expected.argmax(axis=1) == found.argmax(axis=1)))
    return {
        "block": block,
        "gain": round(gains[block], 2),
        "divergences": [divergence],
        "limit": LARGEST_DIVERGENCE,
        "agreement": agreement,
        "positions": len(found),
        "float_share": len(in_float) / len(_all_places(checkpoint)),
    }


def _hear(
    checkpoint: Checkpoint,
    int8: Path,
    saved_steps: SavedSteps,
    material: Material,
    threads: int,
    progress: Progress,
) -> Arrays:
    """What the int8 build teaches, its take of every prompt, and the exact predictions along those held out."""

    def build() -> Arrays:
        proof = prove_int8(checkpoint, int8, material, threads, progress)
        gains = {SMALLEST_BLOCK: 0.0}
        if has_fast_integer_kernels():
            gains = time_int4(checkpoint, material.head_rows, threads, progress, int8)
        in_float = [place in proof.in_float for place in _all_places(checkpoint)]
        return {"gains": np.array([*gains.items()]), "in_float": np.array(in_float)}

    heard: dict[str, NDArray[Any]] = dict(saved_steps.once("int8", build))
    # Prompts of like length end at about the same time.
    prompts = sorted((*material.calibration, *material.held_out), key=len)
    context = len(prompts[-1]) + material.longest_take
    model = cache(lambda: OnnxLanguageModel(checkpoint, int8, threads, context=context, batch=BATCH))

    def takes_of(batch: Sequence[Ids]) -> Arrays:
        takes = generate_together(model(), batch, material)
        return {_key(prompt): np.array(take) for prompt, take in zip(batch, takes, strict=True)}

    for start in range(0, len(prompts), BATCH):
        progress(_LISTENING, start, len(prompts))
        heard.update(saved_steps.once(f"takes-{start}", partial(takes_of, prompts[start : start + BATCH])))
    model.cache_clear()
    progress(_LISTENING, len(prompts), len(prompts))
    held_out = _takes(heard, material.held_out)
    exact = run_exactly(checkpoint, material.held_out, held_out, material.head_rows, progress)
    return heard | {"predictions": exact}


def _all_places(checkpoint: Checkpoint) -> list[Place]:
    count = checkpoint.config.layers
    return [*((layer, name) for layer in range(count) for name in MATRIX_NAMES), (count, "head")]


def _key(prompt: Ids) -> str:
    return " ".join(map(str, prompt))


def _takes(heard: Arrays, prompts: Sequence[Ids]) -> list[list[int]]:
    return [heard[_key(prompt)].tolist() for prompt in prompts]
