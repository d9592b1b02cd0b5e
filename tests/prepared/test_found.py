"""Speech that was found in Home Assistant's configuration."""

import asyncio
import shutil
import threading

from tests.prepared.home import VOICE, home_in, until
from wyoming_indic_tts.messages import Message
from wyoming_indic_tts.speech.prepared import entries, store
from wyoming_indic_tts.speech.prepared.found import FoundMessage, FoundSentence
from wyoming_indic_tts.speech.prepared.render import IN_FLIGHT
from wyoming_indic_tts.voices.library import Adjustment


def found(source, *texts, rank=0, voice=VOICE, text=None, reason=None):
    sentences = tuple(FoundSentence(each, voice, rank + at) for at, each in enumerate(texts))
    return FoundMessage(source, text or " ".join(texts), voice, sentences, reason)


GAS = found("Gas alarm", "<urgent>Gas is leaking!", "Open the windows.")
TANK = found(
    "Tank",
    *(f"The tank is {level}% full." for level in range(20)),
    rank=10,
    text="The tank is {{ x }}% full.",
)


async def summary(home):
    return [(row.source, row.state, row.ready, row.total) for row in await home.rows("found")]


def is_on_disk(words, folder):
    return any(words.encode() in path.read_bytes() for path in folder.rglob("*") if path.is_file())


async def test_the_most_useful_is_made_first_and_plays_after_a_restart_with_no_models(data):
    why = Message("test.open", "It reads {entity}.", entity=Message("test.inner", "{count} things", count=2))
    async with home_in(data) as home:
        await home.prepared.follow([TANK, GAS, found("News", text="{{ news }}", reason=why)])
        await home.prepared.step()
        first = [message.text for _, message, _ in home.prepared.upkeep.running.values()]
        assert first == [each.text for each in (*GAS.sentences, *TANK.sentences)][:IN_FLIGHT]
        await home.settle()
        assert home.prepared.revision == 0 and not (data / "prepared").exists()
    (data / "models-are-absent").touch()
    async with home_in(data) as home:
        await home.settle()
        assert await summary(home) == [
            ("Tank", "ready", 20, 20),
            ("Gas alarm", "ready", 2, 2),
            ("News", "live", 0, 0),
        ]
        listing = await home.prepared.as_json()
        assert (listing["foundReady"], listing["foundTotal"]) == (22, 22)
        assert listing["found"][2]["reason"].values["entity"].values == {"count": 2}
        assert await home.stream(f"{GAS.text} The tank is 7 percent full")
        mixed = await home.segments(f'Hello. <voice name="{VOICE}">Open the windows.</voice>', "en-mio-male")
        assert [bool(each.audio) for each in mixed] == [False, True]


async def test_it_goes_when_the_configuration_drops_it_and_the_rest_is_not_made_again(data):
    async with home_in(data) as home:
        await home.prepared.follow([TANK, GAS])
        await home.settle()
        home.made.clear()
        await home.prepared.follow([found("Renamed", "Open the windows.", "Leave the house.")])
        await home.settle()
        assert home.made == ["Leave the house."] and len(list(data.rglob("*.wav"))) == 2
        assert await summary(home) == [("Renamed", "ready", 2, 2)] and home.prepared.revision == 0


async def test_another_take_stays_and_is_backed_up(data):
    async with home_in(data) as home:
        await home.prepared.follow([GAS])
        await home.settle()
        (row,) = await home.rows("found")
        ordinary = await home.listen(row.id, 1)
        await home.retake(row.id, 1)
        chosen = await home.listen(row.id, 1)
        assert chosen != ordinary and home.prepared.revision > 0
        await home.prepared.follow([])
    assert not is_on_disk("leaking", data / "prepared")
    shutil.rmtree(data / "variants")
    async with home_in(data) as home:
        await home.prepared.follow([GAS])
        assert await home.say("Open the windows.") == chosen
        await home.prepared.remove((await home.rows())[0].id)
        await home.settle()
        assert await home.say("Open the windows.") == ordinary and not list(data.glob("prepared/audio/*"))


