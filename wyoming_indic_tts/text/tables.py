"""The words of each language, read from `data/` when the language is first used."""

import tomllib
import unicodedata
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

from .languages import script_language

TABLE_LANGUAGES = ("as", "bn", "en", "gu", "hi", "kn", "ml", "mr", "ne", "or", "pa", "ta", "te", "ur")
# Indic sentences mix in English ones, so English cues and abbreviations hold in every language.
_ADDED_TO_ENGLISH = (
    "labels",
    "secret_words",
    "code_words",
    "phone_words",
    "duration_words",
    "temperature_words",
)
_LAID_OVER_ENGLISH = ("units", "abbreviations", "closing_abbreviations")


@dataclass(frozen=True, eq=False, kw_only=True)
class Table:
    """One language's file; the comments in the files say what each key means."""

    code: str
    below_hundred: list[str]
    hundreds: list[str]
    inner_hundred: str = ""
    scales: dict[str, list[str]]
    exact: dict[str, str] = field(default_factory=dict)
    last_part: str = "{}"
    year: str = ""
    fraction: str
    fractions: dict[str, str]
    mixed_fraction: str
    and_a_half: str
    range: str

    ordinal_ending: str
    first_ordinals: list[str] = field(default_factory=list)
    loose_endings: list[str] = field(default_factory=list)
    endings: list[str] = field(default_factory=list)
    full_endings: dict[str, str] = field(default_factory=dict)
    irregular: dict[str, str] = field(default_factory=dict)
    before_more: dict[str, str] = field(default_factory=dict)
    before_noun: dict[str, str] = field(default_factory=dict)
    before_vowel: dict[str, str] = field(default_factory=dict)
    joins: dict[str, str] = field(default_factory=dict)
    postpositions: list[str] = field(default_factory=list)
    not_nouns: list[str] = field(default_factory=list)

    labels: list[str]
    secret_words: list[str]
    code_words: list[str]
    phone_words: list[str]
    date_words: list[str]
    duration_words: list[str]
    temperature_words: list[str]
    before_year: list[str] = field(default_factory=list)
    after_year: list[str] = field(default_factory=list)

    months: list[str]
    bikram_months: list[str] = field(default_factory=list)
    date: str = "{day} {month} {year}"
    on_the_hour: str
    past_the_hour: str
    one_o_clock: list[str] = field(default_factory=list)
    early_minute: str = "{}"
    with_period: str = "{period} {time}"
    periods: dict[str, str]
    period_words: list[str]
    clock_stems: list[str] = field(default_factory=list)
    clock_words: dict[str, list[str]] = field(default_factory=dict)
    no_ending_before: list[str] = field(default_factory=list)

    per: str
    units: dict[str, str | list[str]]
    short_units: dict[str, str] = field(default_factory=dict)
    unit_synonyms: dict[str, list[str]] = field(default_factory=dict)
    symbols: dict[str, str]
    letters: list[str] = field(default_factory=list)
    letter_gap: str = ""
    loanwords: dict[str, str] = field(default_factory=dict)
    abbreviations: dict[str, str]
    closing_abbreviations: dict[str, str]
    short_initials: bool = False
    last_words: list[str] = field(default_factory=list)

    @cached_property
    def steps(self) -> list[int]:
        """The keys of `scales`, largest first."""
        return sorted(map(int, self.scales), reverse=True)

    def spell(self, capitals: str) -> str:
        """The names of Latin letters in this script. An English voice reads them as they stand."""
        if not self.letters:
            return capitals
        return self.letter_gap.join(self.letters[ord(letter) - ord("A")] for letter in capitals)


@cache
def read_data(name: str) -> dict[str, Any]:
    text = files(__package__).joinpath("data", f"{name}.toml").read_text(encoding="utf-8-sig")
    return tomllib.loads(unicodedata.normalize("NFC", text))


@cache
def load_table(code: str) -> Table:
    english, own = read_data("en"), read_data(code)
    merged: dict[str, Any] = {key: [*english[key], *own.get(key, [])] for key in _ADDED_TO_ENGLISH}
    merged["code_words"] += merged["secret_words"]
    overlaid = {key: english[key] | own.get(key, {}) for key in _LAID_OVER_ENGLISH}
    return Table(code=code, **(own | merged | overlaid))


def table_for(text: str, language: str) -> Table:
    """The language's own table, else that of the main language of the text's script, else the English one."""
    if language not in TABLE_LANGUAGES:
        language = script_language(text, language)
    return load_table(language if language in TABLE_LANGUAGES else "en")
