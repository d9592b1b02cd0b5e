"""The languages that can be spoken, and which of them a piece of text is in."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType

import regex

from ...errors import RequestError
from ...messages import Message


@dataclass(frozen=True)
class Language:
    code: str
    name: str
    native_name: str
    script: str
    """The Unicode name of the script that it is usually written in."""
    closing_mark: str


LANGUAGES: Mapping[str, Language] = MappingProxyType(
    {
        language.code: language
        for language in (
            Language("en", "English", "English", "Latin", "."),
            Language("as", "Assamese", "অসমীয়া", "Bengali", "।"),
            Language("bn", "Bengali", "বাংলা", "Bengali", "।"),
            Language("brx", "Bodo", "बड़ो", "Devanagari", "।"),
            Language("doi", "Dogri", "डोगरी", "Devanagari", "।"),
            Language("gu", "Gujarati", "ગુજરાતી", "Gujarati", "."),
            Language("hi", "Hindi", "हिन्दी", "Devanagari", "।"),
            Language("kn", "Kannada", "ಕನ್ನಡ", "Kannada", "."),
            Language("kok", "Konkani", "कोंकणी", "Devanagari", "."),
            Language("ks", "Kashmiri", "کٲشُر", "Arabic", "۔"),
            Language("mai", "Maithili", "मैथिली", "Devanagari", "।"),
            Language("ml", "Malayalam", "മലയാളം", "Malayalam", "."),
            Language("mni", "Manipuri", "ꯃꯤꯇꯩꯂꯣꯟ", "Meetei_Mayek", "꯫"),
            Language("mr", "Marathi", "मराठी", "Devanagari", "."),
            Language("ne", "Nepali", "नेपाली", "Devanagari", "।"),
            Language("or", "Odia", "ଓଡ଼ିଆ", "Oriya", "।"),
            Language("pa", "Punjabi", "ਪੰਜਾਬੀ", "Gurmukhi", "।"),
            Language("sa", "Sanskrit", "संस्कृतम्", "Devanagari", "।"),
            Language("sat", "Santali", "ᱥᱟᱱᱛᱟᱲᱤ", "Ol_Chiki", "᱾"),
            Language("sd", "Sindhi", "سنڌي", "Arabic", "."),
            Language("ta", "Tamil", "தமிழ்", "Tamil", "."),
            Language("te", "Telugu", "తెలుగు", "Telugu", "."),
            Language("ur", "Urdu", "اردو", "Arabic", "۔"),
        )
    }
)

FULL_STOPS = "।॥۔꯫᱾᱿"
"""The marks that, unlike the dot, can only end a sentence."""

_MAIN_LANGUAGES = {
    LANGUAGES[code].script: code
    for code in ("hi", "bn", "pa", "gu", "or", "ta", "te", "kn", "ml", "ur", "mni", "sat")
}
_SECOND_SCRIPTS = {"ks": "Devanagari", "sd": "Devanagari", "sat": "Devanagari", "mni": "Bengali"}

INDIC = "[[" + "".join(rf"\p{{sc={script}}}" for script in _MAIN_LANGUAGES) + r"]&&[\p{L}\p{M}]]"
"""A pattern (for `regex.V1`) of one letter or vowel sign of our scripts, Arabic included."""

_RUN_OF_ONE_SCRIPT = regex.compile(
    "|".join(rf"(?P<{script}>[\p{{sc={script}}}&&\p{{L}}]+)" for script in _MAIN_LANGUAGES), regex.V1
)
_LATIN_LETTER = regex.compile(r"[\p{sc=Latin}&&\p{L}]", regex.V1)
_ASSAMESE_LETTER = regex.compile("[ৰৱ]")


def language_code(tag: str) -> str:
    """The language's part of a tag such as `hi`, `hi-IN` or `HI_in`."""
    return tag.strip().lower().replace("_", "-").partition("-")[0]


def find_language(tag: str) -> Language:
    code = language_code(tag)
    if code not in LANGUAGES:
        raise RequestError(
            Message(
                "languages.unsupported",
                "{tag!r} is not a supported language. Choose from: {choices}.",
                tag=tag[:40],
                choices=", ".join(sorted(LANGUAGES)),
            )
        )
    return LANGUAGES[code]


def script_language(text: str, language: str) -> str:
    """The main language of the script that `text`, a text in `language`, is written in."""
    script = _indic_script(text, language) or ("Latin" if has_latin(text) else LANGUAGES[language].script)
    return _MAIN_LANGUAGES.get(script, "en")


def indic_language(text: str, voice_language: str) -> str | None:
    """The language that the Indic or Arabic letters of `text` call for, or None if it has none."""
    script = _indic_script(text, voice_language)
    if script is None:
        return None
    if script in _scripts_of(voice_language):
        return voice_language
    if script == "Bengali" and _ASSAMESE_LETTER.search(text):
        return "as"
    return _MAIN_LANGUAGES[script]


def has_latin(text: str) -> bool:
    return _LATIN_LETTER.search(text) is not None


def _scripts_of(code: str) -> tuple[str, ...]:
    usual = LANGUAGES[code].script
    return usual, _SECOND_SCRIPTS.get(code, usual)


def _indic_script(text: str, preferred_language: str) -> str | None:
    letters: dict[str, int] = {}
    for run in _RUN_OF_ONE_SCRIPT.finditer(text):
        script = str(run.lastgroup)
        letters[script] = letters.get(script, 0) + len(run[0])
    for script in _scripts_of(preferred_language):
        if script in letters:
            return script
    return max(letters, key=letters.__getitem__, default=None)
