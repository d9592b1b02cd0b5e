"""Decoding a take while it is generated.

Every sample depends on every code, because the decoder attends to both sides and normalises over the whole
time axis. So each chunk stops short of the newest codes, whose sound is not settled, and is faded into the
one before. The number of those codes is the look-ahead, and only they are decoded twice.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ...audio.pcm import Samples
from .backend import DecoderStream
from .tokens import SAMPLES_PER_CODE

# In codes. A longer chunk delays the start by its length, and a shorter one decodes the look-ahead more often.
CHUNK = 12
CROSSFADE = 720  # samples

_RISE = (np.sin(np.linspace(0, np.pi / 2, CROSSFADE)) ** 2).astype(np.float32)


class ChunkDecoder:
    """Cuts one take into chunks as its codes arrive."""

    def __init__(self, stream: DecoderStream, look_ahead: int) -> None:
        self._stream, self._look_ahead = stream, look_ahead
        self.sent = 0  # codes
        self._overlap: Samples | None = None  # how the last decoding went on from there

    def is_due(self, count: int) -> bool:
        # After the first, a chunk that is shorter than the look-ahead would mostly repeat work.
        length = max(CHUNK, self._look_ahead) if self.sent else CHUNK
        return count >= self.sent + length + self._look_ahead

    def next_chunk(self, codes: Sequence[int], is_last: bool = False) -> Samples:
        """Decode what is settled of all the codes so far. Chunks that are overdue come as one."""
        unsettled = 0 if is_last else self._look_ahead
        audio = self._stream.decode(codes[self.sent :], unsettled)
        if self._overlap is not None:
            audio[:CROSSFADE] = self._overlap + _RISE * (audio[:CROSSFADE] - self._overlap)
        settled = len(audio) - unsettled * SAMPLES_PER_CODE
        self.sent, self._overlap = len(codes) - unsettled, audio[settled : settled + CROSSFADE]
        return audio[:settled]


def decode_streaming(codes: Iterable[int], stream: DecoderStream, look_ahead: int) -> Iterator[Samples]:
    chunks = ChunkDecoder(stream, look_ahead)
    so_far: list[int] = []
    for code in codes:
        so_far.append(code)
        if chunks.is_due(len(so_far)):
            yield chunks.next_chunk(so_far)
    yield chunks.next_chunk(so_far, is_last=True)
