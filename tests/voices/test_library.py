import json
import shutil
import unicodedata
from pathlib import Path

import pytest
import soundfile
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.voices.folders import derive, faults, files_in, piper_folder
from tests.voices.recordings import WORDS, encoded, recording, speech
from wyoming_indic_tts.errors import PlainError, RequestError
from wyoming_indic_tts.voices import folders
from wyoming_indic_tts.voices.library import Adjustment, Library
from wyoming_indic_tts.voices.names import checked_name, fold


def speaker_names(voice):
    return [speaker.name for speaker in voice.speakers()]


def test_what_each_source_gives(library):
    library.add_recorded("Asha", "hi-IN", recording())
    library.add_recorded("Ravi", "hi", recording(), WORDS, rate=0.9)
    library.add_designed("Nani", "bn", "Elderly, FEMALE")
    asha, nani, ravi = Library(library.folder).voices()
    assert speaker_names(asha) == ["mio-asha"]
    assert speaker_names(ravi) == ["mio-ravi", "omni-ravi"]
    assert speaker_names(nani) == ["mio-nani", "omni-nani"]
    assert nani.description == "female, elderly"
    omni = ravi.speakers()[1]
    assert (omni.transcript, omni.rate, omni.home_language, len(omni.languages)) == (WORDS, 0.9, "hi", 23)
    sound = soundfile.info(omni.recording)
    assert (sound.samplerate, sound.channels) == (24_000, 1)


def test_a_clip_too_long_for_its_transcript_to_be_used_says_so(library):
    voice = library.add_recorded("Asha", "hi", recording(times=6), WORDS)
    assert speaker_names(voice) == ["mio-asha"]
    assert ["no OmniVoice speaker" in note and "15 seconds" in note for note in voice.notes()] == [True]


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("Dadi Ji", "dadi_ji"),
        (" dadi-JI ", "dadi_ji"),
        ("Dr. D'Souza", "dr_dsouza"),
        ("Asha happy", "asha_happy"),
        ("दादी माँ", "दादी_माँ"),
        ("स्व॰ दादाजी", "स्व_दादाजी"),
        ("ડૉ૰પટેલ", "ડૉ_પટેલ"),
        ("\u095bोया", "ज\u093cोया"),
        (unicodedata.normalize("NFD", "கோமதி"), "கோமதி"),
        ("\u200fنانی اماں", "نانی_اماں"),
        ("అమ్మ\u200cగారు", "అమ్మగారు"),
    ],
)
def test_names_in_any_script(library, name, key):
    voice = library.add_designed(name, "hi", "female")
    assert voice.folder == library.folder / key
    assert library.find(name) == library.find(key) == voice


@pytest.mark.parametrize(
    "name",
    ["", "..", "../up", "a/b", "a\\b", ".x", "a\0", "<b>", "\u3164", "\udcff", "x" * 41, "Female", "SAD"],
)
def test_bad_names_are_refused_and_write_nothing(library, tmp_path, name):
    with pytest.raises(RequestError):
        library.add_designed(name, "hi", "female")
    with pytest.raises(RequestError):
        library.remove(name)
    assert files_in(tmp_path) == []


@settings(derandomize=True, max_examples=300, database=None, deadline=None)
@given(st.text(st.characters(categories=["L", "M", "N"], include_characters="./ -'"), max_size=12))
@example("ΐ" * 40)
@example("\u0959" * 20)
def test_an_accepted_name_is_one_stable_folder_name(text):
    try:
        name = checked_name(text)
    except RequestError:
        return
    key = fold(name)
    assert checked_name(name) == name and fold(key) == fold(text) == key
    assert key and not set(key) & set("./- ") and len(key.encode()) <= 255


@pytest.mark.parametrize("rate", [0, 0.49, 2.1, float("nan")])
def test_a_rate_out_of_range_is_refused(library, rate):
    with pytest.raises(RequestError, match=r"0\.5 to 2"):
        library.add_designed("Nani", "hi", "female", rate)


