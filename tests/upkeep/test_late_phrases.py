"""What the standby said is rendered afterwards, and what may be secret stays off the disk meanwhile."""

import asyncio
import json

from tests.upkeep.test_home_assistant_cache import stand_in
from wyoming_indic_tts.speech.upkeep import late_phrases

FALSE_ALARM = "Washing machine shows code E21."


def notes_in(folder):
    return "".join(path.read_text() for path in folder.glob("built/*.json"))


async def prepare(server, text):
    prepared, stored = server.announcer.prepared, asyncio.Event()
    prepared.on_stored.append(stored.set)
    working = asyncio.create_task(prepared.run())
    await prepared.add(text, server.announcer.catalog.find())
    await stored.wait()
    working.cancel()


async def test_a_false_alarm_gets_its_voice_the_next_time_from_memory_alone(start, connection, tmp_path):
    async with start(connection) as server:
        await stand_in(server, FALSE_ALARM)
        assert "Washing" not in notes_in(tmp_path)
        await server.round()
        assert connection.clears >= 1
        again = await server.say(FALSE_ALARM)
        assert (again.standby_reason, again.outcome.hits) == (None, 1)
    assert list(tmp_path.glob("cache/*.pcm")) == []


async def test_an_ordinary_phrase_outlives_a_restart_and_is_cached_on_disk(start, tmp_path):
    async with start() as server:
        await stand_in(server, "The tank is 75% full.")
    async with start() as server:
        await server.round()
    assert len(list(tmp_path.glob("cache/*.pcm"))) == 1 and "tank" not in notes_in(tmp_path)


async def test_a_possible_secret_that_cannot_be_rendered_is_forgotten_in_time(start, tmp_path, monkeypatch):
    async with start() as server:
        await stand_in(server, FALSE_ALARM)
        (tmp_path / "models-are-absent").touch()
        await server.round()
        assert server.upkeep.late_phrases.waiting_ids()
        monkeypatch.setattr(late_phrases, "KEPT_SECONDS", 0)
        await server.round()
        assert not server.upkeep.late_phrases.waiting_ids()


async def test_with_no_cache_a_stand_in_is_cleared_once_it_is_prepared(start, connection, tmp_path):
    async with start(connection, cache_size=0) as server:
        await stand_in(server, "The door is open.")
        await server.round()
        assert connection.clears == 0 and "door" not in notes_in(tmp_path)
        await prepare(server, "The door is open.")
        await server.round()
        assert connection.clears == 1


async def test_the_secrets_that_an_earlier_release_noted_are_erased(start, tmp_path):
    (tmp_path / "built").mkdir()
    row = ["en-mio-female", "Use nine one seven three six four.", "en", None]
    (tmp_path / "built/late-phrases.json").write_text(json.dumps({"version": 1, "phrases": [row]}))
    async with start():
        assert "nine one seven" not in notes_in(tmp_path)
