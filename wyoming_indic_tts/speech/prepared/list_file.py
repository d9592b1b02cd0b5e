"""The list that `prepare` reads: one announcement a line, however an editor or a spreadsheet saved it."""

import re
from pathlib import Path

from ...errors import RequestError
from ...files import read_user_text
from ...settings import LONGEST_TEXT
from .record import tidy

LARGEST_FILE = 1_000_000
_HEADING = re.compile(r"(announcement|message|text|phrase)s?:?", re.IGNORECASE)
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*)"')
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
    texts: list[str] = []
    for number, line in enumerate(content.splitlines(), 1):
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
        if text and not text.startswith("#") and not is_heading:
            texts.append(text)
    if not texts:
        raise RequestError(f"{path} holds no announcement. Write one on each line.")
    return list(dict.fromkeys(texts))
