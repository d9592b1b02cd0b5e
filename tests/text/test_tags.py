import math
import random

import pytest

from tests.text.spoken import spoken, texts
from wyoming_indic_tts.text.reader import Sentence, SentenceReader, read_aloud
from wyoming_indic_tts.text.stream.markup import without_delivery_tags
from wyoming_indic_tts.text.stream.splitter import MOST_SOUNDS


def delivered(text, language="en"):
    return [(each.sound or each.text, each.rate, each.volume) for each in read_aloud(text, language)]


@pytest.mark.parametrize(
    ("values", "rate"),
    [
        (['"80%"', "'-20%'", "0.8", '" Slow "', "“slow”", '".8x"'], 0.8),
        (['"+25%"', "+25%", '"fast"', '"125 %"'], 1.25),
        (['"default"', '"medium"', '"quick"', '""', '"0"', '"-150%"', '"nan"', '"1e9"', '"3dB"', '"-2"'], 1),
    ],
)
def test_rate(values, rate):
    for value in values:
        assert delivered(f"<prosody rate={value}>Go</prosody>") == [("Go", rate, 0)], value


@pytest.mark.parametrize(
    ("values", "volume"),
    [
        (["-6dB", "-6.0 db", "−6dB", "-6", "soft", "50%", "-50%", "0.5", "50"], -6),
        (["+6dB", "6dB", "+100%", "2"], 6),
        (["silent", "0%", "0"], -math.inf),
        (["default", "medium", "100", "noisy", "inf", "-200%"], 0),
    ],
)
def test_volume(values, volume):
    for value in values:
        [sentence] = read_aloud(f'<prosody volume="{value}">Go</prosody>', "en")
        assert sentence.volume == pytest.approx(volume, abs=0.03), value


def test_nested_prosody_combines_and_an_unclosed_one_runs_to_the_end():
    text = (
        '</prosody><prosody rate="0.5"/>One. <prosody rate="50%" volume="-3dB">Two. <prosody rate="1.5" volume="?">'
        'Three. <prosody rate="default" volume="-1dB">Four.</prosody></prosody>\nFive.'
    )
    assert delivered(text) == [
        ("One.", 1, 0),
        ("Two.", 0.5, -3),
        ("Three.", 0.75, -3),
        ("Four.", 1, -4),
        ("Five.", 0.5, -3),
    ]


def test_endless_nesting_stays_finite():
    [sentence] = read_aloud('<prosody rate="999999" volume="+999999dB">' * 200 + "Go", "en")
    assert (sentence.rate, sentence.volume) == (10, 60)


@pytest.mark.parametrize(
    "text",
    [
        "[टंकी 75% भरी है।] [मोटर बंद करो।]",
        "[Dinner is ready].",
        '"[Dinner is ready]", [she said].',
        "[Go at 5 p.m.] [Then rest.]",
        "[Go at 5 p.m.] [with Dr.] [Rao to flat No.] [5.]",
        "[- Milk\n- 2 eggs]\n[| Hall | on |]",
        "[<happy>जीत गए।] [चलो।] <sad>",
    ],
)
def test_prosody_round_whole_sentences_leaves_them_as_they_are(text):
    tagged = read_aloud(text.replace("[", '<prosody rate="slow">').replace("]", "</prosody>"), "hi")
    bare = read_aloud(text.replace("[", "").replace("]", ""), "hi")
    assert [(s.text, s.language, s.emotion, s.rate) for s in tagged] == [
        (s.text, s.language, s.emotion, 0.8) for s in bare
    ]


def test_prosody_inside_a_sentence_cuts_it():
    text = '<happy>Your OTP is <prosody rate="slow">4821</prosody>. It is <prosody volume="soft">-5</prosody> out.'
    assert delivered(text) == [
        ("Your OTP is", 1, 0),
        ("four eight two one.", 0.8, 0),
        ("It is", 1, 0),
        ("minus five", 1, -6),
        ("out.", 1, 0),
    ]
    assert [each.emotion for each in read_aloud(text, "en")] == ["happy", "happy", None, None, None]


