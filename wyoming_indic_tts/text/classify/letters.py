"""Single letters after a number, which may or may not be units. Where nothing decides, they stay letters."""

from dataclasses import replace

import regex

from ..spans import Quantity, Unit
from ..spot import LATIN_END, Spot
from ..units import names_by_symbol
from .symbols import unit_at

_BARE_DEGREES = regex.compile(rf" ?([CF]){LATIN_END}(?![-']?[\dA-Za-z])")
_VOLTS = regex.compile(r"\d ?[VW]\b")


def unit_after(spot: Spot, amount: Quantity) -> Unit | None:
    unit = unit_at(spot, amount.end)
    if unit is None:
        return _bare_degrees(spot, amount)
    written = spot.text[amount.end : unit.end]
    letter = written.strip()
    if written == "st":
        return None
    if len(letter) > 1 or not (letter.isascii() and letter.isalpha()):
        return unit
    is_name = letter.isupper() and spot.previous_word in spot.table.labels
    if is_name or spot.before[-1:].isupper() or written in ("B", "S", " S"):
        return None
    # Home Assistant writes a space before a sensor's unit, and never writes m for minutes.
    is_sensor = written != letter or bool(amount.low.decimals)
    match letter:
        case "m":
            return _minutes_or_metres(spot, amount, unit, is_sensor)
        case "A":
            is_class = spot.is_near(spot.table.train_words, unit.end, before=3, after=2)
            return unit if is_current(spot, unit.end) or (is_sensor and not is_class) else None
        case "s":
            could_be_decade = not is_sensor and regex.fullmatch("[2-9]0", (amount.high or amount.low).whole)
            return replace(unit, name="S") if could_be_decade and not is_timing(spot, unit.end) else unit
        case "d":
            return unit if is_sensor or is_timing(spot, unit.end) else replace(unit, name="D")
        case "K":
            return None if written == "K" and len(amount.low.whole) < 3 else unit
    return unit


def is_timing(spot: Spot, end: int) -> bool:
    table = spot.table
    return spot.is_beside(table.beside_minutes, end) or spot.is_near(table.duration_words, end, 4, 3)


def is_current(spot: Spot, end: int) -> bool:
    nearby = spot.text[max(0, spot.start - 8) : end + 10]
    return spot.is_near(spot.table.electric_words, end, before=5, after=3) or bool(_VOLTS.search(nearby))


def _minutes_or_metres(spot: Spot, amount: Quantity, metres: Unit, is_sensor: bool) -> Unit:
    table, end = spot.table, metres.end
    could_be_minutes = len(amount.low.whole) < 3 or amount.low.whole in ("120", "180")
    is_distance = spot.is_near(table.distance_words, end, before=4, after=3) and spot.next_word(end) != "ago"
    # A sensor's "5 m" before a mere "from" or "in" is still a distance.
    is_time = spot.is_near(table.duration_words, end, 4, 3) if is_sensor else is_timing(spot, end)
    if could_be_minutes and is_time and not is_distance:
        return replace(metres, name="minute")
    return metres if is_distance or is_sensor else replace(metres, name="M")


def _bare_degrees(spot: Spot, amount: Quantity) -> Unit | None:
    """25C may be a seat or a flat, so something more must show that it is a temperature."""
    letter, table = spot.match(_BARE_DEGREES, amount.end), spot.table
    if not letter or spot.previous_word in table.labels or spot.before[-1:].isalpha():
        return None
    is_negative = f" {spot.before}".endswith(" -")
    is_floor = letter[0] == "F" and len(amount.low.whole) == 1
    is_cued = not is_floor and spot.is_near(table.temperature_words, letter.end(), before=6, after=2)
    if is_negative or amount.low.decimals or is_cued:
        return Unit(names_by_symbol()[f"°{letter[1]}"], letter.end())
    return None
