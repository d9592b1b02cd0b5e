"""The gender and case that "half" and the ordinals take from their noun."""

from ...lexicon.joining import change_end
from ...lexicon.tables import Table
from ...lexicon.units import unit_named_by
from ..context import Context, with_and_without_nukta


def agreeing_with_next(words: str, context: Context, end: int) -> str:
    after_noun = context.next_word(context.end_of_next_word(end))
    return agreeing(words, context.next_word(end), after_noun, context.table, context.previous_word)


def agreeing(words: str, noun: str, after_noun: str, table: Table, before: str = "") -> str:
    is_oblique = bool({noun, after_noun} & {*table.postpositions, *table.bound_postpositions})
    for form in table.agreement:
        has_ending = noun.endswith(tuple(form.noun_endings)) and noun not in form.other_nouns
        # In "दवा की आधा चम्मच मात्रा" the possessive is that of a later noun.
        is_possessed = before in form.possessives and not unit_named_by(noun, table)
        is_listed = noun in with_and_without_nukta(form.nouns)
        if is_listed or has_ending or is_possessed or (form.before_postposition and is_oblique):
            return change_end(words, form.change)
    return words


def irregular_ordinal(number: int, ending: str, table: Table) -> str | None:
    """दूसरी for 2 and वीं: the ordinal in the form that its written ending has."""
    if not 0 < number <= len(table.first_ordinals) or len(table.first_ordinals) == 1:
        return None
    for change in ({}, *(form.change for form in table.agreement)):
        if change_end(table.ordinal_ending, change).replace("ँ", "ं") == ending.replace("ँ", "ं"):
            word = change_end(table.first_ordinals[number - 1], change)
            return word[:-1] + ending[-1] if word[-1] in "ँं" else word
    return None
