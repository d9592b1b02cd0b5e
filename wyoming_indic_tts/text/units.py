"""Find the unit or currency beside a number, and name it."""

from dataclasses import dataclass, replace
from functools import cache

import regex

from .joining import fill
from .numbers import before_noun, cardinal
from .spot import LATIN_END, LETTER, Spot, any_of
from .tables import Table, read_data

_POWERS = {"²": "square", "2": "square", "³": "cubic", "3": "cubic"}
_LENGTHS = ("metre", "mile", "foot", "inch", "yard")
_POWER = regex.compile(r"[²³]|\^?[23](?![\d.,]?\d)")
_LATIN_WORD = regex.compile(r" [A-Za-z\d]")
_PER = regex.compile(rf"(?: ?/ ?|/(?P<hundred>100) ?)(?=(?P<word>{LETTER}+))")


@dataclass(frozen=True)
class Unit:
    name: str
    """Keys of a table's units, as `common.toml` describes."""
    end: int
    per: str = ""
    hundredth: str = ""


def unit_word(key: str, table: Table, plural: bool) -> str:
    word = table.units.get(key, key)
    return word if isinstance(word, str) else word[plural]


def unit_name(name: str, table: Table, plural: bool) -> str:
    parts = name.split()
    inflected = next((part for part in parts if part.endswith("*")), parts[-1])
    words = []
    for part in parts:
        *prefixes, key = part.rstrip("*").split("+")
        word = "".join(unit_word(prefix, table, False) for prefix in prefixes)
        word += " " * bool(word and key.isupper()) + unit_word(key, table, plural and part is inflected)
        words.append(word if part is parts[-1] else before_noun(word, table))
    return " ".join(words)


def amount_of(number: str, unit: Unit, table: Table, plural: bool) -> str:
    """`number` is in words, in the form that it has before a noun."""
    name = "hours_long" if unit.name == "hour" and "hours_long" in table.units else unit.name
    amount = f"{number} {unit_name(name, table, plural)}"
    return with_divisor(amount, unit, table)


def counted(count: int, key: str, table: Table) -> str:
    return amount_of(before_noun(cardinal(count, table), table), Unit(key, 0), table, plural=count != 1)


def with_divisor(amount: str, unit: Unit, table: Table) -> str:
    return (
        fill(table.per, table, amount=amount, unit=unit_name(unit.per, table, False)) if unit.per else amount
    )


def unit_at(spot: Spot, at: int) -> Unit | None:
    """The unit or currency that is written at `at`, after at most one space."""
    at += spot.text.startswith(" ", at)
    found = spot.match(_symbol_pattern(spot.table), at)
    if not found:
        return None
    symbol = _standard_symbol(found[0], spot.table)
    if symbol in read_data("common")["currencies"]:
        return divided(spot, currency(symbol, found.end()))
    if found[0] in read_data("common")["wordlike_units"] and spot.match(_LATIN_WORD, found.end()):
        return None
    symbol, _, per = symbol.partition("/")
    name, end = _with_power(spot, _names()[symbol], found.end())
    return Unit(name, end, _names()[per]) if per else divided(spot, Unit(name, end))


def named_unit(symbol: str, end: int) -> Unit:
    return Unit(_names()[symbol], end)


def is_measure(spot: Spot, end: int) -> bool:
    """Whether a unit, as a symbol or a word, follows the number that ends at `end`."""
    return unit_at(spot, end) is not None or is_unit_word(spot.next_word(end), spot.table)


def is_unit_word(word: str, table: Table) -> bool:
    return word in _unit_words(table)


def currency_at(spot: Spot, at: int) -> Unit | None:
    """The currency that is written before a number."""
    found = spot.match(currency_pattern(spot.table), at)
    return currency(_standard_symbol(found["sign"], spot.table), found.end()) if found else None


def currency(sign: str, end: int) -> Unit:
    name, *hundredth = read_data("common")["currencies"][sign]
    return Unit(name, end, hundredth="".join(hundredth))


def divided(spot: Spot, unit: Unit) -> Unit:
    """Take in a divisor that follows the unit, as in km/h or ₹8/kWh."""
    slash = spot.match(_PER, unit.end)
    if not slash:
        return unit
    found = spot.match(_symbol_pattern(spot.table), slash.end())
    if found and (name := _names().get(_standard_symbol(found[0], spot.table))):
        per, end = _with_power(spot, name, found.end())
    elif (unit.hundredth and not found) or is_unit_word(slash["word"], spot.table):
        per, end = slash["word"], slash.end("word")
    else:
        return unit
    return replace(unit, end=end, per=f"{cardinal(100, spot.table)} {per}" if slash["hundred"] else per)


@cache
def currency_pattern(table: Table) -> regex.Pattern[str]:
    signs = [
        *read_data("common")["currencies"],
        *(short for short, to in table.short_units.items() if to == "₹"),
    ]
    return regex.compile(rf"(?:(?<!{LETTER})|(?=\p{{Sc}}))(?P<sign>{any_of(signs)})\.? ?(?=-?\d)")


def _with_power(spot: Spot, name: str, end: int) -> tuple[str, int]:
    power = spot.match(_POWER, end) if name.endswith(_LENGTHS) or spot.text[end - 2 : end] == "/s" else None
    return (f"{_POWERS[power[0][-1]]} {name}", power.end()) if power else (name, end)


@cache
def _unit_words(table: Table) -> frozenset[str]:
    names = ([name] if isinstance(name, str) else name for name in table.units.values())
    return frozenset(word.lower() for words in (*names, *table.unit_synonyms.values()) for word in words)


@cache
def _names() -> dict[str, str]:
    common = read_data("common")
    names: dict[str, str] = {}
    for symbol, (name, *prefixes) in common["units"].items():
        names |= {prefix + symbol: f"{common['prefixes'][prefix]}+{name}" for prefix in "".join(prefixes)}
    names |= {symbol: name for symbol, (name, *_) in common["units"].items()}
    squares = (symbol for symbol in common["spellings"].values() if symbol.endswith("²"))
    return names | {symbol: f"square {names[symbol[:-1]]}" for symbol in squares}


@cache
def _spellings(table: Table) -> dict[str, str]:
    common = read_data("common")
    plain = (symbol for symbol in (*_names(), *common["currencies"]) if not symbol.endswith("²"))
    exact: dict[str, str] = {symbol: symbol for symbol in plain} | common["spellings"] | table.short_units
    # Later symbols win, so that MWH is megawatt hours, which a home has more of than milliwatt hours.
    any_case = {
        change(written): symbol
        for written, symbol in exact.items()
        if len(written) >= 3
        for change in (str.lower, str.upper, str.capitalize)
    }
    return any_case | {"KWh": "kWh"} | exact


def _standard_symbol(written: str, table: Table) -> str:
    spellings = _spellings(table)
    return spellings.get(written) or spellings[written.removesuffix(".")]


@cache
def _symbol_pattern(table: Table) -> regex.Pattern[str]:
    latin = any_of(written for written in _spellings(table) if written not in table.short_units)
    native = any_of(table.short_units)
    return regex.compile(rf"{native}(?:\.|(?!{LETTER}))|{latin}(?:(?<!\p{{L}})|{LATIN_END}(?!'[a-z]))")
