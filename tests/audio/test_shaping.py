import numpy as np
import pytest

from wyoming_indic_tts.audio.pcm import from_pcm, to_pcm
from wyoming_indic_tts.audio.shaping import PhraseShaper
from wyoming_indic_tts.audio.speech_check import sounds_like_speech

SECONDS = np.arange(48000) / 24000
SYLLABLES = (np.cos(2 * np.pi * 2 * SECONDS) ** 2 * np.cos(2 * np.pi * 110 * SECONDS)).astype(np.float32)


@pytest.mark.parametrize("loudness", [0.02, 0.3, 4.0])
def test_any_loudness_comes_out_the_same_and_faded(loudness):
    shaped = PhraseShaper().shape(SYLLABLES * loudness, last=True)
    assert np.allclose(shaped, PhraseShaper().shape(SYLLABLES, last=True), atol=1e-4)
    assert shaped[0] == shaped[-1] == 0 and len(shaped) == len(SYLLABLES)


def test_a_click_is_limited_and_does_not_make_the_rest_quiet():
    clicked = SYLLABLES * 0.05
    clicked[30000] = 0.5
    shaped = PhraseShaper().shape(clicked, last=True)
    assert np.abs(shaped).max() < 0.98 and np.abs(shaped[:24000]).max() > 0.15


def test_chunks_keep_their_length_and_have_no_step_while_the_gain_changes():
    swelling = SYLLABLES * np.linspace(0.02, 1, len(SYLLABLES), dtype=np.float32)
    shaper = PhraseShaper()
    chunks = [shaper.shape(chunk, last=False) for chunk in np.array_split(swelling, 8)]
    shaped = np.concatenate([*chunks, shaper.shape(swelling[:0], last=True)])
    steepest_of_the_tone = np.abs(shaped).max() * 2 * np.pi * 110 / 24000
    assert len(shaped) == len(swelling) and np.abs(np.diff(shaped)).max() < 1.1 * steepest_of_the_tone


def test_samples_past_full_scale_are_clamped_and_not_wrapped():
    assert from_pcm(to_pcm(np.array([2.0, -2.0], np.float32))).tolist() == [1.0, -1.0]


def test_flat_noise_is_not_speech_even_faded_and_padded():
    noise = np.random.default_rng(0).normal(0, 0.1, 48000).astype(np.float32)
    fades = np.minimum(1, np.minimum(SECONDS, SECONDS[::-1]) / 0.1).astype(np.float32)
    assert not sounds_like_speech(np.pad(noise * fades, 12000))
    assert not sounds_like_speech(np.full(48000, np.nan, np.float32))
    assert not sounds_like_speech(np.zeros(48000, np.float32))
    assert sounds_like_speech(SYLLABLES)
