"""The list that `prepare` reads: one announcement a line, however an editor or a spreadsheet saved it."""

import csv
import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from ...errors import RequestError
from ...files import decode_user_text
from ...messages import Message
from ...settings import LONGEST_TEXT
from .wording import tidy

LARGEST_FILE = 1_000_000
_HEADING_WORD = (
    "(?:announcement|message|text|phrase|sentence|sandesh|ghoshn?a|ghoshana)s?"
    "|संदेश|सन्देश|घोषणा(?:एँ|एं)?|मैसेज|वाक्य|বার্তা|ঘোষণা|સંદેશ|ਸੁਨੇਹਾ|ବାର୍ତ୍ତା|செய்தி|அறிவிப்பு|సందేశం|ప్రకటన|ಸಂದೇಶ|സന്ദേശം|پیغام|اعلان"
)
# No more than this, since "New message for you" and "Message ID" head no announcements.
_HEADING = re.compile(
    rf"(?:(?:tts|spoken|hindi|english|{_HEADING_WORD})[ _])?(?:{_HEADING_WORD})(?: to say| \([^()]*\))?:?",
    re.IGNORECASE,
)
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*)"')
_LINE = re.compile(r'^"(?:[^"]|"")*"[ ,;\t]*$|^.*', re.MULTILINE)  # a quoted cell may have several lines
_SPREADSHEET_HINT = re.compile(r"sep=.?", re.IGNORECASE)
# What holds no border between cells: a template's field, a tag, an entity and a number such as 1,20,000.
_INSIDE_A_MESSAGE = re.compile(r"\{\{[^{}]*\}\}|\{[^{}]*\}|<[^<>]*>|&#?\w+;|(?<=\d)(?:,\d\d)*,\d{3}(?!\d)")
_BORDERS = {"\t": r"\S *\t+ *\S", ";": r";[^\s;]", ",": r",[^\s,]"}
_COMMENTS = ("#", "```")
_MOST_TITLE_LINES = 10  # before a table's heading
_EMPTY_CELLS = " ,;\ufeff\x1a"


def read_announcements(path: Path) -> list[str]:
    try:
        with path.open("rb") as file:
            return parse_announcements(file.read(LARGEST_FILE + 1), str(path))
    except OSError as error:
        raise RequestError(  # not on the page
            f"{path} cannot be read ({error.strerror}). Give the path of a text file."
        ) from None


def parse_announcements(content: bytes, name: str) -> list[str]:
    if len(content) > LARGEST_FILE:
        raise RequestError(
            Message(
                "list.too-large",
                "{name} is larger than the limit of 1 MB. Split it into several lists.",
                name=name,
            )
        )
    lines = decode_user_text(content, name).splitlines()
    if any("\0" in line for line in lines):
        raise RequestError(
            Message(
                "list.not-text", "{name} is not a text file. Save the list as plain UTF-8 text.", name=name
            )
        )
    texts: list[str] = []
    for number, text in _cells(lines, name):
        if len(text) > LONGEST_TEXT:
            raise RequestError(
                Message(
                    "list.long-line",
                    "Line {line} of {name} is over the limit of {limit:,} characters. Split it.",
                    line=number,
                    name=name,
                    limit=LONGEST_TEXT,
                )
            )
        is_heading = not texts and (_HEADING.fullmatch(text) or _SPREADSHEET_HINT.fullmatch(text))
        if text and not text.startswith(_COMMENTS) and not is_heading:
            texts.append(text)
    if not texts:
        raise RequestError(
            Message("list.empty", "{name} holds no announcement. Write one on each line.", name=name)
        )
    return list(dict.fromkeys(texts))


