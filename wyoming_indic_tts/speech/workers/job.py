"""One caller's claim on a phrase: how soon it is wanted, and its audio."""

import time
from collections.abc import AsyncGenerator, Callable

from ...engines.base import Phrase
from .priority import Priority
from .synthesis import Synthesis

# While earlier audio still plays, the exact phrase may yet come in time. This long before, it is given up on.
LAST_MOMENT_SECONDS = 0.5

Rank = tuple[Priority, int, float]  # a smaller one goes first
_PLAYING, _AWAITED, _AHEAD = range(3)


class Job:
    def __init__(
        self,
        synthesis: Synthesis,
        priority: Priority,
        stream: bool,
        is_wanted_whole: bool,
        on_change: Callable[[], None],
    ) -> None:
        self.synthesis = synthesis
        self.priority = priority
        self.stream = stream
        self.is_wanted_whole = is_wanted_whole
        self.is_awaited = False
        self.is_playing = False  # some of its chunks have been handed out
        self.needed_at: float | None = None
        self._due = time.monotonic()
        self._on_change = on_change

    @property
    def phrase(self) -> Phrase:
        return self.synthesis.phrase

    @property
    def is_over(self) -> bool:
        return self.synthesis.is_over

    @property
    def rank(self) -> Rank:
        state = _PLAYING if self.is_playing else _AWAITED if self.is_awaited else _AHEAD
        return self.priority, state, self._due

    @property
    def rank_once_awaited(self) -> Rank:
        return self.rank if self.is_awaited else (self.priority, _AWAITED, time.monotonic())

    async def listen(self, needed_at: float | None = None) -> AsyncGenerator[bytes, None]:
        """Yield the audio: exact and whole or, with `stream`, in chunks once the rest is sure to come in time.

        `needed_at` is the `time.monotonic()` at which the listener's earlier audio runs out. None means that
        the listener has heard nothing yet.
        """
        synthesis = self.synthesis
        # One who is already late does not pass those who asked before, so clients take turns.
        self.needed_at, self._due = needed_at, max(needed_at or 0.0, time.monotonic())
        self.is_awaited = True
        self._on_change()
        try:
            while not synthesis.is_over and (wait := self._seconds_to_hold()) != 0:
                await synthesis.changed(wait)
            if synthesis.pcm is not None:
                yield synthesis.pcm
                return
            self.is_playing, sent = True, 0
            self._on_change()
            while sent < len(synthesis.chunks) or synthesis.pcm is None:
                if synthesis.error:
                    raise synthesis.error.with_traceback(None)
                if sent < len(synthesis.chunks):
                    ready, sent = synthesis.chunks[sent:], len(synthesis.chunks)
                    yield b"".join(ready)
                else:
                    await synthesis.changed()
        finally:
            self.is_awaited = self.is_playing = False
            self._on_change()

    def _seconds_to_hold(self) -> float | None:
        safe = self.synthesis.seconds_until_safe() if self.stream else None
        return None if safe is None else max(safe, self._due - LAST_MOMENT_SECONDS - time.monotonic())
