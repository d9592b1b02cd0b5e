"""Phrases already spoken, least recently used first out. They begin in memory, and may be saved on disk.

An entry is named `<engine>.<digest of the speaker's name>.<digest of the phrase>.v2.pcm`, so that all that one
engine or one person said can be removed.
"""

import hashlib
import json
import logging
import os
import struct
import threading
import time
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..engines.base import Phrase, Provider
from ..files import Stamp, stamp_of, write_file
from .memory_cache import MOST_BYTES, MemoryCache

_LOGGER = logging.getLogger(__name__)

# Raise this when the same phrase would come out differently, as after a change to the shaping.
SOUND_VERSION = 1
SUFFIX = ".v2.pcm"
MAGIC = b"PCM1"
HEADER = struct.Struct("<4sI")  # the magic and the CRC-32 of the samples
# Evicting a little extra spares a scan of the folder at every store.
EVICT_DOWN_TO = 0.9


def phrase_key(phrase: Phrase, provider: Provider) -> str:
    speaker = phrase.speaker
    parts = [
        SOUND_VERSION,
        provider.name,
        provider.sound_settings(),
        speaker.name,
        provider.voice_content(speaker, phrase.language),
        speaker.rate,
    ]
    parts += [phrase.text, phrase.language, phrase.emotion, phrase.seed]
    return f"{provider.name}.{_digest(speaker.name)[:12]}.{_digest(json.dumps(parts))}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


class PhraseCache:
    def __init__(self, folder: Path, megabytes: float) -> None:
        self._folder = folder
        self._limit = int(megabytes * 1e6)
        self.memory = MemoryCache(min(MOST_BYTES, self._limit))
        self._storing = threading.Lock()
        self._size = 0
        self._counted_at: Stamp | None = None  # the folder's own stamp, which any other writer moves
        self._has_warned = False

    def load(self, key: str) -> bytes | None:
        if not self._limit:
            return None
        path = self._path(key)
        try:
            entry = path.read_bytes()
        except OSError:
            return None
        pcm = entry[HEADER.size :]
        if not pcm or entry[: HEADER.size] != HEADER.pack(MAGIC, zlib.crc32(pcm)):
            return None
        with suppress(OSError):
            _mark_used(path)
        return pcm

    def store(self, key: str, pcm: bytes) -> None:
        entry = HEADER.pack(MAGIC, zlib.crc32(pcm)) + pcm
        if len(entry) > self._limit:
            return
        with self._storing:
            try:
                self._make_room(len(entry))
                write_file(self._path(key), entry, durable=False)
                _mark_used(self._path(key))
                self._size += len(entry)
                self._counted_at = stamp_of(self._folder)
                self._has_warned = False
            except OSError as error:
                if not self._has_warned:
                    _LOGGER.warning(
                        "Speech is not being cached: %s cannot be written (%s). Free some space or make it writable.",
                        self._folder,
                        error.strerror,
                    )
                self._has_warned = True

    def forget(self, speaker_names: Iterable[str]) -> None:
        for name in speaker_names:
            self._remove(f"*.{_digest(name)[:12]}.*")

    def forget_engine(self, engine: str) -> None:
        self._remove(f"{engine}.*")

    def remove_outdated(self) -> None:
        """Remove the entries of earlier releases, which stored some secrets too."""
        with self._storing, suppress(OSError):
            for path in self._folder.glob("*.pcm"):
                if not path.name.endswith(SUFFIX):
                    path.unlink(missing_ok=True)

    def _remove(self, pattern: str) -> None:
        self.memory.discard_matching(pattern)
        with self._storing, suppress(OSError):
            self._counted_at = None
            for path in self._folder.glob(pattern + SUFFIX):
                path.unlink(missing_ok=True)

    def _path(self, key: str) -> Path:
        return self._folder / (key + SUFFIX)

    def _make_room(self, needed: int) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        if self._counted_at == stamp_of(self._folder) and self._size + needed <= self._limit:
            return
        entries, now = [], time.time_ns()
        for path in self._folder.iterdir():
            with suppress(FileNotFoundError):
                if path.is_file():
                    status = path.stat()
                    # A date in the future is from before the clock was put back, and so older than the rest.
                    age = (status.st_mtime_ns <= now, status.st_mtime_ns)
                    entries.append((age, status.st_size, path))
        self._size = sum(size for _, size, _ in entries)
        if self._size + needed > self._limit:
            for _, size, path in sorted(entries):
                if self._size + needed <= self._limit * EVICT_DOWN_TO:
                    break
                path.unlink(missing_ok=True)
                self._size -= size


def _mark_used(path: Path) -> None:
    # The file system's own clock ticks too coarsely to order phrases that follow each other at once.
    now = time.time_ns()
    os.utime(path, ns=(now, now))
