"""Several phrases in one engine: sharing steps, joining, leaving, pausing and failing."""

import random
from dataclasses import replace

import numpy as np
import pytest

from tests.indic_mio.support import FEMALE, HINDI, MALE, Spy, provided, say, spied
from wyoming_indic_tts.engines.base import Phrase
from wyoming_indic_tts.engines.indic_mio import batches
from wyoming_indic_tts.engines.indic_mio import engine as engine_module
from wyoming_indic_tts.engines.indic_mio.tokens import FIRST_SPEECH_ID, PROMPT_HEAD
from wyoming_indic_tts.engines.speaking import Utterance

PHRASES = [
    Phrase(text, "hi", speaker, seed=seed)
    for seed in (0, 1)
    for text, speaker in [(HINDI, FEMALE), ("ठीक है", MALE), (HINDI[:17], MALE), ("दरवाज़ा खुला है", FEMALE)]
] + [Phrase("बत्ती बंद है", "hi", FEMALE), Phrase(f"{HINDI} {HINDI}", "hi", FEMALE)]


def begun(engine, phrases):
    utterances = [Utterance(phrase) for phrase in phrases]
    for utterance in utterances:
        engine.begin(utterance)
    return utterances


def run(engine, utterances, choose, steps=5):
    while unfinished := [utterance for utterance in utterances if not utterance.is_over]:
        batch = choose(unfinished)
        for _ in range(steps):
            if not any(utterance.is_over for utterance in batch):
                engine.step(batch)
    for utterance in utterances:
        engine.forget(utterance)


def assert_as_alone(engine, utterances):
    for utterance in utterances:
        phrase = utterance.phrase
        np.testing.assert_array_equal(
            utterance.audio, say(engine, phrase.text, speaker=phrase.speaker, seed=phrase.seed)
        )


def test_logits_are_the_same_bit_for_bit_in_any_company_and_any_row(engines):
    model, chance = engines["onnx"].model, random.Random(0)
    prompts = [[*PROMPT_HEAD[: 3 * (n % 2)], *range(n)] for n in (1, 2, 3, 9, 16, 31, 64, 65, 130, 200, 7)]
    tokens = [FIRST_SPEECH_ID + 7 * step for step in range(60)]
    alone = [[model.prefill(prompt), *map(model.step, tokens)][1:] for prompt in prompts]
    done = {}
    for _ in tokens:
        batch = chance.sample(range(len(prompts)), chance.randint(1, model.most_sequences))
        for sequence in batch:
            if sequence not in done or chance.random() < 0.05:
                model.prefill(prompts[sequence], sequence)
                done[sequence] = 0
        rows = model.step_together({sequence: tokens[done[sequence]] for sequence in batch})
        for sequence, logits in zip(batch, rows, strict=True):
            np.testing.assert_array_equal(logits, alone[sequence][done[sequence]])
            done[sequence] += 1
    model.rewind()


def test_phrases_that_join_leave_and_pause_sound_as_they_do_alone_and_repeat_no_step(engine):
    chance, watched = random.Random(1), spied(engine)
    most = engine.model.most_sequences
    utterances = begun(watched, PHRASES[: most + 2])
    run(watched, utterances, lambda rest: chance.sample(rest, chance.randint(1, min(most, len(rest)))))
    assert max(watched.model.batch_sizes) == most and len(watched.model.prompts) == len(utterances)
    assert_as_alone(engine, utterances)


def test_paused_phrases_give_up_their_memory_and_still_end_the_same(engines, monkeypatch):
    monkeypatch.setattr(engine_module, "MOST_POSITIONS", 140)
    engine, held = spied(engines["onnx"]), []
    utterances = begun(engine, PHRASES[:4])

    def latest_to_come(rest):
        held.append(sum(engines["onnx"].model._cache.lengths.get(each, 0) for each in utterances))
        return rest[: 1 + len(held) // 5][-1:]

    run(engine, utterances, latest_to_come)
    assert 100 < max(held) <= 140 and len(engine.model.prompts) > len(utterances)
    assert_as_alone(engines["onnx"], utterances)


def test_a_batch_holds_fewer_long_phrases_than_short_ones(engines):
    engine = replace(engines["onnx"])
    sizes = []
    for text in ("ठीक है", f"{HINDI} " * 4):
        utterances = begun(engine, [Phrase(text, "hi", FEMALE)] * 12)
        sizes.append(engine.most_together(utterances))
    assert sizes == [8, 3]


@pytest.mark.parametrize(("place", "value"), [(-1, 1000), (0, np.nan)], ids=["stops early", "not finite"])
def test_a_fault_in_one_take_leaves_the_others_in_the_batch_alone(engines, place, value):
    class Faulty(Spy):
        def step_together(self, tokens):
            rows = super().step_together(tokens)
            if len(self.batch_sizes) == 3:
                rows[0, place] = value
            return rows

    engine = replace(engines["onnx"], model=Faulty(engines["onnx"].model))
    faulty, *others = utterances = begun(engine, PHRASES[:4])
    run(engine, utterances, lambda rest: rest)
    is_retried = value == 1000
    assert (faulty.audio is not None, faulty.error is None) == (is_retried, is_retried)
    assert engine.model.prompts[4:] == engine.model.prompts[:is_retried]
    assert_as_alone(engines["onnx"], others)


def test_only_sizes_that_give_the_logits_of_one_alone_are_used(engines):
    class RoundsSomeTokensDifferentlyFromFourRows(Spy):
        def step_together(self, tokens):
            shows = [len(tokens) >= 4 and token % 2 != FIRST_SPEECH_ID % 2 for token in tokens.values()]
            return super().step_together(tokens) * np.float32(1 + 1e-6 * np.c_[shows])

    model = engines["onnx"].model
    assert batches.largest_exact_batch(model) == model.most_sequences
    assert batches.largest_exact_batch(RoundsSomeTokensDifferentlyFromFourRows(model)) == 3


@pytest.mark.heavy
def test_fp32_matrices_need_no_probing_either(mio_dir):
    engine = provided(mio_dir, mio_precision="fp32").load()
    utterances = begun(engine, PHRASES[:4])
    run(engine, utterances, lambda rest: rest[: engine.most_together(rest)])
    assert_as_alone(engine, utterances)


def test_the_marginal_cost_is_what_a_row_adds_to_a_step(engines, monkeypatch):
    model = Spy(engines["onnx"].model)
    monkeypatch.setattr(batches.time, "process_time", lambda: sum(8 + 2 * n for n in model.batch_sizes))
    assert batches.measure_marginal_cost(model) == pytest.approx(0.2)
    assert batches.measure_marginal_cost(engines["litert"].model) == 1
