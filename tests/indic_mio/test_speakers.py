"""Built-in speakers, and a household's own."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from tests.indic_mio.support import BACKENDS, BASE, FEMALE, MALE, provided, provider_in, say
from tests.twins.mio import hum
from wyoming_indic_tts.audio.pcm import to_pcm, to_wav
from wyoming_indic_tts.engines.indic_mio import sources
from wyoming_indic_tts.engines.indic_mio.speakers import packed_embedding, read_embedding, reference_window
from wyoming_indic_tts.errors import ModelError, PlainError
from wyoming_indic_tts.progress import unreported


def household(folder, pitch):
    recording = folder / f"{pitch}.wav"
    recording.write_bytes(to_wav(to_pcm(hum(pitch, 2))))
    fields = {"content": f"../{pitch}", "recording": recording, "derived_dir": folder / f"derived-{pitch}"}
    return replace(FEMALE, name="mio-asha", label="Asha", **fields)


def test_the_built_in_speakers(engines):
    speakers = FEMALE, MALE, BASE
    assert [(s.name, s.label, len(s.languages)) for s in speakers] == [
        ("mio-female", "Female", 23),
        ("mio-male", "Male", 23),
        ("mio-base", "Base", 23),
    ]
    assert len({say(engines["onnx"], speaker=speaker).tobytes() for speaker in speakers}) == 3
    assert not engines["onnx"].embedding_of(BASE).any()


def test_a_short_clip_is_repeated_and_a_long_one_gives_its_middle_at_full_scale():
    np.testing.assert_allclose(reference_window(np.float32([0.1, -0.2]), 5), [0.5, -1, 0.5, -1, 0.5])
    np.testing.assert_allclose(reference_window(np.float32([0.9, 0.9, 0.1, 0.4, 0.9, 0.9]), 2), [0.25, 1])


@pytest.mark.parametrize("backend", BACKENDS)
def test_recordings_become_voices_of_an_engine_that_is_already_loaded(backend, mio_dir, engines, tmp_path):
    provider = provider_in(mio_dir, mio_backend=backend)
    low, high = household(tmp_path, 130), household(tmp_path, 300)
    for speaker in (low, high):
        assert "Asha" in provider.missing(speaker, "ta")
        with pytest.raises(ModelError, match="Asha"):
            say(engines[backend], speaker=speaker)
        provider.provide(speaker, "ta", unreported)
        assert provider.missing(speaker, "hi") is None
    assert len(list(low.derived_dir.iterdir())) == 1
    one, other = (say(engines[backend], speaker=speaker) for speaker in (low, high))
    assert np.linalg.norm(one - other) > 0.1 * np.linalg.norm(one)


def test_a_damaged_embedding_is_made_again(own_dir, tmp_path):
    provider, asha = provided(own_dir), household(tmp_path, 200)
    provider.provide(asha, "hi", unreported)
    for speaker, folder in ((asha, asha.derived_dir), (MALE, own_dir / "built/indic-mio/mio-male")):
        (path,) = folder.glob("*.npz")
        good, content = read_embedding(path), path.read_bytes()
        path.write_bytes(content[:600] + b"oops" + content[604:])
        assert provider.missing(speaker, "hi")
        provider.provide(speaker, "hi", unreported)
        np.testing.assert_array_equal(read_embedding(path), good)


def test_no_damage_to_a_stored_embedding_gives_another_voice(tmp_path):
    path, embedding = tmp_path / "voice.npz", np.arange(128, dtype=np.float32)
    path.write_bytes(packed_embedding(embedding))
    content = path.read_bytes()
    for place in range(0, len(content), 3):
        for damage in (content[:place], content[:place] + bytes([content[place] ^ 8]) + content[place + 1 :]):
            path.write_bytes(damage)
            found = read_embedding(path)
            assert found is None or np.array_equal(found, embedding)


@pytest.mark.parametrize(
    "content", [b"not audio", to_wav(bytes(9600)), to_wav(b"")], ids=["text", "silent", "empty"]
)
def test_a_useless_recording_gets_a_plain_reason(own_dir, tmp_path, content):
    asha, sample = household(tmp_path, 200), sources.SAMPLES["mio-male"].path(own_dir / "models")
    for speaker, path, reason in (
        (asha, asha.recording, "Asha cannot be used.*Add the voice again"),
        (MALE, sample, "sample2.wav is damaged"),
    ):
        path.write_bytes(content)
        shutil.rmtree(own_dir / "built/indic-mio/mio-male", ignore_errors=True)
        with pytest.raises(PlainError, match=reason):
            provider_in(own_dir).provide(speaker, "hi", unreported)
