"""The form that a number takes from what follows it: a case ending, an ordinal ending or a noun."""

from dataclasses import replace

import regex

from ...lexicon import numbers
from ...lexicon.joining import full_ending, is_ending, join
from ...lexicon.tables import Table
from ...lexicon.units import is_unit_word, unit_named_by
from ..context import LATIN_END, LETTER, Context, has_cue, month_names
from .agreement import irregular_ordinal
from .reading import Reading

_ENDING = regex.compile(rf"(?P<gap>[ '-]?)(?P<ending>(?:(?![A-Za-z]){LETTER})+|s{LATIN_END})")
_VOWEL_SIGN = regex.compile(r"\p{M}")


def inflected(context: Context, reading: Reading) -> Reading:
    table, number = context.table, reading.integer
    if people := _counting_people(context, reading):
        return people
    found = context.match(_ENDING, reading.end)
    is_abbreviation = found and context.text[found.start("ending") : found.end() + 1] in table.abbreviations
    if found and not is_abbreviation and _joins(found["ending"], found["gap"], reading, table):
        ending = found["ending"]
        words = (
            table.irregular.get(f"{number}{ending}")
            or irregular_ordinal(number or 0, ending, table)
            or join(reading.words, full_ending(ending, table), table)
        )
        return Reading(words, found.end(), kind=reading.kind or ending)
    if number is not None and _counts_next_word(context, reading.end):
        return replace(reading, words=numbers.before_noun(reading.words, table))
    return reading


def _counting_people(context: Context, reading: Reading) -> Reading | None:
    """Telugu and Kannada count people with words of their own, which take the place of "persons"."""
    table, following = context.table, context.next_word(reading.end)
    if not 0 < (reading.integer or 0) <= len(table.people) or context.previous_word in table.labels:
        return None
    words = table.people[(reading.integer or 0) - 1]
    for counter in sorted(table.people_counters, key=len, reverse=True):
        ending = following.removeprefix(counter)
        if ending != following and (not ending or is_ending(ending, table)):
            return Reading(
                join(words, full_ending(ending, table), table), context.end_of_next_word(reading.end)
            )
    return (
        Reading(words, reading.end)
        if reading.integer != 1 and has_cue(following, table.people_nouns)
        else None
    )


def _counts_next_word(context: Context, end: int) -> bool:
    table, following = context.table, context.next_word(end)
    is_name = context.previous_word in table.labels or context.previous_word in month_names(table)
    if is_unit_word(following, table):
        return True
    return (
        bool(following)
        and following not in table.not_nouns
        and not is_name
        and not context.before[-1:].isalpha()
    )


def _joins(ending: str, gap: str, reading: Reading, table: Table) -> bool:
    if ending == "s":
        return table.code == "en" and gap != " "
    if ending in table.loose_endings or ending in table.bound_postpositions:
        return True
    if gap == " ":
        return False
    if f"{reading.integer}{ending}" in table.irregular or _VOWEL_SIGN.match(ending):
        return True
    # Anything else that begins like an ending is one, unless it is a word whose space was left out.
    is_word = unit_named_by(ending, table) or ending.startswith((*table.scale_words, *table.labels))
    return is_ending(ending, table) and not is_word and ending not in month_names(table)
