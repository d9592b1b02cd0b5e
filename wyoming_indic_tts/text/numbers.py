"""Numbers as words."""

from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache

from .joining import change_end, fill, join
from .tables import Table

LONGEST_CARDINAL = 19
"""Digits. Nobody has a name for more."""
_MOST_DECIMALS = 5


@lru_cache(maxsize=4096)
def cardinal(number: int, table: Table) -> str:
    if number < 100:
        return table.below_hundred[number]
    scale = next((step for step in table.steps if step <= number), 100)
    count, rest = divmod(number, scale)
    head = _round_number(count, scale, bool(rest), table)
    if not rest:
        return head
    tail = table.inner_hundred if rest == 100 and table.inner_hundred else cardinal(rest, table)
    return f"{head} {table.last_part.format(tail) if rest < 100 else tail}"


@lru_cache(maxsize=1024)
def _round_number(count: int, scale: int, more_follows: bool, table: Table) -> str:
    if scale == 100:
        words = table.hundreds[count - 1]
    elif str(count * scale) in table.exact:
        words = table.exact[str(count * scale)]
    else:
        one, several = table.scales[str(scale)]
        words = one if count == 1 else fill(several, table, before_noun(cardinal(count, table), table))
    return change_end(words, table.before_more) if more_follows else words


def before_noun(words: str, table: Table) -> str:
    return change_end(words, table.before_noun)


def digit_by_digit(digits: str, table: Table) -> str:
    return " ".join(table.below_hundred[int(digit)] for digit in digits if digit.isdecimal())


def whole_number(digits: str, table: Table) -> str:
    """A cardinal, unless a leading zero or its length shows that it is not an amount."""
    if digits.startswith("0") or len(digits) > LONGEST_CARDINAL:
        return digit_by_digit(digits, table)
    return cardinal(int(digits), table)


def decimal(whole: str, decimals: str, table: Table) -> str:
    if len(decimals) > _MOST_DECIMALS and len(whole) <= LONGEST_CARDINAL:
        whole, decimals = _rounded(whole, decimals)
    words = whole_number(whole or "0", table)
    return f"{words} {table.symbols['point']} {digit_by_digit(decimals, table)}" if decimals else words


def ordinal(number: int, table: Table) -> str:
    if 0 < number <= len(table.first_ordinals):
        return table.first_ordinals[number - 1]
    return join(cardinal(number, table), table.ordinal_ending, table)


def year(number: int, table: Table) -> str:
    century, rest = divmod(number, 100)
    in_pairs = table.code == "en" and (rest >= 10 if century == 20 else rest > 0)
    if not table.year or not 11 <= century <= 21 or (century == 20 and not in_pairs):
        return cardinal(number, table)
    if in_pairs:
        return f"{cardinal(century, table)} {second_of_pair(rest, table)}"
    return fill(
        table.year, table, century=cardinal(century, table), rest=cardinal(rest, table) if rest else ""
    )


def second_of_pair(number: int, table: Table) -> str:
    """The 05 of 7:05 or of 1905."""
    words = cardinal(number, table)
    return fill(table.early_minute, table, words) if 0 < number < 10 else words


def fraction(whole: int, top: int, bottom: int, table: Table) -> str:
    written = f"{top}/{bottom}"
    if named := table.fractions.get(f"{whole} {written}" if whole else written):
        return named
    if whole and written == "1/2":
        return fill(table.and_a_half, table, cardinal(whole, table))
    upper, lower = cardinal(top, table), cardinal(bottom, table)
    if top >= bottom and table.fraction.startswith("{bottom}"):
        # "Of eighty parts, a hundred and twenty" is no way to say a blood pressure.
        words = f"{upper} {table.symbols['by']} {lower}"
    else:
        words = table.fractions.get(written) or fill(table.fraction, table, top=upper, bottom=lower)
    return fill(table.mixed_fraction, table, whole=cardinal(whole, table), fraction=words) if whole else words


def _rounded(whole: str, decimals: str) -> tuple[str, str]:
    """Two decimal places, or two significant digits of a value below one."""
    zeros = len(decimals) - len(decimals.lstrip("0")) if not whole.strip("0") else 0
    places = 2 + zeros if zeros < 7 else 2
    value = Decimal(f"{whole or 0}.{decimals[: places + 1]}").quantize(Decimal(10) ** -places, ROUND_HALF_UP)
    whole, _, decimals = f"{value:f}".partition(".")
    return whole, decimals.rstrip("0")
