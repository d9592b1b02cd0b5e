"""The page's own words: every language has each one that the page uses, and no other."""

import json
import re
from typing import get_args, get_type_hints
from unittest import mock

import pytest

from tests.support.paths import ROOT
from wyoming_indic_tts.engines import ENGINE_NAMES, designer_class, provider_for
from wyoming_indic_tts.engines.base import CheckResult
from wyoming_indic_tts.engines.piper import provider as piper
from wyoming_indic_tts.engines.storage import disk_usage
from wyoming_indic_tts.home_assistant import State as HomeState
from wyoming_indic_tts.settings import Settings
from wyoming_indic_tts.speech.engine_status import EngineState
from wyoming_indic_tts.speech.prepared.listing import State, Why
from wyoming_indic_tts.speech.voice_changes import EffectCode
from wyoming_indic_tts.text.lexicon.emotions import ALL_EMOTIONS
from wyoming_indic_tts.text.lexicon.languages import LANGUAGES
from wyoming_indic_tts.voices.household import DamageCode
from wyoming_indic_tts.web.status import Section, Verdict
from wyoming_indic_tts.web.wording import NAMES

STATIC = ROOT / "wyoming_indic_tts/web/static"
SOURCE = "".join(file.read_text() for file in STATIC.iterdir() if file.suffix in (".js", ".html"))
WORDS = {file.stem: json.loads(file.read_bytes()) for file in (STATIC / "words").iterdir()}


def values_of(owner, field):
    return get_args(get_type_hints(owner)[field])


def built_in_speakers(data_dir):
    with mock.patch.object(piper, "find_spec"):  # whether or not Piper is installed
        return [each for name in ENGINE_NAMES for each in provider_for(name, Settings(data_dir)).speakers()]


def used_keys(data_dir):
    design_words = designer_class().design_words
    # What the server can put in a key such as `emotion.${name}`.
    families = {
        "announcement": get_args(State),
        "attention": get_args(Section),
        "check": values_of(CheckResult, "status"),
        "design": [
            word.replace(" ", "-") for group, words in design_words.items() for word in (group, *words)
        ],
        "effect": get_args(EffectCode),
        "emotion": ALL_EMOTIONS,
        "engine": get_args(EngineState),
        "fault": get_args(DamageCode),
        "folder": [item.paths[0].name for item in disk_usage(Settings(data_dir))],
        "found-state": ("preparing", "ready", "live"),
        "home": set(get_args(HomeState)) - {"none"},
        "nav": get_args(Section),
        "renewal": get_args(Why),
        "speaker": [each.name for each in built_in_speakers(data_dir)],
        "verdict": get_args(Verdict),
    }
    assert set(re.findall(r"\bt\(`([\w-]+)\.\$", SOURCE)) == set(families)
    written_out = re.findall(r'(?:\bt\(|data-t(?:-label)?=|words\[)"([^"]+)"', SOURCE)
    return {*written_out, *(f"{family}.{name}" for family, names in families.items() for name in names)}


@pytest.mark.parametrize("language", WORDS)
def test_no_key_is_missing_or_unused(language, tmp_path):
    assert set(WORDS[language]) == used_keys(tmp_path)


@pytest.mark.parametrize("language", WORDS.keys() - {"en"})
def test_a_translation_has_the_same_blanks_and_is_not_left_in_english(language):
    for key, english in WORDS["en"].items():
        translated = WORDS[language][key]
        assert sorted(re.findall(r"{\w+}", translated)) == sorted(re.findall(r"{\w+}", english)), key
        assert key == "language.direction" or not translated.isascii(), key


@pytest.mark.parametrize("language", WORDS.keys() - {"en"})
def test_every_language_and_speaker_has_a_name_for_messages(language, tmp_path):
    labels = {each.label for each in built_in_speakers(tmp_path)} - {"eSpeak NG"}
    assert set(NAMES[language]) == labels | {each.name for each in LANGUAGES.values()}


def test_the_markup_holds_no_words_of_its_own():
    markup = re.sub(
        r"<(code|noscript)>.*?</\1>|<p id=.loading.*|<!--.*?-->", "", (STATIC / "index.html").read_text()
    )
    assert set(re.sub(r"<[^>]*>", " ", markup).split()) == {"Indic", "TTS", "✕"}
