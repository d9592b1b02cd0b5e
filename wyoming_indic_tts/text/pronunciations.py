"""The household's own spellings of names, kept in a file that is re-read when it changes."""

import csv
import logging
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import regex

from .. import files
from ..errors import RequestError
from .cleaning import tidy_characters
from .languages import LANGUAGES, find_language

_LOGGER = logging.getLogger(__name__)

FORMAT_VERSION = 1
_LONGEST_CELL = 200
_COLUMNS = ("written", "spoken", "language")
_SEPARATORS = "\t=;|,"
_QUOTED = regex.compile(r'"[^"]*"')
_VERSION = regex.compile(r'[#"\s]*version[\s"=:;,|]+(\d{1,6})(?:[.,]0+)?[\s";,|]*', regex.I)
_IGNORED = regex.compile(r'["\s]*#.*|"?sep=.*|[\s",;|]*', regex.I)
_LANGUAGE_NAMES = {
    name.casefold(): code for code, each in LANGUAGES.items() for name in (each.name, each.native_name)
}
# A change of script ends a word, so that a Latin name is found under an Indic case ending.
_WORD = regex.compile(r"[\p{Latin}\d]+|[[\p{L}\p{M}\u200c\u200d]--\p{Latin}]+|\S", regex.V1)


@dataclass(frozen=True)
class Entry:
    written: str
    spoken: str
    language: str | None
    """None stands for every language."""


@dataclass
class _Contents:
    entries: list[Entry] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    spellings: dict[tuple[str | None, tuple[str, ...]], str] = field(default_factory=dict)
    word_counts: dict[str, set[int]] = field(default_factory=dict)
    """For each first word, how many words the entries that start with it have."""


class Pronunciations:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.Lock()
        self._stamp: tuple[int, ...] | None = None
        self._contents = _Contents()

    def entries(self) -> list[Entry]:
        return list(self._current().entries)

    def faults(self) -> list[str]:
        return list(self._current().faults)

    def source(self) -> str:
        """The file as text, comments and faulty lines included."""
        return files.read_user_text(self.path) if self.path.exists() else ""

    def save(self, text: str) -> None:
        files.write_file(self.path, text)

    def apply(self, text: str, language: str) -> str:
        """Respell whole words, whatever their case; the longest entry wins, then the one for this language."""
        parts = []
        copied = 0
        for start, end, spoken in self._matches(text, language):
            parts += [text[copied:start], spoken]
            copied = end
        return "".join(parts) + text[copied:]

    def spans(self, text: str, language: str) -> list[tuple[int, int]]:
        """Where `apply` would respell."""
        return [(start, end) for start, end, _ in self._matches(text, language)]

    def _matches(self, text: str, language: str) -> Iterator[tuple[int, int, str]]:
        contents = self._current()
        words = list(_WORD.finditer(text)) if contents.entries else []
        keys = [word[0].casefold() for word in words]
        end = 0
        for index, word in enumerate(words):
            if word.start() < end:
                continue
            for count in sorted(contents.word_counts.get(keys[index], ()), reverse=True):
                key = tuple(keys[index : index + count])
                if spoken := contents.spellings.get((language, key)) or contents.spellings.get((None, key)):
                    end = words[index + len(key) - 1].end()
                    yield word.start(), end, spoken
                    break

    def _current(self) -> _Contents:
        with self._lock:
            try:
                status = self.path.stat()
                stamp = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
            except OSError:
                stamp = None
            if stamp != self._stamp:
                self._stamp = stamp
                try:
                    self._contents = _parse(self.source())
                except (OSError, ValueError, RequestError) as error:
                    self._contents = _Contents(faults=[f"The file cannot be read: {error}"])
                for fault in self._contents.faults:
                    _LOGGER.warning("%s: %s", self.path, fault)
            return self._contents


def _parse(source: str) -> _Contents:
    contents = _Contents()
    columns: tuple[str, ...] = _COLUMNS
    for number, line in enumerate(regex.split(r"\r\n|\r|\n", source), start=1):
        line = line.lstrip("\ufeff")
        if version := _VERSION.fullmatch(line):
            if int(version[1]) > FORMAT_VERSION:
                fault = f"Line {number}: version {version[1]} is newer than this program can read. Update the program."
                return _Contents(faults=[fault])
        elif not _IGNORED.fullmatch(line):
            try:
                cells = _cells(line)
                names = tuple(cell.casefold() for cell in cells)
                if {"written", "spoken"} <= set(names):
                    columns = names
                else:
                    _add(contents, _entry(cells, columns))
            except (ValueError, csv.Error, RequestError) as error:
                contents.faults.append(f"Line {number}: {error}")
    return contents


def _cells(line: str) -> list[str]:
    line = line.partition(" # ")[0].rstrip("\t ;,")
    bare = _QUOTED.sub("", line)
    separator = next((each for each in _SEPARATORS if each in bare.strip()), "\t")
    row = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    if len(row) == 1 and row[0] != line:
        # A spreadsheet kept a whole `written = spoken` line in one quoted cell.
        row = row[0].split("=")
    return [" ".join(tidy_characters(cell).split()) for cell in row]


def _entry(cells: list[str], columns: tuple[str, ...]) -> Entry:
    row = dict(zip(columns, cells, strict=False))
    written, spoken, language = (row.get(column, "") for column in _COLUMNS)
    if not written or not spoken or any(cells[max(len(columns), len(_COLUMNS)) :]):
        raise ValueError("write it as 'written = spoken' or 'written = spoken = language'.")
    if max(len(written), len(spoken)) > _LONGEST_CELL:
        raise ValueError(f"a name or spelling can have at most {_LONGEST_CELL} characters.")
    if "\ufffd" in written + spoken or not any(character.isalnum() for character in spoken):
        raise ValueError(
            "the spelling has no letters, or lost them when it was saved. Save the file as UTF-8."
        )
    language = language or ("" if "language" in columns else "".join(cells[len(columns) :]))
    if language.casefold() in ("", "*", "all"):
        return Entry(written, spoken, None)
    return Entry(written, spoken, _LANGUAGE_NAMES.get(language.casefold()) or find_language(language).code)


def _add(contents: _Contents, entry: Entry) -> None:
    words = tuple(word.casefold() for word in _WORD.findall(entry.written))
    earlier = contents.spellings.get((entry.language, words))
    if earlier is None:
        contents.entries.append(entry)
        contents.spellings[entry.language, words] = entry.spoken
        contents.word_counts.setdefault(words[0], set()).add(len(words))
    elif earlier != entry.spoken:
        raise ValueError(f"an earlier line spells {entry.written!r} as {earlier!r}. Remove one of the two.")
