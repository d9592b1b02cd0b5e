"""What holds with or without the extra. tests/heavy/test_piper.py runs the real voice."""

import pytest

from wyoming_indic_tts.engines.piper import provider as piper
from wyoming_indic_tts.errors import EngineError, ModelError
from wyoming_indic_tts.progress import unreported
from wyoming_indic_tts.settings import Settings
from wyoming_indic_tts.text.lexicon.languages import find_language


@pytest.fixture
def make_provider(monkeypatch, tmp_path):
    def make(installed=True):
        monkeypatch.setattr(piper, "find_spec", lambda _name: object() if installed else None)
        return piper.PiperProvider(Settings(data_dir=tmp_path, local_files_only=True))

    return make


def test_without_the_extra_there_is_no_voice_and_the_remedy_is_named(make_provider):
    speaker = make_provider().speakers()[0]
    provider = make_provider(installed=False)
    assert provider.speakers() == []
    assert "pip install '.[piper]'" in provider.missing(speaker, "hi")
    with pytest.raises(ModelError, match="not installed"):
        provider.provide(speaker, "hi", unreported)


def test_each_voice_has_a_known_language_and_a_model_of_its_own(make_provider):
    voices = [(speaker, language) for speaker in make_provider().speakers() for language in speaker.languages]
    languages = {find_language(language).code for _, language in voices}
    assert languages >= {"hi", "te", "ml", "mr", "ne", "ur", "bn", "en"}
    assert len({piper.model_for(*voice).graph for voice in voices}) == len(voices) == len(piper.MODELS)


def test_a_voice_is_missing_until_both_of_its_files_are_there(make_provider, tmp_path):
    provider = make_provider()
    speaker = next(speaker for speaker in provider.speakers() if speaker.name == "piper-aegis")
    folder = tmp_path / "models/rhasspy/piper-voices/ur/ur_PK/aegis_female/medium"
    folder.mkdir(parents=True)
    (folder / "ur_PK-aegis_female-medium.onnx").touch()
    assert "download of Piper's voice ur-piper-aegis" in provider.missing(speaker, "ur")
    with pytest.raises(ModelError, match=r"onnx\.json is missing"):
        provider.provide(speaker, "ur", unreported)
    (folder / "ur_PK-aegis_female-medium.onnx.json").touch()
    assert provider.missing(speaker, "ur") is None


def test_a_voice_is_refused_in_another_language(make_provider):
    with pytest.raises(EngineError, match="does not speak 'ta'"):
        piper.model_for(make_provider().speakers()[0], "ta")
