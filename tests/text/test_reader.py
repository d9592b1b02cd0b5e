import time

import pytest

from tests.text.spoken import spoken, texts
from wyoming_indic_tts.text.normalise.time_zone import use_time_zone
from wyoming_indic_tts.text.reader import LONGEST_PAUSE, MOST_SILENCE, Sentence, SentenceReader, read_aloud


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("hi", "डॉ. राव आए हैं।2 पार्सल हैं", ["डॉक्टर राव आए हैं।", "दो पार्सल हैं"]),
        ("hi", "ए. के. शर्मा आए. वे गए", ["ए. के. शर्मा आए.", "वे गए"]),
        ("hi", "घर 5 कि.मी. दूर है. चलो", ["घर पाँच किलोमीटर दूर है.", "चलो"]),
        ("hi", "क्या?हाँ!₹5 दो", ["क्या?", "हाँ!", "पाँच रुपए दो"]),
        ("pa", "ਇਹ ਹੈ| ਉਹ ਹੈ|", ["ਇਹ ਹੈ।", "ਉਹ ਹੈ।"]),
        ("ur", "جی۔ کیا؟ ہاں", ["جی۔", "کیا؟", "ہاں"]),
        ("ta", "திரு. மு. க. ராஜா வந்தார். 2 பேர்.", ["திரு மு. க. ராஜா வந்தார்.", "இரண்டு பேர்."]),
        ("en", "Go at 5 p.m. Then rest, e.g. here.", ["Go at five PM.", "Then rest, for example here."]),
        ("en", 'It is 2 V. "Yes." no. OK', ["It is two volts.", "Yes.", "no.", "OK"]),
        ("en", "Ask A. K. Rao. Wait... now", ["Ask A. K. Rao.", "Wait… now"]),
    ],
)
def test_sentences(language, text, expected):
    assert texts(text, language) == expected


@pytest.mark.parametrize(
    ("language", "text"),
    [("hi", "बत्ती बंद है।"), ("ta", "விளக்கு எரிகிறது."), ("en", "Done!"), ("en", "2 lights. ")],
)
def test_a_finished_sentence_is_released_at_once(language, text):
    assert len(SentenceReader(language).feed(text)) == 1


@pytest.mark.parametrize("text", ["तापमान 23.", "समय 7:", "डॉ. ", "ठीक <hap", "flat No. "])
def test_an_unfinished_tail_is_held(text):
    assert SentenceReader("hi").feed(text) == []


def test_markdown_becomes_plain_speech():
    reply = (
        "## Today\n\n- **Heat:** 25°C ☀️\n* [x] _Buy_ `milk`\n2. See [the list](https://a.b/c_(1)?d=2)\n\n"
        "| Room | Fan |\n|---|:-:|\n| Hall | on |\n---\n> Read https://www.example.com/a?b=1. 👨‍👩‍👧\n```\nok\n```"
    )
    assert texts(reply, "en") == [
        "Today",
        "Heat: twenty five degrees Celsius",
        "Buy milk",
        "two, See the list",
        "Room, Fan",
        "Hall, on",
        "Read example dot com.",
        "ok",
    ]


@pytest.mark.parametrize("text", ["", " \n", "...", "😊", "<happy>", "**", "|---|", "<break/>", "<|im_end|>"])
def test_nothing_to_say(text):
    assert read_aloud(text, "hi") == []


@pytest.mark.parametrize(
    ("language", "word"), [("mr", "दुसर्\u200dया"), ("kn", "ಪಾಸ್\u200cವರ್ಡ್"), ("ml", "അവന്\u200d")]
)
def test_joiners_survive(language, word):
    assert spoken(f"\ufeff{word} 👩\u200d🍳\u200b", language) == word


@pytest.mark.parametrize(
    ("voice", "text", "language"),
    [
        ("hi", "வணக்கம்", "ta"),
        ("mr", "नमस्कार", "mr"),
        ("ta", "नमस्ते", "hi"),
        ("as", "ভাল", "as"),
        ("hi", "ৰাতি", "as"),
        ("ks", "नमस्ते", "ks"),
        ("hi", "Outside temperature 42 °F ہے", "ur"),
        ("hi", "Kitchen light 2।", "en"),
        ("ta", "25 °C, 3 kWh, 7:30 PM, Rs. 5", "ta"),
        ("en", "२५", "en"),
        ("hi", "AQI: 150, CO2 800 ppm", "hi"),
        ("hi", "TV 2 off", "en"),
    ],
)
def test_language(voice, text, language):
    assert [sentence.language for sentence in read_aloud(text, voice)] == [language]