@pytest.mark.parametrize(
    ("tag", "name"),
    [
        ("<chime/>", "chime"),
        ("<CHIME>", "chime"),
        ('<chime name="doorbell"/>', "doorbell"),
        ('<audio src="doorbell">', "doorbell"),
        ('<audio src="../a b.wav"/>', "../a b.wav"),
    ],
)
def test_a_sound_is_released_at_once(tag, name):
    released = SentenceReader("hi").feed(f'<break time="1s"/><prosody volume="soft" rate="2">{tag}कोई')
    assert released == [Sentence("", "hi", None, 1.0, volume=-6, sound=name)]


def test_the_content_of_audio_is_said_but_not_its_description():
    text = 'Listen <audio src="bell"><desc>a bell</desc>to the door</audio><audio/><audio>.'
    assert [each[0] for each in delivered(text)] == ["Listen", "bell", "to the door."]


@pytest.mark.parametrize(
    "text",
    ["<happy>* एक। दो।", "एक। * <happy>", "एक। <happy> * दो। * <sad>", "<happy>एक। * दो।</happy> * तीन।"],
)
def test_sounds_leave_the_emotions_alone(text):
    with_sounds = read_aloud(text.replace("*", "<chime/>"), "hi")
    assert [each for each in with_sounds if not each.sound] == read_aloud(text.replace("*", ""), "hi")
    assert {each.emotion for each in with_sounds if each.sound} == {None}


def test_sounds_are_bounded():
    assert [each[0] for each in delivered("<chime/>" * 99 + "Go <chime/> on")] == ["chime"] * MOST_SOUNDS + [
        "Go on"
    ]


@pytest.mark.parametrize(
    ("text", "is_urgent"),
    [
        ("<urgent>Fire now.", True),
        ("\ufeff \n<speak><prosody rate='fast'><sad> <URGENT/>Fire now.", True),
        ("<think>Is it?</think><chime/><urgent>Fire now.</urgent>", True),
        ("Fire <urgent> now.", False),
        ("</urgent>Fire now.", False),
    ],
)
def test_urgent(text, is_urgent):
    reader = SentenceReader("en")
    for character in text:
        reader.feed(character)
    assert reader.is_urgent == is_urgent
    assert spoken(text, "en").strip() == "Fire now."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<Ravi> दरवाज़े पर है", ["Ravi दरवाज़े पर है"]),
        ("सेंसर <kitchen> बंद है", ["सेंसर kitchen बंद है"]),
        ("<Mark> और < Asha > और <Ravi Kumar> आए", ["Mark और Asha और Ravi Kumar आए"]),
        ("<note>दूध</note> <mark>लाओ</mark> <x y='1'><z/><amazon:effect><ul><laugh><eos>", ["दूध लाओ"]),
    ],
)
def test_what_is_said_of_other_brackets(text, expected):
    assert texts(text, "hi") == expected


def test_a_message_without_its_delivery_tags():
    text = '<urgent> <chime/><PROSODY rate="70%"><happy>Go <audio src="a"/> on</prosody>. <break/><chimes>'
    assert without_delivery_tags(text) == "<happy>Go on. <break/><chimes>"


FRAGMENTS = [
    *("<prosody rate='slow'>", "<prosody volume='loud'>", "</prosody>", "<lang xml:lang='hi'>", "</lang>"),
    *("<lang xml:lang='en'>", "<chime/>", "<urgent>", "<think>", "</think>", "</think>", "<Ravi>", "</Ravi>"),
    *("<voice name='ta-x'>", "</voice>", "<tool_call>", "</tool_call>", "```", "```py\n", "{\n"),
    *(
        "<sub alias='x'>",
        "</sub>",
        "<break/>",
        "<happy>",
        "<pros",
        "<",
        "\n",
        " ",
        " ",
        ".",
        ".",
        "।",
        ",",
        "!",
    ),
    *("No.", "5 p.m.", "Then", "है", "घर.", "5", "OTP", "4821", "band karo", "hai", "😊"),
]


def test_chunking_changes_nothing():
    def read(chunks):
        reader = SentenceReader("hi")
        released = [sentence for chunk in chunks for sentence in reader.feed(chunk)] + reader.finish()
        return released, reader.sentences, reader.is_urgent

    chance = random.Random(0)
    for _ in range(250):
        text = "".join(chance.choices(FRAGMENTS, k=chance.randint(1, 14)))
        assert read(text) == read([text]), text
