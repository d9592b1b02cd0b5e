"""The route that prepares every announcement in an uploaded list."""

import asyncio
from itertools import islice

from aiohttp import web

from ..errors import PlainError
from ..home_assistant import HomeAssistant
from ..speech.announcer import Announcer
from ..speech.prepared.found import FoundMessage
from ..speech.prepared.jinja import has_jinja
from ..speech.prepared.list_file import parse_announcements
from ..voices.catalog import Voice
from .forms import Form, json_response

MOST_REFUSALS_SHOWN = 20
_LONGEST_QUOTE = 80


class ImportRoutes:
    def __init__(self, announcer: Announcer, home_assistant: HomeAssistant) -> None:
        self._announcer = announcer
        self._home_assistant = home_assistant

    def routes(self) -> list[web.RouteDef]:
        return [web.post("/api/announcements/import", self._import)]

    async def _import(self, request: web.Request) -> web.Response:
        """The body is the file, and the query has its name and the voice."""
        form = Form(request.query)
        voice = self._announcer.catalog.find(form.text("voice"))
        texts = await asyncio.to_thread(parse_announcements, await request.read(), form.text("name"))
        # A phone whose screen locks drops the connection.
        refusals = await asyncio.shield(self._prepare(texts, voice))
        shown = [
            {"text": text[:_LONGEST_QUOTE], "reason": str(error)}
            for text, error in islice(refusals.items(), MOST_REFUSALS_SHOWN)
        ]
        return json_response(
            {"added": len(texts) - len(refusals), "refusedCount": len(refusals), "refused": shown}
        )

    async def _prepare(self, texts: list[str], voice: Voice) -> dict[str, PlainError]:
        """Return why each line that was refused was."""
        wanted: dict[str, str | FoundMessage] = {}
        refusals: dict[str, PlainError] = {}
        for text in texts:
            try:
                is_for_home = has_jinja(text) and self._home_assistant.is_connected
                wanted[text] = await self._home_assistant.expand(text, voice.id) if is_for_home else text
            except PlainError as error:
                refusals[text] = error
        outcomes = await self._announcer.prepared.add_all([(each, voice) for each in wanted.values()])
        return refusals | {
            text: outcome
            for text, outcome in zip(wanted, outcomes, strict=True)
            if isinstance(outcome, PlainError)
        }
