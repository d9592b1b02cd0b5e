"""A folder of announcements that were rendered ahead of time. Any process may change it.

`<id>.json` describes one, and `audio/<id>-<checksum>.wav` holds each of its phrases.
"""

import asyncio
import errno
import logging
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from ...audio.pcm import to_wav
from ...errors import RequestError
from ...files import PARTIAL_SUFFIX, write_file
from .folder import FileStamp, changed_at, file_stamps, stamp_of
from .lock import StoreLock
from .record import Announcement, DamagedRecord, checksum, from_json, tidy, to_json

_LOGGER = logging.getLogger(__name__)

WAV_HEADER_BYTES = len(to_wav(b""))
# A second change within one tick of the file system's clock would leave a folder's time stamp as it is.
SETTLING_SECONDS = 2


class NotPrepared(RequestError):
    def __init__(self) -> None:
        super().__init__("There is no such prepared announcement. It may have been removed: list them again.")


@dataclass(frozen=True, eq=False)
class StoreContents:
    announcements: Mapping[str, Announcement] = field(default_factory=dict)
    damaged: Sequence[DamagedRecord] = ()
    audio_sizes: Mapping[str, int] = field(default_factory=dict)  # by file name, less those known to be bad

    @cached_property
    def voices(self) -> frozenset[tuple[str, tuple[str, ...]]]:
        """Each voice id in use, with the languages that it speaks in one announcement."""
        return frozenset(
            (each.voice, tuple(sorted({s.language for s in each.reading.sentences})) if each.reading else ())
            for each in self.announcements.values()
        )


