"""Put endings on words, with the sound changes that each language makes at the joint."""

import unicodedata
from collections.abc import Mapping

import regex

from .tables import Table

_SLOT = regex.compile(r"\{(\w*)\}([\p{L}\p{M}]*)")
_VIRAMA = 9  # its canonical combining class


def change_end(word: str, changes: Mapping[str, str]) -> str:
    """Apply the change with the longest key that `word` ends in."""
    end = max((end for end in changes if word.endswith(end)), key=len, default=None)
    return word if end is None else word.removesuffix(end) + changes[end]


def join(word: str, ending: str, table: Table) -> str:
    if not ending or ending.startswith(" "):
        return word + ending
    for joint in sorted(table.joins, key=len, reverse=True):
        left, _, right = joint.partition("+")
        if word.endswith(left) and ending.startswith(right):
            return word.removesuffix(left) + table.joins[joint] + ending.removeprefix(right)
    sign = _vowel_sign(ending[0])
    if sign is not None:
        word = change_end(word, table.before_vowel)
        if word and unicodedata.combining(word[-1]) == _VIRAMA:
            return word[:-1] + sign + ending[1:]
    return word + ending


def fill(pattern: str, table: Table, only: str = "", /, **slots: str) -> str:
    """Fill `{}` or the named slots; letters that touch a slot join its value as an ending."""

    def value(slot: regex.Match[str]) -> str:
        word = slots[slot[1]] if slot[1] else only
        return join(word, slot[2], table) if word else ""

    return " ".join(_SLOT.sub(value, pattern).split())


def _vowel_sign(character: str) -> str | None:
    """How a vowel is written after a consonant; None for anything but a vowel."""
    script, kind, sound = unicodedata.name(character, "").partition(" LETTER ")
    if not kind:
        return character if " VOWEL SIGN " in script else None
    if sound == "A":
        return ""
    try:
        return unicodedata.lookup(f"{script} VOWEL SIGN {sound}")
    except KeyError:
        return None
