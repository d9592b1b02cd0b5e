"""Routes for the announcements that are prepared ahead of time."""

import asyncio

from aiohttp import web

from ..speech.announcer import Announcer
from .forms import Form
from .speaking import message_of


class PreparedRoutes:
    def __init__(self, announcer: Announcer) -> None:
        self._announcer = announcer

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/announcements", self._announcements),
            web.post("/api/announcements/prepare", self._prepare),
            web.post("/api/announcements/retake", self._retake),
            web.post("/api/announcements/remove", self._remove),
        ]

    async def _announcements(self, request: web.Request) -> web.Response:
        rows = [
            {"id": each.id, "text": each.text, "voice": each.voice, "take": each.take}
            for each in self._announcer.prepared.announcements()
        ]
        return web.json_response({"announcements": rows})

    async def _prepare(self, request: web.Request) -> web.Response:
        text, voice = message_of(await Form.of(request), self._announcer)
        # It can take minutes, and a phone whose screen locks drops the connection.
        await asyncio.shield(self._announcer.prepare(text, voice))
        return await self._announcements(request)

    async def _retake(self, request: web.Request) -> web.Response:
        await asyncio.shield(self._announcer.retake((await Form.of(request)).text("id")))
        return await self._announcements(request)

    async def _remove(self, request: web.Request) -> web.Response:
        prepared = self._announcer.prepared
        await asyncio.to_thread(prepared.remove, prepared.find((await Form.of(request)).text("id")))
        return await self._announcements(request)
