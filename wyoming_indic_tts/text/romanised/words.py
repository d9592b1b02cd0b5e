"""Decide, for each Latin word of a sentence, whether it is English, and how it is written if it is not."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile

import regex

from ..lexicon.languages import INDIC
from .model import Model, load_model
from .table import NATIVE_KINDS, Kind, WordEntry, WordTable

LONGEST_WORD = 24
_EDGE = WordEntry("", Kind.EDGE)
_LONGEST_ABBREVIATION = 4
_PLAUSIBLE = -3.0  # the log probability of a spelling
_WORDS_REMEMBERED = 4096
_FURTHEST_EARLIER_WORD = 6

# A word this common in English is English unless the table says otherwise: ten times in a million words.
_SURELY_ENGLISH_ZIPF = 4.0
# Each list stops at about this frequency.
_RAREST_ENGLISH_ZIPF, _RAREST_NATIVE_ZIPF = 2.0, 2.5
_COMMON_NATIVE_ZIPF = 5.5
# Log odds for each tenfold frequency. Turning English into Hindi is the worse mistake.
_ENGLISH_WEIGHT, _NATIVE_WEIGHT = 3.5, 2.0

_TOKEN = regex.compile(
    r"(?P<number>\d++(?:[.,:]\d++)*+)"
    # An entity id, an address, a unit such as km/h, a word with an apostrophe, or a model number.
    r"|(?P<fixed>[°µ]\p{Latin}++|\p{Latin}++(?:(?:[_.@/']|(?=\d))[\p{Latin}\d]++)++)"
    rf"|(?P<latin>\p{{Latin}}++)|(?P<native>{INDIC}[{INDIC}\u200c\u200d]*+)|(?P<edge>[,;:.?!()\"“”—–…।])",
    regex.V1,
)
_VOWEL = regex.compile("[aeiouy]")


@dataclass
class Word:
    """A word, a number or a punctuation mark."""

    written: str
    start: int
    entry: WordEntry
    is_open: bool = False
    """It is a plain Latin word, which may be rewritten."""

    @property
    def typed(self) -> str:
        return self.written.lower()

    @property
    def is_native(self) -> bool:
        return self.entry.kind in NATIVE_KINDS


def find_words(text: str, table: WordTable) -> list[Word]:
    """The words of `text`, with those that the table alone decides."""
    is_shouted = text.isupper()
    words = []
    for token in _TOKEN.finditer(text):
        word = Word(token[0], token.start(), _english(token[0].lower(), table))
        if token["number"] or token["edge"]:
            word.entry = WordEntry(token[0], Kind.NUMBER if token["number"] else Kind.EDGE)
        elif token["native"]:
            word.entry = table.entry_of(token[0])
        elif token["latin"]:
            word.is_open = _is_plain(word.written, is_shouted, table)
        if word.is_open and word.typed not in table.english_too:
            word.entry = table.look_up(word.typed) or word.entry
        words.append(word)
    return words


def consult_model(words: list[Word], table: WordTable, with_names: bool) -> None:
    """Decide the words that the table lacks."""
    for word in words:
        if (
            not word.is_open
            or word.is_native
            or word.typed in table.english_too
            or word.typed in table.always_english
        ):
            continue
        may_be_acronym_or_unit = len(word.written) <= (_LONGEST_ABBREVIATION if word.written.isupper() else 2)
        if (
            may_be_acronym_or_unit
            or not _VOWEL.search(word.typed)
            or not (with_names or word.written.islower())
        ):
            continue
        if spelling := _native_spelling(word.typed, load_model(table.model_path)):
            word.entry = table.entry_of(spelling)


def consult_contexts(words: list[Word], table: WordTable) -> None:
    """Decide the ambiguous words. The second round sees what the first made of each word's right-hand side."""
    ambiguous = [
        index
        for index, word in enumerate(words)
        if word.is_open and (word.typed in table.contexts or word.typed in table.english_too)
    ]
    for index in ambiguous * 2:
        words[index].entry = _in_context(words, index, table)


def force_native(word: Word, table: WordTable) -> None:
    word.entry = table.look_up(word.typed) or table.entry_of(
        load_model(table.model_path).spell(word.typed).text
    )


def forget_spellings() -> None:
    _native_spelling.cache_clear()


def _is_plain(written: str, is_shouted: bool, table: WordTable) -> bool:
    """Capitals mark an acronym (SE, AAP) or a unit (kA), unless they are only for emphasis."""
    if not written.isascii() or len(written) > LONGEST_WORD:
        return False
    if len(written) > 1 and written.isupper():
        return is_shouted or (len(written) > 3 and table.look_up(written.lower()) is not None)
    return written.islower() or written[1:].islower()


def _english(typed: str, table: WordTable) -> WordEntry:
    is_grammar = typed.partition("'")[0] in table.english_grammar or typed.endswith("n't")
    return WordEntry(typed, Kind.ENGLISH_GRAMMAR if is_grammar else Kind.ENGLISH)


def _in_context(words: list[Word], index: int, table: WordTable) -> WordEntry:
    def at(place: int) -> WordEntry:
        return words[place].entry if 0 <= place < len(words) else _EDGE

    typed = words[index].typed
    previous, following = at(index - 1), at(index + 1)
    earlier = [at(index - distance) for distance in range(1, _FURTHEST_EARLIER_WORD + 1)]
    around = {
        "after": [previous],
        "before": [following],
        "then": [] if following.kind is Kind.EDGE else [at(index + 2)],
        "with": list(takewhile(lambda entry: entry.kind is not Kind.EDGE, earlier)),
    }
    for rule in table.contexts.get(typed, ()):
        if all(any(entry in wanted for entry in around[place]) for place, wanted in rule.conditions.items()):
            return table.entry_of(rule.say) if rule.say else _english(typed, table)
    kinds = {previous.kind, following.kind}
    is_native = typed not in table.english_too or (kinds & NATIVE_KINDS and Kind.ENGLISH_GRAMMAR not in kinds)
    return (table.look_up(typed) if is_native else None) or _english(typed, table)


@lru_cache(_WORDS_REMEMBERED)
def _native_spelling(typed: str, model: Model) -> str | None:
    """None if the word is more likely English."""
    english = model.english.zipf(typed)
    if english >= _SURELY_ENGLISH_ZIPF:
        return None
    odds = model.letter_odds(typed) - _ENGLISH_WEIGHT * max(english - _RAREST_ENGLISH_ZIPF, 0)
    # Spelling is the slow part, so it is skipped where even a common word could not win.
    if odds + _NATIVE_WEIGHT * (_COMMON_NATIVE_ZIPF - _RAREST_NATIVE_ZIPF) < 0:
        return None
    spelling = model.spell(typed)
    # A few letters may be a unit or shorthand (mbar, avl), of which the model knows nothing.
    if len(typed) <= _LONGEST_ABBREVIATION and not (spelling.zipf and spelling.log_probability > _PLAUSIBLE):
        return None
    return spelling.text if odds + _NATIVE_WEIGHT * max(spelling.zipf - _RAREST_NATIVE_ZIPF, 0) > 0 else None
