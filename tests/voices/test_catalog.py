from dataclasses import replace

import pytest

from tests.voices.recordings import WORDS, recording
from wyoming_indic_tts.errors import RequestError
from wyoming_indic_tts.text.lexicon.emotions import EMOTIONS, ENGLISH_EMOTIONS
from wyoming_indic_tts.text.lexicon.languages import LANGUAGES
from wyoming_indic_tts.voices.catalog import UnknownVoice
from wyoming_indic_tts.voices.library import Adjustment


def ids_by_label(catalog, language):
    return [v.id for v in sorted(catalog.voices(), key=lambda v: v.label) if v.language == language]


def with_emotions(neutral, emotions=EMOTIONS):
    return [neutral, *(f"{neutral}-{emotion}" for emotion in sorted(emotions))]


def test_labels_sort_as_home_assistant_should_offer_them(catalog):
    for name in ("Aa", "Aa b", "दादी"):
        catalog.library.add_recorded(name, "hi", recording())
    ids = ids_by_label(catalog, "hi")
    speakers = ["female", "male", "aa", "aa_b", "दादी"]
    assert ids[:35] == [each for name in speakers for each in with_emotions(f"hi-mio-{name}")]
    assert ids[-2:] == ["hi-mio-base", "hi-espeak"]
    assert ids == [voice.id for voice in catalog.voices() if voice.language == "hi"]
    assert ids_by_label(catalog, "en")[:7] == with_emotions("en-mio-female", ENGLISH_EMOTIONS)


def test_every_listed_voice_is_distinct_and_is_found_by_its_id(catalog_with):
    catalog = catalog_with(has_piper=True)
    for name in ("Asha", "Asha-happy", "نانی اماں"):
        catalog.library.add_recorded(name, "hi", recording(), WORDS)
    voices = catalog.voices()
    assert {voice.language for voice in voices} == set(LANGUAGES)
    assert len({v.id for v in voices}) == len({(v.language, v.label) for v in voices}) == len(voices)
    assert all(catalog.find(voice.id) == voice for voice in voices)


def test_the_list_is_one_object_until_the_library_changes(catalog):
    before = catalog.voices()
    assert catalog.voices() is before
    catalog.library.add_designed("Nani", "hi", "female")
    assert len(catalog.voices()) == len(before) + len(LANGUAGES) * (2 + len(EMOTIONS))


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        ({}, "hi-mio-female"),
        ({"language": "ta_IN"}, "ta-mio-female"),
        ({"name": "ta-IN"}, "ta-mio-female"),
        ({"name": "mr-mio-male", "language": "ta"}, "mr-mio-male"),
        ({"name": "hi-mio-male", "speaker": "Sad"}, "hi-mio-male-sad"),
        ({"name": "hi-mio-male-sad", "speaker": "neutral"}, "hi-mio-male"),
        ({"name": "hi-espeak", "speaker": "sad"}, "hi-espeak"),
        ({"name": "en-mio-female-fear"}, "en-mio-female-fear"),
        ({"name": "TA-mio-Dadi-Ji-happy"}, "ta-mio-dadi_ji-happy"),
    ],
)
def test_finding(catalog_with, asked, expected):
    catalog = catalog_with(languages=("hi",))
    catalog.library.add_recorded("Dadi Ji", "hi", recording())
    assert {voice.language for voice in catalog.voices()} == {"hi"}
    assert catalog.find(**asked).id == expected


def test_the_default_follows_the_settings(catalog_with):
    assert catalog_with(engines=("espeak", "omnivoice")).find().id == "hi-espeak"
    assert (
        catalog_with(has_piper=True, engines=("piper", "omnivoice")).find(language="sat").id
        == "sat-omni-female"
    )
    assert catalog_with(voice="bn-mio-male-happy").find(language="te").id == "te-mio-male-happy"
    with pytest.raises(RequestError, match="No voice speaks Santali"):
        catalog_with(has_piper=True, engines=("piper",)).find(language="sat")


