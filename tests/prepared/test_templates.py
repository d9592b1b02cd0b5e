import asyncio
import shutil

import pytest

from tests.prepared.home import home_in, until
from wyoming_indic_tts.errors import EngineError, RequestError
from wyoming_indic_tts.speech.prepared import work
from wyoming_indic_tts.speech.prepared.takes import IN_FLIGHT

ROOMS = "Attention please. Room {1..30} is free."


async def test_a_variant_is_found_by_its_spoken_form(data):
    voice = "hi-mio-female"
    async with home_in(data) as home:
        template = await home.prepare("{छत|आँगन} की टंकी {70..80..5} प्रतिशत भरी है।", voice)
        await home.prepare("अभी {06:00..07:00..30} बजे हैं, और तापमान {18..19..0.5} है।", voice)
    async with home_in(data, seed=3) as home:
        stored = await home.listen(template.id, variant=4)
        for level in ("75%", "75.0 %", "७५ प्रतिशत"):
            assert await home.say(f"आँगन की टंकी {level} भरी है", voice) == stored
        assert await home.stream("अभी 6:30 बजे हैं, और तापमान 19.0 है।", voice)


async def test_it_resumes_after_a_restart_with_its_progress(data):
    async with home_in(data) as home:
        home.gate.clear()
        await home.renderer.prepare_soon(ROOMS, home.voice())
        await until(lambda: home.in_flight == IN_FLIGHT)
        (row,) = await home.rows()
        assert (row.state, row.done, row.total, row.seconds_left, row.size) == ("preparing", 0, 30, None, 0)
        while not (row := (await home.rows())[0]).done:
            home.gate.set()
            home.gate.clear()
            await asyncio.sleep(0.01)
        assert row.done < 30 and row.seconds_left > 0 and row.size > 0 and home.most_in_flight == IN_FLIGHT
        await until(lambda: home.in_flight == IN_FLIGHT)
        assert await home.say("Attention please. Room 1 is free.") == await home.listen(row.id, 0)
    async with home_in(data) as home:
        done = (await home.rows())[0].done
        await home.settle()
        (row,) = await home.rows()
        assert (row.state, row.done) == ("ready", 30) and len(home.made) == 30 - done < 30
    # The sentence that all of them share is stored once.
    wavs = list(data.glob("variants/*/audio/*.wav"))
    assert len(wavs) == 31 and row.size == sum(wav.stat().st_size for wav in wavs)


async def test_a_backup_needs_only_the_text_and_the_chosen_takes(data):
    async with home_in(data) as home:
        template = await home.prepare(ROOMS)
        ordinary = await home.listen(template.id, 6)
        assert not list(data.glob("prepared/**/*.wav"))
        await home.renderer.retake(template.id, 6)
        chosen = await home.listen(template.id, 6)
        assert await home.stream("Attention please. Room 7 is free.") == chosen != ordinary
        assert await home.stream("Attention please. Room 8 is free.") == await home.listen(template.id, 7)
    shutil.rmtree(data / "variants")
    async with home_in(data) as home:
        assert await home.say("Attention please. Room 7 is free.") == chosen
        await home.settle()
        (row,) = await home.rows()
        assert (row.state, row.done, row.chosen) == ("ready", 30, 1)
        assert await home.listen(template.id, 6) == chosen and "Room seven is free." not in home.made


async def test_a_chosen_take_whose_record_is_damaged_is_listed_and_can_be_deleted_alone(data):
    async with home_in(data) as home:
        template = await home.prepare("Room {1..2} is free.")
        await home.renderer.retake(template.id, 1)
        plain = await home.prepare("Room 2 is free.")
    (record,) = data.glob("prepared/templates/*/*.json")
    record.write_text(record.read_text()[:100])
    async with home_in(data) as home:
        (damaged,) = await home.listing.damaged()
        assert damaged.text == plain.text
        await home.renderer.remove(damaged.id)
        assert await home.states() == [("ready", None)] * 2 and not list(
            data.glob("prepared/templates/**/*.wav")
        )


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
    assert len(list(data.glob("variants/*/audio/*.wav"))) == 4


async def test_a_variant_that_fails_stops_no_other_and_is_not_tried_in_a_loop(data):
    async with home_in(data) as home:
        home.failing.add("thirteen")
        with pytest.raises(EngineError, match=r"1 of 30 variants failed, such as “.*Room 13 is free.”"):
            await home.prepare(ROOMS)
        await home.settle()
        home.failing.clear()
        await home.settle()
        assert (await home.rows())[0].done == 29
        await home.renderer.prepare_soon(ROOMS, home.voice())
        await home.settle()
        (row,) = await home.rows()
        assert (row.done, row.problem) == (30, None)


async def test_it_stops_before_the_disk_is_full(data, monkeypatch):
    monkeypatch.setattr(work, "LEAST_FREE_BYTES", 10**18)
    async with home_in(data) as home:
        await home.renderer.prepare_soon(ROOMS, home.voice())
        await home.settle()
        assert "Free some space" in (await home.rows())[0].problem and not home.made
        assert await home.listing.has_trouble()


@pytest.mark.parametrize("by_another_process", [False, True])
async def test_removing_it_ends_its_work_and_leaves_nothing(data, by_another_process):
    async with home_in(data) as home, home_in(data) as other:
        home.gate.clear()
        template = await home.renderer.prepare_soon(ROOMS, home.voice())
        await until(lambda: home.in_flight)
        await (other if by_another_process else home).renderer.remove(template.id)
        home.gate.set()
        await home.settle()
        assert not await home.rows() and not list(data.glob("variants/*")) + list(
            data.glob("prepared/*/*.json")
        )


async def test_two_processes_do_not_both_render_it(data, monkeypatch):
    monkeypatch.setattr(work, "WATCH_SECONDS", 0.01)
    async with home_in(data) as server, home_in(data) as command:
        server.gate.clear()
        await server.renderer.prepare_soon(ROOMS, server.voice())
        await until(lambda: server.in_flight)
        seen = []
        watching = asyncio.create_task(
            command.renderer.prepare(ROOMS, command.voice(), lambda *now: seen.append(now))
        )
        await until(lambda: seen)
        server.gate.set()
        await watching
        assert not command.made and (seen[0], seen[-1]) == ((0, 30), (30, 30))


@pytest.mark.parametrize("text", ["{1..5000}", "{.|!}", "{{ states('sensor.a') }}"])
async def test_a_refused_template_leaves_nothing_behind(data, text):
    async with home_in(data) as home:
        with pytest.raises(RequestError):
            await home.renderer.prepare_soon(text, home.voice())
    assert not (data / "prepared").exists()


async def test_two_templates_are_one_only_if_their_variants_are_the_same_messages(data):
    distinct = ["It is {1..2}.", "It is {1..2}?", "It is {1|2} {3|4}.", "It is {1|2}{3|4}."]
    async with home_in(data) as home:
        for text in (*distinct, "It is { 1..2 }!"):
            await home.prepare(text)
        assert {row.text for row in await home.rows()} == set(distinct)
