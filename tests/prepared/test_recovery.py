"""What is prepared when something that it depends on goes or is damaged, and comes back."""

import asyncio
import shutil
import sqlite3
import sys
import threading
from contextlib import closing

import pytest

from tests.prepared.home import home_in, until
from tests.prepared.kills import at_each_step
from tests.voices.recordings import recording
from wyoming_indic_tts.errors import ModelError, RequestError
from wyoming_indic_tts.speech.prepared import backup, database
from wyoming_indic_tts.voices.library import Adjustment, Library

DINNER, DOOR, ROOMS = "Dinner is ready now.", "Someone is at the door.", "Room {1..3} is free."
INDEX, FIRST, SECOND = "variants/index.db", "prepared/announcements.db", "prepared/announcements-copy.db"
TEXTS = (DINNER, DOOR, "Room 2 is free.")


async def fill(data):
    """Return what the household typed and chose, as `all_of` gives it."""
    async with home_in(data) as home:
        await home.prepare(DINNER, takes=2)
        await home.prepare(DOOR)
        await home.retake((await home.prepare(ROOMS)).id, 1)
    return await all_of(data)


async def all_of(data):
    (data / "models-are-absent").touch()
    async with home_in(data) as home:
        await home.settle()
        rows = [(row.id, row.text, getattr(row, "take", None)) for row in await home.rows()]
        found = rows, [await home.say(text) for text in TEXTS]
    (data / "models-are-absent").unlink()
    return found