@pytest.mark.parametrize(
    "name",
    ["hi-mio-nobody", "../../etc/passwd", "hi-../mio-female", "hi-omni-female-sad", "de-espeak", "x" * 10**6],
    ids=lambda name: name[:20],
)
def test_an_unknown_id_is_named_beside_a_real_one(catalog, name):
    with pytest.raises(UnknownVoice) as error:
        catalog.find(name)
    assert name[:60] in str(error.value) and catalog.find(error.value.nearest).id in str(error.value)
    assert len(str(error.value)) < 300


@pytest.mark.parametrize(
    ("name", "language", "nearest"),
    [
        ("hi-mio-femal", "hi", "hi-mio-female"),
        ("TA-mio-male-hapy", "ta", "ta-mio-male-happy"),
        ("omni-male", None, "hi-omni-male"),
        ("de-espeak", None, "hi-espeak"),
        ("ta-nobody", "ta", "ta-mio-female"),
    ],
)
def test_an_unknown_id_tells_its_language_and_the_nearest_id(catalog, name, language, nearest):
    with pytest.raises(UnknownVoice) as error:
        catalog.find(name)
    assert (error.value.voice_id, error.value.language, error.value.nearest) == (name, language, nearest)


@pytest.mark.parametrize(
    ("name", "remedy"),
    [
        ("hi-piper-pratham", "Piper is not installed"),
        ("hi_IN-pratham-medium", "Piper is not installed"),
        ("ta-omni-male", "--engine omnivoice"),
    ],
)
def test_an_id_of_an_engine_that_is_off_names_the_remedy(catalog_with, name, remedy):
    with pytest.raises(UnknownVoice, match=remedy):
        catalog_with(engines=("indic-mio",)).find(name)


def test_a_default_voice_that_is_gone_is_unknown_in_the_language_asked_for(catalog_with):
    catalog = catalog_with(voice="hi-mio-asha")
    asha = catalog.library.add_recorded("Asha", "hi", recording())
    assert catalog.find().id == "hi-mio-asha"
    asha.recording.path.unlink()
    for asked, language in ((None, "hi"), ("ta-IN", "ta")):
        with pytest.raises(UnknownVoice) as error:
            catalog.find(language=asked)
        assert (error.value.voice_id, error.value.language) == ("hi-mio-asha", language)


def test_a_speaker_that_is_no_emotion_is_refused(catalog):
    with pytest.raises(RequestError, match=r"'asha' is not an emotion.*happy"):
        catalog.find("hi-mio-female", speaker="asha")


def test_a_voice_for_a_disabled_engine_is_kept_and_explained(catalog_with):
    catalog = catalog_with(engines=("indic-mio",))
    nani = catalog.library.add_designed("Nani", "hi", "female")
    assert catalog.voices_of(nani) == []
    assert ["--engine omnivoice" in note for note in catalog.notes_on(nani)] == [True, True]
    assert catalog_with().find("hi-omni-nani").label == "OmniVoice: Nani"


def test_no_household_name_can_take_a_built_in_speakers_id(catalog):
    built_in = {v.speaker.name for v in catalog.voices() if v.speaker.engine != "espeak"}
    for name in built_in:
        with pytest.raises(RequestError, match="built-in"):
            catalog.library.add_designed(name.partition("-")[2], "hi", "female")
    assert len(built_in) >= 5


def test_a_designed_voice_has_a_quick_speaker_beside_its_design(catalog):
    mio, omni = catalog.voices_of(catalog.library.add_designed("Nani", "bn", "female"))
    assert (mio.id, omni.id) == ("bn-mio-nani", "bn-omni-nani")
    assert mio.speaker.derived_dir == omni.speaker.derived_dir and mio.speaker.content != omni.speaker.content


