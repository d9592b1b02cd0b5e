"""The routes."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from urllib.parse import quote, urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler

from .. import PROGRAM
from ..audio.encoding import Encoder
from ..errors import PlainError, RequestError
from ..server.frames import LARGEST_DATA
from ..server.link import UNREAD_SECONDS
from ..speech.announcer import Announcer
from .access import check_access, is_loopback
from .errors import ApiError, openai_error
from .speech_request import parse_speech_request

_LOGGER = logging.getLogger(__name__)


@asynccontextmanager
async def serving_openai_api(announcer: Announcer, uri: str, key: str | None) -> AsyncIterator[None]:
    address = urlsplit(uri)
    host = address.hostname or ""
    if not key and not is_loopback(host):
        raise RequestError(
            f"{uri} can be reached from other machines. Set --http-key, or listen on 127.0.0.1."
        )
    application = _Routes(announcer, key).application()
    # A client that has left should not keep the engine from the others.
    runner = web.AppRunner(
        application,
        access_log=None,
        handler_cancellation=True,
        shutdown_timeout=1,
        keepalive_timeout=UNREAD_SECONDS,
    )
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, address.port).start()
        except OSError as error:
            raise PlainError(
                f"Cannot listen on {uri} ({error.strerror}). Choose another --http-uri."
            ) from None
        base = f"http://{address.netloc.rpartition(':')[0]}:{runner.addresses[0][1]}"
        _LOGGER.info("The OpenAI-compatible routes are at %s/v1", base)
        yield
    finally:
        await runner.cleanup()


class _Routes:
    def __init__(self, announcer: Announcer, key: str | None) -> None:
        self._announcer = announcer
        self._key = key

    def application(self) -> web.Application:
        application = web.Application(middlewares=[self._guarded], client_max_size=LARGEST_DATA)
        application.add_routes(
            [
                web.post("/v1/audio/speech", self._speech),
                web.get("/v1/audio/voices", self._voices),
                web.get("/v1/models", self._models),
            ]
        )
        return application

    @web.middleware
    async def _guarded(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            check_access(request, self._key)
            return await handler(request)
        except web.HTTPRequestEntityTooLarge:
            return openai_error(
                ApiError(f"The body is over the limit of {LARGEST_DATA:,} bytes.", 413, "too_large")
            )
        except (web.HTTPNotFound, web.HTTPMethodNotAllowed) as error:
            routes = "POST /v1/audio/speech, GET /v1/audio/voices and GET /v1/models"
            return openai_error(ApiError(f"The routes are {routes}.", error.status, "unknown_url"))
        except PlainError as error:
            return openai_error(error)

    async def _models(self, request: web.Request) -> web.Response:
        model = {"id": PROGRAM, "object": "model", "created": 0, "owned_by": PROGRAM}
        return web.json_response({"object": "list", "data": [model]})

    async def _voices(self, request: web.Request) -> web.Response:
        voices = self._announcer.catalog.voices()
        rows = [
            {"id": each.id, "name": f"{each.label} ({each.language})", "language": each.language}
            for each in voices
        ]
        return web.json_response({"voices": rows})

    async def _speech(self, request: web.Request) -> web.StreamResponse:
        try:
            async with asyncio.timeout(UNREAD_SECONDS):
                body = await request.read()
        except TimeoutError:
            raise ApiError(f"The body did not arrive within {UNREAD_SECONDS} s.", 408, "timeout") from None
        wanted = parse_speech_request(body, self._announcer.catalog)
        speech = self._announcer.begin(wanted.voice, speed=wanted.speed)
        try:
            speech.reader.feed(wanted.text)
        except RequestError as error:
            raise ApiError(str(error), code="string_above_max_length", param="input") from None
        speech.reader.finish()
        async with aclosing(speech.audio()) as chunks:
            # Until the first audio, a failure can still have its own status.
            pcm: bytes | None = await anext(chunks)
            encoder = Encoder(wanted.form)
            response = web.StreamResponse(headers={"Content-Type": wanted.form.content_type})
            if speech.standby_reason:
                response.headers["X-Standby-Reason"] = quote(speech.standby_reason[:600], errors="replace")
            try:
                await response.prepare(request)
                while pcm:
                    await _write(response, await asyncio.to_thread(encoder.feed, pcm))
                    pcm = await anext(chunks, None)
                await _write(response, encoder.finish())
            except (PlainError, OSError) as error:
                if isinstance(error, PlainError):
                    _LOGGER.warning("Request failed after its first audio: %s", error)
                # Ending the body in the ordinary way would pass a cut clip for a whole one.
                if request.transport:
                    request.transport.abort()
        return response


async def _write(response: web.StreamResponse, encoded: bytes) -> None:
    async with asyncio.timeout(UNREAD_SECONDS):
        await response.write(encoded)
