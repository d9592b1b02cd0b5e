"""Figures for first speech mean something only if a twin's take is as long as a real one."""

import pytest

from tests.indic_mio.support import HINDI, say
from wyoming_indic_tts.engines.indic_mio.tokens import SAMPLES_PER_CODE


@pytest.mark.parametrize(
    ("text", "language"), [("हाँ", "hi"), (HINDI, "hi"), ("The door is open again", "en"), ("ꯃꯤꯇꯩꯂꯣꯟ", "mni")]
)
def test_a_take_has_about_two_codes_a_character(engine, text, language):
    codes = len(say(engine, text, language)) / SAMPLES_PER_CODE
    assert codes == pytest.approx(2.1 * (len(text) + 1), abs=3)
