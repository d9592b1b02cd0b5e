"""The routes."""

import asyncio
import base64
import json
import logging
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, closing
from urllib.parse import quote, urlsplit

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler

from .. import PROGRAM
from ..audio.encoding import Encoder
from ..errors import PlainError, RequestError
from ..speech.announcer import Announcer
from ..speech.clients import LARGEST_DATA, UNREAD_SECONDS, ShuttingDown
from ..speech.request import Request
from .access import check_access, is_loopback
from .connections import HttpConnections
from .errors import ApiError, openai_error
from .speech_request import SpeechRequest, parse_speech_request

_LOGGER = logging.getLogger(__name__)

PUBLIC_ROUTES = ("/v1/audio/voices", "/v1/audio/models", "/v1/models")
BYTES_IN_AN_EVENT = 24_000


def _is_not_a_clients_mistake(record: logging.LogRecord) -> bool:
    """The client has been told, and aiohttp's report would quote what it sent, which may hold a code."""
    return not (
        record.exc_info and isinstance(record.exc_info[1], HttpProcessingError | web.RequestPayloadError)
    )


_LOGGER.addFilter(_is_not_a_clients_mistake)


@asynccontextmanager
async def serving_openai_api(announcer: Announcer, uri: str, key: str | None) -> AsyncIterator[None]:
    address = urlsplit(uri)
    host = address.hostname or ""
    if not key and not is_loopback(host):
        raise RequestError(
            f"{uri} can be reached from other machines. Set --http-key, or listen on 127.0.0.1."
        )
    connections = HttpConnections()
    application = _Routes(announcer, key, connections).application()
    # A client that has left should not keep the engine from the others.
    runner = web.AppRunner(
        application,
        access_log=None,
        logger=_LOGGER,
        handler_cancellation=True,
        shutdown_timeout=1,
        keepalive_timeout=UNREAD_SECONDS,
    )
    await runner.setup()
    try:
        try:
            assert runner.server and address.port is not None
            listener = await asyncio.get_running_loop().create_server(
                connections.counting(runner.server), host, address.port
            )
        except OSError as error:
            raise PlainError(
                f"Cannot listen on {uri} ({error.strerror}). Choose another --http-uri."
            ) from None
        base = f"http://{address.netloc.rpartition(':')[0]}:{listener.sockets[0].getsockname()[1]}"
        _LOGGER.info("The OpenAI-compatible routes are at %s/v1", base)
        with closing(listener):
            yield
    finally:
        await runner.cleanup()


class _Routes:
    def __init__(self, announcer: Announcer, key: str | None, connections: HttpConnections) -> None:
        self._announcer = announcer
        self._key = key
        self._connections = connections
        self._speaking: set[Request] = set()

    def application(self) -> web.Application:
        application = web.Application(middlewares=[self._guarded], client_max_size=LARGEST_DATA)
        application.add_routes(
            [
                web.post("/v1/audio/speech", self._speech),
                web.get("/v1/audio/voices", self._voices),
                web.get("/v1/audio/models", self._audio_models),
                web.get("/v1/models", self._models),
            ]
        )
        application.on_shutdown.append(self._shut_down)
        return application

    async def _shut_down(self, application: web.Application) -> None:
        for speech in self._speaking:
            speech.abort(ShuttingDown())

    @web.middleware
    async def _guarded(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            self._check_access(request)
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

    def _check_access(self, request: web.Request) -> bool:
        return check_access(request, self._key, is_public=request.path in PUBLIC_ROUTES)

    async def _audio_models(self, request: web.Request) -> web.Response:
        return web.json_response({"models": [{"id": PROGRAM, "name": PROGRAM}]})

    async def _models(self, request: web.Request) -> web.Response:
        model = {"id": PROGRAM, "object": "model", "created": 0, "owned_by": PROGRAM}
        return web.json_response({"object": "list", "data": [model]})

    async def _voices(self, request: web.Request) -> web.Response:
        catalog = self._announcer.catalog
        voices = catalog.voices() if self._check_access(request) else catalog.built_in_voices()
        rows = [
            {"id": each.id, "name": f"{each.label} ({each.language})", "language": each.language}
            for each in voices
        ]
        return web.json_response({"voices": rows})

    async def _speech(self, request: web.Request) -> web.StreamResponse:
        wanted = parse_speech_request(await _body_of(request), self._announcer.catalog)
        speech = self._announcer.begin(
            wanted.voice, speed=wanted.speed, follows_text=not wanted.is_voice_chosen
        )
        try:
            speech.reader.feed(wanted.text)
            speech.reader.finish()
        except RequestError as error:
            raise ApiError(str(error), code="string_above_max_length", param="input") from None
        self._speaking.add(speech)
        try:
            with self._connections.busy(request.transport):
                return await _send(speech, wanted, request)
        finally:
            self._speaking.remove(speech)


async def _body_of(request: web.Request) -> bytes:
    if (request.content_length or 0) > LARGEST_DATA:
        raise web.HTTPRequestEntityTooLarge(LARGEST_DATA, request.content_length or 0)
    try:
        async with asyncio.timeout(UNREAD_SECONDS):
            return await request.read()
    except TimeoutError:
        raise ApiError(f"The body did not arrive within {UNREAD_SECONDS} s.", 408, "timeout") from None
    except web.RequestPayloadError:
        raise ApiError("The body is not encoded as its headers say.", code="invalid_json") from None


async def _send(speech: Request, wanted: SpeechRequest, request: web.Request) -> web.StreamResponse:
    async with aclosing(speech.audio()) as chunks:
        # Until the first audio, a failure can still have its own status.
        pcm: bytes | None = await anext(chunks)
        encoder, wrap = Encoder(wanted.form), _delta_events if wanted.as_events else bytes
        content_type = "text/event-stream" if wanted.as_events else wanted.form.content_type
        response = web.StreamResponse(headers={"Content-Type": content_type})
        if speech.standby_reason:
            response.headers["X-Standby-Reason"] = quote(speech.standby_reason[:600], errors="replace")
        try:
            await response.prepare(request)
            while pcm:
                await _write(response, wrap(await asyncio.to_thread(encoder.feed, pcm)))
                pcm = await anext(chunks, None)
            await _write(response, wrap(encoder.finish()))
            if wanted.as_events:
                usage = {"input_tokens": 0, "output_tokens": 0, "total_tokens": 0}
                await _write(response, _event(type="speech.audio.done", usage=usage))
        except (PlainError, OSError) as error:
            if isinstance(error, PlainError):
                _LOGGER.warning("Request failed after its first audio: %s", error)
            # Ending the body in the ordinary way would pass a cut clip for a whole one.
            if request.transport:
                request.transport.abort()
    return response


def _delta_events(encoded: bytes) -> bytes:
    """Several events, since some clients refuse a long line."""
    pieces = (encoded[at : at + BYTES_IN_AN_EVENT] for at in range(0, len(encoded), BYTES_IN_AN_EVENT))
    return b"".join(
        _event(type="speech.audio.delta", audio=base64.b64encode(each).decode()) for each in pieces
    )


def _event(**fields: object) -> bytes:
    return f"data: {json.dumps(fields)}\n\n".encode()


async def _write(response: web.StreamResponse, encoded: bytes) -> None:
    async with asyncio.timeout(UNREAD_SECONDS):
        await response.write(encoded)
