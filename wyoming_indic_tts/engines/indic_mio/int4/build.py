"""The int4 build from end to end: hear int8, choose a block, fit the matrices, write the graph, measure it."""

import shutil
from collections.abc import Sequence
from functools import cache, partial
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....progress import Progress
from ..backend import Floats
from ..checkpoint import MATRIX_NAMES, Checkpoint
from ..distances import kl_divergence
from ..exact import Place, run_exactly
from ..int8 import prove_int8
from ..lm_builder import build_language_model
from ..lm_session import OnnxLanguageModel
from ..material import Ids, Material
from .fitting import Fit
from .takes import BATCH, generate_together
from .timing import blocks_to_try, speed_record, time_int4
from .workshop import Arrays, Workshop

LARGEST_DIVERGENCE = 0.10  # Kullback-Leibler, in nats a token

_LISTENING = "Sampling int8 speech to calibrate int4"


def build_int4(
    checkpoint: Checkpoint,
    folder: Path,
    workshop: Workshop,
    material: Material,
    threads: int,
    progress: Progress,
) -> dict[str, Any]:
    """Write the graph into `folder`, and return what was measured."""
    int8 = workshop.folder / "int8"
    heard = workshop.once("heard", lambda: _hear(checkpoint, int8, workshop, material, threads, progress))
    shutil.rmtree(int8, ignore_errors=True)
    calibration, held_out = _takes(heard, material.calibration), _takes(heard, material.held_out)
    gains = {int(block): gain for block, gain in heard["gains"].tolist()}
    in_float = set(compress(_all_places(checkpoint), heard["in_float"]))
    float_head = (checkpoint.config.layers, "head") in in_float
    expected = heard["predictions"]

    for block in blocks_to_try(gains):
        fit = Fit(checkpoint, workshop, block, in_float)
        fit.run(calibration, progress)
        build_language_model(checkpoint, folder, material.head_rows, "int4", progress, fit.matrix, float_head)
        found = _predictions(checkpoint, folder, held_out, material, threads)
        divergence = kl_divergence(expected, found)
        if divergence <= LARGEST_DIVERGENCE:
            break
    workshop.clear()
    agreement = float(np.mean(expected.argmax(axis=1) == found.argmax(axis=1)))
    return int4_record(block, gains[block], divergence, agreement, len(found))


def int4_record(
    block: int, gain: float, divergence: float, agreement: float, positions: int
) -> dict[str, Any]:
    record = {"block": block, "divergence": divergence, "positions": positions} | speed_record(gain)
    summary = (
        f"KL divergence from the checkpoint is {divergence:.3f} (the limit is {LARGEST_DIVERGENCE}), with the "
        f"same best token at {agreement:.0%} of {positions} positions that calibration did not see. "
        f"In blocks of {block}, it was timed at {gain:.2f} times int8's speed on this CPU."
    )
    if not divergence <= LARGEST_DIVERGENCE:
        advice = "If speech suffers, set Indic-Mio's precision to int8."
    elif not record["int4_is_faster"]:
        advice = "It only saves memory here: if there is enough, set Indic-Mio's precision to int8."
    else:
        return record | {"summary": summary}
    return record | {"summary": f"{summary} {advice}", "warning": True}


def _hear(
    checkpoint: Checkpoint,
    int8: Path,
    workshop: Workshop,
    material: Material,
    threads: int,
    progress: Progress,
) -> Arrays:
    """What the int8 build teaches, its take of every prompt, and the exact predictions along those held out."""

    def build() -> Arrays:
        scheme = prove_int8(checkpoint, int8, material, threads, progress).scheme
        gains = time_int4(checkpoint, int8, material.head_rows, scheme.block, threads, progress)
        in_float = [place in scheme.in_float for place in _all_places(checkpoint)]
        return {"gains": np.array([*gains.items()]), "in_float": np.array(in_float)}

    heard: dict[str, NDArray[Any]] = dict(workshop.once("int8", build))
    # Prompts of like length end at about the same time.
    prompts = sorted((*material.calibration, *material.held_out), key=len)
    context = len(prompts[-1]) + material.longest_take
    model = cache(lambda: OnnxLanguageModel(checkpoint, int8, threads, context=context, batch=BATCH))

    def takes_of(batch: Sequence[Ids]) -> Arrays:
        takes = generate_together(model(), batch, material)
        return {_key(prompt): np.array(take) for prompt, take in zip(batch, takes, strict=True)}

    for start in range(0, len(prompts), BATCH):
        progress(_LISTENING, start, len(prompts))
        heard.update(workshop.once(f"takes-{start}", partial(takes_of, prompts[start : start + BATCH])))
    model.cache_clear()
    progress(_LISTENING, len(prompts), len(prompts))
    held_out = _takes(heard, material.held_out)
    exact = run_exactly(checkpoint, material.held_out, held_out, material.head_rows, progress)
    return heard | {"predictions": exact.logits}


def _all_places(checkpoint: Checkpoint) -> list[Place]:
    count = checkpoint.config.layers
    return [*((layer, name) for layer in range(count) for name in MATRIX_NAMES), (count, "head")]


def _key(prompt: Ids) -> str:
    return " ".join(map(str, prompt))


def _takes(heard: Arrays, prompts: Sequence[Ids]) -> list[list[int]]:
    return [heard[_key(prompt)].tolist() for prompt in prompts]


def _predictions(
    checkpoint: Checkpoint, graph: Path, takes: Sequence[Ids], material: Material, threads: int
) -> Floats:
    model = OnnxLanguageModel(checkpoint, graph, threads, context=max(map(len, takes)))
    logits = []
    for take, prompt in zip(takes, material.held_out, strict=True):
        model.rewind()
        logits.append(model.extend([take], every_position=True)[0, len(prompt) - 1 :])
    return np.concatenate(logits)
