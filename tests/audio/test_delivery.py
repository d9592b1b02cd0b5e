import numpy as np
import pytest

from wyoming_indic_tts.audio.delivery import Delivery, DeliveryFilter

TONE = (0.5 * np.sin(2 * np.pi * 200 * np.arange(48000) / 24000)).astype(np.float32)


def delivered(delivery, chunks=1):
    changed = DeliveryFilter(delivery)
    return np.concatenate([*map(changed.feed, np.array_split(TONE, chunks)), changed.finish()])


def share_off_the_pitch(audio):
    middle = audio[len(audio) // 4 : -len(audio) // 4]
    power = np.abs(np.fft.rfft(middle * np.hanning(len(middle)))) ** 2
    return power[np.abs(np.fft.rfftfreq(len(middle), 1 / 24000) - 200) > 20].sum() / power.sum()


@pytest.mark.parametrize("rate", [0.25, 0.4, 0.8, 1.25, 3, 4])
def test_the_pace_changes_and_the_pitch_does_not(rate):
    audio = delivered(Delivery(rate), chunks=7)
    assert len(audio) == pytest.approx(len(TONE) / rate, rel=0.05)
    assert share_off_the_pitch(audio) < 0.01


@pytest.mark.parametrize("volume", [12, 60])
def test_louder_is_limited_and_not_clipped(volume):
    audio = delivered(Delivery(volume=volume), chunks=5)
    assert len(audio) == len(TONE) and 0.9 < np.abs(audio).max() < 0.98
    # Clipping at +12 dB would put a twentieth of the power into harmonics.
    assert share_off_the_pitch(audio) < 1e-3


def test_below_the_limit_the_gain_is_exact_and_silent_is_silent():
    np.testing.assert_allclose(delivered(Delivery(volume=3)), TONE * 10 ** (3 / 20), atol=1e-4)
    assert not delivered(Delivery(volume=-np.inf)).any()


def test_a_pace_past_the_limits_is_held_to_them():
    assert len(delivered(Delivery(0.01))) == len(delivered(Delivery(0.25)))
