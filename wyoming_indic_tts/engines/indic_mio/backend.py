"""What the engine needs of a back end."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from ...audio.pcm import Samples

Floats = NDArray[np.float32]


class LanguageModel(Protocol):
    """Holds sequences under names that the caller chooses. Its logits are those of `tokens.HEAD_ROWS`."""

    @property
    def longest_prompt(self) -> int: ...

    @property
    def context(self) -> int:
        """How many ids, prompt and speech together, it can hold."""

    @property
    def most_sequences(self) -> int:
        """How many can share a step."""

    def prefill(self, ids: Sequence[int], sequence: Hashable = 0) -> Floats:
        """Start a sequence anew."""

    def step_together(self, tokens: Mapping[Hashable, int]) -> Floats:
        """Add a token to each of these sequences, and return a row of logits for each."""

    def step(self, token: int) -> Floats:
        """Add a token to the sequence 0."""

    def release(self, sequence: Hashable) -> None: ...


class Decoder(Protocol):
    @property
    def most_codes(self) -> int | None:
        """None if it takes any length."""

    def decode(self, codes: Sequence[int], speaker: Floats) -> Samples: ...


class DecoderStream(Protocol):
    def decode(self, codes: Sequence[int], unsettled: int) -> Samples:
        """Decode the codes that follow the settled ones. The last `unsettled` will be given again."""


@runtime_checkable
class StreamingDecoder(Decoder, Protocol):
    def stream(self, speaker: Floats) -> DecoderStream: ...
