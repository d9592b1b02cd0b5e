"""The connection, and following a home through it, against the fake Home Assistant."""

import asyncio
import logging
import socket
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from tests.home_assistant.homes import catalog_in, texts
from tests.support.home_assistant_fake import OURS, FakeHomeAssistant, speak
from wyoming_indic_tts.errors import RequestError
from wyoming_indic_tts.home_assistant import HomeAssistant, client
from wyoming_indic_tts.home_assistant.connection import socket_url
from wyoming_indic_tts.settings import Settings


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    for name in ("FIRST_RETRY_SECONDS", "LONGEST_RETRY_SECONDS", "POLL_SECONDS", "SETTLE_SECONDS"):
        monkeypatch.setattr(client, name, 0.02)


@pytest.fixture
def fake():
    with FakeHomeAssistant() as home:
        yield home


class Announcer:
    """Keeps each set of messages that it is told to follow."""

    def __init__(self, folder, **settings):
        self.settings = Settings(data_dir=folder, **settings)
        self.catalog = catalog_in(folder)
        self.on_end, self.followed, self.prepared = [], [], self

    async def follow(self, messages):
        self.followed.append(messages)

    @property
    def found(self):
        return texts(*self.followed[-1]) if self.followed else None

    def hear(self, text, may_be_secret=False, is_wyoming=True):
        voices = SimpleNamespace(follows_text=False)
        reader = SimpleNamespace(text_without_asides=text, may_be_secret=may_be_secret, voices=voices)
        options, voice = SimpleNamespace(is_wyoming=is_wyoming), self.catalog.find("en-mio-male")
        for callback in self.on_end:
            callback(SimpleNamespace(reader=reader, options=options, voice=voice))


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.005)


@asynccontextmanager
async def running(url, token, folder, **settings):
    announcer = Announcer(folder, **settings)
    home = HomeAssistant(url, token, announcer)
    task = asyncio.create_task(home.run())
    try:
        await until(lambda: home.status()["state"] != "connecting" and (announcer.on_end or settings))
        yield home, announcer
        assert not task.done()
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)


def asked(fake, command):
    return sum(each["type"] == command for each in fake.commands)


@pytest.mark.parametrize("ending", ["", "/", "/api", "/api/websocket", "/websocket", " "])
def test_any_of_its_addresses_will_do(ending):
    assert socket_url(f"http://127.0.0.1:8123/core{ending}") == "http://127.0.0.1:8123/core/api/websocket"


