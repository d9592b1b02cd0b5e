"""Rules for dates and years."""

from contextlib import suppress
from datetime import UTC, datetime
from functools import cache

import regex

from . import numbers
from .clock import by_household_clock, clock_words
from .joining import fill
from .spot import LATIN_END, Reading, Spot, english_month_pattern, month_names, own_month
from .tables import Table
from .units import is_measure

_END = r"(?![-/.:]?\d)"
_YEAR_FIRST = regex.compile(r"(?P<year>[12]\d{3})([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)(?!\d)")
_TIMESTAMP = regex.compile(
    r"[T ](?P<hour>[01]\d|2[0-3]):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d)(?:[.,]\d{1,9})?)?"
    # The dash of 10:00-11:00 starts no offset.
    r"(?:(?P<utc>Z|\+00:?00)|(?:\+|(?<! \d\d:\d\d)-)\d\d:?\d\d)?(?!\d)"
)
_DAY_FIRST = regex.compile(
    r"(?P<day>\d\d?)(?:([-/])(?P<month>\d\d?)\2(?P<year>[12]\d{3}|\d\d)|\.(?P<month>\d\d?)\.(?P<year>[12]\d{3}))"
    r"(?![/.:]?\d)"
)
_DAY_AND_MONTH = regex.compile(r"(?P<day>\d\d?)(?P<mark>[-/])(?P<month>\d\d)" + _END)
_MONTH_AND_YEAR = regex.compile(r"(?P<month>0[1-9]|1[0-2])[-/](?P<year>(?:19|20)\d\d)" + _END)
_DAY = regex.compile(rf"(\d\d?)(?![.,:/–-]?\d)((?:st|nd|rd|th){LATIN_END})?")
_YEAR = regex.compile(r"(?:1[1-9]|2[01])\d\d(?![.,:/]?\d)")
_LAST_YEAR = regex.compile(r"[-–]((?:19|20)?\d\d)(?![.,:/-]?\d)")
_FIRST_BIKRAM_YEAR = 2070


def date_in_figures(spot: Spot) -> Reading | None:
    if found := spot.match(_YEAR_FIRST):
        is_version = found[2] == "." and len(found[0]) < len("2026.01.01")
        words = (
            None if is_version else _date(int(found["day"]), int(found["month"]), found["year"], spot.table)
        )
        if words and (time := spot.match(_TIMESTAMP, found.end())):
            return _timestamp(spot, found, time)
    elif found := spot.match(_DAY_FIRST):
        day, month = int(found["day"]), int(found["month"])
        words = _date(day, month, found["year"], spot.table) or _date(month, day, found["year"], spot.table)
    elif (found := spot.match(_DAY_AND_MONTH)) and _is_day_and_month(spot, found):
        words = _date(int(found["day"]), int(found["month"]), "", spot.table)
    elif found := spot.match(_MONTH_AND_YEAR):
        month_name = spot.table.months[int(found["month"]) - 1]
        words = f"{month_name} {numbers.year(int(found['year']), spot.table)}"
    else:
        return None
    return Reading(words, found.end(), kind="date") if words else None


def day_of_month(spot: Spot) -> Reading | None:
    """The number in 5 May or May 5, which counts nothing and may have a leading zero."""
    found = spot.match(_DAY)
    if not found or not 1 <= (day := int(found[1])) <= 31:
        return None
    table, end = spot.table, found.end()
    if named := spot.match(_english_month(), end):
        month = own_month(named[1], table)
        words = fill(table.date, table, day=numbers.cardinal(day, table), month=month, year="")
        return Reading(words, named.end(), kind="date")
    follows_month = spot.previous_word in month_names(table) and not is_measure(spot, end)
    if table.code == "en":
        # "may" and "march" are verbs too.
        is_day = follows_month and not spot.before.rstrip(" .").endswith(spot.previous_word)
        return Reading(numbers.ordinal(day, table), end) if is_day else None
    if follows_month or spot.next_word(end) in month_names(table):
        return Reading(numbers.cardinal(day, table), end, day if spot.text[end : end + 1].strip() else None)
    return None


def year(spot: Spot) -> Reading | None:
    found = spot.match(_YEAR)
    if not found or not spot.table.year:
        return None
    table, end = spot.table, found.end()
    last = spot.match(_LAST_YEAR, end)
    end = last.end() if last else end
    following = spot.next_word(end)
    is_decade = following == "s" and found[0].endswith("0")
    if not is_decade and (
        is_measure(spot, end)
        or spot.text.startswith(("-", "–"), end)
        or not (
            spot.previous_word in table.before_year
            or following in table.after_year
            or month_names(table).intersection([*spot.words_before[-1:], following])
            or (spot.words_before[-1:] in (["st"], ["nd"], ["rd"], ["th"]))
        )
    ):
        return None
    words = numbers.year(int(found[0]), table)
    if last:
        words = fill(table.range, table, low=words, high=numbers.year(int(last[1]), table))
    return Reading(words, end)


def _is_day_and_month(spot: Spot, found: regex.Match[str]) -> bool:
    if is_measure(spot, found.end()):
        return False
    padded = found["day"].startswith("0") or (found["month"].startswith("0") and len(found["day"]) == 2)
    could_be_part = int(found["day"]) <= int(found["month"])
    cues = (spot.next_word(found.end()), "" if could_be_part else spot.previous_word)
    cued = any(word in spot.table.date_words for word in cues)
    return padded or (found["mark"] == "/" and (cued or found["month"].startswith("0")))


def _date(day: int, month: int, written_year: str, table: Table) -> str | None:
    number = int(written_year or 0) + (2000 if len(written_year) == 2 else 0)
    is_bikram = bool(table.bikram_months) and number >= _FIRST_BIKRAM_YEAR and len(written_year) == 4
    if not (1 <= day <= 31 + is_bikram and 1 <= month <= 12):
        return None
    # 15/08/47 may be in either century, so it is said as it was written.
    said_year = numbers.year(number, table) if len(written_year) == 4 else ""
    if len(written_year) == 2:
        said_year = numbers.year(number, table) if number < 2040 else numbers.cardinal(number - 2000, table)
    name = (table.bikram_months if is_bikram else table.months)[month - 1]
    return fill(table.date, table, day=numbers.cardinal(day, table), month=name, year=said_year)


def _timestamp(spot: Spot, date: regex.Match[str], time: regex.Match[str]) -> Reading:
    year, month, day = (int(date[key]) for key in ("year", "month", "day"))
    hour, minute = int(time["hour"]), int(time["minute"])
    zone = " UTC" if time["utc"] else ""
    if zone:
        with suppress(ValueError):  # 30 February
            moment, zone = by_household_clock(datetime(year, month, day, hour, minute, tzinfo=UTC))
            year, month, day, hour, minute = moment.timetuple()[:5]
    clock = clock_words(spot, hour, minute, 0, time.end(), twenty_four_hour=True)
    words = f"{_date(day, month, str(year), spot.table)}, {clock.words}{zone}"
    return Reading(words, clock.end, kind="time")


@cache
def _english_month() -> regex.Pattern[str]:
    return regex.compile(rf"[ -]?({english_month_pattern()}){LATIN_END}(?:-(?=\d))?")
