import asyncio
import io
import json
import re
import socket
import subprocess

import pytest
from wyoming.client import AsyncClient
from wyoming.event import Event, read_event, write_event
from wyoming.info import Describe, Info
from wyoming.tts import Synthesize, SynthesizeVoice

from tests.support.scripted import ScriptedServer
from tests.support.server import COMMAND, Server, environment, run_command

WHOLE = ["audio-start", "audio-chunk", "audio-stop"]
EXCEPTION_NAME = re.compile(r"\w+(Error|Exception)\b|NoneType|Traceback")


def test_both_forms_give_the_same_24_khz_mono_audio(server):
    whole, streamed = server.say("One thing. Then another"), server.stream("One thing. Then another")
    assert whole.types == WHOLE and streamed.types == [*WHOLE, "synthesize-stopped"]
    formats = {(e.data["rate"], e.data["width"], e.data["channels"]) for e in whole.events[:-1]}
    assert formats == {(24000, 2, 1)}
    assert whole.is_audible and whole.pcm == streamed.pcm
    assert server.texts() == ["One thing.", "Then another"]


def test_a_stream_speaks_a_sentence_before_the_next_has_come(server):
    with server.client() as client:
        client.send("synthesize-start", voice={"name": "hi-mio-female"})
        client.send("synthesize-chunk", text="पहला वाक्य।")
        heard = client.listen_for_speech()
        client.send("synthesize-chunk", text=" दूसरा")
        client.send("synthesize-stop")
        assert client.listen("synthesize-stopped", heard).is_audible
    assert server.texts() == ["पहला वाक्य।", "दूसरा"]


def test_a_stream_with_only_the_whole_text_is_still_spoken(server):
    with server.client() as client:
        client.send("synthesize-start")
        client.ask("No chunks came")
        client.send("synthesize-stop")
        assert client.listen("synthesize-stopped").is_audible


@pytest.mark.parametrize(
    ("text", "voice", "emotion"),
    [
        ("पहली बात।", "hi-mio-female-sad", "sad"),
        ("दूसरी बात।", {"name": "hi-mio-female", "speaker": "angry"}, "angry"),
        ("तीसरी बात। <happy>", "hi-mio-female-sad", "happy"),
        ("<fear> चौथी बात।", "hi-mio-female", "fear"),
        ("<fear> पाँचवीं बात यह है।", "hi-omni-female", None),
    ],
)
def test_an_emotion_reaches_the_engine_and_is_not_read_aloud(server, text, voice, emotion):
    assert server.stream(text, voice).is_audible
    (phrase,) = server.journal()
    assert phrase["emotion"] == emotion and not re.search("[a-z<>]", phrase["text"])


def test_one_voice_speaks_each_sentence_in_its_own_language(server):
    server.say("बत्ती 2 चालू है। விளக்கு எரிகிறது. It is on.", "hi-mio-male")
    assert [(p["language"], p["speaker"]) for p in server.journal()] == [
        (code, "mio-male") for code in ("hi", "ta", "en")
    ]


def test_an_ssml_break_is_a_pause(server):
    plain = server.say("Before this. After that.")
    paused = server.say('<speak>Before this. <break time="2s"/> After that.</speak>', text_format="ssml")
    assert paused.seconds - plain.seconds == pytest.approx(1.75, abs=0.01)


def test_very_short_sentences_join_their_neighbours_for_omnivoice(server):
    server.stream("Okay. The hall light is on now. The fan is running too. Bye.", "en-omni-male")
    assert server.texts() == ["Okay. The hall light is on now.", "The fan is running too. Bye."]


def test_the_first_phrase_is_short_and_no_word_is_lost(server):
    text = " ".join(f"word{letter}{other}" for letter in "abcde" for other in "abcdefghij") + "."
    server.say(text)
    assert len(server.texts()[0]) <= 60 and " ".join(server.texts()) == text


@pytest.mark.parametrize("text", ["", "   ", "...", "☀️", "<happy>", "\ud800"])
def test_nothing_to_say_is_a_short_silence(server, text):
    with server.client() as client:
        client.socket.sendall(json.dumps({"type": "synthesize", "data": {"text": text}}).encode() + b"\n")
        heard = client.listen()
    assert heard.types == WHOLE and 0.1 <= heard.seconds <= 1 and not heard.samples.any()


@pytest.mark.parametrize("voice", [None, {}, {"name": None}, {"name": ""}])
def test_a_null_voice_is_the_default(server, voice):
    with server.client() as client:
        client.send("synthesize", text="Default voice", voice=voice)
        assert client.listen().pcm == server.say("Default voice", "en-mio-female").pcm


