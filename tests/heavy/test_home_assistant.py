"""The server as a real Home Assistant core sees it. The large engines run on twins."""

import re
import shutil
from contextlib import ExitStack, suppress

import numpy as np
import psutil
import pytest
import yaml

from tests.support.addon import MANIFEST, mock_supervisor, start_addon
from tests.support.home_assistant import SATELLITE, home_assistant  # noqa: F401
from tests.support.paths import ROOT
from tests.support.server import Server, wait_for
from wyoming_indic_tts.text.lexicon.emotions import EMOTIONS

TEXT = "सामने का दरवाज़ा खुला है। तापमान 24 डिग्री है।"
UNCONVERTED = SATELLITE | {"preferred_format": "wav", "preferred_sample_rate": 24000}
LAST_SENTENCE = "यह आख़िरी वाक्य है, इसके बाद कुछ नहीं।"
BRIEFING = " ".join([*(f"कमरा {n} की बत्ती अभी तक जल रही है।" for n in range(80)), LAST_SENTENCE])


@pytest.fixture
def core(home_assistant):  # noqa: F811
    return home_assistant


@pytest.fixture(scope="module")
def server(tiny_twins, tmp_path_factory):
    with Server(shutil.copytree(tiny_twins, tmp_path_factory.mktemp("data") / "data")) as server:
        yield server.wait_until_ready()


def assert_every_form_is_spoken(core, server, voice):
    server.wait_until_ready(voice)
    start = len(server.log)
    with core.connected(server.port) as entity:
        clips = {
            "mp3": core.speak(entity, TEXT, "hi", voice=voice),
            "streamed": core.stream(entity, TEXT, "hi-IN", voice=voice),
            "wav": core.speak(entity, TEXT, "hi", voice=voice, preferred_format="wav", **SATELLITE),
            "flac": core.speak(entity, TEXT, "hi", voice=voice, preferred_format="flac", **SATELLITE),
        }
    assert server.stood_in(start) == []
    assert (clips["wav"].format, clips["flac"].format) == (("wav", 16000), ("flac", 16000))
    assert clips["mp3"].format[0] == "mp3"
    whole = server.say(TEXT, voice).seconds
    for clip in clips.values():
        # No less than was sent, and not twice: a stream repeats its text. A busy machine adds some silence.
        assert whole - 0.1 < clip.assert_audible().seconds < 1.7 * whole


def test_voices_are_listed_with_their_emotions_and_the_neutral_one_first(core, server):
    with core.connected(server.port) as entity:
        described = core.call("describe", entity=entity)
    assert entity == "tts.wyoming_indic_tts"
    assert described["streaming"]
    assert len(described["pipeline_languages"]) == 23
    assert all(described["pipeline_languages"].values())
    hindi = list(described["voices"]["hi"])
    assert described["voices"]["hi-IN"] == described["voices"]["hi"]
    assert hindi[0] == "hi-mio-female"
    assert set(hindi[1:7]) == {f"hi-mio-female-{emotion}" for emotion in EMOTIONS}
    assert {"hi-mio-male", "hi-omni-female"} < set(hindi)
    assert hindi[-1] == "hi-espeak"


@pytest.mark.parametrize("voice", ["hi-mio-female", "hi-espeak", "hi-omni-female"])
def test_each_engine_speaks_in_every_form(core, server, voice):
    assert_every_form_is_spoken(core, server, voice)


def test_the_litert_back_end_speaks_in_every_form(core, twins_dir):
    with Server(twins_dir, "--mio-backend", "litert") as server:
        assert_every_form_is_spoken(core, server, "hi-mio-female")


@pytest.mark.parametrize("wrong", ["hi-mio-femal", "nobody"])
def test_a_wrong_id_is_said_by_the_default_speaker(core, server, wrong):
    said = server.say(TEXT, "hi-mio-female")
    with core.connected(server.port) as entity:
        clip = core.speak(entity, TEXT, "hi", voice=wrong, **UNCONVERTED)
    assert_ends_with(clip.assert_audible(), said)


def test_words_that_give_no_speech_fail_with_our_reason_and_are_not_cached(core, server):
    with core.connected(server.port) as entity:
        clip = core.speak(entity, f"<think>{TEXT}", "hi", cache=True)
        assert core.cached_clips() == []
    assert clip.status == 500
    assert "can be spoken" in " ".join(clip.complaints)


