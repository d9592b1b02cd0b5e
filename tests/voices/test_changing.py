"""Trials, corrections and deletes in the library: nothing goes that was not asked for."""

import json
from pathlib import Path

import pytest
from filelock import FileLock

from tests.voices.folders import derive, faults, files_in, piper_folder
from tests.voices.recordings import WORDS, recording
from wyoming_indic_tts.errors import PlainError, RequestError
from wyoming_indic_tts.voices import folders, locking
from wyoming_indic_tts.voices.library import Adjustment, Library


def test_the_old_voice_stays_whole_until_its_trial_is_kept(library):
    old = library.add_recorded("Asha", "hi", recording(), WORDS, rate=0.8)
    old_codes = derive(old)
    library.add_designed("asha", "hi", "female", trial=True)
    trial = library.add_recorded("Asha", "hi", recording("hi+f3"), trial=True)
    trial_codes = derive(trial)
    tried = library.change("Asha", Adjustment(transcript="नई बात"), trial=True)
    restarted = Library(library.folder)
    assert restarted.voices() == (old,) and old_codes.exists()
    kept = restarted.keep("asha", tried.trial_id)
    assert (kept.recording, kept.transcript, kept.rate) == (trial.recording, "नई बात", 0.8)
    assert library.voices() == (kept,) and library.get("Asha", trial=True) is None
    assert trial_codes.exists() and not old_codes.exists() and not old.recording.path.exists()
    with pytest.raises(RequestError, match="on trial"):
        library.keep("Asha", tried.trial_id)


def test_a_discarded_trial_leaves_no_trace(library):
    derive(library.add_designed("Nani", "hi", "female"))
    before = files_in(library.folder)
    for name in ("Nani", "New"):
        derive(trial := library.add_recorded(name, "hi", recording(), trial=True))
        assert [voice.name for voice in library.voices()] == ["Nani"] and not faults(library)
        library.discard(name, trial.trial_id)
    assert files_in(library.folder) == before and not (library.folder / "new").exists()


def test_a_change_to_the_old_voice_leaves_its_trial_alone(library):
    library.add_recorded("Asha", "hi", recording())
    trial = library.add_recorded("Asha", "hi", recording("hi+f3"), trial=True)
    library.change("Asha", Adjustment(transcript=WORDS))
    assert Library(library.folder).find("Asha", trial=True) == trial
    library.remove("Asha")
    assert files_in(library.folder) == []


def test_a_pace_that_is_set_during_a_trial_outlives_keep(library):
    library.add_recorded("Asha", "hi", recording(), rate=0.8)
    trial = library.add_recorded("Asha", "hi", recording("hi+f3"), trial=True)
    library.change("Asha", Adjustment(rate=1.2))
    kept = library.keep("Asha", trial.trial_id)
    assert (kept.recording, kept.rate) == (trial.recording, 1.2)


def test_so_do_a_presets_volume_and_chime(library):
    library.add_preset("Gate", "hi", "mio-male", Adjustment(chime="bell"))
    library.add_preset("Gate", "hi", "mio-female", Adjustment(rate=0.8), trial=True)
    library.change("Gate", Adjustment(volume=-6, chime=""))
    kept = library.keep("Gate", library.find("Gate", trial=True).trial_id)
    assert (kept.like, kept.rate, kept.volume, kept.chime) == ("mio-female", 0.8, -6, None)


@pytest.mark.parametrize("end", [Library.keep, Library.discard])
def test_a_trial_that_another_device_made_is_neither_kept_nor_discarded(library, end):
    old = library.add_recorded("Asha", "hi", recording())
    heard = library.add_recorded("Asha", "hi", recording("hi+f3"), trial=True)
    unheard = Library(library.folder).add_recorded("Asha", "hi", recording("hi+m3"), trial=True)
    with pytest.raises(RequestError, match="changed elsewhere"):
        end(library, "Asha", heard.trial_id)
    assert (library.voices(), library.contents().trials) == ((old,), (unheard,))
    assert old.recording.path.exists()


def test_a_keep_that_fails_leaves_both(library, monkeypatch):
    def fail(*_):
        raise OSError(5, "Input/output error")

    old = library.add_recorded("Asha", "hi", recording())
    trial = library.add_recorded("Asha", "hi", recording("hi+f3"), trial=True)
    monkeypatch.setattr(Path, "replace", fail)
    with pytest.raises(PlainError, match="Input/output"):
        library.keep("Asha", trial.trial_id)
    contents = Library(library.folder).contents()
    assert (contents.voices, contents.trials) == ((old,), (trial,))


def test_an_add_that_fails_leaves_no_recording_behind(library, monkeypatch):
    def full_disk(voice):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(folders, "write_voice_file", full_disk)
    with pytest.raises(PlainError, match="No space left"):
        library.add_recorded("Asha", "hi", recording())
    assert files_in(library.folder) == [] and not faults(library)


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_text("{")])
def test_a_trial_beside_a_damaged_voice_takes_none_of_its_files(library, damage):
    codes = derive(old := library.add_designed("Nani", "hi", "female"))
    damage(old.folder / "voice.json")
    library.discard("Nani", library.add_designed("Nani", "hi", "male", trial=True).trial_id)
    assert codes.exists()


