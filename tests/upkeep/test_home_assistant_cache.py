"""When Home Assistant's cache is cleared, and when it is left alone."""

import json

import pytest

from tests.support.addon import ENTRY_POINT, addon_environment, mock_supervisor
from tests.support.scripted import ScriptedServer
from tests.support.server import wait_for
from wyoming_indic_tts.speech.upkeep import home_assistant_cache

SECRET = "Your OTP is 482913."


async def stand_in(server, *texts):
    """Have the standby say these, and then let the voice be ready."""
    absent = server.announcer.settings.data_dir / "models-are-absent"
    absent.touch()
    for text in texts:
        assert (await server.say(text)).standby_reason
    absent.unlink()


@pytest.mark.heavy
def test_the_add_on_clears_once_the_late_phrases_are_rendered(tmp_path):
    texts = [f"Late gate {word}" for word in ("first", "second", "third")]
    limits = {"speech.upkeep.home_assistant_cache.SECONDS_BETWEEN_CLEARS": 0}
    with mock_supervisor() as supervisor:
        env = addon_environment(tmp_path, supervisor, standby="espeak", max_wait=0.3)
        with ScriptedServer(tmp_path, command=ENTRY_POINT, **env) as server:
            for text in texts[:2]:
                assert server.say(text).is_audible
            assert len(server.stood_in()) == 2
        # A restart forgets neither the phrases nor the clips.
        with ScriptedServer(tmp_path, command=ENTRY_POINT, limits=limits, **env) as server:
            server.wait_for_engine(texts[0])
            assert supervisor.clears == 0
            server.open_gate()
            wait_for(lambda: supervisor.clears)
            server.wait_for_engine(texts[1], "end")
            before = supervisor.clears
            server.begin_test().say(texts[2])
            assert server.stood_in() == ["en-mio-female"]
            server.open_gate()
            wait_for(lambda: supervisor.clears > before)


async def test_every_stand_in_is_cleared_as_soon_as_its_own_replacement_exists(start, connection):
    async with start(connection) as server:
        for count, text in enumerate(["The door is open.", "The tank is full."]):
            await stand_in(server, text)
            await server.cache.check()
            assert connection.clears == count
            await server.round()
            assert connection.clears == count + 1
        await server.round()
        assert connection.clears == 2


@pytest.mark.heavy
async def test_a_phrase_that_still_waits_does_not_hold_up_the_clearing_for_another(
    start, connection, tmp_path
):
    async with start(connection) as server:
        await stand_in(server, "The door is open.")
        await server.upkeep.late_phrases.render()
        await stand_in(server, "The tank is full.")
        await server.cache.check()
        assert connection.clears == 1


@pytest.mark.heavy
async def test_beside_another_engine_an_hour_passes_between_clears_even_across_a_restart(
    start, connection, monkeypatch
):
    connection.has_other_tts = True
    async with start(connection) as server:
        for text in ("The door is open.", "The tank is full."):
            await stand_in(server, text)
            await server.round()
    async with start(connection) as server:
        assert connection.clears == 1
        monkeypatch.setattr(home_assistant_cache, "SECONDS_BETWEEN_SHARED_CLEARS", 0)
        await server.cache.check()
        assert connection.clears == 2


async def test_a_secret_is_cleared_once_it_is_stored_whatever_the_hour(
    start, connection, monkeypatch, tmp_path
):
    connection.has_other_tts = True
    async with start(connection) as server:
        server.cache.note_cleared()
        await server.say("The washing machine shows E21.", "en-espeak")
        await server.round()
        monkeypatch.setattr(home_assistant_cache, "STORING_SECONDS", 3600)
        await server.say(SECRET, "en-espeak")
        await server.round()
        assert connection.clears == 0
        connection.is_up = False
    monkeypatch.setattr(home_assistant_cache, "STORING_SECONDS", 0)
    async with start(connection) as server:
        assert "a secret" in server.cache.advice
        connection.is_up = True
        await server.cache.check()
        assert connection.clears == 1 and server.cache.advice is None


async def test_a_clip_that_is_not_stored_yet_outlives_a_clearing_for_something_else(
    start, connection, monkeypatch, tmp_path
):
    async with start(connection) as server:
        monkeypatch.setattr(home_assistant_cache, "STORING_SECONDS", 3600)
        await server.say(SECRET, "en-espeak")
        (tmp_path / "pronunciations.txt").write_text("gate = gait\n")
        await server.cache.check()
        assert connection.clears == 1
        monkeypatch.setattr(home_assistant_cache, "STORING_SECONDS", 0)
        await server.cache.check()
        assert connection.clears == 2


async def test_a_clip_that_goes_out_while_the_cache_is_being_cleared_is_not_forgotten(start, connection):
    async with start(connection) as server:
        await server.say(SECRET, "en-espeak")
        connection.meanwhile = lambda: server.say(SECRET, "en-espeak")
        await server.cache.check()
        connection.meanwhile = None
        for _ in range(2):
            await server.cache.check()
        assert connection.clears == 2


async def test_clips_that_home_assistant_never_got_or_that_cannot_be_bettered_ask_for_nothing(
    start, tmp_path
):
    async with start() as server:
        (tmp_path / "models-are-absent").touch()
        assert (await server.announcer.render("Only tried.", server.announcer.catalog.find())).standby_reason
        (tmp_path / "models-are-absent").unlink()
        (tmp_path / "pronunciations.txt").write_text("gate = gait\n")
        await server.round()
        assert (await server.say("দরজা খোলা আছে।", "en-mio-female")).standby_reason
        await server.round()
        assert server.cache.advice is None


async def test_a_setting_counts_only_if_a_clip_that_it_shapes_went_out(start):
    async with start() as server:
        await server.say("Hello.", "en-espeak")
    async with start(mio_precision="fp32") as server:
        assert server.cache.advice is None
    async with start(mio_precision="fp32", seed=1) as server:
        assert "the seed changed" in server.cache.advice


async def test_advice_stays_across_a_restart_until_it_is_followed(start):
    async with start() as server:
        await server.say(SECRET, "en-espeak")
        await server.cache.check()
    async with start() as server:
        assert "tts.clear_cache" in server.cache.advice
        server.cache.note_cleared()
    async with start() as server:
        assert server.cache.advice is None


@pytest.mark.heavy
def test_a_clip_with_seconds_of_filling_is_outdated_once_its_speech_is_cached(tmp_path):
    limits = {"speech.upkeep.home_assistant_cache.MOST_FILLED_SECONDS": 0.3}
    with ScriptedServer(tmp_path, limits=limits) as server:
        with server.client() as client:
            client.ask_in_stream("Quick. Slow gate.")
            heard = client.listen_for_speech()
            while heard.seconds < 1.5:
                client.listen("audio-chunk", heard)
            server.open_gate()
            client.listen("synthesize-stopped")
        server.wait_for_log(r"a slow clip holds silence.*tts.clear_cache")


@pytest.mark.parametrize(
    "content", ["", "[]", '{"version": 3, "fingerprints": 7}', json.dumps({"version": 2, "heard": {}})]
)
async def test_notes_that_are_damaged_or_older_cost_one_clearing(start, connection, tmp_path, content):
    (tmp_path / "built").mkdir()
    (tmp_path / "built/home-assistant.json").write_text(content)
    for _ in range(2):
        async with start(connection):
            assert connection.clears == 1
