from dataclasses import fields

import pytest
import regex
from indic_numtowords import num2words

from tests.text.spoken import nfc
from wyoming_indic_tts.text.lexicon.languages import LANGUAGES
from wyoming_indic_tts.text.lexicon.numbers import cardinal
from wyoming_indic_tts.text.lexicon.tables import TABLE_LANGUAGES, Cues, load_table, read_data


@pytest.mark.parametrize("code", TABLE_LANGUAGES)
def test_numbers_to_a_lakh_have_distinct_readings_in_one_script(code):
    table = load_table(code)
    readings = [cardinal(number, table) for number in range(100_001)]
    assert len({reading.replace(" ", "") for reading in readings}) == len(readings)
    words = " ".join({word for reading in readings for word in reading.split(" ")})
    assert regex.fullmatch(rf"[[\p{{{LANGUAGES[code].script}}}--\d] ]+", words, regex.V1)
    assert words == nfc(words)


@pytest.mark.parametrize("code", TABLE_LANGUAGES)
def test_table_is_complete(code):
    table = load_table(code)
    assert (len(table.below_hundred), len(table.hundreds), len(table.months)) == (100, 9, 12)
    assert len(table.letters) == (0 if code == "en" else 26)
    assert (len(table.weekdays), len(table.compass)) == (7, 4)
    assert (len(table.english_digits), len(table.decades)) == ((0, 0) if code == "en" else (10, 8))
    for key in ("symbols", "states", "teams"):
        assert getattr(table, key).keys() == read_data("en")[key].keys()
    assert all(read_data(code)[cue.name] for cue in fields(Cues))
    assert "0" in table.periods


@pytest.mark.parametrize("code", [code for code in TABLE_LANGUAGES if code != "en"])
def test_table_has_no_letter_of_another_script(code):
    text = " ".join(str(value) for value in read_data(code).values())
    foreign = rf"[[\p{{L}}\p{{M}}]--[\p{{scx={LANGUAGES[code].script}}}\p{{Latin}}]]"
    assert not regex.findall(foreign, text, regex.V1)


@pytest.mark.parametrize("code", TABLE_LANGUAGES)
def test_no_word_stands_for_another_number_in_indic_numtowords(code):
    """Many of the library's spellings differ from ours, but a word in the wrong place would show."""
    theirs = [nfc(num2words(number, lang=code)).strip() for number in range(100)]
    shared = {number: word for number, word in enumerate(load_table(code).below_hundred) if word in theirs}
    assert len(shared) >= 20
    assert shared == {number: theirs[number] for number in shared}
