"""How far two sets of logits, or two renderings of the same codes, are from each other."""

import numpy as np

from ...audio.istft import HOP, WINDOW
from ...audio.pcm import Samples
from .backend import Floats


def kl_divergence(reference: Floats, other: Floats) -> float:
    """In nats, averaged over positions; the logits are [positions, rows]."""
    p, q = (logits - np.logaddexp.reduce(logits, -1, float, keepdims=True) for logits in (reference, other))
    return float(np.maximum(np.mean(np.sum(np.exp(p) * (p - q), axis=-1)), 0))


def error_db(reference: Floats, other: Floats) -> float:
    """How far the difference lies below the reference; 140 dB is the end of float32's precision."""
    signal, error = (float(np.linalg.norm(values)) for values in (reference, reference - other))
    return float(-20 * np.log10(np.maximum(error / max(signal, 1e-30), 1e-7)))


def spectral_error_db(reference: Samples, other: Samples) -> float:
    """`error_db` of the spectra's magnitudes, which leaves out the shifts of phase that are not heard."""

    def magnitudes(samples: Samples) -> Floats:
        frames = np.lib.stride_tricks.sliding_window_view(np.pad(samples, WINDOW // 2), WINDOW)[::HOP]
        return np.asarray(np.abs(np.fft.rfft(frames * np.hanning(WINDOW))), np.float32)

    return error_db(magnitudes(reference), magnitudes(other))
