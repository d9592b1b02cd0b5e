"""Decide whether a Latin sentence is in the language, or is English with a name, a dish or a title in it.

Only the language's grammar counts: its verbs, postpositions, pronouns and the like. A title can hold those
too, but it is one unbroken run of words, and English grammar stands around it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise

import regex

from .model import load_model
from .table import Kind, WordTable
from .words import Word

_QUOTED = regex.compile(r""""[^"]{1,200}+"|“[^“”]{1,200}+”|(?<!\w)[‘'][^‘']{1,200}+'(?!\w)""")
_LETTER = regex.compile(r"\p{L}")
_PAST_TENSE = regex.compile("[a-z]{2,}[^e]ed")
_PARTICIPLE = regex.compile("[a-z]{2,}(?:[^e]ed|ing)")
_CLAUSE_MARKS = frozenset(",;:.?!—–…")
_COMMON_IN_ENGLISH_ZIPF = 2.8


@dataclass
class _Clause:
    words: list[Word] = field(default_factory=list)
    has_title: bool = False
    """A word such as "playing" has announced one."""


def is_evidence(word: Word, table: WordTable) -> bool:
    if not word.is_native or word.entry.kind is Kind.WORD:
        return False
    if word.typed not in table.english_too:
        return True
    # Beside the name of a dish, "use", "main" and "the" can pass for Hindi.
    is_verb = word.entry.kind is Kind.VERB and word.typed not in table.english_grammar
    return is_verb or word.typed in table.decisive


def is_last_word(word: Word, table: WordTable) -> bool:
    """Whether it is a postposition with which a note that has no verb may end."""
    return word.is_native and word.typed in table.last_words


def is_in_language(text: str, words: list[Word], table: WordTable) -> bool:
    named = _named(text, words, table)
    clauses = list(_clauses(words, table))
    if len(clauses) == 1 and len(clauses[0].words) == 1:
        return _is_decisive(clauses[0].words[0], table)
    return any(_is_native(clause, named, table) for clause in clauses)


def _is_decisive(word: Word, table: WordTable) -> bool:
    """Whether it needs no other word of the language beside it."""
    if word.typed in table.decisive:
        return word.is_native
    if word.entry.kind is not Kind.VERB or word.typed in table.english_too:
        return False
    return load_model(table.model_path).english.zipf(word.typed) < _COMMON_IN_ENGLISH_ZIPF


def _named(text: str, words: list[Word], table: WordTable) -> set[int]:
    """The places of the words that quotation marks or capitals show to be a name or a title."""
    named: set[int] = set()
    if _LETTER.search(_QUOTED.sub("", text)):
        named = {place for quote in _QUOTED.finditer(text) for place in range(*quote.span())}
    # Some people give every word a capital, which then means nothing.
    has_lower_case = any(word.is_open and word.written.islower() for word in words)
    # After an English verb ("Paused"), they are a title all the same.
    opens_with_verb = _PAST_TENSE.fullmatch(words[0].entry.text) is not None
    if has_lower_case or opens_with_verb or not any(_is_decisive(word, table) for word in words):
        named |= {
            word.start
            for before, word in pairwise(words)
            if word.written.istitle() and before.written not in _CLAUSE_MARKS
        }
    return named


def _clauses(words: list[Word], table: WordTable) -> Iterator[_Clause]:
    """A clause with a title runs to the end of the sentence, since more titles may follow."""
    clause = _Clause()
    for word, following in zip(words, [*words[1:], None], strict=True):
        clause.has_title |= following is not None and _announces_title(word, following, table)
        if word.entry.kind is not Kind.EDGE:
            clause.words.append(word)
        elif word.written in _CLAUSE_MARKS and clause.words and not clause.has_title:
            yield clause
            clause = _Clause()
    if clause.words:
        yield clause


def _announces_title(word: Word, following: Word, table: WordTable) -> bool:
    if word.written == ",":
        return following.typed in table.after_title
    if word.typed in table.title_nouns:
        return following.written in ":,"
    return word.typed in table.before_title and not _attaches(following, table)


def _attaches(word: Word, table: WordTable) -> bool:
    """Whether it needs a word before it, so that no title starts with it."""
    return word.entry.kind is Kind.POSTPOSITION or word.entry in table.helping_verbs


def _is_native(clause: _Clause, named: set[int], table: WordTable) -> bool:
    counted = [word for word in clause.words if word.start not in named]
    evidence = [word for word in counted if is_evidence(word, table)]
    has_verb = any(word.entry.kind is Kind.VERB or _is_decisive(word, table) for word in evidence)
    is_note = _is_note(counted, table)
    # Before a last word of the language, "meeting" and "washing" are nouns.
    may_open_with_noun = has_verb or (is_note and counted[-1].is_native)
    if clause.has_title or _has_english_frame(counted, may_open_with_noun):
        return has_verb and _outgrows_a_title(clause, evidence, table)
    if is_note:
        return True
    if sum(word.is_native for word in counted) > 1:
        return any(word.entry not in table.name_links for word in evidence)
    # Among English words, a verb can be enough ("alarm hatao"), but one that comes first may be a name.
    return any(word is not clause.words[0] and _is_decisive(word, table) for word in evidence)


def _is_note(words: list[Word], table: WordTable) -> bool:
    """Whether it says something in the language's word order with no verb, as more than a name does."""
    if len(words) < 2:
        return False
    *earlier, last = words
    if is_last_word(last, table):
        is_at_a_place = earlier[-1].entry in table.places and any(word.is_native for word in earlier)
        return is_at_a_place or last.typed not in table.english_too
    # A link between two English words may be a name itself: "Ford Ka ready".
    return last.typed in table.predicates and any(
        link.entry in table.name_links and (first.is_native or link is not earlier[-1])
        for first, link in pairwise(earlier)
    )


def _has_english_frame(words: list[Word], may_open_with_noun: bool) -> bool:
    """English grammar, or an English verb at either end: "Opened bahar ka gate", "doodh wala arrived"."""
    return bool(words) and (
        any(word.entry.kind is Kind.ENGLISH_GRAMMAR for word in words)
        or _PAST_TENSE.fullmatch(words[-1].entry.text) is not None
        or (not may_open_with_noun and _PARTICIPLE.fullmatch(words[0].entry.text) is not None)
    )


def _outgrows_a_title(clause: _Clause, evidence: list[Word], table: WordTable) -> bool:
    """Whether the language's grammar takes hold of an English word, or stands in more than one place."""
    places = {word.start for word in evidence}
    runs = [list(run) for is_native, run in groupby(clause.words, lambda word: word.is_native) if is_native]
    starts = [run[0] for run in runs if any(word.start in places for word in run)]
    for word in starts:
        if word is not clause.words[0] and word.start in places and _attaches(word, table):
            return len(evidence) > 1 or _is_decisive(word, table)
    return len(starts) > 1 and not clause.has_title
