"""Decoding while generating, and the speaking rate."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import yaml
from safetensors.numpy import save_file

from tests.indic_mio.support import FEMALE, HINDI, provided, say, spied, streamed
from tests.twins import mio, mio_weights
from wyoming_indic_tts.audio.pcm import SAMPLE_RATE
from wyoming_indic_tts.audio.tempo import at_rate
from wyoming_indic_tts.engines.indic_mio.build.codec_builder import build_decoder
from wyoming_indic_tts.engines.indic_mio.build.distances import error_db
from wyoming_indic_tts.engines.indic_mio.codec_session import OnnxDecoder
from wyoming_indic_tts.engines.indic_mio.streaming import CHUNK, ChunkDecoder, decode_streaming
from wyoming_indic_tts.engines.indic_mio.tokens import CODES, SAMPLES_PER_CODE

LONG = f"{HINDI} " * 4


@pytest.fixture(scope="module")
def streaming(mio_dir):
    return provided(mio_dir, mio_streaming=True).load()


def test_the_first_chunk_comes_early_and_the_last_before_the_exact_audio(streaming):
    engine = spied(replace(streaming, look_ahead=16))
    steps = streamed(engine, LONG)
    utterance = next(each for each in steps if any(map(len, each.chunks)))
    assert len(engine.model.steps) == CHUNK + 16 - 1
    *_, sent_before_the_end, _ = (sum(map(len, each.chunks)) for each in steps)
    assert sent_before_the_end == len(utterance.audio)
    after_the_prompt, first, *middle, _ = (len(chunk) / SAMPLES_PER_CODE for chunk in utterance.chunks)
    assert (after_the_prompt, first, set(middle)) == (0, CHUNK, {16})


@pytest.mark.parametrize(
    ("text", "after_steps"),
    [(LONG, 0), (LONG, 100), *(pytest.param(LONG * 3, n, marks=pytest.mark.heavy) for n in (0, 560))],
)
def test_chunks_have_the_length_of_the_exact_audio_which_streaming_leaves_alone(
    streaming, engines, text, after_steps
):
    *_, utterance = streamed(streaming, text, after_steps=after_steps)
    np.testing.assert_array_equal(utterance.audio, say(engines["onnx"], text))
    assert sum(map(len, utterance.chunks)) == len(utterance.audio)


def test_a_take_that_is_shorter_than_a_chunk_is_exact(streaming):
    *_, utterance = streamed(streaming, "हाँ")
    assert len(utterance.audio) and not any(map(len, utterance.chunks))


def ramp(codes):
    return np.arange(codes[0] * SAMPLES_PER_CODE, (codes[-1] + 1) * SAMPLES_PER_CODE, dtype=np.float32)


def stream_of(decode):
    return SimpleNamespace(decode=lambda codes, unsettled: decode(codes))


@pytest.mark.parametrize("look_ahead", [8, 32])
def test_a_decoder_without_memory_streams_exactly_at_every_length(look_ahead):
    for count in (*range(1, 120), 226, 227, 400):
        streamed = np.concatenate([*decode_streaming(range(count), stream_of(ramp), look_ahead)])
        np.testing.assert_array_equal(streamed, ramp(range(count)))


def test_a_listener_who_comes_late_gets_the_overdue_chunks_as_one():
    chunks = ChunkDecoder(stream_of(ramp), 16)
    assert [chunks.is_due(CHUNK + more) for more in (15, 16, 90)] == [False, True, True]
    np.testing.assert_array_equal(chunks.next_chunk(range(100)), ramp(range(100 - 16)))
    assert not chunks.is_due(100)


def test_only_the_look_ahead_is_decoded_twice():
    decoded = []
    list(decode_streaming(range(700), stream_of(lambda codes: decoded.append(len(codes)) or ramp(codes)), 8))
    assert max(decoded) == CHUNK + 8 and sum(decoded) < 1.7 * 700


def test_a_stream_remembers_the_settled_codes_as_a_whole_decoding_sees_them(mio_dir, tmp_path):
    """With gains of zero the group norms pass nothing on, and all else reaches 12 codes ahead at most."""
    size = replace(mio_weights.TINY, reach=4)
    tensors = mio_weights.decoder(size)
    for name in [name for name in tensors if ".blocks." in name and ".norm" in name and "weight" in name]:
        tensors[name][:] = 0
    save_file(tensors, tmp_path / "model.safetensors")
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(mio.codec_config(size)))
    build_decoder(tmp_path, tmp_path)
    decoder, speaker = OnnxDecoder(tmp_path, 1), mio_weights.noise("speaker", 128)
    codes = np.random.default_rng(0).integers(0, CODES, 150).tolist()
    exact = decoder.decode(codes, speaker)
    assert error_db(exact, np.concatenate([*decode_streaming(codes, decoder.stream(speaker), 16)])) > 60
    forgetful = stream_of(lambda codes: decoder.decode(codes, speaker))
    assert error_db(exact, np.concatenate([*decode_streaming(codes, forgetful, 16)])) < 30


def test_a_streams_convolutions_and_norms_go_on_from_the_settled_codes(engines):
    """Both decodings end at the same code, so nothing that the first one kept is stale."""
    decoder, speaker = engines["onnx"].decoder, engines["onnx"].embedding_of(FEMALE)
    codes, stream = np.random.default_rng(0).integers(0, CODES, 60).tolist(), decoder.stream(speaker)
    exact = stream.decode(codes, 20)
    np.testing.assert_array_equal(exact, decoder.decode(codes, speaker))
    assert error_db(exact[40 * SAMPLES_PER_CODE :], stream.decode(codes[40:], 0)) > 60


def test_no_step_at_a_seam_however_much_the_decodings_differ():
    levels = iter([1, -1] * 10)

    def decode(codes):
        return np.full(len(codes) * SAMPLES_PER_CODE, next(levels), np.float32)

    audio = np.concatenate([*decode_streaming(range(200), stream_of(decode), 8)])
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
