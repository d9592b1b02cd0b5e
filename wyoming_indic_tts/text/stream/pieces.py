"""What the splitter cuts a message into, and the draft in which it gathers a sentence."""

from dataclasses import dataclass

import regex

from ..lexicon.languages import FULL_STOPS
from .markup import Tag
from .style import Style

_WORD_CHARACTER = regex.compile(r"[\p{L}\d]")
_SAYABLE = regex.compile(r"[\p{L}\d\p{Extended_Pictographic}]")  # a pronunciation can name an emoji
# Marks that are written after a tag but close the words before it. The dot of ".5" is none.
_CLOSING_MARKS = regex.compile(rf"""(?:[,;:?!…،؛؟)\]”’%{FULL_STOPS}]|\.(?!\d))*+""")


@dataclass(frozen=True)
class Span:
    text: str
    style: Style


@dataclass(frozen=True)
class Words:
    """A sentence as it was written, less its tags. `ends` is false for the part before a break or a sound."""

    spans: tuple[Span, ...]
    ends: bool


@dataclass(frozen=True)
class EmotionTag:
    name: str
    closing: bool
    inside: bool
    """Words of its sentence came before it."""


@dataclass(frozen=True)
class Break:
    seconds: float


@dataclass(frozen=True)
class Sound:
    name: str
    volume: float


@dataclass(frozen=True)
class LineEnd:
    pass


Piece = Words | EmotionTag | Break | Sound | LineEnd


class Draft:
    """The text of a sentence so far, and the places in it that a later tag may refer to."""

    def __init__(self, style: Style) -> None:
        self.text = ""
        self.has_words = False
        self._styles = [(0, style)]
        self._rewriting: tuple[Tag, int] | None = None
        self._bracketed: dict[str, int] = {}

    @property
    def is_rewriting(self) -> bool:
        return self._rewriting is not None

    def add(self, text: str) -> None:
        self.text += text
        self.has_words = self.has_words or _WORD_CHARACTER.search(text) is not None

    def add_bracketed(self, word: str) -> None:
        """Add the word of `<word>`, which stays unless `</word>` shows that it was a tag."""
        if not self._rewriting:
            self._bracketed[word.lower()] = len(self.text) + 1
        self.add(f" {word} ")

    def restyle(self, style: Style) -> None:
        self._styles.append((self._rewriting[1] if self._rewriting else len(self.text), style))

    def open_rewriting(self, tag: Tag) -> None:
        self._rewriting = (tag, len(self.text))

    def close(self, name: str) -> bool:
        """Act on a closing tag; True if it has rewritten its content."""
        if self._rewriting and name == self._rewriting[0].name:
            opening, start = self._rewriting
            self.text, content, self._rewriting = self.text[:start], self.text[start:], None
            self.add(opening.rewrite(content))
            return True
        if place := self._bracketed.pop(name, None):
            self.text = self.text[:place] + " " * len(name) + self.text[place + len(name) :]
        return False

    def words(self, ends: bool) -> Words:
        """Cut the text where its style changes, but only between two things to say."""
        spans: list[Span] = []
        start = 0
        waiting = ""
        limits = [place for place, _ in self._styles[1:]] + [len(self.text)]
        for (_, style), limit in zip(self._styles, limits, strict=True):
            marks = _CLOSING_MARKS.match(self.text, max(start, limit))
            assert marks is not None
            text, start = self.text[start : marks.end()], marks.end()
            waiting += text
            if _SAYABLE.search(text):
                before = spans.pop().text if spans and spans[-1].style == style else ""
                spans.append(Span(before + waiting, style))
                waiting = ""
        if spans:
            spans[-1] = Span(spans[-1].text + waiting, spans[-1].style)
        return Words(tuple(spans), ends)