def _cells(lines: list[str], name: str) -> Iterator[tuple[int, str]]:
    """Yield each line with its number, or of a table only the cell in the announcements' column."""
    for at, separator in itertools.product(range(min(len(lines), _MOST_TITLE_LINES)), _BORDERS):
        if (column := _column_under(lines, at, separator, name)) is not None:
            yield from _column(lines, at, separator, column, name)
            return
    cells, number = [], 1
    for line in _LINE.findall("\n".join(lines)):
        cells.append((number, line))
        number += line.count("\n") + 1
    # A title or a short row does not make it any less a table.
    rows = _rows([line for _, line in cells])
    bare = [_QUOTED_CELL.sub("x", row.strip(" \t")) for row in rows]
    if any(sum(_has_border(row, each) for row in bare) >= max(2, len(rows) * 0.6) for each in _BORDERS):
        raise _no_column(name)
    for number, line in cells:
        text = tidy(line).strip(_EMPTY_CELLS)
        quoted = _QUOTED_CELL.fullmatch(text)
        yield number, quoted[1].replace('""', '"').strip() if quoted else text


def _column_under(lines: list[str], at: int, separator: str, name: str) -> int | None:
    """Return the announcements' column, if this line heads a table.

    A line such as "Message, sir" or "Rahul, message" may be an announcement, so the rows must fit it.
    """
    names = [tidy(each).strip(' "\ufeff') for each in lines[at].rstrip(separator).split(separator)]
    if len(names) == 1 or lines[at].startswith(_COMMENTS):
        return None
    is_spaced, rows = f"{separator} " in lines[at], _rows(lines[at + 1 :])
    rows_fit = sum(separator in row for row in rows) > len(rows) * (0.9 if is_spaced else 0.5)
    columns = [index for index, each in enumerate(names) if _HEADING.fullmatch(each)]
    is_first = not is_spaced and not _rows(lines[:at])
    if not columns or not (is_first or rows_fit) or (is_spaced and columns == [0] and not names[1].istitle()):
        return None
    if len(columns) > 1:
        raise _no_column(name)
    return columns[0]


def _column(lines: list[str], at: int, separator: str, column: int, name: str) -> Iterator[tuple[int, str]]:
    body = (f"{'' if line.startswith(_COMMENTS) else line.rstrip(' ')}\n" for line in lines[at:])
    rows = csv.reader(body, delimiter=separator, skipinitialspace=True, strict=True)
    number, width = at + 1, len(lines[at].split(separator))
    try:
        for row in rows:
            cells = [tidy(cell).strip(_EMPTY_CELLS) for cell in row]
            # A quote that is left open takes in the rows below it, as far as the next quote.
            if any(_has_border(cell.partition("\n")[2], separator) for cell in row):
                raise csv.Error
            if any(cells[width:]) or (any(cells) and len(cells) <= column):
                raise RequestError(
                    Message(
                        "list.cells",
                        "Line {line} of {name} has more cells than the heading, or fewer. "
                        "Give it every cell, and put its announcement in double quotes.",
                        line=number,
                        name=name,
                    )
                )
            if number > at + 1:
                yield number, "".join(cells[column : column + 1])
            number = at + rows.line_num + 1
    except csv.Error:
        raise RequestError(
            Message(
                "list.quotes",
                "Line {line} of {name} has a double quote that is not closed at the end of its cell. "
                "Close it, or remove it.",
                line=number,
                name=name,
            )
        ) from None


def _rows(lines: list[str]) -> list[str]:
    return [
        line
        for line in lines
        if line.strip(f"\t{_EMPTY_CELLS}")
        and not line.startswith(_COMMENTS)
        and not _SPREADSHEET_HINT.fullmatch(line)
    ]


def _has_border(line: str, separator: str) -> bool:
    return re.search(_BORDERS[separator], _INSIDE_A_MESSAGE.sub("", line)) is not None


def _no_column(name: str) -> RequestError:
    return RequestError(
        Message(
            "list.no-column",
            "{name} is a table, and it is not clear which column holds the announcements. Head that one alone "
            "“Message”. If each line is one announcement, put a space after its commas.",
            name=name,
        )
    )
