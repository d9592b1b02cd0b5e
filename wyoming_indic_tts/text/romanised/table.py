"""A language's table of common and ambiguous words, which a speaker can correct."""

import tomllib
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cache
from pathlib import Path

DATA = Path(__file__).parent / "data"


class Kind(Enum):
    """The values are the names that a rule of `[contexts]` uses."""

    POSTPOSITION = "<postposition>"
    VERB = "<verb>"
    GRAMMAR = "<grammar>"
    WORD = "<word>"
    ENGLISH = "<english>"
    ENGLISH_GRAMMAR = "<english-grammar>"
    NUMBER = "<number>"
    EDGE = "<edge>"


NATIVE_KINDS = frozenset({Kind.POSTPOSITION, Kind.VERB, Kind.GRAMMAR, Kind.WORD})
_SECTIONS = {
    "postpositions": Kind.POSTPOSITION,
    "verb_forms": Kind.VERB,
    "grammar": Kind.GRAMMAR,
    "words": Kind.WORD,
}


@dataclass(frozen=True)
class WordEntry:
    text: str
    """In the language's script, or as it was typed, in lower case, if it is not of the language."""
    kind: Kind


class WordSet:
    """Words, words with a `*` at one end, and kinds, with spaces between."""

    def __init__(self, items: str) -> None:
        self.items = frozenset(items.split())
        self._starts = tuple(item[:-1] for item in self.items if item.endswith("*"))
        self._ends = tuple(item[1:] for item in self.items if item.startswith("*"))

    def __contains__(self, entry: WordEntry) -> bool:
        return (
            entry.text in self.items
            or entry.kind.value in self.items
            or (entry.kind in NATIVE_KINDS and "<native>" in self.items)
            or entry.text.startswith(self._starts)
            or entry.text.endswith(self._ends)
        )


@dataclass(frozen=True)
class Rule:
    say: str
    conditions: dict[str, WordSet]


class WordTable:
    def __init__(self, path: Path) -> None:
        source = tomllib.loads(unicodedata.normalize("NFC", path.read_text(encoding="utf-8-sig")))
        self.model_path = path.with_suffix(".npz")
        self.english_too = frozenset(source["english_too"].split())
        self.english_grammar = frozenset(source["english_grammar"].split())
        self.before_title = frozenset(source["before_title"].split())
        self.after_title = frozenset(source["after_title"].split())
        self.title_nouns = frozenset(source["title_nouns"].split())
        self.decisive = frozenset(source["decisive"].split())
        self.predicates = frozenset(source["predicates"].split())
        self.last_words = frozenset(source["last_words"].split())
        self.places = WordSet(source["places"])
        self.always_english = frozenset(source["always_english"].split())
        self.name_links, self.helping_verbs = WordSet(source["name_links"]), WordSet(source["helping_verbs"])
        self.entries = {
            typed: WordEntry(word, kind)
            for section, kind in _SECTIONS.items()
            for typed, word in _pairs(source[section])
        }
        self.stems = dict(_pairs(source["verbs"]))
        either = {"": ""} | dict(_pairs(source["endings_after_either"]))
        self._after_vowel = either | dict(_pairs(source["endings_after_vowel"]))
        self._after_consonant = either | dict(_pairs(source["endings_after_consonant"]))
        self.contexts = {
            typed: [
                Rule(rule["say"], {key: WordSet(rule[key]) for key in rule.keys() - {"say"}})
                for rule in rules
            ]
            for typed, rules in source["contexts"].items()
        }
        self._by_word = {entry.text: entry for entry in self.entries.values()}
        self._verb_starts = tuple(self.stems.values())
        self._longest_stem = max(map(len, self.stems))

    def look_up(self, typed: str) -> WordEntry | None:
        if typed in self.entries or typed in self.always_english:
            return self.entries.get(typed)
        for cut in range(min(len(typed), self._longest_stem), 0, -1):
            stem, ending = typed[:cut], typed[cut:]
            if stem in self.stems and ending in self.endings_of(stem):
                return WordEntry(self.stems[stem] + self.endings_of(stem)[ending], Kind.VERB)
        return None

    def endings_of(self, stem: str) -> dict[str, str]:
        return self._after_vowel if stem[-1] in "aeiou" else self._after_consonant

    def entry_of(self, word: str) -> WordEntry:
        """The entry for a word in the language's own script."""
        return self._by_word.get(word) or WordEntry(word, Kind.VERB if self._is_verb(word) else Kind.WORD)

    def _is_verb(self, word: str) -> bool:
        endings = (*self._after_vowel.values(), *self._after_consonant.values())
        return any(word[len(stem) :] in endings for stem in self._verb_starts if word.startswith(stem))


@cache
def word_table(language: str) -> WordTable | None:
    """None if the language cannot be read from Latin letters."""
    path = DATA / f"{language}.toml"
    return WordTable(path) if path.exists() else None


def _pairs(section: dict[str, str]) -> Iterator[tuple[str, str]]:
    return ((typed, word) for word, spellings in section.items() for typed in spellings.split())
