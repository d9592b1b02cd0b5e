"""Decoding a take: whole, which is exact, or while it is generated.

Every sample depends on every code, because the decoder normalises over the whole time axis. So each chunk
is cut from a decoding of the last few seconds, short of their unsettled end, and faded into the one before.
The last chunk is cut from a decoding of the whole take, and so is exact.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from ...audio.pcm import Samples
from .tokens import SAMPLES_PER_CODE

Decode = Callable[[Sequence[int]], Samples]

HELD_BACK = 8  # codes
FIRST_CHUNK = 12  # codes
CROSSFADE = 720  # samples
# Chunks grow with the codes so far, as the time in hand does. Smaller ones are further from the exact audio.
GROWTH = 1.5
# These two keep the work for each code, and the wait for each chunk, from growing with the take.
LONGEST_CHUNK = 64  # codes
LEFT_CONTEXT = 96  # codes

_RISE = (np.sin(np.linspace(0, np.pi / 2, CROSSFADE)) ** 2).astype(np.float32)


def decode_whole(codes: Iterable[int], decode: Decode) -> Iterator[Samples]:
    yield decode(list(codes))


def decode_streaming(codes: Iterable[int], decode: Decode) -> Iterator[Samples]:
    prefix: list[int] = []
    due = FIRST_CHUNK + HELD_BACK
    sent = 0  # codes
    overlap: Samples | None = None  # how the last decoding went on from `sent`

    def unsent(context: int) -> Samples:
        audio = decode(prefix[sent - context :])[context * SAMPLES_PER_CODE :]
        if overlap is not None:
            audio[:CROSSFADE] = overlap + _RISE * (audio[:CROSSFADE] - overlap)
        return audio

    for code in codes:
        prefix.append(code)
        if len(prefix) == due:
            audio = unsent(min(sent, LEFT_CONTEXT))
            settled = len(audio) - HELD_BACK * SAMPLES_PER_CODE
            yield audio[:settled]
            overlap = audio[settled : settled + CROSSFADE]
            sent = due - HELD_BACK
            due += min(max(FIRST_CHUNK, round(due * (GROWTH - 1))), LONGEST_CHUNK)
    yield unsent(sent)
