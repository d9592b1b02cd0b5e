"""Fitting int4 matrices to sequences, a layer at a time.

The sequences pass through the exact model and the rounded one side by side. Each matrix is fitted to the
inputs that it will really get, and one that writes to the residual stream also makes up for the stream's
drift so far.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np

from .....messages import Message
from .....progress import Progress
from ....onnx.int8_product import round_to_int8
from ...backend import Floats
from ...checkpoint import Checkpoint, MatrixName
from ..exact import Place
from ..graph_writer import Matrix
from ..layers import Layers
from ..quantise import Int4Matrix
from .rounding import round_compensated, weights_of
from .saved_steps import SavedSteps

TASK = Message("mio.fitting", "Fitting the int4 language model")
# The first layer, and the last one in every so many, stay at 8 bits: rounding them does most harm.
LAYERS_FOR_EACH_LAST = 14
# So does a matrix that makes massive activations: its largest input is this many times a typical token's.
MASSIVE = 30

_PARTS = ("packed", "scales")


@dataclass(frozen=True)
class Fit:
    checkpoint: Checkpoint
    saved_steps: SavedSteps
    block: int
    in_float: Collection[Place] = ()  # the matrices whose activations may not be rounded

    def run(self, sequences: Sequence[Sequence[int]], progress: Progress) -> None:
        """Leave each layer's int4 matrices among the saved steps, going on from where an earlier run was stopped."""
        checkpoint, saved_steps = self.checkpoint, self.saved_steps
        count, streams_step = checkpoint.config.layers, f"streams-{self.block}"
        if (saved := saved_steps.load(streams_step)) is None:
            embedded = np.concatenate([checkpoint.embed(sequence) for sequence in sequences])
            saved = {"done": np.array(0), "exact": embedded, "rounded": embedded.copy()}
        lengths = [len(sequence) for sequence in sequences]
        streams = _Streams(self, Layers(checkpoint, lengths), saved["exact"], saved["rounded"])
        for layer in range(int(saved["done"]), count):
            progress(TASK, layer, count)
            matrices = streams.pass_through(layer)
            arrays = {f"{name}.{part}": getattr(m, part) for name, m in matrices.items() for part in _PARTS}
            saved_steps.save(self._step(layer), arrays)
            saved_steps.save(streams_step, {"done": np.array(layer + 1), **streams.arrays()})
        progress(TASK, count, count)

    def matrix(self, layer: int, name: MatrixName) -> Matrix:
        arrays = self.saved_steps.require(self._step(layer))
        if f"{name}.packed" in arrays:
            return Int4Matrix(self.block, *(arrays[f"{name}.{part}"] for part in _PARTS))
        weights = self.checkpoint.matrix(layer, name)
        return weights if (layer, name) in self.in_float else round_to_int8(weights)

    def _step(self, layer: int) -> str:
        return f"layer-{layer}-{self.block}"


class _Streams:
    def __init__(self, fit: Fit, layers: Layers, exact: Floats, rounded: Floats) -> None:
        self._fit, self._layers = fit, layers
        self._exact, self._rounded = exact, rounded

    def arrays(self) -> dict[str, Floats]:
        return {"exact": self._exact, "rounded": self._rounded}

    def pass_through(self, layer: int) -> dict[MatrixName, Int4Matrix]:
        """The layer's matrices that can do with four bits. The error of eight is too small to follow."""
        layers = self._layers
        return {
            **self._branch(layer, "input_layernorm", "qkv", layers.attention, "o"),
            **self._branch(layer, "post_attention_layernorm", "gate_up", layers.swiglu, "down"),
        }

    def _branch(
        self,
        layer: int,
        norm: str,
        reader: MatrixName,
        mix: Callable[[int, Floats], Floats],
        writer: MatrixName,
    ) -> dict[MatrixName, Int4Matrix]:
        reading, writing = (self._fit.checkpoint.matrix(layer, name) for name in (reader, writer))
        gain = self._layers.gain(layer, norm)
        self._exact += mix(layer, self._layers.normed(self._exact, gain) @ reading.T) @ writing.T

        fitted = {}
        inputs = self._layers.normed(self._rounded, gain)
        if self._may_round(layer, reader, inputs):
            fitted[reader] = round_compensated(reading, inputs, block=self._fit.block)
            reading = weights_of(fitted[reader])
        inputs = mix(layer, inputs @ reading.T)
        if self._may_round(layer, writer, inputs):
            # The next norm divides by a token's length, and so it does that token's error.
            lengths = np.linalg.norm(self._exact, axis=1, keepdims=True)
            worth = np.median(lengths) / np.maximum(lengths, 1e-12)
            shortfall = self._exact - self._rounded - inputs @ writing.T
            fitted[writer] = round_compensated(writing, inputs * worth, shortfall * worth, self._fit.block)
            writing = weights_of(fitted[writer])
        self._rounded += inputs @ writing.T
        return fitted

    def _may_round(self, layer: int, name: MatrixName, inputs: Floats) -> bool:
        count = self._fit.checkpoint.config.layers
        if not 0 < layer < count - count // LAYERS_FOR_EACH_LAST or inputs.shape[1] % self._fit.block:
            return False
        if (layer, name) in self._fit.in_float:
            return False
        peaks = np.maximum(inputs.max(axis=1), -inputs.min(axis=1))
        return bool(peaks.max() < MASSIVE * np.median(peaks))
