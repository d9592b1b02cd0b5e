"""Emoji: most only decorate, but a tick, a cross or a coloured light can be the whole answer."""

import regex

from .tables import Table

_MEANINGS = (
    dict.fromkeys("✅✔☑✓👍", "yes") | dict.fromkeys("❌✖✗✘❎🚫⛔👎", "no") | {"🟢": "green", "🔴": "red"}
)
_MARK = regex.compile(f"[{''.join(_MEANINGS)}]")
_EMOJI = regex.compile(r"[\p{Extended_Pictographic}\p{Regional_Indicator}\p{Emoji_Modifier}]")
_AFTER_LABEL = regex.compile(r"(?<=[\p{L}\p{M}\d)] ?[:=,–—→-] ?)")
# The end of the clause, or the next label of a list.
_NOTHING_MORE = regex.compile(r"[^\p{L}\d]{0,8}(?:[,;.।۔]|$)| [\p{L}\p{M} ]{1,30}:")
_NEXT_WORD = regex.compile(r" ?([\p{L}\p{M}]+)")


def without_emoji(text: str, table: Table) -> str:
    """Say the marks that stand for a value, and drop every other emoji."""
    meanings = {_MEANINGS[mark] for mark in _MARK.findall(text)}
    is_checklist = {"yes", "no"} <= meanings

    def say(found: regex.Match[str]) -> str:
        end, following = found.end(), _NEXT_WORD.match(text, found.end())
        previous = text[max(0, found.start() - 12) : found.start()].split()[-1:]
        is_value = _AFTER_LABEL.match(text, found.start()) or previous in (["is"], ["are"])
        is_predicate = following and following[1] in table.copulas and not following[1].isascii()
        if is_predicate and previous:
            return f" {table.symbols[_MEANINGS[found[0]]]} "
        if is_checklist or (is_value and _NOTHING_MORE.match(text, end)):
            return f" {table.symbols[_MEANINGS[found[0]]]}, "
        return " "

    return " ".join(_EMOJI.sub(" ", _MARK.sub(say, text)).split()).strip(" ,")
