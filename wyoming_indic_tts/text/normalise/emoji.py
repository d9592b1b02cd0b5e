"""Emoji: most only decorate, but a tick, a cross or a coloured light can be the whole answer."""

import regex

from ..lexicon.tables import Table
from .context import Context, has_cue

_MEANINGS = (
    dict.fromkeys("✅✔☑✓👍", "yes") | dict.fromkeys("❌✖✗✘❎🚫⛔👎", "no") | {"🟢": "green", "🔴": "red"}
)
_MEANINGS |= {"🔒": "locked", "🔓": "unlocked"}
_GESTURES = "👍👎"
_MARK = regex.compile(f"[{''.join(_MEANINGS)}]")
_EMOJI = regex.compile(r"[\p{Extended_Pictographic}\p{Regional_Indicator}\p{Emoji_Modifier}]")
_AFTER_LABEL = regex.compile(r"(?<=[\p{L}\p{M}\d)] ?[:=,–—→-] ?)")
# The end of the clause, or the next label of a list.
_NOTHING_MORE = regex.compile(r"[^\p{L}\d]{0,8}(?:[,;.।۔]|$)| [\p{L}\p{M} ]{1,30}:")
_NAME = r"[\p{L}\p{M}\u200c\u200d][\p{L}\p{M}\u200c\u200d\d'-]{0,30}"
_LABEL = rf"(?P<label>{_NAME}(?: (?:{_NAME}|\d{{1,4}})){{0,2}})"
_ITEM_END = r" ?(?:[,;.!।۔]|$)"
# Up to three words that make a whole item with the mark: "Door ❌", "Door ❌ Window ❌" or "❌ Milk".
_LABEL_BEFORE = regex.compile(
    rf"(?<=(?:^|[,;:]|\p{{So}}) ?{_LABEL} ?).(?:{_ITEM_END}| (?:{_NAME} ?){{1,3}}+{_MARK.pattern})"
)
_LABEL_AFTER = regex.compile(rf"^[❌✗✘❎] ?{_LABEL}{_ITEM_END}")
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
        meaning = _MEANINGS[found[0]]
        word = table.symbols.get(meaning) or table.states[meaning]
        if is_predicate and previous:
            return f" {word} "
        is_listed = is_checklist and meaning in table.symbols
        if is_listed or (is_value and _NOTHING_MORE.match(text, end)):
            return f" {word}, "
        return f" {word}, " if _completes_label(Context(text, found.start(), table)) else " "

    return " ".join(_EMOJI.sub(" ", _MARK.sub(say, text)).split()).strip(" ,")


def _completes_label(context: Context) -> bool:
    """Whether the mark gives the state of a short label that does not give it in words, as "Payment failed" does."""
    mark, table = context.text[context.start], context.table
    found = context.match(_LABEL_BEFORE) or context.match(_LABEL_AFTER)
    if not found or mark in _GESTURES:
        return False
    label = found["label"].lower()
    if has_cue(label, table.failure_words):
        return False
    # Without its cross, "Door locked ❌" would say the opposite.
    if _MEANINGS[mark] == "no":
        return True
    is_statement = label.endswith("ed") or has_cue(label, [*table.success_words, *table.copulas])
    return not is_statement and label.count(" ") < 2
