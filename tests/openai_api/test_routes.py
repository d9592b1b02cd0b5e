import asyncio
import base64
import http.client
import io
import json
from contextlib import closing

import av
import numpy as np
import pytest

from tests.support.scripted import ScriptedServer, scripted_environment
from tests.support.server import run_command, wait_for
from wyoming_indic_tts.errors import RequestError
from wyoming_indic_tts.openai_api import app

TEXT = "The washing machine has finished."


@pytest.fixture(scope="module")
def keyless(tmp_path_factory):
    with ScriptedServer(tmp_path_factory.mktemp("http"), "--http-uri", "http://127.0.0.1:0") as server:
        yield server
    assert "Traceback" not in server.log


@pytest.fixture
def server(keyless):
    yield keyless.begin_test()
    keyless.open_gate()


def send(server, path="/v1/audio/speech", headers=None, body=None, **fields):
    connection = http.client.HTTPConnection("127.0.0.1", server.http_port, timeout=60)
    body = json.dumps(fields) if fields else body
    connection.request("GET" if body is None else "POST", path, body, headers or {})
    return connection


def call(*arguments, **keywords):
    with closing(send(*arguments, **keywords)) as connection:
        reply = connection.getresponse()
        reply.body = reply.read()
    return reply


def error_of(reply):
    error = json.loads(reply.body)["error"]
    assert set(error) == {"message", "type", "param", "code"}
    return error


def decoded(body):
    with av.open(io.BytesIO(body)) as container:
        mono = av.AudioResampler("flt", "mono", 24000)
        frames = [out for frame in container.decode(audio=0) for out in mono.resample(frame)]
        return container.streams.audio[0].codec.canonical_name, np.hstack([f.to_ndarray()[0] for f in frames])


@pytest.mark.parametrize(
    ("form", "codec"),
    [(None, "mp3"), ("opus", "opus"), ("aac", "aac"), ("flac", "flac"), ("wav", "pcm_s16le")],
)
def test_each_format_holds_what_wyoming_says(server, form, codec):
    reply = call(server, model="tts-1", input=TEXT, voice="en-mio-male", response_format=form)
    found, audio = decoded(reply.body)
    said = server.say(TEXT, "en-mio-male").samples
    assert reply.status == 200 and found == codec and reply.headers["Content-Type"].startswith("audio/")
    assert len(audio) == pytest.approx(len(said), abs=2400)
    assert np.correlate(audio, said[:12000]).max() == pytest.approx(said[:12000] @ said[:12000], rel=0.15)


def test_openais_names_mean_the_default_and_speed_is_the_pace(server):
    said = server.say(TEXT).pcm
    for voice in ("alloy", "Nova", None, {"id": "en-mio-female"}):
        assert call(server, input=TEXT, voice=voice, response_format="pcm").body == said
    assert call(server, input=TEXT, response_format="wav").body[44:] == said
    slow = call(server, input=TEXT, response_format="pcm", speed=0.5).body
    assert len(slow) - 14400 == pytest.approx(2 * (len(said) - 14400), rel=0.03)


@pytest.mark.parametrize("form", ["mp3", "opus", "aac", "flac", "wav", "pcm"])
def test_audio_is_sent_as_it_is_made_and_a_client_that_leaves_stops_its_work(server, form):
    connection = send(server, input=f"{TEXT} Then the {form} gate.", response_format=form)
    with closing(connection), connection.getresponse() as reply:
        assert len(reply.read(3000)) == 3000
        (slow,) = wait_for(lambda: [text for text in server.texts() if "gate" in text])
    server.wait_for_engine(slow, "cancelled")


def test_a_client_that_leaves_before_any_audio_stops_its_work(server):
    with closing(send(server, input="Unheard gate")):
        server.wait_for_engine("Unheard gate")
    server.wait_for_engine("Unheard gate", "cancelled")


def test_the_standby_is_named_in_a_header(server):
    reply = call(server, input="Now hush")
    assert reply.status == 200 and "silence" in reply.headers["X-Standby-Reason"]


@pytest.mark.parametrize("form", ["mp3", "pcm"])
def test_livekits_request_is_answered_with_server_sent_events(server, form):
    asked = {"input": TEXT, "model": "gpt-4o-mini-tts", "voice": "ash", "response_format": form, "speed": 1.0}
    reply = call(server, **asked, stream_format="sse")
    *deltas, done = (json.loads(each.removeprefix(b"data: ")) for each in reply.body.split(b"\n\n")[:-1])
    assert reply.headers["Content-Type"] == "text/event-stream" and done["type"] == "speech.audio.done"
    assert {each["type"] for each in deltas} == {"speech.audio.delta"}
    assert b"".join(base64.b64decode(each["audio"]) for each in deltas) == call(server, **asked).body


