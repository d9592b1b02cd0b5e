"""Rules for amounts, with or without a unit or a currency."""

from dataclasses import replace
from functools import cache

import regex

from . import numbers
from .amounts import Amount, amount_at
from .joining import fill
from .spot import LATIN_END, LETTER, Reading, Spot, any_of, with_and_without_nukta
from .tables import Table
from .units import (
    Unit,
    amount_of,
    counted,
    currency_at,
    divided,
    named_unit,
    unit_at,
    unit_name,
    with_divisor,
)

_PRICE_END = regex.compile(r" ?/-")
_SCALES = {
    **dict.fromkeys(("k", "K"), "1000"),
    **dict.fromkeys(("L", "lac", "lakh", "lakhs", "Lakh", "Lakhs"), "100000"),
    **dict.fromkeys(("cr", "Cr", "crore", "crores", "Crore", "Crores"), "10000000"),
}
_WESTERN_SCALES = {
    **dict.fromkeys(("M", "mn", "million"), "million"),
    **dict.fromkeys(("B", "bn", "billion"), "billion"),
}
# 4K is a screen.
_THOUSANDS = regex.compile(rf"(?:k|(?<!(?<![\d.])[2458])K){LATIN_END}")
_BARE_DEGREES = regex.compile(rf" ?([CF]){LATIN_END}(?![-']?[\dA-Za-z])")
_FEET_AND_INCHES = regex.compile(r"""(?P<foot>\d)' ?(?P<inch>\d\d?)(?:"|'')""")
_AFTER_HOURS = regex.compile(r"(?<=\d ?(?:h|hrs?) ?)")
_MORE_OF_A_TIME = regex.compile(r" ?\d\d? ?[hs]\b| ago\b")


def money(spot: Spot) -> Reading | None:
    """A price with its sign in front; `quantity` reads one with the sign behind."""
    unit = currency_at(spot, spot.start)
    if unit is None:
        return None
    table = spot.table
    negative = spot.text.startswith("-", unit.end)
    amount = amount_at(spot, unit.end + negative)
    if scale := spot.match(_scale_pattern(table), amount.end):
        amount = _scaled(amount, scale[1], scale.end(), table)
    end = amount.end
    if closing := spot.match(_PRICE_END, end):
        end = closing.end()
    if (again := unit_at(spot, end)) and again.name == unit.name:
        end = again.end
    reading = _measure(spot, amount, divided(spot, replace(unit, end=end)))
    return replace(reading, words=f"{table.symbols['minus']} {reading.words}") if negative else reading


def height(spot: Spot) -> Reading | None:
    found = spot.match(_FEET_AND_INCHES)
    if not found:
        return None
    return Reading(
        " ".join(counted(int(found[key]), key, spot.table) for key in ("foot", "inch")), found.end()
    )


def quantity(spot: Spot) -> Reading:
    """The rule of last resort, which reads any number."""
    amount = amount_at(spot, spot.start)
    if unit := _unit_of(spot, amount):
        return _measure(spot, amount, unit)
    if thousands := spot.match(_THOUSANDS, amount.end):
        amount = _scaled(amount, "k", thousands.end(), spot.table)
    if closing := spot.match(_PRICE_END, amount.end):
        return _measure(spot, amount, Unit("rupee", closing.end(), hundredth="paisa"))
    return Reading(amount.words, amount.end, amount.integer)


def _scaled(amount: Amount, written: str, end: int, table: Table) -> Amount:
    if written in _WESTERN_SCALES:
        written = unit_name(_WESTERN_SCALES[written], table, plural=False)
    pattern = table.scales[_SCALES[written]][1] if written in _SCALES else f"{{}} {written}"
    return Amount(fill(pattern, table, _counting(amount, table)), end)


def _counting(amount: Amount, table: Table) -> str:
    return amount.words if amount.decimals else numbers.before_noun(amount.words, table)


