"""A place in a sentence where a number starts, and what a rule makes of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property

import regex

from .tables import Table, load_table

LETTER = r"[\p{L}\p{M}\u200c\u200d]"
LATIN_END = r"(?![A-Za-zµ])"

_WORD = regex.compile(rf"{LETTER}+(?:'{LETTER}+)?")
_NEXT_WORD = regex.compile(rf" ?({LETTER}+)")
_CONTEXT = 60  # characters; the bound keeps the time linear


@dataclass(frozen=True)
class Reading:
    words: str
    end: int
    integer: int | None = None
    """Its value, if it is a bare whole number, which may yet turn into an ordinal or count a noun."""


@dataclass(frozen=True)
class Spot:
    text: str
    start: int
    table: Table

    def match(self, pattern: regex.Pattern[str], at: int | None = None) -> regex.Match[str] | None:
        return pattern.match(self.text, self.start if at is None else at)

    @cached_property
    def before(self) -> str:
        return self.text[max(0, self.start - _CONTEXT) : self.start]

    @cached_property
    def words_before(self) -> list[str]:
        return _WORD.findall(self.before.lower())

    @cached_property
    def previous_word(self) -> str:
        """The word that the number directly follows, if any."""
        last = self.words_before[-1] if self.words_before else ""
        return last if self.before.lower().rstrip(" .:#-").endswith(last) else ""

    def words_after(self, end: int) -> list[str]:
        return _WORD.findall(self.text[end : end + _CONTEXT].lower())

    def next_word(self, end: int) -> str:
        """The word that directly follows, if any."""
        word = self.match(_NEXT_WORD, end)
        return word[1].lower() if word else ""

    def is_near(self, cues: Iterable[str], end: int, before: int, after: int) -> bool:
        """Whether a cue is among so many words on either side. An Indic cue may carry an ending."""
        words = f" {' '.join(self.words_before[-before:] + self.words_after(end)[:after])} "
        return any(
            f" {cue} " in words or (len(cue) > 3 and not cue.isascii() and f" {cue}" in words) for cue in cues
        )


def any_of(words: Iterable[str]) -> str:
    """A pattern for the longest of `words`."""
    return "(?:" + ("|".join(map(regex.escape, sorted(words, key=len, reverse=True))) or "(?!)") + ")"


@cache
def month_names(table: Table) -> frozenset[str]:
    english = [month.lower() for month in load_table("en").months]
    own = [month.lower() for month in table.months + table.bikram_months]
    without_nukta = [regex.sub(r"\p{ccc=7}", "", month) for month in own]
    return frozenset([*english, *(month[:3] for month in english), "sept", *own, *without_nukta])
