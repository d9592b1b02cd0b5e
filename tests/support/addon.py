"""The add-on's manifest, and a stand-in for the Supervisor on loopback."""

import asyncio
import json
import socket
import sys
import threading
from contextlib import contextmanager
from urllib.parse import urlsplit

import aiohttp
import yaml
from aiohttp import web

from tests.support.home_assistant_fake import FakeHomeAssistant
from tests.support.paths import ROOT
from tests.support.server import Server

MANIFEST = yaml.safe_load((ROOT / "config.yaml").read_text())
ENTRY_POINT = (sys.executable, "-m", "wyoming_indic_tts.addon")
TOKEN = "made-up-token"


class MockSupervisor:
    """Grants what config.yaml asks for and nothing else, as the real one does."""

    def __init__(self, home):
        self.home = home
        self.core = (home.url, home.token)  # where the WebSocket API is passed on to; a real core will do
        self.refusals = 0  # how many more discoveries get HTTP 502, as while Home Assistant restarts
        self.discoveries = []
        self.port_answered = []  # for each discovery, whether the announced port was open
        self.clears = 0

    async def discover(self, request):
        body = await request.json()
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            return web.Response(status=401)
        if self.refusals:
            self.refusals -= 1
            return web.Response(status=502)
        if body["service"] not in MANIFEST["discovery"]:
            return web.Response(status=403)
        with socket.socket() as probe:
            port = urlsplit(body["config"]["uri"]).port
            self.port_answered.append(probe.connect_ex(("127.0.0.1", port)) == 0)
        self.discoveries.append(body)
        return web.Response()

    async def proxy(self, request):
        client = web.WebSocketResponse()
        await client.prepare(request)
        await client.send_json({"type": "auth_required"})
        if (await client.receive_json())["access_token"] != TOKEN or not MANIFEST.get("homeassistant_api"):
            await client.send_json({"type": "auth_invalid"})
            return client
        address, token = self.core
        async with aiohttp.ClientSession() as session, session.ws_connect(f"{address}/api/websocket") as core:
            await core.receive_json()
            await core.send_json({"type": "auth", "access_token": token})
            clearing = set()

            async def pass_replies():
                async for frame in core:
                    self.clears += frame.json().get("id") in clearing
                    await client.send_str(frame.data)
                await client.close()

            replies = asyncio.create_task(pass_replies())
            async for frame in client:
                if frame.json().get("service") == "clear_cache":
                    clearing.add(frame.json()["id"])
                await core.send_str(frame.data)
            replies.cancel()
        return client

    async def serve(self, listener, stopping):
        app = web.Application()
        app.add_routes([web.post("/discovery", self.discover), web.get("/core/api/websocket", self.proxy)])
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await runner.setup()
        await web.SockSite(runner, listener).start()
        await asyncio.to_thread(stopping.wait)
        await runner.cleanup()


@contextmanager
def mock_supervisor():
    with FakeHomeAssistant() as home, socket.create_server(("127.0.0.1", 0)) as listener:
        supervisor, stopping = MockSupervisor(home), threading.Event()
        supervisor.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(
            target=asyncio.run, args=[supervisor.serve(listener, stopping)], daemon=True
        )
        thread.start()
        try:
            yield supervisor
        finally:
            stopping.set()
            thread.join()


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


def start_addon(data_dir, supervisor, env=None, **options):
    env = addon_environment(data_dir, supervisor, **options) | (env or {})
    return Server(data_dir, "--uri", f"tcp://127.0.0.1:{free_port()}", env=env, command=ENTRY_POINT)
