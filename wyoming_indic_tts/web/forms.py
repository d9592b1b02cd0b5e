"""The fields of a request, checked, and the forms of a reply."""

import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from urllib.parse import quote

from aiohttp import web

from ..errors import RequestError
from ..messages import Message
from .wording import in_every_language

# Proxies refuse long headers, and a Hindi letter takes nine bytes in one.
_LONGEST_HEADER_TEXT = 300


class ConflictError(RequestError):
    """Doing it would overwrite something that the user has not seen."""


def malformed(detail: str) -> RequestError:
    """The error for a request that this release's page does not send."""
    return RequestError(Message("page.malformed", "{detail} Reload the page.", detail=detail))


class Form:
    def __init__(self, fields: Mapping[str, object]) -> None:
        self._fields = fields

    @classmethod
    async def of(cls, request: web.Request) -> "Form":
        try:
            fields = await request.json()
        except (ValueError, LookupError, RecursionError):
            fields = None
        if not isinstance(fields, dict):
            raise malformed("The request is not a JSON object.")
        return cls(fields)

    def text(self, name: str, default: str | None = None) -> str:
        value = self._fields.get(name, default)
        if not isinstance(value, str):
            raise malformed(f"The request needs {name!r} as text.")
        return value.encode(errors="replace").decode()  # JSON can spell half a character

    def optional_text(self, name: str) -> str | None:
        return None if self._fields.get(name) is None else self.text(name)

    def number(self, name: str) -> float | None:
        value = self._fields.get(name)
        try:
            return None if value is None else float(str(value))
        except ValueError:
            raise malformed(f"The request needs {name!r} as a number.") from None

    def whole_number(self, name: str) -> int | None:
        value = self.number(name)
        if value is not None and not value.is_integer():
            raise malformed(f"The request needs {name!r} as a whole number.")
        return None if value is None else int(value)

    def flag(self, name: str) -> bool:
        return self._fields.get(name) in (True, "true")


def wav_response(wav: bytes) -> web.Response:
    return web.Response(body=wav, content_type="audio/wav")


def json_response(content: object, status: int = 200) -> web.Response:
    """Reply with dictionaries, lists and dataclasses, in which each `Message` is translated."""
    body = json.dumps(_for_browser(content), ensure_ascii=False).encode(errors="replace")
    return web.Response(body=body, status=status, content_type="application/json", charset="utf-8")


def message_header(message: str) -> str:
    """A message as the value of a header, for a reply whose body is sound."""
    wordings = in_every_language(message) if isinstance(message, Message) else {"en": message}
    short = {key: text[:_LONGEST_HEADER_TEXT] for key, text in wordings.items()}
    return quote(json.dumps(short, ensure_ascii=False), errors="replace")


def _for_browser(content: object) -> object:
    if isinstance(content, Message):
        return in_every_language(content)
    if isinstance(content, Mapping):
        return {key: _for_browser(value) for key, value in content.items()}
    if isinstance(content, list | tuple):
        return [_for_browser(each) for each in content]
    if is_dataclass(content):
        return {field.name: _for_browser(getattr(content, field.name)) for field in fields(content)}
    return content


def error_response(message: str, status: int, code: str = RequestError.code) -> web.Response:
    return json_response({"error": message, "code": code}, status)
