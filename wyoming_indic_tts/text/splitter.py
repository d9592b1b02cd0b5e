"""Cut a stream of text into sentences, tags and breaks.

Each decision reads the text behind it and a bounded stretch ahead, and waits until that stretch has
arrived. That is why chunking changes nothing and why time stays linear.
"""

from dataclasses import dataclass

import regex

from . import markup
from .abbreviations import dot_ends_sentence
from .emotions import ALL_EMOTIONS
from .languages import FULL_STOPS, INDIC

_LINE_BREAKS = "\n\r\v\f\x85\u2028\u2029"
_DECISIVE = regex.compile(f"[<|.?!؟৷{FULL_STOPS}{_LINE_BREAKS}]")
_PRIVATE_USE = regex.compile(r"\p{Co}")
_WORD_CHARACTER = regex.compile(r"[\p{L}\d]")
_LOOK_BEHIND = 48
# What may stand between a mark and the next word: closing quotes and emphasis, then spaces.
_AFTER_MARK = regex.compile(r"""(?s)["'”’)\]*_`]{0,8}+(?P<space>[ \t\xa0]{0,8}+)(?P<next>.)?""")
_ENDS_IN_INDIC = regex.compile(rf"(?r){INDIC}[\u200c\u200d*_\"”')]*\s*\Z", regex.V1)
_ENDS_IN_LATIN_WORD = regex.compile(r"(?r)(?:^|\s)[A-Za-z']{1,30}\Z")
_STARTS_AFRESH = regex.compile(rf"[\s<₹\p{{Extended_Pictographic}}{INDIC}]", regex.V1)


@dataclass(frozen=True)
class Words:
    """A sentence as it was written, less its tags. `ends` is false for the part before a `<break>`."""

    text: str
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
class LineEnd:
    pass


Piece = Words | EmotionTag | Break | LineEnd


class Splitter:
    def __init__(self, language: str, ssml: bool) -> None:
        self.has_words = False
        self._language = language
        self._ssml = ssml
        self._unread = ""
        self._sentence = ""
        self._line_is_blank = True
        self._in_table_row = False
        self._rewriting: tuple[markup.Tag, int] | None = None
        self._pieces: list[Piece] = []

    def feed(self, chunk: str, final: bool = False) -> list[Piece]:
        text = self._unread + _PRIVATE_USE.sub(" ", chunk)
        position = 0
        while found := _DECISIVE.search(text, position):
            self._keep(text[position : found.start()])
            position = found.start()
            if (after := self._decide(text, position, final)) is None:
                break
            position = after
        else:
            self._keep(text[position:])
            position = len(text)
        self._unread = text[position:]
        if final:
            self._release()
        pieces, self._pieces = self._pieces, []
        return pieces

    def _decide(self, text: str, position: int, final: bool) -> int | None:
        """Act on the character at `position` and say where to go on, or None to wait for more text."""
        character = text[position]
        if character == "<":
            return self._angle_bracket(text, position, final)
        if character in _LINE_BREAKS:
            self._line_break()
        elif self._rewriting:
            self._keep(character)
        elif character == "|":
            self._bar()
        elif character in ".?!":
            ends = self._mark_ends_sentence(text, position, final)
            if ends is None:
                return None
            self._keep(character)
            if ends:
                self._release()
        else:
            self._keep(character)
            self._release()
        return position + 1

    def _mark_ends_sentence(self, text: str, position: int, final: bool) -> bool | None:
        after = _AFTER_MARK.match(text, position + 1)
        assert after is not None
        following = after["next"] or (" " if final else None)
        spaced = bool(after["space"] or (following and following.isspace()))
        before = self._sentence[-_LOOK_BEHIND:]
        is_dot = text[position] == "."
        if is_dot and before.endswith("."):
            return False
        # Elsewhere the mark may be inside a number, a web address or an image's ![label].
        ends_word = _ENDS_IN_INDIC.search(before) or (not is_dot and _ENDS_IN_LATIN_WORD.search(before))
        is_sure = ends_word and not before[-1].isspace()
        if not is_sure and not spaced:
            if following is None:
                return None
            if not _STARTS_AFRESH.match(following):
                return False
        return dot_ends_sentence(before, spaced, following, self._language) if is_dot else True

    def _bar(self) -> None:
        self._in_table_row |= self._line_is_blank
        if not self._in_table_row and _ENDS_IN_INDIC.search(self._sentence[-_LOOK_BEHIND:]):
            self._keep("।")
            self._release()
        else:
            self._keep("|")

    def _line_break(self) -> None:
        if self._ssml:
            self._keep(" ")
            return
        self._release()
        self._pieces.append(LineEnd())
        self._line_is_blank, self._in_table_row = True, False

    def _angle_bracket(self, text: str, position: int, final: bool) -> int | None:
        match = markup.TAG.match(text, position, position + markup.LONGEST_TAG, partial=True)
        if match and match.partial and not final and len(text) < position + markup.LONGEST_TAG:
            return None
        if not match or match.partial:
            self._keep("<")
            return position + 1
        tag = markup.Tag.of(match)
        if tag.name in ALL_EMOTIONS:
            self._pieces.append(EmotionTag(tag.name, tag.closing, self.has_words))
            self._sentence += " "
        else:
            self._element(tag, empty=match[0].endswith("/>"))
        return match.end()

    def _element(self, tag: markup.Tag, empty: bool) -> None:
        if tag.name == "break" and not tag.closing:
            if seconds := tag.break_seconds():
                self._release(ends=False)
                self._pieces.append(Break(seconds))
            else:
                self._keep(" ")
        elif tag.name in markup.BLOCKS:
            self._release()
        elif tag.name in markup.REWRITING and not tag.closing and not empty:
            self._rewriting = (tag, len(self._sentence))
        elif self._rewriting and tag.name == self._rewriting[0].name:
            opening, start = self._rewriting
            self._sentence, content, self._rewriting = self._sentence[:start], self._sentence[start:], None
            self._keep(opening.rewrite(content))
        elif tag.name == "speak":
            self._ssml = not tag.closing
        elif tag.name not in markup.INLINE:
            self._keep(" ")

    def _keep(self, text: str) -> None:
        self._sentence += text
        self._line_is_blank = self._line_is_blank and not text.strip()
        self.has_words = self.has_words or _WORD_CHARACTER.search(text) is not None

    def _release(self, ends: bool = True) -> None:
        if self._sentence:
            self._pieces.append(Words(self._sentence if self.has_words else "", ends))
        self._sentence, self.has_words, self._rewriting = "", False, None
