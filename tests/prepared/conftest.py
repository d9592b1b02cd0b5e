import pytest

from wyoming_indic_tts import engines
from wyoming_indic_tts.speech.voice_setup import VoiceSetup


@pytest.fixture
def no_downloads(monkeypatch):
    """Whatever a voice lacks stays lacking, without a process being started to find that out."""
    monkeypatch.setattr(VoiceSetup, "start", lambda *_: None)


@pytest.fixture
def data(tmp_path, monkeypatch, no_downloads):
    """A data folder, with the scripted engines in the place of the large ones."""
    for name, scripted in (("indic-mio", "ScriptedMio"), ("omnivoice", "ScriptedOmni")):
        monkeypatch.setitem(engines._PROVIDERS, name, ("tests.support.scripted_engine", scripted))
    return tmp_path
