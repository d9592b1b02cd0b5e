"""The folder of a household's own voices. Any process may change it, and the others notice."""

import logging
import os
import shutil
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock, Timeout

from ..engines.omnivoice.design_words import parse_description
from ..errors import PlainError, RequestError
from ..files import PARTIAL_SUFFIX, write_file
from ..text.languages import find_language
from . import folders
from .clips import Clips, StillDecoding
from .folders import PIPER_FILES, RECORDINGS, VOICE_FILE
from .household import DERIVED, HouseholdVoice, checked_transcript
from .names import checked_name, fold, shown

_LOGGER = logging.getLogger(__name__)

# For each folder that may hold a voice, its files and what would show that one has changed.
_Listing = dict[Path, dict[str, tuple[int, ...]]]


@dataclass(frozen=True)
class _Contents:
    listing: _Listing | None = None
    voices: Sequence[HouseholdVoice] = ()
    faults: Sequence[str] = ()


class Library:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._contents = _Contents()
        self._reading = threading.Lock()
        self._is_outdated = threading.Event()
        self.clips = Clips(self._is_outdated.set)

    def voices(self) -> Sequence[HouseholdVoice]:
        """The same object until a file changes."""
        return self._current().voices

    def faults(self) -> Sequence[str]:
        """Why each folder that was skipped was skipped."""
        return self._current().faults

    def get(self, name: str) -> HouseholdVoice | None:
        key = fold(name)
        return next((voice for voice in self.voices() if voice.key == key), None)

    def find(self, name: str) -> HouseholdVoice:
        if voice := self.get(name):
            return voice
        names = ", ".join(voice.name for voice in self.voices())
        choices = f"Choose from: {names}." if names else "None has been added yet."
        raise RequestError(f"None of your own voices is called {shown(name)}. {choices}")

    def add_recorded(
        self, name: str, language: str, audio: bytes, transcript: str | None = None, rate: float = 1.0
    ) -> HouseholdVoice:
        """Add or replace a voice. `audio` is a file's content, in any format."""
        name, language = checked_name(name), find_language(language).code
        transcript = checked_transcript(transcript)
        folder = self._folder_for(name)
        wav = folders.prepared_wav(audio)
        recording = folders.recording_in(folder, wav)
        voice = HouseholdVoice(name, language, folder, recording, transcript, rate=rate)
        with self._changing():
            write_file(recording.path, wav)
            return self._commit(voice)

    def add_designed(self, name: str, language: str, description: str, rate: float = 1.0) -> HouseholdVoice:
        name, language = checked_name(name), find_language(language).code
        description = parse_description(description)
        voice = HouseholdVoice(name, language, self._folder_for(name), description=description, rate=rate)
        with self._changing():
            return self._commit(voice)

    def adjust(self, name: str, rate: float | None = None, take: int | None = None) -> HouseholdVoice:
        with self._changing():
            old = self.find(name)
            if take is not None and old.description is None:
                raise RequestError(f"{old.name} was recorded, and only a designed voice has takes.")
            voice = replace(
                old,
                folder=self._folder_for(name),
                rate=old.rate if rate is None else rate,
                take=old.take if take is None else take,
            )
            if voice.folder != old.folder:
                voice = _copied(old, voice)
            return self._commit(voice)

    def remove(self, name: str) -> None:
        """Delete a voice with all that was derived from it, even one too damaged to be listed."""
        with self._changing():
            key = fold(checked_name(name))
            others = {voice.folder for voice in self.voices() if voice.key != key}
            doomed = {folder for folder in self._list() if fold(folder.name) == key} - others
            if self.get(name) or not doomed:
                doomed.add(self.find(name).folder)
            for folder in doomed:
                # By name, since the voice "Pa" shares its folder with wyoming-piper's Punjabi voices.
                for file_name in (VOICE_FILE, *PIPER_FILES):
                    (folder / file_name).unlink(missing_ok=True)
                _sweep(folder, keep=())
                with suppress(OSError):
                    folder.rmdir()

    def _folder_for(self, name: str) -> Path:
        old = self.get(name)
        if old and old.folder.parent == self.folder:
            return old.folder
        folder = self.folder / fold(name)
        for other in self.voices():
            if other.folder == folder:  # renamed by hand
                raise RequestError(f"{folder} holds the voice {other.name}. Choose another name.")
        return folder

    @contextmanager
    def _changing(self) -> Iterator[None]:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with FileLock(self.folder / ".lock"):
                yield
        except OSError as error:
            raise PlainError(
                f"Cannot write to {self.folder}: {error.strerror}. Check its free space and permissions."
            ) from None

    def _commit(self, voice: HouseholdVoice) -> HouseholdVoice:
        """One rename turns the old voice into the new, and only then do the old one's files go."""
        folders.write_voice_file(voice)
        keep = [voice.source_dir, *([voice.recording.path] if voice.recording else [])]
        _sweep(voice.folder, keep)
        return voice

    def _current(self) -> _Contents:
        with self._reading:
            listing = self._list()
            if listing != self._contents.listing or self._is_outdated.is_set():
                self._is_outdated.clear()
                known = self._contents.faults
                self._contents = self._read(listing)
                if not set(self._contents.faults).issubset(known):
                    self._confirm_faults(known)
            return self._contents

    def _confirm_faults(self, known: Sequence[str]) -> None:
        """A voice that is half added or half removed looks damaged, so a fault counts only between changes."""
        try:
            with FileLock(self.folder / ".lock", blocking=False):
                self._contents = self._read(self._list())
        except Timeout:
            self._contents = replace(self._contents, listing=None, faults=known)
        except OSError:
            pass  # what cannot be locked is not being changed
        for fault in self._contents.faults:
            if fault not in known:
                _LOGGER.warning("%s", fault)

    def _list(self) -> _Listing:
        """Our own folders come first, so that they take the place of wyoming-piper's of the same name."""
        own: _Listing = {}
        foreign: _Listing = {}
        for folder in _look_into(self.folder)[0]:
            subfolders, files = _look_into(folder)
            if files:
                own[folder] = files
            for subfolder in subfolders:
                files = _look_into(subfolder)[1]
                if not files.keys().isdisjoint(PIPER_FILES):
                    foreign[subfolder] = files | _look_into(subfolder / DERIVED)[1]
        return own | foreign

    def _read(self, listing: _Listing) -> _Contents:
        voices: dict[str, HouseholdVoice] = {}
        faults = []
        for folder, files in listing.items():
            is_own = folder.parent == self.folder
            try:
                if is_own and VOICE_FILE not in files:
                    raise RequestError(
                        f"It has no {VOICE_FILE}. Add the voice again; one from wyoming-piper belongs in "
                        "<language>/<name>/."
                    )
                voice = (
                    folders.read_voice(folder)
                    if is_own
                    else folders.read_piper_voice(folder, self.clips.make)
                )
                first = voices.setdefault(voice.key, voice)
                if first is not voice and is_own == (first.folder.parent == self.folder):
                    raise RequestError(f"{first.folder} has a voice of the same name. Rename one of them.")
            except StillDecoding:
                continue
            except (PlainError, OSError) as error:
                faults.append(f"Skipped the voice in {folder}: {error}")
        return _Contents(listing, tuple(voice for _, voice in sorted(voices.items())), tuple(faults))


