"""Errors in the shape that OpenAI's clients read."""

from aiohttp import web

from ..errors import PlainError, RequestError
from ..speech.synthesizer import TooBusy


class ApiError(PlainError):
    def __init__(
        self, message: str, status: int = 400, code: str = "invalid_value", param: str | None = None
    ) -> None:
        super().__init__(message)
        self.status, self.code, self.param = status, code, param


def openai_error(error: PlainError) -> web.Response:
    if not isinstance(error, ApiError):
        status = 429 if isinstance(error, TooBusy) else 400 if isinstance(error, RequestError) else 503
        error = ApiError(str(error), status, error.code.replace("-", "_"))
    kind = {429: "rate_limit_error"}.get(
        error.status, "server_error" if error.status >= 500 else "invalid_request_error"
    )
    body = {"error": {"message": str(error), "type": kind, "param": error.param, "code": error.code}}
    headers = {"WWW-Authenticate": "Bearer"} if error.status == 401 else None
    return web.json_response(body, status=error.status, headers=headers)
