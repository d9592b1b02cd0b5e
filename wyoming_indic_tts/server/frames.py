"""Reading Wyoming frames within limits. The `wyoming` package's reader takes any length that it is told."""

import asyncio
import json
from typing import Any

from wyoming.event import Event

from ..errors import RequestError
from ..speech.clients import LARGEST_DATA

LARGEST_PAYLOAD = 1_000_000
FRAME_SECONDS = 120


async def read_event(reader: asyncio.StreamReader) -> Event | None:
    """The next event, or None at the end of the input. `reader` must have `LARGEST_DATA` as its limit."""
    try:
        while (line := await reader.readline()).isspace():
            pass
    except ValueError:
        raise RequestError("A frame's header is over the limit of 256 kB. Send less at once.") from None
    if not line:
        return None
    header = _json_object(line, "header")
    kind, data = header.get("type"), header.get("data") or {}
    if not isinstance(kind, str) or not isinstance(data, dict):
        raise RequestError("A frame's header needs a string as its type and an object as its data.")
    data_length = _length(header, "data_length", LARGEST_DATA, "256 kB")
    payload_length = _length(header, "payload_length", LARGEST_PAYLOAD, "1 MB")
    try:
        async with asyncio.timeout(FRAME_SECONDS):
            if data_length:
                data |= _json_object(await reader.readexactly(data_length), "data")
            payload = await reader.readexactly(payload_length)
    except asyncio.IncompleteReadError:
        raise RequestError("The connection ended in the middle of a frame. Send the request again.") from None
    except TimeoutError:
        raise RequestError(f"A frame was not finished within the limit of {FRAME_SECONDS} s.") from None
    return Event(kind, data, payload or None)


def _json_object(content: bytes, part: str) -> dict[str, Any]:
    try:
        parsed = json.loads(content)
    except (ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, dict):
        raise RequestError(f"A frame's {part} is not a JSON object. This port speaks the Wyoming protocol.")
    return parsed


def _length(header: dict[str, Any], name: str, limit: int, limit_in_words: str) -> int:
    length = header.get(name)
    if length is None:
        return 0
    if type(length) is not int or length < 0:
        raise RequestError(f"A frame's {name} must be a whole number of bytes.")
    if length > limit:
        raise RequestError(f"A frame's {name} is over the limit of {limit_in_words}. Send less at once.")
    return length
