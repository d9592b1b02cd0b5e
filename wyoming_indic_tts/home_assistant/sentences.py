"""Cut text that has choices in it into every sentence that it can hold.

Choices multiply only within a sentence. A cut is made only where the reader would end a sentence too, and tags
that are open across it are written again, so each piece is read as it would be in its message.
"""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

import regex

from ..messages import Message
from ..text.abbreviations import dot_ends_sentence
from ..text.emotions import ALL_EMOTIONS
from ..text.languages import FULL_STOPS, INDIC
from ..text.markup import BLOCKS, REWRITING, STYLES
from . import reasons
from .numbers import NEAR
from .templates.marks import MARK, Branch, Marks, Part, is_marked
from .templates.values import Guard, TooMuch, Unknown, both, either

MOST_FORMS = 300  # of one sentence
MOST_NUMBERS = 150
MOST_STEPS = 60_000

_EMOTION = "|".join(sorted(ALL_EMOTIONS))
_TAG = r"<(?P<closing>/)?(?P<name>[A-Za-z][\w:-]*+)[^<>]*+>"
_DECISIVE = regex.compile(
    rf"{_TAG}|(?P<unfinished></?[A-Za-z][^<>]*+\Z)|[.?!؟{FULL_STOPS}\n\r]|(?<={INDIC} ?)\|", regex.V1
)
_AFTER_MARK = regex.compile(
    r"""["'”’)\]*_`]*+(?P<space>[ \t]*+)(?:</?(?:prosody|lang|voice)[^<>]*+> *+)*+(?P<next>.)?""", regex.S
)
_ENDS_IN_INDIC = regex.compile(rf"(?r){INDIC}\Z", regex.V1)
_TAGS = regex.compile(_TAG)
_EMOTIONS_AHEAD = regex.compile(rf"(?i)(?:[ \t]*+<(?:{_EMOTION})>)*+[ \t]*+")
_CLOSED_EMOTION = regex.compile(rf"(?i)</({_EMOTION})>")
_TRAILING_EMOTION = regex.compile(rf"(?im)<(?:{_EMOTION})>[ \t\U000f0000-\U0010fffd]*$")
_WORDS = regex.compile(r"[\p{L}\p{N}\U000f0000-\U0010fffd]")
_DIGIT = regex.compile(r"\d")
_NEW_SENTENCE = regex.compile(r"\s*[\U000f0000-\U0010fffd] +(\p{Lu}\p{Ll}[^\U000f0000-\U0010fffd]*)")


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


class _Draft(NamedTuple):
    """The start of a sentence."""

    text: str
    guard: Guard
    kind: Kind = Kind.FIXED
    distance: int = 0


def without_tags(text: str) -> str:
    return str(_TAGS.sub(" ", text)) if "<" in text else text


def sentences_in(text: str, marks: Marks, guard: Guard, language: str, shortest: int) -> Sentences:
    """An engine says a sentence of less than `shortest` characters together with its neighbour."""
    expansion = _Expansion(marks, _Cutter(text, language, shortest))
    try:
        if (parts := marks.parse(text)) is None:
            raise TooMuch
        for draft in expansion.follow(parts, [_Draft("", guard)], guard, Kind.FIXED):
            for sentence in expansion.cutter.cut(draft.text, is_last=True)[0]:
                expansion.add(sentence, draft)
    except (TooMuch, RecursionError):
        expansion.note(reasons.TOO_MUCH)
    return expansion.found


class _Expansion:
    def __init__(self, marks: Marks, cutter: "_Cutter") -> None:
        self.found = Sentences()
        self.cutter = cutter
        self._marks = marks
        self._steps_left: float = MOST_STEPS

    def note(self, reason: Message | None) -> None:
        if reason and reason not in self.found.reasons:
            self.found.reasons.append(reason)

    def add(self, sentence: str, draft: _Draft) -> None:
        if is_marked(sentence):
            unknowns = self._marks.unknowns_in(sentence)
            if all(each.reason for each in unknowns):
                self.note(unknowns[0].reason if unknowns else reasons.FAILS)
            # Unknown words that are followed by a capital letter are most likely a sentence of their own.
            if not (rest := _NEW_SENTENCE.fullmatch(sentence)):
                return
            sentence = rest[1]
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
        sentences, rest = self.cutter.cut(draft.text + text)
        longer = _Draft(
            rest, draft.guard, draft.kind if text.isspace() else max(draft.kind, kind), draft.distance
        )
        for sentence in sentences:
            self.add(sentence, longer)
            longer = _Draft(rest, path, kind)
        if not _WORDS.search(without_tags(rest)):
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


