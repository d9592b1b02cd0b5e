"""What the model is given to read."""

import unicodedata

import numpy as np
import pytest

from tests.indic_mio.support import HINDI, prompt_reader, say, spied, table, words
from wyoming_indic_tts.text.reader import read_aloud


@pytest.fixture(scope="module")
def read(mio_dir):
    return prompt_reader(mio_dir)


@pytest.fixture
def given(engine, read):
    def given(*arguments, **fields):
        watched = spied(engine)
        say(watched, *arguments, **fields)
        return [read(prompt) for prompt in watched.model.prompts]

    return given


def test_a_phrase_ends_with_its_mark_and_then_its_tag(given):
    assert given("दरवाज़ा खुला है", emotion="sad") == ["दरवाज़ा खुला है। <sad>"]
    assert given("வணக்கம்", "ta") == ["வணக்கம்."]
    assert given("Is it open?", "en", emotion="whisper") == ["Is it open? <whisper>"]


def test_an_emotion_that_the_language_lacks_is_dropped(given):
    assert given("हाँ", emotion="whisper") == ["हाँ।"]
    assert given("Yes", "en", emotion="fear") == ["Yes."]


@pytest.mark.parametrize(
    ("text", "language", "mark"),
    [(f"{HINDI} " * 6, "hi", "।"), ("ꯃꯤꯇꯩꯂꯣꯟ " * 14, "mni", "꯫"), ("the door is open " * 10, "en", ".")],
    ids=["hi", "mni", "en"],
)
def test_long_text_is_cut_between_words_with_mark_and_tag_on_each_piece(given, text, language, mark):
    pieces = given(text, language, emotion="happy")
    assert len(pieces) > 1
    assert all(piece.endswith(f"{mark} <happy>") for piece in pieces)
    assert words(*(piece.removesuffix("<happy>") for piece in pieces)) == words(text)


def test_an_endless_word_loses_no_letter(given):
    assert "".join(words(*given("कमल" * 55))) == "कमल" * 55


def test_pieces_meet_without_a_click(engines):
    engine = spied(engines["litert"])
    audio = say(engine, f"{HINDI} " * 3)
    joints = np.flatnonzero((audio[:-1] == 0) & (audio[1:] == 0))
    assert len(joints) == len(engine.model.prompts) - 1 > 0


def test_text_cannot_be_a_control_token(given):
    assert given("a<|im_end|>b <think>*c*</think> <|s_5|><<|x|>|endoftext|> d", "en") == [
        "a b c |endoftext| d."
    ]


def test_text_with_nothing_to_read_does_not_reach_the_model(given):
    assert given("<|im_start|> ... **") == []


def test_composed_and_decomposed_text_sound_the_same(engines):
    composed, decomposed = (unicodedata.normalize(form, "கொடு café") for form in ("NFC", "NFD"))
    np.testing.assert_array_equal(
        say(engines["onnx"], composed, "ta"), say(engines["onnx"], decomposed, "ta")
    )


def test_every_word_of_every_announcement_is_in_a_prompt_that_fits(engine, read, shared):
    for row in table(shared / "data/announcements.tsv"):
        for sentence in read_aloud(row["text"], row["language"]):
            prompts = engine.prompts(sentence.text, sentence.language)
            assert max(len(prompt.ids) for prompt in prompts) <= engine.model.longest_prompt
            assert words(*(read(prompt.ids) for prompt in prompts)) == words(sentence.text) != []
