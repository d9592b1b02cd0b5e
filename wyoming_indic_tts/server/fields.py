"""The fields of a request's events, checked before anything is built from them."""

from wyoming.event import Event

from ..errors import RequestError


def text_of(event: Event) -> str:
    text = event.data.get("text")
    if not isinstance(text, str):
        raise RequestError(f"A {event.type} event needs its text as a string.")
    return text


def voice_of(event: Event) -> tuple[str | None, str | None, str | None]:
    """The voice's name, speaker and language."""
    voice = event.data.get("voice")
    voice = {} if voice is None else voice
    parts = ("name", "speaker", "language")
    if not isinstance(voice, dict) or not all(isinstance(voice.get(part), str | None) for part in parts):
        raise RequestError('The voice must be an object of strings, such as {"name": "hi-mio-female"}.')
    name, speaker, language = (voice.get(part) or None for part in parts)
    return name, speaker, language


def is_ssml(event: Event) -> bool:
    text_format = event.data.get("text_format")
    if not isinstance(text_format, str | None):
        raise RequestError('The text_format must be "text" or "ssml".')
    # The protocol lets clients name other formats, and reading one as plain text loses nothing.
    return (text_format or "").lower() == "ssml"
