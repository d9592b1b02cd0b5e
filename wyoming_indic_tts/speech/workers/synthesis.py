"""One phrase on its way through an engine, shared by every job that wants it."""

import asyncio
import time
from contextlib import suppress

import numpy as np

from ...audio.pcm import SAMPLE_RATE, Samples, to_pcm
from ...audio.shaping import PhraseShaper
from ...audio.speech_check import is_silent
from ...engines.base import Phrase, Provider
from ...errors import EngineError, PlainError
from ...messages import Message
from .pacing import Arrival, Timings


class Synthesis:
    def __init__(
        self, provider: Provider, phrase: Phrase, key: str, is_stored: bool, timings: Timings
    ) -> None:
        self.provider = provider
        self.phrase = phrase
        self.key = key
        self.is_stored = is_stored
        self.pcm: bytes | None = None  # exact and whole
        self.error: PlainError | None = None
        self.chunks: list[bytes] = []  # inexact, for listeners who stream
        self.must_run_alone = False
        self._timings = timings
        self._seconds_run = 0.0
        self._running_since: float | None = None
        self._has_shared_steps = False
        self._was_streamed_throughout: bool | None = None
        self._takes_chunks = True
        self._arrivals: list[Arrival] = []
        self._unshaped: list[Samples] = []
        self._shaper = PhraseShaper()
        self._changed = asyncio.Event()

    @property
    def is_over(self) -> bool:
        return self.pcm is not None or self.error is not None

    @property
    def can_stream(self) -> bool:
        return bool(self._takes_chunks and self.provider.capabilities.streams)

    @property
    def engine_speed(self) -> float | None:
        """Its engine's real-time factor over the latest phrases."""
        return self._timings.real_time_factor

    def seconds_left(self, streamed: bool = False) -> float:
        """The likely computing time, alone, until it is complete or, if `streamed`, can start to play."""
        characters = len(self.phrase.text)
        needed = self._timings.computing_seconds(characters)
        if streamed and self.can_stream:
            needed = min(needed, self._timings.safe_start(characters, self._arrivals) or needed)
        return 0.0 if self.is_over else max(0.0, needed - self._elapsed())

    def seconds_until_safe(self) -> float | None:
        """How long the chunks must be held so that they never run dry. None means until something changes."""
        if not self.chunks or not self._takes_chunks or self._running_since is None:
            return None
        start = self._timings.safe_start(len(self.phrase.text), self._arrivals)
        return None if start is None else max(0.0, start - self._elapsed())

    async def changed(self, within: float | None = None) -> None:
        changed = self._changed
        with suppress(TimeoutError):
            async with asyncio.timeout(within):
                await changed.wait()

    def resume(self, batch_size: int, is_streamed: bool) -> None:
        self._seconds_run, self._running_since = self._elapsed(), time.monotonic()
        self._has_shared_steps |= batch_size > 1
        if self._was_streamed_throughout is None:
            self._was_streamed_throughout = is_streamed
        self._wake()

    def pause(self) -> None:
        self._seconds_run, self._running_since = self._elapsed(), None

    def restart(self) -> None:
        """Its worker is gone. Whoever has heard its first chunks gets the rest from the exact audio."""
        self._seconds_run, self._running_since = 0.0, None
        self._takes_chunks &= not self._seconds_streamed()
        if self._takes_chunks:
            self._arrivals.clear()

    def withdraw_chunks(self) -> None:
        """They were of a bad take. Whoever has heard them hears the new take from its start."""
        self._takes_chunks = False
        self._arrivals.clear()
        self._unshaped.clear()

    def add_chunk(self, samples: Samples) -> None:
        if self.is_over or not self._takes_chunks or not self._is_finite(samples):
            return
        self._arrivals.append((self._elapsed(), self._seconds_streamed() + len(samples) / SAMPLE_RATE))
        self._unshaped.append(samples)
        if len(samples) and (self.chunks or not is_silent(samples)):
            self._publish(last=False)

    def complete(self, audio: Samples) -> None:
        if self.is_over or not self._is_finite(audio):
            return
        if is_silent(audio):
            self.fail(
                EngineError(
                    Message(
                        "worker.silence",
                        "{engine} produced only silence. Run the checks.",
                        engine=self.provider.title,
                    )
                )
            )
            return
        if not self._has_shared_steps:
            whole = [(self._elapsed(), len(audio) / SAMPLE_RATE)]
            is_model = self._was_streamed_throughout and self._takes_chunks and self._seconds_streamed()
            self._timings.record(len(self.phrase.text), self._arrivals if is_model else whole)
        self.pcm = to_pcm(PhraseShaper().shape(audio, last=True))
        if self.chunks:
            if not self._takes_chunks:
                self._unshaped.append(audio[round(self._seconds_streamed() * SAMPLE_RATE) :])
            self._publish(last=True)
        self._wake()

    def fail(self, error: PlainError) -> None:
        if not self.is_over:
            self.error = error
            self._wake()

    def _elapsed(self) -> float:
        since = self._running_since
        return self._seconds_run + (0.0 if since is None else time.monotonic() - since)

    def _seconds_streamed(self) -> float:
        return self._arrivals[-1][1] if self._arrivals else 0.0

    def _publish(self, last: bool) -> None:
        samples = np.concatenate([np.zeros(0, np.float32), *self._unshaped], dtype=np.float32)
        self._unshaped.clear()
        self.chunks.append(to_pcm(self._shaper.shape(samples, last)))
        self._wake()

    def _wake(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    def _is_finite(self, samples: Samples) -> bool:
        if not np.isfinite(samples).all():
            self.fail(
                EngineError(
                    Message(
                        "worker.not_a_number",
                        "{engine} produced audio that is not a number. Run the checks.",
                        engine=self.provider.title,
                    )
                )
            )
        return self.error is None
