"""The form that a number takes from what follows it: a case ending, an ordinal ending or a noun."""

from dataclasses import replace

import regex

from . import numbers
from .joining import join
from .spot import LATIN_END, LETTER, Reading, Spot, month_names
from .tables import Table
from .units import is_unit_word

_ENGLISH_ORDINAL = regex.compile(rf"(?i:st|nd|rd|th){LATIN_END}")
_ENDING = regex.compile(rf"(?P<gap>[ '-]?)(?P<ending>(?:(?![A-Za-z]){LETTER})+|s{LATIN_END})")
_VOWEL_SIGN = regex.compile(r"\p{M}")
# Anything that runs on for longer after the start of an ending is a word whose space was left out.
_LONGEST_TAIL = 6


def inflected(spot: Spot, reading: Reading) -> Reading:
    table, number = spot.table, reading.integer
    if number is not None and (english := spot.match(_ENGLISH_ORDINAL, reading.end)):
        words = table.irregular.get(f"{number}{english[0].lower()}") or numbers.ordinal(number, table)
        return Reading(words, english.end(), kind="ordinal")
    found = spot.match(_ENDING, reading.end)
    is_abbreviation = found and spot.text[found.start("ending") : found.end() + 1] in table.abbreviations
    if found and not is_abbreviation and _is_ending(found["ending"], found["gap"], number, table):
        ending = found["ending"]
        regular = join(reading.words, table.full_endings.get(ending, ending), table)
        return Reading(
            table.irregular.get(f"{number}{ending}", regular), found.end(), kind=reading.kind or ending
        )
    if number is not None and _counts_next_word(spot, reading.end):
        return replace(reading, words=numbers.before_noun(reading.words, table))
    return reading


def _counts_next_word(spot: Spot, end: int) -> bool:
    table, following = spot.table, spot.next_word(end)
    is_name = spot.previous_word in table.labels or spot.previous_word in month_names(table)
    if is_unit_word(following, table):
        return True
    return (
        bool(following)
        and following not in table.not_nouns
        and not is_name
        and not spot.before[-1:].isalpha()
    )


def _is_ending(ending: str, gap: str, number: int | None, table: Table) -> bool:
    if ending == "s":
        return table.code == "en" and gap != " "
    if ending in table.loose_endings:
        return True
    if gap == " ":
        return False
    if f"{number}{ending}" in table.irregular or ending in table.full_endings or _VOWEL_SIGN.match(ending):
        return True
    if is_unit_word(ending, table) or ending in month_names(table):
        return False
    return any(
        ending.startswith(start) and len(ending) - len(start) <= _LONGEST_TAIL for start in table.endings
    )
