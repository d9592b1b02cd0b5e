import subprocess
import sys

import numpy as np
import pytest
import regex

from tests.support.paths import ROOT
from tests.text.spoken import nfc, spoken
from wyoming_indic_tts.text.pronunciations.saved import Pronunciations
from wyoming_indic_tts.text.reader import SentenceReader, read_aloud
from wyoming_indic_tts.text.romanised import in_own_script, is_romanised
from wyoming_indic_tts.text.romanised.model import FORMAT_VERSION, load_model
from wyoming_indic_tts.text.romanised.table import DATA, Kind, word_table

LANGUAGES = sorted(path.stem for path in DATA.glob("*.toml"))


def said(text, language="hi", **options):
    return [(sentence.text, sentence.language) for sentence in read_aloud(text, language, **options)]


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("geyser 10 minute mein band hoga", "geyser 10 minute में बंद होगा"),
        ("Khana taiyar hai, sab log 8:30 baje neeche aa jao.", "खाना तैयार है, सब लोग 8:30 बजे नीचे आ जाओ."),
        ("Paani ki tanki 95% bhar gayi hai, motor band kar do.", "पानी की टंकी 95% भर गई है, motor बंद कर दो."),
        (
            "Dadi ji, dawai ka time ho gaya hai, 2 goli le lijiye.",
            "दादी जी, दवाई का time हो गया है, 2 गोली ले लीजिए.",
        ),
        (
            "Bijli chali gayi. Inverter par 45 minute ka backup bacha hai.",
            "बिजली चली गई. Inverter पर 45 minute का backup बचा है.",
        ),
        ("Aapke account me ₹1,250 aaye hain.", "आपके account में ₹1,250 आए हैं."),
        ("Theek hai, maine AC 24 degree par set kar diya.", "ठीक है, मैंने AC 24 degree पर set कर दिया."),
        ("AAG LAGI HAI, SAB BAHAR NIKLO", "आग लगी है, सब बाहर निकलो"),
        ("Khana Taiyar Hai", "खाना तैयार है"),
        ("Geyser chalu", "Geyser चालू"),
        ("alarm hatao", "alarm हटाओ"),
        ("Doodh ubal raha h, gas band krdo", "दूध उबल रहा है, gas बंद कर दो"),
        ("Rahul ki gunvatta Zomato se 8baje aayegi", "राहुल की गुणवत्ता Zomato से 8बजे आएगी"),
        ("sensor.pani_tanki par 5 mbar, 2 Pa, Avl Bal hai", "sensor.pani_tanki पर 5 mbar, 2 Pa, Avl Bal है"),
        ("रसोई ki light band कर दो, Ravi ghar पर है", "रसोई की light बंद कर दो, Ravi घर पर है"),
        ("Alarm set karo for the next week", "Alarm set करो for the next week"),
    ],
)
def test_hinglish_is_read_as_if_its_hindi_were_in_devanagari(typed, written):
    assert said(typed) == said(written, romanised=False)
    assert {language for _, language in said(typed)} == {"hi"}


def test_numbers_are_read_in_hindi():
    assert spoken("Bahar 32°C hai", "hi") == "बाहर बत्तीस डिग्री सेल्सियस है"


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("Main gate khula hai, use band karo", "Main gate खुला है, उसे बंद करो"),
        ("Main aa raha hoon, tum so jao", "मैं आ रहा हूँ, तुम सो जाओ"),
        ("Lift use mat karo", "Lift use मत करो"),
        ("Rock band ka concert is hafte hai", "Rock band का concert इस हफ़्ते है"),
        ("Papa ne kaha ki unki chabi kaha hai", "पापा ने कहा कि उनकी चाबी कहाँ है"),
        ("Bacche aa gaye hai, parcel le lo", "बच्चे आ गए हैं, parcel ले लो"),
        ("Door khula hai, ghar se door mat jao", "Door खुला है, घर से दूर मत जाओ"),
        ("Yoga mat par baitho to do minute ruko", "Yoga mat पर बैठो तो दो minute रुको"),
    ],
)
def test_an_ambiguous_word_follows_its_context(typed, written):
    assert in_own_script(typed, "hi", with_names=True) == nfc(written)


@pytest.mark.parametrize(
    "text",
    [
        "The band is on the main stage, so use the side door.",
        "Playing Kal Ho Na Ho by Sonu Nigam.",
        "Now playing tum hi ho, aaj ki raat, and kya mujhe pyaar hai.",
        "Next song: tujhe dekha to ye jaana sanam",
        "Kal ho na ho, by Sonu Nigam",
        "tum hi ho is playing in the kitchen",
        "Yeh Rishta Kya Kehlata Hai starts soon",
        'Tonight: "kabhi khushi kabhie gham"',
        "Dinner is gajar ka halwa and aloo ki sabzi.",
        "Dal makhani, chow mein, baingan ka bharta",
        "Turned on chhat wali tanki",
        "Opening bahar ka gate",
        "bahar ki light and upar wala fan are on",
        "bahar ki light unavailable",
        "Use chai masala",
        "Wrong key, use the 'main' key",
        "Dust 5 Ω/m high, use it",
        "Give me chai",
        "Karen called.",
        "doodh wala arrived",
        "Kiran Rao, Anil Kar, Mei Lin",
        "Namaste, the main door is open.",
        "iPhone SE battery low",
        "Price 50 kr",
    ],
)
def test_english_stays_english(text):
    assert said(text) == said(text, romanised=False)
    assert said(text)[0][1] == "en"


def test_the_examples_in_the_manual_are_true():
    manual = (ROOT / "docs" / "romanised.md").read_text(encoding="utf-8")
    rows = regex.findall(r"(?m)^\| `(.+)` \| (.+) \|$", manual)
    assert len(rows) > 3
    assert [spoken(typed, "hi") for typed, _ in rows] == [nfc(read) for _, read in rows]


