"""What the model reads before the frames that it is to fill."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from ...models.files import damaged
from .codes import CODEBOOKS, Codes
from .design_words import DESIGN_WORDS
from .reference import Reference

# Where the model's id for a language is not the usual tag.
LANGUAGE_IDS = {"doi": "dgo", "kok": "knn", "ne": "npi", "or": "ory"}

_MARKERS = ("denoise", "lang_start", "lang_end", "instruct_start", "instruct_end", "text_start", "text_end")
# Every control token in the vocabulary is in angle brackets, so text without them can form none.
_MARKER_OR_BRACKET = re.compile(r"<\|\w*\|>|[<>]")
_SPACE_BESIDE_HAN = re.compile(r"(?<=[\u4e00-\u9fff]) | (?=[\u4e00-\u9fff])")
_NON_VERBAL_TAG = re.compile(
    r"(\[(?:laughter|sigh|confirmation-en|dissatisfaction-hnn"
    r"|question-(?:en|ah|oh|ei|yi)|surprise-(?:ah|oh|wa|yo))\])"
)


@dataclass(frozen=True, eq=False)
class OmniVoicePrompt:
    ids: Codes  # the text's tokens, the same in every row, and then the reference's codes
    text_length: int


def plain_text(text: str) -> str:
    """`text` on one line, with nothing that the model would obey."""
    text = _MARKER_OR_BRACKET.sub(" ", text).replace("（", "(").replace("）", ")")
    return _SPACE_BESIDE_HAN.sub("", " ".join(text.split()))


def _instruct(description: str | None, language: str) -> str:
    words = description.split(", ") if description else []
    # The model learnt accents on English text alone.
    kept = [word for word in words if language == "en" or word not in DESIGN_WORDS["accent"]]
    return ", ".join(kept) or "None"


class OmniVoicePrompter:
    def __init__(self, path: Path) -> None:
        try:
            self._tokenizer = Tokenizer.from_file(str(path)).compile()
        except Exception as error:  # the library raises no narrower class
            raise damaged(path, error) from error
        for marker in _MARKERS:
            if len(self._encode(f"<|{marker}|>")) != 1:
                raise damaged(path, f"it lacks OmniVoice's marker {marker}")

    def _encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def prompt(
        self, text: str, language: str, reference: Reference | None, description: str | None = None
    ) -> OmniVoicePrompt:
        style = (
            f"<|lang_start|>{LANGUAGE_IDS.get(language, language)}<|lang_end|>"
            f"<|instruct_start|>{_instruct(description, language)}<|instruct_end|>"
        )
        heard = np.zeros((CODEBOOKS, 0), np.int64)
        if reference is not None:
            style, text, heard = f"<|denoise|>{style}", f"{reference.transcript} {text}", reference.codes
        pieces = [style, *_NON_VERBAL_TAG.split(f"<|text_start|>{plain_text(text)}<|text_end|>")]
        tokens = np.array([token for piece in pieces for token in self._encode(piece)], np.int64)
        return OmniVoicePrompt(np.hstack([np.tile(tokens, (CODEBOOKS, 1)), heard]), len(tokens))
