import dataclasses

import pytest

from tests.support.paths import ROOT
from wyoming_indic_tts.cli.options import OPTIONS, settings_from
from wyoming_indic_tts.errors import RequestError
from wyoming_indic_tts.settings import Settings


def test_every_setting_has_an_option_and_is_in_the_manual():
    assert {option.field for option in OPTIONS} == {field.name for field in dataclasses.fields(Settings)}
    manual = (ROOT / "docs/options.md").read_text()
    assert [option.name for option in OPTIONS if f"`--{option.name}" not in manual] == []


def test_variables_stand_in_for_options_and_the_command_line_wins(monkeypatch):
    variables = {"ENGINE": "espeak, piper", "LANGUAGE": "hi_IN ta", "SEED": "3", "MIO_STREAMING": "True"}
    for name, value in (variables | {"ZEROCONF": "true", "MAX_WAIT": "", "DEBUG": "0"}).items():
        monkeypatch.setenv(f"WYOMING_INDIC_TTS_{name}", value)
    settings = settings_from(["--engine", "omnivoice", "--engine", "espeak"])
    assert settings == Settings(
        engines=("omnivoice", "espeak"), languages=("hi", "ta"), seed=3, mio_streaming=True, zeroconf=""
    )


@pytest.mark.parametrize(
    "words",
    [
        "--uri localhost:10200",
        "--uri tcp://127.0.0.1:99999",
        "--engine=",
        "--engine kokoro",
        "--language xx",
        "--threads 0",
        "--max-wait nan",
        "--cache-size inf",
        "--web-allow everyone",
        "--zeroconf --uri stdio://",
    ],
)
def test_a_bad_value_is_named(words):
    with pytest.raises(RequestError, match=words.split()[0].strip("-=")):
        settings_from(words.split())


def test_a_bad_variable_is_named(monkeypatch):
    monkeypatch.setenv("WYOMING_INDIC_TTS_DEBUG", "perhaps")
    with pytest.raises(RequestError, match="WYOMING_INDIC_TTS_DEBUG cannot be 'perhaps'"):
        settings_from([])
