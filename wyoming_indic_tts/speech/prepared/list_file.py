"""The list that `prepare` reads: one announcement a line, however an editor or a spreadsheet saved it."""

import csv
import io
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
        lines = list(_lines(content))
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
        if text and not text.startswith(("#", "```")) and not is_heading:
            texts.append(text)
    if not texts:
        raise RequestError(f"{path} holds no announcement. Write one on each line.")
    return list(dict.fromkeys(texts))


def _lines(content: str) -> Iterator[tuple[int, str]]:
    """Each with its number. Of a table whose heading names several columns, only the announcements' column."""
    content = "\n".join(content.splitlines())
    first = next((line for line in content.split("\n", 2)[:2] if not _SPREADSHEET_HINT.fullmatch(line)), "")
    for separator in "\t;,":
        names = [name.strip('"') for name in first.rstrip(separator).split(separator)]
        # "Message, sir" is an announcement.
        is_table = len(names) > 1 and not any(name.startswith(" ") for name in names)
        if is_table and (columns := [at for at, name in enumerate(names) if _HEADING.fullmatch(name)]):
            rows = csv.reader(io.StringIO(content), delimiter=separator)
            yield from ((rows.line_num, "".join(row[columns[0] : columns[0] + 1])) for row in rows)
            return
    number = 1
    for line in _LINE.findall(content):
        yield number, line
        number += line.count("\n") + 1
