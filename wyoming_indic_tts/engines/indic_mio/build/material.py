"""The sentences on which a build is fitted and measured."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from ..prompt import Prompter
from ..tokens import CODES, CODES_PER_SECOND, HEAD_ROWS, PROMPT_HEAD, PROMPT_TAIL

Ids = Sequence[int]

SENTENCES: dict[str, list[str]] = tomllib.loads((files(__package__) / "sentences.toml").read_text("utf-8"))


@dataclass(frozen=True)
class Material:
    head_rows: NDArray[np.integer]
    stop_ids: Sequence[int]
    calibration: Sequence[Ids]  # prompts
    held_out: Sequence[Ids]
    longest_take: int  # ids after a prompt


def speech_material(prompter: Prompter) -> Material:
    calibration, held_out = (
        [(*PROMPT_HEAD, *prompter.text_ids(text), *PROMPT_TAIL) for text in SENTENCES[part]]
        for part in ("calibration", "held_out")
    )
    return Material(HEAD_ROWS, HEAD_ROWS[CODES:].tolist(), calibration, held_out, 5 * CODES_PER_SECOND)