def _unit_of(spot: Spot, amount: Amount) -> Unit | None:
    """The unit after an amount, unless its letters are better taken as letters."""
    unit = unit_at(spot, amount.end)
    if unit is None:
        return _bare_degrees(spot, amount)
    written = spot.text[amount.end : unit.end]
    symbol = written.strip()
    if symbol in ("d", "m") and (spot.match(_AFTER_HOURS) or spot.match(_MORE_OF_A_TIME, unit.end)):
        return replace(unit, name="minute") if symbol == "m" else unit
    is_letter = len(symbol) == 1 and symbol.isalpha()
    is_name = is_letter and (spot.previous_word in spot.table.labels or spot.before[-1:].isupper())
    is_thousands = written == "K" and len(amount.whole) < 3
    names_era = spot.previous_word in ("the", "his", "her") or spot.before.endswith("'")
    is_decade = written == "s" and amount.whole.endswith("0") and names_era
    return None if is_name or is_thousands or is_decade or written in ("B", "S", " S", "d", "st") else unit


def _bare_degrees(spot: Spot, amount: Amount) -> Unit | None:
    """25C may be a seat or a flat, so something more must show that it is a temperature."""
    letter, table = spot.match(_BARE_DEGREES, amount.end), spot.table
    if not letter or spot.previous_word in table.labels or spot.before[-1:].isalpha():
        return None
    is_negative = f" {spot.before}".endswith(" -")
    is_floor = letter[0] == "F" and len(amount.whole) == 1
    is_cued = not is_floor and spot.is_near(table.temperature_words, letter.end(), before=6, after=2)
    return named_unit(f"°{letter[1]}", letter.end()) if is_negative or amount.decimals or is_cued else None


def _measure(spot: Spot, amount: Amount, unit: Unit) -> Reading:
    table = spot.table
    names = _names_of(unit, table)
    following = spot.next_word(unit.end)
    # "45% percent" and "₹5 rupees" name their unit twice.
    end = spot.end_of_next_word(unit.end) if following in names else unit.end
    if unit.hundredth and 0 < len(amount.decimals) <= 2:
        return Reading(with_divisor(_price(amount, unit, table), unit, table), end, kind=unit.name)
    if unit.name == "year" and amount.decimals == "5" and amount.whole.strip("0") and len(amount.whole) < 3:
        amount = replace(amount, words=numbers.fraction(int(amount.whole), 1, 2, table))
    if following in table.unit_synonyms.get(unit.name, ()) and not unit.per:
        return Reading(_counting(amount, table), unit.end, kind=unit.name)  # the writer's own word is kept
    is_inflected = following not in names and not following.isascii() and following.startswith(names)
    if (unit.hundredth and is_inflected) or (unit.name == "percent" and spot.previous_word in names):
        return Reading(_counting(amount, table) if is_inflected else amount.words, end, kind=unit.name)
    plural = amount.plural or spot.next_word(end) in table.postpositions
    return Reading(amount_of(_counting(amount, table), unit, table, plural), end, kind=unit.name)


def _price(amount: Amount, unit: Unit, table: Table) -> str:
    hundredths = int(amount.decimals.ljust(2, "0"))
    parts = [counted(hundredths, unit.hundredth, table)] if hundredths else []
    if amount.whole.strip("0") or not hundredths:
        whole = numbers.before_noun(numbers.whole_number(amount.whole or "0", table), table)
        main = amount_of(whole, replace(unit, per=""), table, plural=amount.whole != "1")
        parts.insert(0, numbers.before_noun(main, table) if hundredths else main)
    return " ".join(parts)


def _names_of(unit: Unit, table: Table) -> tuple[str, ...]:
    """The words that would repeat a unit if they were said after it."""
    names = [unit_name(unit.name, table, plural).lower().split() for plural in (False, True)]
    outer = [word for name in names for word in (name[0], name[-1]) if len(word) > 1]
    return (*outer, *table.unit_synonyms.get(unit.name, ()))


@cache
def _scale_pattern(table: Table) -> regex.Pattern[str]:
    own = [word.removeprefix("{}").split()[-1] for forms in table.scales.values() for word in forms]
    own += [unit_name(name, table, plural=False) for name in _WESTERN_SCALES.values()]
    words = any_of([*_SCALES, *_WESTERN_SCALES, *with_and_without_nukta(own), "thousand"])
    return regex.compile(rf" ?({words})(?!{LETTER})")
