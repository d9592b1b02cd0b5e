"""The units that `common.toml` lists, and each language's words for them."""

from functools import cache

import regex

from .joining import is_ending
from .numbers import before_noun
from .tables import Table, read_data

_LAST_SOUND = regex.compile(r"(?:\p{L}\p{ccc=9}|\p{M})\Z")
_SHORTEST_STEM = 3


def unit_word(key: str, table: Table, plural: bool) -> str:
    word = table.units.get(key, key)
    return word if isinstance(word, str) else word[plural]


def unit_name(name: str, table: Table, plural: bool) -> str:
    parts = name.split()
    inflected = next((part for part in parts if part.endswith("*")), parts[-1])
    words = []
    for part in parts:
        *prefixes, key = part.rstrip("*").split("+")
        word = "".join(unit_word(prefix, table, False) for prefix in prefixes)
        word += " " * bool(word and key.isupper()) + unit_word(key, table, plural and part is inflected)
        words.append(word if part is parts[-1] else before_noun(word, table))
    return " ".join(words)


@cache
def names_by_symbol() -> dict[str, str]:
    common = read_data("common")
    names: dict[str, str] = {}
    for symbol, (name, *prefixes) in common["units"].items():
        names |= {prefix + symbol: f"{common['prefixes'][prefix]}+{name}" for prefix in "".join(prefixes)}
    names |= {symbol: name for symbol, (name, *_) in common["units"].items()}
    squares = (symbol for symbol in common["spellings"].values() if symbol.endswith("²"))
    return names | {symbol: f"square {names[symbol[:-1]]}" for symbol in squares}


def is_unit_word(word: str, table: Table) -> bool:
    return word in _names_by_word(table)


def unit_named_by(word: str, table: Table) -> str | None:
    """The unit that `word` names, with or without an ending."""
    names = _names_by_word(table)
    if word in names or word.isascii():
        return names.get(word)
    stems = _names_by_stem(table)
    for length in range(min(len(word), 20), _SHORTEST_STEM - 1, -1):
        rest = word[length:]
        if word[:length] in stems and (not rest[:1].isalpha() or is_ending(rest, table)):
            return stems[word[:length]]
    return None


def is_everyday(name: str) -> bool:
    """Whether people count this unit in halves and quarters, as they do not a sensor's degrees or volts."""
    return name.rpartition("+")[2] in read_data("common")["everyday_units"]


def _is_common(name: str) -> bool:
    """The stem of a rare unit, such as the knot, more often begins another word."""
    return is_everyday(name) or name in ("rupee", "dollar", "percent", "degree")


@cache
def _names_by_word(table: Table) -> dict[str, str]:
    names = [*table.units, *(name for name in names_by_symbol().values() if " " not in name)]
    words = {unit_name(name, table, plural).lower(): name for name in names for plural in (False, True)}
    synonyms = {word: name for name, others in table.unit_synonyms.items() for word in others}
    return dict.fromkeys(table.measure_words, "measure") | words | synonyms


@cache
def _names_by_stem(table: Table) -> dict[str, str]:
    words = {word.replace(" ", ""): name for word, name in _names_by_word(table).items() if _is_common(name)}
    return {_LAST_SOUND.sub("", word): name for word, name in words.items()} | words
