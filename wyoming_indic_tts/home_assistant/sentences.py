"""List every sentence that text with choices in it can hold. Choices multiply only within a sentence."""

from dataclasses import dataclass, field
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import regex

from ..messages import Message
from . import reasons
from .cutting import Cutter, has_words
from .numbers import NEAR
from .templates.marks import MARK, Branch, Marks, Part, is_marked
from .templates.values import Guard, TooMuch, Unknown, both, either

MOST_FORMS = 300  # of one sentence
LONGEST_SENTENCE = 2000
MOST_NUMBERS = 150
MOST_MINUTES = 13  # with every minute, a time of day has 1,440 forms
MOST_STEPS = 60_000

_URGENT = regex.compile(r"(?i)\s*(<[^<>]*>\s*)*?<urgent ?/?>")
# These do not change how a sentence sounds, so without them more sentences are the same.
_NEEDLESS_TAGS = regex.compile(
    r"(?i)</?speak[^<>]*>|^(?:\s|<(?:/?speak|/?[ps]\b|break|urgent|chime)[^<>]*>)+|<(?:/?[ps]|break[^<>]*)>(?=\s*(?:</speak>)?\s*$)"
)
_cut = lru_cache(maxsize=4096)(Cutter.cut)  # a wrapper script adds the same text to every message
_DIGIT = regex.compile(r"\d")
_NEW_SENTENCE = regex.compile(r"\s*[\U000f0000-\U0010fffd] +(\p{Lu}[\p{Ll} \x27][^\U000f0000-\U0010fffd]*)")


class Kind(IntEnum):
    FIXED = 0
    CHOICE = 1
    NUMBER = 2


class Likelihood(NamedTuple):
    kind: Kind
    distance: int  # from the first of each choice, and from the present value of each number


@dataclass
class Sentences:
    forms: dict[str, Likelihood] = field(default_factory=dict)
    reasons: list[Message] = field(default_factory=list)  # for what is missing
    is_urgent: bool = False


class _Draft(NamedTuple):
    """The start of a sentence."""

    text: str
    guard: Guard
    kind: Kind = Kind.FIXED
    distance: int = 0


def sentences_in(parts: list[Part], marks: Marks, guard: Guard, language: str, shortest: int) -> Sentences:
    """An engine says a sentence of less than `shortest` characters together with its neighbour."""
    expansion = _Expansion(marks, Cutter.for_message(marks.written(parts), language, shortest))
    try:
        for draft in expansion.follow(parts, [_Draft("", guard)], guard, Kind.FIXED):
            for sentence in _cut(expansion.cutter, draft.text, True)[0]:
                expansion.add(sentence, draft)
    except (TooMuch, RecursionError):
        expansion.note(reasons.TOO_MUCH)
    return expansion.found


