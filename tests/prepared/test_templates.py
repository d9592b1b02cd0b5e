import asyncio
import shutil

import pytest

from tests.prepared.home import home_in, until
from wyoming_indic_tts.errors import RequestError
from wyoming_indic_tts.speech.prepared import upkeep
from wyoming_indic_tts.speech.prepared.render import IN_FLIGHT

ROOMS = "Attention please. Room {1..30} is free."


async def test_a_variant_is_found_by_its_spoken_form(data):
    voice = "hi-mio-female"
    async with home_in(data) as home:
        template = await home.prepare("{छत|आँगन} की टंकी {70..80..5} प्रतिशत भरी है।", voice)
        await home.prepare("अभी {06:00..07:00..30} बजे हैं, और तापमान {18..19..0.5} है।", voice)
    async with home_in(data, seed=3) as home:
        stored = await home.stored(template.id, variant=4)
        for level in ("75%", "75.0 %", "७५ प्रतिशत"):
            assert await home.say(f"आँगन की टंकी {level} भरी है", voice) == stored
        assert await home.stream("अभी 6:30 बजे हैं, और तापमान 19.0 है।", voice)


async def test_it_resumes_after_a_restart_with_its_progress(data):
    async with home_in(data) as home:
        home.gate.clear()
        await home.add(ROOMS)
        await until(lambda: home.in_flight == IN_FLIGHT)
        (row,) = await home.rows()
        assert (row.state, row.done, row.total, row.secondsLeft, row.bytes) == ("preparing", 0, 30, None, 0)
        home.gate.set()
        await until(lambda: not home.prepared.upkeep.running)
        (row,) = await home.rows()
        assert row.done == home.most_in_flight == IN_FLIGHT and row.secondsLeft > 0 and row.bytes > 0
        assert await home.say("Attention please. Room 1 is free.") == await home.stored(row.id, 0)
    async with home_in(data) as home:
        done = (await home.rows())[0].done
        await home.settle()
        (row,) = await home.rows()
        assert (row.state, row.done) == ("ready", 30) and len(home.made) == 30 - done < 30
    # The sentence that all of them share is stored once.
    wavs = list(data.glob("variants/audio/*.wav"))
    assert len(wavs) == 31 and row.bytes == sum(wav.stat().st_size for wav in wavs)


async def test_a_backup_needs_only_the_text_and_the_chosen_takes(data):
    async with home_in(data) as home:
        template = await home.prepare(ROOMS)
        ordinary = await home.stored(template.id, 6)
        assert not list(data.glob("prepared/**/*.wav"))
        await home.retake(template.id, 6)
        chosen = await home.stored(template.id, 6)
        assert await home.stream("Attention please. Room 7 is free.") == chosen != ordinary
        assert await home.stream("Attention please. Room 8 is free.") == await home.stored(template.id, 7)
    shutil.rmtree(data / "variants")
    async with home_in(data) as home:
        assert await home.say("Attention please. Room 7 is free.") == chosen
        await home.settle()
        (row,) = await home.rows()
        assert (row.state, row.done, row.chosen) == ("ready", 30, 1)
        assert await home.stored(template.id, 6) == chosen and "Room seven is free." not in home.made


async def test_an_announcement_and_a_variant_with_one_text_have_one_audio(data):
    text = "Room 2 is free."
    async with home_in(data) as home:
        template = await home.prepare("Room {1..2} is free.")
    async with home_in(data, seed=5) as home:
        plain = await home.prepare(text)
        heard = {await home.stored(plain.id)}
        for entry in ((plain.id,), (template.id, 1)):
            await home.retake(*entry)
            assert await home.stored(plain.id) == await home.stored(template.id, 1) == await home.say(text)
            heard.add(await home.say(text))
        await home.prepared.remove(plain.id)
        assert len(heard) == 3 and await home.say(text) in heard and (await home.row(template.id)).chosen == 1


