"""The checkpoint's own predictions, in float32 and with one matrix in memory at a time."""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ....messages import Message
from ....progress import Progress, unreported
from ..backend import Floats
from ..checkpoint import Checkpoint, MatrixName
from .layers import Layers
from .material import Ids

TASK = Message("mio.proving", "Checking the language model against its checkpoint")

# A matrix of the model: its layer and its name. The head comes after the last layer.
Place = tuple[int, MatrixName | Literal["head"]]
# Is shown each product: its place, inputs, weights and outputs.
Observer = Callable[[Place, Floats, Floats, Floats], None]


def run_exactly(
    checkpoint: Checkpoint,
    prompts: Sequence[Ids],
    takes: Sequence[Ids],
    head_rows: NDArray[np.integer],
    progress: Progress = unreported,
    observer: Observer | None = None,
) -> Floats:
    """Return the logits along each take, from the last id of the prompt with which it begins."""
    lengths = [len(take) for take in takes]
    layers, count = Layers(checkpoint, lengths), checkpoint.config.layers

    def product(inputs: Floats, matrix: Floats, place: Place) -> Floats:
        outputs = inputs @ matrix.T
        if observer:
            observer(place, inputs, matrix, outputs)
        return outputs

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
    return logits
