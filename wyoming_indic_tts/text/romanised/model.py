"""What `script/romanised` learns for a language: how its words are typed, and how common words are.

A small neural network writes a word letter by letter. For each Latin letter it sees the letters around it
and what it has just written, and chooses up to three characters of the language's script.
"""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

FORMAT_VERSION = 1
LETTERS_BEFORE, LETTERS_AFTER, OUTPUTS_BEFORE = 4, 5, 4
WINDOW = LETTERS_BEFORE + 1 + LETTERS_AFTER
NGRAM_BUCKETS = 1 << 16

_BEAM = 8
_BEAM_MARGIN = 7.0  # nats; no word is common enough to make up for more
_FREQUENCY_WEIGHT = 1.0


@dataclass(frozen=True)
class Spelling:
    text: str
    log_probability: float
    zipf: float
    """How common the word is: 3 is once in a million words, 6 once in a thousand, and 0 is not listed."""


class Frequencies:
    """Words as sorted checksums, which load at once and take a twentieth of a dictionary's memory."""

    def __init__(self, keys: NDArray[np.uint32], tenths: NDArray[np.uint8]) -> None:
        self._keys, self._tenths = keys, tenths

    def zipf(self, word: str) -> float:
        key = np.uint32(checksum(word))
        place = self._keys.searchsorted(key)
        return int(self._tenths[place]) / 10 if place < len(self._keys) and self._keys[place] == key else 0.0


class Model:
    def __init__(self, arrays: Mapping[str, NDArray[np.generic]]) -> None:
        self.english = Frequencies(
            arrays["english_keys"].astype(np.uint32), arrays["english_zipf"].astype(np.uint8)
        )
        self.native = Frequencies(
            arrays["native_keys"].astype(np.uint32), arrays["native_zipf"].astype(np.uint8)
        )
        self._outputs: list[str] = arrays["outputs"].tolist()
        self._weights = {
            name: array.astype(np.float32) for name, array in arrays.items() if array.dtype == np.float16
        }

    def letter_odds(self, word: str) -> float:
        """The log odds, from its runs of letters alone, that `word` is the language's and not English."""
        return float(self._weights["ngrams"][ngram_buckets(word)].sum())

    def spell(self, word: str) -> Spelling:
        """The likeliest spelling of `word`, which is of the letters a to z."""
        return max(
            self.spellings(word),
            key=lambda each: each.log_probability + _FREQUENCY_WEIGHT * each.zipf,
        )

    def spellings(self, word: str) -> list[Spelling]:
        weights = self._weights
        letters = weights["letters"][letter_windows(word)].reshape(len(word), -1)
        texts, scores = [""], np.zeros(1, np.float32)
        history = np.full((1, OUTPUTS_BEFORE), len(self._outputs))
        for from_letters in _times(letters, weights["from_letters"]) + weights["bias_1"]:
            written = weights["written"][history].reshape(len(texts), -1)
            hidden = np.maximum(from_letters + _times(written, weights["from_written"]), 0)
            hidden = np.maximum(_times(hidden, weights["hidden"]) + weights["bias_2"], 0)
            logits = _times(hidden, weights["choice"]) + weights["bias_3"]
            totals = (logits + (scores - np.log(np.exp(logits).sum(axis=1)))[:, None]).ravel()
            best = np.flatnonzero(totals > totals.max() - _BEAM_MARGIN)
            best = best[np.argsort(-totals[best])[:_BEAM]]
            rows, choices = np.divmod(best, len(self._outputs))
            texts = [
                texts[row] + self._outputs[choice]
                for row, choice in zip(rows.tolist(), choices.tolist(), strict=True)
            ]
            scores, history = totals[best], np.column_stack((history[rows, 1:], choices))
        chances: dict[str, float] = {}
        for text, score in zip(texts, scores.tolist(), strict=True):
            chances[text] = float(np.logaddexp(chances[text], score)) if text in chances else score
        return [Spelling(text, score, self.native.zipf(text)) for text, score in chances.items()]


@cache
def load_model(path: Path) -> Model:
    with np.load(path) as arrays:
        return Model(dict(arrays))


def checksum(word: str) -> int:
    return zlib.crc32(word.encode())


def letter_windows(word: str) -> NDArray[np.intp]:
    """For each letter, the numbers of the letters around it: 1 to 26, and 0 beyond the word's ends."""
    padded = [0] * LETTERS_BEFORE + [ord(letter) - ord("a") + 1 for letter in word] + [0] * LETTERS_AFTER
    return np.array([padded[start : start + WINDOW] for start in range(len(word))])


def ngram_buckets(word: str) -> list[int]:
    marked = f"^{word}$"
    runs = (marked[start : start + size] for size in (1, 2, 3, 4) for start in range(len(marked) - size + 1))
    return [checksum(run) % NGRAM_BUCKETS for run in runs]


def _times(rows: NDArray[np.float32], matrix: NDArray[np.float32]) -> NDArray[np.float32]:
    """Row by row, since a matrix product would wake BLAS's threads, which then wait behind the engine's."""
    product: NDArray[np.float32] = (rows[:, None] @ matrix)[:, 0]
    return product
