"""Routes for the pronunciations."""

from dataclasses import asdict

from aiohttp import web

from ..messages import Message
from ..speech.announcer import Announcer
from .forms import ConflictError, Form, json_response


class PronunciationRoutes:
    def __init__(self, announcer: Announcer) -> None:
        self._pronunciations = announcer.pronunciations

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/pronunciations", self._list),
            web.post("/api/pronunciations", self._save),
            web.post("/api/pronunciations/add", self._add),
            web.post("/api/pronunciations/remove", self._remove),
        ]

    async def _list(self, request: web.Request) -> web.Response:
        return self._reply()

    async def _save(self, request: web.Request) -> web.Response:
        form = await Form.of(request)
        if self._pronunciations.source() != form.text("basedOn") and not form.flag("replace"):
            raise ConflictError(
                Message(
                    "page.changed-elsewhere",
                    "The pronunciations were changed elsewhere since this page read them.",
                )
            )
        self._pronunciations.save(form.text("source"))
        return self._reply()

    async def _add(self, request: web.Request) -> web.Response:
        form = await Form.of(request)
        old = self._pronunciations.add(
            form.text("written"), form.text("spoken"), form.optional_text("language")
        )
        return self._reply(replaced=old and old.spoken)

    async def _remove(self, request: web.Request) -> web.Response:
        form = await Form.of(request)
        self._pronunciations.remove(form.text("written"), form.optional_text("language"))
        return self._reply()

    def _reply(self, **extra: object) -> web.Response:
        state = self._pronunciations.state()
        return json_response(
            {
                "source": state.source,
                "count": len(state.in_use.entries),
                "faults": state.faults,
                "entries": [asdict(entry) for entry in state.in_use.entries.values()],
                "faultyLines": [
                    {"line": line.number, "text": line.text, "detail": line.detail}
                    for line in state.faulty_lines
                ],
                "problem": state.problem,
                "usingLastGood": state.is_last_good,
                **extra,
            }
        )
