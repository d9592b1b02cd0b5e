"""How a stretch of text is to be said, as the `<prosody>`, `<lang>` and `<voice>` tags around it ask."""

import math
from dataclasses import dataclass, replace

import regex

from ..lexicon.languages import LANGUAGES, language_code
from .markup import STYLES, Tag

_RATES = {"x-slow": 0.6, "slow": 0.8, "medium": 1.0, "fast": 1.25, "x-fast": 1.5}
_VOLUMES = {"silent": -math.inf, "x-soft": -12.0, "soft": -6.0, "medium": 0.0, "loud": 4.0, "x-loud": 8.0}
_AMOUNT = regex.compile(r"(?P<sign>[+-])? ?(?P<size>[0-9]{1,6}(?:\.[0-9]*)?|\.[0-9]+) ?(?P<unit>%|db|x)?")
# SSML 1.0 gives a volume out of 100, and Home Assistant out of 1. Nobody means 2 out of 100.
_LARGEST_VOLUME_FACTOR = 2
# These only keep nested tags finite; what can be played is the audio's business.
_SLOWEST, _FASTEST, _LOUDEST = 0.1, 10.0, 60.0


@dataclass(frozen=True)
class Style:
    rate: float = 1.0
    volume: float = 0.0
    """In decibels."""
    language: str | None = None
    """None leaves it to the text and the voice."""
    voice: str | None = None
    """A voice's id as it was written. None is the message's own voice."""

    def voice_language(self, default: str) -> str:
        """The language that the voice's id begins with, as `ta-mio-base` and `hi_IN-rohan-medium` do."""
        code = language_code(self.voice or "")
        return code if code in LANGUAGES else default


class OpenStyles:
    """The elements that are open. Each kind nests by itself, so they may overlap."""

    def __init__(self) -> None:
        self._open = {name: [Style()] for name in STYLES}

    @property
    def current(self) -> Style:
        language, voice = self._open["lang"][-1].language, self._open["voice"][-1].voice
        return replace(self._open["prosody"][-1], language=language, voice=voice)

    def take(self, tag: Tag) -> None:
        stack = self._open[tag.name]
        if tag.closing:
            del stack[max(1, len(stack) - 1) :]
        elif tag.opens:
            stack.append(_within(stack[-1], tag))


def _within(outer: Style, tag: Tag) -> Style:
    values = {key: value.strip().lower().replace("−", "-") for key, value in tag.attributes.items()}
    rate, volume = values.get("rate", ""), values.get("volume", "")
    language = language_code(values.get("xml:lang") or values.get("lang", ""))
    return Style(
        1.0 if rate == "default" else min(max(outer.rate * _rate(rate), _SLOWEST), _FASTEST),
        0.0 if volume == "default" else min(outer.volume + _decibels(volume), _LOUDEST),
        language if language in LANGUAGES else outer.language,
        tag.attributes.get("name", "").strip() or outer.voice,
    )


def _rate(value: str) -> float:
    amount = _AMOUNT.fullmatch(value)
    factor = _factor(amount) if amount and amount["unit"] != "db" else _RATES.get(value, 1.0)
    return factor if factor > 0 else 1.0


def _decibels(value: str) -> float:
    amount = _AMOUNT.fullmatch(value)
    if not amount:
        return _VOLUMES.get(value, 0.0)
    if amount["unit"] == "db" or (amount["sign"] and not amount["unit"]):
        return float((amount["sign"] or "") + amount["size"])
    factor = _factor(amount)
    if not amount["unit"] and factor > _LARGEST_VOLUME_FACTOR:
        factor /= 100
    if factor == 0:
        return -math.inf
    return 20 * math.log10(factor) if factor > 0 else 0.0


def _factor(amount: regex.Match[str]) -> float:
    """`80%`, `-20%` and `0.8` are the same."""
    size = float((amount["sign"] or "") + amount["size"])
    if amount["unit"] != "%":
        return size
    return (size + 100 if amount["sign"] else size) / 100
