"""Cut a sentence into phrases that a model can take, and close each one."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence

import regex

from .lexicon.languages import FULL_STOPS, LANGUAGES, script_language

_CLAUSE_END = regex.compile(rf"[,;:،؛.?!؟…—{FULL_STOPS}]\s+")
_WORD_END = regex.compile(r"\s+")
_GRAPHEME = regex.compile(r"\X")
_ENDINGS = tuple(f".?!؟{FULL_STOPS}")
_LOOSE_ENDS = " \t\r\n,;:،؛-–—…\"'“”‘’)"
# A comma is a better place to breathe than the exact middle, unless it leaves a piece this much too short.
_SHORTEST_CLAUSE = 0.4


def split_to_fit(text: str, fits: Callable[[str], bool]) -> list[str]:
    """Cut `text` into pieces of like size that each satisfy `fits`, dropping only the spaces at the cuts.

    A single code point that does not fit is returned as it is.
    """
    text = text.strip()
    if not text or fits(text):
        return [text] if text else []
    clauses, words, graphemes = (
        [match.end() for match in pattern.finditer(text)] for pattern in (_CLAUSE_END, _WORD_END, _GRAPHEME)
    )
    pieces = []
    start = 0
    while start < len(text):
        room = _longest_fit(text, start, fits)
        left = len(text) - start
        end = start + room
        if room < left:
            share = left / -(-left // room)
            shortest = int(share * _SHORTEST_CLAUSE)
            end = (
                _nearest(clauses, start + share, start + shortest, min(end, len(text) - shortest))
                or _nearest(words, start + share, start, end)
                or _nearest(graphemes, start + share, start, end)
                or end
            )
            # A shorter text can take more tokens than a longer one; the longest fit is known to be good.
            if not fits(text[start:end].strip()):
                end = start + room
        pieces.append(text[start:end].strip())
        start = end
    return [piece for piece in pieces if piece]


def close_phrase(text: str, language_code: str) -> str:
    """End `text` with a sentence mark, without which the models tend to run on."""
    text = text.rstrip(_LOOSE_ENDS)
    if text.endswith("|"):
        return text.rstrip("| ") + "।"
    if not text or text.endswith(_ENDINGS):
        return text
    language = LANGUAGES[language_code]
    written_as = LANGUAGES[script_language(text, language_code)]
    in_second_script = language_code != "en" and written_as.script not in (language.script, "Latin")
    return text + (written_as if in_second_script else language).closing_mark


def _longest_fit(text: str, start: int, fits: Callable[[str], bool]) -> int:
    """Double and then bisect, so that the cost follows the piece's length and not the text's."""
    left = len(text) - start
    good, bad = 1, 32
    while fits(text[start : start + bad].strip()):
        if bad >= left:
            return left
        good, bad = bad, bad * 2
    bad = min(bad, left)
    while bad - good > 1:
        middle = (good + bad) // 2
        if fits(text[start : start + middle].strip()):
            good = middle
        else:
            bad = middle
    return good


def _nearest(cuts: Sequence[int], ideal: float, after: int, up_to: int) -> int | None:
    allowed = cuts[bisect_right(cuts, after) : bisect_left(cuts, up_to + 1)]
    return min(allowed, key=lambda cut: abs(cut - ideal), default=None)
