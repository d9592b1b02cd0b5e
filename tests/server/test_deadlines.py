"""When `<urgent>` and `--max-wait` hand a phrase to the standby, and when they must not."""

import time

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


def test_a_lost_standby_is_loaded_again_during_a_briefing_so_that_an_alarm_need_not_wait_for_it(server):
    with server.client() as client:
        client.ask("A long briefing at the gate")
        server.wait_for_engine("A long briefing at the gate")
        assert server.say("The standby is loaded for the first time or already", "en-espeak").is_audible
        (lost,) = server.workers("espeak")
        lost.kill()
        wait_for(lambda: set(server.workers("espeak")) - {lost}, seconds=20)