def test_the_manuals_examples_work_as_printed(core, server):
    blocks = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/home-assistant.md").read_text(), re.DOTALL)
    actions = [action for block in blocks for action in yaml.safe_load(block)["actions"]]
    assert len(actions) >= 5
    core.call("set_state", entity="sensor.outside_temperature", state="31.5")
    for voice in {action["data"]["options"]["voice"] for action in actions}:
        server.wait_until_ready(voice)
    start = len(server.log)
    with core.connected(server.port):
        for action in actions:
            core.call("begin_actions", actions=[action])
            core.finish().assert_audible()
            server.wait_for_log(f"Spoke .* as {action['data']['options']['voice']}", start)
    assert server.stood_in(start) == []


def test_without_models_the_standby_speaks_and_the_add_on_later_clears_its_clip(core, tiny_twins, tmp_path):
    with ExitStack() as stack:
        supervisor = stack.enter_context(mock_supervisor())
        supervisor.core = core.call("rest_api")
        server = stack.enter_context(start_addon(tmp_path, supervisor, standby="espeak", max_wait="off"))
        wait_for(lambda: supervisor.discoveries)
        # The announced host name is the container's, which only the Supervisor's network resolves.
        found = {"uri": f"tcp://127.0.0.1:{server.port}"}
        entity = core.call("add_discovered", config=found, name=MANIFEST["name"])
        try:
            standby = core.speak(entity, TEXT, "hi", True, voice="hi-mio-female", **UNCONVERTED)
            assert entity == "tts.wyoming_indic_tts"
            assert_ends_with(standby.assert_audible(), server.say(TEXT, "hi-espeak"))
            server.wait_for_log(
                r"standby \(eSpeak NG\) speaks in place of hi-mio-female: .*(missing|download)"
            )
            wait_for(core.cached_clips)

            shutil.copytree(tiny_twins, tmp_path, dirs_exist_ok=True)
            wait_for(lambda: supervisor.clears)
            assert core.cached_clips() == []
            real = core.speak(entity, TEXT, "hi", True, voice="hi-mio-female", **UNCONVERTED)
            assert_ends_with(real.assert_audible(), server.say(TEXT, "hi-mio-female"))
        finally:
            core.call("remove", entity=entity)
            core.call("clear_cache")


def assert_ends_with(clip, heard):
    ending = np.trim_zeros(heard.samples)[-12000:]
    np.testing.assert_allclose(np.trim_zeros(clip.samples)[-len(ending) :], ending, atol=1e-3)


def kill_the_worker_in_mid_message(core, server, entity):
    """Again and again, since the phrases of a batch that was lost are each tried once more."""
    start = len(server.log)
    core.begin(entity, BRIEFING, "hi", True, voice="hi-mio-female", **UNCONVERTED)
    core.call("wait_for_first_bytes")

    def has_given_up(engine="indic-mio"):
        for worker in server.workers(engine):
            with suppress(psutil.Error):
                worker.kill()
        return re.search("speaks in place of|Failed on", server.log[start:])

    has_given_up(engine=None)  # the standby's worker too, but only once
    wait_for(has_given_up)
    return core.finish()


def test_after_kill_9_the_standby_finishes_and_the_cached_clip_is_whole(core, twins_dir):
    with Server(twins_dir) as server, core.connected(server.wait_until_ready().port) as entity:
        start = len(server.log)
        played = kill_the_worker_in_mid_message(core, server, entity).assert_audible()
        assert server.stood_in(start) == ["hi-mio-female"]
        (cached,) = wait_for(core.cached_clips)
        assert cached.seconds == played.seconds > 80
        assert_ends_with(cached, server.say(LAST_SENTENCE, "hi-espeak"))
        server.wait_for_log("tts.clear_cache", start)


def test_after_kill_9_without_a_standby_nothing_is_cached(core, twins_dir):
    server = Server(twins_dir, "--standby", "off")
    with server, core.connected(server.wait_until_ready().port) as entity:
        played = kill_the_worker_in_mid_message(core, server, entity)
        assert played.seconds > 0
        assert played.complaints
        assert core.cached_clips() == []
        # The same check does see a clip, once the worker has been replaced.
        server.wait_until_ready(text="फिर से तैयार हैं।")
        core.speak(entity, TEXT, "hi", True, voice="hi-mio-female").assert_audible()
        assert len(wait_for(core.cached_clips)) == 1
