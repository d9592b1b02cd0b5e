"""Sampling, bad takes and cancelling."""

import logging
from dataclasses import replace
from threading import Event

import numpy as np
import pytest

from tests.indic_mio.support import FEMALE, HINDI, MALE, Spy, say, spied, streamed
from wyoming_indic_tts.audio.speech_check import sounds_like_speech
from wyoming_indic_tts.engines.base import Phrase
from wyoming_indic_tts.engines.indic_mio.sampling import sample
from wyoming_indic_tts.engines.indic_mio.tokens import CODES, FIRST_SPEECH_ID, SAMPLES_PER_CODE
from wyoming_indic_tts.errors import EngineError

GOOD = list(range(70))
BAD = {
    "was looping": [1, 2, 3, 4, 5, 6, 7] * 30,
    "ran past": list(range(1000)),
    "stopped after": list(range(5)),
}


class Scripted:
    """A language model that says the given takes, one for each prompt."""

    longest_prompt, context = 256, 1024

    def __init__(self, *takes):
        self.takes = list(takes)

    def prefill(self, ids, sequence):
        self._codes = iter(self.takes.pop(0))
        return self.step_together({})[0]

    def step_together(self, tokens):
        logits = np.zeros((1, CODES + 2), np.float32)
        logits[0, next(self._codes, CODES)] = 50
        return logits

    def release(self, sequence):
        pass


def test_sampling_has_upstreams_temperature_and_cuts():
    logits = np.full(1000, -50, np.float32)
    logits[[7, 3, 900, 5]] = 0.9 * np.log([0.5, 0.3, 0.15, 0.05])
    random = np.random.default_rng(0)
    counts = np.bincount([sample(logits, random) for _ in range(4000)], minlength=1000)
    assert set(np.flatnonzero(counts)) == {7, 3, 900}
    np.testing.assert_allclose(counts[[7, 3, 900]] / 4000, np.array([0.5, 0.3, 0.15]) / 0.95, atol=0.025)
    nearly_flat = np.linspace(0, -1e-3, 1000, dtype=np.float32)
    assert {sample(nearly_flat, random) for _ in range(1000)} == set(range(45))


def test_the_same_voice_text_and_seed_give_the_same_audio(engine):
    first = say(engine, seed=-3)
    assert sounds_like_speech(first)
    for other in (say(engine, seed=4), say(engine, speaker=MALE, seed=-3), say(engine, "कुछ और", seed=-3)):
        assert not np.array_equal(first, other)
    np.testing.assert_array_equal(first, say(engine, seed=-3))


def test_only_speech_ids_are_fed_back(engine):
    engine = spied(engine)
    assert len(say(engine)) == len(engine.model.steps) * SAMPLES_PER_CODE
    assert all(0 <= token - FIRST_SPEECH_ID < CODES for token in engine.model.steps)


@pytest.mark.parametrize("fault", BAD)
def test_a_bad_take_is_logged_without_its_text_and_retried_once(engines, fault, caplog):
    def saying(*takes):
        return replace(engines["onnx"], model=Scripted(*takes))

    with caplog.at_level(logging.INFO):
        np.testing.assert_array_equal(say(saying(BAD[fault], GOOD)), say(saying(GOOD)))
    assert fault in caplog.text
    assert "मौसम" not in caplog.text
    twice = saying(BAD[fault], BAD[fault], GOOD)
    with pytest.raises(EngineError, match=fault):
        say(twice)
    assert twice.model.takes == [GOOD]


def test_the_retry_draws_other_codes(engines):
    class StopsEarlyOnce(Spy):
        def step_together(self, tokens):
            logits = super().step_together(tokens)
            logits[0, -1] += 1000 * (len(self.steps) == 5)
            return logits

    engine = replace(engines["onnx"], model=StopsEarlyOnce(engines["onnx"].model))
    say(engine)
    assert len(engine.model.prompts) == 2
    assert engine.model.steps[:5] != engine.model.steps[5:10]


def test_a_take_with_dead_air_is_retried(engines, caplog):
    class SilentInTheMiddleOnce:
        most_codes, calls = None, 0

        def decode(self, codes, speaker):
            audio, self.calls = engines["onnx"].decoder.decode(codes, speaker), self.calls + 1
            audio[5 * SAMPLES_PER_CODE : -5 * SAMPLES_PER_CODE] *= self.calls > 1
            return audio

    engine = replace(engines["onnx"], model=Scripted(GOOD, GOOD), decoder=SilentInTheMiddleOnce())
    assert say(engine)[10 * SAMPLES_PER_CODE] and not engine.model.takes and "fell silent" in caplog.text


def test_it_cannot_stop_before_the_first_code(engines):
    assert len(say(replace(engines["onnx"], model=Scripted([CODES + 1])), "a")) == SAMPLES_PER_CODE


def test_a_take_too_long_for_the_bundles_decoder_is_never_cut_short(engines):
    engine = replace(engines["litert"], model=Scripted(range(385), range(384)))
    assert len(say(engine, "word " * 24, "en")) == 384 * SAMPLES_PER_CODE
    assert not engine.model.takes


@pytest.mark.parametrize(("fault", "was_heard"), [("was looping", True), ("stopped after", False)])
def test_the_chunks_of_a_bad_take_are_void_and_the_retry_is_as_without_streaming(engines, fault, was_heard):
    *_, utterance = streamed(replace(engines["onnx"], model=Scripted(BAD[fault], GOOD), look_ahead=8))
    assert utterance.chunks_are_void == was_heard
    assert was_heard or sum(map(len, utterance.chunks)) == len(utterance.audio)
    np.testing.assert_array_equal(utterance.audio, say(replace(engines["onnx"], model=Scripted(GOOD))))


def test_logits_that_are_not_finite_are_an_error(engines):
    model = Scripted(GOOD)
    model.step_together = lambda tokens: np.full((1, CODES + 2), np.nan, np.float32)
    with pytest.raises(EngineError, match="not finite"):
        say(replace(engines["onnx"], model=model))


@pytest.mark.parametrize("steps", [0, 1, 7])
def test_cancelling_stops_before_the_next_step(engine, steps):
    engine = spied(engine)
    cancelled = Event()
    cancelled.is_set = lambda: len(engine.model.steps) >= steps
    assert list(engine.speak(Phrase(HINDI, "hi", FEMALE), cancelled)) == []
    assert (len(engine.model.prompts), len(engine.model.steps)) == (min(steps, 1), steps)
