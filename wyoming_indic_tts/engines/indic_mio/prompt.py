"""From a phrase to prompts that a back end can hold."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from tokenizers import Tokenizer

from ...models.files import damaged
from ...text.lexicon.emotions import emotions_of
from ...text.phrases import close_phrase, split_to_fit
from .tokens import END_OF_TEXT, PROMPT_HEAD, PROMPT_TAIL

# Every added token of this vocabulary is written in angle brackets, so without those none can be typed.
# Asterisks are the model's mark for stress, which a message's Markdown does not mean.
_MARKUP = re.compile(r"<\|[^<>\s]*\|>|</?\w+>|[<>]")

# Ordinary speech takes 1.7 to 2.5 codes a character; a piece is sized so that slow speech still fits.
_CODES_PER_CHARACTER = 3
_LONGEST_PIECE = 150  # characters


@dataclass(frozen=True)
class Prompt:
    text: str
    ids: tuple[int, ...]
    characters: int  # of what is to be heard


class Prompter:
    def __init__(self, tokenizer: Path) -> None:
        self._path = tokenizer
        try:
            self._tokenizer = Tokenizer.from_file(tokenizer).compile()
        except ValueError as error:
            raise damaged(tokenizer, error) from error

    def text_ids(self, text: str) -> list[int]:
        ids = list(self._tokenizer.encode(text, add_special_tokens=False, padding=None, truncation=None).ids)
        if any(token >= END_OF_TEXT for token in ids):
            raise damaged(self._path, "it reads plain text as a control token")
        return ids

    def prompts(
        self, text: str, language: str, emotion: str | None, most_ids: int, most_codes: int | None
    ) -> list[Prompt]:
        """Cut `text` into pieces that fit, each closed by its mark and then the emotion's tag."""
        tag = f" <{emotion}>" if emotion in emotions_of(language) else ""
        longest = min(_LONGEST_PIECE, most_codes // _CODES_PER_CHARACTER if most_codes else _LONGEST_PIECE)

        def prompt(piece: str) -> Prompt:
            closed = close_phrase(piece, language)
            return Prompt(
                closed + tag, (*PROMPT_HEAD, *self.text_ids(closed + tag), *PROMPT_TAIL), len(closed)
            )

        plain = " ".join(_MARKUP.sub(" ", text.replace("*", "")).split())
        pieces = split_to_fit(
            unicodedata.normalize("NFC", plain),
            lambda piece: len(piece) <= longest and len(prompt(piece).ids) <= most_ids,
        )
        # Given nothing to read, the model makes something up.
        return [prompt(piece) for piece in pieces if any(character.isalnum() for character in piece)]
