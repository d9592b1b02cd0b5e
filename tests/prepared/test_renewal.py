import asyncio
import json
from dataclasses import replace

import pytest
from filelock import FileLock

from tests.prepared.home import VOICE, home_in, until
from wyoming_indic_tts.errors import EngineError, RequestError
from wyoming_indic_tts.speech.prepared import inventory, lock, store
from wyoming_indic_tts.text.reader import SentenceReader

HOME = "Welcome back. Siobhan is home."


async def test_old_audio_plays_until_a_changed_pronunciation_is_rendered(data):
    async with home_in(data) as home:
        chosen, other = await home.prepare(HOME, takes=1), await home.prepare("Nobody is home.")
        old, fingerprints = await home.say(HOME), home.renderer.fingerprints()
        home.made.clear()
        home.gate.clear()
        home.announcer.pronunciations.add("Siobhan", "Shivawn")
        assert await home.stream(HOME) == old
        await home.renderer.renew()
        await until(lambda: home.in_flight)
        assert await home.states() == [("ready", None), ("renewing", "pronunciation")]
        assert await home.listen(chosen.id) == await home.say(HOME) == old
        assert home.renderer.fingerprints() is fingerprints
        home.gate.set()
        await home.settle()
        # The sentence without the name keeps the take that was chosen.
        assert home.made == ["Shivawn is home."] and home.announcer.prepared.find(chosen.id).take == 1
        assert await home.listen(chosen.id) == await home.say(HOME) != old
        renewed = home.renderer.fingerprints()
        assert renewed[chosen.id] != fingerprints[chosen.id] and renewed[other.id] == fingerprints[other.id]


async def test_a_later_wording_renews_only_the_take_that_nobody_chose(data, monkeypatch):
    chosen, unchosen = "Flat 1 is calling.", "Flat 2 is calling."
    async with home_in(data) as home:
        await home.prepare(chosen, takes=1)
        await home.prepare(unchosen)
        before = await home.say(chosen), await home.say(unchosen)
    sentence = SentenceReader.sentence

    def reworded(reader, index):
        return replace(old := sentence(reader, index), text=old.text.replace("Flat", "Flat number"))

    monkeypatch.setattr(SentenceReader, "sentence", reworded)
    async with home_in(data) as home:
        assert (await home.stream(chosen), await home.stream(unchosen)) == before
        assert await home.states() == [("ready", None), ("renewing", "wording")]
        home.announcer.pronunciations.add("Siobhan", "Shivawn")
        await home.settle()
        assert (await home.prepare(chosen)).take == 1
        assert home.made == ["Flat number two is calling."] and await home.say(chosen) == before[0]


@pytest.mark.parametrize("by_another_process", [False, True])
async def test_a_delete_during_another_take_is_final(data, by_another_process):
    async with home_in(data) as home, home_in(data) as other:
        announcement = await home.prepare(HOME)
        home.gate.clear()
        retake = asyncio.create_task(home.announcer.retake(announcement.id))
        await until(lambda: home.in_flight)
        assert await home.states() == [("renewing", "take")]
        await (other if by_another_process else home).renderer.remove(announcement.id)
        home.gate.set()
        with pytest.raises(RequestError, match="deleted while"):
            await retake
        assert not await home.rows()
    assert [path.name for path in (data / "prepared").rglob("*.*")] == [".lock"]


async def test_a_renewal_does_not_undo_a_take_from_another_process(data):
    async with home_in(data) as home, home_in(data) as other:
        announcement = await home.prepare(HOME)
        home.gate.clear()
        home.announcer.pronunciations.add("Siobhan", "Shivawn")
        await home.renderer.renew()
        await until(lambda: home.in_flight)
        chosen = await other.announcer.retake(announcement.id)
        home.gate.set()
        await home.settle()
        assert home.announcer.prepared.announcements() == [chosen]


async def test_a_failed_take_keeps_the_old_one_and_says_why(data):
    async with home_in(data) as home:
        announcement = await home.prepare(HOME)
        home.failing.add("home")
        with pytest.raises(EngineError):
            await home.announcer.retake(announcement.id)
        (row,) = await home.rows()
        assert (row.state, row.take, row.problem) == ("ready", 0, "The engine failed.")
        assert row.fingerprint == announcement.fingerprint and not await home.listing.has_trouble()


