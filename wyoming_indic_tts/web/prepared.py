"""Routes for the announcements and templates that are prepared ahead of time."""

import asyncio

from aiohttp import web

from ..audio.pcm import silent_pcm, to_wav
from ..errors import RequestError
from ..settings import LONGEST_TEXT
from ..speech.announcer import Announcer
from ..speech.output import TAIL_SECONDS
from ..speech.prepared.listing import row_as_json
from ..speech.prepared.ranges import offer_ranges
from ..speech.prepared.record import tidy
from ..speech.prepared.templates import variants_of
from .forms import Form, wav_response
from .speaking import message_of

VARIANTS_A_PAGE = 50


class PreparedRoutes:
    def __init__(self, announcer: Announcer) -> None:
        self._announcer = announcer
        self._renderer = announcer.renderer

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
        return web.json_response(await self._renderer.listing.as_json())

    async def _prepare(self, request: web.Request) -> web.Response:
        form = await Form.of(request)
        text, voice = message_of(form, self._announcer)
        is_for_later = form.flag("background") or variants_of(tidy(text)) is not None
        prepare = self._renderer.prepare_soon if is_for_later else self._renderer.prepare
        # A phone whose screen locks drops the connection.
        record = await asyncio.shield(prepare(text, voice))
        return web.json_response(await self._renderer.listing.as_json() | {"id": record.id})

    async def _retake(self, request: web.Request) -> web.Response:
        form = await Form.of(request)
        retake = self._renderer.retake_soon if form.flag("background") else self._renderer.retake
        await retake(form.text("id"), form.whole_number("variant"))
        return await self._announcements(request)

    async def _remove(self, request: web.Request) -> web.Response:
        await asyncio.shield(self._renderer.remove((await Form.of(request)).text("id")))
        return await self._announcements(request)

    async def _audio(self, request: web.Request) -> web.Response:
        form = await Form.of(request)
        target = await self._renderer.target(form.text("id"), form.whole_number("variant"))
        return wav_response(to_wav(await self._renderer.listing.audio(target) + silent_pcm(TAIL_SECONDS)))

    async def _variants(self, request: web.Request) -> web.Response:
        form = await Form.of(request)
        words, start = (
            tidy(form.text("search", "")).casefold().split(),
            max(0, form.whole_number("start") or 0),
        )
        found = [
            (number, target)
            for number, target in enumerate(await self._renderer.variants(form.text("id")))
            if all(word in target.announcement.text.casefold() for word in words)
        ]
        shown = dict(found[start : start + VARIANTS_A_PAGE])
        rows = await self._renderer.listing.rows(list(shown.values()))
        variants = [row_as_json(row) | {"variant": number} for number, row in zip(shown, rows, strict=True)]
        return web.json_response({"total": len(found), "variants": variants})

    async def _count(self, request: web.Request) -> web.Response:
        text = _text(await Form.of(request))
        variants = await asyncio.to_thread(variants_of, text)
        texts = variants or [text]
        examples = list(dict.fromkeys([texts[0], texts[len(texts) // 2], texts[-1]]))
        count = 1 if variants is None else len(variants)
        return web.json_response({"template": variants is not None, "variants": count, "examples": examples})

    async def _ranges(self, request: web.Request) -> web.Response:
        template = await asyncio.to_thread(offer_ranges, _text(await Form.of(request)))
        variants = await asyncio.to_thread(variants_of, template)
        return web.json_response({"template": template, "variants": len(variants or [template])})


def _text(form: Form) -> str:
    text = form.text("text")
    if len(text) > LONGEST_TEXT:
        raise RequestError(f"The text is longer than the limit of {LONGEST_TEXT:,} characters.")
    return tidy(text)
