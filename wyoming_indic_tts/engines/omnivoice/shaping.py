"""Upstream's treatment of sound on its way in and out: silence, level and fades."""

from itertools import pairwise

import numpy as np

from ...audio.pcm import SAMPLE_RATE, Samples
from ...errors import EngineError
from ...messages import Message

REFERENCE_RMS = 0.1
MILLISECOND = SAMPLE_RATE // 1000

_BLOCK = 10 * MILLISECOND
# Upstream's -50 dBFS, as it comes out when 16-bit levels are rounded down to whole numbers.
_SILENT_RMS = 104 / 32768
_FADE = _PADDING = 100 * MILLISECOND


def _are_silent(samples: Samples, starts: range, length: int) -> list[bool]:
    """Whether each stretch of `length` samples is silent."""
    energy = np.concatenate(
        [[0], np.cumsum(np.square(np.trunc(samples * 32768.0) / 32768, dtype=np.float64))]
    )
    first = np.array(starts, np.int64)
    last = np.minimum(first + length, len(samples))
    return list(energy[last] - energy[first] < _SILENT_RMS**2 * (last - first))


def silent_lead(samples: Samples) -> int:
    """How many samples, in blocks of 10 ms, come before the first sound."""
    silent = _are_silent(samples, range(0, len(samples), _BLOCK), _BLOCK)
    return silent.index(False) * _BLOCK if False in silent else len(samples)


def _shorten_pauses(samples: Samples, kept: int) -> Samples:
    """Keep at most `kept` samples of silence on either side of each stretch of sound."""
    starts = range(0, len(samples) - kept + 1, _BLOCK)
    pauses: list[list[int]] = []
    for start, silent in zip(starts, _are_silent(samples, starts, kept), strict=True):
        if silent and pauses and start <= pauses[-1][1]:
            pauses[-1][1] = start + kept
        elif silent:
            pauses.append([start, start + kept])
    cuts = [edge for start, end in pauses if end - start > 2 * kept for edge in (start + kept, end - kept)]
    return np.concatenate([samples[a:b] for a, b in list(pairwise([0, *cuts, len(samples)]))[::2]])


def remove_silence(samples: Samples, pause_ms: int, lead_ms: int, trail_ms: int) -> Samples:
    """Empty if there is nothing but silence."""
    if silent_lead(samples) == len(samples):
        return samples[:0]
    samples = _shorten_pauses(samples, pause_ms * MILLISECOND)
    start = max(0, silent_lead(samples) - lead_ms * MILLISECOND)
    end = len(samples) - max(0, silent_lead(samples[::-1]) - trail_ms * MILLISECOND)
    return np.clip(samples[start:end], -1, 1)


def finish(decoded: Samples, reference_rms: float | None) -> Samples:
    """Make the vocoder's output ready to play."""
    samples = remove_silence(decoded, pause_ms=500, lead_ms=100, trail_ms=100)
    if not samples.any():
        raise EngineError(
            Message("omni.silence", "OmniVoice made only silence. Try another take, or run the checks.")
        )
    if reference_rms is None:
        samples *= 0.5 / np.abs(samples).max()
    elif reference_rms < REFERENCE_RMS:
        samples *= reference_rms / REFERENCE_RMS
    ramp = np.linspace(0, 1, min(_FADE, len(samples) // 2), dtype=np.float32)
    samples[: len(ramp)] *= ramp
    samples[len(samples) - len(ramp) :] *= ramp[::-1]
    return np.pad(samples, _PADDING)