async def test_what_is_prepared_for_later_outlasts_a_restart_and_waits_for_its_models(data):
    async with home_in(data) as home:
        home.gate.clear()
        await home.renderer.prepare_soon(HOME, home.voice())
    (data / "models-are-absent").touch()
    async with home_in(data) as home:
        await home.settle()
        (row,) = await home.rows()
        assert (row.state, row.is_waiting, row.is_playable) == ("preparing", True, False)
        with pytest.raises(RequestError, match="not been made yet"):
            await home.listen(row.id)
        (data / "models-are-absent").unlink()
        await home.settle()
        assert await home.states() == [("ready", None)] and await home.say(HOME) == await home.listen(row.id)


async def test_damaged_audio_shows_and_only_it_is_made_again(data):
    async with home_in(data) as home:
        announcement = await home.prepare(HOME, takes=1)
        heard = await home.say(HOME)
        await home.settle()
        home.made.clear()
        wav = min(data.glob("prepared/audio/*.wav"))
        wav.write_bytes(wav.read_bytes()[:-2] + b"\x7f\x7f")
        assert await home.states() == [("damaged", None)] and await home.listing.has_trouble()
        await home.settle()
        assert len(home.made) == 1 and await home.listen(announcement.id) == heard


async def test_a_damaged_record_is_listed_and_kept_until_it_is_deleted(data):
    async with home_in(data) as home:
        announcement = await home.prepare(HOME)
    path = data / f"prepared/{announcement.id}.json"
    path.write_text(path.read_text()[:100])
    (data / "prepared/later.json").write_text(json.dumps({"version": 2}))
    async with home_in(data) as home:
        await home.settle()
        damaged = sorted((await home.listing.as_json())["damaged"], key=lambda row: row["why"])
        assert damaged == [
            {"id": "later", "text": None, "voice": None, "why": "newer"},
            {"id": announcement.id, "text": HOME, "voice": VOICE, "why": "unreadable"},
        ]
        assert len(list(data.glob("prepared/audio/*.wav"))) == 2
        await home.renderer.remove_speakers(["mio-female"])
        assert [path.name for path in data.glob("prepared/**/*.[jw]*")] == ["later.json"]


async def test_an_engine_that_is_off_loses_nothing(data):
    async with home_in(data) as home:
        announcement = await home.prepare(HOME, "en-omni-male", takes=1)
        heard = await home.say(HOME, "en-omni-male")
    async with home_in(data, engines=("indic-mio",)) as home:
        await home.settle()
        assert await home.states() == [("no-voice", None)] and await home.listen(announcement.id) == heard
        with pytest.raises(RequestError, match="en-omni-male is gone"):
            await home.announcer.retake(announcement.id)


async def test_an_idle_round_looks_at_no_announcement(data, monkeypatch):
    monkeypatch.setattr(store, "SETTLING_SECONDS", 0)
    async with home_in(data) as home:
        await home.prepare(HOME)
        await home.prepare("Room {1..5} is free.")
        await home.settle()
        fingerprints = home.renderer.fingerprints()
        for owner, name in (
            (store, "file_stamps"),
            (inventory.Inventory, "need"),
            (store.Prepared, "verify"),
        ):
            monkeypatch.setattr(owner, name, None)
        await home.renderer.renew()
        assert home.renderer.fingerprints() is fingerprints


async def test_a_lock_that_stays_held_is_an_error_and_loses_nothing(data, monkeypatch):
    monkeypatch.setattr(lock, "LONGEST_WAIT_SECONDS", 0.1)
    async with home_in(data) as home:
        announcement = await home.prepare(HOME)
        with FileLock(data / "prepared/audio/.lock"), pytest.raises(RequestError, match="Another program"):
            await home.renderer.remove(announcement.id)
        assert await home.say(HOME)


async def test_a_chosen_take_follows_the_pronunciation_of_a_word_that_was_typed_in_latin_letters(data):
    async with home_in(data) as home:
        await home.prepare("Khana taiyar hai.", "hi-mio-female", takes=1)
        home.announcer.pronunciations.add("तैयार", "तय्यार")
        assert await home.states() == [("renewing", "pronunciation")]
        await home.settle()
        assert home.made[-1].startswith("खाना तय्यार है")
