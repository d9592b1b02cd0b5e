import subprocess
import sys
from dataclasses import replace
from threading import Event

import numpy as np
import pytest

from tests.omnivoice.support import REPLY, Host
from tests.twins import omni
from tests.twins.mio import hum
from wyoming_indic_tts.audio.speech_check import sounds_like_speech
from wyoming_indic_tts.engines.base import Phrase
from wyoming_indic_tts.engines.omnivoice import vocoder
from wyoming_indic_tts.engines.omnivoice.duration import estimate_frames
from wyoming_indic_tts.engines.omnivoice.engine import LONGEST_PASS, LONGEST_TARGET_FRAMES
from wyoming_indic_tts.engines.omnivoice.store import OmniVoiceStore
from wyoming_indic_tts.errors import ModelError


def test_the_seed_decides_the_take_and_an_emotion_changes_nothing(host):
    asha = host.cloned()
    first = host.say(asha)
    assert first.dtype == np.float32
    assert sounds_like_speech(first)
    assert np.array_equal(first, host.say(asha, emotion="happy"))
    assert not np.array_equal(first, host.say(asha, seed=-1))


def test_a_closing_mark_is_added_and_a_danda_is_one(host):
    asha = host.cloned(transcript="आज मौसम अच्छा है।")
    assert host.provide(asha).transcript == "आज मौसम अच्छा है।"
    assert np.array_equal(host.say(asha, REPLY), host.say(asha, f"{REPLY}।"))


def test_the_rate_sets_the_length(host):
    asha = host.cloned()
    usual, slow = (len(host.say(replace(asha, rate=rate))) - 4800 for rate in (1, 0.5))
    assert slow == pytest.approx(2 * usual, rel=0.05)


def test_both_backbones_are_one_model(host):
    asha = host.cloned()
    assert np.array_equal(host.say(asha), Host(host.folder, omnivoice_precision="fp32").say(asha))


def test_text_too_long_for_a_pass_is_cut_at_dandas_and_nothing_is_lost(host):
    asha = host.cloned()
    reference, engine = host.provide(asha), host.provider.load()
    text = " ".join(["कमरे का तापमान 3.5 डिग्री है।"] * 12)
    pieces = engine.pieces(Phrase(text, "hi", asha), reference)
    assert len(pieces) > 1
    assert " ".join(pieces) == text
    assert all(estimate_frames(piece, reference) <= LONGEST_TARGET_FRAMES for piece in pieces)
    # Marks take tokens and no time.
    for piece in engine.pieces(Phrase("क" + "ं" * 2000, "hi", asha), reference):
        assert engine.prompter.prompt(piece, "hi", reference).ids.shape[1] < LONGEST_PASS


def test_each_step_is_one_full_pass_and_one_over_the_target_and_cancelling_stops_the_next(host):
    asha = host.cloned()
    reference, engine = host.provide(asha), host.provider.load()
    logits, lengths, cancelled = engine.network.logits, [], Event()

    def watched(inputs, frames):
        lengths.append(len(inputs))
        if len(lengths) == 3:
            cancelled.set()
        return logits(inputs, frames)

    engine.network.logits = watched
    assert list(engine.speak(Phrase(f"{REPLY}।", "hi", asha), cancelled)) == []
    frames = estimate_frames(f"{REPLY}।", reference)
    whole = engine.prompter.prompt(f"{REPLY}।", "hi", reference).ids.shape[1] + frames
    assert lengths == [whole, frames, whole]


def test_decoding_in_pieces_gives_the_same_sound(host, monkeypatch):
    codes = np.random.default_rng(0).integers(0, 1024, (8, 213))
    decoder = vocoder.Vocoder(OmniVoiceStore(host.settings))
    in_pieces = decoder.decode(codes, Event())
    monkeypatch.setattr(vocoder, "PIECE_FRAMES", 1000)
    np.testing.assert_allclose(in_pieces, decoder.decode(codes, Event()), atol=1e-4)


def test_a_quiet_recording_gives_quiet_speech(host):
    loud, quiet = host.cloned("loud", hum(200, 2) * 1.5), host.cloned("quiet", hum(200, 2) / 8)
    level = host.provide(quiet).rms / 0.1
    assert np.abs(host.say(quiet)).max() == pytest.approx(level * np.abs(host.say(loud)).max(), rel=0.05)


def test_a_folder_with_only_the_bundle_speaks_and_clones_offline(tmp_path):
    omni.fill(tmp_path, bundle_only=True)
    host = Host(tmp_path)
    assert sounds_like_speech(host.say(host.cloned()))
    assert not (tmp_path / omni.PINNED).exists()
    assert host.findings()["heads"].status == "warning"


def test_an_empty_folder_is_absent_and_not_a_failure(tmp_path):
    host = Host(tmp_path)
    assert host.provider.missing(host.female, "hi") == "The download of OmniVoice's models has not begun."
    with pytest.raises(ModelError, match="--local-files-only"):
        host.provide(host.female)
    with pytest.raises(ModelError, match="download of"):
        host.provider.load()


def test_the_cache_key_follows_the_sound_and_not_the_download(host, tmp_path):
    options = [{}, {"omnivoice_steps": 8}, {"omnivoice_precision": "fp32"}]
    assert len({Host(host.folder, **chosen).provider.sound_settings() for chosen in options}) == 3
    assert Host(tmp_path / "empty").provider.sound_settings() == host.provider.sound_settings()


def test_asking_what_is_missing_imports_no_runtime(host):
    asha = host.cloned()
    host.provide(asha)
    code = f"""
import sys
from pathlib import PosixPath
from wyoming_indic_tts.engines import provider_for
from wyoming_indic_tts.engines.base import Speaker
from wyoming_indic_tts.settings import Settings
assert provider_for("omnivoice", {host.settings!r}).missing({asha!r}, "hi") is None
assert not {{"onnx", "onnxruntime", "tokenizers"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    "name",
    [
        f"{omni.BUNDLE}/tokenizer.json",
        f"{omni.BUNDLE}/int4/llm_decoder.onnx",
        f"{omni.BUNDLE}/int4/llm_decoder.onnx.data",
        f"{omni.PINNED}/audio_heads_decoder.onnx",
        f"{omni.PINNED}/audio_tokenizer/semantic_encoder.onnx",
        omni.VOCODER,
    ],
)
def test_a_file_that_was_cut_short_is_named(host, name):
    path = host.folder / name
    path.write_bytes(path.read_bytes()[:999])
    with pytest.raises(ModelError, match=f"{path.name.removesuffix('.data')} is damaged"):
        host.say(host.cloned())
