"""What is prepared when something that it depends on goes, and comes back."""

import errno
import json
from pathlib import Path

import pytest

from tests.prepared.home import home_in, until
from tests.voices.recordings import recording
from wyoming_indic_tts.errors import ModelError
from wyoming_indic_tts.speech.voice_changes import VoiceChanges
from wyoming_indic_tts.voices.library import Adjustment, Library

DINNER, DOOR = "Dinner is ready now.", "Someone is at the door."


async def test_it_plays_again_when_a_voice_that_was_missing_at_the_start_is_back(data):
    library = Library(data / "voices")
    library.add_recorded("Asha", "en", recording(), "some words")
    async with home_in(data) as home:
        heard = await home.listen((await home.prepare(DINNER, "en-omni-asha")).id)
    library.change("Asha", Adjustment(transcript=""))
    async with home_in(data) as home:
        await home.settle()
        assert await home.states() == [("no-voice", None)]
        library.change("Asha", Adjustment(transcript="some words"))
        assert await home.say(DINNER, "en-omni-asha") == heard


async def test_a_bad_sector_under_one_record_costs_only_that_one(data, monkeypatch):
    async with home_in(data) as home:
        lost, _ = await home.prepare(DINNER), await home.prepare(DOOR)
        heard = await home.say(DOOR)
    read_bytes = Path.read_bytes

    def failing(path):
        if path.stem == lost.id:
            raise OSError(errno.EIO, "Input/output error")
        return read_bytes(path)

    monkeypatch.setattr(Path, "read_bytes", failing)
    async with home_in(data) as home:
        assert await home.say(DOOR) == heard
        assert [record.id for record in await home.listing.damaged()] == [lost.id]
        assert (await home.prepare(DINNER)).id == lost.id


async def test_what_the_first_release_left_of_a_deleted_voice_is_made_again_for_its_namesake(data):
    library, voice = Library(data / "voices"), "en-mio-asha"
    library.add_recorded("Asha", "en", recording())
    async with home_in(data) as home:
        chosen = await home.prepare(DINNER, voice, takes=1)
        heard = await home.say(DINNER, voice)
    library.remove("Asha")
    record = data / "prepared" / f"{chosen.id}.json"
    record.write_text(json.dumps(json.loads(record.read_bytes()) | {"reading": None}))
    async with home_in(data) as home:
        await home.settle()
        await VoiceChanges(home.announcer).add(
            "Asha", lambda: library.add_recorded("Asha", "en", recording("hi+f3"))
        )
        assert await home.states() == [("renewing", "voice")] and await home.say(DINNER, voice) == heard
        await home.settle()
        assert await home.say(DINNER, voice) != heard


async def test_a_message_that_is_prepared_twice_while_it_waits_has_one_row(data):
    for text in (DINNER, "Dinner  is ready now"):
        async with home_in(data) as home:
            home.gate.clear()
            await home.renderer.prepare_soon(text, home.voice())
            assert [row.text for row in await home.rows()] == [DINNER]


async def test_a_take_that_failed_for_want_of_models_says_so_only_until_they_are_there(data):
    async with home_in(data) as home:
        announcement = await home.prepare(DINNER)
        (data / "models-are-absent").touch()

        async def refuse(*_):
            raise ModelError("The hub refused the download.")

        home.announcer.setup.provide = refuse
        with pytest.raises(ModelError):
            await home.renderer.retake(announcement.id)
        assert [row.problem for row in await home.rows()] == ["The hub refused the download."]
        (data / "models-are-absent").unlink()
        assert [row.problem for row in await home.rows()] == [None]


async def test_a_change_that_is_undone_during_the_renewal_leaves_the_chosen_take(data):
    async with home_in(data) as home:
        await home.prepare(DINNER, takes=1)
        heard = await home.say(DINNER)
    async with home_in(data, seed=2) as home:  # so that it could not be made the same again
        home.gate.clear()
        home.announcer.pronunciations.add("Dinner", "Dinnar")
        await home.renderer.renew()
        await until(lambda: home.in_flight)
        home.announcer.pronunciations.remove("Dinner")
        home.gate.set()
        await home.settle()
        assert await home.say(DINNER) == heard and await home.states() == [("ready", None)]