DAMAGE = {
    "emptied": lambda content: b"",
    "overwritten": lambda content: b"?" * len(content),
    "cut short": lambda content: content[: len(content) // 2],
    "pages zeroed": lambda content: content[:4096] + bytes(len(content) - 4096),
}


@pytest.mark.parametrize("damage", DAMAGE)
async def test_damage_to_any_two_databases_loses_nothing_typed_or_chosen(data, damage):
    before = await fill(data)
    for pair in ((INDEX, FIRST), (INDEX, SECOND), (FIRST, SECOND)):
        for name in pair:
            (data / name).write_bytes(DAMAGE[damage]((data / name).read_bytes()))
        assert await all_of(data) == before


async def test_a_changed_letter_in_the_backup_is_noticed(data):
    before = await fill(data)
    shutil.rmtree(data / "variants")
    (data / FIRST).write_bytes((data / FIRST).read_bytes().replace(b"Dinner", b"Dinnir"))
    assert await all_of(data) == before and b"Dinnir" not in (data / FIRST).read_bytes()


async def test_when_every_database_is_damaged_the_audio_is_kept_and_that_is_listed(data):
    await fill(data)
    wavs = sorted(path.name for path in data.glob("prepared/audio/*.wav"))
    for name in (INDEX, FIRST, SECOND):
        (data / name).write_bytes(b"?" * 5000)
    async with home_in(data) as home:
        await home.settle()
        assert len(await home.rows("damaged")) == 1 and await home.prepared.has_trouble()
        assert sorted(path.name for path in data.glob("prepared/damaged/*/audio/*")) == wavs
        await home.prepare(DINNER)


async def test_a_backup_that_is_copied_in_mid_write_loses_nothing(data, tmp_path_factory):
    rows, heard = await fill(data)
    copies = []

    def back_up():
        copies.append(tmp_path_factory.mktemp("backup"))
        shutil.copytree(data / "prepared", copies[-1] / "prepared")

    async with home_in(data) as home:
        with at_each_step(back_up, statements=False):
            await home.prepare("The bus is here.", takes=1)
    assert len(copies) > 10
    for copy in copies[::3]:
        found = await all_of(copy)
        assert set(found[0]) >= set(rows) and found[1] == heard


async def test_a_backup_that_is_restored_under_a_server_takes_effect(data, tmp_path_factory):
    rows, heard = await fill(data)
    saved = shutil.copytree(data / "prepared", tmp_path_factory.mktemp("backup") / "prepared")
    async with home_in(data) as home:
        await home.prepared.remove(rows[0][0])
        await home.prepare("Lift {1..2} is here.")
        revision = home.prepared.revision
        shutil.rmtree(data / "prepared")
        shutil.copytree(saved, data / "prepared")
        home.made.clear()
        await home.settle()
        assert [await home.say(text) for text in TEXTS] == heard and not home.made
        assert len(await home.rows()) == 3 and home.prepared.revision > revision


async def test_what_a_newer_release_stored_is_left_alone(data):
    await fill(data)
    for name in (FIRST, SECOND):
        with closing(sqlite3.connect(data / name)) as db:
            db.execute("PRAGMA user_version = 2")
    files = {path: path.read_bytes() for path in data.glob("prepared/**/*.*")}
    async with home_in(data) as home:
        assert [row.why for row in await home.rows("damaged")] == ["newer"]
        with pytest.raises(RequestError, match="newer release"):
            await home.add(DINNER)
        assert not (await home.segments(DINNER))[0].audio
    assert {path: path.read_bytes() for path in data.glob("prepared/**/*.*")} == files


async def test_on_a_full_disk_it_plays_and_a_template_can_be_deleted(data, monkeypatch):
    rows, heard = await fill(data)
    write = backup.Backup.write

    def needs_room(self, path):
        if list(data.glob("variants/audio/*.wav")):
            raise OSError(28, "No space left on device")
        write(self, path)

    async with home_in(data) as home:
        await home.settle()
        monkeypatch.setattr(backup.Backup, "write", needs_room)
        with pytest.raises(RequestError, match="No space left"):
            await home.add("The bus is here.")
        assert [await home.say(text) for text in TEXTS] == heard and len(await home.rows()) == 3
        await home.prepared.remove(rows[2][0])
        assert await home.states() == [("ready", None)] * 2


async def test_a_lock_that_stays_held_is_an_error_and_loses_nothing(data, monkeypatch):
    monkeypatch.setattr(database, "WRITE_WAIT_SECONDS", 0.05)
    async with home_in(data) as home:
        announcement = await home.prepare(DINNER)
        with closing(sqlite3.connect(data / INDEX)) as other:
            other.execute("BEGIN IMMEDIATE")
            with pytest.raises(RequestError, match="Another program"):
                await home.prepared.remove(announcement.id)
            assert await home.say(DINNER)


async def test_the_event_loop_never_touches_the_store(data):
    touched, loop_thread, folders = [], threading.current_thread(), (f"{data}/prepared", f"{data}/variants")

    def note(event, arguments):
        is_ours = event.startswith(("open", "os.", "sqlite3.connect")) and any(
            each in str(arguments) for each in folders
        )
        if is_ours and threading.current_thread() is loop_thread:
            touched.append((event, arguments))

    async with home_in(data) as home:
        sys.addaudithook(lambda *call: folders and note(*call))
        try:
            await home.prepared.retake((await home.prepare(ROOMS)).id, 1)
            entry_id = await home.add(DINNER)
            await home.settle()
            await asyncio.gather(home.listen(entry_id), home.stream(DINNER), home.prepared.has_trouble())
            await home.prepared.remove(entry_id)
        finally:
            folders = ()  # a hook cannot be taken away
    assert touched == []


async def test_it_plays_again_when_a_voice_that_was_missing_at_the_start_is_back(data):
    library = Library(data / "voices")
    library.add_recorded("Asha", "en", recording(), "some words")
    async with home_in(data) as home:
        entry_id = (await home.prepare(DINNER, "en-omni-asha")).id
        heard = await home.listen(entry_id)
    library.change("Asha", Adjustment(transcript=""))
    async with home_in(data) as home:
        await home.settle()
        assert await home.states() == [("no-voice", None)] and await home.listen(entry_id) == heard
        with pytest.raises(RequestError, match="en-omni-asha is gone"):
            await home.prepared.retake(entry_id)
        home.announcer.catalog.library.change("Asha", Adjustment(transcript="some words"))
        assert await home.say(DINNER, "en-omni-asha") == heard


async def test_a_message_that_is_prepared_twice_while_it_waits_has_one_row(data):
    for text in (DINNER, "Dinner  is ready now"):
        async with home_in(data) as home:
            home.gate.clear()
            await home.add(text)
            assert [row.text for row in await home.rows()] == [DINNER]


async def test_a_take_waits_for_its_models(data):
    async with home_in(data) as home:
        announcement = await home.prepare(DINNER)
        (data / "models-are-absent").touch()

        async def refuse(*_):
            raise ModelError("The hub refused the download.")

        home.announcer.setup.provide = refuse
        with pytest.raises(ModelError):
            await home.retake(announcement.id)
        await home.settle()
        assert [(row.why, row.waiting) for row in await home.rows()] == [("take", True)]
        (data / "models-are-absent").unlink()
        await home.settle()
        assert [(row.take, row.problem) for row in await home.rows()] == [(1, None)]


async def test_a_change_that_is_undone_during_the_renewal_leaves_the_chosen_take(data):
    async with home_in(data) as home:
        await home.prepare(DINNER, takes=1)
        heard = await home.say(DINNER)
    async with home_in(data, seed=2) as home:  # so that it could not be made the same again
        home.gate.clear()
        home.announcer.pronunciations.add("Dinner", "Dinnar")
        await home.prepared.step()
        await until(lambda: home.in_flight)
        home.announcer.pronunciations.remove("Dinner")
        home.gate.set()
        await home.settle()
        assert await home.say(DINNER) == heard and await home.states() == [("ready", None)]
