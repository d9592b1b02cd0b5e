"""Cricket scores, which look like fractions."""

import regex

from ...lexicon.spans import Score
from ...lexicon.tables import Table
from ..context import Context
from .symbols import is_measure

_PAIR = regex.compile(r"(?<![\d.]/)(0|[1-9]\d{0,2})([/-])(0|[1-9]\d{0,2})(?![./:-]?\d)")
_NOT_OUT = regex.compile(r"(\d{1,3})∗(?!\d)")
_OVERS_OR_BALLS = regex.compile(r" ?\(\d{1,3}(?:\.[0-5])?(?:\)| ?ov)")
_WICKETS = 10


def score(context: Context) -> Score | None:
    table = context.table
    if found := context.match(_NOT_OUT):
        is_sure = _is_cricket(context, found.end()) or context.is_near(_sides(table), found.end(), 6, 4)
        return Score("not_out", int(found[1]), end=found.end()) if is_sure else None
    found = context.match(_PAIR)
    if not found or is_measure(context, found.end()) or context.previous_word in table.labels:
        return None
    first, second, end = int(found[1]), int(found[3]), found.end()
    is_sure = _is_cricket(context, end)
    has_side = context.is_near(_sides(table), end, before=3, after=0)
    is_scored = context.is_near(table.score_words, end, before=4, after=3)
    if found[2] == "-":
        # 21-8 is as likely badminton, and 30-5 a date.
        is_innings = second <= _WICKETS and first > 31 and (is_sure or has_side)
        return Score("innings", first, second, end=end) if is_innings else None
    if second <= _WICKETS:
        is_place = first > 31 and context.follows(table.places)
        is_innings = (first > second and (is_sure or has_side or is_scored or is_place)) or (
            is_sure and has_side
        )
        return Score("innings", first, second, end=end) if is_innings else None
    is_taken = context.is_near(table.bowling_words, end, before=2, after=2) and context.next_word(end) != "of"
    # Marks and progress are out of round numbers.
    if first <= _WICKETS and (is_sure or (is_taken and second != 100)):
        return Score("bowling", second, first, end=end)
    return None


def _is_cricket(context: Context, end: int) -> bool:
    return bool(context.match(_OVERS_OR_BALLS, end)) or context.is_near(
        context.table.cricket_words, end, 6, 6
    )


def _sides(table: Table) -> list[str]:
    return [word.lower() for team in table.teams.items() for word in team]
