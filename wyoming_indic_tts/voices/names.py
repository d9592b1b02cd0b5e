"""What a household may call a voice or a sound, and the form of that name in ids and on disk."""

import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches

import regex

from ..errors import RequestError
from ..messages import Message
from ..text.lexicon.emotions import ALL_EMOTIONS

LONGEST_NAME = 40
NEUTRAL = "neutral"
RESERVED = frozenset(("female", "male", "base", NEUTRAL, *ALL_EMOTIONS))

_WORD = r"[\p{L}\p{N}][\p{L}\p{M}\p{N}\u200c\u200d]*"
# What ends an abbreviation: the full stop, its Devanagari, Bengali, Gurmukhi and Gujarati forms, and Urdu's.
_STOPS = ".\u0970\u09fd\u0a76\u0af0\u06d4"
_NAME = regex.compile(rf"{_WORD}(?:(?:[{_STOPS}] ?| - |[-_ '’]){_WORD})*[{_STOPS}]?")
_UNWRITTEN = regex.compile(r"[\p{Default_Ignorable_Code_Point}'’]")
_GAP = regex.compile(rf"[-_ {_STOPS}]+")
# Keyboards for right-to-left scripts slip these in, and nobody can see them.
_DIRECTION_MARK = regex.compile(r"[\p{Bidi_Control}\ufeff]")


def fold(text: str) -> str:
    """One spelling for names that differ only in letter case, Unicode form or what joins their words.

    It has no hyphen, so an id still splits into language, speaker and emotion whatever the name.
    """
    bare = unicodedata.normalize("NFD", _UNWRITTEN.sub("", text)).casefold()
    return _GAP.sub("_", unicodedata.normalize("NFC", bare)).strip("_")


def nearest_of(name: str, names: Sequence[str]) -> str | None:
    """The first of `names` if none is much like `name`."""
    return next(iter(get_close_matches(name.strip().lower(), names, n=1, cutoff=0.72) or names), None)


def shown(text: str) -> str:
    """A user's words as an error quotes them."""
    return repr(text if len(text) <= 60 else f"{text[:60]}…")


def checked_spelling(text: str) -> str:
    """The name of a voice or a sound as it is displayed. It and its `fold` are safe as a file's name."""
    name = " ".join(unicodedata.normalize("NFC", _DIRECTION_MARK.sub("", text)).split())
    if len(name) > LONGEST_NAME:
        raise RequestError(
            Message(
                "voices.name-long",
                "The name {name} is longer than the limit of {most} characters.",
                name=shown(name),
                most=LONGEST_NAME,
            )
        )
    if not _NAME.fullmatch(name) or not fold(name):
        raise RequestError(
            Message(
                "voices.name-spelling",
                "It cannot be called {name}. Use letters of any script and digits, "
                "with spaces or hyphens between words.",
                name=shown(name),
            )
        )
    return name


def checked_name(text: str) -> str:
    name = checked_spelling(text)
    if fold(name) in RESERVED:
        raise RequestError(
            Message(
                "voices.name-reserved",
                "{name} is the name of a built-in speaker or an emotion. Choose another.",
                name=shown(name),
            )
        )
    return name
