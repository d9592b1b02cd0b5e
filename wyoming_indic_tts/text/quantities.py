"""Rules for amounts: plain numbers, fractions, ranges, measures and money."""

import unicodedata
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache

import regex

from . import numbers
from .joining import fill
from .spot import LATIN_END, LETTER, Reading, Spot, any_of
from .tables import Table
from .units import Unit, amount_of, currency_at, divided, unit_at, unit_name, with_divisor

VULGAR_FRACTIONS = "¼-¾⅐-⅞"
_WHOLE = r"[1-9]\d{0,2}(?:,\d{3}){1,6}(?!,?\d)|[1-9]\d?(?:,\d\d){1,8},\d{3}(?!,?\d)|\d++"
_DECIMAL = regex.compile(rf"(?=\.?\d)(?P<whole>{_WHOLE}|)(?:\.(?P<decimals>\d++))?")
_SCIENTIFIC = regex.compile(r"\d(?:\.\d{1,17})?[eE][-+]\d\d?(?!\d)")
_FRACTION = regex.compile(
    rf"(?:(?P<whole>[1-9]\d{{0,3}}) ?)?(?P<vulgar>[{VULGAR_FRACTIONS}])"
    r"|(?P<whole>[1-9]\d{0,2}) (?P<top>[1-3])/(?P<bottom>[2348])(?![./]?\d)"
    r"|(?P<top>0|[1-9]\d{0,18})/(?P<bottom>0|[1-9]\d{0,18})(?![./]?\d)"
)
_DASH = regex.compile(r"(?:[-–~]| [-–] )(?=\d)")
_PRICE_END = regex.compile(r" ?/-")
_SCALE_SPELLINGS = {"k": 10**3, "K": 10**3, "L": 10**5, "lac": 10**5, "lakh": 10**5, "lakhs": 10**5}
_SCALE_SPELLINGS |= {"Lakh": 10**5, "cr": 10**7, "Cr": 10**7, "crore": 10**7, "crores": 10**7, "Crore": 10**7}
_THOUSANDS = regex.compile(rf"k{LATIN_END}")
_FEET_AND_INCHES = regex.compile(r"""(\d)' ?(\d\d?)(?:"|'')""")


@dataclass(frozen=True)
class _Amount:
    words: str
    end: int
    whole: str = ""
    decimals: str = ""
    plural: bool = True

    @property
    def integer(self) -> int | None:
        plain = not self.decimals and (self.whole == "0" or not self.whole.startswith("0"))
        return int(self.whole) if plain and 0 < len(self.whole) <= numbers.LONGEST_CARDINAL else None


def money(spot: Spot) -> Reading | None:
    """A price with its sign in front; `quantity` reads one with the sign behind."""
    unit = currency_at(spot, spot.start)
    if unit is None:
        return None
    table = spot.table
    negative = spot.text.startswith("-", unit.end)
    amount = _amount_or_range(spot, unit.end + negative)
    if scale := spot.match(_scale_pattern(table), amount.end):
        step = _SCALE_SPELLINGS.get(scale[1])
        word = fill(table.scales[str(step)][1], table, amount.words) if step else f"{amount.words} {scale[1]}"
        amount = _Amount(word, scale.end())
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
    parts = (
        counted(int(count), key, spot.table)
        for count, key in zip(found.groups(), ("foot", "inch"), strict=True)
    )
    return Reading(" ".join(parts), found.end())


def quantity(spot: Spot) -> Reading:
    """The rule of last resort, which reads any number."""
    amount = _amount_or_range(spot, spot.start)
    if unit := _unit_of(spot, amount):
        return _measure(spot, amount, unit)
    if thousands := spot.match(_THOUSANDS, amount.end):
        return Reading(fill(spot.table.scales["1000"][1], spot.table, amount.words), thousands.end())
    if closing := spot.match(_PRICE_END, amount.end):
        return _measure(spot, amount, Unit("rupee", closing.end(), hundredth="paisa"))
    return Reading(amount.words, amount.end, amount.integer)


def counted(count: int, key: str, table: Table) -> str:
    return amount_of(numbers.cardinal(count, table), Unit(key, 0), table, plural=count != 1)


def is_measure(spot: Spot, end: int) -> bool:
    """Whether a unit, as a symbol or a word, follows the number that ends at `end`."""
    return unit_at(spot, end) is not None or is_unit_word(spot.next_word(end), spot.table)


def is_unit_word(word: str, table: Table) -> bool:
    return word in _unit_words(table)


