"""Telling speech from the silence, noise, clicks and hum that a broken model makes."""

import numpy as np

from .pcm import SAMPLE_RATE, Samples

FRAME = SAMPLE_RATE // 50  # 20 ms
SILENT_PEAK = 1e-3  # -60 dBFS
# Speech comes in syllables, tens of dB apart from the gaps between them; noise and buzz stay within a few.
LEAST_SPEECH_RANGE_DB = 15.0
# Of the frames that are loud in the band of a voice. A sentence has 0.7 and more; noise and clicks have next to none.
LEAST_VOICED_SHARE = 0.45
# Speech has 2 to 6 that can be told apart by level; a hum has one for each time that it starts.
FEWEST_SYLLABLES_A_SECOND = 1.2

_PITCH_FRAME = 3 * FRAME
_LONGEST_PERIOD, _SHORTEST_PERIOD = SAMPLE_RATE // 60, SAMPLE_RATE // 600
_VOICE_BAND_HZ = (70, 2000)
_VOICED_CORRELATION = 0.55
_SYLLABLE_DIP_DB = 5.0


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


def voiced_share(samples: Samples) -> float:
    """The share of the loud frames that repeat themselves at the pitch of a voice."""
    if len(samples) < _PITCH_FRAME:
        return 0.0
    frames = np.lib.stride_tricks.sliding_window_view(samples, _PITCH_FRAME)[::FRAME]
    window = np.hanning(_PITCH_FRAME)
    spectra = np.abs(np.fft.rfft(np.vstack([frames * window, window]), 2 * _PITCH_FRAME)) ** 2
    hertz = np.fft.rfftfreq(2 * _PITCH_FRAME, 1 / SAMPLE_RATE)
    spectra[:-1, (hertz < _VOICE_BAND_HZ[0]) | (hertz > _VOICE_BAND_HZ[1])] = 0
    correlations = np.fft.irfft(spectra)[:, : _LONGEST_PERIOD + 1]
    # Boersma (1993): dividing by the window's own autocorrelation undoes its taper.
    correlations = correlations[:-1] / correlations[-1]
    power = correlations[:, :1]
    correlations = (correlations / np.maximum(power, 1e-30))[power[:, 0] >= np.percentile(power, 95) / 100]
    # A rumble is like itself at any short lag; a voice first turns unlike itself.
    correlations[np.minimum.accumulate(correlations, axis=1) > 0] = 0
    return float(np.mean(correlations[:, _SHORTEST_PERIOD:].max(axis=1) >= _VOICED_CORRELATION))


def syllables_a_second(samples: Samples) -> float:
    """How often the level rises out of a dip, for each second that is not a pause."""
    # Over two frames, so that the beat of a low pitch against the frames is no dip.
    power = np.convolve(np.square(frame_levels(samples)), [0.5, 0.5])
    levels = 10 * np.log10(np.maximum(power, 1e-10))
    floor = float(np.percentile(levels, 95)) - 30
    count, is_rising, extreme = 0, False, floor
    for level in np.maximum(levels, floor).tolist():
        if (level > extreme) == is_rising:
            extreme = level
        elif abs(level - extreme) >= _SYLLABLE_DIP_DB:
            is_rising, extreme = not is_rising, level
            count += is_rising
    return count * SAMPLE_RATE / FRAME / int(np.count_nonzero(levels > floor))


def fault_in(samples: Samples, whispered: bool = False) -> str | None:
    """Why this is not speech, to follow "It ...", or None if it may be. A whisper needs no pitch."""
    if not np.isfinite(samples).all():
        return "has samples that are not numbers"
    if is_silent(samples):
        return "is silent"
    if (spread := dynamic_range_db(samples)) < LEAST_SPEECH_RANGE_DB:
        return f"is flat noise: its loud parts are only {spread:.0f} dB above its quiet ones"
    if not whispered and (share := voiced_share(samples)) < LEAST_VOICED_SHARE:
        return f"is noise or clicks: only {share:.0%} of it has the pitch of a voice"
    if syllables_a_second(samples) < FEWEST_SYLLABLES_A_SECOND:
        return "is a steady sound, without syllables"
    return None


def sounds_like_speech(samples: Samples, whispered: bool = False) -> bool:
    return fault_in(samples, whispered) is None
