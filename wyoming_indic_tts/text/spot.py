"""A place in a sentence where a number starts, and what a rule makes of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property

import regex

from .tables import Table, load_table

LETTER = r"[\p{L}\p{M}\u200c\u200d]"
LATIN_END = r"(?![A-Za-zµ])"

_WORD = regex.compile(rf"[a-z]+(?:'[a-z]+)?|(?:(?![a-z]){LETTER}'?)+")
_NEXT_WORD = regex.compile(rf" ?({LETTER}+)")
_CONTEXT = 60  # characters; the bound keeps the time linear


@dataclass(frozen=True)
class Reading:
    words: str
    end: int
    integer: int | None = None
    """Its value, if it is a bare whole number, which may yet turn into an ordinal or count a noun."""
    kind: str = ""
    """A time, a date or a unit. Two of one kind with a dash between them are a range."""


@dataclass(frozen=True)
class Spot:
    text: str
    start: int
    table: Table
    lead_in: str = ""
    """The line that introduces this one, as in "Your OTP:". It counts only as a source of cues."""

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

    def end_of_next_word(self, end: int) -> int:
        word = self.match(_NEXT_WORD, end)
        return word.end() if word else end

    def is_near(self, cues: Iterable[str], end: int, before: int, after: int) -> bool:
        """Whether a cue is among so many words on either side. An Indic cue may carry an ending."""
        earlier = _WORD.findall(self.lead_in[-_CONTEXT:].lower()) if self.start < _CONTEXT else []
        words = f" {' '.join((earlier + self.words_before)[-before:] + self.words_after(end)[:after])} "
        return any(_has_cue(words, cue) for cue in cues)


def _has_cue(words: str, cue: str) -> bool:
    _, found, rest = words.partition(f" {cue}")
    longest_ending = 0 if cue.isascii() or len(cue) < 3 else len(cue)
    return bool(found) and (rest.index(" ") <= longest_ending or f" {cue} " in rest)


def any_of(words: Iterable[str]) -> str:
    """A pattern for the longest of `words`."""
    return "(?:" + ("|".join(map(regex.escape, sorted(words, key=len, reverse=True))) or "(?!)") + ")"


def with_and_without_nukta(words: Iterable[str]) -> list[str]:
    """Many writers leave the dot out."""
    return [form for word in words for form in (word, regex.sub(r"\p{ccc=7}", "", word))]


@cache
def month_names(table: Table) -> frozenset[str]:
    """In lower case, the English names and their short forms included."""
    english = [form for month in load_table("en").months for form in (month, month[:3])]
    names = [*english, "Sept", *with_and_without_nukta(table.months + table.bikram_months)]
    return frozenset(name.lower() for name in names)


def english_month_pattern() -> str:
    """Lower-case "may" and "march" are left out, being verbs too."""
    months = load_table("en").months
    names = [form for month in months for form in (month, month[:3], month[:3].upper())]
    return any_of([*names, "Sept", *(month.lower() for month in months if month not in ("May", "March"))])


def own_month(english_name: str, table: Table) -> str:
    short_names = [month[:3].lower() for month in load_table("en").months]
    return table.months[short_names.index(english_name[:3].lower())]
