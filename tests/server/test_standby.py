"""A default voice that is gone, alarms, and a plainer speaker of the same engine."""

import json

import pytest

from tests.support.scripted import ScriptedServer
from tests.support.server import Server, run_command, wait_for
from wyoming_indic_tts.engines.indic_mio.sources import REFERENCE_ENCODER


@pytest.mark.heavy
def test_a_server_whose_default_voice_is_gone_speaks_even_without_a_standby_and_its_page_says_so(tmp_path):
    options = ("--voice", "ta-mio-paati", "--standby", "off", "--web-uri", "http://127.0.0.1:0")
    with ScriptedServer(tmp_path, *options) as server:
        assert server.say("கதவு 2").pcm == server.say("கதவு 2", "ta-mio-female").pcm
        assert server.say("Your OTP is 482913.", "en-mio-mal").is_audible
        status = json.loads(server.call_page("api/status"))
    (gone,), (mistyped,) = status["problems"], status["unknown_voices"]
    assert "'ta-mio-paati'" in gone["logged"]
    assert mistyped["id"] == "en-mio-mal" and "en-mio-male" in mistyped["reason"]["logged"]
    assert "Traceback" not in server.log


def test_a_wrong_voice_is_an_error_on_the_command_line(tmp_path):
    said = run_command(tmp_path, "say", "नमस्ते", "--voice", "hi-mio-femal", "-o", tmp_path / "out.wav")
    assert said.returncode == 2 and "hi-mio-female" in said.stderr


def test_an_urgent_message_does_not_wait_for_a_slow_voice_and_has_it_next_time(server):
    alarm = "Gas near the gate. Leave now."
    assert server.say(f"<urgent>{alarm}").pcm == server.say(alarm, "en-espeak").pcm
    server.wait_for_new_log("standby .* too slow for an urgent message")
    server.open_gate()
    wait_for(lambda: {"Gas near the gate.", "Leave now."} <= set(server.texts("end")))
    server.wait_for_new_log(r"\(the standby spoke\)")
    start = len(server.log)
    assert server.say(f"<urgent>{alarm}").pcm == server.say(alarm).pcm
    assert server.stood_in(start) == []


@pytest.mark.heavy
def test_until_the_female_voice_can_be_learnt_the_base_voice_is_its_standby(twins_dir):
    (twins_dir / "models" / REFERENCE_ENCODER.repository.name / REFERENCE_ENCODER.name).unlink()
    with Server(twins_dir, "--engine", "indic-mio") as server:
        server.wait_until_ready("hi-mio-base")
        start = len(server.log)
        heard = server.say("दरवाज़ा खुला है।", "hi-mio-female")
        server.wait_for_log(r"standby \(Untuned Indic-Mio\) speaks in place of hi-mio-female", start)
        assert heard.pcm == server.say("दरवाज़ा खुला है।", "hi-mio-base").pcm
        server.wait_for_log("as hi-mio-base: .* cache hits 0 of 1", start)
