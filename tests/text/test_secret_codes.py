import random

import pytest

from wyoming_indic_tts.text.lexicon.tables import TABLE_LANGUAGES, load_table
from wyoming_indic_tts.text.reader import SentenceReader, hide_secrets, read_aloud


def read(text, language="hi"):
    reader = SentenceReader(language)
    reader.feed(text)
    reader.finish()
    return reader


SECRETS = [
    ("Use 917364 to complete your payment. Never share this OTP.", "917364", True),
    ("खाता XX4521 के लिए ओटीपी आया है। 384727 डालें।", "384727", True),
    ("Ghar ka wifi password mango tree hai.", "mango", True),
    ("तिजोरी का गुप्त नंबर 7351 है।", "7351", True),
    ("உங்கள் ஏடிஎம் பின் 4823.", "4823", True),
    ("The Wi-Fi password is mango", "mango", True),
    ("वाईफ़ाई का पासवर्ड mango है", "mango", True),
    ("वाईफ़ाई का पासवर्ड आम का पेड़ है", "आम", False),
    ("mango is the password for flat 1204", "mango", True),
    ("The gate code is mango, flat 12", "mango", False),
    ("Your verification code: AB7K", "AB7K", True),
    ("आपका ओ.टी.पी. ४८२१ है।", "4821", True),
    ("आपका ओटीपी चार आठ दो एक है", "आठ", True),
    ("Your PIN is <say-as interpret-as='digits'>4821</say-as>", "8", True),
    ("<prosody rate='slow'>4821</prosody> is your PIN", "4821", True),
    ("പിൻനമ്പർ 4821", "4821", True),
    ("Tell the driver 4821.", "4821", False),
    ("Tell the driver 48 21.", "48", False),
    ("Tell him 4 <break/> 8 <break/> 2 <break/> 1", "8", False),
    ("Tell him 4. 8. 2. 1.", "8", False),
    ("Tell him four eight two one", "eight", False),
    ("Type X7K9 at the door", "X7K9", False),
    ("Type Mango@123 there", "Mango", False),
    ("G-482913 is yours", "482913", False),
    ("Use 482913 second", "482913", False),
    ("The network is Home and the key is blue peacock.", "peacock", False),
    ("Sign in with admin and sunflower.", "sunflower", False),
    ("Recovery phrase starts with river candle.", "candle", False),
    ("सूटकेस का लॉक नंबर 407 है।", "407", False),
    ("Type 4,8,2,1", "8", False),
    ("<think>They want the password.</think>It is mango.", "mango", False),
]


@pytest.mark.parametrize(("text", "secret", "is_certain"), SECRETS)
def test_a_secret_is_marked_and_hidden(text, secret, is_certain):
    reader = read(text)
    assert reader.may_be_secret
    assert all(sentence.may_be_secret for sentence in reader.sentences)
    assert reader.has_certain_secret == is_certain
    assert secret not in hide_secrets(text, "hi")


@pytest.mark.parametrize(
    "text",
    [
        "बिल ₹1250 है, और टंकी में 1500 लीटर पानी है।",
        "Rs1250.50 paid on 25/12/2026 at 10:30, 1200W, 2700K, 1,25,000, 1013.25, 20-25°C",
        "सन् 1947 में, 2026-12-25T19:30:00+05:30, 1h30m, 10am, 25th, SpO2, PM10 85",
        "Bijli ka bill 1250 rupaye hai",
        "खाते में 184527 रुपये हैं, रीडिंग 123456 यूनिट",
        "You walked 8421 steps",
        "<break time='1500ms'/>गुप्ता जी आए हैं।",
        "പിൻവാതിൽ 120 മിനിറ്റായി തുറന്നിരിക്കുന്നു.",
        "कोडरमा में 350 मिमी बारिश हुई।",
        "pink 500",
    ],
)
def test_ordinary_amounts_are_no_secrets(text):
    assert not read(text).may_be_secret
    assert hide_secrets(text, "hi") == text


@pytest.mark.parametrize(
    "text",
    [
        "Washing machine shows code E21",
        "Error code 5003 on the inverter",
        "OTP किसी को न बताएँ",
        "Never share your OTP. Call 18002586161 for help.",
        "Your password was changed.",
        "The password is wrong.",
        "Wifi ka password badal gaya hai",
        "ट्रेन 12951 आई",
        "पिनकोड 122001",
        "postal code 600017",
        "Pune, PIN code 411001",
    ],
)
def test_a_false_alarm_is_no_certain_secret(text):
    reader = read(text)
    assert reader.may_be_secret and not reader.has_certain_secret


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("Hello. Tell him 4821. Bye.", [False, True, False]),
        ("Hello. Mango. That is the password.", [True] * 3),
    ],
)
def test_figures_mark_their_sentence_and_a_word_marks_the_message(text, flags):
    assert [sentence.may_be_secret for sentence in read_aloud(text, "en")] == flags


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("<chime/>Your OTP for ₹ is 48 29 13. Bye.", "Your OTP for ₹ is •••. Bye."),
        ("Pay ₹1250 and tell him 4821.", "Pay ₹1250 and tell him •••."),
        ("Ghar ka wifi password mango tree hai.", "••• password •••"),
        ("Open https://example.com/a?t=81726354 now", "Open example.com now"),
    ],
)
def test_what_is_shown(text, shown):
    assert hide_secrets(text, "en") == shown


@pytest.mark.parametrize("code", TABLE_LANGUAGES)
def test_any_languages_word_for_a_secret_counts_in_any_voice(code):
    for cue in load_table(code).secret_words:
        if cue.isascii() == (code == "en"):
            assert read(f"{cue} 4821", "ta").has_certain_secret, cue


@pytest.mark.parametrize("code", TABLE_LANGUAGES)
def test_a_code_is_found_anywhere_among_ordinary_words(code):
    chance, table = random.Random(code), load_table(code)
    words = [
        *table.weekdays[:5],
        *table.places[-5:],
        *table.success_words[-5:],
        *table.bank_words[-5:],
        ".",
        ",",
    ]
    for _ in range(15):
        secret = chance.choice([str(chance.randrange(2200, 10**8)), f"K{chance.randrange(10, 999)}x7"])
        message = chance.choices(words, k=6)
        message.insert(chance.randrange(7), secret)
        text = " ".join(message)
        assert read(text, code).may_be_secret, text
        assert secret not in hide_secrets(text, code), text