def test_a_preset_is_its_speaker_with_a_delivery(catalog_with):
    catalog_with().add_preset("Slow Bell", "mio-male", Adjustment(rate=0.8, volume=-6, chime="bell"))
    catalog = catalog_with(voice="hi-mio-slow_bell")
    base, preset = catalog.find("ta-mio-male-sad"), catalog.find("ta-mio-slow-bell", speaker="sad")
    assert (preset.id, preset.label) == ("ta-mio-slow_bell-sad", "Indic-Mio: Slow Bell (sad)")
    assert (preset.speaker, preset.base_id) == (base.speaker, base.id)
    assert (preset.rate, preset.volume, preset.chime) == (0.8, -6, "bell")
    assert preset in catalog.voices() and catalog.find(language="ta", speaker="sad") == preset
    assert ([voice.id for voice in catalog.presets()], catalog.own_voices()) == (["hi-mio-slow_bell"], ())
    assert ids_by_label(catalog, "hi")[0] == "hi-mio-female"


def test_a_preset_follows_an_own_voice_and_outlives_it(catalog):
    catalog.library.add_recorded("Asha", "ta", recording(), WORDS)
    preset = catalog.add_preset("Quiet", "ta-omni-asha", Adjustment(volume=-12))
    slower = catalog.library.change("Asha", Adjustment(rate=0.9))
    assert catalog.find("hi-omni-quiet").speaker == slower.speakers()[1]
    catalog.library.remove("Asha")
    assert catalog.needs_speaker(preset) and "omni-asha is gone" in catalog.notes_on(preset)[0]
    voice = catalog.find("ta-omni-quiet")
    assert (voice.speaker.name, voice.volume) == ("omni-female", -12) and voice in catalog.voices()
    assert catalog.library.voices() == (preset,)


def test_a_preset_is_given_another_speaker_and_its_old_id_goes_on_working(catalog):
    catalog.library.add_recorded("Asha", "hi", recording())
    catalog.add_preset("Gate", "mio-asha", Adjustment(rate=0.8, volume=-6, chime="bell"))
    catalog.library.remove("Asha")
    assert not catalog.needs_speaker(catalog.library.change("Gate", Adjustment(like="espeak")))
    voice = catalog.find("hi-mio-gate-happy")
    assert (voice.id, voice.rate, voice.volume, voice.chime) == ("hi-espeak-gate", 0.8, -6, "bell")


@pytest.mark.parametrize(
    ("name", "like", "delivery", "reason"),
    [
        ("A", "mio-femal", {}, "The nearest is mio-female"),
        ("A", "mio-slow", {}, "No speaker is called"),
        ("A", "omni-male", {}, "--engine omnivoice"),
        ("A", "espeak", {"volume": 13}, "-40 to 12"),
        ("A", "espeak", {"volume": float("nan")}, "-40 to 12"),
        ("A", "espeak", {"rate": 3}, r"0\.5 to 2"),
        ("Pratham", "piper-rohan", {}, "built-in speaker"),
        ("asha", "espeak", {}, "Asha is a recorded voice"),
    ],
)
def test_a_bad_preset_is_refused(catalog_with, name, like, delivery, reason):
    catalog = catalog_with(has_piper=True, engines=("indic-mio", "espeak"))
    catalog.library.add_recorded("Asha", "hi", recording())
    catalog.add_preset("Slow", "mio-female", Adjustment(rate=0.8))
    before = catalog.library.voices()
    with pytest.raises(RequestError, match=reason):
        catalog.add_preset(name, like, Adjustment(**delivery))
    assert catalog.library.voices() == before


def test_a_trial_can_be_spoken_and_set_up_but_is_not_advertised(catalog):
    catalog.library.add_recorded("Asha", "hi", recording())
    listed = catalog.voices()
    catalog.library.add_recorded("Asha", "hi", recording("hi+f3"), trial=True)
    trial = catalog.find("ta-mio-asha~trial-happy")
    assert catalog.voices() == listed and trial.is_trial and not catalog.find("hi-mio-asha").is_trial
    assert [voice.id for voice in catalog.own_voices()] == ["hi-mio-asha", "hi-mio-asha~trial"]
    catalog.library.keep("Asha", catalog.library.find("Asha", trial=True).trial_id)
    assert catalog.find("ta-mio-asha").speaker == replace(trial.speaker, name="mio-asha")
