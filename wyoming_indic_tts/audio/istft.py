"""MioCodec's last stage: from a spectrum to samples."""

import numpy as np
from numpy.typing import NDArray

from .pcm import Samples

WINDOW = 1920
HOP = 480
BINS = WINDOW // 2 + 1

_PERIODIC_HANN = np.hanning(WINDOW + 1)[:-1].astype(np.float32)
_TRIM = (WINDOW - HOP) // 2


def istft(real: NDArray[np.float32], imaginary: NDArray[np.float32]) -> Samples:
    """Turn [frames, BINS] into HOP samples a frame."""
    frames = np.fft.irfft(real + np.complex64(1j) * imaginary, WINDOW) * _PERIODIC_HANN
    return _overlap_add(frames) / _overlap_add(np.broadcast_to(_PERIODIC_HANN**2, frames.shape))


def _overlap_add(frames: NDArray[np.floating]) -> Samples:
    overlap = WINDOW // HOP
    hops = np.zeros((len(frames) + overlap - 1, HOP), np.float32)
    for part in range(overlap):
        hops[part : part + len(frames)] += frames[:, part * HOP : (part + 1) * HOP]
    return hops.reshape(-1)[_TRIM:-_TRIM]
