"""The household's own spellings of names, kept in a file that is re-read when it changes."""

import json
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import regex

from ... import files
from ...errors import RequestError
from ...messages import Message
from .list_file import (
    WORD,
    Entry,
    FaultyLine,
    PronunciationList,
    checked_entry,
    parse_list,
    with_entry,
    without_entry,
)

__all__ = ["Entry", "FileState", "Pronunciations"]

_LOGGER = logging.getLogger(__name__)

# Many editors empty a file and then write it, and reading in between would drop every spelling.
SAVING_SECONDS = 1

_JOINS_A_WORD = regex.compile(r"[\p{L}\p{M}\d]")


@dataclass(frozen=True)
class FileState:
    source: str = ""
    in_use: PronunciationList = field(default_factory=PronunciationList)
    faulty_lines: list[FaultyLine] = field(default_factory=list)
    problem: str | None = None  # why the file as a whole cannot be trusted
    is_last_good: bool = False  # whether `in_use` is from before that

    @property
    def faults(self) -> list[str]:
        problem = self.problem
        if self.is_last_good:
            problem = Message(
                "pronunciations.last-good", "{problem} The last good list is still in use.", problem=problem
            )
        return [*([problem] if problem else []), *map(str, self.faulty_lines)]


class Pronunciations:
    def __init__(self, path: Path) -> None:
        self.path = path
        # On disk as well, or a restart would drop every spelling and have announcements rendered without them.
        self._last_good_path = path.with_name(f".{path.name}.last-good")
        self._last_good: PronunciationList | None = None
        self._lock = threading.RLock()
        # Held from reading the list to saving a change. It is not `_lock`, for which speech would wait.
        self.editing = threading.RLock()
        self._stamp: files.Stamp | None = None
        self._content_read: bytes | None = None
        self._state = FileState()

    def entries(self) -> list[Entry]:
        return list(self.state().in_use.entries.values())

    def faults(self) -> list[str]:
        return self.state().faults

    def source(self) -> str:
        """The file as text, comments and faulty lines included."""
        return _readable(self._content())

    def last_good_source(self) -> str | None:
        """The last list that could be read and had an entry."""
        with suppress(OSError, RequestError):
            return files.read_user_text(self._last_good_path)
        return None

    def save(self, text: str) -> None:
        self._write(text)

    def add(
        self, written: str, spoken: str, language: str | None = None, *, everywhere: bool = False
    ) -> Entry | None:
        """Add one entry or change its spelling, and return the entry that it replaced.

        With `everywhere`, the name's spellings for single languages go, since they would win over it.
        """
        entry = checked_entry(written, spoken, language)

        def change(source: str) -> str:
            for each in parse_list(source).exceptions_to(entry) if everywhere else ():
                source = without_entry(source, each.written, each.language)
            return with_entry(source, entry)

        return self._edit(change).entries.get(entry.key)

    def remove(self, written: str, language: str | None = None) -> None:
        if self._edit(lambda source: without_entry(source, written, language)).entries and not self.entries():
            self._last_good_path.unlink(missing_ok=True)  # it holds only the entry that was removed

    def apply(self, text: str, language: str) -> str:
        """Respell whole words, whatever their case; the longest entry wins, then the one for this language."""
        respelled = ""
        copied = 0
        for start, end, spoken in self._matches(text, language):
            respelled += text[copied:start]
            # An emoji or a sign needs no space beside a word, but its spelling does.
            before = _JOINS_A_WORD.match(respelled[-1:]) and not _JOINS_A_WORD.match(text[start])
            after = _JOINS_A_WORD.match(text[end : end + 1]) and not _JOINS_A_WORD.match(text[end - 1])
            respelled += f"{' ' if before else ''}{spoken}{' ' if after else ''}"
            copied = end
        return respelled + text[copied:]

    def spans(self, text: str, language: str) -> list[tuple[int, int]]:
        """Where `apply` would respell."""
        return [(start, end) for start, end, _ in self._matches(text, language)]

    def state(self) -> FileState:
        with self._lock:
            earlier = self._state
            stamp = files.stamp_of(self.path)
            if stamp and stamp == self._stamp:
                return earlier
            try:
                content = self._content()
                if self._content_read is not None and _is_being_saved(stamp):
                    return earlier
                if content != self._content_read:
                    self._state, self._content_read = self._read(content), content
                self._stamp = stamp if stamp and stamp.is_settled else None
            except OSError as error:
                self._stamp = self._content_read = None  # the next read may succeed with the file unchanged
                problem = Message(
                    "pronunciations.unreadable",
                    "The pronunciations cannot be read: {cause}.",
                    cause=error.strerror,
                )
                self._state = self._fallen_back(FileState(self._state.source, problem=problem))
            known = set(earlier.faults)
            for fault in self._state.faults:
                if fault not in known:
                    _LOGGER.warning("%s: %s", self.path, fault)
            return self._state

    def _matches(self, text: str, language: str) -> Iterator[tuple[int, int, str]]:
        listed = self.state().in_use
        words = list(WORD.finditer(text)) if listed.entries else []
        keys = [word[0].casefold() for word in words]
        end = 0
        for index, word in enumerate(words):
            if word.start() < end:
                continue
            for count in sorted(listed.word_counts.get(keys[index], ()), reverse=True):
                key = tuple(keys[index : index + count])
                if entry := listed.entries.get((language, key)) or listed.entries.get((None, key)):
                    end = words[index + len(key) - 1].end()
                    yield word.start(), end, entry.spoken
                    break

    def _edit(self, change: Callable[[str], str]) -> PronunciationList:
        """Change the file as it is now, in its own encoding. Returns the list from before."""
        with self.editing:
            state = self.state()
            if state.problem:
                raise RequestError(
                    Message(
                        "pronunciations.unchanged", "Nothing was changed. {problem}", problem=state.problem
                    )
                )
            if (changed := change(state.source)) != state.source:
                self._write(changed.encode(json.detect_encoding(self._content())))
            return state.in_use

    def _write(self, content: bytes | str) -> None:
        with self._lock:
            files.write_file(self.path, content)
            self._stamp = self._content_read = None

    def _content(self) -> bytes:
        try:
            return self.path.read_bytes()
        except FileNotFoundError:
            return b""

    def _read(self, content: bytes) -> FileState:
        source = _readable(content)
        try:
            listed = parse_list(source)
        except RequestError as error:
            return self._fallen_back(FileState(source, problem=str(error)))
        state = FileState(source, listed, listed.faulty_lines)
        if line := _first_damaged_line(content, source):
            problem = Message(
                "pronunciations.damaged",
                "Line {line} of the pronunciations is damaged, or not UTF-8. Correct it and save the list.",
                line=line,
            )
            return self._fallen_back(replace(state, problem=problem))
        self._last_good = listed
        with suppress(OSError):
            # An emptied list leaves the copy, from which the page can bring the entries back.
            if listed.entries and (
                not self._last_good_path.exists() or self._last_good_path.read_bytes() != content
            ):
                files.write_file(self._last_good_path, content)
        return state

    def _fallen_back(self, state: FileState) -> FileState:
        """With the last good list in use. Without one, the lines that could be read are."""
        if self._last_good is None:
            with suppress(OSError, RequestError):
                self._last_good = parse_list(files.read_user_text(self._last_good_path))
        if self._last_good and self._last_good.entries:
            return replace(state, in_use=self._last_good, is_last_good=True)
        return state


def _is_being_saved(stamp: files.Stamp | None) -> bool:
    return (
        stamp is not None and not stamp.size and abs(time.time() - stamp.modified_ns / 1e9) < SAVING_SECONDS
    )


def _readable(content: bytes) -> str:
    """With a mark for each bad byte, so that the line can be shown and corrected."""
    return content.decode(json.detect_encoding(content), errors="replace")


def _first_damaged_line(content: bytes, source: str) -> int | None:
    try:
        files.decode_user_text(content, "")
        position = source.find("\0")  # what a power cut leaves on some file systems
    except RequestError:
        position = source.find("\ufffd")
    return len(f"{source[:position]}.".splitlines()) if position >= 0 else None
