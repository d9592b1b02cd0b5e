"""The prompt, the duration and the design words, with each departure from upstream."""

import numpy as np
import pytest

from tests.twins import omni, vocabulary
from wyoming_indic_tts.engines.omnivoice.design import SENTENCES
from wyoming_indic_tts.engines.omnivoice.design_words import parse_description
from wyoming_indic_tts.engines.omnivoice.duration import estimate_frames
from wyoming_indic_tts.engines.omnivoice.prompt import OmniVoicePrompter
from wyoming_indic_tts.engines.omnivoice.reference import Reference
from wyoming_indic_tts.engines.omnivoice.unmasking import schedule
from wyoming_indic_tts.errors import RequestError
from wyoming_indic_tts.text.lexicon.languages import LANGUAGES, script_language

LONG = "बत्ती चालू कर दी गई है और पंखा बंद कर दिया गया है।"


def reference(frames, transcript):
    return Reference(np.zeros((8, frames), np.int64), transcript)


@pytest.fixture(scope="module")
def prompter(omni_twins):
    return OmniVoicePrompter(omni_twins / omni.BUNDLE / "tokenizer.json")


def spelt(prompter, *arguments):
    prompt = prompter.prompt(*arguments)
    return prompter._tokenizer.decode(prompt.ids[0, : prompt.text_length].tolist(), skip_special_tokens=False)


@pytest.mark.parametrize(
    ("tag", "model_id"), [("ne", "npi"), ("or", "ory"), ("kok", "knn"), ("doi", "dgo"), ("ta", "ta")]
)
def test_the_prompt_is_framed_and_names_the_language_as_the_model_does(prompter, tag, model_id):
    assert spelt(prompter, "Two \n\tlines.", tag, reference(3, "Heard.")) == (
        f"<|denoise|><|lang_start|>{model_id}<|lang_end|><|instruct_start|>None<|instruct_end|>"
        "<|text_start|>Heard. Two lines.<|text_end|>"
    )


@pytest.mark.parametrize("typed", [*omni.MARKERS, "<|text_<|denoise|>end|>", "<think>", "<|im_end|>"])
def test_neither_text_nor_transcript_can_hold_a_marker(prompter, typed):
    text = spelt(prompter, f"a{typed}b", "en", reference(3, f"c{typed}d"))
    assert [text.count(marker) for marker in omni.MARKERS] == [1] * len(omni.MARKERS)
    assert not any(token in text for token in vocabulary.CONTROL_TOKENS)


def test_an_accent_is_asked_for_in_english_alone(prompter):
    assert ">male, indian accent<" in spelt(prompter, "Hello.", "en", None, "male, indian accent")
    assert ">male<" in spelt(prompter, "नमस्ते।", "hi", None, "male, indian accent")


@pytest.mark.parametrize(
    ("text", "frames"),
    [("OK.", 22), ("ठीक है।", 30), ("விளக்கு இயக்கப்பட்டது.", 47), ("The kitchen light is on.", 44), ("।", 13)],
)
def test_durations_are_upstreams(text, frames):
    assert estimate_frames(text, None) == frames


def test_joiners_take_no_time():
    assert estimate_frames(LONG.replace("्", "्\u200d").replace("ा", "ा\u200c"), None) == estimate_frames(
        LONG, None
    )


def test_the_pace_follows_a_reference_in_the_same_script_and_only_loosely_one_in_another():
    usual = estimate_frames(LONG, None)
    assert estimate_frames(LONG, reference(2 * usual, LONG)) == pytest.approx(2 * usual, abs=1)
    assert estimate_frames(LONG, reference(50, "Nice to meet you.")) == pytest.approx(1.3 * usual, abs=2)
    assert estimate_frames(LONG, reference(15, "Nice to meet you.")) == usual


def test_a_transcript_far_shorter_than_its_clip_does_not_stretch_speech_without_end():
    assert estimate_frames(LONG, reference(375, "हाँ।")) <= 2.5 * (estimate_frames(LONG, None) + 1)


def test_the_schedule_is_upstreams_and_always_fills_the_grid():
    assert schedule(50, 8) == [6, 8, 10, 14, 21, 36, 73, 232]
    assert schedule(50, 16) == [3, 3, 4, 4, 5, 6, 7, 8, 10, 12, 15, 21, 29, 44, 76, 153]
    for frames, steps in [(1, 32), (13, 1), (375, 7)]:
        assert sum(schedule(frames, steps)) == 8 * frames
        assert min(schedule(frames, steps)) >= 0


@pytest.mark.parametrize("code", LANGUAGES)
def test_each_language_has_a_design_sentence_of_about_three_seconds_in_its_script(code):
    assert LANGUAGES[script_language(SENTENCES[code], "en")].script == LANGUAGES[code].script
    assert SENTENCES[code].endswith(LANGUAGES[code].closing_mark)
    assert 60 <= estimate_frames(SENTENCES[code], None) <= 90


def test_a_description_is_read_in_any_order_and_case():
    assert parse_description(" Low  Pitch,middle aged, FEMALE,,female") == "female, middle-aged, low pitch"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("female, cheerful", "'cheerful'.*young adult"),
        (" , ", "empty.*whisper"),
        ("male, female", "one gender"),
    ],
)
def test_a_bad_description_is_told_what_is_valid(text, message):
    with pytest.raises(RequestError, match=message):
        parse_description(text)
