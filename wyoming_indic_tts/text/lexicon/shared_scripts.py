"""Telling Marathi and Nepali from Hindi, and Assamese from Bengali, by their letters and commonest words."""

import tomllib
import unicodedata
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import regex

from .languages import INDIC, indic_language

_RIVALS = {"hi": ("mr", "ne"), "bn": ("as",)}
_WORD = regex.compile(f"{INDIC}+", regex.V1)
_JOINERS = regex.compile("[\u200c\u200d]")
# Nepali's "is" ends its clause. Elsewhere the same letter is a way to write Hindi's "six".
_NEPALI_IS = regex.compile(r"(?<![\p{L}\p{M}])छ\s*(?:[।.,?!|]|$)")
# This much settles any message, and bounds the time.
_MOST_READ = 1000


@dataclass(frozen=True)
class _Marks:
    words: frozenset[str]
    pattern: regex.Pattern[str]

    def count(self, words: set[str]) -> int:
        return sum(word in self.words or bool(self.pattern.search(word)) for word in words)


def likely_language(text: str, usual: str) -> str:
    """The language of a text for which no voice was named, where the default voice speaks `usual`.

    That is `usual` unless the text has more marks of a language that its script alone would not give.
    """
    text = unicodedata.normalize("NFC", _JOINERS.sub("", text[:_MOST_READ]))
    by_script = indic_language(text, usual)
    if by_script not in _RIVALS:
        return usual
    words = set(_WORD.findall(text))
    counts = {code: _marks()[code].count(words) for code in (by_script, *_RIVALS[by_script])}
    if "ne" in counts and _NEPALI_IS.search(text):
        counts["ne"] += 2
    second, first = sorted(counts, key=counts.__getitem__)[-2:]
    return first if first != by_script and counts[first] > counts[second] else usual


@cache
def _marks() -> dict[str, _Marks]:
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {
        code: _Marks(frozenset(each["words"].split()), regex.compile("|".join(each["patterns"])))
        for code, each in table.items()
    }