@pytest.mark.parametrize(
    ("events", "named"),
    [
        ([("synthesize", {})], "text"),
        ([("synthesize", {"text": 5})], "text"),
        ([("synthesize", {"text": "a", "voice": "hi-espeak"})], "voice"),
        ([("synthesize", {"text": "a", "voice": {"name": ["x"]}})], "voice"),
        ([("synthesize", {"text": "a", "text_format": 1})], "text_format"),
        ([("synthesize", {"text": "a" * 10_001})], "10,000"),
        ([("synthesize-chunk", {"text": "a"})], "synthesize-start"),
        ([("synthesize-stop", {})], "synthesize-start"),
        ([("synthesize-start", {})] * 2, "already open"),
        ([("synthesize-start", {}), ("synthesize-chunk", {"text": None})], "text"),
        ([("synthesize-start", {}), *[("synthesize-chunk", {"text": " " * 6000})] * 2], "10,000"),
    ],
)
def test_a_bad_request_gets_a_plain_error_and_then_the_socket_closes(server, events, named):
    with server.client() as client:
        for kind, data in events:
            client.send(kind, **data)
        heard = client.listen()
        assert heard.types == ["error"] and client.receive() is None
    assert re.search(named, heard.error) and not EXCEPTION_NAME.search(heard.error)


@pytest.mark.parametrize(
    ("sent", "named"),
    [
        (b'{"type": "synthesize", "data_length": 256001}\n', "256 kB"),
        (b'{"type": "audio-chunk", "payload_length": 1000001}\n', "1 MB"),
        (b'{"type": "synthesize", "data_length": -1}\n', "whole number"),
        (b"x" * 300_000, "256 kB"),
        (b"[" * 100_000 + b"\n", "JSON object"),
        (b"GET / HTTP/1.1\r\n", "Wyoming"),
        (b'{"type": "synthesize", "data_length": 2}\n[]', "JSON object"),
    ],
    ids=range(7),
)
def test_a_bad_frame_is_refused_from_its_header_alone(server, sent, named):
    with server.client() as client:
        client.socket.sendall(sent)
        assert named in client.listen().error


def test_a_connection_takes_many_requests_of_either_form_even_sent_ahead(server):
    with server.client() as client:
        client.send("some-future-event", anything=1)
        for _ in range(10):
            client.ask("Whole form")
            client.ask_in_stream(["Stream ", "form"])
        client.ask("Bad", ["nobody"])
        for _ in range(10):
            assert client.listen().is_audible
            assert client.listen("synthesize-stopped").is_audible
        assert "voice must be" in client.listen().error


def test_the_wyoming_packages_own_client_with_a_language_for_a_voice_and_many_requests_ahead(server):
    async def converse():
        async with AsyncClient.from_uri(f"tcp://127.0.0.1:{server.port}") as client:
            await client.write_event(Describe().event())
            assert Info.from_event(await client.read_event()).tts[0].voices
            for _ in range(30):
                await client.write_event(Synthesize("வணக்கம்", SynthesizeVoice(language="ta_IN")).event())
            for _ in range(30):
                while (event := await client.read_event()).type != "audio-stop":
                    assert event.type in WHOLE

    asyncio.run(converse())
    server.wait_for_new_log("Spoke 7 characters as ta-mio-female")


def test_a_client_that_only_stops_sending_is_answered(server):
    with server.client() as client:
        client.ask("Half closed gate")
        client.socket.shutdown(socket.SHUT_WR)
        server.wait_for_engine("Half closed gate")
        server.open_gate()
        assert client.listen().is_audible and client.receive() is None


@pytest.mark.heavy
def test_a_stream_that_goes_quiet_is_closed_with_the_limit_named(tmp_path):
    with (
        ScriptedServer(tmp_path, limits={"server.connection.IDLE_STREAM_SECONDS": 1}) as server,
        server.client() as idle,
        server.client() as client,
    ):
        client.send("synthesize-start")
        client.send("synthesize-chunk", text="Never finished")
        assert "limit of 1 s" in client.listen().error and client.receive() is None
        assert idle.say("Still here").is_audible


def test_one_log_line_a_request_and_no_text_in_it(server):
    server.say("Private words. More of them.")
    server.say("Private words. Others.")
    line = r"Spoke 22 characters as en-mio-female: [\d.]+ s of speech, first audio after [\d.]+ s, real-time factor"
    server.wait_for_new_log(line + r" [\d.]+, cache hits 1 of 2\n")
    assert "Private" not in server.log


@pytest.mark.heavy
def test_a_unix_socket_and_the_text_in_the_debug_log(tmp_path):
    with Server(tmp_path, "--engine", "espeak", "--debug", "--uri", f"unix://{tmp_path}/tts") as server:
        assert server.say("Private words").is_audible
        server.wait_for_log("Private words")
    assert not (tmp_path / "tts").exists()


@pytest.mark.heavy
def test_standard_input_and_output_even_as_files(tmp_path):
    with (tmp_path / "in").open("wb") as requests:
        write_event(Event("synthesize", {"text": "नमस्ते"}), requests)
    with (tmp_path / "in").open("rb") as requests, (tmp_path / "out").open("wb") as replies:
        command = [*COMMAND, "--engine", "espeak", "--uri", "stdio://"]
        subprocess.run(command, stdin=requests, stdout=replies, env=environment(tmp_path), check=True)
    output = io.BytesIO((tmp_path / "out").read_bytes())
    kinds = [event.type for event in iter(lambda: read_event(output), None)]
    assert list(dict.fromkeys(kinds)) == WHOLE


def test_a_port_in_use_is_one_plain_message(server, tmp_path):
    done = run_command(tmp_path, "--engine", "espeak", "--uri", f"tcp://127.0.0.1:{server.port}")
    assert done.returncode == 1 and "another --uri" in done.stderr and "Traceback" not in done.stderr
