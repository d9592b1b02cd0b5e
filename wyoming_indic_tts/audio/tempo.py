"""A voice's own pace, for an engine that cannot change it while it speaks."""

from collections.abc import Iterable, Iterator

from .delivery import Delivery, DeliveryFilter
from .pcm import Samples


def at_rate(chunks: Iterable[Samples], rate: float) -> Iterator[Samples]:
    """The same audio, `rate` times as fast."""
    if rate == 1:
        yield from chunks
        return
    tempo = DeliveryFilter(Delivery(rate))
    yield from filter(len, map(tempo.feed, chunks))
    yield from filter(len, [tempo.finish()])
