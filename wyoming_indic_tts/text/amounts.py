"""Read the figures of an amount: a whole number, a decimal, a fraction or a range."""

import unicodedata
from dataclasses import dataclass
from decimal import Decimal

import regex

from . import numbers
from .joining import fill
from .spot import Spot
from .units import is_measure

VULGAR_FRACTIONS = "¼-¾⅐-⅞"
_WHOLE = (
    r"[1-9]\d{0,2}(?:,\d{3}){1,6}(?!,?\d)|[1-9]\d?(?:,\d\d){1,8},\d{3}(?!,?\d)"
    # Spaces may be those of a list, but no list holds a 000.
    r"|(?<!\d )[1-9]\d{0,2}(?=(?: \d{2,3}){0,5} 000)(?:(?: \d{3}){1,6}|(?: \d\d){1,5} \d{3})(?! ?\d)|\d++"
)
_DECIMAL = regex.compile(rf"(?=\.?\d)(?P<whole>{_WHOLE}|)(?:\.(?P<decimals>\d++))?")
_SCIENTIFIC = regex.compile(r"\d(?:\.\d{1,17})?[eE][-+]\d\d?(?!\d)")
_FRACTION = regex.compile(
    rf"(?:(?P<whole>[1-9]\d{{0,3}}) ?)?(?P<vulgar>[{VULGAR_FRACTIONS}])"
    r"|(?P<whole>[1-9]\d{0,2}) (?P<top>[1-3])/(?P<bottom>[2348])(?![./]?\d)"
    r"|(?<!\d/)(?P<top>0|[1-9]\d{0,18})/(?P<bottom>0|[1-9]\d{0,18})(?![./]?\d)"
)
_DASH = regex.compile(r"(?:[-–~]|(?P<spaced> [-–] ))(?=\d)(?!.{0,20}=)")
_IN_CHAIN = regex.compile(r"(?<=\d-)")
_NOT_A_RANGE_END = regex.compile(r"[-–:]\d| ?(?i:[ap]\.?m)\b")


@dataclass(frozen=True)
class Amount:
    words: str
    end: int
    whole: str = ""
    decimals: str = ""
    plural: bool = True

    @property
    def integer(self) -> int | None:
        plain = not self.decimals and (self.whole == "0" or not self.whole.startswith("0"))
        return int(self.whole) if plain and 0 < len(self.whole) <= numbers.LONGEST_CARDINAL else None


def amount_at(spot: Spot, at: int) -> Amount:
    """The amount whose first figure is at `at`."""
    low = _single(spot, at)
    dash = spot.match(_DASH, low.end)
    if not dash or spot.match(_IN_CHAIN, at):
        return low
    high = _single(spot, dash.end())
    falls = low.integer is not None and high.integer is not None and high.integer <= low.integer
    is_aside = dash["spaced"] and (falls or spot.previous_word in spot.table.labels)
    if is_aside or spot.match(_NOT_A_RANGE_END, high.end):
        return low
    # 5-5 मिनट is "five minutes each".
    is_score = low.words == high.words or (falls and len(low.whole) < 3 and not is_measure(spot, high.end))
    words = fill("{low} {high}" if is_score else spot.table.range, spot.table, low=low.words, high=high.words)
    return Amount(words, high.end)


def _single(spot: Spot, at: int) -> Amount:
    table = spot.table
    if found := spot.match(_FRACTION, at):
        parts = unicodedata.normalize("NFKD", found["vulgar"]).split("⁄") if found["vulgar"] else None
        top, bottom = map(int, parts or (found["top"], found["bottom"]))
        whole = int(found["whole"] or 0)
        words = numbers.fraction(whole, top, bottom, table)
        return Amount(words, found.end(), plural=whole > 0 or top > bottom)
    if found := spot.match(_SCIENTIFIC, at):
        digits, _, decimals = f"{Decimal(found[0]):f}".partition(".")
    else:
        found = spot.match(_DECIMAL, at)
        assert found is not None
        digits, decimals = found["whole"].replace(",", "").replace(" ", ""), found["decimals"] or ""
    if len(digits) == 2 and (decimals or is_measure(spot, found.end())):
        digits = str(int(digits))  # 05 minutes is a padded amount and no code
    words = numbers.decimal(digits, decimals, table)
    return Amount(words, found.end(), digits, decimals, plural=words != table.below_hundred[1])
