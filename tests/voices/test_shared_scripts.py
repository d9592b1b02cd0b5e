import pytest

from wyoming_indic_tts.text.lexicon.shared_scripts import likely_language


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("टाकी 75% भरली आहे.", "mr"),
        ("<chime/> दार उघडले.", "mr"),
        ("आजीच्या औषधाची वेळ झाली", "mr"),
        ("ट्याङ्की 75% भरिएको छ।", "ne"),
        ("ढोका खुला छ", "ne"),
        ("कृपया बत्ती बन्द गर्नुहोस्।", "ne"),
        ("পানী শেষ হৈছে।", "as"),
    ],
)
@pytest.mark.parametrize("usual", ["hi", "en", "ta"])
def test_a_language_is_known_by_its_letters_and_commonest_words(text, language, usual):
    assert likely_language(text, usual) == language


@pytest.mark.parametrize(
    "text",
    [
        "टंकी 75% भर गई है।",
        "मोटर बंद",
        "छ बजे उठना",
        "बाळासाहेब आए हैं।",
        "दूध वाला सुबह आता है",
        "कराची",
        "चाची की मलाई",
        "জল শেষ হয়েছে।",
        "The tank is full.",
        "",
    ],
)
def test_in_doubt_the_usual_language_stays(text):
    assert likely_language(text, "hi") == "hi"


@pytest.mark.parametrize("usual", ["mr", "ne", "kok", "sa"])
def test_a_default_voice_of_the_same_script_has_said_which_language_it_is(usual):
    texts = ("टंकी भर गई है।", "टाकी भरली आहे.", "ढोका खुला छ।")
    assert {likely_language(text, usual) for text in texts} == {usual}
