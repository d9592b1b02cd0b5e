"""Seeded prices, built from a value, a currency, a scale word and an ending, keep their value when they are said."""

import random
from fractions import Fraction

import pytest

from tests.text.amount_parser import parse_price
from tests.text.spoken import spoken
from wyoming_indic_tts.text.lexicon.tables import TABLE_LANGUAGES

# Thousand, lakh and crore as people write them, with and without endings.
SCALES = {
    "en": ("thousand k", "lakh lakhs Lac L", "crore Crores"),
    "hi": ("हज़ार", "लाख", "करोड़"),
    "mr": ("हजार हजारांचा हजारात", "लाख लाखांची लाखांना लाखाला लाखांपर्यंत", "कोटी कोटींचा कोटींवर कोटीची"),
    "ne": ("हजार हजारमा", "लाख लाखको लाखसम्म लाखभन्दा", "करोड करोडका करोडदेखि"),
    "gu": ("હજાર હજારનું", "લાખ લાખની લાખમાં લાખથી", "કરોડ કરોડનો કરોડના"),
    "pa": ("ਹਜ਼ਾਰ", "ਲੱਖ", "ਕਰੋੜ"),
    "ur": ("ہزار", "لاکھ", "کروڑ"),
    "bn": ("হাজার হাজারের", "লাখ লক্ষ লাখের লক্ষের লাখে", "কোটি কোটির কোটিতে কোটিরও"),
    "as": ("হাজাৰ হাজাৰত", "লাখ লাখৰ লাখতকৈ", "কোটি কোটিৰ কোটিলৈ"),
    "or": ("ହଜାର ହଜାରରେ", "ଲକ୍ଷ ଲକ୍ଷର ଲକ୍ଷରୁ", "କୋଟି କୋଟିର କୋଟିକୁ"),
    "ta": ("ஆயிரம் ஆயிரத்தில்", "லட்சம் இலட்சம் லட்சத்துக்கு லட்சத்தை லட்சமாக லட்சத்திற்கு", "கோடி கோடியில் கோடிக்கு கோடியாக"),
    "te": ("వేలు వేల వేలకు వేలతో", "లక్షలు లక్షల లక్షలకు లక్షల్లో లక్షలుగా", "కోట్లు కోట్ల కోట్లతో కోట్లకు కోట్లపై"),
    "kn": ("ಸಾವಿರ ಸಾವಿರಕ್ಕೆ", "ಲಕ್ಷ ಲಕ್ಷಕ್ಕೆ ಲಕ್ಷದ ಲಕ್ಷದಲ್ಲಿ ಲಕ್ಷವನ್ನು", "ಕೋಟಿ ಕೋಟಿಗೆ ಕೋಟಿಯ ಕೋಟಿಗಿಂತ"),
    "ml": ("ആയിരം ആയിരത്തിന്", "ലക്ഷം ലക്ഷത്തിന്റെ ലക്ഷത്തിൽ ലക്ഷമായി ലക്ഷവും", "കോടി കോടിയുടെ കോടിക്ക് കോടിയിലധികം"),
}
STEPS = (10**3, 10**5, 10**7)
SIGNS = {"₹": "₹", "₹ ": "₹", "Rs. ": "₹", "Rs.": "₹", "INR ": "₹", "$": "$", "USD ": "$"}


def prices(code):
    chance = random.Random(code)
    own = [
        (f" {word}", step) for words, step in zip(SCALES[code], STEPS, strict=True) for word in words.split()
    ]
    latin = [("k", 10**3), ("L", 10**5), (" lakh", 10**5), (" crore", 10**7), (" million", 10**6)]
    for _ in range(250):
        sign = chance.choice(list(SIGNS))
        if chance.random() < 0.3:
            figures = f"{chance.randint(0, 10 ** chance.randint(1, 8))}.{chance.randint(1, 99):02}"
            figures = figures if chance.random() < 0.5 else str(int(float(figures)) + 1)
            word, step = chance.choice(["", "/-"]), 1
        else:
            decimals = chance.choice(["", ".5", ".25", ".75", ".50", f".{chance.randint(1, 9999)}"])
            figures = f"{chance.choice([1, 2, chance.randint(3, 20), chance.randint(21, 99)])}{decimals}"
            word, step = chance.choice(own * 2 + latin)
        yield f"{sign}{figures}{word}", Fraction(figures) * step, SIGNS[sign]


@pytest.mark.parametrize("code", TABLE_LANGUAGES)
def test_a_price_keeps_its_value(code):
    for written, value, sign in prices(code):
        said = spoken(written, code)
        assert parse_price(said, code) == (value, sign if value >= 1 else None), (written, said)


@pytest.mark.parametrize(
    ("code", "misread"),
    [("te", "రెండు రూపాయల యాభై పైసలు లక్షల"), ("hi", "दो रुपए पचास पैसे लाख"), ("hi", "साढ़े तीन लाख रुपए")],
)
def test_the_parser_would_notice_a_misreading(code, misread):
    assert parse_price(misread, code)[0] != 250_000
