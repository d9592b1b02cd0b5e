"""The entry point as a process, against a stand-in for the Supervisor."""

import asyncio
import json
import socket
import sys

import pytest

from tests.support.addon import (
    ENTRY_POINT,
    TOKEN,
    addon_environment,
    mock_supervisor,
    start_addon,
)
from tests.support.server import run_command, wait_for
from wyoming_indic_tts.addon.supervisor import _post_discovery
from wyoming_indic_tts.server import health

HEALTH = (sys.executable, "-m", health.__name__)


@pytest.fixture
def supervisor():
    with mock_supervisor() as supervisor:
        yield supervisor


@pytest.mark.heavy
def test_it_announces_itself_and_clears_the_cache_once_the_real_voice_is_back(supervisor, twins_dir):
    (twins_dir / "models").rename(twins_dir / "aside")
    supervisor.refusals = 1
    as_ingress = {"WYOMING_INDIC_TTS_WEB_ALLOW": "127.0.0.1"}
    with start_addon(twins_dir, supervisor, as_ingress, engines=["indic-mio"], languages=["ta"]) as server:
        assert {voice["languages"][0] for voice in server.describe()["voices"]} == {"ta"}
        assert server.say("नमस्ते").is_audible
        server.wait_for_log("by the standby")

        (discovery,) = wait_for(lambda: supervisor.discoveries)
        uri = f"tcp://{socket.gethostname()}:{server.port}"
        assert discovery == {"service": "wyoming", "config": {"uri": uri}}
        assert supervisor.port_answered == [True]
        assert "HTTP 502" in server.log
        checked = run_command(twins_dir, command=HEALTH, env={"WYOMING_INDIC_TTS_URI": uri_of(server)})
        assert checked.returncode == 0, checked.stdout

        assert supervisor.clears == 0
        (twins_dir / "models").mkdir(exist_ok=True)
        for owner in (twins_dir / "aside").iterdir():
            owner.rename(twins_dir / "models" / owner.name)
        wait_for(lambda: supervisor.clears)
        workers = server.workers()
        assert workers and not any(TOKEN in str((each.environ(), each.cmdline())) for each in workers)
        assert TOKEN.encode() not in server.call_page("api/status")
        assert server.stop() == 0
        assert TOKEN not in server.log


def uri_of(server):
    return f"tcp://127.0.0.1:{server.port}"


def test_other_commands_see_the_add_ons_options(supervisor, tmp_path):
    env = addon_environment(tmp_path, supervisor, engines=["espeak"], languages=["bn"])
    listed = run_command(tmp_path, "voices", "list", "--json", env=env, command=ENTRY_POINT)
    assert {voice["id"] for voice in json.loads(listed.stdout)} - {"bn-piper-google"} == {"bn-espeak"}


def test_a_bad_option_stops_it_with_one_line(supervisor, tmp_path):
    env = addon_environment(tmp_path, supervisor, languages=["klingon"])
    started = run_command(tmp_path, env=env, command=ENTRY_POINT)
    assert started.returncode == 1
    assert "klingon" in started.stderr
    assert len(started.stderr.splitlines()) == 1
    assert supervisor.discoveries == []


def test_a_failed_discovery_says_why(supervisor):
    assert "HTTP 401" in asyncio.run(_post_discovery(supervisor.url, "another", "tcp://addon:1"))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        nobody = f"http://127.0.0.1:{closed.getsockname()[1]}"
        assert "did not answer" in asyncio.run(_post_discovery(nobody, TOKEN, "tcp://addon:1"))


def test_an_open_port_that_does_not_answer_is_unhealthy(monkeypatch, capsys):
    monkeypatch.setattr(health, "TIMEOUT_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as deaf:
        monkeypatch.setattr(sys, "argv", ["health", "--uri", f"tcp://127.0.0.1:{deaf.getsockname()[1]}"])
        assert health.main() == 1
    assert "nothing within" in capsys.readouterr().out


def test_the_health_check_follows_the_configured_address(monkeypatch):
    monkeypatch.setenv("WYOMING_INDIC_TTS_URI", "tcp://0.0.0.0:10200")
    assert health.configured_uri([]) == "tcp://127.0.0.1:10200"
    assert health.configured_uri(["serve", "--debug", "--uri=tcp://[::]:9", ""]) == "tcp://[::1]:9"


def test_the_health_check_sees_the_containers_arguments(monkeypatch, tmp_path):
    monkeypatch.setattr(health, "INIT_COMMAND", tmp_path / "cmdline")
    health.INIT_COMMAND.write_text("tini\0-s\0--\0wyoming-indic-tts\0--uri\0tcp://0.0.0.0:9\0")
    assert health.configured_uri(health.container_arguments()) == "tcp://127.0.0.1:9"
    health.INIT_COMMAND.write_text("/sbin/init\0--uri\0other\0")
    assert health.container_arguments() == []
