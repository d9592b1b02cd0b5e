import json
import math
import os
import re
from dataclasses import replace
from urllib.parse import urlsplit

import pytest

from tests.support.addon import MANIFEST
from wyoming_indic_tts.addon.options import variables_from
from wyoming_indic_tts.cli.options import OPTIONS, settings_from
from wyoming_indic_tts.errors import RequestError
from wyoming_indic_tts.settings import Settings

UNUSUAL = {
    "engines": ["piper", "espeak"],
    "languages": ["ta", "en"],
    "voice": "ta-mio-आशा",
    "standby": "off",
    "max_wait": 2.5,
    "auto_prepare": False,
    "cache_size": 0,
    "rate": 0.8,
    "volume": -6,
    "lead_in": 0.5,
    "romanised": "off",
    "http_key": "made-up",
    "http_uri": "http://127.0.0.1:9",
    "mio_backend": "litert",
    "mio_precision": "int4",
    "mio_streaming": True,
    "omnivoice_precision": "fp32",
    "omnivoice_steps": 8,
    "threads": 13,
    "seed": 7,
    "local_files_only": True,
    "debug": True,
}


@pytest.fixture
def settings_with(tmp_path, monkeypatch):
    def read(**options):
        (tmp_path / "options.json").write_text(json.dumps(MANIFEST["options"] | options))
        monkeypatch.setattr(os, "environ", variables_from(tmp_path / "options.json"))
        return replace(settings_from([]), data_dir=tmp_path)

    return read


def test_every_option_reaches_the_settings(settings_with, tmp_path):
    assert list(UNUSUAL) == list(MANIFEST["schema"])
    expected = {name: tuple(value) if isinstance(value, list) else value for name, value in UNUSUAL.items()}
    assert settings_with(**UNUSUAL) == Settings(data_dir=tmp_path, **expected)


def test_only_what_the_supervisor_decides_is_not_an_option():
    fixed = {
        "uri",
        "data_dir",
        "web_uri",
        "web_allow",
        "zeroconf",
        "home_assistant_url",
        "home_assistant_token",
    }
    assert {option.field for option in OPTIONS} - set(MANIFEST["schema"]) == fixed


def test_the_defaults_are_the_programs_own_but_for_those_that_suit_a_small_board(settings_with, tmp_path):
    expected = Settings(data_dir=tmp_path, standby="piper", max_wait=8)
    assert settings_with() == settings_with(voice=" ", languages=[""], debug=False, http_key="") == expected


def test_a_key_alone_turns_on_the_openai_routes_at_the_port_on_offer(settings_with):
    assert f"{urlsplit(settings_with(http_key='made-up').http_uri).port}/tcp" in MANIFEST["ports"]


def test_every_choice_and_bound_of_the_schema_is_accepted(settings_with):
    for name, kind in MANIFEST["schema"].items():
        if name == "max_wait":
            continue
        is_list = isinstance(kind, list)
        inside = (kind[0] if is_list else kind).rstrip("?)").partition("(")[2]
        for value in filter(None, inside.replace(",", "|").split("|")):
            got = getattr(settings_with(**{name: [value] if is_list else value}), name)
            assert got == (
                (value,) if is_list else float(value) if kind.startswith(("int", "float")) else value
            )


@pytest.mark.parametrize(("saved", "seconds"), [(8, 8), (600.0, 600), ("0.5", 0.5), ("off", math.inf)])
def test_the_longest_wait_is_off_or_a_number_as_earlier_releases_saved_it(settings_with, saved, seconds):
    """The Supervisor matches the pattern against the saved value as text."""
    assert re.match(MANIFEST["schema"]["max_wait"].removeprefix("match"), str(saved))
    assert settings_with(max_wait=saved).max_wait == seconds


def test_languages_may_be_typed_as_people_type_them(settings_with):
    assert settings_with(languages=["hi-IN", " TA ", "en, bn_IN"]).languages == ("hi", "ta", "en", "bn")


def test_no_engine_is_refused_and_not_taken_for_all(settings_with):
    with pytest.raises(RequestError, match="at least one"):
        settings_with(engines=[])


@pytest.mark.parametrize("content", [None, "", "7"])
def test_unreadable_options_say_what_to_do(tmp_path, content):
    if content is not None:
        (tmp_path / "options.json").write_text(content)
    with pytest.raises(RequestError, match="Save its configuration again"):
        variables_from(tmp_path / "options.json")
