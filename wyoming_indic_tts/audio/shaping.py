"""Giving every engine's phrases the same level and clean edges."""

import numpy as np

from .pcm import SAMPLE_RATE, Samples
from .speech_check import frame_levels

TARGET_LEVEL = 0.1  # RMS of the frames that hold speech: -20 dBFS
MOST_GAIN = 30.0
# The start of a streamed phrase may be only a breath, which must not be raised to the level of speech.
MOST_EARLY_GAIN = 3.0
LIMITER_KNEE = 0.7
LIMITER_CEILING = 0.97
FADE = SAMPLE_RATE // 100


def speech_level(levels: Samples) -> float:
    """The RMS of those frames that are within 20 dB of the loud ones."""
    if not len(levels):
        return 0.0
    spoken = levels[levels >= np.percentile(levels, 95) / 10]
    return float(np.sqrt(np.mean(np.square(spoken))))


class PhraseShaper:
    """Shapes one phrase, whole or in chunks, without changing its length."""

    def __init__(self) -> None:
        self._levels = np.zeros(0, np.float32)
        self._gain: float | None = None
        self._held = np.zeros(0, np.float32)

    def shape(self, samples: Samples, last: bool) -> Samples:
        self._levels = np.concatenate([self._levels, frame_levels(samples)])
        is_early = not last and len(self._levels) < 50
        gain = TARGET_LEVEL / max(speech_level(self._levels), 1e-9)
        gain = min(gain, MOST_EARLY_GAIN if is_early else MOST_GAIN)
        # The gain glides across a chunk, since a jump at the seam would click.
        glide = np.linspace(self._gain or gain, gain, len(samples), dtype=np.float32)
        shaped = np.concatenate([self._held, _limited(samples * glide)])
        fade = np.linspace(0, 1, min(FADE, len(shaped)), dtype=np.float32)
        cut = len(shaped) - len(fade)
        if self._gain is None:
            shaped[: len(fade)] *= fade
        self._gain = gain
        if last:
            shaped[cut:] *= fade[::-1]
            return shaped
        self._held = shaped[cut:]
        return shaped[:cut]


def _limited(samples: Samples) -> Samples:
    room = LIMITER_CEILING - LIMITER_KNEE
    excess = np.maximum(np.abs(samples) - LIMITER_KNEE, 0)
    return np.asarray(samples - np.sign(samples) * (excess - room * np.tanh(excess / room)), np.float32)
