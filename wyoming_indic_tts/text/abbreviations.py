"""Abbreviations, acronyms and signs: how they are said, and which of their dots end a sentence."""

from functools import cache

import regex

from .languages import indic_language
from .spot import LETTER, any_of
from .tables import Table, load_table, read_data, table_for

_LAST_WORD = regex.compile(rf"(?r)(?:{LETTER}|\.)*\Z")
_LIST_NUMBER = regex.compile(r"[\s>#*_-]*\d{1,2}")
_AFTER_NUMBER = regex.compile(r"(?r)[\d°] ?\Z")
_ONE_SYLLABLE = regex.compile(r"\p{L}\p{M}*")
_LATIN_WORD = regex.compile(r"(?<![A-Za-z'])(?i:wi-fi|[a-z]+)(?![A-Za-z'])")
_VOWEL = regex.compile("[AEIOUY]")
_SHORTEST_SURE_WORD = 5


def dot_ends_sentence(before: str, spaced: bool, following: str | None, language: str) -> bool | None:
    """Judge the dot after `before`. `following` is the next visible character, None if it has yet to arrive.

    The answer is None when it depends on that character.
    """
    if _LIST_NUMBER.fullmatch(before):
        return False
    found = _LAST_WORD.search(before)
    word = found[0].lstrip(".") if found else ""
    if not word:
        return True
    if word.isascii():
        measures = bool(found and _AFTER_NUMBER.search(before[: found.start()]))
        return _latin_dot_ends_sentence(word, measures, following)
    table = table_for(word, indic_language(word, language) or language)
    if word in table.last_words:
        return True
    is_initial = word in table.letters or (table.short_initials and _ONE_SYLLABLE.fullmatch(word))
    if is_initial or word in _short_words(table) or word.rpartition(".")[2] in table.letters:
        return False
    return spaced or len(word) >= _SHORTEST_SURE_WORD or (following or "").isdecimal()


def _latin_dot_ends_sentence(word: str, measures: bool, following: str | None) -> bool | None:
    english = load_table("en")
    if word.lower() in ("no", "nos"):
        return None if following is None else not following.isdecimal()
    if word.lower() == "rs" and not measures:
        return False
    if (
        f"{word}." in english.closing_abbreviations
        or "." in word
        or measures
        or word.lower() in _short_months()
    ):
        is_title = f"{word}." in english.abbreviations and not measures
        if is_title or (word.isupper() and "." in word and not measures):
            return False
        if following is None:
            return None
        return not (
            following.islower() or (following.isdecimal() and not measures) or _is_in_phrase(word, following)
        )
    return f"{word}." not in english.abbreviations and not (len(word) == 1 and word.isupper())


def _is_in_phrase(word: str, following: str) -> bool:
    """An Indic word after `p.m.` goes on with the sentence, as it has no capital to show otherwise."""
    return ("." in word or word == "Rs") and following.isalpha() and not following.isascii()


def expand_abbreviations(text: str, table: Table) -> str:
    known = table.abbreviations | table.closing_abbreviations

    def expand(found: regex.Match[str]) -> str:
        closes = found[0] in table.closing_abbreviations and found.end() == len(text)
        return known[found[0]] + ("." if closes else " ")

    return _abbreviation_pattern(table).sub(expand, text)


def say_acronyms(text: str, table: Table) -> str:
    """Write acronyms in the sentence's own script. English voices read them as they stand."""
    if not table.letters:
        return text

    def say(found: regex.Match[str]) -> str:
        word = found[0]
        if loanword := table.loanwords.get(word) or table.loanwords.get(word.lower()):
            return loanword
        letters = word.upper() if word.lower() in ("otp", "tv", "ac", "cctv") else word
        is_acronym = letters in read_data("common")["acronyms"] or (
            len(letters) <= 5 and not _VOWEL.search(letters)
        )
        if not letters.isupper() or not (is_acronym or (len(letters) == 1 and not _among_latin_words(found))):
            return word
        return table.letter_gap.join(table.letters[ord(letter) - ord("A")] for letter in letters)

    return _LATIN_WORD.sub(say, text)


def _among_latin_words(found: regex.Match[str]) -> bool:
    """A and I are English words when another follows."""
    return regex.match(" [a-z]", found.string[found.end() : found.end() + 2]) is not None


@cache
def _short_months() -> frozenset[str]:
    return frozenset(month[:3].lower() for month in load_table("en").months if month != "May") | {"sept"}


@cache
def _short_words(table: Table) -> frozenset[str]:
    """Each abbreviation up to each of its dots."""
    return frozenset(
        ".".join(parts[: count + 1])
        for written in (*table.abbreviations, *table.short_units)
        for piece in written.split()
        for parts in [piece.rstrip(".").split(".")]
        for count in range(len(parts))
    )


@cache
def _abbreviation_pattern(table: Table) -> regex.Pattern[str]:
    written = any_of([*table.abbreviations, *table.closing_abbreviations])
    return regex.compile(rf"(?<!{LETTER}|\p{{L}}\p{{M}}?\.){written}(?:(?<=\.)|(?!{LETTER}))")
