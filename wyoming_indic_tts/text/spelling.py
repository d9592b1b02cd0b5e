"""Write out everything in a sentence that is not yet a word."""

from collections.abc import Callable, Iterator
from functools import cache

import regex

from . import clock, codes, dates, numbers, quantities, signs
from .abbreviations import expand_abbreviations, is_acronym, say_acronyms
from .amounts import VULGAR_FRACTIONS
from .cleaning import without_emoji
from .endings import inflected
from .languages import has_latin
from .markup import AS_CARDINAL, AS_ORDINAL
from .spot import Reading, Spot
from .tables import Table, load_table, table_for
from .units import currency_pattern

_NEIGHBOURS = regex.compile(r"(?<=\d\.?\d) \d|(?<=\d) \d\.?\d")
_LATIN_WORD = regex.compile(r"\p{Latin}+")
_MARKED = regex.compile(rf"(\d{{1,12}})([{AS_ORDINAL}{AS_CARDINAL}])")


def _marked_by_ssml(spot: Spot) -> Reading | None:
    found = spot.match(_MARKED)
    say = numbers.ordinal if found and found[2] == AS_ORDINAL else numbers.cardinal
    return Reading(say(int(found[1]), spot.table), found.end()) if found else None


# The first rule that recognises a spot reads it; `quantities.quantity` takes what is left.
_RULES: tuple[Callable[[Spot], Reading | None], ...] = (
    _marked_by_ssml,
    quantities.money,
    clock.iso_duration,
    dates.date_in_figures,
    codes.dotted,
    codes.phone_number,
    clock.time_in_figures,
    clock.bare_hour,
    dates.day_of_month,
    codes.code,
    dates.year,
    quantities.height,
)


def spell_out(text: str, language: str, lead_in: str = "") -> str:
    text = without_emoji(text)
    table = table_for(text, language)
    is_sum = "=" in text
    read: list[tuple[str, Reading]] = []
    position = 0
    for start, number in _numbers_of(text, table, lead_in):
        # "20 5" must not be heard as 25.
        gap = ", " if _NEIGHBOURS.match(text, position) else text[position:start]
        position = number.end
        if read and (both := signs.joined(read[-1][1], gap, number, is_sum, table)):
            read[-1] = (read[-1][0], both)
        else:
            read.append(signs.take_sign(gap, number, table))
    parts = [f"{signs.say_signs(gap, table)} {number.words} " for gap, number in read]
    spelled = "".join(parts) + signs.say_signs(text[position:], table)
    return say_acronyms(expand_abbreviations(spelled, table), table)


def has_english_words(text: str) -> bool:
    """Whether a Latin word is left once the numbers have taken their units, AM, PM and acronyms."""
    position, gaps = 0, []
    for start, number in _numbers_of(text, load_table("en")):
        gaps.append(text[position:start])
        position = number.end
    if not gaps:
        return has_latin(text)
    words = _LATIN_WORD.findall(" ".join([*gaps, text[position:]]))
    return not all(is_acronym(word) or word in signs.BETWEEN_NUMBERS for word in words)


def _numbers_of(text: str, table: Table, lead_in: str = "") -> Iterator[tuple[int, Reading]]:
    """Yield where each number starts, and its reading."""
    position = 0
    while found := _number_start(table).search(text, position):
        spot = Spot(text, found.start(), table, lead_in)
        reading = next(filter(None, (rule(spot) for rule in _RULES)), None)
        if reading or found["figure"]:
            reading = inflected(spot, reading or quantities.quantity(spot))
            yield spot.start, reading
        # No rule wanted this + or PT, so the number after it is read by itself.
        position = reading.end if reading else found.end()


@cache
def _number_start(table: Table) -> regex.Pattern[str]:
    figure = rf"[0-9{VULGAR_FRACTIONS}]|(?<![\p{{L}}\p{{M}}\d.])\.(?=\d)"
    return regex.compile(rf"(?P<figure>{figure})|(?:\+|\bPT)(?=\d)|{currency_pattern(table).pattern}")