def test_a_damaged_trial_is_deleted_alone(library):
    old = library.add_designed("Nani", "hi", "female")
    (old.folder / "trial.json").write_text("{")
    assert library.voices() == (old,) and len(faults(library)) == 1
    assert not library.removal(place="nani/trial.json").takes_speech
    library.remove(place="nani/trial.json")
    assert library.voices() == (old,) and not faults(library)


def test_a_replacement_keeps_the_pace_the_take_and_the_words_of_the_same_recording(library):
    library.add_designed("Nani", "hi", "female", rate=0.8)
    library.change("Nani", Adjustment(take=3))
    again = library.add_designed("Nani", "hi", "female, elderly")
    assert (again.rate, again.take) == (0.8, 3)
    assert library.add_designed("Nani", "hi", "female", rate=1).rate == 1
    first = library.add_recorded("Asha", "hi", recording(), WORDS)
    assert library.add_recorded("Asha", "hi", recording()) == first
    assert library.add_recorded("Asha", "hi", recording("hi+f3")).transcript is None


def test_a_transcript_changes_only_the_speaker_that_uses_it(library):
    voice = library.add_recorded("Asha", "hi", recording())
    codes, (mio,) = derive(voice), voice.speakers()
    omni_contents = set()
    for words in ("गलत शब्द", WORDS):
        library.change("Asha", Adjustment(transcript=words))
        same, omni = Library(library.folder).find("Asha").speakers()
        assert (same.content, same.derived_dir, omni.transcript) == (mio.content, mio.derived_dir, words)
        omni_contents.add(omni.content)
    assert len(omni_contents) == 2 and codes.exists()
    assert json.loads((voice.folder / "voice.json").read_bytes())["version"] == 2
    assert library.change("Asha", Adjustment(transcript="")) == voice


@pytest.mark.parametrize(
    ("name", "change", "reason"),
    [
        ("Nani", {"transcript": "x"}, "only a recording"),
        ("Asha", {"take": 1}, "only a designed voice"),
        ("Asha", {"like": "espeak"}, "Only a preset"),
        ("Asha", {"volume": -3}, "Only a preset"),
        ("Asha", {"transcript": "?!"}, "no words"),
    ],
)
def test_a_change_that_does_not_apply_is_refused(library, name, change, reason):
    library.add_designed("Nani", "hi", "female")
    library.add_recorded("Asha", "hi", recording())
    with pytest.raises(RequestError, match=reason):
        library.change(name, Adjustment(**change))


def test_of_two_copied_in_namesakes_only_one_is_deleted(library):
    hindi = piper_folder(library, "hi/amma", ref_wav=recording(), ref_rvq=b"her voice")
    tamil = piper_folder(library, "ta/amma", ref_wav=recording("hi+f3"))
    library.change("amma", Adjustment(rate=0.9))
    assert [(each.path, each.code) for each in library.contents().damage] == [(tamil, "duplicate")]
    assert not library.removal(place="ta/amma").takes_speech
    assert library.removal("amma").successor == "ta/amma"
    library.remove("amma")
    assert not hindi.exists() and [voice.folder for voice in library.voices()] == [tamil]


def test_a_damaged_voice_is_deleted_by_its_place_and_no_other_place_is_reached(library, tmp_path):
    sound = library.add_designed("Nani", "hi", "female")
    for place in ("hi/amma", "ta/amma"):
        piper_folder(library, place, ref_wav=b"not audio")
    piper_folder(library, "stray", note_ogg=b"put here by hand")
    (tmp_path / "private").touch()
    with pytest.raises(RequestError, match="hi/amma, ta/amma"):
        library.remove("amma")
    for place in ("..", "", "nani", "hi", str(tmp_path)):
        with pytest.raises(RequestError, match="No damaged voice"):
            library.remove(place=place)
    for place in ("ta/amma", "stray"):
        library.remove(place=place)
    assert files_in(tmp_path) == ["private", "voices/hi/amma/ref.wav", "voices/nani/voice.json"]
    assert library.voices() == (sound,)


def test_a_damaged_voice_with_a_built_in_name_takes_no_speech_of_the_built_in_speaker(library):
    for place in ("hi/Female", "hi/amma"):
        piper_folder(library, place, ref_wav=b"not audio")
    assert not library.removal("female").takes_speech and library.removal("amma").takes_speech


def test_a_change_gives_up_on_a_lock_that_stays_held_and_reading_never_waits(library, monkeypatch):
    voice = library.add_designed("Nani", "hi", "female")
    monkeypatch.setattr(locking, "LONGEST_WAIT_SECONDS", 0.05)
    with FileLock(library.folder / ".lock"):
        with pytest.raises(PlainError, match="Another program"):
            library.remove("Nani")
        assert Library(library.folder).voices() == (voice,)
