"""Build `text/romanised/data/LANGUAGE.npz` from a lexicon of romanised words and wordfreq's lists."""

import argparse
import re
import unicodedata
from collections import Counter
from pathlib import Path

import numpy as np
import wordfreq
from alignment import align
from network import train
from numpy.typing import NDArray

from wyoming_indic_tts.text.romanised import model

RAREST_OUTPUT = 8
RAREST_ENGLISH_ZIPF = 2.0
LATIN_WORD = re.compile("[a-z]+")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language")
    parser.add_argument("lexicons", nargs="+", type=Path, help="rows of Latin word, native word and count")
    arguments = parser.parse_args()
    lexicon = read_lexicon(arguments.lexicons)
    english = {
        word: zipf
        for word, zipf in zipfs("en").items()
        if zipf >= RAREST_ENGLISH_ZIPF and LATIN_WORD.fullmatch(word)
    }
    native = {word: zipf for word, zipf in zipfs(arguments.language).items() if not word.isascii()}
    outputs, weights = train_speller(lexicon)
    weights["ngrams"] = train_letter_odds({latin for latin, _ in lexicon}, english)
    np.savez_compressed(
        Path(model.__file__).parent / "data" / f"{arguments.language}.npz",
        version=model.FORMAT_VERSION,
        outputs=outputs,
        **{name: array.astype(np.float16) for name, array in weights.items()},
        **frequency_arrays("english", english),
        **frequency_arrays("native", native),
    )


def read_lexicon(paths: list[Path]) -> Counter[tuple[str, str]]:
    lexicon: Counter[tuple[str, str]] = Counter()
    for path in paths:
        for line in unicodedata.normalize("NFC", path.read_text(encoding="utf-8-sig")).splitlines():
            latin, native, count = line.split("\t")
            if native.isascii():  # Dakshina's own files have the native word first
                latin, native = native, latin
            if LATIN_WORD.fullmatch(latin):
                lexicon[latin, native] += int(count)
    return lexicon


def zipfs(language: str) -> dict[str, float]:
    return {
        word: wordfreq.freq_to_zipf(share) for word, share in wordfreq.get_frequency_dict(language).items()
    }


def frequency_arrays(name: str, words: dict[str, float]) -> dict[str, NDArray]:
    tenths = {model.checksum(word): round(zipf * 10) for word, zipf in words.items()}
    keys = sorted(tenths)
    return {
        f"{name}_keys": np.array(keys, np.uint32),
        f"{name}_zipf": np.array([tenths[key] for key in keys], np.uint8),
    }


def train_speller(lexicon: Counter[tuple[str, str]]) -> tuple[list[str], dict[str, NDArray]]:
    aligned = align(list(lexicon))
    uses = Counter(output for word in aligned for output in word)
    numbers = {output: n for n, output in enumerate(sorted(o for o in uses if uses[o] >= RAREST_OUTPUT))}
    windows, histories, targets, counts = [], [], [], []
    for ((latin, _), count), word in zip(lexicon.items(), aligned, strict=True):
        if word and all(output in numbers for output in word):
            written = [len(numbers)] * model.OUTPUTS_BEFORE + [numbers[output] for output in word]
            windows.append(model.letter_windows(latin))
            histories += [written[start : start + model.OUTPUTS_BEFORE] for start in range(len(word))]
            targets += written[model.OUTPUTS_BEFORE :]
            counts += [count**0.5] * len(word)
    print(f"{len(targets):,} letters, {len(numbers)} outputs", flush=True)
    examples = np.concatenate(windows), np.array(histories), np.array(targets), np.array(counts, np.float32)
    return list(numbers), train(*examples, len(numbers))


def train_letter_odds(romanised: set[str], english: dict[str, float]) -> NDArray:
    """Logistic regression on runs of letters. The lexicon's English loans, and the reverse, are left out."""
    ours = sorted(word for word in romanised if english.get(word, 0) < 2.5)
    theirs = sorted(word for word, zipf in english.items() if zipf >= 2.5 and word not in romanised)
    buckets = [model.ngram_buckets(word) for word in ours + theirs]
    columns = np.concatenate(buckets)
    rows = np.repeat(np.arange(len(buckets)), [len(each) for each in buckets])
    labels = np.arange(len(buckets)) < len(ours)
    weights, squares = np.zeros(model.NGRAM_BUCKETS), np.full(model.NGRAM_BUCKETS, 1e-6)
    for _ in range(150):
        errors = 1 / (1 + np.exp(-np.bincount(rows, weights[columns]))) - labels
        gradient = np.bincount(columns, errors[rows], model.NGRAM_BUCKETS) + 3 * weights
        squares += gradient**2
        weights -= 0.2 * gradient / np.sqrt(squares)
    return weights


if __name__ == "__main__":
    main()
