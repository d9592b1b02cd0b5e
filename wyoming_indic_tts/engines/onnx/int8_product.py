"""The 8-bit matrix product of both large engines.

x·W is computed as (x·R)·(Rᵀ·W) in integers, with one scale for each token and one for each output. The
rotation R spreads a huge channel over its neighbours, which is why so few scales are enough. The runtime has
an integer kernel for every CPU, and a token's sums do not depend on the other tokens in its batch.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

ROTATED_TOGETHER = 64  # channels
_LARGEST_LEVEL = 127


@dataclass(frozen=True)
class Int8Matrix:
    """A rotated weight is its level times its output's step."""

    levels: NDArray[np.int8]  # [outputs, inputs]
    steps: Floats  # [outputs]


def round_to_int8(weights: Floats) -> Int8Matrix:
    """`weights` is [outputs, inputs]."""
    rotated = _rotated(weights)
    # Without VNNI, x86 adds neighbouring products in 16 bits, which saturates unless each pair of weights
    # adds up to a byte too. Unsigned weights would avoid that with a slower kernel.
    pairs = rotated[:, :-1:2] + rotated[:, 1::2]
    steps = np.maximum(_peaks(rotated), _peaks(pairs)) / np.float32(_LARGEST_LEVEL)
    rotated /= steps[:, None]
    return Int8Matrix(np.rint(rotated, out=rotated).astype(np.int8), steps.astype(np.float32))


def simulate(inputs: Floats, matrix: Int8Matrix) -> Floats:
    """Compute in NumPy what the graph makes of `inputs` [tokens, channels]."""
    rotated = _rotated(inputs)
    steps = _peaks(rotated)[:, None] / np.float32(_LARGEST_LEVEL)
    product: Floats = np.rint(rotated / steps) @ matrix.levels.T.astype(np.float32) * matrix.steps * steps
    return product


class GraphWriter(Protocol):
    """Both methods return the name of the new value."""

    def constant(self, values: NDArray[Any] | np.generic) -> str: ...

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str: ...


class Int8Products:
    """Writes products into one graph. Those that have the same input round it once."""

    def __init__(self, graph: GraphWriter) -> None:
        self._graph = graph
        self._constants: dict[str, str] = {}
        self._rounded: dict[str, tuple[str, str]] = {}

    def multiply(self, x: str, matrix: Int8Matrix) -> str:
        graph = self._graph
        step, zero = self._shared("step", np.float32(1 / _LARGEST_LEVEL)), self._shared("zero", np.uint8(128))
        if x not in self._rounded:
            rotated = self._rotate(x, matrix.levels.shape[1])
            peaks = graph.op("ReduceMax", graph.op("Abs", rotated), self._shared("last", np.array([-1])))
            # A token of zeros becomes any bytes at all, and its peak then makes the product zero.
            self._rounded[x] = graph.op("QuantizeLinear", graph.op("Div", rotated, peaks), step, zero), peaks
        levels, peaks = self._rounded[x]
        operands = levels, graph.constant(matrix.levels.T), step, graph.constant(matrix.steps), zero
        # Given the peaks as its scale, the operator would round one token differently from several.
        return graph.op("Mul", graph.op("MatMulIntegerToFloat", *operands, domain="com.microsoft"), peaks)

    def _rotate(self, x: str, channels: int) -> str:
        graph, rotation = self._graph, _rotation(channels)
        size = len(rotation)
        groups = graph.op("Reshape", x, self._shared(f"groups of {size}", np.array([-1, size])))
        mixed = graph.op("MatMul", groups, self._shared(f"rotation of {size}", rotation))
        return graph.op("Reshape", mixed, graph.op("Shape", x))

    def _shared(self, key: str, values: NDArray[Any] | np.generic) -> str:
        if key not in self._constants:
            self._constants[key] = self._graph.constant(values)
        return self._constants[key]


@cache
def _rotation(channels: int) -> Floats:
    """An orthogonal matrix whose entries are all of one size: Hadamard's, with random signs."""
    matrix: NDArray[Any] = np.ones((1, 1))
    while len(matrix) < ROTATED_TOGETHER and channels % (2 * len(matrix)) == 0:
        matrix = np.kron(matrix, [[1, 1], [1, -1]])
    signs = np.random.default_rng(0).choice([-1, 1], (len(matrix), 1))
    return np.asarray(signs * matrix / np.sqrt(len(matrix)), np.float32)


def _rotated(rows: Floats) -> Floats:
    rotation = _rotation(rows.shape[1])
    return (rows.reshape(-1, len(rotation)) @ rotation).reshape(rows.shape)


def _peaks(rows: Floats) -> Floats:
    peaks: Floats = np.maximum(rows.max(axis=1, initial=1e-20), -rows.min(axis=1, initial=0))
    return peaks
