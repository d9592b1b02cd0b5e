"""Phrases that are held in memory alone: those of a message that has not ended, and those that may be secret."""

import threading
import time
from collections import OrderedDict
from fnmatch import fnmatch

MOST_BYTES = 32_000_000  # eleven minutes of speech
# A little over a day, so that a daily message that only looks like a secret keeps its voice.
KEPT_SECONDS = 26 * 3600


class MemoryCache:
    """Audio by its key. The least recently used goes first, and nothing stays unused for `KEPT_SECONDS`."""

    def __init__(self, most_bytes: int = MOST_BYTES) -> None:
        self._most_bytes = most_bytes
        self._entries: OrderedDict[str, tuple[bytes, float]] = OrderedDict()  # with the time of its last use
        self._size = 0
        self._lock = threading.Lock()

    def load(self, key: str) -> bytes | None:
        with self._lock:
            if pcm := self._take(key):
                self._put(key, pcm)
            return pcm

    def store(self, key: str, pcm: bytes) -> None:
        with self._lock:
            self._take(key)
            if len(pcm) <= self._most_bytes:
                self._put(key, pcm)

    def discard(self, key: str) -> None:
        with self._lock:
            self._take(key)

    def discard_matching(self, pattern: str) -> None:
        with self._lock:
            for key in [key for key in self._entries if fnmatch(key, pattern)]:
                self._take(key)

    def discard_expired(self) -> None:
        with self._lock:
            oldest = time.monotonic() - KEPT_SECONDS
            for key in [key for key, (_, used) in self._entries.items() if used <= oldest]:
                self._take(key)

    def _take(self, key: str) -> bytes | None:
        pcm, _ = self._entries.pop(key, (b"", 0.0))
        self._size -= len(pcm)
        return pcm or None

    def _put(self, key: str, pcm: bytes) -> None:
        self._entries[key] = pcm, time.monotonic()
        self._size += len(pcm)
        while self._size > self._most_bytes:
            self._take(next(iter(self._entries)))