def _is_number(branch: Branch) -> bool:
    if len(branch.parts) != 1 or not isinstance(text := branch.parts[0], str):
        return False
    return any(variable.is_number for variable in branch.guard) and _DIGIT.search(text) is not None


class _Cutter:
    def __init__(self, message: str, language: str, shortest: int) -> None:
        self._language = language
        self._shortest = shortest
        self._spans = (
            STYLES | REWRITING | {"speak", *(name.lower() for name in _CLOSED_EMOTION.findall(message))}
        )
        self._emotions_trail = _TRAILING_EMOTION.search(message) is not None

    def cut(self, text: str, is_last: bool = False) -> tuple[list[str], str]:
        """Return the finished sentences, and the rest."""
        sentences, start, reopened = [], 0, ""
        open_tags: list[tuple[str, str]] = []
        for found in _DECISIVE.finditer(text):
            name = (found["name"] or "").lower()
            if name in self._spans and not found[0].endswith("/>"):
                names = [each for each, _ in open_tags]
                if not found["closing"]:
                    open_tags.append((name, found[0]))
                elif name in names:
                    del open_tags[len(names) - 1 - names[::-1].index(name)]
            end = self._end_at(found, start, [each for each, _ in open_tags], is_last)
            if end is not None and end > start:
                if _WORDS.search(without_tags(text[start:end])):
                    if self._is_short(text[start:end]) or self._is_short(text[end:]):
                        continue
                    closing = "".join(f"</{each}>" for each, _ in reversed(open_tags))
                    sentences.append(reopened + text[start:end] + closing)
                start, reopened = end, "".join(tag for _, tag in open_tags)
        rest = reopened + text[start:]
        return (
            ([*sentences, rest], "") if is_last and _WORDS.search(without_tags(rest)) else (sentences, rest)
        )

    def _is_short(self, text: str) -> bool:
        return (
            bool(self._shortest)
            and not is_marked(text)
            and len(" ".join(without_tags(text).split())) < self._shortest
        )

    def _end_at(
        self, found: regex.Match[str], start: int, open_names: list[str], is_last: bool
    ) -> int | None:
        text, mark = found.string, found[0]
        if found["unfinished"] or not REWRITING.isdisjoint(open_names):
            return None
        if found["name"]:
            return found.end() if found["name"].lower() in BLOCKS else None
        if mark in "\n\r":
            return None if "speak" in open_names else found.end()
        if mark in ".?!" and not self._mark_ends_sentence(found, start, is_last):
            return None
        if not self._emotions_trail:
            return found.end()
        tags = _EMOTIONS_AHEAD.match(text, found.end())
        return tags.end() if tags and tags.end() < len(text) else None

    def _mark_ends_sentence(self, found: regex.Match[str], start: int, is_last: bool) -> bool:
        text = found.string
        before = without_tags(text[max(start, found.start() - 48) : found.start()]).lstrip()
        after = _AFTER_MARK.match(text, found.end())
        assert after is not None
        following = after["next"]
        if following in (".", "?", "!") or before.endswith("."):
            return False
        # What follows the end of a piece is taken to be a space, unless it could be the rest of a number.
        is_spaced = bool(after["space"]) or (following in "<\n" if following else not before[-1:].isdigit())
        if not is_spaced and not _ENDS_IN_INDIC.search(before):
            return False
        if found[0] != "." or is_marked(before[-1:]):
            return True
        following = "A" if is_marked(following) else following or (" " if is_last else None)
        return bool(dot_ends_sentence(before, is_spaced, following, self._language))
