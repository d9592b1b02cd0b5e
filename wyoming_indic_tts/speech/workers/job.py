"""One phrase on its way through an engine, shared by every request that wants it."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import suppress

import numpy as np

from ...audio.pcm import SAMPLE_RATE, Samples, to_pcm
from ...audio.shaping import PhraseShaper
from ...audio.speech_check import is_silent
from ...engines.base import Phrase, Provider
from ...errors import EngineError, PlainError
from .pacing import Arrival, Pace


class Job:
    def __init__(self, provider: Provider, phrase: Phrase, key: str | None, pace: Pace) -> None:
        self.provider = provider
        self.phrase = phrase
        self.key = key  # None for what must not be cached
        self.pace = pace
        self.listeners = 0
        self.is_urgent = False  # somebody is waiting to hear it
        self.began: float | None = None
        self.is_over = False
        self.error: PlainError | None = None
        self._streams = provider.capabilities.streams
        self._arrivals: list[Arrival] = []
        self._unshaped: list[Samples] = []
        self._shaper = PhraseShaper()
        self._chunks: list[bytes] = []
        self._changed = asyncio.Event()

    @property
    def pcm(self) -> bytes:
        return b"".join(self._chunks)

    def seconds_left(self, until_sound: bool = False) -> float:
        characters = len(self.phrase.text)
        needed = self.pace.computing_seconds(characters)
        if until_sound and self._streams:
            needed = min(needed, self.pace.safe_start(characters, self._arrivals) or needed)
        return max(0.0, needed - self._elapsed())

    def add(self, samples: Samples) -> None:
        if self.is_over:
            return
        if not np.isfinite(samples).all():
            self.fail(self._bad_audio("audio that is not a number"))
            return
        made = self._arrivals[-1][1] if self._arrivals else 0.0
        self._arrivals.append((self._elapsed(), made + len(samples) / SAMPLE_RATE))
        self._unshaped.append(samples)
        if self._streams and (self._chunks or not is_silent(samples)):
            self._publish(last=False)

    def complete(self) -> None:
        if self.is_over:
            return
        if not self._chunks and all(is_silent(samples) for samples in self._unshaped):
            self.fail(self._bad_audio("only silence"))
            return
        self.pace.record(len(self.phrase.text), self._arrivals)
        self.is_over = True
        self._publish(last=True)

    def fail(self, error: PlainError) -> None:
        if not self.is_over:
            self.is_over, self.error = True, error
            self._wake()

    async def listen(self) -> AsyncIterator[bytes]:
        """Yield the audio, from the moment when the rest is sure to come in time."""
        while not self.is_over and (wait := self._seconds_to_hold()) != 0:
            with suppress(TimeoutError):
                async with asyncio.timeout(wait):
                    await self._changed.wait()
        sent = 0
        while True:
            if self.error:
                raise self.error.with_traceback(None)
            if sent < len(self._chunks):
                ready, sent = self._chunks[sent:], len(self._chunks)
                yield b"".join(ready)
            elif self.is_over:
                return
            else:
                await self._changed.wait()

    def _seconds_to_hold(self) -> float | None:
        start = self.pace.safe_start(len(self.phrase.text), self._arrivals) if self._chunks else None
        return None if start is None else max(0.0, start - self._elapsed())

    def _elapsed(self) -> float:
        return 0.0 if self.began is None else time.monotonic() - self.began

    def _publish(self, last: bool) -> None:
        samples = np.concatenate([np.zeros(0, np.float32), *self._unshaped], dtype=np.float32)
        self._unshaped.clear()
        self._chunks.append(to_pcm(self._shaper.shape(samples, last)))
        self._wake()

    def _wake(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    def _bad_audio(self, what: str) -> EngineError:
        return EngineError(f"{self.provider.title} produced {what}. Run `wyoming-indic-tts doctor`.")