def test_each_sentence_is_decided_by_itself():
    assert [language for _, language in said("Khana taiyar hai. It is 8. Aa jao.")] == ["hi", "en", "hi"]


def test_the_parts_of_a_sentence_share_the_decision():
    text = 'Khana taiyar hai <break/> 8 plates. <prosody rate="slow">5 bags</prosody> aaye hain'
    assert said(text) == [("खाना तैयार है", "hi"), ("आठ plates.", "hi"), ("पाँच bags", "hi"), ("आए हैं", "hi")]


@pytest.mark.parametrize(("voice", "romanised"), [("hi", False), ("en", True), ("mr", True), ("ta", True)])
def test_nothing_is_converted_when_off_or_with_another_voice(voice, romanised):
    assert said("Khana 8 baje hai", voice, romanised=romanised) == [("Khana eight baje hai", "en")]
    assert spoken("खाना taiyar है", voice, romanised=romanised) == "खाना taiyar है"


@pytest.mark.parametrize(
    ("voice", "text", "expected"),
    [
        ("hi", "[en]Khana 8 baje hai]", [("Khana eight baje hai", "en")]),
        ("hi", "[hi-IN]Aloo 2 packet]", [("आलू दो पैकेट", "hi")]),
        ("hi", "[hi]pet]", [("पेट", "hi")]),
        ("hi", "Kal 2 [en]main band 4] aayega.", [("कल दो main band four आएगा.", "hi")]),
        ("en", "Playing [hi]tum hi ho] at 5", [("Playing", "en"), ("तुम ही हो", "hi"), ("at five", "en")]),
        ("hi", "[mr]5 वाजले] [ta]8 manikku]", [("पाच वाजले", "mr"), ("எட்டு manikku", "ta")]),
        ("hi", "[fr]Khana hai]", [("खाना है", "hi")]),
        ("hi", "[en]खाना 2]", [("खाना दो", "hi")]),
    ],
)
def test_a_tag_forces_the_language_of_a_span(voice, text, expected):
    tagged = regex.sub(r"\[([\w-]+)\]", r'<lang xml:lang="\1">', text).replace("]", "</lang>")
    assert said(tagged, voice) == expected


def test_a_tag_works_when_guessing_is_off():
    assert said('<lang xml:lang="hi">Khana hai</lang>', romanised=False) == [("खाना है", "hi")]


def test_pronunciations_win(tmp_path):
    pronunciations = Pronunciations(tmp_path / "pronunciations.txt")
    pronunciations.save("Kamla = कमलाजी\nghar = ghar\ngeyser = गीज़र\nhai = हय\nXiaomi = sab\nपंखा = फ़ैन")
    text = "Kamla ke ghar ka geyser aur Xiaomi pankha band hai"
    assert spoken(text, "hi", pronunciations=pronunciations) == nfc("कमलाजी के ghar का गीज़र और sab फ़ैन बंद हय")


def test_a_code_is_found_behind_a_romanised_cue():
    assert read_aloud("Aapka OTP 482913 hai. Aa jao.", "hi")[0].may_be_secret


def test_a_sentence_is_released_as_early_as_without_guessing():
    text = "The door is open. Khana taiyar hai. Come"
    on, off = SentenceReader("hi"), SentenceReader("hi", romanised=False)
    assert [len(on.feed(character)) for character in text] == [len(off.feed(character)) for character in text]


def test_english_does_not_load_the_model():
    load_model.cache_clear()
    read_aloud("Hi Ravi, the main door is open, so do use the mat. Dal is ready. बत्ती बंद है।", "hi")
    assert load_model.cache_info().currsize == 0
    assert is_romanised("Khidki ka sheesha khula hai", "hi") and load_model.cache_info().currsize == 1


def test_an_endless_word_is_left_as_it_is():
    assert spoken(f"yeh {'ka' * 2000} hai", "hi") == f"यह {'ka' * 2000} है"


@pytest.mark.parametrize(("option", "expected"), [("auto", "आठ बजे आ जाओ"), ("off", "eight baje aa jao")])
def test_normalize_follows_the_option(tmp_path, option, expected):
    command = [
        sys.executable,
        "-m",
        "wyoming_indic_tts",
        "normalize",
        "--data-dir",
        tmp_path,
        "--romanised",
        option,
    ]
    assert subprocess.check_output(command, input="8 baje aa jao\n", encoding="utf-8").strip() == expected


@pytest.mark.parametrize("language", LANGUAGES)
class TestTables:
    def test_the_model_has_this_format(self, language):
        assert np.load(word_table(language).model_path)["version"] == FORMAT_VERSION

    def test_a_common_english_word_is_never_converted_without_its_context(self, language):
        table = word_table(language)
        english = load_model(table.model_path).english
        forms = {stem + ending for stem in table.stems for ending in table.endings_of(stem)} | set(
            table.entries
        )
        common = {
            form for form in forms if len(form) > 2 and english.zipf(form) >= 4.5 and table.look_up(form)
        }
        assert common and common <= table.english_too

    def test_every_rule_can_apply(self, language):
        table = word_table(language)
        kinds = {kind.value for kind in Kind} | {"<native>"}
        assert all(table.look_up(typed) for typed in table.english_too)
        for typed, rules in table.contexts.items():
            assert all(rule.conditions for rule in rules[:-1]), typed
            for rule in rules:
                assert rule.conditions.keys() <= {"after", "before", "then", "with"}, typed
                named = {
                    item
                    for wanted in rule.conditions.values()
                    for item in wanted.items
                    if item.startswith("<")
                }
                assert named <= kinds, typed
