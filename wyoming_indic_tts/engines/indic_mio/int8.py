"""The int8 build, which measures itself against the checkpoint and steps down until it is close enough.

The runtime rounds activations to int8 too, with one scale for each block. A channel that is hundreds of
times larger than its neighbours (a massive activation) then wipes them out, and only the weights can tell
whether there are such channels.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np

from ...models.machine import available_memory, require_disk
from ...progress import Progress
from .backend import Floats
from .checkpoint import Checkpoint, MatrixName
from .distances import kl_divergence
from .exact import Place, run_exactly
from .graph_writer import Matrix
from .int4.timing import speed_record, time_int4
from .lm_builder import INT8_BLOCK, build_language_model
from .lm_session import OnnxLanguageModel
from .material import Ids, Material
from .quantise import SMALLEST_BLOCK, round_to_nearest
from .sampling import sample

LARGEST_DIVERGENCE = 0.02  # Kullback-Leibler, in nats a token

_STEPS = 36  # after each held-out prompt
# The runtime's int8 product with float activations is sixty times slower, so a matrix that needs them stays
# in float32, which is three times slower and four times larger. These shares of the matrices are tried.
_FLOAT_SHARES = (1 / 16, 1 / 4)
# Memory and disk for a model that is all float32, for each byte of a 16-bit checkpoint.
_FLOAT_MEMORY, _FLOAT_DISK = 2.1, 1.5


@dataclass(frozen=True)
class Scheme:
    block: int
    in_float: Collection[Place] = ()

    def in_words(self) -> str:
        blocks = f"blocks of {self.block}"
        count = len(self.in_float)
        return f"{blocks}, and float activations for {count} of its matrices" if count else blocks


@dataclass(frozen=True)
class Proof:
    scheme: Scheme
    divergences: list[float]  # of each scheme that was tried; the last is that of `scheme`
    positions: int


def build_checked_int8(
    checkpoint: Checkpoint, folder: Path, material: Material, threads: int, progress: Progress
) -> dict[str, Any]:
    """Write the graph into `folder`, and return what was measured."""
    proof = prove_int8(checkpoint, folder, material, threads, progress)
    first, divergence = proof.divergences[0], proof.divergences[-1]
    record = {"divergences": proof.divergences, "positions": proof.positions}
    summary = (
        f"KL divergence from the checkpoint is {divergence:.4f} over {proof.positions} positions "
        f"(the limit is {LARGEST_DIVERGENCE}), with {proof.scheme.in_words()}."
    )
    if divergence <= LARGEST_DIVERGENCE:
        if len(proof.divergences) > 1:
            summary += f" The fastest form had {first:.3f}, so this one is a little slower."
        gains = time_int4(checkpoint, folder, material.head_rows, proof.scheme.block, threads, progress)
        return record | speed_record(max(gains.values())) | {"summary": summary}

    size = checkpoint.path.stat().st_size
    if available_memory() < _FLOAT_MEMORY * size:
        remedy = "There is too little memory for full precision. If speech suffers, use another engine."
        return record | {"summary": f"{summary} {remedy}", "warning": True}
    require_disk(folder, int(_FLOAT_DISK * size), "Building Indic-Mio's language model in full precision")
    build_language_model(checkpoint, folder, material.head_rows, "fp32", progress)
    summary = (
        f"No int8 form came within a KL divergence of {LARGEST_DIVERGENCE} from the checkpoint (the last had "
        f"{divergence:.3f}). This build is in full precision, which is slower and needs twice the memory."
    )
    return record | {"summary": summary, "warning": True, "precision": "fp32"}


def prove_int8(
    checkpoint: Checkpoint, folder: Path, material: Material, threads: int, progress: Progress
) -> Proof:
    """Leave in `folder` the fastest form that is within the limit, or else the most careful one."""
    prompts = material.held_out

    def built(scheme: Scheme) -> OnnxLanguageModel:
        def matrix(layer: int, name: MatrixName) -> Matrix:
            weights = checkpoint.matrix(layer, name)
            if (layer, name) in scheme.in_float:
                return weights
            return round_to_nearest(weights, 8, scheme.block)

        float_head = (checkpoint.config.layers, "head") in scheme.in_float
        build_language_model(checkpoint, folder, material.head_rows, "int8", progress, matrix, float_head)
        return OnnxLanguageModel(checkpoint, folder, threads)

    scheme = Scheme(INT8_BLOCK)
    takes, found = _sampled(built(scheme), material)
    exact = run_exactly(checkpoint, prompts, takes, material.head_rows, progress)
    divergences = [kl_divergence(exact.logits, found)]
    worst_first = sorted(exact.rounding_errors, key=exact.rounding_errors.__getitem__, reverse=True)
    for share in (0, *_FLOAT_SHARES):
        if divergences[-1] <= LARGEST_DIVERGENCE:
            break
        scheme = Scheme(SMALLEST_BLOCK, frozenset(worst_first[: ceil(share * len(worst_first))]))
        divergences.append(kl_divergence(exact.logits, _forced(built(scheme), prompts, takes)))
    return Proof(scheme, divergences, len(found))


def _sampled(model: OnnxLanguageModel, material: Material) -> tuple[list[list[int]], Floats]:
    """The start of a take of each prompt, and the logits along it. Only the model can say what is speech."""
    random = np.random.default_rng(0)
    takes, logits = [], []
    for prompt in material.held_out:
        takes.append(list(prompt))
        logits.append(_finite(model.prefill(prompt)))
        for _ in range(_STEPS):
            token = int(material.head_rows[sample(logits[-1], random)])
            if token in material.stop_ids:
                break
            takes[-1].append(token)
            logits.append(_finite(model.step(token)))
    return takes, np.array(logits)


def _forced(model: OnnxLanguageModel, prompts: Sequence[Ids], takes: Sequence[Ids]) -> Floats:
    """A token at a time, as in speaking: a prompt goes through other kernels."""
    logits = []
    for prompt, take in zip(prompts, takes, strict=True):
        logits += [model.prefill(prompt), *map(model.step, take[len(prompt) :])]
    return _finite(np.array(logits))


def _finite(logits: Floats) -> Floats:
    """A graph that overflows is then simply far from the checkpoint."""
    return np.nan_to_num(logits, nan=0, posinf=0, neginf=0)
