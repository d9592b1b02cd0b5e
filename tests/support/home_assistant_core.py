"""A real, minimal Home Assistant core on loopback that obeys JSON lines. It runs in Home Assistant's Python.

Each line is {"command": a method of `Driver`, "arguments": {...}}, and gets {"result"} or {"error"}.
"""

import asyncio
import base64
import json
import logging
import socket
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

import aiohttp
from homeassistant import auth, bootstrap, config, config_entries, core, loader
from homeassistant.components import assist_pipeline, assist_satellite, conversation, media_source, tts
from homeassistant.components.homeassistant import exposed_entities
from homeassistant.components.http import config as http_config
from homeassistant.components.network import util as network_util
from homeassistant.helpers import config_validation, script, template
from homeassistant.helpers.service_info.hassio import HassioServiceInfo
from homeassistant.setup import async_setup_component
from homeassistant.util import language as language_util

sys.path.append(str(Path(__file__).parents[2]))
from tests.support.home_assistant_devices import EsphomeSpeaker, Satellite

HOST = "127.0.0.1"


async def start_core(folder):
    network_util.async_get_source_ip = lambda _target: HOST  # no probe for the route to the outside
    hass = core.HomeAssistant(folder)
    hass.config.skip_pip = True
    loader.async_setup(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    await bootstrap.async_load_base_functionality(hass)
    hass.auth = await auth.auth_manager_from_config(hass, [], [])
    with socket.create_server((HOST, 0)) as probe:
        web = {"server_host": [HOST], "server_port": probe.getsockname()[1]}
    # Saved as confirmed: with a setting from YAML, a failed bind falls back to all interfaces.
    store = await http_config.async_get_and_load_store(hass)
    await store.async_set_pending(http_config.HTTP_STORAGE_SCHEMA(web))
    await store.async_promote_pending()
    for domain in ("homeassistant", "media_source", "wyoming", "websocket_api", "api", "config"):
        assert await async_setup_component(hass, domain, {}), f"could not set up {domain}"
    await hass.async_start()
    return hass


class Player:
    """Fetches a clip over HTTP, as a media player does."""

    def __init__(self, url):
        self.status, self.body, self.first_byte_seconds = None, b"", None
        self.has_begun = asyncio.Event()
        self.task = asyncio.create_task(self._fetch(url))

    async def _fetch(self, url):
        began = time.monotonic()
        try:
            async with aiohttp.ClientSession() as web, web.get(url) as reply:
                self.status = reply.status
                async for piece in reply.content.iter_any():
                    self.body += piece
                    self.first_byte_seconds = self.first_byte_seconds or time.monotonic() - began
                    self.has_begun.set()
        finally:
            self.has_begun.set()


class Driver:
    def __init__(self, hass):
        self.hass = hass
        self.base_url = f"http://{HOST}:{hass.http.server_port}"
        self.player = None
        self.played = []
        self.speakers = {}
        self.complaints = []
        collector = logging.Handler(logging.WARNING)
        collector.emit = lambda record: self.complaints.append(record.getMessage())
        for name in ("tts", "wyoming"):
            logging.getLogger(f"homeassistant.components.{name}").addHandler(collector)
        hass.services.async_register(
            "media_player", "play_media", core.callback(lambda c: self.played.append(c))
        )

    def _entity(self, entity):
        return self.hass.data[tts.DATA_COMPONENT].get_entity(entity)

    async def _finish_flow(self, source, data, answer):
        flows = self.hass.config_entries.flow
        step = await flows.async_init("wyoming", context={"source": source}, data=data)
        step = await flows.async_configure(step["flow_id"], answer)
        await self.hass.async_block_till_done()
        made = [
            e for e in self.hass.data[tts.DATA_COMPONENT].entities if e.config_entry is step.get("result")
        ]
        assert made, f"no TTS entity: {step.get('errors') or step.get('reason')}"
        return made[0].entity_id

    async def add(self, port):
        return await self._finish_flow("user", None, {"host": HOST, "port": port})

    async def add_discovered(self, config, name):
        found = HassioServiceInfo(config=config, name=name, slug="local_addon", uuid=config["uri"])
        return await self._finish_flow("hassio", found, {})

    async def remove(self, entity):
        await self.hass.config_entries.async_remove(self._entity(entity).config_entry.entry_id)

    async def poll(self, entity):
        await self._entity(entity).config_entry.runtime_data.coordinator.async_refresh()
        await self.hass.async_block_till_done()

    async def describe(self, entity):
        found = self._entity(entity)
        tags = found.supported_languages
        bases = {language_util.Dialect.parse(tag).language for tag in tags}
        return {
            "streaming": found.async_supports_streaming_input(),
            "pipeline_languages": {base: language_util.matches(base, tags) for base in bases},
            "voices": {t: {v.voice_id: v.name for v in found.async_get_supported_voices(t)} for t in tags},
        }

    async def begin_actions(self, actions):
        """Run an automation's actions, of which the last must speak, and start playing."""
        self.complaints.clear()
        steps = await script.async_validate_actions_config(
            self.hass, config_validation.SCRIPT_SCHEMA(actions)
        )
        await script.Script(self.hass, steps, "test", "script").async_run(context=core.Context())
        await self._play_what_was_sent()

    async def _play_what_was_sent(self):
        if self.played:
            media_id = self.played.pop().data["media_content_id"]
            media = await media_source.async_resolve_media(self.hass, media_id, None)
            self.player = Player(self.base_url + media.url)

    async def load_home(self):
        """Set up all that the folder's configuration.yaml names."""
        written = await config.async_hass_config_yaml(self.hass)
        for domain in written:
            assert await async_setup_component(self.hass, domain, written), f"could not set up {domain}"
        await self.hass.async_block_till_done()

    async def act(self, action, **data):
        await self.hass.services.async_call(*action.split("."), data, blocking=True)

    async def begin_with_state(self, entity, state):
        """Change a state, let the automation that it triggers run, and start playing."""
        self.complaints.clear()
        self.player, before = None, self.hass.states.get(entity)
        self.hass.states.async_set(entity, state, before and before.attributes)
        await self.hass.async_block_till_done()
        await self._play_what_was_sent()
        assert self.player, "nothing was said"

    async def expose(self, entity):
        exposed_entities.async_expose_entity(self.hass, conversation.DOMAIN, entity, True)

    async def render(self, text):
        return str(template.Template(text, self.hass).async_render())

    async def reply_to(self, text, language):
        result = await conversation.async_converse(self.hass, text, None, core.Context(), language)
        return result.response.speech["plain"]["speech"]

    async def add_satellite(self, entity, language, voice):
        """Add `assist_satellite.kitchen`, whose assistant speaks with this voice."""

        def play(url):
            self.player = Player(self.base_url + urlsplit(url).path)

        self.hass.config.internal_url = self.base_url
        pipeline = assist_pipeline.async_get_pipeline(self.hass)
        await assist_pipeline.async_update_pipeline(
            self.hass,
            pipeline,
            language=language,
            conversation_language=language,
            tts_engine=entity,
            tts_language=language,
            tts_voice=voice,
        )
        await self.hass.data[assist_satellite.DATA_COMPONENT].async_add_entities([Satellite(play)])

    async def begin_on_speaker(self, entity, text, name):
        """Start a reply on an ESPHome device with a plain `speaker:`."""
        options = {
            "preferred_format": "wav",
            "preferred_sample_rate": 16000,
            "preferred_sample_channels": 1,
            "preferred_sample_bytes": 2,
        }
        stream = tts.async_create_stream(self.hass, entity, "en", options)
        stream.async_set_message(text)
        speaker = EsphomeSpeaker()
        self.speakers[name] = speaker, asyncio.create_task(speaker.listen_to(stream))

    async def finish_on_speaker(self, name):
        speaker, playing = self.speakers.pop(name)
        await playing
        return {"played": base64.b64encode(speaker.played).decode()}

    async def begin_stream(self, entity, text, language, options):
        """Feed the text four characters at a time, as a language model would, and start playing."""

        async def tokens():
            for at in range(0, len(text), 4):
                yield text[at : at + 4]
                await asyncio.sleep(0.005)

        self.complaints.clear()
        stream = tts.async_create_stream(self.hass, entity, language, options)
        stream.async_set_message_stream(tokens())
        self.player = Player(self.base_url + stream.url)

    async def wait_for_first_bytes(self):
        await self.player.has_begun.wait()

    async def finish(self):
        await self.player.task
        await self.hass.async_block_till_done(wait_background_tasks=False)
        return {
            "status": self.player.status,
            "body": base64.b64encode(self.player.body).decode(),
            "first_byte_seconds": self.player.first_byte_seconds,
            "complaints": list(self.complaints),
        }

    async def cache_files(self):
        await self.hass.async_block_till_done()
        return sorted(map(str, Path(self.hass.data[tts.DATA_TTS_MANAGER].cache_dir).iterdir()))

    async def clear_cache(self):
        await self.hass.services.async_call("tts", "clear_cache", blocking=True)

    async def set_state(self, entity, state, **attributes):
        self.hass.states.async_set(entity, state, attributes)

    async def set_time_zone(self, name):
        await self.hass.config.async_set_time_zone(name)

    async def rest_api(self, group="system-admin"):
        """The address of the APIs, and a token such as the Supervisor holds."""
        user = await self.hass.auth.async_create_system_user("Supervisor", group_ids=[group])
        token = self.hass.auth.async_create_access_token(
            await self.hass.auth.async_create_refresh_token(user)
        )
        return self.base_url, token


async def main(folder):
    hass = await start_core(folder)
    driver = Driver(hass)
    try:
        while line := await asyncio.to_thread(sys.stdin.readline):
            request = json.loads(line)
            try:
                async with asyncio.timeout(240):
                    reply = {"result": await getattr(driver, request["command"])(**request["arguments"])}
            except Exception as error:
                logging.exception("%s failed", request["command"])
                reply = {"error": f"{type(error).__name__}: {error}"}
            print(json.dumps(reply), flush=True)
    finally:
        await hass.async_stop(force=True)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
