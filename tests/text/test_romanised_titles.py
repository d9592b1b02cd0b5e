import pytest

from wyoming_indic_tts.text.romanised import in_own_script, is_romanised


@pytest.mark.parametrize(
    "english",
    [
        "Aaj Tak is on channel 509.",
        "Paused Zindagi Na Milegi Dobara.",
        "Skipped Kuch Kuch Hota Hai.",
        "Loading Jaane Bhi Do Yaaro.",
        "Lullaby: Chanda Hai Tu.",
    ],
)
def test_a_title_does_not_make_a_sentence_hindi(english):
    assert not is_romanised(english, "hi")


@pytest.mark.parametrize(
    "hinglish", ["Loading ho rahi hai", "Washing Machine Band Kar Do", "Aarti ka samay ho gaya"]
)
def test_the_same_words_in_hindi_grammar_do(hinglish):
    assert is_romanised(hinglish, "hi")


@pytest.mark.parametrize(
    ("typed", "word"),
    [("kapde sukh rahe hain", "सूख"), ("kapde dhul gaye", "धुल"), ("bas aata goondh lo", "आटा")],
)
def test_what_follows_tells_like_spellings_apart(typed, word):
    assert word in in_own_script(typed, "hi", with_names=True)
