import io
import os

import numpy as np
import pytest
import soundfile

from tests.voices.recordings import FORMATS, as_wav, encoded, speech
from wyoming_indic_tts.audio.pcm import SAMPLE_RATE, resample
from wyoming_indic_tts.audio.recording import MOST_BYTES, decode, prepare_clip, read_recording
from wyoming_indic_tts.audio.speech_check import frame_levels
from wyoming_indic_tts.errors import RequestError


def prepared(content):
    return prepare_clip(decode(content))


def seconds(clip):
    return len(clip) / SAMPLE_RATE


def silence(length):
    return np.zeros(int(length * SAMPLE_RATE), np.float32)


def noise(length, level):
    return np.random.default_rng(0).normal(0, level, int(length * SAMPLE_RATE)).astype(np.float32)


def likeness(one, other):
    """The correlation of two waveforms, at the shift that suits them best."""
    size = len(one) + len(other)
    products = np.fft.irfft(np.fft.rfft(one, size) * np.fft.rfft(other, size).conj())
    return products.max() / np.linalg.norm(one) / np.linalg.norm(other)


@pytest.mark.parametrize("kind", FORMATS)
def test_every_format_gives_the_same_clip(kind):
    original = np.concatenate([silence(1), speech(), silence(1)])
    expected, clip = prepare_clip(original), prepared(encoded(original, kind))
    assert seconds(clip) == pytest.approx(seconds(expected), abs=0.045)
    assert np.linalg.norm(clip) == pytest.approx(np.linalg.norm(expected), rel=0.05)
    assert likeness(clip, expected) > (0.9999 if kind in ("wav", "flac") else 0.995)


def test_another_speaker_gives_another_clip():
    assert likeness(prepare_clip(speech()), prepare_clip(speech("hi+f3"))) < 0.3


@pytest.mark.parametrize(
    "saved",
    [
        pytest.param(lambda s: as_wav(s / 100), id="quiet"),
        pytest.param(lambda s: as_wav(s / 4 + 0.3), id="offset"),
        pytest.param(lambda s: as_wav(np.stack([0 * s, s], axis=1)), id="one-dead-channel"),
        pytest.param(lambda s: as_wav(np.stack([s] * 6, axis=1)), id="six-channels"),
        pytest.param(lambda s: as_wav(resample(s, SAMPLE_RATE, 8000), 8000, "ULAW"), id="telephone"),
        pytest.param(lambda s: as_wav(np.append(s, np.nan), subtype="FLOAT"), id="not-a-number"),
    ],
)
def test_how_it_was_recorded_does_not_matter(saved):
    expected, clip = prepare_clip(speech()), prepared(saved(speech()))
    assert likeness(clip, expected) > 0.97
    assert np.linalg.norm(clip) == pytest.approx(np.linalg.norm(expected), rel=0.1)


def test_a_recording_left_running_keeps_its_speech_alone():
    room = np.concatenate([silence(20), speech(), silence(40), speech(), silence(20)])
    clip = prepare_clip(room + noise(seconds(room) + 1, 0.003)[: len(room)])
    assert seconds(clip) == pytest.approx(2 * seconds(prepare_clip(speech())), abs=0.6)


def test_a_tap_on_the_phone_does_not_set_the_level():
    tapped = speech() / 20
    tapped[-30:-10] = 1
    assert frame_levels(prepare_clip(tapped))[:100].max() == pytest.approx(
        frame_levels(prepare_clip(speech()))[:100].max(), rel=0.1
    )


def test_a_long_recording_keeps_its_middle():
    middle = speech("hi+f3")
    clip = prepare_clip(np.concatenate([np.tile(speech(), 8), middle, np.tile(speech(), 8)]))
    assert seconds(clip) == 30.25
    heart = clip[13 * SAMPLE_RATE : 17 * SAMPLE_RATE]
    assert likeness(heart, prepare_clip(middle)) > 0.5


