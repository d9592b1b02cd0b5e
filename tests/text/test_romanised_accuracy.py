"""The figures of docs/internals/romanised.md, on text that the model and the table were not made from.

`-s` prints them.
"""

import json
from difflib import SequenceMatcher
from pathlib import Path

import pytest
import regex

from tests.support.paths import tool
from tests.text.spoken import nfc
from wyoming_indic_tts.text.normalise.cleaning import plain_text
from wyoming_indic_tts.text.romanised import in_own_script, is_romanised


def rows_of(path):
    return [line.split("\t") for line in nfc(path.read_text(encoding="utf-8")).splitlines() if line[0] != "#"]


def share(name, outcomes):
    outcomes = list(outcomes)
    print(f"\n{name}: {sum(outcomes)} of {len(outcomes)}, {sum(outcomes) / len(outcomes):.1%}")
    return sum(outcomes) / len(outcomes)


def is_converted(text):
    return is_romanised(plain_text(text), "hi")


@pytest.mark.parametrize(
    ("column", "lowest", "highest"), [(0, 0, 0.001), (1, 0.93, 1)], ids=["English", "Hinglish"]
)
def test_assistant_commands(shared, column, lowest, highest):
    seen, unseen = (
        {row[column] for row in rows_of(shared / f"data/romanised/hinglish-top.{part}.tsv")}
        for part in ("train", "validation")
    )
    # The set has spaces around the colon of a time and the apostrophe of a word.
    commands = [regex.sub(" ([:']) ", r"\1", command) for command in unseen - seen]
    assert lowest <= share("Converted", map(is_converted, commands)) <= highest


@pytest.mark.heavy
def test_home_assistants_english_replies():
    [path] = tool("home-assistant").glob("lib/*/site-packages/home_assistant_intents/data/en.json")
    responses = json.loads(path.read_text(encoding="utf-8"))["responses"]
    templates = [
        *responses["errors"].values(),
        *(each for one in responses["intents"].values() for each in one.values()),
    ]
    lines = [
        line for each in templates for line in regex.sub(r"(?s)\{%.*?%\}|\{#.*?#\}", "\n", each).splitlines()
    ]
    names = (
        "main door",
        "5",
        "Pooja Room",
        "dadi ka kamra",
        "chhat wali tanki",
        "bahar ki light",
        "Tum Hi Ho",
    )
    replies = {
        regex.sub(r"\{\{.*?\}\}", name, line).strip()
        for line in lines
        if regex.search("[a-z]{2}", regex.sub(r"\{\{.*?\}\}", "", line))
        for name in names
    }
    assert len(replies) > 200
    assert share("Converted", map(is_converted, replies)) <= 0.001


@pytest.mark.heavy
def test_dakshinas_words(shared):
    rows = rows_of(shared / "data/romanised/hi.translit.sampled.test.tsv")
    spelled = (in_own_script(typed, "hi", with_names=True, is_forced=True) == word for typed, word, _ in rows)
    assert share("Exact", spelled) >= 0.5


def test_household_sentences():
    def words(text):
        return regex.findall(r"[\p{L}\p{M}]+", nfc(text).replace("\u093c", "").replace("\u0901", "\u0902"))

    hindi, english = [], []
    for typed, written in rows_of(Path(__file__).with_name("hinglish.tsv")):
        expected = words(written)
        found = words(in_own_script(typed, "hi", with_names=True) if is_converted(typed) else typed)
        blocks = SequenceMatcher(None, expected, found).get_matching_blocks()
        right = {index for block in blocks for index in range(block.a, block.a + block.size)}
        for index, word in enumerate(expected):
            (english if word.isascii() else hindi).append(index in right)
    assert share("Hindi words right", hindi) >= 0.93
    assert share("English words left", english) >= 0.95
