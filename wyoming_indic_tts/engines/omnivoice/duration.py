"""How many frames a text gets. The model has no stop token, so this is settled before it starts."""

import unicodedata

from ...text.lexicon.languages import script_language
from .reference import Reference

# Upstream's weights, for letters: (first, last, weight). Other scripts count as Latin does, 1.
_LETTER_WEIGHTS = (
    (0x0640, 0x0640, 0.0),  # tatweel only stretches a word on the page
    (0x0590, 0x08FF, 1.5),  # Hebrew, Arabic
    (0x0900, 0x0DFF, 1.8),  # Devanagari to Sinhala
    (0x0E00, 0x0EFF, 1.5),  # Thai, Lao
    (0x0F00, 0x109F, 1.8),  # Tibetan, Myanmar
    (0x1C00, 0x1C7F, 1.8),  # Lepcha, Ol Chiki
    (0x1CD0, 0x1CFF, 1.8),  # Vedic
    (0x3040, 0x30FF, 2.2),  # kana
    (0x3400, 0x9FFF, 3.0),  # Han
    (0xA8E0, 0xA8FF, 1.8),  # Devanagari Extended
    (0xAAE0, 0xAAFF, 1.8),  # Meetei Mayek Extensions
    (0xABC0, 0xABFF, 1.8),  # Meetei Mayek
    (0xAC00, 0xD7AF, 2.5),  # Hangul
    (0xFB00, 0xFDFF, 1.5),  # Arabic presentation forms
    (0xFE70, 0xFEFF, 1.5),
)
# By Unicode category. Upstream takes joiners (category C) for kana, and gives each a syllable's time.
_OTHER_WEIGHTS = {"M": 0.0, "C": 0.0, "Z": 0.2, "P": 0.5, "S": 0.5, "N": 3.5}

_SHORT_FRAMES = 50
# Limits on a reference's pace, in frames per weight as a multiple of the usual. Too few frames cut off the
# ending and far too many garble it. The first pair only catches a transcript that does not match its clip;
# the second is narrow because the weights compare badly between scripts.
_SAME_SCRIPT_PACES = (0.5, 2.5)
_OTHER_SCRIPT_PACES = (1.0, 1.3)


def _character_weight(character: str) -> float:
    kind = unicodedata.category(character)[0]
    if kind in _OTHER_WEIGHTS:
        return _OTHER_WEIGHTS[kind]
    return next((weight for first, last, weight in _LETTER_WEIGHTS if first <= ord(character) <= last), 1.0)


def text_weight(text: str) -> float:
    return sum(map(_character_weight, text))


_USUAL_WEIGHT_PER_FRAME = text_weight("Nice to meet you.") / 25


def _weight_per_frame(text: str, reference: Reference | None) -> float:
    if reference is None:
        return _USUAL_WEIGHT_PER_FRAME
    same_script = script_language(text, "en") == script_language(reference.transcript, "en")
    quickest, slowest = _SAME_SCRIPT_PACES if same_script else _OTHER_SCRIPT_PACES
    own: float = text_weight(reference.transcript) / reference.codes.shape[1]
    return min(max(own, _USUAL_WEIGHT_PER_FRAME / slowest), _USUAL_WEIGHT_PER_FRAME / quickest)


def estimate_frames(text: str, reference: Reference | None, rate: float = 1.0) -> int:
    frames = text_weight(text) / _weight_per_frame(text, reference)
    if frames < _SHORT_FRAMES:
        frames = _SHORT_FRAMES * (frames / _SHORT_FRAMES) ** (1 / 3)
    return max(1, int(frames / rate))