class _Expansion:
    def __init__(self, marks: Marks, cutter: Cutter) -> None:
        self.found = Sentences()
        self.cutter = cutter
        self._marks = marks
        self._steps_left: float = MOST_STEPS

    def note(self, reason: Message | None) -> None:
        if reason and reason not in self.found.reasons:
            self.found.reasons.append(reason)

    def add(self, sentence: str, draft: _Draft) -> None:
        if "<" in sentence:
            self.found.is_urgent |= _URGENT.match(sentence) is not None
            sentence = _NEEDLESS_TAGS.sub("", sentence)
        if is_marked(sentence):
            unknowns = self._marks.unknowns_in(sentence)
            if all(each.reason for each in unknowns):
                self.note(unknowns[0].reason if unknowns else reasons.FAILS)
            # Unknown words that are followed by a capital letter are most likely a sentence of their own.
            if not (rest := _NEW_SENTENCE.fullmatch(sentence)):
                return
            sentence = rest[1]
        if len(sentence) > LONGEST_SENTENCE:
            return self.note(reasons.TOO_MUCH)
        sentence, likelihood = " ".join(sentence.split()), Likelihood(draft.kind, draft.distance)
        self.found.forms[sentence] = min(likelihood, self.found.forms.get(sentence, likelihood))

    def follow(self, parts: list[Part], drafts: list[_Draft], path: Guard, kind: Kind) -> list[_Draft]:
        for part in parts:
            if isinstance(part, str):
                drafts = [self._extended(draft, part, path, kind) for draft in drafts]
            else:
                drafts = self._through(part, drafts, path)
            drafts = self._distinct(drafts) if len(drafts) > 1 else drafts
        return drafts

    def _spend(self, steps: float) -> None:
        self._steps_left -= steps
        if self._steps_left < 0:
            raise TooMuch

    def _extended(self, draft: _Draft, text: str, path: Guard, kind: Kind) -> _Draft:
        self._spend(1 + (len(draft.text) + len(text)) // 200)
        sentences, rest = _cut(self.cutter, draft.text + text, False)
        longer = _Draft(
            rest, draft.guard, draft.kind if text.isspace() else max(draft.kind, kind), draft.distance
        )
        for sentence in sentences:
            self.add(sentence, longer)
            longer = _Draft(rest, path, kind)
        if not has_words(rest):
            return _Draft(rest if rest.strip() else "", longer.guard, distance=longer.distance)
        if is_marked(rest) and "<" not in rest and not _NEW_SENTENCE.fullmatch(rest):
            # Its forms no longer matter, only where it ends.
            unknown = min(
                self._marks.unknowns_in(rest) or [Unknown()], key=lambda each: each.reason is not None
            )
            start = MARK.split(rest)
            if len(start) > 3 or start[0].strip() not in ("", "x"):
                return _Draft("x" + self._marks.unknown(unknown) + start[-1], longer.guard)
        return longer

    def _through(self, branches: list[Branch], drafts: list[_Draft], path: Guard) -> list[_Draft]:
        if len(branches) > MOST_MINUTES and all(map(_is_minute, branches[:MOST_MINUTES])):
            return self.follow([self._marks.unknown(Unknown(reasons.TIME))], drafts, path, Kind.NUMBER)
        if len(branches) > MOST_NUMBERS and any(map(_is_number, branches)):
            self.note(reasons.TOO_FINE)
            is_sampled = any(variable.is_sampled for variable in branches[0].guard)
            branches = branches[: 2 * NEAR + 1 if is_sampled else 6 * NEAR + 1]
        longer: list[_Draft] = []
        for at, branch in enumerate(branches):
            if (narrowed := both(path, branch.guard)) is None:
                continue
            self._spend(len(drafts) / 20)
            fitting = [
                _Draft(draft.text, guard, draft.kind, draft.distance + at)
                for draft in drafts
                if (guard := both(draft.guard, branch.guard)) is not None
            ]
            if len(fitting) * len(branches) > 4 * MOST_FORMS and len(fitting) > (
                share := MOST_FORMS // (at + 1) + 1
            ):
                self.note(reasons.TOO_MANY)
                fitting = fitting[:share]
            longer += self.follow(
                branch.parts, fitting, narrowed, Kind.NUMBER if _is_number(branch) else Kind.CHOICE
            )
        return longer

    def _distinct(self, drafts: list[_Draft]) -> list[_Draft]:
        by_text: dict[str, _Draft] = {}
        for draft in sorted(drafts, key=lambda each: each.distance):
            key = draft.text.rstrip(" ") + " " * draft.text.endswith(" ")
            first = by_text.get(key := key.replace("  ", " "))
            by_text[key] = first._replace(guard=either(first.guard, draft.guard)) if first else draft
        if len(by_text) > MOST_FORMS:
            self.note(reasons.TOO_MANY)
        return list(by_text.values())[:MOST_FORMS]


def _is_minute(branch: Branch) -> bool:
    return any(variable.is_minute for variable in branch.guard)


def _is_number(branch: Branch) -> bool:
    if len(branch.parts) != 1 or not isinstance(text := branch.parts[0], str):
        return False
    return any(variable.is_number for variable in branch.guard) and _DIGIT.search(text) is not None
