"""Designed and cloned voices."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tests.omnivoice.support import Host
from tests.twins import omni
from tests.twins.mio import hum
from wyoming_indic_tts.audio.speech_check import sounds_like_speech
from wyoming_indic_tts.engines import provider_for
from wyoming_indic_tts.engines.omnivoice import design
from wyoming_indic_tts.engines.omnivoice.cloning import condition_clip
from wyoming_indic_tts.engines.omnivoice.voice_files import reference_path
from wyoming_indic_tts.errors import ModelError, RequestError
from wyoming_indic_tts.models.requirements import GaveUp
from wyoming_indic_tts.progress import unreported


@pytest.fixture
def quick_design(monkeypatch):
    monkeypatch.setattr(design, "STEPS", 2)


def test_a_built_in_voice_is_designed_once_a_language_at_32_steps(host):
    host.provide(host.cloned())
    assert "design of the voice Female in Tamil" in host.provider.missing(host.female, "ta")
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
    monkeypatch.setattr(design, "sounds_like_speech", lambda sound, _: heard.append(sound) or len(heard) > 1)
    assert host.provide(host.male) is not None
    assert len(heard) == 2
    assert not np.array_equal(*heard)


def test_a_design_that_keeps_failing_never_draws_a_seed_twice_and_gives_up(host, quick_design, monkeypatch):
    omni.make_flat_noise(host.folder)
    seeds, unmask = [], design.unmask
    monkeypatch.setattr(design, "unmask", lambda *given: seeds.append(given[4]) or unmask(*given))
    for attempts in (4, 8, 12, 16):
        with pytest.raises(ModelError, match=f"instead of speech in {attempts} attempts") as caught:
            Host(host.folder).provide(host.male)
        assert isinstance(caught.value, GaveUp) == (attempts == 12)
    assert len(set(seeds)) == 16 and host.provider.missing(host.male, "hi")


def test_a_built_in_voice_is_redrawn_in_one_language_and_its_earlier_take_is_kept(host, quick_design):
    provider, first = host.provider, host.provide(host.female)
    assert provider.voice_content(host.female, "hi") == host.female.content
    assert provider.redraw(host.female, "hi") == provider.take_of(host.female, "hi") == 1
    assert provider.voice_content(host.female, "hi") != provider.voice_content(host.female, "ta")
    assert not np.array_equal(host.provide(host.female).codes, first.codes)
    provider.redraw(host.female, "hi", 0)
    assert provider.missing(host.female, "hi") is None
    assert np.array_equal(host.provide(host.female).codes, first.codes)
    for speaker, take in ((host.female, -1), (host.cloned(), None)):
        with pytest.raises(RequestError):
            provider.redraw(speaker, "hi", take)


def test_built_in_voices_of_the_first_release_move_to_where_backups_hold_them(host):
    old = shutil.copytree(Path(__file__).parent / "version-1", host.folder / "built/omnivoice/speakers")
    (content,) = [path.read_bytes() for path in old.iterdir()]
    host.provider.migrate()
    shutil.rmtree(host.folder / "built")
    assert sounds_like_speech(host.say(host.female))
    path = reference_path(host.settings, host.female, "hi")
    assert path.read_bytes() == content and path.is_relative_to(host.settings.voices_dir)


def test_a_designed_voice_gets_an_indic_mio_speaker_from_its_clip(twins_dir, quick_design):
    host = Host(twins_dir)
    mio = provider_for("indic-mio", replace(host.settings, mio_backend="litert"))
    nani = host.household("nani", description="elderly, female")
    takes = [
        replace(
            nani,
            engine=mio.name,
            name="mio-nani",
            take=take,
            derived_dir=nani.derived_dir.with_name(f"take-{take}"),
        )
        for take in (0, 1)
    ]
    assert mio.can_speak(takes[0])
    for speaker in takes:
        mio.provide(speaker, "ta", unreported)
    assert host.provider.missing(nani, "hi") is None
    shutil.rmtree(twins_dir / omni.BUNDLE)
    assert mio.missing(takes[0], "hi") is None
    assert not np.array_equal(*map(mio.load().embedding_of, takes))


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
    assert "clone of" in host.provider.missing(replaced, "hi")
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


def test_the_encoders_are_needed_only_to_clone(host, quick_design):
    asha = host.cloned()
    host.provide(asha)
    shutil.rmtree(host.folder / omni.PINNED / "audio_tokenizer")
    assert host.provide(host.female) and sounds_like_speech(host.say(asha))
    assert "download of OmniVoice's encoders" in host.provider.missing(host.cloned("other", hum(99, 2)), "hi")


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
