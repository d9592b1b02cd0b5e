"""Numbers as words."""

from functools import lru_cache

from .joining import change_end, fill, join
from .spans import LONGEST_CARDINAL
from .tables import Table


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
    words = whole_number(whole or "0", table)
    return f"{words} {table.symbols['point']} {digit_by_digit(decimals, table)}" if decimals else words


def ordinal(number: int, table: Table) -> str:
    if 0 < number <= len(table.first_ordinals):
        return table.first_ordinals[number - 1]
    return join(cardinal(number, table.for_ordinals), table.ordinal_ending, table)


def year(number: int, table: Table) -> str:
    century, rest = divmod(number, 100)
    is_in_hundreds = century != 20 or (table.says_pairs and rest >= 10)
    return in_hundreds(number, table) if century <= 21 and is_in_hundreds else cardinal(number, table)


def in_hundreds(number: int, table: Table) -> str:
    """1204 as "twelve oh four" or बारह सौ चार, in the languages that say it so."""
    hundreds, rest = divmod(number, 100)
    if table.says_pairs and 0 < hundreds < 100 and rest and (hundreds != 10 or rest >= 10):
        return f"{cardinal(hundreds, table)} {second_of_pair(rest, table)}"
    if not table.year or not 10 < hundreds < 100 or hundreds % 10 == 0:
        return cardinal(number, table)
    rest_words = cardinal(rest, table) if rest else ""
    return fill(table.year, table, century=cardinal(hundreds, table), rest=rest_words)


def second_of_pair(number: int, table: Table) -> str:
    """The 05 of 7:05 or of 1905."""
    words = cardinal(number, table)
    return fill(table.early_minute, table, words) if 0 < number < 10 else words


def named_fraction(whole: int, written: str, table: Table) -> str | None:
    """Such as डेढ़ for 1 and "1/2", or पौने आठ for 7 and "3/4"."""
    if named := table.fractions.get(f"{whole} {written}" if whole else written):
        return named
    # साढ़े तीन सौ is 350, not 300½.
    if written not in table.quarters or not whole or (whole >= 99 and table.prefers_quarters):
        return None
    return fill(table.quarters[written], table, whole=cardinal(whole, table), next=cardinal(whole + 1, table))


def fraction(whole: int, top: int, bottom: int, table: Table) -> str:
    written = f"{top}/{bottom}"
    if named := named_fraction(whole, written, table):
        return named
    upper, lower = cardinal(top, table), cardinal(bottom, table)
    if top >= bottom and table.fraction.startswith("{bottom}"):
        # "Of eighty parts, a hundred and twenty" is no way to say a blood pressure.
        words = f"{upper} {table.symbols['by']} {lower}"
    else:
        words = table.fractions.get(written) or fill(table.fraction, table, top=upper, bottom=lower)
    return fill(table.mixed_fraction, table, whole=cardinal(whole, table), fraction=words) if whole else words