async def test_each_fault_has_its_status_and_none_shows_the_token(fake, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        async with TestServer(web.Application()) as stranger:
            for url, token, state, code in [
                (f"127.0.0.1:{fake.port}", fake.token, "unreachable", "home.bad-address"),
                (
                    f"http://me:{fake.token}@127.0.0.1:{fake.port}",
                    fake.token,
                    "unreachable",
                    "home.bad-address",
                ),
                ("http://127.0.0.1:99999", fake.token, "unreachable", "home.bad-address"),
                (
                    f"http://127.0.0.1:{closed.getsockname()[1]}",
                    fake.token,
                    "unreachable",
                    "home.unreachable",
                ),
                (f"http://127.0.0.1:{stranger.port}", fake.token, "unreachable", "home.not-home-assistant"),
                (f"https://127.0.0.1:{fake.port}", fake.token, "unreachable", "home.not-secure"),
                (fake.url, None, "refused", "home.no-token"),
                (fake.url, "a-revoked-token", "refused", "home.wrong-token"),
                (fake.url, fake.guest_token, "not-admin", "home.not-admin"),
            ]:
                async with running(url, token, tmp_path) as (home, announcer):
                    status = home.status()
                    assert (status["state"], status["detail"].code) == (state, code)
                    with pytest.raises(ConnectionError) as error:
                        await home.clear_cache()
                    assert not token or token not in f"{status} {caplog.text} {error.value}"
                    assert (home.is_connected, home.has_other_tts, announcer.followed) == (False, True, [])


async def test_it_follows_edits_and_only_ever_clears_the_cache(fake, tmp_path):
    fake.automate("Door", {"action": "script.say", "data": {"text": "Someone is here."}})
    fake.script("say", speak("{{ text }}"))
    async with running(fake.url, fake.token, tmp_path) as (home, announcer):
        await until(lambda: announcer.found == ["Someone is here."])
        fake.automate("Door", {"action": "script.say", "data": {"text": "A guest has come."}})
        await until(lambda: announcer.found == ["A guest has come."])
        fake.script("say", speak("Listen. {{ text }}"))
        await until(lambda: announcer.found == ["Listen.", "A guest has come."])
        fake.add_assistant("Ghar", "ta", "ta-mio-male")
        await until(lambda: len(announcer.found) > 5)
        assert (home.languages, home.time_zone) == (("ta", "hi", "en"), "Asia/Kolkata")
        await home.clear_cache()
    assert [(each["domain"], each["service"]) for each in fake.commands if "service" in each] == [
        ("tts", "clear_cache")
    ]


async def test_nothing_is_dropped_while_it_is_away_or_starting(fake, tmp_path):
    fake.automate("Door", speak("Someone is here."))
    async with running(fake.url, fake.token, tmp_path) as (home, announcer):
        await until(lambda: announcer.found)
        fake.__exit__()
        await until(lambda: home.status()["state"] == "unreachable")
        fake.config["state"] = "STARTING"
        del fake.states["automation.door"]
        fake.__enter__()
        await until(lambda: home.is_connected)
        fake.set_state("automation.door", "on")
        fake.configs["automation.door"]["actions"].append(speak("Please come."))
        fake.config["state"] = "RUNNING"
        fake.fire("homeassistant_started")
        await until(lambda: len(announcer.followed) > 1)
    assert [texts(*each) for each in announcer.followed] == [
        ["Someone is here."],
        ["Someone is here.", "Please come."],
    ]


async def test_a_sensor_that_has_no_value_yet_after_a_restart_keeps_its_sentences(fake, tmp_path):
    fake.automate("Heat", speak("{{ states('sensor.heat') }} degrees."))
    for state in ("25", "unavailable"):
        fake.set_state("sensor.heat", state, unit_of_measurement="°C")
        async with running(fake.url, fake.token, tmp_path) as (_, announcer):
            await until(lambda found=announcer.followed: found)
        assert announcer.found[:2] == ["25 degrees.", "26 degrees."]


async def test_an_unchanged_home_is_not_read_again(fake, tmp_path):
    fake.automate("Door", speak("Someone is here."))
    async with running(fake.url, fake.token, tmp_path) as (_, announcer):
        await until(lambda: asked(fake, "assist_pipeline/pipeline/list") > 5)
        assert asked(fake, "get_states") == 1
        fake.register("sensor.new")
        await until(lambda: asked(fake, "get_config") >= 4)
    assert (asked(fake, "automation/config"), len(announcer.followed)) == (1, 1)


async def test_a_satellite_that_is_given_another_assistant(fake, tmp_path):
    fake.add_assistant("One", "xx", "en-mio-female")
    fake.add_assistant("Two", "xx", "en-mio-male")
    fake.register("assist_satellite.hall", device_id="d")
    fake.register("select.hall", device_id="d", unique_id="mac-pipeline")
    fake.set_state("select.hall", "preferred")
    step = {"action": "assist_satellite.announce", "target": {"device_id": "d"}, "data": {"message": "Tea."}}
    fake.automate("Tea", step)
    async with running(fake.url, fake.token, tmp_path) as (_, announcer):
        await until(lambda: announcer.followed)
        fake.set_state("select.hall", "Two")
        await until(lambda: len(announcer.followed) == 2)
    assert [each[0].voice_id for each in announcer.followed] == ["en-mio-female", "en-mio-male"]


async def test_without_auto_prepare_it_clears_and_reads_no_configuration(fake, tmp_path):
    fake.automate("Door", speak("Someone is here."))
    async with running(fake.url, fake.token, tmp_path, auto_prepare=False) as (home, announcer):
        await home.clear_cache()
        assert (fake.clears, announcer.followed, announcer.on_end, home.has_other_tts) == (1, [], [], False)
    assert asked(fake, "automation/config") + asked(fake, "get_states") == 0


@pytest.mark.parametrize(
    ("use", "is_in_use"),
    [
        (lambda fake: None, False),
        (lambda fake: fake.set_state("tts.google", (datetime.now(UTC) - timedelta(90)).isoformat()), False),
        (lambda fake: fake.set_state("tts.google", datetime.now(UTC).isoformat()), True),
        (lambda fake: fake.add_assistant("Other", "en", engine="tts.google"), True),
        (lambda fake: fake.automate("Other", speak("Hello.", engine="tts.google")), True),
        (lambda fake: fake.automate("Old", {"service": "tts.google_translate_say"}), True),
    ],
)
async def test_another_engine_counts_only_when_it_is_used(fake, tmp_path, use, is_in_use):
    fake.add_engine("tts.google")
    use(fake)
    async with running(fake.url, fake.token, tmp_path) as (home, _):
        assert home.has_other_tts is is_in_use


async def test_our_entity_is_known_by_its_program_and_not_by_its_id(fake, tmp_path):
    fake.registry[0]["original_name"] = "piper"
    fake.automate("Door", speak("By Piper."), speak("By us.", engine="tts.awaaz"))
    async with running(fake.url, fake.token, tmp_path) as (home, announcer):
        assert home.status()["detail"].code == "home.not-added"
        fake.add_engine("tts.awaaz", "wyoming", "wyoming-indic-tts")
        await until(lambda: announcer.found == ["By us."])
        assert (home.status()["detail"], home.has_other_tts, OURS in fake.states) == (None, True, True)


async def test_a_typed_line(fake, tmp_path):
    fake.set_state("input_select.meal", "lunch", options=["lunch", "dinner"])
    home = HomeAssistant(fake.url, fake.token, Announcer(tmp_path))
    message = await home.expand("Time for {{ states('input_select.meal') }}.", "en-mio-male")
    assert (texts(message), message.voice_id) == (["Time for lunch.", "Time for dinner."], "en-mio-male")
    for line, code in [("{{ oops", "home.syntax"), ("{{ states('sensor.none') }}", "home.nothing-known")]:
        with pytest.raises(RequestError) as error:
            await home.expand(line)
        assert error.value.args[0].code == code
    for url, token, code in [(None, None, "home.needs-connection"), (fake.url, "old", "home.wrong-token")]:
        with pytest.raises(RequestError) as error:
            await HomeAssistant(url, token, Announcer(tmp_path)).expand("{{ 1 }}")
        assert error.value.args[0].code == code


async def test_two_messages_that_differ_in_a_number_are_learnt_and_outlive_a_restart(tmp_path):
    async with running(None, None, tmp_path) as (_, announcer):
        for number in (40, 55):
            announcer.hear(f"The locker opens with {number}.", may_be_secret=True)
            announcer.hear(f"Typed on the page {number} times.", is_wyoming=False)
            announcer.hear(f"The bus is at 9:{number}.")
            announcer.hear(f"Tank 2 is {number}% full.")
        announcer.hear("Said once: 7 apples.")
        await until(lambda: announcer.found)
    assert announcer.found[:3] == ["Tank 2 is 55% full.", "Tank 2 is 56% full.", "Tank 2 is 54% full."]
    assert set(announcer.found) == {f"Tank 2 is {number}% full." for number in range(101)}
    async with running(None, None, tmp_path) as (_, restarted):
        await until(lambda: restarted.found)
    assert restarted.found == announcer.found


@pytest.mark.parametrize("content", ["", "[]", '{"version": 1, "patterns": [{"voice": 1}]}'])
async def test_a_damaged_file_of_patterns_is_learnt_again(tmp_path, content):
    (tmp_path / "variants").mkdir()
    (tmp_path / "variants/learnt.json").write_text(content)
    async with running(None, None, tmp_path) as (_, announcer):
        announcer.hear("5 cups.")
        announcer.hear("6 cups.")
        await until(lambda: announcer.found)
    assert "7 cups." in announcer.found
