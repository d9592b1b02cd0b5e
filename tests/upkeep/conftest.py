from contextlib import aclosing, asynccontextmanager

import pytest

from tests.support.scripted import scripted_environment
from wyoming_indic_tts import engines
from wyoming_indic_tts.settings import Settings
from wyoming_indic_tts.speech.announcer import Announcer
from wyoming_indic_tts.speech.upkeep import home_assistant_cache
from wyoming_indic_tts.speech.upkeep.chores import Upkeep


class Connection:
    def __init__(self):
        self.has_other_tts, self.is_up, self.clears, self.meanwhile = False, True, 0, None

    async def clear_cache(self):
        if not self.is_up:
            raise ConnectionError("It is restarting.")
        if self.meanwhile:
            await self.meanwhile()
        self.clears += 1


class Running:
    """A server whose chores run only when a test asks, so that it can tell that nothing happened."""

    def __init__(self, announcer, connection):
        self.announcer, self.upkeep = announcer, Upkeep(announcer, connection)
        self.cache = self.upkeep.home_assistant_cache

    async def say(self, text, voice=None):
        request = self.announcer.begin_for_wyoming(voice, None, None, False)
        request.reader.feed(text)
        request.reader.finish()
        async with aclosing(request.audio()) as chunks:
            assert [chunk async for chunk in chunks]
        return request

    async def round(self):
        await self.upkeep.late_phrases.render()
        await self.cache.check()


@pytest.fixture
def connection():
    return Connection()


@pytest.fixture
def start(tmp_path, monkeypatch):
    monkeypatch.setitem(engines._PROVIDERS, "indic-mio", ("tests.support.scripted_engine", "ScriptedMio"))
    monkeypatch.setenv("PYTHONPATH", scripted_environment()["PYTHONPATH"])
    monkeypatch.setattr(home_assistant_cache, "STORING_SECONDS", 0)
    monkeypatch.setattr(home_assistant_cache, "SECONDS_BETWEEN_CLEARS", 0)

    @asynccontextmanager
    async def started(connection=None, **changes):
        usual = {"engines": ("indic-mio", "espeak"), "voice": "en-mio-female", "local_files_only": True}
        async with Announcer(Settings(tmp_path, **usual | changes)) as announcer:
            await announcer.prepared.has_trouble()  # opens the store
            running = Running(announcer, connection)
            await running.cache.check()
            yield running

    return started
