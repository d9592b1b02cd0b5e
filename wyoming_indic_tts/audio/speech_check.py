"""Telling speech from the silence and the flat noise that a broken model makes."""

import numpy as np

from .pcm import SAMPLE_RATE, Samples

FRAME = SAMPLE_RATE // 50  # 20 ms
SILENT_PEAK = 1e-3  # -60 dBFS
# Speech comes in syllables, tens of dB apart from the gaps between them; noise and buzz stay within a few.
LEAST_SPEECH_RANGE_DB = 15.0


def frame_levels(samples: Samples) -> Samples:
    """The RMS of each whole 20 ms frame."""
    frames = samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME)
    levels: Samples = np.sqrt(np.mean(np.square(frames), axis=1))
    return levels


def is_silent(samples: Samples) -> bool:
    return not np.any(np.abs(samples) >= SILENT_PEAK)


def dynamic_range_db(samples: Samples) -> float:
    """How far the loud frames (95th percentile) stand above the quiet ones (10th).

    The clip's edges are left out: padding and fades would give flat noise a range.
    """
    levels = frame_levels(samples)
    if not len(levels) or not np.isfinite(levels).all() or is_silent(samples):
        return 0.0
    audible = np.flatnonzero(levels >= np.percentile(levels, 95) / 10)
    quiet, loud = np.percentile(np.maximum(levels[audible[0] : audible[-1] + 1], 1e-5), [10, 95])
    return float(20 * np.log10(loud / quiet))


def longest_pause(samples: Samples) -> float:
    """In seconds: the longest stretch, between two sounds, that is 35 dB below the loudest."""
    levels = frame_levels(samples)
    sounding = np.flatnonzero(levels > levels.max(initial=0) * 10 ** (-35 / 20))
    return float(np.diff(sounding).max(initial=1) - 1) * FRAME / SAMPLE_RATE


def sounds_like_speech(samples: Samples) -> bool:
    return dynamic_range_db(samples) >= LEAST_SPEECH_RANGE_DB
