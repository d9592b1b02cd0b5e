import pytest

from wyoming_indic_tts.text.reader import read_aloud
from wyoming_indic_tts.text.secret_codes import holds_secret
from wyoming_indic_tts.text.tables import TABLE_LANGUAGES, load_table


@pytest.mark.parametrize("code", TABLE_LANGUAGES)
def test_a_number_beside_any_cue_is_a_secret(code):
    for cue in load_table(code).secret_words:
        assert holds_secret(f"{cue} 4821", code), cue
        assert holds_secret(f"482913 {cue}", code), cue
        assert holds_secret("4 8 2 1", code, lead_in=f"{cue}:"), cue


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("The Wi-Fi password is mango", "en"),
        ("वाईफ़ाई का पासवर्ड mango है", "hi"),
        ("Delhi OTP 482913", "en"),
        ("The PIN code is 482913", "en"),
        ("Your verification code: AB7K", "en"),
        ("Your OTP for the payment of Rs 500 to the shop at the corner of the main road is 2500", "en"),
        ("आपका ओटीपी चार आठ दो एक है", "hi"),
    ],
)
def test_other_secrets(text, language):
    assert holds_secret(text, language)


@pytest.mark.parametrize(
    "text",
    [
        "हेल्पलाइन 1906",
        "ट्रेन 12951 आई",
        "पिनकोड 122001",
        "postal code 600017",
        "Pune, PIN code 411001",
        "दिल्ली पिन 110001",
        "OTP किसी को न बताएँ",
        "pink 500",
    ],
)
def test_public_numbers_are_no_secrets(text):
    assert not holds_secret(text, "hi")


@pytest.mark.parametrize(
    ("text", "language", "flags"),
    [
        ("Here comes your OTP. It is 4821. Bye.", "en", [False, True, False]),
        ("Never share your OTP. Dinner is at 8.", "en", [False, False]),
        ("Use 4821 to log in.", "en", [True]),
        ("Your O.T.P. is 4821", "en", [True]),
        ("आपका ओ.टी.पी. 4821 है।", "hi", [True]),
        ("सत्यापन के लिए 482913 दर्ज करें।", "hi", [True]),
        ("तुमचा संकेतशब्द 4821 आहे.", "mr", [True]),
        ("कोडमध्ये 4821 टाका.", "mr", [True]),
        ("പിൻനമ്പർ 4821", "ml", [True]),
        ("പിൻവാതിൽ 120 മിനിറ്റായി തുറന്നിരിക്കുന്നു.", "ml", [False]),
        ("कोडरमा में 350 मिमी बारिश हुई।", "hi", [False]),
    ],
)
def test_which_sentences_have_a_code(text, language, flags):
    assert [sentence.has_code for sentence in read_aloud(text, language)] == flags
