"""What it costs to read Hindi that is typed in Latin letters. `python -m bench.romanised` prints the figures."""

import json
import random
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import psutil

from wyoming_indic_tts.settings import LONGEST_TEXT
from wyoming_indic_tts.text.reader import read_aloud
from wyoming_indic_tts.text.romanised.words import forget_spellings

TEN_WORD_SENTENCES = (
    "Khana taiyar hai, sab log 8:30 baje neeche aa jao.",
    "Paani ki tanki bhar gayi hai, motor band kar do.",
    "Hawa ki gunvatta kharab hai, isliye purifier chalu kar diya.",
    "Aaj Ekadashi hai, shaam ki aarti ka samay ho gaya.",
    "Rahul aur Sunita ki shaadi ki saalgirah agle somvaar hai.",
)
_SHORT_TEXTS = 10
_SYLLABLES = [consonant + vowel for consonant in "bdgjklmnprstv" for vowel in ("a", "aa", "i", "u", "e", "o")]


def added_seconds(rounds: int = 9) -> float:
    """What `--romanised auto` adds to the mean ten-word sentence whose words it has not met before."""
    return statistics.mean(
        _median_seconds([text], True, rounds) - _median_seconds([text], False, rounds)
        for text in TEN_WORD_SENTENCES
    )


def first_use() -> tuple[float, float]:
    """In a new process: the seconds that the first sentence waits, and the megabytes held after much use."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_first_use).result()


def growth(rounds: int = 3) -> float:
    """The time for a text at the limit over that for ten of a tenth the length, for the worst kind of text.

    It is 1 if time is linear, and 10 if it is quadratic.
    """
    chance = random.Random(0)
    kinds: tuple[Callable[[int], str], ...] = (
        lambda length: "yeh " + "ka" * (length // 2 - 4) + " hai",  # one endless word
        lambda length: _invented_words(chance, length),
        lambda length: ("main to is band ki use hai " * length)[:length],
    )
    return max(
        _median_seconds([text_of(LONGEST_TEXT)], True, rounds)
        / _median_seconds([text_of(LONGEST_TEXT // _SHORT_TEXTS) for _ in range(_SHORT_TEXTS)], True, rounds)
        for text_of in kinds
    )


def _invented_words(chance: random.Random, length: int) -> str:
    """One sentence in which every word needs the model."""
    words = " ".join("".join(chance.choices(_SYLLABLES, k=4)) for _ in range(length // 8))
    return f"yeh hai {words}"[:length]


def _median_seconds(texts: list[str], romanised: bool, rounds: int) -> float:
    read_aloud(TEN_WORD_SENTENCES[-1], "hi", romanised=romanised)
    times = []
    for _ in range(rounds):
        forget_spellings()
        start = time.process_time()
        for text in texts:
            read_aloud(text, "hi", romanised=romanised)
        times.append(time.process_time() - start)
    return statistics.median(times)


def _first_use() -> tuple[float, float]:
    # The number rules load with or without romanised text.
    for text in (TEN_WORD_SENTENCES[0], "खाना 8:30 बजे तैयार है।"):
        read_aloud(text, "hi", romanised=False)
    process = psutil.Process()
    before, start = process.memory_info().rss, time.process_time()
    read_aloud(TEN_WORD_SENTENCES[0], "hi")
    seconds = time.process_time() - start
    chance = random.Random(0)
    for _ in range(5):  # enough to fill the memory of spellings
        read_aloud(_invented_words(chance, LONGEST_TEXT), "hi")
    return seconds, (process.memory_info().rss - before) / 1e6


if __name__ == "__main__":
    first_seconds, megabytes = first_use()
    figures = {
        "added_seconds": added_seconds(),
        "first_seconds": first_seconds,
        "megabytes": megabytes,
        "growth": growth(),
    }
    print(json.dumps(figures, indent=2))
