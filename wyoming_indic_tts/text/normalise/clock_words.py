"""Find a language's words for o'clock and for the parts of the day beside a time."""

from functools import cache

import regex

from ..lexicon.tables import Table
from .context import LETTER, Context, any_of

_NO_DIGITS = regex.compile(r"(?r)\D*\Z")


def has_period_word(context: Context, end: int) -> bool:
    table = context.table
    if table.code == "en":
        return False  # "7 PM in the evening" is said too, and "night" may only start "night mode"
    # One that stands before an earlier number belongs to that number.
    since_number = _NO_DIGITS.search(context.before)
    before = since_number[0].split()[-2:] if since_number else []
    return context.next_word(end) in period_words(table) or any(
        word.startswith(period_words(table)) for word in before
    )


def period_words(table: Table) -> tuple[str, ...]:
    return (*table.periods.values(), *table.period_words)


def is_clock_word(context: Context, end: int) -> bool:
    return context.text[end : end + 20].lstrip(" -").startswith(tuple(context.table.clock_stems))


@cache
def clock_word_pattern(table: Table) -> regex.Pattern[str]:
    return regex.compile(rf"[ -]?({any_of(table.clock_words)})(?!{LETTER})")
