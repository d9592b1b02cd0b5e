"""The body of `POST /v1/audio/speech`, checked."""

import json
from dataclasses import dataclass

from ..audio.encoding import FORMATS, Format
from ..errors import RequestError
from ..settings import FASTEST_RATE, SLOWEST_RATE
from ..voices.catalog import Catalog, Voice
from .errors import ApiError

OPENAI_VOICES = frozenset(
    {
        "alloy",
        "ash",
        "ballad",
        "cedar",
        "coral",
        "echo",
        "fable",
        "marin",
        "nova",
        "onyx",
        "sage",
        "shimmer",
        "verse",
    }
)


@dataclass(frozen=True)
class SpeechRequest:
    text: str
    voice: Voice
    form: Format
    speed: float
    is_voice_chosen: bool
    as_events: bool  # server-sent events, in place of plain audio


def parse_speech_request(body: bytes, catalog: Catalog) -> SpeechRequest:
    """`model` and `instructions` are ignored: the voice chooses the model, and tags give the emotion."""
    try:
        fields = {name: value for name, value in json.loads(body).items() if value is not None}
    except (ValueError, AttributeError, RecursionError):
        raise ApiError(
            'The body must be a JSON object, such as {"input": "Hello"}.', code="invalid_json"
        ) from None
    text, name, speed = fields.get("input"), fields.get("response_format", "mp3"), fields.get("speed", 1)
    if not isinstance(text, str) or not text:
        raise ApiError("Give the text to say as the string `input`.", param="input")
    if not isinstance(name, str) or name.lower() not in FORMATS:
        raise ApiError(f"Choose a `response_format` from: {', '.join(FORMATS)}.", param="response_format")
    if type(speed) not in (int, float) or not SLOWEST_RATE <= speed <= FASTEST_RATE:
        raise ApiError(f"Give `speed` as a number from {SLOWEST_RATE} to {FASTEST_RATE}.", param="speed")
    if (stream_format := fields.get("stream_format", "audio")) not in ("audio", "sse"):
        raise ApiError("Choose a `stream_format` from: audio, sse.", param="stream_format")
    voice_id = _voice_id(fields.get("voice", ""))
    try:
        voice = catalog.find(voice_id, even_if_off=True)
    except RequestError as error:
        raise ApiError(str(error), code="voice_not_found", param="voice") from None
    return SpeechRequest(text, voice, FORMATS[name.lower()], speed, bool(voice_id), stream_format == "sse")


def _voice_id(given: object) -> str | None:
    """None for the default voice."""
    name = given.get("id") if isinstance(given, dict) else given
    if not isinstance(name, str):
        raise ApiError("Give `voice` as one of the ids that /v1/audio/voices lists.", param="voice")
    return None if name.lower() in OPENAI_VOICES else name