class Prepared:
    def __init__(self, folder: Path, lock: StoreLock | None = None, holds_variants: bool = False) -> None:
        """A template's variants are many, and share phrases: each is stored once, and only `sweep` deletes it."""
        self.folder = folder
        self.lock = lock or StoreLock(folder / "audio" / ".lock")
        self._holds_variants = holds_variants
        self._scanning = threading.Lock()
        self._scanned_at: tuple[int, int] | None = None
        self._contents = StoreContents()
        self._records: dict[tuple[str, FileStamp], Announcement | DamagedRecord] = {}
        self._trusted: dict[str, FileStamp] = {}
        self._verdicts: dict[str, tuple[FileStamp, bool]] = {}  # whether each audio file is sound
        self._holders: dict[str, dict[str, Announcement]] = {}

    def announcements(self) -> list[Announcement]:
        return sorted(self.contents().announcements.values(), key=lambda a: (a.voice, a.text))

    def find(self, announcement_id: str) -> Announcement:
        if announcement := self.contents().announcements.get(announcement_id):
            return announcement
        raise NotPrepared

    def holders(self, key: str, message: str = "") -> list[Announcement]:
        """Those that hold a phrase, the one whose text is `message` first."""
        if not self._holds_variants:  # a scan for each of a template's variants would cost too much
            self.contents()
        said = tidy(message)
        return sorted(self._holders.get(key, {}).values(), key=lambda a: (a.text != said, -a.take, a.id))

    def contents(self) -> StoreContents:
        """The same object until something changes."""
        with self._scanning:
            if (stamp := self._stamp()) != self._scanned_at:
                with suppress(OSError):  # a passing failure must not make everything look deleted
                    self._scan()
                    is_settled = all(abs(time.time_ns() - each) > SETTLING_SECONDS * 1e9 for each in stamp)
                    self._scanned_at = stamp if is_settled else None
            return self._contents

    async def look(self) -> StoreContents:
        """`contents`, without holding up the event loop."""
        return self._contents if self._stamp() == self._scanned_at else await asyncio.to_thread(self.contents)

    def read(self, announcement_id: str) -> Announcement | None:
        """The record as it is on the disk this moment."""
        try:
            record = from_json(_readable_part(self.folder / f"{announcement_id}.json"), announcement_id)
        except FileNotFoundError:
            return None
        if isinstance(record, DamagedRecord):
            self._trusted, self._scanned_at = {}, None
            return None
        return record

    def audio_names(self, announcement: Announcement) -> dict[str, str]:
        prefix = "" if self._holds_variants else f"{announcement.id}-"
        return {key: f"{prefix}{digest}.wav" for key, digest in announcement.phrases.items()}

    def is_whole(self, announcement: Announcement, contents: StoreContents) -> bool:
        return all(name in contents.audio_sizes for name in self.audio_names(announcement).values())

    def audio(self, announcement: Announcement, key: str) -> bytes | None:
        """None if it is lost or damaged."""
        if (name := self.audio_names(announcement).get(key)) is None:
            return None
        path = self.folder / "audio" / name
        try:
            stamp, wav = stamp_of(path.stat()), _readable_part(path)
        except OSError:
            return None
        is_sound = checksum(wav) == announcement.phrases[key]
        self._verdicts[name] = (stamp, is_sound)
        if is_sound != (name in self._contents.audio_sizes):
            self._trusted.pop(name, None)
            self._scanned_at = None
        return wav[WAV_HEADER_BYTES:] if is_sound else None

    def verify(self, only: str | None = None) -> None:
        """Check the audio that has changed since it was last read, so that `contents` shows any damage."""
        for announcement in [a for a in self.contents().announcements.values() if only in (None, a.id)]:
            for key, name in self.audio_names(announcement).items():
                with suppress(OSError):
                    if self._verdicts.get(name, (None,))[0] != stamp_of(
                        (self.folder / "audio" / name).stat()
                    ):
                        self.audio(announcement, key)

    def save(
        self, wanted: Announcement, audio: Mapping[str, bytes], only_if_unchanged: bool = False
    ) -> Announcement:
        """Store `wanted` with this audio; its former audio stays whole until the new is."""
        wavs = {key: to_wav(pcm) for key, pcm in audio.items()}
        saved = replace(wanted, phrases={key: checksum(wav) for key, wav in wavs.items()})
        names = self.audio_names(saved)
        with self.lock.held():
            if only_if_unchanged and self.read(wanted.id) != wanted:
                return wanted
            for key, name in names.items():
                if self.audio(saved, key) is None:
                    write_file(self.folder / "audio" / name, wavs[key])
            self.describe(saved)
            if not self._holds_variants:
                self._delete_audio(f"{saved.id}-*.wav", keep=set(names.values()))
        for key in saved.phrases:
            self._holders[key] = {**self._holders.get(key, {}), saved.id: saved}
        return saved

    def describe(self, announcement: Announcement) -> None:
        """Write the record alone."""
        with self.lock.held():
            write_file(self.folder / f"{announcement.id}.json", to_json(announcement))

    def remove(self, announcement: Announcement | DamagedRecord) -> None:
        with self.lock.held():
            (self.folder / f"{announcement.id}.json").unlink(missing_ok=True)
            self.sweep()

    def sweep(self) -> None:
        """Delete the audio that no record has, such as that left by a power cut."""
        with self.lock.held():
            with self._scanning:
                self._trusted = {}
                self._scan()
                contents = self._contents
            keep = {
                name for each in contents.announcements.values() for name in self.audio_names(each).values()
            }
            # A damaged record may yet be restored from a backup.
            damaged = {record.id for record in contents.damaged}
            keep |= {name for name in contents.audio_sizes if name.partition("-")[0] in damaged}
            for pattern in ("*.wav", f".*{PARTIAL_SUFFIX}"):
                self._delete_audio(pattern, keep)

    def _delete_audio(self, pattern: str, keep: set[str]) -> None:
        for path in (self.folder / "audio").glob(pattern):
            if path.name not in keep:
                path.unlink(missing_ok=True)

    def _stamp(self) -> tuple[int, int]:
        return changed_at(self.folder), changed_at(self.folder / "audio")

    def _scan(self) -> None:
        stamps = file_stamps(self.folder, ".json", self._trusted)
        audio = file_stamps(self.folder / "audio", ".wav", self._trusted)
        if self._holds_variants:
            self._trusted = stamps | audio
        records = {found: self._records.get(found) or self._parse(found[0]) for found in stamps.items()}
        sizes = {
            name: stamp[0] for name, stamp in audio.items() if self._verdicts.get(name) != (stamp, False)
        }
        if records.keys() == self._records.keys() and sizes == self._contents.audio_sizes:
            return
        announcements = {each.id: each for each in records.values() if isinstance(each, Announcement)}
        holders: dict[str, dict[str, Announcement]] = {}
        for announcement in announcements.values():
            for key in announcement.phrases:
                holders.setdefault(key, {})[announcement.id] = announcement
        damaged = [each for each in records.values() if isinstance(each, DamagedRecord)]
        self._records, self._holders = records, holders
        self._contents = StoreContents(announcements, damaged, sizes)

    def _parse(self, name: str) -> Announcement | DamagedRecord:
        path = self.folder / name
        try:
            record = from_json(_readable_part(path), path.stem)
        except (FileNotFoundError, PermissionError):
            record = DamagedRecord(path.stem)
        if isinstance(record, DamagedRecord) and path.exists():
            _LOGGER.warning("Skipping %s: it is damaged, edited or from a newer version.", path)
        return record


def _readable_part(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        if error.errno == errno.EIO:  # a bad sector is damage, where another failure may pass
            return b""
        raise