def test_an_unknown_design_word_gets_the_valid_ones(library):
    with pytest.raises(RequestError, match=r"'kindly'.*middle-aged"):
        library.add_designed("Nani", "hi", "female, kindly")


def test_content_changes_with_everything_that_is_heard(library):
    changes = [
        lambda: library.add_recorded("A", "hi", recording(), WORDS),
        lambda: library.add_recorded("A", "hi", recording("hi+f3"), WORDS),
        lambda: library.add_recorded("A", "hi", recording(), "और कुछ"),
        lambda: library.change("A", Adjustment(rate=1.2)),
        lambda: library.add_designed("A", "hi", "male"),
        lambda: library.add_designed("A", "hi", "female"),
        lambda: library.change("A", Adjustment(take=1)),
    ]
    contents = [change().speakers()[-1].content for change in changes]
    assert len(set(contents)) == len(changes)
    again = library.add_recorded("A", "hi", recording(), WORDS, rate=1)
    assert again.speakers()[-1].content == contents[0]


def test_replacing_leaves_only_the_new_voice(library):
    derive(library.add_recorded("Asha", "hi", recording()))
    new = library.add_recorded("ASHA", "ta", recording("hi+f3"))
    assert library.voices() == (new,)
    assert files_in(new.folder) == [new.recording.path.name, "voice.json"]


def test_a_replacement_that_fails_leaves_the_old_voice(library, monkeypatch):
    old = library.add_recorded("Asha", "hi", recording())
    codes = derive(old)
    with pytest.raises(RequestError):
        library.add_recorded("Asha", "hi", b"not audio")

    def full_disk(path, content):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(folders, "write_file", full_disk)
    with pytest.raises(PlainError, match="No space left"):
        library.add_recorded("Asha", "hi", recording("hi+f3"))
    assert Library(library.folder).voices() == (old,)
    assert codes.exists()


def test_a_designed_sound_outlives_changes_of_rate_and_take(library):
    first = derive(library.add_designed("Nani", "hi", "female"))
    assert library.change("Nani", Adjustment(rate=0.8)).derived_dir == first.parent
    second = derive(library.change("Nani", Adjustment(take=1)))
    assert library.change("Nani", Adjustment(take=0)).derived_dir == first.parent
    assert first.exists() and second.exists()
    library.add_designed("Nani", "hi", "male")
    assert not first.exists() and not second.exists()


def test_changes_by_another_process_are_noticed_and_derived_data_is_not(library):
    other = Library(library.folder)
    assert library.voices() == ()
    voice = other.add_designed("Nani", "hi", "female")
    listed = library.voices()
    derive(voice)
    assert listed == (voice,) and library.voices() is listed
    other.remove("nani")
    assert library.voices() == () and not voice.folder.exists()


def edit(voice, **fields):
    path = voice.folder / "voice.json"
    path.write_text(json.dumps({**json.loads(path.read_bytes()), **fields}))


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda v: (v.folder / "voice.json").write_text('{"version": 1,'), "not valid JSON"),
        (lambda v: (v.folder / "voice.json").write_text("[]"), "'version'"),
        (lambda v: (v.folder / "voice.json").unlink(), "no voice.json"),
        (lambda v: edit(v, version=3), "newer release"),
        (lambda v: edit(v, rate="fast"), "'rate' as a number"),
        (lambda v: edit(v, language="de"), "not a supported language"),
        (lambda v: edit(v, first_source="../../ravi"), "'first_source'"),
        (lambda v: edit(v, name="../up"), "cannot be called"),
        (lambda v: edit(v, recording="../ravi/voice.json"), "not in the folder"),
        (lambda v: v.recording.path.unlink(), "not in the folder"),
        (lambda v: v.recording.path.write_bytes(v.recording.path.read_bytes()[:999]), "damaged"),
    ],
)
def test_a_damaged_folder_is_skipped_with_one_warning_and_can_be_removed(library, caplog, damage, reason):
    asha = library.add_recorded("Asha", "hi", recording())
    damage(asha)
    ravi = library.add_designed("Ravi", "hi", "male")
    assert library.voices() == (ravi,)
    assert [reason in line and str(asha.folder) in line for line in caplog.messages] == [True]
    library.remove("Asha")
    assert not asha.folder.exists() and not faults(library)


