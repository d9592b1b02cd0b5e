"""Tell whether a sentence holds an OTP, a PIN, a password or the like, so that its sound is not stored."""

from functools import cache

import regex

from .joining import is_ending
from .spot import LETTER, any_of
from .tables import Table, table_for

# Three digits, however they are spaced, letters mixed with a digit, or a word that is spelled out.
_CODE = regex.compile(r"\d(?:[ ,.-]{0,2}\d){2}|[A-Za-z][@#$!_-]?\d|\d[A-Za-z]|\b[A-Z](?: [A-Z]\b){2}")
_LATIN_WORD = regex.compile(r"[A-Za-z]{3}")
# What follows the cue in "password: mango" or "code is QWERTY".
_GIVEN = regex.compile(r" ?[:=] ?\S| (?:is|was) \S| [A-Z]{4}")


def holds_secret(text: str, language: str, lead_in: str = "") -> bool:
    """Takes the arguments of `spell_out`. In doubt the answer is yes, which only costs a second synthesis."""
    table = table_for(text, language)
    whole = _postal_pattern(table).sub("", f"{lead_in} {text}")
    cues = [cue for cue in _cue_pattern(table).finditer(whole) if not _begins_other_word(cue, table)]
    if not cues:
        return False
    is_foreign_word = not cues[0][0].isascii() and _LATIN_WORD.search(whole, cues[0].end())
    is_given = any(_GIVEN.match(whole, cue.end()) for cue in cues)
    return bool(_CODE.search(text) or is_foreign_word or is_given or _digit_words(table).search(text))


def _begins_other_word(cue: regex.Match[str], table: Table) -> bool:
    """A cue of one syllable also begins other words: Malayalam's "PIN" begins its "back door"."""
    rest = cue["rest"]
    is_compound = rest.startswith((*table.secret_words, *table.phone_words))
    return len(cue[0]) <= 3 and len(rest) >= 3 and not (is_compound or is_ending(rest, table))


@cache
def _cue_pattern(table: Table) -> regex.Pattern[str]:
    """An Indic cue may carry an ending, and one that is spelled out may have dots: ओ.टी.पी."""
    public = any_of(set(table.code_words) - set(table.secret_words))
    secret = any_of(word.replace(" ", gap) for word in table.secret_words for gap in (" ", ".", ". "))
    rest = rf"(?=(?P<rest>(?:(?![a-z]){LETTER}){{0,20}}))"
    return regex.compile(rf"(?i)(?<!{LETTER})(?!{public}){secret}(?:s\b)?(?![a-z]){rest}")


@cache
def _postal_pattern(table: Table) -> regex.Pattern[str]:
    """A PIN is a postal code straight after a city. Elsewhere it may as well open a door."""
    after_city = rf"{any_of(table.places)}[ ,-]{{1,3}}(?:{any_of(table.secret_words)}[ :-]{{1,3}}){{1,2}}[1-8]\d{{5}}\b"
    return regex.compile(
        rf"(?i)\b(?:postal|post|zip|area|std|error|status) code\b|(?!.{{0,30}}otp){after_city}"
    )


@cache
def _digit_words(table: Table) -> regex.Pattern[str]:
    digit = any_of(table.below_hundred[:10])
    return regex.compile(rf"(?i){digit}(?:[ ,-]{{1,2}}{digit}){{2}}")