def _amount(spot: Spot, at: int) -> _Amount:
    table = spot.table
    if found := spot.match(_FRACTION, at):
        parts = unicodedata.normalize("NFKD", found["vulgar"]).split("⁄") if found["vulgar"] else None
        top, bottom = map(int, parts or (found["top"], found["bottom"]))
        whole = int(found["whole"] or 0)
        words = numbers.fraction(whole, top, bottom, table)
        return _Amount(words, found.end(), plural=whole > 0 or top > bottom)
    if found := spot.match(_SCIENTIFIC, at):
        digits, _, decimals = f"{Decimal(found[0]):f}".partition(".")
    else:
        found = spot.match(_DECIMAL, at)
        assert found is not None
        digits, decimals = found["whole"].replace(",", ""), found["decimals"] or ""
    if len(digits) == 2 and (decimals or is_measure(spot, found.end())):
        digits = str(int(digits))  # 05 minutes is a padded amount and no code
    words = numbers.decimal(digits, decimals, table)
    return _Amount(words, found.end(), digits, decimals, plural=words != table.below_hundred[1])


def _amount_or_range(spot: Spot, at: int) -> _Amount:
    low = _amount(spot, at)
    dash = spot.match(_DASH, low.end)
    if (
        not dash
        or "=" in spot.text[dash.end() : dash.end() + 20]
        or (spot.before.endswith("-") and spot.before[-2:-1].isdecimal())
    ):
        return low
    high = _amount(spot, dash.end())
    if spot.text.startswith(":", high.end) or (
        spot.match(_DASH, high.end) and not spot.text.startswith(" ", high.end)
    ):
        return low
    is_score = low.integer is not None and high.integer is not None and high.integer <= low.integer < 100
    pattern = "{low} {high}" if is_score and not is_measure(spot, high.end) else spot.table.range
    return _Amount(fill(pattern, spot.table, low=low.words, high=high.words), high.end)


def _unit_of(spot: Spot, amount: _Amount) -> Unit | None:
    unit = unit_at(spot, amount.end)
    if unit is None:
        return None
    written = spot.text[amount.end : unit.end]
    symbol = written.strip()
    if len(symbol) == 1 and symbol.isalpha():
        is_name = spot.previous_word in spot.table.labels or spot.before[-1:].isupper()
        is_screen = symbol == "K" and written == "K" and len(amount.whole) < 3
        if is_name or is_screen or (written in ("B", "S", " S", "d") and not _in_duration(spot, unit)):
            return None
    if written == "st" or (written == "s" and spot.table.code == "en" and _is_decade(spot, amount)):
        return None
    if symbol == "m" and _in_duration(spot, unit):
        return replace(unit, name="minute")
    return unit


def _is_decade(spot: Spot, amount: _Amount) -> bool:
    return amount.whole.endswith("0") and (len(amount.whole) == 4 or spot.previous_word == "the")


def _in_duration(spot: Spot, unit: Unit) -> bool:
    """Whether this is one part of something like 1h 30m."""
    after = spot.text[unit.end : unit.end + 8]
    return bool(regex.search(r"\d ?(?:h|hrs?) ?$", spot.before) or regex.match(r" ?\d\d? ?[hs]\b", after))


def _measure(spot: Spot, amount: _Amount, unit: Unit) -> Reading:
    table = spot.table
    end = _past_repeated_name(spot, unit)
    if unit.hundredth and 0 < len(amount.decimals) <= 2:
        hundredths = int(amount.decimals.ljust(2, "0"))
        parts = [counted(hundredths, unit.hundredth, table)] if hundredths else []
        if amount.whole.strip("0") or not hundredths:
            whole = numbers.whole_number(amount.whole or "0", table)
            parts.insert(0, amount_of(whole, Unit(unit.name, end), table, plural=amount.whole != "1"))
        return Reading(with_divisor(" ".join(parts), unit, table), end)
    if unit.name == "year" and amount.decimals == "5" and amount.whole.strip("0") and len(amount.whole) < 3:
        amount = replace(amount, words=numbers.fraction(int(amount.whole), 1, 2, table))
    return Reading(amount_of(amount.words, unit, table, amount.plural), end)


def _past_repeated_name(spot: Spot, unit: Unit) -> int:
    """Skip the word in "45% percent" or "₹5 rupees", which the symbol has already given."""
    word = spot.next_word(unit.end)
    names = " ".join(unit_name(unit.name, spot.table, plural) for plural in (False, True)).lower().split()
    if word and (word in names or word in spot.table.unit_synonyms.get(unit.name, ())):
        return unit.end + spot.text.startswith(" ", unit.end) + len(word)
    return unit.end


@cache
def _unit_words(table: Table) -> frozenset[str]:
    names = ([name] if isinstance(name, str) else name for name in table.units.values())
    return frozenset(word.lower() for words in (*names, *table.unit_synonyms.values()) for word in words)


@cache
def _scale_pattern(table: Table) -> regex.Pattern[str]:
    own = (word.removeprefix("{}").split()[-1] for forms in table.scales.values() for word in forms)
    without_nukta = [form for word in own for form in (word, regex.sub(r"\p{ccc=7}", "", word))]
    words = any_of([*_SCALE_SPELLINGS, *without_nukta, "thousand", "million", "billion"])
    return regex.compile(rf" ?({words})(?!{LETTER})")