def test_the_lists(server):
    assert [model["object"] for model in json.loads(call(server, "/v1/models").body)["data"]] == ["model"]
    listed = [voice["id"] for voice in json.loads(call(server, "/v1/audio/voices").body)["voices"]]
    assert listed == [voice["name"] for voice in server.describe()["voices"]]


@pytest.mark.parametrize(
    ("fields", "param", "named"),
    [
        ({"input": None}, "input", "string"),
        ({"input": 7}, "input", "string"),
        ({"input": "a" * 10_001}, "input", "10,000"),
        ({"voice": "hi-mio-femal"}, "voice", "hi-mio-female"),
        ({"voice": ["alloy"]}, "voice", "ids"),
        ({"response_format": "ogg"}, "response_format", "opus"),
        *(({"speed": speed}, "speed", "0.25") for speed in (0.1, 5, "1", True, float("nan"))),
        ({"stream_format": "chunks"}, "stream_format", "audio"),
    ],
)
def test_a_bad_field_is_named(server, fields, param, named):
    reply = call(server, **{"input": "Hello"} | fields)
    error = error_of(reply)
    assert (reply.status, error["type"], error["param"]) == (400, "invalid_request_error", param)
    assert named in error["message"]


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("/v1/audio/speech", b"\xff{", 400),
        ("/v1/audio/speech", "[]", 400),
        ("/v1/audio/speech", " " * 300_000, 413),
        ("/v1/audio/speech", None, 405),
        ("/", None, 404),
        ("/api/announcements", None, 404),
    ],
    ids=["not JSON", "a list", "too large", "GET", "the page", "its routes"],
)
def test_other_mistakes_have_the_same_shape_and_the_pages_routes_are_absent(server, path, body, status):
    reply = call(server, path, body=body)
    assert reply.status == status and error_of(reply)["message"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://example.org"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Host": "example.org"},
    ],
)
def test_another_site_cannot_use_it(server, headers):
    for reply in (
        call(server, headers=headers, input="From afar"),
        call(server, "/v1/audio/voices", headers),
    ):
        assert reply.status == 403 and "Access-Control-Allow-Origin" not in reply.headers
    assert server.texts() == []


@pytest.mark.heavy
def test_a_key_is_required_once_set_and_without_a_standby_a_failure_shows(tmp_path):
    run_command(tmp_path, "voices", "add", "Asha", "--like", "mio-female", env=scripted_environment())
    with ScriptedServer(
        tmp_path, "--http-uri", "http://127.0.0.1:0", "--http-key", "made-up", "--standby", "off"
    ) as server:
        for given in ("", "Bearer", "Bearer made-u", "Basic made-up", "Bearer é"):
            for path in ("/v1/models", "/v1/audio/voices", "/v1/audio/speech"):
                reply = call(server, path, {"Authorization": given})
                assert (reply.status, error_of(reply)["code"]) == (401, "invalid_api_key")
        assert call(server, input=TEXT).status == 401
        key = {"Authorization": "Bearer made-up", "Host": "tts.example.org"}
        # Open WebUI asks for its lists with no Authorization header, and reads these fields.
        without_key, with_key = (
            {
                each["id"]: each["name"]
                for each in json.loads(call(server, "/v1/audio/voices", sent).body)["voices"]
            }
            for sent in ({"Host": "tts.example.org"}, key)
        )
        assert "hi-mio-female" in without_key and "asha" not in str(without_key).lower()
        assert "hi-mio-asha" in with_key
        for path, field in (("/v1/audio/models", "models"), ("/v1/models", "data")):
            assert [each["id"] for each in json.loads(call(server, path).body)[field]] == [
                "wyoming-indic-tts"
            ]
        assert call(server, headers=key, input=TEXT).status == 200
        failed = call(server, headers=key, input="Now hush")
        assert (failed.status, error_of(failed)["type"]) == (503, "server_error")
        with pytest.raises((http.client.IncompleteRead, ConnectionError)):
            call(server, headers=key, input=f"{TEXT} Now hush.")
    assert "made-up" not in server.log and "Traceback" not in server.log


def test_without_a_key_only_loopback_is_allowed(monkeypatch):
    monkeypatch.setattr(app.web, "AppRunner", None)  # so that not even a fault here can open a port
    for uri in ("http://0.0.0.0:1", "http://[::]:1", "http://tts.example.org:1"):
        with pytest.raises(RequestError, match="--http-key"):
            asyncio.run(app.serving_openai_api(None, uri, None).__aenter__())


def test_a_bad_key_is_refused_without_being_shown(tmp_path):
    done = run_command(tmp_path, "voices", "list", "--http-key", "two words")
    assert done.returncode == 2 and "no spaces" in done.stderr and "two words" not in done.stderr
