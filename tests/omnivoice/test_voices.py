"""Designed and cloned voices."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from tests.twins import omni
from tests.twins.mio import hum
from wyoming_indic_tts.audio.speech_check import sounds_like_speech
from wyoming_indic_tts.engines.omnivoice import design, provider
from wyoming_indic_tts.engines.omnivoice.cloning import condition_clip
from wyoming_indic_tts.engines.omnivoice.reference import reference_path
from wyoming_indic_tts.errors import ModelError, RequestError


@pytest.fixture
def quick_design(monkeypatch):
    monkeypatch.setattr(design, "STEPS", 2)


def test_a_built_in_voice_is_designed_once_a_language_at_32_steps(host):
    assert (
        host.provider.missing(host.female, "ta")
        == "OmniVoice has not yet designed the voice Female in Tamil."
    )
    reports = []
    for _ in range(2):
        host.provider.provide(host.female, "ta", lambda *report: reports.append(report))
    designing = [report for report in reports if report[0] == "Designing the voice Female in Tamil"]
    assert [report[1:] for report in designing] == [(done, 64) for done in range(65)]
    assert host.provider.missing(host.female, "ta") is None
    assert host.provider.missing(host.female, "hi")
    assert host.provider.missing(host.male, "ta")
    assert sounds_like_speech(host.say(host.female, "சரி", "ta"))


def test_a_design_that_is_not_speech_is_tried_with_another_seed(host, quick_design, monkeypatch):
    heard = []
    monkeypatch.setattr(design, "sounds_like_speech", lambda sound: heard.append(sound) or len(heard) > 1)
    assert host.provide(host.male) is not None
    assert len(heard) == 2
    assert not np.array_equal(*heard)


def test_flat_noise_is_never_kept_as_a_voice(host, quick_design):
    omni.make_flat_noise(host.folder)
    with pytest.raises(ModelError, match="instead of speech"):
        host.provide(host.male)
    assert host.provider.missing(host.male, "hi")


def test_a_described_voice_is_one_speaker_in_all_languages_and_varies_by_take(host, quick_design):
    nani = host.household("nani", description="Elderly, female")
    first = host.provide(nani, "ta")
    assert (first.transcript, first.description) == (design.SENTENCES["hi"], "female, elderly")
    assert host.provider.missing(nani, "hi") is None
    assert host.provider.missing(replace(nani, rate=0.8, content="slower"), "hi") is None
    assert not np.array_equal(first.codes, host.provide(replace(nani, take=1)).codes)


def test_different_recordings_give_different_speech_and_a_replaced_one_is_cloned_again(host):
    first = host.say(host.cloned(samples=hum(120, 2)))
    replaced = host.cloned(samples=hum(230, 2))
    assert "cloned" in host.provider.missing(replaced, "hi")
    assert not np.array_equal(first, host.say(replaced))


@pytest.mark.parametrize(
    "damage",
    [lambda text: text[:50], lambda text: "[]", lambda text: text.replace("[[", "[[1"), lambda text: ""],
)
def test_a_damaged_reference_is_made_again(host, damage):
    asha = host.cloned()
    before, path = host.provide(asha), reference_path(host.settings, asha, "hi")
    assert path.parent == asha.derived_dir
    path.write_text(damage(path.read_text()))
    assert host.provider.missing(asha, "hi")
    assert np.array_equal(host.provide(asha).codes, before.codes)


def test_the_encoders_are_fetched_only_to_clone(host, quick_design, monkeypatch):
    asked = []
    monkeypatch.setattr(provider, "fetch", lambda files, *_: asked.extend(file.name for file in files))
    host.provide(host.female)
    assert not any("audio_tokenizer" in name for name in asked)
    asha = host.cloned()
    host.provide(asha)
    assert sum("audio_tokenizer" in name for name in asked) == 3
    shutil.rmtree(host.folder / omni.PINNED / "audio_tokenizer")
    assert sounds_like_speech(host.say(asha))


def test_a_clip_cut_off_in_mid_word_is_made_to_end_in_silence():
    clip, _ = condition_clip(hum(200, 2.125))
    assert len(clip) % 960 == 0
    assert not clip[-3840:].any()
    assert np.abs(clip[-6000:]).max() > 0.1


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"samples": np.zeros(48_000)}, "too little speech"),
        ({"samples": np.zeros(0)}, "too little speech"),
        ({"samples": hum(200, 16)}, "at most 15 s"),
        ({"transcript": " ... "}, "Give a transcript"),
        ({"transcript": "नमस्ते " * 100}, "transcript is too long"),
        ({"transcript": "ᱟ" * 390}, "transcript is too long"),
    ],
)
def test_an_unusable_recording_gets_a_plain_reason(host, fields, message):
    with pytest.raises(RequestError, match=message):
        host.provide(host.cloned(**fields))
