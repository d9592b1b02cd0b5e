"""Keep a sentence from ending inside a name that has a pronunciation, such as `Md. Ali`."""

import unicodedata
from functools import cached_property

from ..normalise.cleaning import tidy_characters
from .list_file import WORD
from .saved import Pronunciations

_FURTHEST = 400  # characters; no entry is half as long


class DottedNames:
    def __init__(self, pronunciations: Pronunciations | None) -> None:
        self._pronunciations = pronunciations

    def go_on_after(self, before: str, text: str, position: int, final: bool) -> bool | None:
        """Whether the mark at `position`, which follows `before`, is part of a name. None means not yet known."""
        if not self._parts:
            return False
        words = tuple(word.casefold() for word in WORD.findall(tidy_characters(before[-_FURTHEST:])))
        candidates = self._parts.get((*words[-1:], text[position]), ())
        tails = [tail for head, tail in candidates if words[-len(head) :] == head]
        if not tails:
            return False
        ahead = text[position + 1 : position + 1 + _FURTHEST]
        following = _folded(ahead)
        if following.startswith(tuple(tails)):
            return True
        may_come = not final and len(ahead) < _FURTHEST and any(tail.startswith(following) for tail in tails)
        return None if may_come else False

    @cached_property
    def _parts(self) -> dict[tuple[str, ...], list[tuple[tuple[str, ...], str]]]:
        """For a word and the mark after it, the words up to that mark and the rest, of each such name."""
        parts: dict[tuple[str, ...], list[tuple[tuple[str, ...], str]]] = {}
        for entry in self._pronunciations.entries() if self._pronunciations else ():
            words = entry.key[1]
            for index, word in enumerate(words[1:], 1):
                if word in (".", "?", "!"):
                    rest = _folded("".join(words[index + 1 :]))
                    parts.setdefault(words[index - 1 : index + 1], []).append((words[:index], rest))
        return parts


def _folded(text: str) -> str:
    return "".join(unicodedata.normalize("NFD", tidy_characters(text).casefold()).split())
