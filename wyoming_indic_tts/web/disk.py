"""Routes for the disk that is used, and for freeing what the settings do not need."""

import asyncio
from collections.abc import Iterable

from aiohttp import web

from ..engines import storage
from ..models.machine import free_disk
from ..speech.announcer import Announcer
from .forms import json_response


class DiskRoutes:
    def __init__(self, announcer: Announcer) -> None:
        self._settings = announcer.settings

    def routes(self) -> list[web.RouteDef]:
        return [web.get("/api/disk", self._disk), web.post("/api/disk/prune", self._prune)]

    async def _disk(self, request: web.Request) -> web.Response:
        return json_response(await asyncio.to_thread(self._measure))

    def _measure(self) -> dict[str, object]:
        return {
            "used": [
                {"kind": item.paths[0].name, "bytes": item.size}
                for item in storage.disk_usage(self._settings)
            ],
            "unused": _described(storage.unused(self._settings)),
            "free": free_disk(self._settings.data_dir),
        }

    async def _prune(self, request: web.Request) -> web.Response:
        return json_response({"deleted": _described(await asyncio.to_thread(storage.prune, self._settings))})


def _described(items: Iterable[storage.DiskItem]) -> list[dict[str, object]]:
    return [{"title": item.title, "bytes": item.size} for item in items]
