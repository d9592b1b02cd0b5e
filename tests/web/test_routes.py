"""What a browser would not send, or not show. The flows themselves are in tests/heavy/page."""

import re
import socket

import pytest

from tests.support.server import run_command
from tests.voices.recordings import recording
from tests.web.serving import PageServer
from wyoming_indic_tts.audio.recording import MOST_BYTES


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """It has no models."""
    with PageServer(tmp_path_factory.mktemp("data"), "--web-allow", "127.0.0.1") as server:
        yield server
    assert "Traceback" not in server.log


def test_the_page_needs_nothing_from_elsewhere(server):
    page = server.request("GET", "/")
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    files = re.findall(r'(?:href|src)="([^#"]+)"', page.body.decode())
    assert {server.request("GET", f"/{name}").status for name in files} == {200}
    assert server.request("GET", "/../app.py").status == 404


def test_the_guard_stands_before_every_route(server):
    for path in ("/", "/main.js", "/api/status"):
        assert "not open to 127.0.0.2" in server.request("GET", path, source="127.0.0.2").refusal(403)
        assert "host name" in server.request("GET", path, headers={"Host": "rebound.example"}).refusal(403)


def test_a_voice_added_without_its_models_is_kept_and_the_standby_says_why(server):
    assert server.upload(recording(), name="Asha", chunked=True).json["speakers"] == [
        {"id": "hi-mio-asha", "label": "Indic-Mio: Asha", "ready": False}
    ]
    reply = server.post("speech", text="नमस्ते", voice="hi-mio-asha")
    assert reply.body.startswith(b"RIFF") and reply.headers["X-Standby-Reason"]
    assert server.get("status")["standby_reason"]


def test_an_upload_needs_consent_and_never_replaces_unasked(server):
    assert "agreed" in server.upload(recording(), name="Ravi", consent="").refusal()
    assert "no sound" in server.upload(b"not audio", name="Ravi").refusal()
    assert "Ravi" not in server.own_voices()
    first = server.upload(recording(), name="Ravi").json
    assert "already" in server.upload(recording(times=2), name="ravi").refusal(409)
    assert server.upload(recording(times=2), name="Ravi", replace="true").json["seconds"] > first["seconds"]


def test_sizes_are_refused_by_their_limit(server):
    headers = {"Content-Length": str(2 * MOST_BYTES)}
    assert "50 MB" in server.request("POST", "/api/voices/recorded", b"", headers).refusal(413)
    assert "50 MB" in server.upload(bytes(MOST_BYTES + 2**18), name="Film", chunked=True).refusal(413)
    assert "10,000" in server.post("spoken-form", text="a" * 10_001, voice="hi-espeak").refusal()
    assert "1 MB" in server.post("pronunciations", source="a" * 2**20).refusal(413)


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"[]",
        b"\xff",
        b"[" * 10**5,
        b'{"name": 1, "id": [], "text": {}}',
        b'{"name": "\\ud800", "take": 0.5}',
    ],
    ids=range(6),
)
def test_a_malformed_request_gets_a_reason(server, body):
    voices = [f"voices/{action}" for action in ("recorded", "designed", "adjust", "remove", "recording")]
    announcements = [f"announcements/{action}" for action in ("prepare", "retake", "remove")]
    for route in (
        "speech",
        "spoken-form",
        "speakers/take",
        "engines/start",
        "pronunciations",
        *voices,
        *announcements,
    ):
        assert server.request("POST", f"/api/{route}", body).refusal()


def test_the_preview_follows_the_romanised_setting(server, tmp_path):
    def preview(of):
        return of.post("spoken-form", text="khana taiyar hai", voice="hi-espeak").json["sentences"][0]["text"]

    assert preview(server) == "खाना तैयार है"
    with PageServer(tmp_path, "--engine", "espeak", "--romanised", "off") as without:
        assert preview(without) == "khana taiyar hai"


def test_another_take_is_refused_where_there_is_none(server):
    assert server.get("speakers/take?voice=hi-espeak") == {"take": None}
    assert server.post("speakers/take", voice="hi-espeak", take=1).refusal()
    assert server.post("speakers/take", voice="hi-omni-female", take=-1).refusal()
    assert server.get("speakers/take?voice=hi-omni-female") == {"take": 0}


def test_an_address_that_cannot_be_served_stops_the_start(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for uri in (f"tcp://127.0.0.1:{taken.getsockname()[1]}", "8099"):
            done = run_command(tmp_path, "--engine", "espeak", "--uri", "tcp://127.0.0.1:0", "--web-uri", uri)
            assert done.returncode and "--web-uri" in done.stderr and "Traceback" not in done.stderr
