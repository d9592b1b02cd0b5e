"""The text of `pronunciations.txt`: reading it, and changing one entry while the other lines stay as they are."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass, field

import regex

from ...errors import RequestError
from ...messages import Message
from ..lexicon.languages import LANGUAGES, find_language
from ..normalise.cleaning import tidy_characters

FORMAT_VERSION = 1
# A change of script ends a word, so that a Latin name is found under an Indic case ending.
WORD = regex.compile(
    r"[\p{Latin}\d]+|[[\p{L}\p{M}\u200c\u200d]--\p{Latin}]+|\p{Regional_Indicator}{2}|\S", regex.V1
)

_LONGEST_CELL = 200
_LONGEST_QUOTE = 80
_COLUMNS = ("written", "spoken", "language")
_SEPARATORS = "\t=;|,"
_LINE = regex.compile(r"([^\r\n]*)(\r\n|\r|\n|\Z)")
_QUOTED = regex.compile(r'"[^"]*"')
_VERSION = regex.compile(r'[#"\s]*version[\s"=:;,|]+(\d{1,6})(?:[.,]0+)?[\s";,|]*', regex.I)
_COMMENT = regex.compile(r'["\s]*#.*')
_NUMBERED = regex.compile(r'["\s]*#\d+\b.*')  # "#1 Son" is a name if the line is a sound entry
_IGNORED = regex.compile(r'"?sep=.*|[\s",;|]*', regex.I)
_LANGUAGE_NAMES = {
    name.casefold(): code for code, each in LANGUAGES.items() for name in (each.name, each.native_name)
}
_NOT_AN_ENTRY = Message(
    "pronunciations.not-an-entry", "Write it as 'written = spoken' or 'written = spoken = language'."
)

Key = tuple[str | None, tuple[str, ...]]


@dataclass(frozen=True)
class Entry:
    written: str
    spoken: str
    language: str | None
    """None stands for every language."""

    @property
    def key(self) -> Key:
        return _key(self.written, self.language)


@dataclass(frozen=True)
class FaultyLine:
    number: int
    text: str
    detail: str

    def __str__(self) -> str:
        return Message(
            "pronunciations.faulty-line",
            "Line {line}: “{text}”: {detail}",
            line=self.number,
            text=self.text,
            detail=self.detail,
        )


@dataclass(frozen=True)
class _Line:
    text: str
    ending: str
    # An entry's own form. For any other line, that of the last header.
    columns: tuple[str, ...]
    separator: str
    entry: Entry | None = None
    fault: str | None = None


@dataclass
class PronunciationList:
    entries: dict[Key, Entry] = field(default_factory=dict)
    faulty_lines: list[FaultyLine] = field(default_factory=list)
    word_counts: dict[str, set[int]] = field(default_factory=dict)
    """For each first word, how many words the entries that start with it have."""

    def exceptions_to(self, entry: Entry) -> list[Entry]:
        """The entries for one language that win over `entry`, if that is for every language."""
        language, words = entry.key
        own = (self.entries.get((code, words)) for code in LANGUAGES if language is None)
        return [each for each in own if each and each.spoken != entry.spoken]


def parse_list(source: str) -> PronunciationList:
    """Raises `RequestError` for a list of a newer version."""
    parsed = PronunciationList()
    for number, line in enumerate(_lines(source), start=1):
        fault = line.fault
        if entry := line.entry:
            _, words = key = entry.key
            parsed.word_counts.setdefault(words[0], set()).add(len(words))
            if (earlier := parsed.entries.setdefault(key, entry).spoken) != entry.spoken:
                fault = Message(
                    "pronunciations.twice",
                    "An earlier line spells {written!r} as {earlier!r}. Remove one of the two.",
                    written=entry.written,
                    earlier=earlier,
                )
        if fault:
            text = _tidy(line.text)
            quote = text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…"
            parsed.faulty_lines.append(FaultyLine(number, quote, fault))
    return parsed


def checked_entry(written: str, spoken: str, language: str | None) -> Entry:
    written, spoken = _tidy(written), _tidy(spoken)
    if not written or not spoken:
        raise RequestError(
            Message(
                "pronunciations.incomplete",
                "Give both the name as it is written and a spelling that shows how it is said.",
            )
        )
    if max(len(written), len(spoken)) > _LONGEST_CELL:
        raise RequestError(
            Message(
                "pronunciations.too-long",
                "A name or spelling can have at most {most} characters.",
                most=_LONGEST_CELL,
            )
        )
    if "\ufffd" in written + spoken or not any(character.isalnum() for character in spoken):
        raise RequestError(
            Message(
                "pronunciations.no-letters",
                "The spelling has no letters, or lost them in a file that was not saved as UTF-8.",
            )
        )
    return Entry(written, spoken, _language(language))


def with_entry(source: str, entry: Entry) -> str:
    """The list with `entry` in place of the one for the same name and language, or else at its end."""
    lines = list(_lines(source))
    ending = lines[0].ending or "\n"
    wanted = parse_list(source).entries | {entry.key: entry}
    old = next((line for line in lines if line.entry and line.entry.key == entry.key), None)
    others = [line for line in lines if line is old or not line.entry or line.entry.key != entry.key]
    rest = "".join(line.text + (line.ending or ending) for line in others if line.text or line.ending)
    if old:
        attempts = [
            "".join((_row(entry, old) if each is old else each.text) + each.ending for each in others)
        ]
    else:
        plain = _Line("", ending, _COLUMNS, "=")
        attempts = [
            rest + _row(entry, _Line("", ending, lines[-1].columns, lines[-1].separator)) + ending,
            # The header above may have no column for a language.
            rest + " = ".join(_COLUMNS) + ending + _row(entry, plain) + ending,
        ]
    for attempt in attempts:
        try:
            if parse_list(attempt).entries == wanted:
                return attempt
        except RequestError:
            continue
    raise RequestError(
        Message(
            "pronunciations.like-header",
            "{written!r} with that spelling would be read as the list's header or version.",
            written=entry.written,
        )
    )


def without_entry(source: str, written: str, language: str | None) -> str:
    key = _key(_tidy(written), _language(language))
    return "".join(
        line.text + line.ending for line in _lines(source) if not line.entry or line.entry.key != key
    )


def _key(written: str, language: str | None) -> Key:
    return language, tuple(word.casefold() for word in WORD.findall(written))


def _tidy(cell: str) -> str:
    return " ".join(tidy_characters(cell).split())


def _language(name: str | None) -> str | None:
    if not name or name.casefold() in ("*", "all"):
        return None
    return _LANGUAGE_NAMES.get(name.casefold()) or find_language(name).code


def _lines(source: str) -> Iterator[_Line]:
    columns: tuple[str, ...] = _COLUMNS
    header_separator = "="
    for text, ending in _LINE.findall(source):
        line = text.lstrip("\ufeff")
        line_columns, separator, entry, fault = columns, header_separator, None, None
        is_comment = _COMMENT.fullmatch(line)
        if version := _VERSION.fullmatch(line):
            if int(version[1]) > FORMAT_VERSION:
                raise RequestError(
                    Message(
                        "pronunciations.newer",
                        "The list has version {version}, which is newer than this program can read. "
                        "Update the program.",
                        version=version[1],
                    )
                )
        elif _NUMBERED.fullmatch(line) or not (is_comment or _IGNORED.fullmatch(line)):
            try:
                raw_cells, separator = _cells(line, header_separator, len(columns))
                cells = [_tidy(cell) for cell in raw_cells]
                names = tuple(cell.casefold() for cell in cells)
                if {"written", "spoken"} <= set(names):
                    line_columns = columns = names
                    header_separator = separator
                else:
                    # `written = spoken` means just that, even under a spreadsheet's header.
                    line_columns = _COLUMNS if separator == "=" != header_separator else columns
                    entry = _entry(cells, line_columns)
            except (csv.Error, RequestError) as error:
                fault = None if is_comment else _NOT_AN_ENTRY if isinstance(error, csv.Error) else str(error)
        yield _Line(text, ending, line_columns, separator, entry, fault)


def _cells(line: str, usual_separator: str, usual_count: int) -> tuple[list[str], str]:
    line = line.partition(" # ")[0]
    bare = _QUOTED.sub("", line)
    if usual_separator != "=" and " = " not in bare and bare.count(usual_separator) == usual_count - 1:
        separator = usual_separator  # any other one is part of a cell
    else:
        line = line.rstrip("\t ;,")
        separator = next((each for each in _SEPARATORS if each in _QUOTED.sub("", line).strip()), "\t")
    row = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    if row and not any(row[1:]) and line.lstrip().startswith('"'):
        # A spreadsheet kept a whole `written = spoken` line in one quoted cell.
        row, separator = row[0].split("="), "="
    return [cell.replace("\\#", "#").strip() for cell in row], separator


def _entry(cells: list[str], columns: tuple[str, ...]) -> Entry:
    row = dict(zip(columns, cells, strict=False))
    written, spoken, language = (row.get(column, "") for column in _COLUMNS)
    if not written or not spoken or any(cells[max(len(columns), len(_COLUMNS)) :]):
        raise RequestError(_NOT_AN_ENTRY)
    language = language or ("" if "language" in columns else "".join(cells[len(columns) :]))
    return checked_entry(written, spoken, language)


def _row(entry: Entry, old: _Line) -> str:
    """`entry` in the form of the line `old`, whose other columns and comment it keeps."""
    columns = old.columns if "language" in old.columns else (*old.columns, "language")
    row = dict(enumerate(_cells(old.text, old.separator, len(old.columns))[0]))
    for name, cell in zip(_COLUMNS, (entry.written, entry.spoken, entry.language or ""), strict=True):
        row[columns.index(name)] = cell
    cells = [_escaped(row.get(index, "")) for index in range(max(i for i, cell in row.items() if cell) + 1)]
    _, mark, comment = old.text.partition(" # ")
    return (" = " if old.separator == "=" else old.separator).join(cells) + mark + comment


def _escaped(cell: str) -> str:
    cell = regex.sub(r'(?<![^ "\\])#', r"\\#", cell)
    return '"' + cell.replace('"', '""') + '"' if set(cell) & {'"', *_SEPARATORS} else cell
