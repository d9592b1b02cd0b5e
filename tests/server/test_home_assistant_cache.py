"""When Home Assistant's cache is cleared, and when it is left alone."""

import asyncio
import json
import time

import pytest

from tests.support.addon import CLEAR_CACHE, ENTRY_POINT, addon_environment, mock_supervisor
from tests.support.scripted import ScriptedServer
from tests.support.scripted_engine import ScriptedMio
from tests.support.server import wait_for
from wyoming_indic_tts.settings import Settings
from wyoming_indic_tts.speech import home_assistant_cache
from wyoming_indic_tts.speech.home_assistant_cache import EVERY_VOICE, HomeAssistantCache, Influence
from wyoming_indic_tts.voices.catalog import Voice

FEMALE = Voice("hi-mio-female", "Female", "hi", ScriptedMio(Settings()).speakers()[0], None)
SEVERAL_ROUNDS = 1


def test_late_phrases_are_rendered_when_idle_and_the_cache_is_cleared_once(tmp_path):
    texts = [f"Late gate {word}" for word in ("first", "second", "third")]
    with mock_supervisor() as supervisor:
        env = addon_environment(tmp_path, supervisor, standby="espeak", max_wait=0.3)
        with ScriptedServer(tmp_path, command=ENTRY_POINT, **env) as server:
            for text in texts[:2]:
                assert server.say(text).is_audible
            time.sleep(SEVERAL_ROUNDS)
            assert len(server.stood_in()) == 2 and supervisor.bodies(CLEAR_CACHE) == []
        # A restart forgets neither the phrases nor the clips.
        with ScriptedServer(tmp_path, command=ENTRY_POINT, **env) as server:
            server.open_gate()
            wait_for(lambda: supervisor.bodies(CLEAR_CACHE))
            assert server.texts("end") == texts[:2]
            assert server.say(texts[0]).is_audible and server.stood_in() == []
            server.begin_test().say(texts[2])
            assert server.stood_in() == ["en-mio-female"]
            server.open_gate()
            server.wait_for_engine(texts[2], "end")
            time.sleep(SEVERAL_ROUNDS)
            assert len(supervisor.bodies(CLEAR_CACHE)) == 1
            (tmp_path / "pronunciations.txt").write_text("gate = gait\n")
            wait_for(lambda: len(supervisor.bodies(CLEAR_CACHE)) == 2)


def test_a_clip_that_only_the_page_got_asks_for_no_clearing(tmp_path):
    (tmp_path / "models-are-absent").touch()
    with ScriptedServer(tmp_path, "--web-uri", "http://127.0.0.1:0") as server:
        server.call_page("api/speech", text="Only tried", voice="en-mio-female")
        assert server.stood_in() == ["en-mio-female"]
        (tmp_path / "models-are-absent").unlink()
        (tmp_path / "pronunciations.txt").write_text("gate = gait\n")
        wait_for(lambda: server.workers("indic-mio"))
        time.sleep(SEVERAL_ROUNDS)
        assert "clear_cache" not in server.log


def test_a_clip_in_a_script_that_the_voice_cannot_read_asks_for_no_clearing(tmp_path):
    with ScriptedServer(tmp_path) as server:
        assert server.say("দরজা খোলা আছে।").is_audible
        server.wait_for_log("speaks in place of en-mio-female: .* cannot read the Bengali script")
        time.sleep(SEVERAL_ROUNDS)
        assert "clear_cache" not in server.log


def test_a_clip_with_seconds_of_filling_is_outdated_once_its_speech_is_cached(tmp_path):
    with ScriptedServer(tmp_path, limits={"speech.maintenance.MOST_FILLED_SECONDS": 0.3}) as server:
        with server.client() as client:
            client.ask_in_stream("Quick. Slow gate.")
            heard = client.listen_for_speech()
            while heard.seconds < 1.5:
                client.listen("audio-chunk", heard)
            server.open_gate()
            client.listen("synthesize-stopped")
        server.wait_for_log(r"a slow clip holds silence.*tts.clear_cache")


class Clears(list):
    async def __call__(self):
        self.append(True)


def settled(cache):
    asyncio.run(cache.settle(cache.outdated))
    return cache


@pytest.fixture
def path(tmp_path):
    return tmp_path / "home-assistant.json"


def test_the_hour_between_clears_holds_across_a_restart_and_then_ends(path, monkeypatch):
    clears = Clears()
    for _ in range(3):
        cache = HomeAssistantCache(path, clears)
        cache.note_outdated(FEMALE.id, "the standby spoke")
        settled(cache)
    assert len(clears) == 1
    monkeypatch.setattr(home_assistant_cache, "SECONDS_BETWEEN_CLEARS", 0)
    assert settled(HomeAssistantCache(path, clears)).outdated == [] and len(clears) == 2


def test_a_change_counts_only_if_a_clip_that_it_shapes_went_out(path):
    cache = HomeAssistantCache(path, None)
    scopes = {"the seed": EVERY_VOICE, "OmniVoice's settings": "omnivoice", "the voice": "mio-female"}
    for state in "ab":
        cache.compare({what: Influence(state, scope) for what, scope in scopes.items()})
    assert cache.outdated == []
    cache.note_clip(FEMALE)
    cache.compare({"the seed": Influence("c", EVERY_VOICE)})
    assert [clip.why for clip in cache.outdated] == ["the seed changed", "the voice is gone"]


def test_advice_stays_across_a_restart_until_it_is_followed(path):
    cache = HomeAssistantCache(path, None)
    cache.note_outdated(FEMALE.id, "the standby spoke")
    settled(cache)
    restarted = HomeAssistantCache(path, None)
    assert "the standby spoke" in restarted.advice
    restarted.note_cleared()
    assert HomeAssistantCache(path, None).advice is None


def test_what_the_first_release_still_owed_is_kept(path):
    path.write_text(json.dumps({"version": 1, "sounds": {}, "owed": {FEMALE.id: "the standby spoke"}}))
    assert "the standby spoke" in settled(HomeAssistantCache(path, None)).advice


@pytest.mark.parametrize("content", ["", "[]", '{"version": 2}', '{"version": 2, "influences": 7}'])
def test_a_damaged_record_reads_as_empty(path, content):
    path.write_text(content)
    assert HomeAssistantCache(path, None).outdated == []


def test_a_clip_that_goes_out_while_the_cache_is_being_cleared_is_not_forgotten(path):
    async def clear():
        cache.note_clip(FEMALE)
        cache.note_outdated(FEMALE.id, "the standby spoke")

    cache = HomeAssistantCache(path, clear)
    cache.note_clip(FEMALE)
    cache.note_outdated(FEMALE.id, "the standby spoke")
    cache.note_outdated(FEMALE.id, "the seed changed", by_user=True)
    assert [clip.why for clip in settled(cache).outdated] == ["the standby spoke"]
    assert cache.heard_voices == {FEMALE.id}
