"""Rules for clock times and lengths of time."""

from datetime import UTC, datetime
from functools import cache

import regex

from . import numbers
from .joining import fill, join
from .spot import LATIN_END, LETTER, Reading, Spot, any_of
from .tables import Table
from .units import counted, is_unit_word, unit_at, unit_word

_FIGURES = regex.compile(
    r"(?P<hour>\d{1,3})(?P<mark>[:.])(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d)(?:\.\d{1,9})?)?(?!:?\d)"
)
# An offset other than UTC's counts only after seconds, since 10:00+02:00 may be a sum.
_ZONE = regex.compile(
    rf"(?P<utc>Z{LATIN_END}|\+00:?00(?!:?\d))|(?<=\d\d:\d\d:[\d.]{{2,12}})\+\d\d:?\d\d(?!:?\d)"
)
_HOUR = regex.compile(r"\d\d?(?![.,:]?\d)")
_MERIDIEM = regex.compile(rf" ?([apAP])(?:[mM]|\. ?[mM](?:\.(?!$))?){LATIN_END}(?!\d)")
_HOURS_MARK = regex.compile(rf" ?(?:hrs|hours|h){LATIN_END}")
_ISO_DURATION = regex.compile(r"PT(?=\d)(?:(\d{1,3})H)?(?:(\d{1,3})M)?(?:(\d{1,3})S)?(?!\w)")
_NO_DIGITS = regex.compile(r"(?r)\D*\Z")
_AFTER_DAYS = regex.compile(r"(?r)\d days?, \Z")
_KEYS = ("hour", "minute", "second")


def iso_duration(spot: Spot) -> Reading | None:
    found = spot.match(_ISO_DURATION)
    return (
        Reading(_duration([int(part or 0) for part in found.groups()], spot.table), found.end())
        if found
        else None
    )


def time_in_figures(spot: Spot) -> Reading | None:
    found = spot.match(_FIGURES)
    if not found:
        return None
    end = found.end()
    hour, minute, second = (int(found[key] or 0) for key in _KEYS)
    if found["mark"] == ":" and hour < 24 and (zone := spot.match(_ZONE, end)):
        return _zoned_time(spot, hour, minute, zone)
    is_clock = _has_clock_cue(spot, end)
    if found["mark"] == ".":
        # Some languages say "o'clock" and "hours" with one word, and 2.25 hours is a decimal.
        counts_hours = is_unit_word(spot.next_word(end), spot.table) and not _has_period_word(spot, end)
        if hour > 24 or counts_hours or not _has_clock_cue(spot, end, loosely=False):
            return None
    if hour > 24 or not is_clock:
        if duration := _as_duration(spot, found):
            return duration
        if hour > 24:
            return None
    if hours := spot.match(_HOURS_MARK, end):
        end = hours.end()
    return clock_words(spot, hour, minute, second, end, twenty_four_hour=False)


def bare_hour(spot: Spot) -> Reading | None:
    """7 PM, or 07 before a clock word."""
    found = spot.match(_HOUR)
    if not found or int(found[0]) > 24:
        return None
    if spot.match(_MERIDIEM, found.end()):
        return clock_words(spot, int(found[0]), 0, 0, found.end(), twenty_four_hour=False)
    is_clock = _is_clock_word(spot, found.end()) or spot.match(_clock_word_pattern(spot.table), found.end())
    if found[0].startswith("0") and is_clock:
        return Reading(numbers.cardinal(int(found[0]), spot.table), found.end(), int(found[0]))
    return None


def clock_words(spot: Spot, hour: int, minute: int, second: int, end: int, twenty_four_hour: bool) -> Reading:
    """Say a time whose figures stop at `end`, taking in any AM, PM or clock word that follows."""
    table = spot.table
    knows_period = twenty_four_hour or hour == 0 or hour > 12
    meridiem = spot.match(_MERIDIEM, end)
    if meridiem:
        end, knows_period = meridiem.end(), True
        hour = hour % 12 + 12 * (meridiem[1] in "pP") if hour <= 12 else hour
    period = _period(hour % 24, table) if knows_period else ""
    if _has_period_word(spot, end):
        period = ""
    face = hour % 12 or 12
    if table.code == "en" and period and not minute and not second:
        time = Reading(numbers.cardinal(face, table), end)
    else:
        time = _time_on_face(spot, face, minute, second, end)
    return Reading(fill(table.with_period, table, period=period, time=time.words), time.end, kind="time")


def by_household_clock(moment: datetime) -> tuple[datetime, str]:
    """Home Assistant keeps its times in UTC. Give one in the server's zone, or with the zone to be said."""
    local = moment.astimezone()
    # A machine that is itself on UTC has most likely not been told its zone.
    return (local, "") if local.utcoffset() else (moment, " UTC")


def _zoned_time(spot: Spot, hour: int, minute: int, written: regex.Match[str]) -> Reading:
    zone = ""
    if written["utc"]:
        moment, zone = by_household_clock(datetime.now(UTC).replace(hour=hour, minute=minute))
        hour, minute = moment.hour, moment.minute
    clock = clock_words(spot, hour, minute, 0, written.end(), twenty_four_hour=True)
    return Reading(clock.words + zone, clock.end, kind="time")


