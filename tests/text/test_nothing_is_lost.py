"""Seeded sentences of numbers among the very words that the rules look at, and may be tempted to swallow."""

import random

import pytest
import regex

from tests.text.spoken import spoken
from wyoming_indic_tts.text.tables import TABLE_LANGUAGES, load_table

FIGURES = """1|25|482913|0471|1947|-3.5|1/2|20-25|5.45|7:30|6:00|19:05|7:30 PM|00:05:30|25/12|25/12/2026|₹500|₹99.50|45%
22°C|3 kWh|9876543210|2026-12-25T19:30:00+05:30""".replace("\n", "|").split("|")


def cue_words(table):
    nearby = table.labels + table.code_words + table.phone_words + table.date_words + table.duration_words
    grammar = table.postpositions + table.not_nouns + table.no_ending_before
    times = table.before_year + table.after_year + table.months + table.period_words
    # An ending joins its number, a clock word merges with its time, and the rest change their script.
    merged = {*table.loose_endings, *table.bound_postpositions, *table.clock_words}
    return sorted(
        {*nearby, *grammar, *times, *table.periods.values()} - merged - {"otp", *table.states, "AM", "PM"}
    )


@pytest.mark.parametrize("code", TABLE_LANGUAGES)
def test_every_written_word_is_said_in_order(code):
    chance, words = random.Random(code), cue_words(load_table(code))
    for word in words:
        for figures in ("7:30", chance.choice(FIGURES)):
            written = [chance.choice(words), word, chance.choice(words)]
            text = f"{written[0]} {figures} {written[1]} {written[2]}"
            said = iter(regex.split("[ ,]+", spoken(text, code, romanised=False)))
            # A postposition may join the word before it.
            for wanted in " ".join(written).split():
                assert any(each.endswith(wanted) for each in said), (wanted, text)


@pytest.mark.parametrize("code", TABLE_LANGUAGES)
def test_every_sign_is_heard(code):
    signs = ["", "-", "+", "±", "~", "<", ">", "≤", "≥", "≠", "√", "^", "< -", "> -", "^-"]
    assert len({spoken(f"2 {sign}5", code) for sign in signs}) == len(signs)
