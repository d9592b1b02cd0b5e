import pytest

from tests.piper.inventories import COUNTS
from wyoming_indic_tts.engines.piper.phonemes import Inventory

KITCHEN_LIGHT = [*"kˈɪtʃɪn lˈ", "aɪ", "t"]


@pytest.mark.parametrize(
    ("language", "phonemes", "expected"),
    [
        ("ta", KITCHEN_LIGHT, "kˈitʃin lˈaɪt"),
        ("kn", KITCHEN_LIGHT, "kˈicin lˈaɪt"),
        ("gu", KITCHEN_LIGHT, "kˈɪtʃɪn lˈaɪt"),
        ("gu", "fɹˈɪdʒ", "pʰɾˈɪɟ"),
        ("ta", "wˈɪndəʊ", "vˈindoː"),
        ("kn", ["ɡ", "ˈ", "eɪ", "t"], "ɡˈeːt"),
        ("ta", "bˈɑːθɹuːm", "bˈaːtɹuːm"),
    ],
)
def test_an_unknown_phoneme_becomes_the_nearest_known_one(language, phonemes, expected):
    assert "".join(Inventory(COUNTS[language]).nearest(phonemes)) == expected


@pytest.mark.parametrize("counts", COUNTS.values(), ids=COUNTS)
def test_known_phonemes_and_punctuation_stay_as_they_are(counts):
    known = [phoneme for phoneme, count in counts.items() if count > 100]
    phonemes = [each for first in known for second in (*known, ",", "?") for each in (first, second, " ")]
    phonemes = [each for each in phonemes if each != "ː"]
    assert Inventory(counts).nearest(phonemes) == phonemes


def test_a_voice_that_does_not_say_what_it_heard_gets_every_phoneme():
    assert Inventory({}).nearest(KITCHEN_LIGHT) == KITCHEN_LIGHT
