"""The words of each language, read from `data/` when the language is first used."""

import tomllib
import unicodedata
from dataclasses import dataclass, field, fields, replace
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

from .languages import script_language

TABLE_LANGUAGES = ("as", "bn", "en", "gu", "hi", "kn", "ml", "mr", "ne", "or", "pa", "ta", "te", "ur")
_LAID_OVER_ENGLISH = ("units", "abbreviations", "closing_abbreviations", "shorthand")


@dataclass(frozen=True, kw_only=True)
class Agreement:
    """A form that "half" or an ordinal takes, and the nouns that call for it."""

    change: dict[str, str]
    nouns: list[str] = field(default_factory=list)
    noun_endings: list[str] = field(default_factory=list)
    possessives: list[str] = field(default_factory=list)
    other_nouns: list[str] = field(default_factory=list)
    before_postposition: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class Cues:
    """Words that show what a number near them is. `en.toml` says what each list decides."""

    labels: list[str]
    secret_words: list[str]
    password_words: list[str]
    public_code_words: list[str]
    code_words: list[str]
    phone_words: list[str]
    call_words: list[str]
    train_words: list[str]
    address_words: list[str]
    places: list[str]
    amount_words: list[str]
    bank_words: list[str]
    worth_words: list[str]
    loan_words: list[str]
    date_words: list[str]
    date_labels: list[str]
    time_words: list[str]
    schedule_words: list[str]
    value_words: list[str]
    door_words: list[str]
    duration_words: list[str]
    beside_minutes: list[str]
    distance_words: list[str]
    decade_words: list[str]
    temperature_words: list[str]
    electric_words: list[str]
    wind_words: list[str]
    version_words: list[str]
    roman_words: list[str]
    cricket_words: list[str]
    score_words: list[str]
    bowling_words: list[str]
    frequency_words: list[str]
    comparatives: list[str]
    order_words: list[str]
    sum_words: list[str]
    failure_words: list[str]
    success_words: list[str]
    measure_words: list[str]
    copulas: list[str]


@dataclass(frozen=True, eq=False, kw_only=True)
class Table(Cues):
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
    quarters: dict[str, str]
    prefers_quarters: bool = True
    says_pairs: bool = False
    range: str
    change: str = ""
    scale_words: dict[str, list[str]] = field(default_factory=dict)
    ordinal_scales: dict[str, list[str]] = field(default_factory=dict)
    english_digits: list[str] = field(default_factory=list)
    counted_words: list[str] = field(default_factory=list)
    romanised_digits: list[str] = field(default_factory=list)
    english_ordinals: list[str] = field(default_factory=list)
    decades: list[str] = field(default_factory=list)

    ordinal_ending: str
    first_ordinals: list[str] = field(default_factory=list)
    loose_endings: list[str] = field(default_factory=list)
    endings: list[str] = field(default_factory=list)
    full_endings: dict[str, str] = field(default_factory=dict)
    irregular: dict[str, str] = field(default_factory=dict)
    before_more: dict[str, str] = field(default_factory=dict)
    before_noun: dict[str, str] = field(default_factory=dict)
    before_vowel: dict[str, str] = field(default_factory=dict)
    before_ending: dict[str, str] = field(default_factory=dict)
    joins: dict[str, str] = field(default_factory=dict)
    postpositions: list[str] = field(default_factory=list)
    bound_postpositions: list[str] = field(default_factory=list)
    not_nouns: list[str] = field(default_factory=list)
    agreement: list[Agreement]
    either_gender: list[str] = field(default_factory=list)
    people: list[str] = field(default_factory=list)
    people_counters: list[str] = field(default_factory=list)
    people_nouns: list[str] = field(default_factory=list)

    before_year: list[str] = field(default_factory=list)
    after_year: list[str] = field(default_factory=list)

    months: list[str]
    bikram_months: list[str] = field(default_factory=list)
    date: str = "{day} {month} {year}"
    month_first_date: str = ""
    day_names: list[str] = field(default_factory=list)
    weekdays: list[str]
    short_weekdays: list[str] = field(default_factory=list)
    on_the_hour: str
    past_the_hour: str
    one_o_clock: list[str] = field(default_factory=list)
    named_times: dict[str, str] = field(default_factory=dict)
    before_two: dict[str, str] = field(default_factory=dict)
    until: list[str] = field(default_factory=list)
    early_minute: str = "{}"
    with_period: str = "{period} {time}"
    periods: dict[str, str]
    period_words: list[str]
    clock_stems: list[str] = field(default_factory=list)
    clock_words: dict[str, list[str]] = field(default_factory=dict)
    after_clock_word: list[str] = field(default_factory=list)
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
    shorthand: dict[str, str]
    states: dict[str, str]
    teams: dict[str, str]
    compass: list[str]
    last_words: list[str] = field(default_factory=list)

    @cached_property
    def steps(self) -> list[int]:
        """The keys of `scales`, largest first."""
        return sorted(map(int, self.scales), reverse=True)

    @cached_property
    def for_ordinals(self) -> "Table":
        return replace(self, scales=self.ordinal_scales) if self.ordinal_scales else self

    def spell(self, capitals: str) -> str:
        """The names of Latin letters in this script. An English voice reads them as they stand."""
        if not self.letters:
            return capitals
        return self.letter_gap.join(self.letters[ord(letter) - ord("A")] for letter in capitals)


@cache
def read_data(name: str) -> dict[str, Any]:
    text = files("wyoming_indic_tts.text").joinpath("data", f"{name}.toml").read_text(encoding="utf-8-sig")
    return tomllib.loads(unicodedata.normalize("NFC", text))


@cache
def load_table(code: str) -> Table:
    english, own = read_data("en"), read_data(code)
    # Indic sentences mix in English ones, so English cues and abbreviations hold in every language.
    merged: dict[str, Any] = {cue.name: english[cue.name] + own.get(cue.name, []) for cue in fields(Cues)}
    merged["counted_words"] = english["counted_words"] + own.get("counted_words", [])
    merged["secret_words"] += merged["password_words"]
    merged["code_words"] += merged["secret_words"]
    merged["agreement"] = [Agreement(**form) for form in own.get("agreement", ())]
    overlaid = {key: english[key] | own.get(key, {}) for key in _LAID_OVER_ENGLISH}
    return Table(code=code, **(own | merged | overlaid))


def table_for(text: str, language: str) -> Table:
    """The language's own table, else that of the main language of the text's script, else the English one."""
    if language not in TABLE_LANGUAGES:
        language = script_language(text, language)
    return load_table(language if language in TABLE_LANGUAGES else "en")
