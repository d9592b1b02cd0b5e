import pytest

from wyoming_indic_tts.voices.library import Library


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path / "voices")
