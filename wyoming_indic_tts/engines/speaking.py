"""What a loaded engine does, and what it is given to say."""

from collections.abc import Generator
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from ..audio.pcm import Samples
    from .base import Phrase


class Cancellation(Protocol):
    def is_set(self) -> bool: ...


class Engine(Protocol):
    """A loaded model. It lives in a worker process and knows nothing of sockets or caches."""

    def speak(self, phrase: "Phrase", cancelled: Cancellation) -> Generator["Samples", None, None]:
        """Yield 24 kHz audio as it is ready, or raise a `PlainError`.

        The chunks are played end to end. Ask `cancelled` before every model step and return if it is
        set: asking is also the sign of life by which a hung worker is told from a slow one.
        """
