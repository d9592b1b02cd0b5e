"""What a broken model makes is not taken for speech. eSpeak NG's and Piper's tests show that speech is."""

import numpy as np
import pytest

from tests.twins.mio import hum
from wyoming_indic_tts.audio.pcm import SAMPLE_RATE
from wyoming_indic_tts.audio.speech_check import fault_in, sounds_like_speech

TIME = np.arange(3 * SAMPLE_RATE) / SAMPLE_RATE
WHITE = np.random.default_rng(0).normal(0, 0.1, len(TIME))
RUMBLE = np.convolve(WHITE, np.exp(-np.arange(2000) / 200), "same") / 10
TONE = sum(0.2 * np.sin(2 * np.pi * 110 * harmonic * TIME) / harmonic for harmonic in range(1, 6))
ONE_GAP = np.where(np.abs(TIME - 1.5) < 0.25, 0.01, 1)
SYLLABLES = np.sin(4 * np.pi * TIME) ** 2
CLICKS = np.arange(len(TIME)) % 4100 == 0

NOT_SPEECH = {
    "white noise with one gap": (WHITE * ONE_GAP, "noise"),
    "white noise in syllables": (WHITE * SYLLABLES, "noise"),
    "a rumble in syllables": (RUMBLE * SYLLABLES, "noise"),
    "bare clicks": (0.8 * CLICKS, "clicks"),
    "clicks that ring": (np.convolve(CLICKS, WHITE[:300] * np.exp(-np.arange(300) / 60), "same"), "clicks"),
    "a fading hum": (TONE * 10 ** (-TIME / 3), "steady"),
    "a swelling hum": (TONE * 10 ** (TIME / 3 - 1), "steady"),
    "a hum with one gap": (TONE * ONE_GAP, "steady"),
    "a flat hum": (TONE, "flat"),
    "a moment": (WHITE[:100], "flat"),
    "nothing": (WHITE[:0], "silent"),
    "not numbers": (WHITE * np.nan, "not numbers"),
}


@pytest.mark.parametrize("name", NOT_SPEECH)
def test_it_is_not_speech(name):
    sound, fault = NOT_SPEECH[name]
    assert not sounds_like_speech(sound.astype(np.float32))
    assert fault in fault_in(sound.astype(np.float32))


@pytest.mark.parametrize("pitch", [70, 120, 250, 450])
def test_voiced_syllables_pass_at_any_pitch_and_with_long_pauses(pitch):
    voice = hum(pitch, 1)
    assert sounds_like_speech(np.concatenate([voice, np.zeros(5 * SAMPLE_RATE, np.float32), voice]))


def test_a_whisper_needs_syllables_but_no_pitch():
    assert sounds_like_speech((WHITE * SYLLABLES).astype(np.float32), whispered=True)
    assert not sounds_like_speech((WHITE * ONE_GAP).astype(np.float32), whispered=True)
