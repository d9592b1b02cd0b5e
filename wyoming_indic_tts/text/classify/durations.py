"""Lengths of time."""

from collections.abc import Iterable

import regex

from ..spans import Classified, Compound
from ..spot import LATIN_END, Spot
from ..units import unit_word
from .symbols import unit_at

_KEYS = ("day", "hour", "minute", "second")
_FIGURES = regex.compile(r"(\d{1,3}):([0-5]\d)(?::([0-5]\d)(?:\.\d{1,9})?)?(?!:?\d)")
_ISO = regex.compile(r"P(?:(\d{1,3})D)?T(?=\d)(?:(\d{1,3})H)?(?:(\d{1,3})M)?(?:(\d{1,3})S)?(?!\w)")
# As Python, and so Home Assistant, prints one.
_WITH_DAYS = regex.compile(r"(\d{1,4}) days?, (\d\d?):([0-5]\d):([0-5]\d)(?:\.\d{1,9})?(?!:?\d)")
_IN_UNITS = regex.compile(
    rf"(?:(\d{{1,3}}) ?d{LATIN_END} ?)?(?:(\d{{1,3}}) ?h(?:rs?)?{LATIN_END} ?)?"
    rf"(?:(\d\d?) ?m(?:ins?)?{LATIN_END} ?)?(?:(\d\d?) ?s(?:ecs?)?{LATIN_END})?(?<! )"
)


def iso_duration(spot: Spot) -> Classified | None:
    found = spot.match(_ISO)
    return _duration(found.groups(), found.end()) if found else None


def in_units(spot: Spot) -> Classified | None:
    """1h 30m, or 1 day, 2:03:04."""
    found = spot.match(_WITH_DAYS) or spot.match(_IN_UNITS)
    if not found or sum(map(bool, found.groups())) < 2:
        return None
    return _duration(found.groups(), found.end())


def in_figures(spot: Spot) -> Classified | None:
    """Figures with colons that the words around them, or their shape, show to be no time of day."""
    found = spot.match(_FIGURES)
    if not found:
        return None
    table, end = spot.table, found.end()
    first, middle, last = found.groups()
    named, after_name = _unit_after(spot, end)
    is_pointed_at = spot.is_beside(table.time_words, after_name)
    is_cued = spot.is_near(table.duration_words, after_name, before=4, after=3) and not is_pointed_at
    if last:
        # Home Assistant pads the hour of a time of day, and not that of a length of time.
        is_alone = not spot.words_before and not spot.words_after(end)
        is_unpadded = (
            len(first) == 1 and not is_alone and not spot.is_near(table.time_words, end, before=3, after=1)
        )
        is_length = named or int(first) == 0 or int(first) > 23 or is_cued or is_unpadded
        return _duration([None, first, middle, last], after_name) if is_length else None
    if named == "hour":
        # 19:30 hrs is the railway's way to give a time of day.
        is_railway = len(first) == 2 and int(first) <= 24 and spot.next_word(end).isascii() and not is_cued
        return None if is_railway else _duration([None, first, middle, None], after_name)
    if spot.is_near(["late by", "delayed by"], end, before=2, after=0):
        return _duration([None, first, middle, None], end)
    if named or int(first) > 24 or spot.next_word(end) in table.duration_words:
        return _duration([None, None, first, middle], after_name)
    return None


def _unit_after(spot: Spot, end: int) -> tuple[str, int]:
    table, word = spot.table, spot.next_word(end)
    named = next((key for key in _KEYS[1:] if word in (unit_word(key, table, p) for p in (False, True))), "")
    # Some languages say "o'clock" with their word for hours or minutes.
    if named and (word not in table.clock_words or spot.is_near(table.duration_words, end, 4, 3)):
        return named, spot.end_of_next_word(end)
    unit = unit_at(spot, end)
    return (unit.name, unit.end) if unit and unit.name in _KEYS[1:] else ("", end)


def _duration(counts: Iterable[str | None], end: int) -> Compound:
    parts = tuple((int(count), key) for count, key in zip(counts, _KEYS, strict=True) if count and int(count))
    return Compound(parts or ((0, "second"),), end=end)
