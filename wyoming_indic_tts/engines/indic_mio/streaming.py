"""Decoding a take: whole, which is exact, or while it is generated.

Every sample depends on every code, because the decoder normalises over the whole time axis. So each chunk
is cut from a decoding of all the codes so far, short of their unsettled end, and faded into the one before.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from ...audio.pcm import Samples
from .tokens import SAMPLES_PER_CODE

Decode = Callable[[Sequence[int]], Samples]

HELD_BACK = 8  # codes
FIRST_CHUNK = 12  # codes
CROSSFADE = 720  # samples
# As the prefix grows by this factor, all the decodings together cost at most four whole ones.
GROWTH = 1.5

_RISE = (np.sin(np.linspace(0, np.pi / 2, CROSSFADE)) ** 2).astype(np.float32)


def decode_whole(codes: Iterable[int], decode: Decode) -> Iterator[Samples]:
    yield decode(list(codes))


def decode_streaming(codes: Iterable[int], decode: Decode) -> Iterator[Samples]:
    prefix: list[int] = []
    due = FIRST_CHUNK + HELD_BACK
    sent = 0
    overlap: Samples | None = None  # how the last decoding went on from `sent`

    def unsent() -> Samples:
        audio = decode(prefix)[sent:]
        if overlap is not None:
            audio[:CROSSFADE] = overlap + _RISE * (audio[:CROSSFADE] - overlap)
        return audio

    for code in codes:
        prefix.append(code)
        if len(prefix) == due:
            audio = unsent()
            settled = len(audio) - HELD_BACK * SAMPLES_PER_CODE
            yield audio[:settled]
            overlap = audio[settled : settled + CROSSFADE]
            sent += settled
            due += max(FIRST_CHUNK, round(due * (GROWTH - 1)))
    yield unsent()
