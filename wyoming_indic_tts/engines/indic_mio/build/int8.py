"""The int8 build, which measures itself against the checkpoint and steps down until it is close enough.

A channel that is thousands of times larger than the rest (a massive activation) drowns them in 8 bits even
after the rotation, and only the weights can tell whether there are such channels.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np

from ....messages import Message
from ....models.machine import available_memory, require_disk
from ....progress import Progress
from ...onnx.int8_product import round_to_int8, simulate
from ..backend import Floats
from ..checkpoint import Checkpoint, MatrixName
from ..lm_session import OnnxLanguageModel
from ..sampling import sample
from .distances import kl_divergence
from .exact import Place, run_exactly
from .graph_writer import Matrix
from .lm_builder import build_language_model
from .material import Ids, Material

LARGEST_DIVERGENCE = 0.02  # Kullback-Leibler, in nats a token

_STEPS = 36  # after each held-out prompt
# A matrix in float32 is three times slower and four times larger. These shares of the matrices are tried.
_FLOAT_SHARES = (1 / 16, 1 / 4)
# Memory and disk for a model that is all float32, for each byte of a 16-bit checkpoint.
_FLOAT_MEMORY, _FLOAT_DISK = 2.1, 1.5


@dataclass(frozen=True)
class Proof:
    in_float: Collection[Place]
    float_share: float
    divergences: list[float]  # of each form that was tried; the last is that of the one described here
    positions: int


def build_checked_int8(
    checkpoint: Checkpoint, folder: Path, material: Material, threads: int, progress: Progress
) -> dict[str, Any]:
    """Write the graph into `folder`, and return what was measured."""
    proof = prove_int8(checkpoint, folder, material, threads, progress)
    record = {
        "divergences": proof.divergences,
        "positions": proof.positions,
        "limit": LARGEST_DIVERGENCE,
        "float_share": proof.float_share,
    }
    size = checkpoint.path.stat().st_size
    if proof.divergences[-1] <= LARGEST_DIVERGENCE or available_memory() < _FLOAT_MEMORY * size:
        return record
    require_disk(
        folder,
        int(_FLOAT_DISK * size),
        Message("mio.building_fp32", "Building Indic-Mio's language model in full precision"),
    )
    build_language_model(checkpoint, folder, material.head_rows, "fp32", progress)
    return record | {"float_share": 1}


def prove_int8(
    checkpoint: Checkpoint, folder: Path, material: Material, threads: int, progress: Progress
) -> Proof:
    """Leave in `folder` the fastest form that is within the limit, or else the most careful one."""

    def built(in_float: Collection[Place]) -> OnnxLanguageModel:
        def matrix(layer: int, name: MatrixName) -> Matrix:
            weights = checkpoint.matrix(layer, name)
            return weights if (layer, name) in in_float else round_to_int8(weights)

        float_head = (checkpoint.config.layers, "head") in in_float
        build_language_model(checkpoint, folder, material.head_rows, "int8", progress, matrix, float_head)
        return OnnxLanguageModel(checkpoint, folder, threads)

    prompts = material.held_out
    takes, found = _sampled(built(()), material)
    exact = run_exactly(checkpoint, prompts, takes, material.head_rows, progress)
    divergences = [kl_divergence(exact, found)]
    if divergences[0] <= LARGEST_DIVERGENCE:
        return Proof((), 0, divergences, len(found))

    worst_first = _worst_first(checkpoint, material, takes, progress)
    for share in _FLOAT_SHARES:
        in_float = frozenset(worst_first[: ceil(share * len(worst_first))])
        divergences.append(kl_divergence(exact, predictions(built(in_float), prompts, takes)))
        if divergences[-1] <= LARGEST_DIVERGENCE:
            break
    return Proof(in_float, share, divergences, len(found))


def predictions(model: OnnxLanguageModel, prompts: Sequence[Ids], takes: Sequence[Ids]) -> Floats:
    """The logits along each take, from its prompt's last id on."""
    logits = []
    for prompt, take in zip(prompts, takes, strict=True):
        model.rewind()
        logits.append(model.extend([take], every_position=True)[0, len(prompt) - 1 :])
    return _finite(np.concatenate(logits))


def _sampled(model: OnnxLanguageModel, material: Material) -> tuple[list[list[int]], Floats]:
    """The start of a take of each prompt, and the logits along it. Only the model can say what is speech."""
    random = np.random.default_rng(0)
    takes = [list(prompt) for prompt in material.held_out]
    logits = [[_finite(model.prefill(take, number))] for number, take in enumerate(takes)]
    unfinished = list(range(len(takes)))
    for _ in range(_STEPS):
        drawn = {number: int(material.head_rows[sample(logits[number][-1], random)]) for number in unfinished}
        tokens = {number: token for number, token in drawn.items() if token not in material.stop_ids}
        if not (unfinished := list(tokens)):
            break
        for number, row in zip(unfinished, model.step_together(dict(tokens.items())), strict=True):
            takes[number].append(tokens[number])
            logits[number].append(_finite(row))
    return takes, np.concatenate(logits)


def _worst_first(
    checkpoint: Checkpoint, material: Material, takes: Sequence[Ids], progress: Progress
) -> list[Place]:
    """Order the matrices by the power of their error in 8 bits, relative to that of their output."""
    errors: dict[Place, float] = {}

    def note_error(place: Place, inputs: Floats, weights: Floats, outputs: Floats) -> None:
        lost = np.square(simulate(inputs, round_to_int8(weights)) - outputs).sum(axis=1)
        errors[place] = float(np.mean(lost / np.maximum(np.square(outputs).sum(axis=1), 1e-30)))

    run_exactly(checkpoint, material.held_out, takes, material.head_rows, progress, note_error)
    return sorted(errors, key=errors.__getitem__, reverse=True)


def _finite(logits: Floats) -> Floats:
    """A graph that overflows is then simply far from the checkpoint."""
    return np.nan_to_num(logits, nan=0, posinf=0, neginf=0)
