"""Ids that were written for another server, bare names, and the ids of engines that are off."""

import pytest

from tests.voices.recordings import WORDS, recording
from wyoming_indic_tts.text.lexicon.languages import LANGUAGES
from wyoming_indic_tts.voices.catalog import UnknownVoice
from wyoming_indic_tts.voices.foreign_ids import language_tags
from wyoming_indic_tts.voices.library import Adjustment


@pytest.mark.parametrize(
    ("asked", "ours"),
    [
        ("SwaraNeural", "hi-mio-female"),
        ("SwaraNeural||cheerful", "hi-mio-female-happy"),
        ("SwaraNeural||newscast", "hi-mio-female"),
        ("MadhurNeural", "hi-mio-male"),
        ("AarohiNeural", "mr-mio-female"),
        ("ValluvarNeural", "ta-mio-male"),
        ("NeerjaNeural", "en-mio-female"),
        ("en-IN-AaravNeural", "en-mio-male"),
        ("hi_IN-priyamvada-medium", "hi-piper-priyamvada"),
        ("ur_PK-aegis_female-medium", "ur-piper-aegis"),
        ("en_US-ljspeech-high", "en-piper-ljspeech"),
    ],
)
def test_clouds_and_pipers_ids_are_our_voices(catalog_with, asked, ours):
    assert catalog_with(has_piper=True).find(asked).id == ours


def test_pipers_speaker_option_is_not_taken_for_an_emotion(catalog_with):
    assert catalog_with(has_piper=True).find("bn_BD-google-medium", speaker="00737").id == "bn-piper-google"


@pytest.mark.parametrize(
    ("options", "ours"),
    [
        ({"voice": "hi-omni-female"}, "hi-omni-male"),
        ({"voice": "hi-piper-priyamvada", "has_piper": True}, "hi-piper-pratham"),
        ({"engines": ("espeak",), "has_piper": True}, "hi-piper-pratham"),
        ({"engines": ("espeak",)}, "hi-espeak"),
        ({"voice": "SwaraNeural"}, "hi-mio-male"),
    ],
)
def test_a_cloud_voice_takes_the_engine_that_the_household_uses(catalog_with, options, ours):
    assert catalog_with(**options).find("MadhurNeural").id == ours


@pytest.mark.parametrize(
    ("asked", "language"),
    [
        ("en_US-lessac-medium", "en"),
        ("mr_IN-nobody-low", "mr"),
        ("JennyNeural", None),
        ("de", None),
        ("bob", None),
    ],
)
def test_any_other_id_is_unknown_and_leaves_the_default_speaker(catalog_with, asked, language):
    catalog = catalog_with(has_piper=True, voice="hi-mio-male")
    with pytest.raises(UnknownVoice, match=asked) as error:
        catalog.find(asked)
    assert error.value.language == language
    assert catalog.default_in(language).id == f"{language or 'hi'}-mio-male"


@pytest.mark.parametrize("default", ["ta-mio-deleted", "ta-omni-male"])
def test_a_default_that_cannot_speak_leaves_a_built_in_speaker(catalog_with, default):
    catalog = catalog_with(voice=default, engines=("indic-mio",))
    assert (catalog.default_in(None).id, catalog.default_in("bn").id) == ("ta-mio-female", "bn-mio-female")


def test_the_tags_of_cloud_and_piper_are_advertised():
    tags = {tag for language in LANGUAGES for tag in language_tags(language)}
    assert tags >= {
        "hi",
        "hi-IN",
        "hi_IN",
        "en-US",
        "en_US",
        "en_GB",
        "en-AU",
        "ne-NP",
        "ur_PK",
        "bn_BD",
        "ta-LK",
    }


def test_the_picker_has_piper_when_it_is_installed_and_no_emotions_of_the_base(catalog_with):
    def listed(catalog):
        return {voice.id for voice in catalog.voices() if voice.language == "hi"}

    without, catalog = listed(catalog_with()), catalog_with(has_piper=True)
    assert listed(catalog) - without == {"hi-piper-priyamvada", "hi-piper-pratham", "hi-piper-rohan"}
    assert [each for each in without if "base" in each] == ["hi-mio-base"]
    assert catalog.find("hi-mio-base-sad").emotion == "sad"
    assert catalog_with(has_piper=True, engines=("espeak",)).find().id == "hi-espeak"


@pytest.mark.parametrize(
    ("name", "ours"),
    [
        ("dadi", "ta-mio-dadi"),
        ("Pa", "ta-mio-pa"),
        ("omni-dadi", "ta-omni-dadi"),
        ("mio-dadi-happy", "ta-mio-dadi-happy"),
        ("Slow Bell", "ta-mio-slow_bell"),
        ("male", "ta-mio-male"),
        ("espeak", "ta-espeak"),
        ("hi-mio-dadi", "hi-mio-dadi"),
        ("SwaraNeural", "hi-mio-female"),
    ],
)
def test_a_span_names_a_voice_with_or_without_its_language(catalog, name, ours):
    catalog.library.add_recorded("Dadi", "hi", recording(), WORDS)
    catalog.library.add_designed("Pa", "hi", "male")
    catalog.add_preset("Slow Bell", "mio-male", Adjustment(rate=0.8))
    assert catalog.find_named(name, "ta").id == ours


def test_an_unknown_name_of_a_span_is_reported_as_written(catalog):
    with pytest.raises(UnknownVoice, match="called 'nani'") as error:
        catalog.find_named("nani", "ta")
    assert (error.value.voice_id, error.value.language) == ("nani", "ta")


@pytest.mark.parametrize("voice_id", ["hi-mio-female-sad", "ta-mio-dadi", "hi-mio-slow"])
def test_a_voice_whose_engine_is_off_resolves_only_for_those_who_ask(catalog_with, voice_id):
    before = catalog_with()
    before.library.add_recorded("Dadi", "hi", recording())
    before.add_preset("Slow", "mio-dadi", Adjustment(rate=0.8))
    catalog = catalog_with(engines=("espeak",))
    voice, was = catalog.find(voice_id, even_if_off=True), before.find(voice_id)
    assert (voice.id, voice.speaker, voice.rate) == (was.id, was.speaker, was.rate)
    assert "--engine indic-mio" in voice.off_reason and was.off_reason is None
    with pytest.raises(UnknownVoice) as error:
        catalog.find(voice_id)
    assert error.value.voice == voice
    assert {each.speaker.engine for each in catalog.voices()} == {"espeak"} and not catalog.own_voices()


def test_a_default_that_moved_because_its_engine_is_off_remembers_the_voice_it_was(catalog_with):
    catalog = catalog_with(engines=("espeak",))
    assert catalog.find(language="ta").in_place_of.id == "ta-mio-female"
    assert catalog.find("MadhurNeural").in_place_of.id == "hi-mio-male"
    assert catalog.find("hi-espeak").in_place_of is catalog_with().find().in_place_of is None


def test_no_name_of_the_households_is_among_the_built_in_voices(catalog):
    before = list(catalog.voices())
    catalog.library.add_recorded("Dadi", "hi", recording())
    catalog.add_preset("Slow", "mio-male", Adjustment(rate=0.8))
    assert catalog.built_in_voices() == before != list(catalog.voices())