async def test_a_damaged_variant_is_made_again_once_it_has_been_asked_for(data):
    async with home_in(data) as home:
        template = await home.prepare("Room {1..1} is free.")
        await home.settle()
        heard, (wav,) = await home.listen(template.id, 0), data.glob("variants/audio/*.wav")
        wav.write_bytes(b"?")
        assert not (await home.segments("Room 1 is free."))[0].audio
        await home.settle()
        assert await home.say("Room 1 is free.") == heard


async def test_a_changed_pronunciation_renews_the_variants_that_have_it(data):
    async with home_in(data) as home:
        await home.prepare("{Siobhan|Ravi} is in room {1..2}.")
        old = await home.say("Siobhan is in room 2.")
        home.made.clear()
        home.announcer.pronunciations.add("Siobhan", "Shivawn")
        assert await home.say("Siobhan is in room 2.") == old
        assert await home.states() == [("renewing", "pronunciation")]
        assert await home.say("Siobhan is in room two") == old
        await home.settle()
        assert sorted(home.made) == ["Shivawn is in room one.", "Shivawn is in room two."]
        assert await home.say("Siobhan is in room 2.") != old
    assert len(list(data.glob("variants/audio/*.wav"))) == 4


async def test_a_variant_that_fails_stops_no_other_and_is_not_tried_in_a_loop(data):
    async with home_in(data) as home:
        home.failing.add("thirteen")
        await home.add(ROOMS)
        await home.settle()
        assert "1 of 30 variants failed, such as “Attention please. Room 13" in (await home.rows())[0].problem
        home.failing.clear()
        await home.settle()
        assert (await home.rows())[0].done == 29
        await home.add(ROOMS)
        await home.settle()
        (row,) = await home.rows()
        assert (row.done, row.problem) == (30, None)


async def test_it_stops_before_the_disk_is_full_and_goes_on_once_there_is_room(data, monkeypatch):
    monkeypatch.setattr(upkeep, "LEAST_FREE_BYTES", 10**18)
    async with home_in(data) as home:
        await home.add(ROOMS)
        await home.settle()
        assert "Free some space" in (await home.rows())[0].problem and not home.made
        assert await home.prepared.has_trouble()
        monkeypatch.setattr(upkeep, "LEAST_FREE_BYTES", 0)
        await home.settle()
        assert await home.states() == [("ready", None)] and not await home.prepared.has_trouble()


@pytest.mark.parametrize("by_another_process", [False, True])
async def test_removing_it_ends_its_work_and_leaves_nothing(data, by_another_process):
    async with home_in(data) as home, home_in(data) as other:
        home.gate.clear()
        template = await home.add(ROOMS)
        await until(lambda: home.in_flight)
        await (other if by_another_process else home).prepared.remove(template)
        home.gate.set()
        await home.settle()
        assert not await home.rows() and not list(data.rglob("*.wav"))


async def test_a_server_leaves_the_work_to_a_command(data):
    async with home_in(data) as server, home_in(data) as command:
        command.gate.clear()
        preparing = asyncio.create_task(command.prepare(ROOMS))
        await until(lambda: command.in_flight)
        await server.settle()
        command.gate.set()
        await preparing
        assert not server.made and await server.states() == [("ready", None)]


async def test_what_somebody_waits_for_goes_ahead_of_idle_work(data):
    async with home_in(data) as home:
        home.gate.clear()
        await home.add(ROOMS)
        await home.add("Someone is at the door.")
        await until(lambda: home.in_flight == IN_FLIGHT + 1)


@pytest.mark.parametrize("text", ["{1..5000}", "{.|!}", "{{ states('sensor.a') }}"])
async def test_a_refused_template_leaves_nothing_behind(data, text):
    async with home_in(data) as home:
        with pytest.raises(RequestError):
            await home.add(text)
    assert not (data / "prepared").exists() and not (data / "variants").exists()


async def test_two_templates_are_one_only_if_their_variants_are_the_same_messages(data):
    distinct = ["It is {1..2}.", "It is {1..2}?", "It is {1|2} {3|4}.", "It is {1|2}{3|4}."]
    async with home_in(data) as home:
        for text in (*distinct, "It is { 1..2 }!"):
            await home.prepare(text)
        assert {row.text for row in await home.rows()} == set(distinct)
