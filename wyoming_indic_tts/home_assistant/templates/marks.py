"""Text with choices and unknown parts in it, written as a plain string with private-use characters.

`It is [¹cold²hot] in ?.` stands for one. Choices in a row then add and do not multiply, and a template can still
trim such text, replace in it, or split it into lines and join those again, as many briefings do.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from .values import MOST_OPTIONS, Guard, Option, TooMuch, Unknown, both, checked

OPEN, CLOSE = "\U000f0000", "\U000f0001"
_FIRST, _LAST = 0xF0002, 0x10FFFD
MARK = re.compile("([\U000f0000-\U0010fffd])")


@dataclass
class Branch:
    guard: Guard
    parts: "list[Part]"


Part = str | list[Branch]  # a string's only marks are those of unknown parts


def is_marked(value: object) -> bool:
    return isinstance(value, str) and not value.isascii() and MARK.search(value) is not None


def unmarked(text: str) -> str:
    """Blank any such character in a home's own text, as the reader would."""
    return MARK.sub(" ", text)


class Marks:
    def __init__(self) -> None:
        self._meanings: dict[str, Guard | Unknown] = {}
        self._of_reason: dict[str | None, str] = {}

    def unknown(self, value: Unknown) -> str:
        if value.reason not in self._of_reason:
            self._of_reason[value.reason] = self._new(value)
        return self._of_reason[value.reason]

    def choice(self, options: Iterable[tuple[Guard, str]]) -> str:
        pieces, length = [], 0
        for guard, text in options:
            pieces.append(self._new(guard) + text)
            length += len(text)
            if length > 10**6:
                raise TooMuch
        return str(checked(OPEN + "".join(pieces) + CLOSE))

    def unknowns_in(self, text: str) -> list[Unknown]:
        meanings = (self._meanings.get(mark) for mark in MARK.findall(text))
        return [meaning for meaning in meanings if isinstance(meaning, Unknown)]

    def parse(self, text: str) -> list[Part] | None:
        """Return None for a piece that was cut from the middle of a choice."""
        top: list[Part] = []
        parts, outer = top, []
        for at, piece in enumerate(MARK.split(text)):
            meaning = self._meanings.get(piece) if at % 2 else None
            if piece == OPEN:
                branches: list[Branch] = []
                parts.append(branches)
                outer.append((parts, branches))
                parts = []
            elif piece == CLOSE or isinstance(meaning, dict):
                if not outer:
                    return None
                parts = [] if isinstance(meaning, dict) else outer.pop()[0]
                if isinstance(meaning, dict):
                    outer[-1][1].append(Branch(meaning, parts))
            elif parts and isinstance(parts[-1], str):
                parts[-1] += piece
            elif piece:
                parts.append(piece)
        return None if outer else top

    def stripped(self, text: str) -> str:
        """Strip the text, and each branch that can be at one of its ends."""
        if not is_marked(text) or (parts := self.parse(text)) is None:
            return text.strip()
        _strip(parts, 0)
        _strip(parts, -1)
        return self.written(parts)

    def written(self, parts: list[Part]) -> str:
        return "".join(
            part
            if isinstance(part, str)
            else self.choice((each.guard, self.written(each.parts)) for each in part)
            for part in parts
        )

    def _new(self, meaning: Guard | Unknown) -> str:
        if _FIRST + len(self._meanings) > _LAST:
            raise TooMuch
        mark = chr(_FIRST + len(self._meanings))
        self._meanings[mark] = meaning
        return mark


def _strip(parts: list[Part], end: int) -> None:
    while parts and isinstance(part := parts[end], str):
        parts[end] = part.rstrip() if end else part.lstrip()
        if parts[end]:
            return
        del parts[end]
    if parts and isinstance(branches := parts[end], list):
        for branch in branches:
            _strip(branch.parts, end)


def can_be_empty(parts: list[Part]) -> bool:
    return all(isinstance(part, list) and any(can_be_empty(each.parts) for each in part) for part in parts)


def whole_texts(parts: list[Part], guard: Guard) -> list[Option] | None:
    """Multiply the choices out. Return None if that gives too many."""
    texts: list[Option] = [(guard, "")]
    for part in parts:
        if isinstance(part, str):
            texts = [(its, text + part) for its, text in texts]
            continue
        longer: list[Option] = []
        for its, text in texts:
            for branch in part:
                if (narrowed := both(its, branch.guard)) is not None:
                    endings = whole_texts(branch.parts, narrowed)
                    if endings is None or len(longer) + len(endings) > MOST_OPTIONS:
                        return None
                    longer += [(last, text + ending) for last, ending in endings]
        texts = longer
    return texts
