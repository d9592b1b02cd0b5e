import pytest

from tests.text.spoken import texts
from wyoming_indic_tts.text.reader import SentenceReader
from wyoming_indic_tts.text.stream.asides import AsideFilter


def streamed(text):
    reader = SentenceReader("en")
    for character in text:
        reader.feed(character)
    reader.finish()
    return reader


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("<think>The user wants the fan off.</think>Done.", ["Done."]),
        (" <happy>\n<thinking>\nIs 2 < 3? <chime/>\n</thinking >\n<think>More.</think>\nDone.", ["Done."]),
        ("<Reasoning> class starts at 5.", ["Reasoning class starts at five."]),
        ("I <think> so. Go.", ["I so.", "Go."]),
        ("<Ravi> <think> so", ["Ravi so"]),
        ("<urgent><think>Gas? Gas is leaking!", ["Gas?", "Gas is leaking!"]),
        ("<think><urgent>Gas is leaking!", ["Gas is leaking!"]),
        ("<urgent><think>Gas is leaking!</think>", ["Gas is leaking!"]),
        ("<urgent><think>Is it?</think>Gas!", ["Gas!"]),
        ('One.<tool_call>{"name": "a. b"}</tool_call>Two.', ["One.", "Two."]),
        ('<function=turn_on>{"a": 1}</function>Done.', ["Done."]),
        ("Try this:\n```yaml\nalias: x\n```\nThen reload.", ["Try this:", "Then reload."]),
        ("Try:\n```\nprint(x)\n```", ["Try:"]),
        ("Your OTP:\n```\n4821\n```", ["Your OTP:", "four eight two one"]),
        ("```text\nDinner is ready.", ["Dinner is ready."]),
    ],
)
def test_what_is_said(text, said):
    assert texts(text, "en") == said
    assert [sentence.text for sentence in streamed(text).sentences] == said


def test_what_precedes_a_lone_closing_tag_in_a_whole_message_is_reasoning():
    assert texts("The user wants the fan off.\n</think>\nDone.", "en") == ["Done."]
    assert texts("<chime/>Hm.</think>Done.", "en") == ["", "Done."]
    assert texts("I <think>so</think> too", "en") == ["I so too"]


@pytest.mark.parametrize(
    ("text", "had_words"),
    [
        ("<think>Gas is leaking!", True),
        ('<tool_call>{"a": 1}', True),
        ("*smiles*", True),
        ("<think>\n</think><happy> 😊 &nbsp; ...", False),
    ],
)
def test_words_that_yield_no_speech_are_noticed(text, had_words):
    reader = streamed(text)
    assert (reader.sentences, reader.had_words) == ([], had_words)


def test_reasoning_is_counted_apart_from_the_text():
    lengths = AsideFilter()
    lengths.feed("<think>" + "x" * 500)
    assert (lengths.kept, lengths.dropped) == (0, 507)
    lengths.feed("</think>Done.")
    assert (lengths.kept, lengths.dropped) == (5, 515)
