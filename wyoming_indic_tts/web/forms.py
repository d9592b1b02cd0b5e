"""The fields of a request, checked, and the forms of a reply."""

from collections.abc import Mapping

from aiohttp import web

from ..errors import RequestError


class ConflictError(RequestError):
    """Doing it would overwrite something that the user has not seen."""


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
            raise RequestError("The request is not a JSON object. Reload the page.")
        return cls(fields)

    def text(self, name: str, default: str | None = None) -> str:
        value = self._fields.get(name, default)
        if not isinstance(value, str):
            raise RequestError(f"The request needs {name!r} as text.")
        return value.encode(errors="replace").decode()  # JSON can spell half a character

    def optional_text(self, name: str) -> str | None:
        return None if self._fields.get(name) is None else self.text(name)

    def number(self, name: str) -> float | None:
        value = self._fields.get(name)
        try:
            return None if value is None else float(str(value))
        except ValueError:
            raise RequestError(f"The request needs {name!r} as a number.") from None

    def whole_number(self, name: str) -> int | None:
        value = self.number(name)
        if value is not None and not value.is_integer():
            raise RequestError(f"The request needs {name!r} as a whole number.")
        return None if value is None else int(value)

    def flag(self, name: str) -> bool:
        return self._fields.get(name) in (True, "true")


def wav_response(wav: bytes) -> web.Response:
    return web.Response(body=wav, content_type="audio/wav")


def error_response(message: str, status: int, code: str = RequestError.code) -> web.Response:
    return web.json_response({"error": message, "code": code}, status=status)
