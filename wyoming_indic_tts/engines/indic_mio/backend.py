"""What the generation loop needs of a back end."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ...audio.pcm import Samples

Floats = NDArray[np.float32]


class LanguageModel(Protocol):
    """Holds one sequence at a time. Its logits are those of `tokens.HEAD_ROWS`, in that order."""

    @property
    def longest_prompt(self) -> int: ...

    @property
    def context(self) -> int:
        """How many ids, prompt and speech together, it can hold."""

    def prefill(self, ids: Sequence[int]) -> Floats:
        """Start a new sequence."""

    def step(self, token: int) -> Floats: ...


class Decoder(Protocol):
    @property
    def most_codes(self) -> int | None:
        """None if it takes any length."""

    def decode(self, codes: Sequence[int], speaker: Floats) -> Samples: ...
