"""A message with words never ends as a silent success, and reasoning is no part of its text."""

import http.client
import json
import urllib.error
import urllib.request

import pytest

from tests.support.server import run_command, wait_for
from tests.web.serving import ScriptedPageServer
from wyoming_indic_tts.text.stream.asides import LONGEST_ASIDES

UNFINISHED = "<think>user wants the gas state. गैस लीक हो रही है!"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    limits = {"web.speaking.LARGEST_WHOLE_REPLY": 400_000}
    options = ("--http-uri", "http://127.0.0.1:0", "--standby", "off")
    with ScriptedPageServer(tmp_path_factory.mktemp("doors"), *options, limits=limits) as server:
        yield server


def latest(server):
    return server.get("history")["messages"][0]


@pytest.mark.parametrize("text", [UNFINISHED, f"<chime/>{UNFINISHED}", "<think>All thought.</think>"])
def test_words_without_speech_are_an_error_on_every_door_and_show_on_the_page(server, text):
    for heard in (server.say(text), server.stream(text)):
        assert "can be spoken" in heard.error
        assert latest(server)["has_failed"] and latest(server)["error"].code == "request.nothing_spoken"
    for route in ("speech", "spoken-form"):
        assert server.post(route, text=text, voice="hi-mio-female").refusal().code == "request.nothing_spoken"
    # Once a chime has been sent, only breaking off the body can tell of the failure.
    broken = (http.client.IncompleteRead, ConnectionError) if "chime" in text else urllib.error.HTTPError
    url, body = f"http://127.0.0.1:{server.http_port}/v1/audio/speech", json.dumps({"input": text}).encode()
    with pytest.raises(broken), urllib.request.urlopen(url, body) as reply:
        reply.read()


def test_the_command_line_writes_no_silent_file(tmp_path):
    said = run_command(tmp_path, "say", UNFINISHED, "--engine", "espeak", "-o", tmp_path / "out.wav")
    assert said.returncode == 2 and "can be spoken" in said.stderr and not (tmp_path / "out.wav").exists()


def test_a_message_that_is_only_a_missing_sound_is_an_error(server):
    assert "gong" in server.say('<chime name="gong"/>').error


@pytest.mark.parametrize("text", [f"<urgent>{UNFINISHED}", "<Reasoning> class starts at 5."])
def test_an_urgent_message_and_a_word_in_brackets_are_spoken(server, text):
    assert server.stream(text).is_audible


def test_reasoning_has_a_limit_of_its_own(server):
    answer, thought = server.say("The door is shut.").pcm, "Let me see. " * 1000
    assert server.say(f"<think>{thought}</think>The door is shut.").pcm == answer
    wait_for(lambda: latest(server)["text"] == "The door is shut.")
    assert server.stream(["<think>", thought, "</think>", "The door is shut."]).pcm == answer
    endless = ["<think>", *["x" * (LONGEST_ASIDES // 2)] * 2, "x"]
    assert f"{LONGEST_ASIDES:,}" in server.stream(endless).error


def test_what_precedes_a_lone_closing_tag_is_reasoning_in_a_message_sent_whole(server):
    text, answer = "The user asks about it. I will say so.</think>The door is shut.", "The door is shut."
    assert server.say(text).pcm == server.stream(text).pcm == server.say(answer).pcm


def test_a_message_over_the_limit_shows_on_the_page(server):
    assert "10,000" in server.say("a" * 10_001).error
    assert latest(server)["error"].code == "request.too_long"


def test_the_page_lists_a_message_with_its_secret_hidden(server):
    for text, secret in [
        ("Use 917364 to complete your payment. Never share this OTP.", "917364"),
        ("Ghar ka wifi password mango tree hai.", "mango"),
        ("The hall light is on. " * 30 + "Parcel 558213 is here.", "558213"),
    ]:
        assert server.say(text).is_audible
        shown = wait_for(lambda: "•••" in (row := latest(server))["text"] and row)
        assert shown["is_secret"] and secret not in shown["text"]
    server.say("The bill is ₹4,250.")
    assert (latest(server)["text"], latest(server)["is_secret"]) == ("The bill is ₹4,250.", False)


def test_long_audio_reaches_the_page_while_the_rest_is_still_to_be_made(server):
    text, voice = "The hall light is on. " * 12, "en-mio-female"
    body = json.dumps({"text": f"{text} Last at the gate.", "voice": voice}).encode()
    with urllib.request.urlopen(f"{server.url}api/speech", body) as reply:
        start = reply.read(400_000)
        assert "Last at the gate." not in server.texts("end")
        server.open_gate()
        assert (start + reply.read())[44:] == server.say(f"{text} Last at the gate.", voice).pcm


def test_long_audio_that_fails_is_broken_off_and_the_page_can_ask_why(server):
    with pytest.raises((http.client.IncompleteRead, ConnectionError)):
        server.post("speech", text="The hall light is on. " * 12 + "Hush.", voice="en-mio-female", ticket="t")
    assert "silence" in server.get("speech/progress?ticket=t")["error"]


def test_the_preview_shows_what_is_heard(server):
    (server.data_dir / "sounds").mkdir(exist_ok=True)
    (server.data_dir / "sounds/broken.wav").write_bytes(b"not a sound")
    text = (
        '<chime name="broken"/><prosody rate="10%" volume="+40dB">Slow.</prosody>'
        '<voice name="male">His.</voice><voice name="nobody">Hers.</voice>'
    )
    sound, slow, his, hers = server.post("spoken-form", text=text, voice="en-mio-female").json["sentences"]
    assert "cannot be played" in sound["sound_problem"]
    assert (slow["rate"], slow["volume"], slow["voice"]) == (0.25, 20, None)
    assert "male" in his["voice"] and his["voice_problem"] is None
    assert hers["voice"] is None and "nobody" in hers["voice_problem"]
