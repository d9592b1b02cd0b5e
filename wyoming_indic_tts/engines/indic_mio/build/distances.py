"""How far two sets of logits, or two renderings of the same codes, are from each other."""

import numpy as np

from ....audio.pcm import SAMPLE_RATE, Samples
from ..backend import Floats

_MEL_WINDOW, _MEL_HOP, _MEL_BANDS = 1024, 240, 80
_HIGHEST_HZ = 8000  # what a wideband speech codec keeps
_AUDIBLE_RANGE_DB = 60  # below the loudest band of the clip


def kl_divergence(reference: Floats, other: Floats) -> float:
    """In nats, averaged over positions; the logits are [positions, rows]."""
    p, q = (logits - np.logaddexp.reduce(logits, -1, float, keepdims=True) for logits in (reference, other))
    return float(np.maximum(np.mean(np.sum(np.exp(p) * (p - q), axis=-1)), 0))


def error_db(reference: Floats, other: Floats) -> float:
    """How far the difference lies below the reference; 140 dB is the end of float32's precision."""
    signal, error = (float(np.linalg.norm(values)) for values in (reference, reference - other))
    return float(-20 * np.log10(np.maximum(error / max(signal, 1e-30), 1e-7)))


def log_mel_distances(reference: Samples, other: Samples) -> Floats:
    """For every 10 ms, the mean difference in dB between two mel spectra. Phase, which is not heard, is left out."""
    mels = np.log1p(np.fft.rfftfreq(_MEL_WINDOW, 1 / SAMPLE_RATE) / 700)
    centres, width = np.linspace(0, np.log1p(_HIGHEST_HZ / 700), _MEL_BANDS + 2, retstep=True)
    bands = np.maximum(1 - np.abs(mels[:, None] - centres[1:-1]) / width, 0)

    def levels(samples: Samples) -> Floats:
        frames = np.lib.stride_tricks.sliding_window_view(np.pad(samples, _MEL_WINDOW // 2), _MEL_WINDOW)
        power = np.abs(np.fft.rfft(frames[::_MEL_HOP] * np.hanning(_MEL_WINDOW))) ** 2
        return np.asarray(10 * np.log10(power @ bands + 1e-20), np.float32)

    expected, found = levels(reference), levels(other)
    floor = expected.max() - _AUDIBLE_RANGE_DB
    distances: Floats = np.abs(np.maximum(expected, floor) - np.maximum(found, floor)).mean(axis=1)
    return distances
