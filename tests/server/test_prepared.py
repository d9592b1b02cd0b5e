"""Prepared announcements through the real command line, server, workers and routes."""

import json
import shutil
import signal
import sqlite3
import urllib.error
import urllib.request
from contextlib import closing

import pytest

from tests.support.home_assistant_fake import FakeHomeAssistant, speak
from tests.support.scripted import ScriptedServer, scripted_environment
from tests.support.server import run_command, wait_for
from tests.voices.recordings import recording
from wyoming_indic_tts.speech.prepared.store import WAV_HEADER_BYTES

DINNER, DOOR = "Attention please. Dinner is at 8 PM", "Attention please. Someone is at the door"
TANK = "The {roof|yard} tank is {0..100..25}% full."
PAGE = ("--web-uri", "http://127.0.0.1:0")


def command(data_dir, *arguments):
    return run_command(data_dir, *arguments, env=scripted_environment())


def prepare(data_dir, *lines, options=()):
    (data_dir / "list.txt").write_text("\n".join(lines))
    return command(data_dir, "prepare", data_dir / "list.txt", *options)


def ask(server, route="", **fields):
    return json.loads(server.call_page(f"api/announcements{route}", **fields))


def refusal(server, route, **fields):
    with pytest.raises(urllib.error.HTTPError) as raised:
        ask(server, route, **fields)
    with raised.value as reply:
        assert reply.code == 400
        return json.load(reply)["error"]["logged"]


def row_of(server, record_id):
    listing = ask(server)
    return next(row for row in listing["announcements"] + listing["templates"] if row["id"] == record_id)


def when_ready(server, route, **fields):
    record_id = ask(server, route, **fields).get("id") or fields["id"]
    wait_for(lambda: row_of(server, record_id)["state"] == "ready")
    return record_id


def listen(server, record_id, **fields):
    return server.call_page("api/announcements/audio", id=record_id, **fields)[WAV_HEADER_BYTES:]


@pytest.fixture(scope="module")
def page_server(tmp_path_factory):
    with ScriptedServer(tmp_path_factory.mktemp("prepared"), *PAGE) as server:
        yield server
    assert "Traceback" not in server.log


@pytest.fixture
def page(page_server):
    return page_server.begin_test()


@pytest.mark.heavy
def test_prepare_beside_a_server_then_no_model_and_no_cache_are_needed(tmp_path):
    code = "The gate code is 4921, your OTP"
    (tmp_path / "gate-is-open").touch()
    with ScriptedServer(tmp_path, "--mio-precision", "int4", "--seed", "5") as server:
        done = prepare(
            tmp_path, DINNER, "...", DOOR, TANK, code, "{0..5000}", "Tank {{ states('sensor.a') }}"
        )
        assert done.returncode == 1 and "Prepared 4 of 7" in done.stdout and "(10 variants)" in done.stdout
        assert "nothing to say" in done.stderr and "Tank {0..100}" in done.stderr
        assert done.stderr.index("5,001 variants") < done.stderr.index("Preparing")
        (tmp_path / "models-are-absent").touch()
        server.begin_test()
        tanks = [
            f"The {tank} tank is {level} % full" for tank in ("roof", "yard") for level in range(0, 101, 25)
        ]
        for text in (DINNER, DOOR, code, *tanks):
            assert server.stream(text).is_audible
        assert server.stood_in() == server.texts() == [] and not server.cached()
        done = prepare(tmp_path, "Not the standby")
        assert done.returncode == 1 and "refused the download" in done.stderr


@pytest.mark.heavy
def test_a_voice_replaced_beside_a_server_has_its_announcements_rendered_again(page):
    def record(accent):
        (page.data_dir / "clip.wav").write_bytes(recording(accent))
        adding = ("voices", "add", "Caretaker", "--language", "en", "--audio", page.data_dir / "clip.wav")
        assert command(page.data_dir, *adding).returncode == 0

    voice = "en-mio-caretaker"
    record("hi")
    record_id = when_ready(page, "/prepare", text=DOOR, voice=voice)
    before = page.say(DOOR, voice)
    record("ta")
    page.wait_for_new_log(f"Rendered a prepared announcement in {voice} again")
    assert page.say(DOOR, voice).pcm == listen(page, record_id) != before.pcm


