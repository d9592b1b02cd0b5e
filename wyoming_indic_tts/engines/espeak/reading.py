"""Which of eSpeak NG's voices reads a text, and the letters in which that voice can read it."""

import regex

from ...text.lexicon.languages import LANGUAGES, script_language
from .transliteration import in_devanagari

# Its own Konkani voice says the names of the vowel signs. Any other language takes its script's main voice.
VOICES = {
    code: code
    for code in ["as", "bn", "gu", "hi", "kn", "ml", "mr", "ne", "or", "pa", "sd", "ta", "te", "ur"]
}
VOICES |= {"en": "en-gb", "kok": "mr"}


def _table(replacements: str, dropped: str) -> dict[int, int | None]:
    """Each word of `replacements` is a letter and the nearest one."""
    old, new = zip(*replacements.split(), strict=True)
    return str.maketrans("".join(old), "".join(new), dropped)


# A voice reads out the number of any letter that it does not know. These are Kashmiri's, Sindhi's and
# Marathi's own letters, Vedic accents, the apostrophe of Bodo and Dogri, and Arabic forms of Urdu letters.
_DEVANAGARI = _table(
    "ॲऍ ॳअ ॴआ ॵऔ ॶउ ॷऊ ऄअ ॻग ॼज ॾड ॿब ॹज ॺय \u093bा \u094fौ \u0956ु \u0957ू \u0900ँ",
    "\u093a\u094e\u0951\u0952\u0953\u0954\u0955\u0971\u02bc",
)
_ARABIC_MARKS = "\u0640\u064d\u0653\u0655" + "".join(map(chr, [*range(0x658, 0x660), *range(0x6EA, 0x6EE)]))
_URDU = _table(
    "\u0672\u0627 \u0673\u0627 \u0671\u0627 \u0625\u0627 \u06c4\u0648 \u06c5\u0648 \u06c6\u0648 \u06c7\u0648 "
    "\u06c9\u0648 \u0620\u06cc \u06cd\u06cc \u06ce\u06cc \u06d0\u06cc \u0649\u06cc \u0643\u06a9 \u0647\u06c1 "
    "\u0629\u06c1 \u06c0\u06c1 \u06d5\u06c1 \u066e\u06cc",
    _ARABIC_MARKS,
)
_SINDHI = _table(
    "\u0625\u0627 \u0629\u0647 \u0643\u06aa \u0649\u064a \u06ba\u0646",
    _ARABIC_MARKS + "\u064c\u0652\u0654\u0656",
)

# "[[" would switch to phoneme codes, and a control character begins a command or ends the text.
_COMMANDS = regex.compile(r"[\[\p{Cc}]")
# It gathers dotted letters into one word, in a buffer that a long run of them overruns.
_DOTTED_LETTERS = regex.compile(r"(?:\p{L}\p{M}*+\s*+\.\s*+){8,}")


def reading(text: str, language: str) -> tuple[str, str]:
    """The voice, and the text to give it."""
    text = _DOTTED_LETTERS.sub(lambda run: run[0].replace(".", ", "), _COMMANDS.sub(" ", text))
    text = in_devanagari(text).translate(_DEVANAGARI)
    by_script = script_language(text, language)
    in_own_script = by_script == "en" or LANGUAGES[by_script].script == LANGUAGES[language].script
    voice = VOICES.get(language if in_own_script and language in VOICES else by_script, "hi")
    return voice, text.translate(_SINDHI if voice == "sd" else _URDU)