def _time_on_face(spot: Spot, hour: int, minute: int, second: int, end: int) -> Reading:
    table = spot.table
    number = numbers.cardinal(hour, table)
    counting = numbers.before_noun(number, table)
    past = numbers.second_of_pair(minute, table)
    on_the_hour, past_the_hour = table.on_the_hour, table.past_the_hour
    if hour == 1 and table.one_o_clock:
        on_the_hour, past_the_hour = table.one_o_clock
    ending = ""
    if written := spot.match(_clock_word_pattern(table), end):
        end = written.end()
        pattern, ending = table.clock_words[written[1]]
        on_the_hour = table.one_o_clock[0] + ending if hour == 1 and table.one_o_clock else pattern
        # An ending that the writer did not write is left out where nothing follows for it to lead to.
        is_supplied = not written[1].endswith(ending.rpartition(" ")[2])
        if is_supplied and (spot.next_word(end) or ending.strip()) in table.no_ending_before:
            ending = ""
    elif not second and _is_clock_word(spot, end):
        # The sentence's own clock word stays, with whatever ending it has.
        return Reading(f"{number} {past}" if minute else counting, end)
    elif not second and spot.previous_word in table.clock_stems and spot.before.endswith(" "):
        return Reading(f"{number} {past}" if minute else number, end)
    if not minute and not second:
        return Reading(fill(on_the_hour, table, hour=counting), end)
    # The word's last letter changes with its ending.
    names_minutes = spot.next_word(end).startswith(unit_word("minute", table, False)[:-1])
    minutes = past if names_minutes and not second and not ending else counted(minute, "minute", table)
    words = fill(past_the_hour if minute else on_the_hour, table, hour=counting, minute=past, minutes=minutes)
    if second:
        words += f" {fill(table.last_part, table, counted(second, 'second', table))}"
    return Reading(join(words, ending, table), end)


def _as_duration(spot: Spot, found: regex.Match[str]) -> Reading | None:
    table, end = spot.table, found.end()
    first, middle, last = (int(found[key] or 0) for key in _KEYS)
    unit = unit_at(spot, end)
    word = spot.next_word(end)
    named = next(
        (key for key in _KEYS if word in (unit_word(key, table, False), unit_word(key, table, True))), ""
    )
    is_cued = spot.is_near(table.duration_words, end, before=4, after=3)
    if named and (is_cued or not spot.match(_clock_word_pattern(table), end)):
        end = spot.end_of_next_word(end)
    elif unit and unit.name in _KEYS:
        named, end = unit.name, unit.end
    else:
        named = ""
    if found["second"]:
        is_length = named or first == 0 or first > 23 or is_cued or _AFTER_DAYS.search(spot.before)
        return Reading(_duration([first, middle, last], table), end) if is_length else None
    if named == "hour":
        # 19:30 hrs is the railway's way to give a time of day.
        is_railway = len(found["hour"]) == 2 and first <= 24 and (word.isascii() or not word)
        return None if is_railway else Reading(_duration([first, middle, 0], table), end)
    if named or first > 24 or word in table.duration_words:
        return Reading(_duration([0, first, middle], table), end)
    return None


def _duration(parts: list[int], table: Table) -> str:
    said = [counted(count, key, table) for count, key in zip(parts, _KEYS, strict=True) if count]
    *leading, last = said or [counted(0, "second", table)]
    return " ".join([*(numbers.before_noun(part, table) for part in leading), last])


def _period(hour: int, table: Table) -> str:
    return table.periods[max((start for start in table.periods if int(start) <= hour), key=int)]


def _has_period_word(spot: Spot, end: int) -> bool:
    table = spot.table
    if table.code == "en":
        return False  # "7 PM in the evening" is said too, and "night" may only start "night mode"
    # One that stands before an earlier number belongs to that number.
    since_number = _NO_DIGITS.search(spot.before)
    before = since_number[0].split()[-2:] if since_number else []
    return spot.next_word(end) in _period_words(table) or any(
        word.startswith(_period_words(table)) for word in before
    )


def _period_words(table: Table) -> tuple[str, ...]:
    return (*table.periods.values(), *table.period_words)


def _is_clock_word(spot: Spot, end: int) -> bool:
    return spot.text[end : end + 20].lstrip(" -").startswith(tuple(spot.table.clock_stems))


def _has_clock_cue(spot: Spot, end: int, loosely: bool = True) -> bool:
    """Whether AM, PM, a clock word or, `loosely`, a part of the day goes with this time or ends its range."""
    if later := spot.match(_range_end_pattern(spot.table), end):
        end = later.end()
    if spot.match(_MERIDIEM, end) or _is_clock_word(spot, end):
        return True
    follows_period = spot.previous_word.startswith(_period_words(spot.table))
    # शाम 5.45 पर is a time, and शाम 22.45 है may be a sensor's value.
    has_ending = (
        spot.match(_clock_word_pattern(spot.table), end)
        or spot.text[end : end + 1].isalpha()
        or spot.next_word(end) in (ending.strip() for _, ending in spot.table.clock_words.values() if ending)
    )
    return (loosely and _has_period_word(spot, end)) or bool(
        follows_period and has_ending and not unit_at(spot, end)
    )


@cache
def _range_end_pattern(table: Table) -> regex.Pattern[str]:
    between = table.range.format(low="", high="").strip()
    return regex.compile(rf" ?{any_of(['-', '–', between])} ?\d\d?(?:[:.]\d\d)?")


@cache
def _clock_word_pattern(table: Table) -> regex.Pattern[str]:
    return regex.compile(rf"[ -]?({any_of(table.clock_words)})(?!{LETTER})")
