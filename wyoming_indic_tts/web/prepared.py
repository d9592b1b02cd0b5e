"""Routes for the speech that is prepared ahead of time."""

import asyncio

from aiohttp import web

from ..audio.pcm import silent_pcm, to_wav
from ..errors import RequestError
from ..home_assistant import HomeAssistant
from ..messages import Message
from ..settings import LONGEST_TEXT
from ..speech.announcer import Announcer
from ..speech.output import TAIL_SECONDS
from ..speech.prepared.found import FoundMessage
from ..speech.prepared.jinja import has_jinja
from ..speech.prepared.ranges import offer_ranges
from ..speech.prepared.templates import variants_of
from ..speech.prepared.wording import tidy
from .forms import Form, json_response, wav_response
from .speaking import SpeakingRoutes


class PreparedRoutes:
    def __init__(self, announcer: Announcer, home_assistant: HomeAssistant) -> None:
        self._announcer = announcer
        self._prepared = announcer.prepared
        self._home_assistant = home_assistant

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/announcements", self._announcements),
            web.post("/api/announcements/prepare", self._prepare),
            web.post("/api/announcements/retake", self._retake),
            web.post("/api/announcements/remove", self._remove),
            web.post("/api/announcements/audio", self._audio),
            web.post("/api/announcements/variants", self._variants),
            web.post("/api/announcements/count", self._count),
            web.post("/api/announcements/ranges", self._ranges),
        ]

    async def _announcements(self, request: web.Request) -> web.Response:
        return json_response(await self._prepared.as_json())

    async def _prepare(self, request: web.Request) -> web.Response:
        form = await Form.of(request)
        text, voice = _text(form), self._announcer.catalog.find(form.text("voice"))
        # A phone whose screen locks drops the connection.
        entry_id = await asyncio.shield(
            self._prepared.add(await self._expanded(text, voice.id) or text, voice)
        )
        return json_response(await self._prepared.as_json() | {"id": entry_id})

    async def _retake(self, request: web.Request) -> web.Response:
        form = await Form.of(request)
        await asyncio.shield(self._prepared.retake(form.text("id"), form.whole_number("variant")))
        return await self._announcements(request)

    async def _remove(self, request: web.Request) -> web.Response:
        await asyncio.shield(self._prepared.remove((await Form.of(request)).text("id")))
        return await self._announcements(request)

    async def _audio(self, request: web.Request) -> web.StreamResponse:
        form = await Form.of(request)
        text, voice, pcm = await self._prepared.sample(form.text("id"), form.whole_number("variant"))
        if voice:
            return await SpeakingRoutes(self._announcer).speak(request, text, voice)
        return wav_response(to_wav(pcm + silent_pcm(TAIL_SECONDS)))

    async def _variants(self, request: web.Request) -> web.Response:
        form = await Form.of(request)
        words, start = tidy(form.text("search", "")).casefold().split(), form.whole_number("start") or 0
        return json_response(await self._prepared.variants(form.text("id"), words, max(0, start)))

    async def _count(self, request: web.Request) -> web.Response:
        form = await Form.of(request)
        text, reason = _text(form), None
        variants: list[str] | None
        if found := await self._expanded(text, form.optional_text("voice")):
            variants, reason = list(dict.fromkeys(each.text for each in found.sentences)), found.reason
        else:
            variants = await asyncio.to_thread(variants_of, text)
        texts = variants or [text]
        examples = list(dict.fromkeys([texts[0], texts[len(texts) // 2], texts[-1]]))
        count = 1 if variants is None else len(variants)
        reply = {"template": variants is not None, "variants": count, "examples": examples}
        return json_response(reply | ({"reason": reason} if reason else {}))

    async def _ranges(self, request: web.Request) -> web.Response:
        template = await asyncio.to_thread(offer_ranges, _text(await Form.of(request)))
        variants = await asyncio.to_thread(variants_of, template)
        return json_response({"template": template, "variants": len(variants or [template])})

    async def _expanded(self, text: str, voice_id: str | None) -> FoundMessage | None:
        """Return what a line in Home Assistant's template language can say, if there is one to ask."""
        if has_jinja(text) and self._home_assistant.is_connected:
            return await self._home_assistant.expand(text, voice_id)
        return None


def _text(form: Form) -> str:
    text = form.text("text")
    if len(text) > LONGEST_TEXT:
        raise RequestError(
            Message(
                "prepared.text-too-long",
                "The text is longer than the limit of {limit:,} characters.",
                limit=LONGEST_TEXT,
            )
        )
    return tidy(text)
