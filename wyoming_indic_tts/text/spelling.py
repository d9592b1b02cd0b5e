"""Spell out numbers."""

import regex
from indic_numtowords import num2words  # type: ignore[import-untyped]

from wyoming_indic_tts.text.languages import script_language


def has_english_words(text: str) -> bool:
    return regex.search("[A-Za-z]{3}", text) is not None


def spell_out(text: str, language: str) -> str:
    code = script_language(text, language).replace("sat", "en").replace("mni", "en")
    return regex.sub("[0-9]{1,8}", lambda digits: f" {num2words(int(digits[0]), lang=code)} ", text)
