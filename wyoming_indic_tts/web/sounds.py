"""Routes for the sounds that a message can name."""

import asyncio
from typing import IO

from aiohttp import web

from ..audio.pcm import to_pcm, to_wav
from ..audio.recording import MOST_BYTES
from ..messages import Message
from ..speech.announcer import Announcer
from ..voices.names import shown
from ..voices.sound_users import users_of
from ..voices.sounds import LONGEST_SOUND_SECONDS
from .forms import ConflictError, Form, json_response, wav_response
from .uploads import upload_route


class SoundRoutes:
    def __init__(self, announcer: Announcer) -> None:
        self._sounds = announcer.sounds
        self._library = announcer.catalog.library
        self._prepared = announcer.prepared
        self._adding = asyncio.Lock()

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/sounds", self._list),
            upload_route("/api/sounds/add", self._add),
            web.post("/api/sounds/dependents", self._dependents),
            web.post("/api/sounds/remove", self._remove),
            web.post("/api/sounds/audio", self._audio),
        ]

    async def _list(self, request: web.Request) -> web.Response:
        return await self._reply()

    async def _add(self, form: Form, audio: IO[bytes]) -> web.Response:
        name = form.text("name")
        async with self._adding:
            if self._sounds.has(name) and not form.flag("replace"):
                raise ConflictError(
                    Message("sounds.exists", "There is already a sound called {name}.", name=shown(name))
                )
            await asyncio.to_thread(self._sounds.add, name, audio.read())
        return await self._reply()

    async def _dependents(self, request: web.Request) -> web.Response:
        name, texts = (await Form.of(request)).text("name"), await self._prepared.texts()
        return json_response(
            await asyncio.to_thread(users_of, name, self._sounds, self._library.contents(), texts)
        )

    async def _remove(self, request: web.Request) -> web.Response:
        await asyncio.to_thread(self._sounds.remove, (await Form.of(request)).text("name"))
        return await self._reply()

    async def _audio(self, request: web.Request) -> web.Response:
        name = (await Form.of(request)).text("name")
        samples = await asyncio.to_thread(self._sounds.samples, name)
        if samples is None:
            raise self._sounds.unknown(name)
        return wav_response(to_wav(to_pcm(samples)))

    async def _reply(self) -> web.Response:
        sounds = [
            {
                "name": sound.name,
                "builtIn": sound.is_built_in,
                "overrides": sound.overrides,
                "seconds": sound.seconds,
                "problem": sound.problem,
            }
            for sound in await asyncio.to_thread(self._sounds.describe)
        ]
        return json_response(
            {"sounds": sounds, "mostBytes": MOST_BYTES, "mostSeconds": LONGEST_SOUND_SECONDS}
        )
