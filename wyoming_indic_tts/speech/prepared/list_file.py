"""The list that `prepare` reads: one announcement a line, however an editor or a spreadsheet saved it."""

import csv
import io
import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from ...errors import RequestError
from ...files import read_user_text
from ...settings import LONGEST_TEXT
from .record import tidy

LARGEST_FILE = 1_000_000
_HEADING = re.compile(r"(announcement|message|text|phrase)s?:?", re.IGNORECASE)
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*)"')
_LINE = re.compile(r'^"(?:[^"]|"")*"[ ,;\t]*$|^.*', re.MULTILINE)  # a quoted cell may have several lines
_SPREADSHEET_HINT = re.compile(r"sep=.?", re.IGNORECASE)
_COMMENTS = ("#", "```")
_MOST_TITLE_LINES = 10  # before a table's heading
_EMPTY_CELLS = " ,;\ufeff\x1a"


def read_announcements(path: Path) -> list[str]:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise RequestError(f"{path} is larger than the limit of 1 MB. Split it into several lists.")
        content = read_user_text(path)
    except OSError as error:
        raise RequestError(
            f"{path} cannot be read ({error.strerror}). Give the path of a text file."
        ) from None
    try:
        lines = list(_lines(content, path))
    except csv.Error as error:
        raise RequestError(
            f"{path} cannot be read as a table ({error}). Check its quotation marks."
        ) from None
    texts: list[str] = []
    for number, line in lines:
        text = tidy(line).strip(_EMPTY_CELLS)
        if cell := _QUOTED_CELL.fullmatch(text):
            text = cell[1].replace('""', '"').strip()
        is_heading = not texts and (_HEADING.fullmatch(text) or _SPREADSHEET_HINT.fullmatch(text))
        if len(text) > LONGEST_TEXT:
            raise RequestError(
                f"Line {number} of {path} is over the limit of {LONGEST_TEXT:,} characters. Split it."
            )
        if "\0" in text:
            raise RequestError(f"{path} is not a text file. Save the list as plain UTF-8 text.")
        if text and not text.startswith(_COMMENTS) and not is_heading:
            texts.append(text)
    if not texts:
        raise RequestError(f"{path} holds no announcement. Write one on each line.")
    return list(dict.fromkeys(texts))


def _lines(content: str, path: Path) -> Iterator[tuple[int, str]]:
    """Each with its number. Of a table whose heading names several columns, only the announcements' column."""
    lines = content.splitlines()
    for at, separator in itertools.product(range(min(len(lines), _MOST_TITLE_LINES)), "\t;,"):
        names = [name.strip(' "') for name in lines[at].rstrip(separator).split(separator)]
        column = next((index for index, name in enumerate(names) if _HEADING.fullmatch(name)), None)
        if column is None or len(names) == 1 or not _heads_a_table(lines, at, separator, column):
            continue
        rows = csv.reader(io.StringIO("\n".join(lines[at:])), delimiter=separator, skipinitialspace=True)
        for row in rows:
            if any(cell.strip() for cell in row[len(lines[at].split(separator)) :]):
                raise RequestError(
                    f"Line {at + rows.line_num} of {path} has more cells than the heading. "
                    "Put its announcement in double quotes."
                )
            yield at + rows.line_num, "".join(row[column : column + 1])
        return
    number = 1
    for line in _LINE.findall("\n".join(lines)):
        yield number, line
        number += line.count("\n") + 1


def _heads_a_table(lines: list[str], at: int, separator: str, column: int) -> bool:
    """A line such as "Message, sir" or "Rahul, message" may be an announcement, so the rows must fit it."""
    is_spaced = f"{separator} " in lines[at]
    if not is_spaced and all(_SPREADSHEET_HINT.fullmatch(line) for line in lines[:at]):
        return True
    rows = [line for line in lines[at + 1 :] if line.strip() and not line.startswith(_COMMENTS)]
    return bool(rows) and all(separator in row for row in rows) and not (is_spaced and column == 0)
