"""Decoding while generating, and the speaking rate."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from tests.indic_mio.support import FEMALE, HINDI, provided, say, spied, streamed
from wyoming_indic_tts.audio.pcm import SAMPLE_RATE
from wyoming_indic_tts.audio.tempo import at_rate
from wyoming_indic_tts.engines.indic_mio.streaming import (
    CROSSFADE,
    FIRST_CHUNK,
    ChunkDecoder,
    decode_streaming,
)
from wyoming_indic_tts.engines.indic_mio.tokens import SAMPLES_PER_CODE
from wyoming_indic_tts.speech.workers.pacing import LONGEST_CHUNK_SECONDS

LONG = f"{HINDI} " * 4


@pytest.fixture(scope="module")
def streaming(mio_dir):
    return provided(mio_dir, mio_streaming=True).load()


def test_the_first_chunk_comes_early_and_the_chunks_grow(streaming):
    engine = spied(replace(streaming, look_ahead=16))
    steps = streamed(engine, LONG)
    utterance = next(each for each in steps if any(map(len, each.chunks)))
    assert len(engine.model.steps) == FIRST_CHUNK + 16 - 1
    list(steps)
    after_the_prompt, *lengths = map(len, utterance.chunks)
    assert after_the_prompt == 0 and len(lengths) > 4
    assert all(one <= next_one for one, next_one in pairwise(lengths[:-1]))
    assert lengths[-2] >= 3 * lengths[0]


@pytest.mark.parametrize(("text", "after_steps"), [(LONG, 0), (LONG, 100), (LONG * 3, 0), (LONG * 3, 560)])
def test_chunks_have_the_length_and_the_ending_of_the_exact_audio_which_streaming_leaves_alone(
    streaming, engines, text, after_steps
):
    *_, utterance = streamed(streaming, text, after_steps=after_steps)
    np.testing.assert_array_equal(utterance.audio, say(engines["onnx"], text))
    assert sum(map(len, utterance.chunks)) == len(utterance.audio)
    ending = utterance.chunks[-1][CROSSFADE:]
    np.testing.assert_array_equal(ending, utterance.audio[-len(ending) :])


def ramp(codes):
    return np.arange(codes[0] * SAMPLES_PER_CODE, (codes[-1] + 1) * SAMPLES_PER_CODE, dtype=np.float32)


@pytest.mark.parametrize("look_ahead", [8, 32])
def test_a_decoder_without_memory_streams_exactly_at_every_length(look_ahead):
    for count in (*range(1, 120), 226, 227, 400):
        streamed = np.concatenate([*decode_streaming(range(count), ramp, look_ahead)])
        np.testing.assert_array_equal(streamed, ramp(range(count)))


def test_a_listener_who_comes_late_gets_the_overdue_chunks_as_one():
    chunks = ChunkDecoder(ramp, 16)
    assert [chunks.is_due(FIRST_CHUNK + more) for more in (15, 16, 90)] == [False, True, True]
    first = chunks.next_chunk(range(100))
    assert 60 < len(first) / SAMPLES_PER_CODE <= 100 - 16
    assert not chunks.is_due(100)
    exact = -ramp(range(110))
    assert len(first) + len(chunks.rest(exact)) == len(exact)
    np.testing.assert_array_equal(exact, -ramp(range(110)))


def test_the_work_for_a_chunk_does_not_grow_with_a_long_take():
    decoded = []

    def decode(codes):
        decoded.append(len(codes))
        return np.zeros(len(codes) * SAMPLES_PER_CODE, np.float32)

    assert max(map(len, decode_streaming(range(700), decode))) <= LONGEST_CHUNK_SECONDS * SAMPLE_RATE
    assert max(decoded[:-1]) < 200


def test_no_step_at_a_seam_however_much_the_decodings_differ():
    levels = iter([1, -1] * 10)

    def decode(codes):
        return np.full(len(codes) * SAMPLES_PER_CODE, next(levels), np.float32)

    audio = np.concatenate([*decode_streaming(range(200), decode)])
    assert (audio.min(), audio.max()) == (-1, 1)
    assert np.abs(np.diff(audio)).max() < 0.005


def test_the_bundle_decodes_whole_even_if_streaming_is_asked_for(mio_dir):
    *_, utterance = streamed(provided(mio_dir, mio_backend="litert", mio_streaming=True).load())
    assert len(utterance.audio) and not utterance.chunks


@pytest.mark.parametrize("rate", [0.5, 0.9, 2.0])
def test_the_rate_changes_the_length_and_not_the_pitch(rate):
    tone = np.sin(2 * np.pi * 200 * np.arange(3 * SAMPLE_RATE) / SAMPLE_RATE).astype(np.float32)
    audio = np.concatenate([*at_rate(np.array_split(tone, 7), rate)])
    assert len(audio) == pytest.approx(len(tone) / rate, rel=0.02)
    assert np.abs(np.fft.rfft(audio)).argmax() * SAMPLE_RATE / len(audio) == pytest.approx(200, abs=1)


def test_a_speakers_rate_is_honoured(engine, streaming):
    slow = replace(FEMALE, rate=0.8)
    assert len(say(engine, speaker=slow)) == pytest.approx(len(say(engine)) / 0.8, rel=0.03)
    *_, utterance = streamed(streaming, speaker=slow)
    assert sum(map(len, utterance.chunks)) == pytest.approx(len(say(streaming)) / 0.8, rel=0.03)
