import pytest

from wyoming_indic_tts.text.reader import read_aloud


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            'सुनो। <voice name="hi-mio-Dadi">दवा लो।</voice> ठीक?',
            [("सुनो।", "hi", None), ("दवा लो।", "hi", "hi-mio-Dadi"), ("ठीक?", "hi", None)],
        ),
        ('<voice name="mr-mio-aaji">5 वाजले', [("पाच वाजले", "mr", "mr-mio-aaji")]),
        (
            '<voice name="en_US-lessac-medium">5</voice> बजे',
            [("five", "en", "en_US-lessac-medium"), ("बजे", "hi", None)],
        ),
        ('<voice name="dadi">வணக்கம். 5', [("வணக்கம்.", "ta", "dadi"), ("पाँच", "hi", "dadi")]),
        ('<voice name="ta-x">Hello there</voice>', [("Hello there", "en", "ta-x")]),
        ('<voice name="ta-x"><lang xml:lang="hi">5', [("पाँच", "hi", "ta-x")]),
        (
            '<voice name="a">एक <voice name="b">दो</voice> <voice gender="male">तीन',
            [("एक", "hi", "a"), ("दो", "hi", "b"), ("तीन", "hi", "a")],
        ),
    ],
)
def test_a_span_has_its_voice_and_that_voices_language(text, expected):
    assert [(each.text, each.language, each.voice) for each in read_aloud(text, "hi")] == expected
