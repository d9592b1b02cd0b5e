"""What a loaded engine does, and what it is given to say."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from .phrase import Phrase

if TYPE_CHECKING:
    from ..audio.pcm import Samples


class Cancellation(Protocol):
    def is_set(self) -> bool: ...


class Engine(Protocol):
    """A loaded model. It lives in a worker process and knows nothing of sockets or caches."""

    def speak(self, phrase: Phrase, cancelled: Cancellation) -> Generator["Samples", None, None]:
        """Yield 24 kHz audio, in pieces that are played end to end, or raise a `PlainError`.

        Ask `cancelled` before every model step and return if it is set. Asking is also the sign of life by
        which a hung worker is told from a slow one, and the place where a phrase is paused: other phrases
        may be spoken before the answer comes, so keep a phrase's state in local variables.
        """


@dataclass(eq=False)
class Utterance:
    """A phrase inside a worker. The engine fills in its results."""

    phrase: Phrase
    wants_chunks: bool = False  # may be turned on at any step, and then stays on
    # Inexact audio for a listener who cannot wait. If there is any, all of it end to end is the whole phrase.
    # An empty first chunk says that the prompt has been read, so that the speed of the rest can be told.
    chunks: list["Samples"] = field(default_factory=list)
    chunks_are_void: bool = False  # they were of a take that went bad, and no more will come
    audio: "Samples | None" = None  # exact and whole
    error: Exception | None = None

    @property
    def is_over(self) -> bool:
        return self.audio is not None or self.error is not None


@runtime_checkable
class BatchingEngine(Protocol):
    """What an `Engine` offers besides, if several phrases can share its steps."""

    def calibrate(self) -> None:
        """Measure what the last two methods need."""

    def begin(self, utterance: Utterance) -> None:
        """Take it on, without a model step, or raise a `PlainError`."""

    def step(self, batch: Sequence[Utterance]) -> None:
        """Do one model step for some or all of `batch`. Any other utterance stays where it is."""

    def forget(self, utterance: Utterance) -> None:
        """Free what an utterance holds, whether or not it is over."""

    def most_together(self, utterances: Sequence[Utterance]) -> int:
        """How many, from the first on, fit in one batch."""

    def marginal_cost(self) -> float:
        """What one more phrase adds to a step, as a share of a step for one."""
