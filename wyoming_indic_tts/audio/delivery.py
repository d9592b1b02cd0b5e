"""Changing the pace and the volume of finished audio, without changing its pitch or clipping it."""

from dataclasses import dataclass
from fractions import Fraction

import av
import av.filter
import numpy as np

from ..settings import FASTEST_RATE, LOUDEST_DB, SLOWEST_RATE
from .pcm import SAMPLE_RATE, Samples
from .shaping import LIMITER_CEILING

# A graph keeps buffers of its frames' size, and only the cycle collector frees it.
FRAME_SAMPLES = 4096


@dataclass(frozen=True)
class Delivery:
    rate: float = 1.0  # above 1 is faster
    volume: float = 0.0  # dB

    def combined(self, rate: float, volume: float = 0.0) -> "Delivery":
        return Delivery(self.rate * rate, self.volume + volume)

    def as_played(self) -> "Delivery":
        """Within the limits of pace and volume."""
        return Delivery(min(max(self.rate, SLOWEST_RATE), FASTEST_RATE), min(self.volume, LOUDEST_DB))


class DeliveryFilter:
    """Takes one phrase or sound, whole or in chunks. It holds back a few hundredths of a second."""

    def __init__(self, delivery: Delivery) -> None:
        played = delivery.as_played()
        rate, self._gain = played.rate, np.float32(10 ** (played.volume / 20))
        # One atempo can at most halve the pace, and skips samples when it more than doubles it.
        stages = 0 if rate == 1 else 1 if 0.5 <= rate <= 2 else 2
        filters = [("atempo", f"{rate ** (1 / stages):f}") for _ in range(stages)]
        if self._gain > 1:
            # It looks ahead and turns a peak down whole, where bending the waveform would distort.
            filters.append(("alimiter", f"limit={LIMITER_CEILING}:level=false:latency=true"))
        filters += [("aformat", "sample_fmts=flt"), ("abuffersink", "")]
        self._graph = graph = av.filter.Graph()
        tick = Fraction(1, SAMPLE_RATE)
        source = graph.add_abuffer(sample_rate=SAMPLE_RATE, format="flt", layout="mono", time_base=tick)
        graph.link_nodes(source, *(graph.add(*each) for each in filters)).configure()

    def feed(self, samples: Samples) -> Samples:
        parts = [np.zeros(0, np.float32)]
        for at in range(0, len(samples), FRAME_SAMPLES):
            piece = samples[None, at : at + FRAME_SAMPLES] * self._gain
            frame = av.AudioFrame.from_ndarray(piece, format="flt", layout="mono")
            frame.sample_rate = SAMPLE_RATE
            self._graph.push(frame)
            parts.append(self._ready())
        return np.concatenate(parts, dtype=np.float32)

    def finish(self) -> Samples:
        self._graph.push(None)
        return self._ready()

    def _ready(self) -> Samples:
        parts = [np.zeros(0, np.float32)]
        while True:
            try:
                frame = self._graph.pull()
            except (av.BlockingIOError, av.EOFError):
                return np.concatenate(parts, dtype=np.float32)
            assert isinstance(frame, av.AudioFrame)
            parts.append(np.asarray(frame.to_ndarray()[0], np.float32))
