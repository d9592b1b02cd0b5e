"""Put endings on words, with the sound changes that each language makes at the joint."""

import unicodedata
from collections.abc import Mapping
from contextlib import suppress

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
    if ending.startswith(tuple(table.endings)):
        word = change_end(word, table.before_ending)
    joints = (joint.partition("+")[::2] for joint in table.joins)
    fitting = [(left, right) for left, right in joints if word.endswith(left) and ending.startswith(right)]
    if fitting:
        left, right = max(fitting, key=lambda joint: (len(joint[0]), len(joint[1])))
        return word.removesuffix(left) + table.joins[f"{left}+{right}"] + ending.removeprefix(right)
    sign = _vowel_sign(ending[0])
    if sign is not None:
        word = change_end(word, table.before_vowel)
        if word and unicodedata.combining(word[-1]) == _VIRAMA:
            return word[:-1] + sign + ending[1:]
    return word + ending


def full_ending(written: str, table: Table) -> str:
    """An ending as `join` takes it: with a vowel letter for a leading vowel sign, and nothing left out."""
    script, kind, sound = unicodedata.name(written[:1] or " ", "").partition(" VOWEL SIGN ")
    if kind:
        with suppress(KeyError):
            return unicodedata.lookup(f"{script} LETTER {sound}") + written[1:]
    start = max((start for start in table.full_endings if written.startswith(start)), key=len, default=None)
    return written if start is None else table.full_endings[start] + written.removeprefix(start)


def is_ending(written: str, table: Table) -> bool:
    """Whether letters that touch a word begin as its endings do."""
    starts = (*table.endings, *table.loose_endings)
    return written.startswith((*starts, *table.full_endings)) or full_ending(written, table).startswith(
        starts
    )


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