def test_a_copied_folder_does_not_give_two_voices_one_id(library):
    voice = library.add_designed("Nani", "hi", "female")
    shutil.copytree(voice.folder, library.folder / "nani copy")
    assert library.voices() == (voice,)
    assert "same name" in faults(library)[0]


def test_wyoming_pipers_layout_is_read_in_place(library):
    original = encoded(speech(), "wav")
    words = f"{WORDS}\r\n".encode("utf-8-sig")
    folder = piper_folder(library, "hi_IN/Dadi-ji", ref_wav=original, ref_txt=words)
    (folder / "ref.rvq").write_bytes(b"a pickle, which is never opened")
    piper_folder(library, "en_US/butler", instruct_txt=b"male, british accent\n")
    piper_folder(library, "de/oma", ref_wav=original)
    butler, dadi = library.voices()
    assert (speaker_names(dadi), dadi.language, dadi.transcript) == (
        ["mio-dadi_ji", "omni-dadi_ji"],
        "hi",
        WORDS,
    )
    assert (butler.language, butler.description) == ("en", "male, british accent")
    assert ["'de' is not a supported language" in fault for fault in faults(library)] == [True]
    assert dadi.recording.digest == library.add_recorded("Same", "hi", original).recording.digest
    assert (folder / "ref.wav").read_bytes() == original
    assert library.voices() is library.voices()
    shutil.rmtree(folder / "derived")
    assert library.find("Dadi ji").recording.path.exists()


def test_a_voice_that_is_half_added_is_no_fault(library, monkeypatch, caplog):
    server, write, seen = Library(library.folder), folders.write_voice_file, []
    monkeypatch.setattr(
        folders, "write_voice_file", lambda voice: (seen.append(faults(server)), write(voice))
    )
    voice = library.add_recorded("Asha", "hi", recording())
    assert seen == [()] and server.voices() == (voice,) and not caplog.messages


def test_a_wyoming_piper_voice_can_be_adjusted_and_removed(library):
    folder = piper_folder(library, "hi/asha", ref_wav=recording(), ref_txt=WORDS.encode())
    derive(library.find("asha"))
    slower = library.change("asha", Adjustment(rate=0.8))
    assert library.voices() == (slower,) and not faults(library)
    assert (slower.derived_dir / "codes").exists() and (folder / "ref.wav").exists()
    library.remove("asha")
    assert files_in(library.folder) == []


def test_a_voice_named_like_a_language_folder_leaves_its_voices_alone(library):
    piper_folder(library, "pa/simran", ref_wav=recording())
    library.add_recorded("Pa", "hi", recording())
    assert [voice.name for voice in library.voices()] == ["Pa", "simran"]
    library.remove("Pa")
    assert [voice.name for voice in library.voices()] == ["simran"]


def test_a_folder_of_format_version_1_still_opens(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("version-1") / "voices", tmp_path / "voices")
    library = Library(folder)
    dadi, nani = library.voices()
    assert not faults(library)
    assert (dadi.name, dadi.language, dadi.rate, dadi.transcript) == (
        "Dadi Ji",
        "hi",
        0.9,
        "खाना तैयार है, आ जाओ।",
    )
    assert speaker_names(dadi) == ["mio-dadi_ji", "omni-dadi_ji"]
    assert (nani.name, nani.language, nani.description, nani.take) == ("Nani", "bn", "female, elderly", 2)
    # A designed voice's sound is found by this name, and prepared announcements by `content`.
    assert nani.derived_dir == folder / "nani/derived/9a2df702e0397477/take-2"
    assert [speaker.content for speaker in dadi.speakers()] == ["60988da7c537f29d", "48f4279d1e155281"]
    assert nani.speakers()[-1].content == "95a7596cbf848aaf"
    for voice in (dadi, nani):
        library.change(voice.name, Adjustment())
    assert Library(folder).voices() == (dadi, nani)
