"""Changing the speed of speech without changing its pitch."""

from collections.abc import Iterable, Iterator
from fractions import Fraction

import av
import av.filter
import numpy as np

from .pcm import SAMPLE_RATE, Samples


def at_rate(chunks: Iterable[Samples], rate: float) -> Iterator[Samples]:
    """The same audio, `rate` times as fast (0.5 or more). It holds back a few hundredths of a second."""
    if rate == 1:
        yield from chunks
        return
    graph = av.filter.Graph()
    tick = Fraction(1, SAMPLE_RATE)
    source = graph.add_abuffer(sample_rate=SAMPLE_RATE, format="flt", layout="mono", time_base=tick)
    graph.link_nodes(source, graph.add("atempo", f"{rate:f}"), graph.add("abuffersink")).configure()
    for chunk in chunks:
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(chunk)[None], format="flt", layout="mono")
        frame.sample_rate = SAMPLE_RATE
        graph.push(frame)
        yield from _ready(graph)
    graph.push(None)
    yield from _ready(graph)


def _ready(graph: av.filter.Graph) -> Iterator[Samples]:
    parts = []
    while True:
        try:
            frame = graph.pull()
        except (av.BlockingIOError, av.EOFError):
            break
        assert isinstance(frame, av.AudioFrame)
        parts.append(frame.to_ndarray()[0])
    if parts:
        yield np.concatenate(parts, dtype=np.float32)
