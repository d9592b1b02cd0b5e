import asyncio
import inspect

import pytest

from wyoming_indic_tts import engines
from wyoming_indic_tts.speech.voice_setup import VoiceSetup


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    if not inspect.iscoroutinefunction(pyfuncitem.obj):
        return None
    names = inspect.signature(pyfuncitem.obj).parameters
    asyncio.run(pyfuncitem.obj(**{name: pyfuncitem.funcargs[name] for name in names}))
    return True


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
