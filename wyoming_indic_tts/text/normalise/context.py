"""A place in a sentence, and the words around it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property

import regex

from ..lexicon.tables import Table, load_table
from .arithmetic import is_in_sum

LETTER = r"[\p{L}\p{M}\u200c\u200d]"
LATIN_END = r"(?![A-Za-zµ])"
LATIN_BEFORE = regex.compile(r"(?<=[A-Za-z][ -])")
LATIN_AFTER = regex.compile(r"[ -][A-Za-z]")

_WORD = regex.compile(rf"[a-z]+(?:'[a-z]+)?|(?:(?![a-z]){LETTER}'?)+")
_NEXT_WORD = regex.compile(rf" ?({LETTER}+)")
_NUKTA = regex.compile(r"\p{ccc=7}")
_REACH = 60  # characters; the bound keeps the time linear


@dataclass(frozen=True)
class Context:
    text: str
    start: int
    table: Table
    lead_in: str = ""
    """The line that introduces this one, as in "Your OTP:". It counts only as a source of cues."""
    names_secret: bool = False
    """The message has spoken of an OTP, a PIN or the like, however far away."""

    def match(self, pattern: regex.Pattern[str], at: int | None = None) -> regex.Match[str] | None:
        return pattern.match(self.text, self.start if at is None else at)

    @cached_property
    def before(self) -> str:
        return self.text[max(0, self.start - _REACH) : self.start]

    @cached_property
    def is_in_sum(self) -> bool:
        return is_in_sum(self.text, self.start)

    @cached_property
    def words_before(self) -> list[str]:
        return _WORD.findall(self.before.lower())

    @cached_property
    def previous_word(self) -> str:
        """The word that the number directly follows, if any."""
        last = self.words_before[-1] if self.words_before else ""
        return last if self.before.lower().rstrip(" .:#-").endswith(last) else ""

    def words_after(self, end: int) -> list[str]:
        return _WORD.findall(self.text[end : end + _REACH].lower())

    def next_word(self, end: int) -> str:
        """The word that directly follows, if any."""
        word = self.match(_NEXT_WORD, end)
        return word[1].lower() if word else ""

    def end_of_next_word(self, end: int) -> int:
        word = self.match(_NEXT_WORD, end)
        return word.end() if word else end

    def is_near(self, cues: Iterable[str], end: int, before: int, after: int) -> bool:
        """Whether a cue is among so many words on either side. An Indic cue may carry an ending."""
        earlier = _WORD.findall(self.lead_in[-_REACH:].lower()) if self.start < _REACH else []
        words = (earlier + self.words_before)[-before:] if before else []
        return has_cue(" ".join(words + self.words_after(end)[:after]), cues)

    def follows(self, cues: Iterable[str]) -> bool:
        return has_cue(self.previous_word, cues)

    def precedes(self, cues: Iterable[str], end: int) -> bool:
        """Whether a cue is the next word, or the ending, of what stops at `end`."""
        return has_cue(self.next_word(end + self.text.startswith("-", end)), cues)

    def is_beside(self, cues: Iterable[str], end: int) -> bool:
        return self.follows(cues) or self.precedes(cues, end)


def has_cue(words: str, cues: Iterable[str]) -> bool:
    """`words` are in lower case, with spaces between."""
    return bool(words) and _cue_pattern(tuple(cues)).search(_NUKTA.sub("", words)) is not None


@cache
def _cue_pattern(cues: tuple[str, ...]) -> regex.Pattern[str]:
    by_longest_ending: dict[int, list[str]] = {}
    for cue in (_NUKTA.sub("", cue) for cue in cues):
        by_longest_ending.setdefault(0 if cue.isascii() or len(cue) < 3 else len(cue), []).append(cue)
    forms = [rf"{any_of(group)}\S{{0,{length}}}" for length, group in by_longest_ending.items()]
    return regex.compile(rf"(?<!\S)(?:{'|'.join(forms) or '(?!)'})(?!\S)")


def any_of(words: Iterable[str]) -> str:
    """A pattern for the longest of `words`."""
    return "(?:" + ("|".join(map(regex.escape, sorted(words, key=len, reverse=True))) or "(?!)") + ")"


def with_and_without_nukta(words: Iterable[str]) -> list[str]:
    """Many writers leave the dot out."""
    return [form for word in words for form in (word, _NUKTA.sub("", word))]


@cache
def month_names(table: Table) -> frozenset[str]:
    """In lower case, the English names and their short forms included."""
    english = [form for month in load_table("en").months for form in (month, month[:3])]
    names = [*english, "Sept", *with_and_without_nukta(table.months + table.bikram_months)]
    return frozenset(name.lower() for name in names)


def english_month_pattern() -> str:
    """Lower-case "may" and "march" are left out, being verbs too."""
    months = load_table("en").months
    names = [form for month in months for form in (month, month[:3], month.upper(), month[:3].upper())]
    return any_of(
        [*names, "Sept", "SEPT", *(month.lower() for month in months if month not in ("May", "March"))]
    )


def month_number(english_name: str) -> int:
    return [month[:3].lower() for month in load_table("en").months].index(english_name[:3].lower()) + 1
