"""Take out of a stream what an LLM wrote for itself or for a program: reasoning, tool calls and fenced code."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import regex

from . import markup

LONGEST_ASIDES = 100_000
"""Characters in one message. They do not count towards the limit on its text."""

_REASONING_NAME = f"(?:{'|'.join(sorted(markup.REASONING))})"
_REASONING = regex.compile(rf"<({_REASONING_NAME})>")
_END_OF_REASONING = regex.compile(rf"</{_REASONING_NAME}\s{{0,8}}>")
_ANY_REASONING_TAG = regex.compile(rf"(?i)</?{_REASONING_NAME}\b")
_TOOL = "(?:tool_calls?|tool_use|tool_response|tool_result|function_calls?)"
_TOOL_CALL = regex.compile(rf"<{_TOOL}>|<function=[\w.-]{{1,80}}>")
_END_OF_TOOL_CALL = regex.compile(rf"</{_TOOL}>")
_END_OF_FUNCTION = regex.compile("</function>")
_FENCE = regex.compile(r"(?:```|~~~)[`~]{0,3}+ ?(?P<language>[A-Za-z][\w+#-]{0,20}+)?[ \t\r]{0,8}+\n")
_END_OF_FENCE = regex.compile(r"```|~~~")
_PROSE_FENCES = (None, "text", "txt", "plain", "plaintext", "markdown", "md", "math", "latex", "ssml", "xml")
_LOOKS_LIKE_CODE = regex.compile(r'(?m)^[ \t]*+[{}$#]\s|[{;]\r?$|[a-z_]{2}\([\w"\')]|":')
_BLANK = regex.compile(r"[\s\p{Cf}]*+")
_MAY_OPEN = regex.compile("[<`~]")
_LONGEST_END = 24


@dataclass(frozen=True)
class Aside:
    text: str
    kind: Literal["reasoning", "tool call", "code", "fenced"]
    """The last is code only if it looks like it: an LLM also fences a sum, or an OTP to be copied."""


class AsideFilter:
    """Parts one message into text to be read and asides. Chunking changes only where the text is cut."""

    def __init__(self) -> None:
        self.kept = 0
        """Characters that have been passed on to be read."""
        self._received = 0
        self._unread = ""
        self._has_begun = False
        self._open: tuple[Aside, regex.Pattern[str]] | None = None
        self._held: list[str] = []
        self._parts: list[str | Aside] = []

    @property
    def dropped(self) -> int:
        """Characters of asides, an unfinished one included."""
        return self._received - self.kept

    def feed(self, chunk: str, final: bool = False) -> list[str | Aside]:
        self._received += len(chunk)
        text, position = self._unread + chunk, 0
        while position < len(text) or (final and self._open):
            step: Callable[[str, int, bool], int | None] = self._inside if self._open else self._outside
            if (after := step(text, position, final)) is None:
                break
            position = after
        self._unread = text[position:]
        parts, self._parts = self._parts, []
        return parts

    def _outside(self, text: str, position: int, final: bool) -> int | None:
        found = _MAY_OPEN.search(text, position)
        if not found or found.start() > position:
            end = found.start() if found else len(text)
            self._has_begun |= not _BLANK.fullmatch(text, position, end)
            return self._keep(text, position, end)
        openings = [_TOOL_CALL, _FENCE] if self._has_begun else [_REASONING, _TOOL_CALL, _FENCE, markup.TAG]
        limit = position + markup.LONGEST_TAG
        for pattern in openings:
            found = pattern.match(text, position, limit, partial=not final and len(text) < limit)
            if found and found.partial:
                return None
            if found and pattern is markup.TAG:
                self._has_begun = bool(markup.Tag.of(found).word)
                return self._keep(text, position, found.end())
            if found:
                self._open = _opened_by(found)
                return found.end()
        self._has_begun = True
        return self._keep(text, position, position + 1)

    def _inside(self, text: str, position: int, final: bool) -> int | None:
        assert self._open is not None
        aside, ending = self._open
        end = ending.search(text, position)
        if not end and not final:
            safe = len(text) - _LONGEST_END
            self._held.append(text[position : max(safe, position)])
            return safe if safe > position else None
        content = "".join([*self._held, text[position : end.start() if end else None]])
        self._open, self._held = None, []
        if aside.kind == "fenced" and not _LOOKS_LIKE_CODE.search(content):
            self._has_begun = True
            self._keep(f"\n{content}\n", 0, len(content) + 2)
        else:
            self._parts.append(Aside(content, aside.kind))
        return end.end() if end else len(text)

    def _keep(self, text: str, start: int, end: int) -> int:
        self._parts.append(text[start:end])
        self.kept += end - start
        return end


def _opened_by(found: regex.Match[str]) -> tuple[Aside, regex.Pattern[str]]:
    if found.re is _REASONING:
        return Aside("", "reasoning"), _END_OF_REASONING
    if found.re is _TOOL_CALL:
        return Aside("", "tool call"), _END_OF_FUNCTION if "=" in found[0] else _END_OF_TOOL_CALL
    is_prose = (found["language"] and found["language"].lower()) in _PROSE_FENCES
    return Aside("", "fenced" if is_prose else "code"), _END_OF_FENCE


def with_reasoning_opened(message: str) -> str:
    """A whole message, with the `<think>` that a chat template kept back if it has only the `</think>`."""
    first = _ANY_REASONING_TAG.search(message)
    if not first or not _END_OF_REASONING.match(message, first.start()):
        return message
    start = 0
    while blank := _BLANK.match(message, start):
        tag = markup.TAG.match(message, blank.end(), first.start())
        if not tag or markup.Tag.of(tag).word:
            break
        start = tag.end()
    return f"{message[:start]}<think>{message[start:]}"
