"""When `<urgent>` and `--max-wait` hand a phrase to the standby, and when they must not."""

import time

import pytest

from tests.support.scripted import ScriptedServer
from tests.support.server import wait_for


def test_an_urgent_message_does_not_wait_for_a_later_phrase_either(server):
    opening = server.wait_until_cached(server.say("Attention please."))
    with server.client(timeout=20) as client:
        heard = client.say("<urgent>Attention please. Smoke near the gate.")
    assert heard.pcm.startswith(opening.pcm[:-14400])
    assert heard.pcm.endswith(server.say("Smoke near the gate.", "en-espeak").pcm)
    server.wait_for_new_log("standby .* too slow for an urgent message")
    server.open_gate()
    wait_for(lambda: "Smoke near the gate." in server.texts("end"))


@pytest.mark.heavy
def test_the_wait_for_the_text_after_a_chime_is_not_held_against_the_voice(tmp_path):
    with ScriptedServer(tmp_path, "--max-wait", "2") as server, server.client() as client:
        server.wait_until_ready(text="Ready")
        start = len(server.log)
        client.send("synthesize-start")
        client.send("synthesize-chunk", text="<chime/>Here ")
        client.listen_for_speech()
        time.sleep(2.2)
        client.send("synthesize-chunk", text="is the answer.")
        client.send("synthesize-stop")
        assert client.listen("synthesize-stopped").is_audible
        assert server.stood_in(start) == []


@pytest.mark.heavy
def test_by_default_wyoming_has_a_limit_on_every_phrase(tmp_path):
    limits = {"speech.request.WYOMING_MAX_WAIT": 2}
    with ScriptedServer(tmp_path, limits=limits, WYOMING_INDIC_TTS_MAX_WAIT="") as server:
        opening = server.wait_until_ready(text="Good day.").say("Good day.")
        heard = server.stream("Good day. Late at the gate.")
        assert heard.pcm.startswith(opening.pcm[:-14400])
        assert heard.pcm.endswith(server.say("Late at the gate.", "en-espeak").pcm)
        server.wait_for_log(r"standby .* longer than --max-wait \(2 s\)")
        server.wait_for_engine("Late at the gate.", "cancelled")


@pytest.mark.heavy
def test_a_voice_that_keeps_up_says_a_whole_briefing_that_takes_longer_than_the_limit(tmp_path):
    briefing = " ".join(f"The {room} light has been on for a while." for room in "abcdefgh")
    with ScriptedServer(tmp_path, "--max-wait", "3", SCRIPTED_REAL_TIME_FACTOR="0.6") as server:
        start = len(server.wait_until_ready(text="Ready").log)
        heard = server.stream(briefing)
        assert heard.times[-1] - heard.times[0] > 3 and server.stood_in(start) == []
        assert " ".join(server.texts("end")).endswith(briefing)


@pytest.mark.heavy
def test_max_wait_does_not_even_start_what_is_predicted_to_be_late(tmp_path):
    slow = {"SCRIPTED_REAL_TIME_FACTOR": "0.6", "SCRIPTED_EVENTS": "1"}
    with ScriptedServer(tmp_path, "--max-wait", "1", **slow) as server:
        server.wait_for_engine("indic-mio", "measured")
        text = "This sentence is long enough to take more than a second"
        assert server.say(text).is_audible
        server.wait_for_log("standby .* longer than --max-wait")
        assert text not in server.texts("cancelled")


def test_a_lost_standby_is_loaded_again_during_a_briefing_so_that_an_alarm_need_not_wait_for_it(server):
    with server.client() as client:
        client.ask("A long briefing at the gate")
        server.wait_for_engine("A long briefing at the gate")
        assert server.say("The standby is loaded for the first time or already", "en-espeak").is_audible
        (lost,) = server.workers("espeak")
        lost.kill()
        wait_for(lambda: set(server.workers("espeak")) - {lost}, seconds=20)
