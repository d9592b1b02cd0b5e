"""The checkpoint's own predictions, in float32 and with one matrix in memory at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ...progress import Progress, unreported
from .backend import Floats
from .checkpoint import Checkpoint, MatrixName
from .layers import Layers
from .material import Ids
from .quantise import SMALLEST_BLOCK

TASK = "Checking the language model against its checkpoint"

# A matrix of the model: its layer and its name. The head comes after the last layer.
Place = tuple[int, MatrixName | Literal["head"]]


@dataclass(frozen=True)
class Exact:
    logits: Floats  # [positions, rows], of each take from its prompt's last id on
    # The power of the error that rounding a matrix's inputs to int8 would cause, over that of its output.
    rounding_errors: dict[Place, float]


def run_exactly(
    checkpoint: Checkpoint,
    prompts: Sequence[Ids],
    takes: Sequence[Ids],
    head_rows: NDArray[np.integer],
    progress: Progress = unreported,
) -> Exact:
    """Each take begins with its prompt."""
    lengths = [len(take) for take in takes]
    layers, count = Layers(checkpoint, lengths), checkpoint.config.layers
    errors: dict[Place, float] = {}

    def product(inputs: Floats, matrix: Floats, place: Place) -> Floats:
        errors[place] = _rounding_error(inputs, matrix)
        return inputs @ matrix.T

    def multiplied(inputs: Floats, layer: int, name: MatrixName) -> Floats:
        return product(inputs, checkpoint.matrix(layer, name), (layer, name))

    x = np.concatenate([checkpoint.embed(take) for take in takes])
    for layer in range(count):
        progress(TASK, layer, count)
        qkv = multiplied(layers.normed(x, layers.gain(layer, "input_layernorm")), layer, "qkv")
        x += multiplied(layers.attention(layer, qkv), layer, "o")
        inner = multiplied(layers.normed(x, layers.gain(layer, "post_attention_layernorm")), layer, "gate_up")
        x += multiplied(layers.swiglu(layer, inner), layer, "down")
    by_take = zip(np.split(x, np.cumsum(lengths)[:-1]), prompts, strict=True)
    x = np.concatenate([take[len(prompt) - 1 :] for take, prompt in by_take])
    x = layers.normed(x, checkpoint.tensor("model.norm.weight"))
    logits = product(x, checkpoint.head(head_rows), (count, "head"))
    progress(TASK, count, count)
    return Exact(logits, errors)


def _rounding_error(inputs: Floats, matrix: Floats) -> float:
    """As ONNX Runtime rounds: a block of a token's inputs shares one scale, which its largest sets."""
    tokens, channels = inputs.shape
    blocks = np.pad(inputs, [(0, 0), (0, -channels % SMALLEST_BLOCK)]).reshape(tokens, -1, SMALLEST_BLOCK)
    scales = np.maximum(np.abs(blocks).max(axis=-1, keepdims=True) / 127, 1e-30)
    lost = (blocks - np.rint(blocks / scales) * scales).reshape(tokens, -1)[:, :channels]
    importance = np.einsum("oi,oi->i", matrix, matrix)
    return float(np.mean(np.square(lost) @ importance / np.maximum(np.square(inputs) @ importance, 1e-30)))