def test_a_clip_cut_off_in_mid_word_ends_in_silence():
    loudest = 2 * SAMPLE_RATE + np.argmax(np.abs(speech()[2 * SAMPLE_RATE :]))
    clip = prepare_clip(speech()[:loudest])
    assert not clip[-SAMPLE_RATE // 4 :].any()
    assert np.abs(clip[-SAMPLE_RATE // 4 - 10 :]).max() < 0.02


@pytest.mark.parametrize("kind", ["wav", "flac", "mp3", "ogg", "webm"])
def test_a_file_that_breaks_off_is_used_up_to_the_break(kind):
    whole = encoded(np.tile(speech(), 2), kind)
    assert 0.4 < seconds(decode(whole[: len(whole) * 2 // 3])) / seconds(decode(whole)) < 0.75


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("second", [(), (48_000, "stereo"), (24_000, "mono")])
def test_two_joined_files_are_read_to_the_end(kind, second):
    joined = decode(encoded(speech(), kind) + encoded(speech("hi+f3"), kind, *second))
    assert seconds(joined) == pytest.approx(seconds(speech()) + seconds(speech("hi+f3")), abs=0.2)
    assert likeness(joined[len(speech()) :], speech("hi+f3")) > 0.95


@pytest.mark.parametrize(
    ("first", "second"),
    [("wav", "mp3"), ("mp3", "wav"), ("m4a", "mp3"), ("ogg", "mp3"), ("flac", "wav"), ("webm", "m4a")],
)
def test_two_formats_in_one_file_are_refused(first, second):
    with pytest.raises(RequestError, match="two recordings of different formats"):
        decode(encoded(speech(), first) + encoded(speech("hi+f3"), second))


@pytest.mark.parametrize("kind", FORMATS)
def test_a_tag_or_a_picture_after_the_sound_is_no_second_recording(kind):
    picture = np.random.default_rng(0).bytes(200_000)
    assert seconds(decode(encoded(speech(), kind) + picture)) == pytest.approx(seconds(speech()), abs=0.2)


def test_damage_in_the_middle_costs_only_that_part():
    content = bytearray(encoded(speech(), "m4a"))
    content[9000:9800] = b"\xaa" * 800
    assert seconds(decode(bytes(content))) == pytest.approx(seconds(speech()), abs=0.2)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        pytest.param(lambda: as_wav(silence(5)), "silent", id="silence"),
        pytest.param(lambda: as_wav(noise(5, 0.05)), "steady noise", id="noise"),
        pytest.param(lambda: as_wav(speech()[:12000]), "too short: it has 0.5 s", id="short"),
        pytest.param(lambda: as_wav(np.append(speech()[:12000], silence(9))), "too short", id="one-word"),
        pytest.param(lambda: b"", "no sound", id="empty"),
        pytest.param(lambda: b"written = spoken\n" * 50, "no sound", id="text"),
        pytest.param(lambda: encoded(speech(), "m4a")[:9000], "no sound", id="m4a-without-its-index"),
        pytest.param(lambda: bytes(MOST_BYTES + 1), "limit of 50 MB", id="large"),
        pytest.param(lambda: as_wav(np.zeros(610_000), 1000), "limit of 10 minutes", id="long"),
        pytest.param(lambda: as_wav(np.zeros(400_000), 1000) * 2, "limit of 10 minutes", id="long-together"),
        pytest.param(lambda: as_wav(speech()[:1000]) * 101, "100 files joined", id="many"),
    ],
)
def test_what_is_refused_gets_a_reason(content, reason):
    with pytest.raises(RequestError, match=reason):
        prepared(content())


def test_the_length_is_limited_where_no_header_states_it():
    buffer = io.BytesIO()
    soundfile.write(buffer, np.zeros(610_000), 1000, format="FLAC")
    flac = bytearray(buffer.getvalue())
    flac[22:26] = bytes(4)  # the count of samples, which a live recorder cannot know
    with pytest.raises(RequestError, match="limit of 10 minutes"):
        decode(bytes(flac))


def test_a_playlist_cannot_reach_another_file(tmp_path, monkeypatch):
    (tmp_path / "private.mp3").write_bytes(encoded(speech(), "mp3"))
    monkeypatch.chdir(tmp_path)
    with pytest.raises(RequestError, match="no sound"):
        decode(b"ffconcat version 1.0\nfile private.mp3\n")


def test_a_huge_file_is_not_read_whole(tmp_path):
    (tmp_path / "film.mp4").touch()
    os.truncate(tmp_path / "film.mp4", 2**36)
    with pytest.raises(RequestError, match="limit of 50 MB"):
        decode(read_recording(tmp_path / "film.mp4"))
