"""4-bit matrices, in the layout of ONNX Runtime's MatMulNBits."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..backend import Floats

Bytes = NDArray[np.uint8]

SMALLEST_BLOCK = 32


@dataclass(frozen=True)
class Int4Matrix:
    """A weight is (code - 8) * scale. Inputs are padded with zeros to whole blocks."""

    block: int
    packed: Bytes  # [outputs, blocks, block / 2], as `pack` makes it
    scales: Floats  # [outputs, blocks]


def pack(codes: Bytes) -> Bytes:
    """Along the last axis, put two 4-bit codes in a byte, the first one low."""
    return np.asarray(codes[..., ::2] | (codes[..., 1::2] << 4), np.uint8)
