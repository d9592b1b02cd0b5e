"""The add-on's manifest, and a stand-in for the Supervisor on loopback."""

import json
import socket
import sys
import threading
import urllib.request
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import yaml

from tests.support.paths import ROOT
from tests.support.server import Server

MANIFEST = yaml.safe_load((ROOT / "config.yaml").read_text())
ENTRY_POINT = (sys.executable, "-m", "wyoming_indic_tts.addon")
TOKEN = "made-up-token"
CLEAR_CACHE = "/core/api/services/tts/clear_cache"


class MockSupervisor(ThreadingHTTPServer):
    """Grants what config.yaml asks for and nothing else, as the real one does."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.core = None  # (address, token) of a real core to pass its calls on to
        self.refusals = 0  # how many more requests get HTTP 502, as while Home Assistant restarts
        self.accepted = []  # (path, body)
        self.port_answered = []  # for each discovery, whether the announced port was open

    def bodies(self, path):
        return [body for accepted, body in self.accepted if accepted == path]

    def answer(self, path, authorization, body):
        if authorization != f"Bearer {TOKEN}":
            return 401
        if self.refusals:
            self.refusals -= 1
            return 502
        if path == "/discovery" and body["service"] in MANIFEST["discovery"]:
            with socket.socket() as probe:
                port = urlsplit(body["config"]["uri"]).port
                self.port_answered.append(probe.connect_ex(("127.0.0.1", port)) == 0)
        elif path.startswith("/core/api/") and MANIFEST.get("homeassistant_api"):
            if self.core:
                address, token = self.core
                headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
                call = urllib.request.Request(address + path[5:], json.dumps(body).encode(), headers)
                urllib.request.urlopen(call, timeout=30).close()
        else:
            return 403
        self.accepted.append((path, body))
        return 200


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(self.server.answer(self.path, self.headers["Authorization"], body))
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def mock_supervisor():
    with MockSupervisor() as supervisor:
        threading.Thread(target=supervisor.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield supervisor
        finally:
            supervisor.shutdown()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def addon_environment(data_dir, supervisor, **options):
    """Save the options as the Supervisor does; return its environment, with every address on loopback."""
    (data_dir / "options.json").write_text(json.dumps(MANIFEST["options"] | options))
    return MANIFEST["environment"] | {
        "SUPERVISOR_API": supervisor.url,
        "SUPERVISOR_TOKEN": TOKEN,
        "WYOMING_INDIC_TTS_WEB_URI": "http://127.0.0.1:0",
    }


def start_addon(data_dir, supervisor, **options):
    env = addon_environment(data_dir, supervisor, **options)
    return Server(data_dir, "--uri", f"tcp://127.0.0.1:{free_port()}", env=env, command=ENTRY_POINT)
