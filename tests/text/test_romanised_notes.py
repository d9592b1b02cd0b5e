"""Hinglish as it is typed in a hurry: with no verb, with joined verbs, or in an everyday spelling."""

import pytest

from tests.text.spoken import nfc, spoken
from wyoming_indic_tts.text.romanised import in_own_script, is_romanised


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("Paani ki tanki full!", "पानी की टंकी full!"),
        ("Doodh ka packet gate pe.", "दूध का packet gate पे."),
        ("School bus 5 minute mein!", "School bus पाँच मिनट में!"),
        ("Dadi, dawai ka time!", "दादी, दवाई का time!"),
        ("Paani daal do aur light band karde", "पानी डाल दो और light बंद कर दे"),
        ("motor band karde", "motor बंद कर दे"),
        ("doodh garam karke rakhde", "दूध गरम करके रख दे"),
        ("gaadi me petrol dal raha hu", "गाड़ी में petrol डाल रहा हूँ"),
        ("chabi daraz men rakhi hai", "चाबी दराज़ में रखी है"),
        ("kachra bahar nikalna mat bhoolna", "कचरा बाहर निकालना मत भूलना"),
        ("maine abhi khana nae khaya hai", "मैंने अभी खाना नहीं खाया है"),
        ("Bijli ka bill due", "बिजली का bill due"),
        ("Inverter ki battery low", "Inverter की battery low"),
        ("Papa office me", "पापा office में"),
        ("Chabi table par", "चाबी table पर"),
        ("Meeting 5 baje", "Meeting पाँच बजे"),
        ("maine light band kardi, tu soja", "मैंने light बंद कर दी, तू सो जा"),
        ("khana khale aur geyser chalade", "खाना खा ले और geyser चला दे"),
    ],
)
def test_it_is_read_as_hindi(typed, read):
    assert spoken(typed, "hi") == nfc(read)


@pytest.mark.parametrize(
    ("typed", "word"),
    [
        ("gate par two men khade hain", "men"),
        ("ye shirt men ke liye hai", "men"),
        ("joote nae hain", "नए"),
        ("dal rakhi hai", "दाल"),
        ("ghar se jaldi nikalna", "निकलना"),
        ("kachra lekar bahar nikalna", "निकलना"),
        ("pipe mein hole hai", "hole"),
        ("do bande aaye hain", "बंदे"),
    ],
)
def test_the_same_spelling_keeps_its_other_meaning(typed, word):
    assert nfc(word) in in_own_script(typed, "hi", with_names=True).split()


@pytest.mark.parametrize(
    "english",
    [
        "Tank full!",
        "Paani ki tanki is full.",
        "Gajar ka halwa",
        "Order veg chow mein",
        "Beef lo mein",
        "Next period pe",
        "Finished two under par",
        "Chai for me",
        "Delivery men",
        "Call me",
        "Papa called me",
        "Dadi needs me",
        "Rahul beat par",
        "Bharat pe",
        "Vitamin k level low",
        "Ford ka ready",
        "Dosa time!",
        "Jade plant dry",
    ],
)
def test_english_stays_english(english):
    assert not is_romanised(english, "hi")
