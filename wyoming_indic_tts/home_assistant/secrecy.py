"""Keep whatever may be a secret out of found speech, by the reader's own rules."""

import re
from functools import lru_cache

from ..text.normalise.secret_codes import Secrets, speaks_of_secret
from .cutting import without_tags
from .templates.marks import Branch, Part, unmarked

_BETWEEN_PIECES = re.compile(r"<[^<>]*>|(?<=[.।])\s|\n")


def harmless_parts(parts: list[Part]) -> list[Part] | None:
    """Leave out each branch that speaks of a secret, since all else in it may be that secret.

    Return the same list if there is none, and None if the text cannot be said without one.
    """
    kept: list[Part] = []
    for part in parts:
        if isinstance(part, str):
            if _speaks_of_secret(part):
                return None
            kept.append(part)
            continue
        branches = [
            Branch(each.guard, rest) for each in part if (rest := harmless_parts(each.parts)) is not None
        ]
        if part and not branches:
            return None
        kept.append(branches)
    return parts if kept == parts else kept


def is_secret_throughout(message: str, language: str) -> bool:
    """Whether one of its sentences makes the others secret, as when a code is said a digit at a time."""
    secrets = Secrets()
    for piece in _BETWEEN_PIECES.split(message):
        if any(map(str.isdigit, piece)):
            secrets.read(piece.strip(), language)
    return secrets.anywhere or _speaks_of_secret(message)


@lru_cache(maxsize=8192)
def may_be_secret(sentence: str, language: str) -> bool:
    return Secrets().read(without_tags(sentence), language)


@lru_cache(maxsize=8192)
def _speaks_of_secret(text: str) -> bool:
    return any(map(str.isalpha, text)) and speaks_of_secret(without_tags(unmarked(text)))
