"""Decoding a take while it is generated.

Every sample depends on every code, because the decoder normalises over the whole time axis. So each chunk
is cut from a decoding of the last few seconds, short of their unsettled end, and faded into the one before.
The length of that end is the look-ahead. The last chunk is cut from a decoding of the whole take, and so is exact.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from ...audio.pcm import Samples
from ..speaking import CHUNK_GROWTH
from .tokens import SAMPLES_PER_CODE

Decode = Callable[[Sequence[int]], Samples]

HELD_BACK = 8  # the look-ahead, in codes, of a stream that is forced although none was measured to be enough
FIRST_CHUNK = 12  # codes
CROSSFADE = 720  # samples
# These two keep the work for each code, and the wait for each chunk, from growing with the take.
LONGEST_CHUNK = 64  # codes
LEFT_CONTEXT = 96  # codes

_RISE = (np.sin(np.linspace(0, np.pi / 2, CROSSFADE)) ** 2).astype(np.float32)


class ChunkDecoder:
    """Cuts one take into chunks as its codes arrive."""

    def __init__(self, decode: Decode, look_ahead: int) -> None:
        self._decode, self._look_ahead = decode, look_ahead
        self._due = FIRST_CHUNK + look_ahead
        self._sent = 0  # codes
        self._overlap: Samples | None = None  # how the last decoding went on from there

    def is_due(self, count: int) -> bool:
        return count >= self._due

    def next_chunk(self, codes: Sequence[int]) -> Samples:
        """Given all the codes so far, once a chunk is due. Chunks that are overdue come as one."""
        end = self._due
        while self._due <= len(codes):
            end = self._due
            grown = round(end * (CHUNK_GROWTH - 1))
            # A chunk shorter than the look-ahead is further from the exact audio.
            self._due += min(max(FIRST_CHUNK, self._look_ahead, grown), LONGEST_CHUNK)
        context = min(self._sent, LEFT_CONTEXT)
        audio = self._joined(self._decode(codes[self._sent - context : end])[context * SAMPLES_PER_CODE :])
        settled = len(audio) - self._look_ahead * SAMPLES_PER_CODE
        self._sent, self._overlap = end - self._look_ahead, audio[settled : settled + CROSSFADE]
        return audio[:settled]

    def rest(self, exact: Samples) -> Samples:
        """What has not been sent, cut from the decoding of the whole take."""
        return self._joined(exact[self._sent * SAMPLES_PER_CODE :].copy())

    def _joined(self, audio: Samples) -> Samples:
        if self._overlap is not None:
            audio[:CROSSFADE] = self._overlap + _RISE * (audio[:CROSSFADE] - self._overlap)
        return audio


def decode_streaming(codes: Iterable[int], decode: Decode, look_ahead: int = HELD_BACK) -> Iterator[Samples]:
    chunks = ChunkDecoder(decode, look_ahead)
    so_far: list[int] = []
    for code in codes:
        so_far.append(code)
        if chunks.is_due(len(so_far)):
            yield chunks.next_chunk(so_far)
    yield chunks.rest(decode(so_far))
