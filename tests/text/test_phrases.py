import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wyoming_indic_tts.errors import RequestError
from wyoming_indic_tts.text.lexicon.languages import find_language, script_language
from wyoming_indic_tts.text.phrases import close_phrase, split_to_fit


@pytest.mark.parametrize(
    ("text", "limit", "pieces"),
    [
        ("", 5, []),
        ("one two, three four five six", 20, ["one two,", "three four five six"]),
        ("aa bb cc dd ee ff", 14, ["aa bb cc", "dd ee ff"]),
        ("So, aaa bbb ccc ddd eee", 21, ["So, aaa bbb", "ccc ddd eee"]),
        ("किकीकुकू", 5, ["किकी", "कुकू"]),
        ("कि", 1, ["क", "ि"]),
    ],
)
def test_where_it_cuts(text, limit, pieces):
    assert split_to_fit(text, lambda piece: len(piece) <= limit) == pieces


@settings(derandomize=True, database=None, deadline=None)
@given(st.text("ab कि्, .", max_size=200), st.integers(3, 60))
def test_every_piece_fits_and_nothing_is_dropped(text, limit):
    pieces = split_to_fit(text, lambda piece: len(piece.encode()) <= limit)
    assert all(0 < len(piece.encode()) <= limit for piece in pieces)
    assert "".join(pieces).replace(" ", "") == text.replace(" ", "")


def test_measuring_grows_with_the_text_and_not_its_square():
    measured = []
    split_to_fit("word " * 2000, lambda piece: measured.append(len(piece)) or len(piece) <= 50)
    assert sum(measured) < 15 * 10_000


@pytest.mark.parametrize(
    ("text", "language", "closed"),
    [
        ("ठीक है", "hi", "ठीक है।"),
        ("ठीक है, ", "hi", "ठीक है।"),
        ("ठीक है |", "hi", "ठीक है।"),
        ("ठीक है?", "hi", "ठीक है?"),
        ("ठीक है.", "hi", "ठीक है."),
        ("ठीक आहे:", "mr", "ठीक आहे."),
        ("جی،", "ur", "جی۔"),
        ("ভাল", "mni", "ভাল।"),
        ("Ask राव", "en", "Ask राव."),
    ],
)
def test_close_phrase(text, language, closed):
    assert close_phrase(text, language) == closed


def test_find_language():
    assert {find_language(tag).code for tag in ("hi", "hi-IN", " HI_in ")} == {"hi"}
    with pytest.raises(RequestError, match=r"'fr'.*as, bn"):
        find_language("fr")


@pytest.mark.parametrize(
    ("text", "language", "main"),
    [("अछि", "mai", "hi"), ("ᱥᱟ", "sat", "sat"), ("OK", "ta", "en"), ("5", "sd", "ur")],
)
def test_script_language(text, language, main):
    assert script_language(text, language) == main
