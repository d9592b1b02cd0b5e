from dataclasses import replace

import pytest

from tests.prepared.home import home_in, until
from wyoming_indic_tts.errors import RequestError
from wyoming_indic_tts.speech.prepared import reading, store, upkeep
from wyoming_indic_tts.text.reader import SentenceReader

HOME = "Welcome back. Siobhan is home."


async def test_old_audio_plays_until_a_changed_pronunciation_is_rendered(data):
    async with home_in(data) as home:
        chosen, other = await home.prepare(HOME, takes=1), await home.prepare("Nobody is home.")
        old, revision = await home.say(HOME), home.prepared.revision
        home.made.clear()
        home.gate.clear()
        home.announcer.pronunciations.add("Siobhan", "Shivawn")
        assert await home.stream(HOME) == old
        await home.prepared.step()
        await until(lambda: home.in_flight)
        assert await home.states() == [("ready", None), ("renewing", "pronunciation")]
        assert await home.listen(chosen.id) == await home.say(HOME) == old
        assert home.prepared.revision == revision and home.prepared.is_renewing
        home.gate.set()
        await home.settle()
        # The sentence without the name keeps the take that was chosen.
        assert home.made == ["Shivawn is home."] and (await home.row(chosen.id)).take == 1
        assert await home.listen(chosen.id) == await home.say(HOME) != old
        assert home.prepared.revision > revision and await home.row(other.id) == other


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
    monkeypatch.setattr(reading, "__version__", "later")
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
        await home.prepared.retake(announcement.id)
        await home.prepared.step()
        await until(lambda: home.in_flight)
        assert await home.states() == [("renewing", "take")]
        await (other if by_another_process else home).prepared.remove(announcement.id)
        home.gate.set()
        await home.settle()
        assert not await home.rows() and not list(data.rglob("*.wav"))
    assert not any(b"Siobhan" in path.read_bytes() for path in data.rglob("*.db"))


async def test_a_renewal_does_not_undo_a_take_from_another_process(data):
    async with home_in(data) as home, home_in(data) as other:
        announcement = await home.prepare(HOME)
        home.gate.clear()
        home.announcer.pronunciations.add("Siobhan", "Shivawn")
        await home.prepared.step()
        await until(lambda: home.in_flight)
        await other.retake(announcement.id)
        chosen = await other.row(announcement.id)
        home.gate.set()
        await home.settle()
        assert await home.rows() == [chosen] and chosen.take == 1


async def test_a_failed_take_keeps_the_old_one_and_says_why(data):
    async with home_in(data) as home:
        announcement = await home.prepare(HOME)
        home.failing.add("home")
        await home.retake(announcement.id)
        (row,) = await home.rows()
        assert (row.state, row.take, row.problem) == ("ready", 0, "The engine failed.")
        assert row.audio == announcement.audio and not await home.prepared.has_trouble()


async def test_what_is_prepared_for_later_outlasts_a_restart_and_waits_for_its_models(data):
    async with home_in(data) as home:
        home.gate.clear()
        await home.add(HOME)
    (data / "models-are-absent").touch()
    async with home_in(data) as home:
        await home.settle()
        (row,) = await home.rows()
        assert (row.state, row.waiting, row.playable) == ("preparing", True, False)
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
        assert await home.states() == [("damaged", None)] and await home.prepared.has_trouble()
        await home.settle()
        assert len(home.made) == 1 and await home.listen(announcement.id) == heard


async def test_an_engine_that_is_off_renews_nothing_and_loses_nothing(data):
    async with home_in(data) as home:
        announcement = await home.prepare(HOME, "en-omni-male", takes=1)
        heard = await home.say(HOME, "en-omni-male")
    async with home_in(data, engines=("indic-mio",)) as home:
        home.announcer.pronunciations.add("Siobhan", "Shivawn")
        await home.settle()
        assert await home.states() == [("no-voice", None)] and await home.listen(announcement.id) == heard
        with pytest.raises(RequestError, match=r"OmniVoice is .*off"):
            await home.prepared.retake(announcement.id)


async def test_an_idle_round_reads_no_message_and_writes_nothing(data, monkeypatch):
    async with home_in(data) as home:
        await home.prepare(HOME)
        await home.prepare("Room {1..5} is free.")
        await home.settle()
        for owner, name in (
            (home.prepared.readings, "read"),
            (home.prepared.store, "write"),
            (store.Store, "verify"),
        ):
            monkeypatch.setattr(owner, name, None)
        assert not await home.prepared.step()


async def test_a_renewal_that_meets_an_exception_is_tried_again(data, monkeypatch):
    monkeypatch.setattr(upkeep, "FIRST_RETRY_SECONDS", 0)
    async with home_in(data) as home:
        await home.prepare(HOME)
        faults, save = [KeyError("once")], home.prepared.store.save

        def fails_once(*arguments):
            if faults:
                raise faults.pop()
            return save(*arguments)

        home.prepared.store.save = fails_once
        home.announcer.pronunciations.add("Siobhan", "Shivawn")
        await home.settle()
        assert not faults and await home.states() == [("ready", None)]


async def test_a_take_that_a_stop_interrupts_is_made_after_the_restart(data):
    async with home_in(data) as home:
        announcement = await home.prepare(HOME)
        await home.prepared.retake(announcement.id)
    async with home_in(data) as home:
        assert await home.states() == [("renewing", "take")]
        await home.settle()
        assert [(row.state, row.take) for row in await home.rows()] == [("ready", 1)]


async def test_the_revision_rises_only_when_audio_that_may_have_been_heard_changes(data):
    async with home_in(data) as home:
        told = []
        home.prepared.on_stored.append(lambda: told.append(home.prepared.revision))
        template = await home.prepare("Room {1..5} is free.")
        assert told == [0] * 5
        await home.retake(template.id, 2)
        assert told[-1] > 0
    async with home_in(data) as home:
        await home.prepared.step()
        assert home.prepared.revision == told[-1]
        await home.prepared.remove(template.id)
        assert home.prepared.revision > told[-1]


async def test_a_chosen_take_follows_the_pronunciation_of_a_word_that_was_typed_in_latin_letters(data):
    async with home_in(data) as home:
        await home.prepare("Khana taiyar hai.", "hi-mio-female", takes=1)
        home.announcer.pronunciations.add("तैयार", "तय्यार")
        assert await home.states() == [("renewing", "pronunciation")]
        await home.settle()
        assert home.made[-1].startswith("खाना तय्यार है")
