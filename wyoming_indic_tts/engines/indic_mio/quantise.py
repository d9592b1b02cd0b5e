"""Block-quantised matrices, in the layout of ONNX Runtime's MatMulNBits."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .backend import Floats

Bytes = NDArray[np.uint8]

SMALLEST_BLOCK = 32


@dataclass(frozen=True)
class Quantised:
    """A weight is (code - 2 ** (bits - 1)) * scale. Inputs are padded with zeros to whole blocks."""

    bits: int
    block: int
    packed: Bytes  # [outputs, blocks, block * bits / 8], as `pack` makes it
    scales: Floats  # [outputs, blocks]


def pack(codes: Bytes, bits: int) -> Bytes:
    """Along the last axis, put two 4-bit codes in a byte, the first one low."""
    if bits == 8:
        return codes
    return np.asarray(codes[..., ::2] | (codes[..., 1::2] << 4), np.uint8)


def round_to_nearest(weights: Floats, bits: int = 8, block: int = SMALLEST_BLOCK) -> Quantised:
    """The range is symmetric: using the one extra negative code made the base model overrun."""
    outputs, inputs = weights.shape
    blocks = np.pad(weights, [(0, 0), (0, -inputs % block)]).reshape(outputs, -1, block)
    zero = 2 ** (bits - 1)
    scales = np.abs(blocks).max(axis=-1) / np.float32(zero - 1)
    blocks /= np.maximum(scales, np.finfo(np.float32).tiny)[..., None]
    codes = (np.rint(blocks, out=blocks) + zero).astype(np.uint8)
    return Quantised(bits, block, pack(codes, bits), scales)
