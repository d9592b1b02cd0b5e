"""Readings that others have published. Each difference from them must be listed in `variants.toml`."""

import tomllib
from collections import Counter
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path

import pytest
import regex

from tests.support.paths import ROOT
from tests.text.spoken import nfc, rows, spoken
from wyoming_indic_tts.text.lexicon.languages import LANGUAGES
from wyoming_indic_tts.text.lexicon.tables import TABLE_LANGUAGES, load_table

VARIANTS = tomllib.loads(nfc(Path(__file__).with_name("variants.toml").read_text(encoding="utf-8")))
COVERED = [code for code in TABLE_LANGUAGES if code != "pa"]


def folded(text):
    """Without spaces, punctuation, the nukta, or the difference between the two nasal marks."""
    return regex.sub(r"[^\p{L}\p{M}]|\p{ccc=7}", "", nfc(text).lower()).replace("ँ", "ं")


@cache
def cases(shared, code):
    files = [*(shared / "data" / "numbers").glob("*.tsv"), *(shared / "data" / "normalization").glob("*.tsv")]
    return [
        (row.get("written") or row["input"], row.get("spoken") or row["expected"])
        for path in sorted(files)
        for row in rows(path)
        if row.get("language", path.stem) == code
    ]


def number_spellings(shared, code):
    """Their word for each number that is listed as spelled otherwise."""
    listed = VARIANTS[code].get("numbers", [])
    theirs = rows(shared / "data" / "numbers" / "uninum.tsv")
    return {
        int(row["input"]): folded(row["expected"])
        for row in theirs
        if row["language"] == code and int(row["input"]) in listed
    }


@cache
def outcomes(shared, code):
    """For each case, "same", "spelling" or "other"."""
    ours = load_table(code).below_hundred
    numbers = {word: folded(ours[number]) for number, word in number_spellings(shared, code).items()}
    pattern = regex.compile(r"\L<words>", words=numbers)

    def respelled(text):
        for theirs, own in VARIANTS[code].get("spellings", {}).items():
            text = text.replace(folded(theirs), folded(own))
        return pattern.sub(lambda word: numbers[word[0]], text) if numbers else text

    def outcome(written, expected):
        said, expected = folded(spoken(written, code)), folded(expected)
        return (
            "same"
            if said == expected
            else "spelling"
            if respelled(expected) in (said, respelled(said))
            else "other"
        )

    return [(nfc(written), outcome(written, expected)) for written, expected in cases(shared, code)]


@pytest.mark.parametrize("code", COVERED)
def test_every_difference_is_listed(shared, code):
    listed = {written for group in VARIANTS[code].get("readings", {}).values() for written in group}
    assert {written for written, outcome in outcomes(shared, code) if outcome == "other"} == listed


@pytest.mark.parametrize("code", COVERED)
def test_a_listed_spelling_is_that_of_the_same_number(shared, code):
    """It must be more like our word for its own number than like those for nearly all the others."""
    ours = [folded(word) for word in load_table(code).below_hundred]
    for number, theirs in number_spellings(shared, code).items():
        likeness = [SequenceMatcher(None, theirs, word).ratio() for word in ours]
        assert theirs != ours[number]
        assert sum(each > likeness[number] for each in likeness) <= 2, number


def test_the_manual_gives_the_figures(shared):
    manual = (ROOT / "docs" / "internals" / "text.md").read_text(encoding="utf-8")
    expected = []
    for code in COVERED:
        counts = Counter(outcome for _, outcome in outcomes(shared, code))
        figures = [counts.total(), counts["same"], counts["spelling"], counts["other"]]
        expected.append(f"| {LANGUAGES[code].name} | {' | '.join(map(str, figures))} |")
    assert all(line in manual for line in expected), "\n".join(expected)
