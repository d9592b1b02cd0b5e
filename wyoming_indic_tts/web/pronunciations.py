"""Routes for the pronunciations."""

from aiohttp import web

from ..speech.announcer import Announcer
from .forms import ConflictError, Form


class PronunciationRoutes:
    def __init__(self, announcer: Announcer) -> None:
        self._announcer = announcer

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/pronunciations", self._pronunciations),
            web.post("/api/pronunciations", self._save_pronunciations),
        ]

    async def _pronunciations(self, request: web.Request) -> web.Response:
        pronunciations = self._announcer.pronunciations
        return web.json_response(
            {
                "source": pronunciations.source(),
                "count": len(pronunciations.entries()),
                "faults": pronunciations.faults(),
            }
        )

    async def _save_pronunciations(self, request: web.Request) -> web.Response:
        form = await Form.of(request)
        pronunciations = self._announcer.pronunciations
        if pronunciations.source() != form.text("basedOn") and not form.flag("replace"):
            raise ConflictError("The pronunciations were changed elsewhere since this page read them.")
        pronunciations.save(form.text("source"))
        return await self._pronunciations(request)
