"""Tell whether a sentence holds an OTP, a PIN, a password or the like, so that its sound is not stored."""

from functools import cache

import regex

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
    cue = _cue_pattern(table).search(whole)
    if not cue:
        return False
    is_foreign_word = not cue[0].isascii() and _LATIN_WORD.search(whole, cue.end())
    is_given = any(_GIVEN.match(whole, each.end()) for each in _cue_pattern(table).finditer(whole))
    return bool(_CODE.search(text) or is_foreign_word or is_given or _digit_words(table).search(text))


@cache
def _cue_pattern(table: Table) -> regex.Pattern[str]:
    """An Indic cue may carry an ending."""
    public = any_of(set(table.code_words) - set(table.secret_words))
    return regex.compile(rf"(?i)(?<!{LETTER})(?!{public}){any_of(table.secret_words)}(?:s\b)?(?![a-z])")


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