def _look_into(folder: Path) -> tuple[list[Path], dict[str, tuple[int, ...]]]:
    subfolders = []
    files: dict[str, tuple[int, ...]] = {}
    with suppress(OSError):
        for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
            with suppress(OSError):  # it may be going this moment
                if entry.name.startswith("."):
                    continue
                if entry.is_dir():
                    subfolders.append(Path(entry.path))
                elif entry.is_file():
                    status = entry.stat()
                    files[entry.name] = (status.st_ino, status.st_size, status.st_ctime_ns)
    return subfolders, files


def _copied(original: HouseholdVoice, voice: HouseholdVoice) -> HouseholdVoice:
    """Give one of wyoming-piper's voices a folder of our own, since its layout has no place for settings."""
    if original.source_dir.is_dir():
        shutil.copytree(original.source_dir, voice.source_dir, dirs_exist_ok=True)
    if original.recording is None:
        return voice
    wav = original.recording.path.read_bytes()
    recording = folders.recording_in(voice.folder, wav)
    write_file(recording.path, wav)
    return replace(voice, recording=recording)


def _sweep(folder: Path, keep: Sequence[Path]) -> None:
    for pattern in (RECORDINGS, f".*{PARTIAL_SUFFIX}", f"{DERIVED}/*"):
        for path in set(folder.glob(pattern)).difference(keep):
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink(missing_ok=True)
    with suppress(OSError):
        (folder / DERIVED).rmdir()
