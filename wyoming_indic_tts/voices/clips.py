"""Decoding wyoming-piper's recordings, which takes seconds that a running server cannot wait."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from .folders import write_clip


class StillDecoding(Exception):
    """The voice will be listed once its clip is there."""


class Clips:
    def __init__(self, on_decoded: Callable[[], None]) -> None:
        self._on_decoded = on_decoded
        self._background: ThreadPoolExecutor | None = None
        # A clip is named by its recording's content, so a failure holds until the recording changes.
        self._decodings: dict[Path, Future[None]] = {}

    @contextmanager
    def in_background(self) -> Iterator[None]:
        self._background = background = ThreadPoolExecutor(1)
        try:
            yield
        finally:
            self._background = None
            background.shutdown(wait=False, cancel_futures=True)

    def make(self, clip: Path, audio: bytes) -> None:
        if self._background is None:
            write_clip(clip, audio)
            return
        decoding = self._decodings.get(clip)
        if decoding and decoding.done():
            decoding.result()
            decoding = None  # it was made, and has since been deleted
        if decoding is None:
            self._decodings[clip] = self._background.submit(write_clip, clip, audio)
            self._decodings[clip].add_done_callback(lambda _: self._on_decoded())
        raise StillDecoding