@pytest.mark.heavy
def test_a_take_belongs_to_its_announcement(page):
    dinner, door = (when_ready(page, "/prepare", text=text, voice="en-mio-male") for text in (DINNER, DOOR))
    before = listen(page, dinner), listen(page, door)
    assert row_of(page, when_ready(page, "/retake", id=dinner))["take"] == 1
    heard = [page.stream([f"{word} " for word in text.split()], "en-mio-male").pcm for text in (DINNER, DOOR)]
    assert heard == [listen(page, dinner), before[1]] and heard[0] != before[0]
    assert dinner not in [row["id"] for row in ask(page, "/remove", id=dinner)["announcements"]]
    for route in ("/retake", "/remove", "/audio", "/variants"):
        assert "no such prepared announcement" in refusal(page, route, id=dinner)


def test_espeak_has_no_other_take(page):
    record_id = when_ready(page, "/prepare", text=DOOR, voice="en-espeak")
    when_ready(page, "/retake", id=record_id)
    row = row_of(page, record_id)
    assert (row["take"], row["sameTake"], row["state"]) == (0, True, "ready")


@pytest.mark.heavy
def test_a_template_is_made_in_idle_time_and_gives_way_to_a_request(page):
    text = ask(page, "/ranges", text="The gate is 75% open")["template"].replace("100", "100..10")
    assert ask(page, "/count", text=text) == {
        "template": True,
        "variants": 11,
        "examples": [f"The gate is {level}% open" for level in (0, 50, 100)],
    }
    assert "limit is 2,000" in refusal(page, "/count", text="{0..2000}")
    record_id = ask(page, "/prepare", text=text, voice="en-mio-female")["id"]
    wait_for(page.texts)
    assert page.say("Doorbell").is_audible and row_of(page, record_id)["done"] == 0
    page.open_gate()
    wait_for(lambda: row_of(page, record_id)["state"] == "ready")
    (variant,) = ask(page, "/variants", id=record_id, search="70%")["variants"]
    ordinary = listen(page, record_id, variant=variant["variant"])
    ask(page, "/retake", id=record_id, variant=variant["variant"])
    wait_for(lambda: row_of(page, record_id)["chosen"])
    assert page.say("The gate is 70 percent open.").pcm == listen(page, record_id, variant=7) != ordinary
    assert "no variant 11" in refusal(page, "/audio", id=record_id, variant=11)
    # As after a restore from a backup.
    shutil.rmtree(page.data_dir / "variants")
    wait_for(lambda: len(list(page.data_dir.glob("variants/audio/*.wav"))) == 10)


@pytest.mark.heavy
def test_the_server_stops_while_another_process_holds_the_lock(tmp_path):
    (tmp_path / "variants").mkdir()
    with (
        ScriptedServer(tmp_path, *PAGE) as server,
        closing(sqlite3.connect(tmp_path / "variants/index.db")) as other,
    ):
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(TimeoutError):
            page = server.wait_for_log(r"The page is at (\S+),")[1]
            fields = json.dumps({"text": DOOR, "voice": "en-espeak"}).encode()
            urllib.request.urlopen(f"{page}api/announcements/prepare", fields, timeout=1)
        server.process.send_signal(signal.SIGTERM)
        assert server.process.wait(20) == 0


@pytest.mark.heavy
def test_home_assistants_messages_and_typed_lines_are_prepared_and_outlast_a_kill(tmp_path):
    meal = "{{ states('input_select.meal') }}"
    (tmp_path / "gate-is-open").touch()
    with FakeHomeAssistant() as home:
        home.set_state("input_select.meal", "lunch", options=["lunch", "dinner"])
        home.automate("Gas", speak("<urgent>Gas is leaking! Open the windows."))
        connection = ("--home-assistant-url", home.url, "--home-assistant-token", home.token)
        assert "(2 variants)" in prepare(tmp_path, f"Time for {meal}.", options=connection).stdout
        with ScriptedServer(tmp_path, *PAGE, *connection) as server:
            wait_for(lambda: ask(server)["foundReady"] == 2)
            assert ask(server, "/count", text=f"No {meal} today.")["variants"] == 2
            when_ready(server, "/prepare", text=f"No {meal} today.", voice="en-mio-female")
            heard = listen(server, ask(server)["found"][0]["id"], variant=1)
            server.process.kill()
    (row,) = json.loads(command(tmp_path, "prepared", "list", "--json").stdout)["found"]
    assert {
        "source": "Gas",
        "voice": "en-mio-female",
        "ready": 2,
        "total": 2,
        "state": "ready",
    }.items() <= row.items()
    (tmp_path / "models-are-absent").touch()
    with ScriptedServer(tmp_path, *connection) as server:
        assert server.say("Open the windows.").pcm == heard
        assert server.stream("Time for dinner. No lunch today. Gas is leaking!").is_audible
        assert not server.stood_in()
