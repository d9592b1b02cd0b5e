"""A small stand-in for Home Assistant's WebSocket API, on loopback and in a thread of its own.

    with FakeHomeAssistant() as home:
        home.automate("Door", speak("Someone is at the door."))
        Server(folder, "--home-assistant-url", home.url, "--home-assistant-token", home.token)

`home.clears` counts the calls of `tts.clear_cache`. It answers under any path prefix, as the Supervisor does.
"""

import asyncio
import re
import threading

from aiohttp import web

OURS = "tts.wyoming_indic_tts"
_OPEN_TO_ALL = ("core_config_updated", "entity_registry_updated", "service_registered", "service_removed")


def speak(message, voice=None, engine=OURS):
    data = {"media_player_entity_id": "media_player.hall", "message": message}
    data |= {"options": {"voice": voice}} if voice else {}
    return {"action": "tts.speak", "target": {"entity_id": engine}, "data": data}


class FakeHomeAssistant:
    token = "the-administrators-token"
    guest_token = "a-guests-token"

    def __init__(self, port=0):
        self.port = port
        self.config = {"language": "en", "time_zone": "Asia/Kolkata", "state": "RUNNING"}
        self.states = {}
        self.registry = []
        self.devices = []
        self.areas = []
        self.configs = {}  # of automations and scripts, by entity
        self.pipelines = []  # the first is the preferred one
        self.exposed = []
        self.commands = []  # all that were received
        self._subscriptions = []
        self._transports = set()
        self._loop = None
        self.add_engine(OURS, "wyoming", "wyoming-indic-tts")

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def clears(self):
        return sum(
            each["type"] == "call_service" and each["service"] == "clear_cache" for each in self.commands
        )

    def set_state(self, entity, state, **attributes):
        self.states[entity] = {"entity_id": entity, "state": str(state), "attributes": attributes}
        self._send(lambda asked: entity in asked.get("entity_ids", ()), {"c": {entity: {"+": {"s": state}}}})

    def register(self, entity, **fields):
        self.registry.append({"entity_id": entity, "platform": "demo", "unique_id": entity, **fields})
        self.fire("entity_registry_updated", action="create", entity_id=entity)

    def add_engine(self, entity, platform="google_translate", name="Google Translate", last_used="unknown"):
        self.set_state(entity, last_used)
        self.register(entity, platform=platform, original_name=name)

    def add_assistant(self, name, language, voice=None, engine=OURS):
        languages = dict.fromkeys(("language", "conversation_language", "tts_language"), language)
        self.pipelines.append(
            {"id": name, "name": name, "tts_engine": engine, "tts_voice": voice} | languages
        )

    def automate(self, name, *actions, **config):
        """Add or replace an automation."""
        entity = "automation." + re.sub(r"\W", "_", name.lower())
        self.configs[entity] = {"alias": name, "actions": list(actions), **config}
        self.set_state(entity, "on", friendly_name=name)
        self.fire("automation_reloaded")

    def script(self, name, *actions, **config):
        self.configs[f"script.{name}"] = {"sequence": list(actions), **config}
        self.set_state(f"script.{name}", "off", friendly_name=config.get("alias", name))
        self.fire("service_registered", domain="script", service=name)

    def fire(self, event_type, **data):
        self._send(
            lambda asked: asked.get("event_type") == event_type, {"event_type": event_type, "data": data}
        )

    def _send(self, wants, event):
        async def send():
            for socket, asked in list(self._subscriptions):
                if wants(asked) and not socket.closed:
                    await socket.send_json({"id": asked["id"], "type": "event", "event": event})

        if self._loop:
            self._run(send())

    def _run(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def __enter__(self):
        """Start, or start again on the same port."""

        async def start():
            app = web.Application()
            app.router.add_get("/{prefix:.*}websocket", self._converse)
            self._runner = web.AppRunner(app, access_log=None)
            await self._runner.setup()
            await web.TCPSite(self._runner, "127.0.0.1", self.port).start()
            return self._runner.addresses[0][1]

        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self.port = self._run(start())
        return self

    def __exit__(self, *_):
        async def stop():
            for site in self._runner.sites:
                await site.stop()
            for transport in list(self._transports):
                transport.abort()
            await self._runner.cleanup()

        if self._loop:
            self._run(stop())
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()
            self._loop, self._subscriptions = None, []

    async def _converse(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        self._transports.add(request.transport)
        await socket.send_json({"type": "auth_required"})
        token = (await socket.receive_json())["access_token"]
        if token not in (self.token, self.guest_token):
            await socket.send_json({"type": "auth_invalid", "message": f"Invalid access token {token}"})
            return socket
        await socket.send_json({"type": "auth_ok"})
        async for frame in socket:
            asked = frame.json()
            self.commands.append(asked)
            try:
                reply = {"success": True, "result": self._answer(socket, asked, token == self.token)}
            except LookupError as error:
                reply = {"success": False, "error": {"code": error.args[0], "message": "No."}}
            await socket.send_json({"id": asked["id"], "type": "result", **reply})
            if asked["type"] == "subscribe_entities":
                states = {each: {"s": self.states[each]["state"]} for each in asked["entity_ids"]}
                await socket.send_json({"id": asked["id"], "type": "event", "event": {"a": states}})
        return socket

    def _answer(self, socket, asked, is_admin):
        match asked["type"]:
            case "subscribe_events" if not is_admin and asked["event_type"] not in _OPEN_TO_ALL:
                raise LookupError("unauthorized")
            case "subscribe_events" | "subscribe_entities":
                return self._subscriptions.append((socket, asked))
            case "unsubscribe_events":
                self._subscriptions = [
                    (its, each)
                    for its, each in self._subscriptions
                    if (its, each["id"]) != (socket, asked["subscription"])
                ]
                return None
            case "get_config":
                return self.config
            case "get_states":
                return list(self.states.values())
            case "config/entity_registry/list":
                return self.registry
            case "config/entity_registry/get_entries":
                return {
                    each["entity_id"]: each
                    for each in self.registry
                    if each["entity_id"] in asked["entity_ids"]
                }
            case "config/device_registry/list":
                return self.devices
            case "config/area_registry/list":
                return self.areas
            case "tts/engine/list":
                return {"providers": [{"engine_id": each} for each in self.states if each.startswith("tts.")]}
            case "assist_pipeline/pipeline/list":
                preferred = self.pipelines[0]["id"] if self.pipelines else None
                return {"pipelines": self.pipelines, "preferred_pipeline": preferred}
            case "homeassistant/expose_entity/list":
                return {"exposed_entities": {each: {"conversation": True} for each in self.exposed}}
            case "automation/config" | "script/config":
                if asked["entity_id"] not in self.configs:
                    raise LookupError("not_found")
                return {"config": self.configs[asked["entity_id"]]}
            case "call_service":
                return {}
        raise LookupError("unknown_command")
