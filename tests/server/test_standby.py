"""Wrong voices, alarms and secrets."""

import json

import pytest

from tests.support.scripted import ScriptedServer
from tests.support.server import Server, run_command, wait_for
from wyoming_indic_tts.engines.indic_mio.sources import REFERENCE_ENCODER


@pytest.mark.parametrize(
    ("wrong", "named"),
    [
        ("hi-mio-femal", "hi-mio-female"),
        ("hi-mio-male-hapy", "hi-mio-male-happy"),
        ("hi-piper-pratham", "--engine piper"),
    ],
)
def test_the_standby_speaks_for_a_mistyped_voice_and_the_log_says_what_was_meant(server, wrong, named):
    assert server.say("दरवाज़ा 2 खुला है।", wrong).pcm == server.say("दरवाज़ा 2 खुला है।", "hi-espeak").pcm
    server.wait_for_new_log(f"speaks in place of {wrong}: No voice is called '{wrong}'.*{named}")


def test_a_wrong_id_cannot_write_a_line_of_the_log(server):
    assert server.say("Still said", "en-mio-x\nERROR made up").is_audible
    server.wait_for_new_log("Spoke 10 characters")
    assert "\nERROR made up" not in server.log


def test_a_server_whose_default_voice_is_gone_starts_and_its_page_says_so(tmp_path):
    with ScriptedServer(tmp_path, "--voice", "ta-mio-paati", "--web-uri", "http://127.0.0.1:0") as server:
        assert server.say("கதவு 2").pcm == server.say("கதவு 2", "ta-espeak").pcm
        assert server.say("Your OTP is 482913.", "en-mio-mal").is_audible
        assert server.say("Others still speak", "en-mio-male").is_audible
        assert server.stood_in() == ["ta-mio-paati", "en-mio-mal"]
        gone, mistyped = json.loads(server.call_page("api/status"))["problems"]
    assert "'ta-mio-paati'" in gone and "'en-mio-mal'" in mistyped and "en-mio-male" in mistyped
    assert "Traceback" not in server.log


def test_a_wrong_voice_stays_an_error_without_a_standby_and_on_the_command_line(tmp_path):
    with ScriptedServer(tmp_path, "--standby", "off", "--voice", "nonsense") as server:
        assert "hi-mio-female" in server.say("नमस्ते", "hi-mio-femal").error
        assert "nonsense" in server.say("नमस्ते").error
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


def test_until_the_female_voice_can_be_learnt_the_base_voice_is_its_standby(twins_dir):
    (twins_dir / "models" / REFERENCE_ENCODER.repository.name / REFERENCE_ENCODER.name).unlink()
    with Server(twins_dir, "--engine", "indic-mio") as server:
        server.wait_until_ready("hi-mio-base")
        start = len(server.log)
        heard = server.say("दरवाज़ा खुला है।", "hi-mio-female")
        server.wait_for_log(r"standby \(Untuned Indic-Mio\) speaks in place of hi-mio-female", start)
        assert heard.pcm == server.say("दरवाज़ा खुला है।", "hi-mio-base").pcm
        server.wait_for_log("as hi-mio-base: .* cache hits 0 of 1", start)


def test_a_phrase_with_a_code_is_never_stored_or_listed(tmp_path):
    with ScriptedServer(tmp_path, "--max-wait", "5") as server:
        server.wait_until_ready(text="Ready")
        server.wait_until_cached(server.say("Still ready"))
        before = server.cached()
        for voice in ("en-mio-female", "en-espeak"):
            assert server.say("Your OTP is 482913.", voice).is_audible
        assert server.stream("The PIN for the gate is 7305.").is_audible  # late, and so by the standby
        server.open_gate()
        server.wait_until_cached(server.say("Your OTP is 482913. Do not share it."))
        assert len(server.cached() - before) == 1
    assert not any("seven" in text for text in server.texts("end"))
    kept = [path for path in tmp_path.rglob("*") if path.is_file() and path.name != "journal"]
    assert not any(
        word in path.read_bytes() for path in kept for word in (b"seven three", b"7305", b"482913")
    )
    assert "482913" not in server.log
