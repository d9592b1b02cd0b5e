"""Announcements rendered ahead of time. They are the user's data: versioned, and never evicted.

`prepared/<id>.json` describes one, and `prepared/audio/<id>-<checksum>.wav` holds each of its phrases.
"""

import hashlib
import json
import logging
import re
import time
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from filelock import FileLock

from ...audio.pcm import to_wav
from ...errors import RequestError
from ...files import write_file

_LOGGER = logging.getLogger(__name__)

FORMAT_VERSION = 1
WAV_HEADER_BYTES = len(to_wav(b""))
_ID = re.compile("[0-9a-f]{16}")


@dataclass(frozen=True)
class Announcement:
    text: str
    voice: str
    take: int = 0
    # The checksum of each phrase's audio, by the phrase's cache key.
    phrases: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def id(self) -> str:
        return _checksum(json.dumps([self.voice, self.text]).encode())


def tidy(text: str) -> str:
    return re.sub(r"[^\S\n]+", " ", unicodedata.normalize("NFC", text)).strip()


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


class Prepared:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._parsed: dict[tuple[Path, int, int], Announcement | None] = {}
        self._by_key: dict[str, list[Announcement]] = {}
        self._read_at: int | None = None

    def announcements(self) -> list[Announcement]:
        self._refresh()
        return sorted(filter(None, self._parsed.values()), key=lambda a: (a.voice, a.text))

    def find(self, announcement_id: str) -> Announcement:
        for announcement in self.announcements():
            if announcement.id == announcement_id:
                return announcement
        raise RequestError(
            "There is no such prepared announcement. It may have been removed: list them again."
        )

    def holders(self, key: str, message: str) -> list[Announcement]:
        """Those that hold a phrase. They may hold different takes of it, so the one being said comes first."""
        self._refresh()
        holders = self._by_key.get(key, [])
        said = tidy(message) if len(holders) > 1 else ""
        return sorted(holders, key=lambda a: (a.text != said, -a.take, a.id))

    def audio(self, announcement: Announcement, key: str) -> bytes | None:
        checksum = announcement.phrases.get(key)
        try:
            wav = self._audio_path(announcement, checksum).read_bytes() if checksum else b""
        except OSError:
            return None
        return wav[WAV_HEADER_BYTES:] if _checksum(wav) == checksum else None

    def save(
        self, wanted: Announcement, audio: Mapping[str, bytes], only_if_unchanged: bool = False
    ) -> Announcement:
        """Store `wanted` with this audio; its former audio stays whole until the new is."""
        wavs = {key: to_wav(pcm) for key, pcm in audio.items()}
        saved = Announcement(
            wanted.text, wanted.voice, wanted.take, {k: _checksum(w) for k, w in wavs.items()}
        )
        record = {"version": FORMAT_VERSION, "text": saved.text, "voice": saved.voice, "take": saved.take}
        description = self._folder / f"{saved.id}.json"
        try:
            with FileLock(self._folder / "audio" / ".lock"):
                if only_if_unchanged and self._parse(description) != wanted:
                    return wanted
                kept = {self._audio_path(saved, _checksum(wav)): wav for wav in wavs.values()}
                for path, wav in kept.items():
                    write_file(path, wav)
                write_file(
                    description,
                    json.dumps({**record, "phrases": saved.phrases}, ensure_ascii=False, indent=1),
                )
                for path in set(self._folder.glob(f"audio/{saved.id}-*.wav")) - set(kept):
                    path.unlink()
        except OSError as error:
            raise RequestError(
                f"{self._folder} cannot be written ({error.strerror}). Free some space or make it writable."
            ) from error
        return saved

    def remove(self, announcement: Announcement) -> None:
        known = announcement.id
        with FileLock(self._folder / "audio" / ".lock"):
            for path in (self._folder / f"{known}.json", *self._folder.glob(f"audio/{known}-*.wav")):
                path.unlink(missing_ok=True)

    def _audio_path(self, announcement: Announcement, checksum: str) -> Path:
        return self._folder / "audio" / f"{announcement.id}-{checksum}.wav"

    def _refresh(self) -> None:
        try:
            changed_at = self._folder.stat().st_mtime_ns
            if changed_at == self._read_at:
                return
            found = [(p, (s := p.stat()).st_ino, s.st_mtime_ns) for p in self._folder.glob("*.json")]
        except OSError:
            changed_at, found = 0, []
        # A second change within one tick of the file system's clock would leave the stamp as it is.
        self._read_at = changed_at if abs(time.time_ns() - changed_at) > 2e9 else None
        self._parsed = {f: self._parsed[f] if f in self._parsed else self._parse(f[0]) for f in found}
        self._by_key = {}
        for announcement in filter(None, self._parsed.values()):
            for key in announcement.phrases:
                self._by_key.setdefault(key, []).append(announcement)

    @staticmethod
    def _parse(path: Path) -> Announcement | None:
        try:
            record = json.loads(path.read_bytes())
        except FileNotFoundError:
            return None
        except (OSError, ValueError):
            record = None
        match record:
            case {
                "version": 1,
                "text": str(text),
                "voice": str(voice),
                "take": int(take),
                "phrases": dict(phrases),
            }:
                announcement = Announcement(text, voice, take, phrases)
                if announcement.id == path.stem and all(_ID.fullmatch(str(c)) for c in phrases.values()):
                    return announcement
        _LOGGER.warning("Skipping %s: it is damaged, edited or from a newer version. Prepare it again.", path)
        return None
