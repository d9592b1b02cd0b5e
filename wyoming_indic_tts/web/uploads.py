"""Receiving a recording together with its fields."""

from collections.abc import Awaitable, Callable
from typing import IO

from aiohttp import web

from ..audio.recording import MOST_BYTES, TOO_LARGE
from ..errors import RequestError
from ..messages import Message
from .forms import Form, error_response

_MOST_UPLOAD_BYTES = MOST_BYTES + 2**17  # the other fields come with the recording

Receiver = Callable[[Form, IO[bytes]], Awaitable[web.Response]]


def upload_route(path: str, receive: Receiver) -> web.RouteDef:
    async def handle(request: web.Request) -> web.Response:
        if (request.content_length or 0) > _MOST_UPLOAD_BYTES:
            return error_response(TOO_LARGE, 413)
        try:
            fields = await request.clone(client_max_size=_MOST_UPLOAD_BYTES).post()
        except web.HTTPRequestEntityTooLarge:  # ingress streams an upload without its length
            return error_response(TOO_LARGE, 413)
        except (ValueError, LookupError):
            raise RequestError(
                Message("page.upload-cut", "The upload did not arrive whole. Try again.")
            ) from None
        upload = fields.get("audio")
        if not isinstance(upload, web.FileField):
            raise RequestError(Message("page.no-upload", "Make a recording, or choose a file."))
        with upload.file:
            return await receive(Form(fields), upload.file)

    return web.post(path, handle)