@pytest.mark.parametrize(
    ("text", "emotions"),
    [
        ("<happy> एक। दो।", ["happy", None]),
        ("एक <SAD> दो। तीन।", ["sad", None]),
        ("एक। दो। <happy>", [None, "happy"]),
        ("एक। दो।\n<happy>", [None, "happy"]),
        ("एक। <happy> दो।", [None, "happy"]),
        ("एक। <happy> दो। <sad> तीन। <fear>", ["happy", "sad", "fear"]),
        ("<happy> एक। <sad> दो। <fear>", ["happy", "fear"]),
        ("एक। <happy> <sad> दो।", ["happy", "sad"]),
        ("एक। <happy>\nदो।", ["happy", None]),
        ("एक।\n<happy>\nदो।", [None, "happy"]),
        ("<happy>एक। दो।</happy> तीन।", ["happy", "happy", None]),
        ("<happy>एक <break/> दो। तीन।", ["happy", "happy", None]),
        ("एक <break/> दो। <happy>", ["happy", "happy"]),
        ("एक <break/> दो <happy>। तीन।", ["happy", "happy", None]),
        ("एक। <break/> दो <happy>।", [None, "happy"]),
        ("<happy>एक <break/>। दो।", ["happy", None]),
        ("एक <excited> दो।", [None]),
    ],
)
def test_a_tag_applies_to_its_own_sentence(text, emotions):
    sentences = read_aloud(text, "hi")
    assert [sentence.emotion for sentence in sentences] == emotions
    assert not any(character.isascii() and character != " " for each in sentences for character in each.text)


def test_a_trailing_tag_amends_its_sentence_before_the_stream_ends():
    reader = SentenceReader("hi")
    assert reader.feed("जीत गए। <happy>") == [Sentence("जीत गए।", "hi", None)]
    assert reader.sentence(0).emotion == "happy"
    reader.feed(" अब")
    assert reader.sentence(0).emotion is None


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("Your OTP:\n482913", "four eight two nine one three"),
        ("Here is the code.\n\n**4821**", "four eight two one"),
        ("Your PIN is <break/> 4821 today", "four eight two one today"),
        ("Codes for the door PIN:\n- 4821\n- 5932", "five nine three two"),
        ("PIN 4821\n1250 steps", "one thousand two hundred and fifty steps"),
        ("I set the PIN. 1250 steps", "one thousand two hundred and fifty steps"),
    ],
)
def test_a_cue_reaches_the_code_that_it_introduces(text, last):
    assert texts(text, "en")[-1] == last


@pytest.fixture
def set_zone(monkeypatch):
    def set_to(zone):
        monkeypatch.setenv("TZ", zone)
        time.tzset()

    yield set_to
    monkeypatch.undo()
    time.tzset()


@pytest.mark.parametrize(
    ("zone", "text", "expected"),
    [
        (
            "IST-5:30",
            "2026-12-31 19:00:09.123456+00:00",
            "first January twenty twenty seven, twelve thirty AM",
        ),
        ("IST-5:30", "2026-05-01T01:00:00Z", "first May twenty twenty six, six thirty AM"),
        ("IST-5:30", "2026-02-30T01:00:00Z", "thirtieth February twenty twenty six, one AM UTC"),
        ("IST-5:30", "14:00:00.5+00:00", "seven thirty PM"),
        ("IST-5:30", "20:00Z", "one thirty AM"),
        ("UTC0", "14:00:00+00:00", "two PM UTC"),
        ("UTC0", "06:15:00+05:30", "six fifteen AM"),
        ("Nowhere/Unknown", "2026-05-01T01:00:00Z", "first May twenty twenty six, one AM UTC"),
        ("UTC0", "2026-05-01T01:00:00Z", "first May twenty twenty six, one AM UTC"),
        ("UTC0", "2026-05-01T01:00:00+05:30", "first May twenty twenty six, one AM"),
    ],
)
def test_a_timestamp_in_utc_is_said_in_local_time(set_zone, zone, text, expected):
    set_zone(zone)
    assert spoken(text, "en") == expected


def test_ssml():
    ssml = (
        '<?xml version="1.0"?><speak><!-- a. b --><s>Tom &amp;\n<emphasis>Jo</emphasis></s><break time="1.5s"/>'
        '<say-as interpret-as="digits">120</say-as> <sub alias="Doctor Rao">Dr. R.</sub> is '
        '<say-as interpret-as="ordinal">3</say-as>.<break time="250ms"/><break strength="weak"/></speak>'
    )
    assert read_aloud(ssml, "en", ssml=True) == [
        Sentence("Tom and Jo", "en", None),
        Sentence("one two zero Doctor Rao is third.", "en", None, 1.5),
        Sentence("", "en", None, 0.5),
    ]


def test_silence_is_bounded():
    pauses = [sentence.pause for sentence in read_aloud('<break time="999s"/>a ' * 20, "en")]
    assert (max(pauses), sum(pauses)) == (LONGEST_PAUSE, MOST_SILENCE)


def test_the_households_zone_takes_the_place_of_the_machines(set_zone):
    set_zone("UTC0")
    try:
        assert use_time_zone("Asia/Kolkata") and not use_time_zone("Nowhere/Unknown")
        assert spoken("2026-12-30T08:30:00+00:00", "en") == "thirtieth December twenty twenty six, two PM"
    finally:
        use_time_zone(None)
    assert spoken("14:00Z", "en") == "two PM UTC"
