"""Serving the page: its files, its routes, and errors as JSON."""

import json
import logging
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from pathlib import Path
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler

from ..errors import PlainError, RequestError
from ..home_assistant import HomeAssistant
from ..messages import Message
from ..settings import Settings
from ..speech.announcer import Announcer
from ..speech.upkeep.home_assistant_cache import HomeAssistantCache
from .disk import DiskRoutes
from .forms import ConflictError, error_response, json_response
from .guard import RESPONSE_HEADERS, Guard
from .importing import ImportRoutes
from .own_voices import OwnVoiceRoutes
from .prepared import PreparedRoutes
from .pronunciations import PronunciationRoutes
from .sounds import SoundRoutes
from .speaking import SpeakingRoutes
from .status import StatusRoutes

_LOGGER = logging.getLogger(__name__)

_STATIC = Path(__file__).with_name("static")
# Stated here, since browsers refuse a module of the wrong type and systems' own tables differ.
_CONTENT_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


@asynccontextmanager
async def serving_page(
    announcer: Announcer,
    settings: Settings,
    home_assistant: HomeAssistant,
    cache_policy: HomeAssistantCache,
) -> AsyncIterator[None]:
    address = urlsplit(settings.web_uri or "")
    host, port = address.hostname or "", address.port
    routes = [
        *SpeakingRoutes(announcer).routes(),
        *PreparedRoutes(announcer, home_assistant).routes(),
        *ImportRoutes(announcer, home_assistant).routes(),
        *OwnVoiceRoutes(announcer).routes(),
        *SoundRoutes(announcer).routes(),
        *PronunciationRoutes(announcer).routes(),
        *StatusRoutes(announcer, home_assistant, cache_policy).routes(),
        *DiskRoutes(announcer).routes(),
    ]
    app = _application(routes, Guard(settings.web_allow, host))
    # A listener who has left should not keep the engine from Home Assistant.
    runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as error:
            raise PlainError(  # not on the page
                f"Cannot serve the page at {settings.web_uri}: {error.strerror}. Choose another --web-uri."
            ) from None
        _LOGGER.info(
            "The page is at http://%s:%d/, open to %s",
            f"[{host}]" if ":" in host else host,
            runner.addresses[0][1],
            ", ".join(settings.web_allow) or "this machine alone",
        )
        yield
    finally:
        await runner.cleanup()


def _application(routes: Iterable[web.RouteDef], guard: Guard) -> web.Application:
    @web.middleware
    async def guarded(request: web.Request, handler: Handler) -> web.StreamResponse:
        if refusal := guard.refusal(request):
            return error_response(refusal, 403)
        try:
            return await handler(request)
        except web.HTTPRequestEntityTooLarge:
            return error_response(
                Message("page.too-large", "The request is larger than the limit of 1 MB."), 413
            )
        except ConflictError as error:
            return error_response(str(error), 409, error.code)
        except PlainError as error:
            return error_response(str(error), 400 if isinstance(error, RequestError) else 503, error.code)
        except OSError as error:
            problem = Message(
                "page.disk", "The server's disk cannot be used ({cause}).", cause=error.strerror or str(error)
            )
            return error_response(problem, 503, PlainError.code)

    async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(RESPONSE_HEADERS)

    app = web.Application(middlewares=[guarded])
    app.on_response_prepare.append(add_headers)
    for file in _STATIC.iterdir():
        if file.suffix in _CONTENT_TYPES:
            app.router.add_get("/" if file.name == "index.html" else f"/{file.name}", _serving(file))
    app.router.add_get("/api/words", _words)
    app.add_routes(routes)
    return app


async def _words(request: web.Request) -> web.Response:
    """The page's own words in every language that has a file."""
    files = sorted((_STATIC / "words").glob("*.json"))
    return json_response({file.stem: json.loads(file.read_bytes()) for file in files})


def _serving(file: Path) -> Handler:
    async def serve(request: web.Request) -> web.Response:
        return web.Response(body=file.read_bytes(), content_type=_CONTENT_TYPES[file.suffix], charset="utf-8")

    return serve