async def test_nothing_that_may_be_secret_is_stored(data):
    async with home_in(data) as home:
        await home.prepared.follow(
            [found("Gate", "Welcome home.", "Press 917364."), found("Wifi", "The password is mango.")]
        )
        await home.settle()
        assert (
            home.made == ["Welcome home."]
            and not is_on_disk("917364", data)
            and not is_on_disk("mango", data)
        )
        assert [(row.state, row.reason.code) for row in await home.rows("found")] == [
            ("ready", "prepared.secret"),
            ("live", "prepared.secret"),
        ]


async def test_the_least_useful_is_left_out_at_the_bounds_and_is_not_made_over_and_over(data, monkeypatch):
    monkeypatch.setattr(entries, "MOST_FOUND_SENTENCES", 16)
    async with home_in(data) as home:
        await home.prepared.follow([TANK, GAS])
        assert await summary(home) == [("Tank", "preparing", 0, 14), ("Gas alarm", "preparing", 0, 2)]
        monkeypatch.setattr(store, "MOST_FOUND_BYTES", 5 * 4800)
        await home.settle()
        home.made.clear()
        await home.prepared.follow([TANK, GAS, found("Door", "Come in.", rank=5)])
        await home.settle()
        assert home.made == ["Come in."] and len(list(data.rglob("*.wav"))) == 5
        assert [(row.ready, row.total, bool(row.reason)) for row in await home.rows("found")] == [
            (2, 2, True),
            (2, 2, False),
            (1, 1, False),
        ]


async def test_no_auto_prepare_drops_it(data):
    async with home_in(data) as home:
        await home.prepared.follow([GAS])
        await home.settle()
    async with home_in(data, auto_prepare=False) as home:
        await home.settle()
        assert not await summary(home) and not list(data.rglob("*.wav"))
        await home.prepared.follow([GAS])
        assert not await summary(home)


async def test_it_follows_a_preset_and_outlasts_a_lost_index(data):
    async with home_in(data) as home:
        await home.prepared.follow([found("Hall", "Come in.", voice="en-mio-hall")])
        assert await summary(home) == [("Hall", "live", 0, 0)]
        home.announcer.catalog.library.add_preset("Hall", "en", "mio-male", Adjustment(rate=0.5))
        await home.settle()
        (data / "variants/index.db").write_bytes(b"?" * 5000)
        await home.settle()
        (row,) = await home.rows("found")
        assert await home.listen(row.id, 0) == await home.say("Come in.", "en-mio-hall")


async def test_a_line_in_home_assistants_language_is_a_template_that_is_backed_up(data):
    async with home_in(data) as home:
        entry_id = await home.add(TANK)
    shutil.rmtree(data / "variants")
    async with home_in(data) as home:
        await home.settle()
        assert [(row.text, row.done) for row in await home.rows()] == [(TANK.text, 20)]
        assert await home.add(found("", "The tank is 50% full.", text=TANK.text)) == entry_id
        await home.settle()
        assert await home.say("The tank is 50% full.") and len(list(data.rglob("*.wav"))) == 1


async def test_a_sentence_in_a_span_is_made_in_the_spans_voice(data):
    text = '<happy><voice name="mio-male">Take your pill.</voice></happy>'
    async with home_in(data) as home:
        await home.prepared.follow([found("Pill", text), FoundMessage("Refused", "", "", ())])
        await home.settle()
        assert await home.say(text) == await home.say("<happy>Take your pill.", "en-mio-male")
        assert await summary(home) == [("Pill", "ready", 1, 1), ("Refused", "live", 0, 0)]


async def test_an_alarm_is_made_while_the_rest_of_a_new_home_is_still_being_checked(data, monkeypatch):
    monkeypatch.setattr(entries, "STORED_FIRST", 2)
    async with home_in(data) as home:
        read, has_reached, may_go_on = home.prepared.readings.read, threading.Event(), threading.Event()

        def slowly(text, voice):
            if "tank" in text:
                has_reached.set()
                may_go_on.wait()
            return read(text, voice)

        home.prepared.readings.read = slowly
        following = asyncio.create_task(home.prepared.follow([TANK, GAS]))
        try:
            await until(has_reached.is_set)
            await home.settle()
            assert await home.say(GAS.text)
        finally:
            may_go_on.set()
        await following
        assert await summary(home) == [("Tank", "preparing", 0, 20), ("Gas alarm", "ready", 2, 2)]
