import argparse
import sys

from ..errors import RequestError
from ..files import decode_user_text
from ..settings import LONGEST_TEXT, Settings
from ..text.languages import find_language
from ..text.pronunciations import Pronunciations
from ..text.reader import read_aloud


def run(arguments: argparse.Namespace, settings: Settings) -> int:
    language = find_language(settings.languages[0] if settings.languages else settings.voice or "hi").code
    pronunciations = Pronunciations(settings.pronunciations_file)
    text = decode_user_text(sys.stdin.buffer.read(), "Standard input")
    # Not splitlines(), which also cuts at characters that no editor shows as a new line.
    lines = text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n").split("\n") if text else []
    for number, line in enumerate(lines, 1):
        if len(line) > LONGEST_TEXT:
            raise RequestError(f"Line {number} is over the limit of {LONGEST_TEXT:,} characters. Split it.")
    for line in lines:
        spoken = " ".join(s.text for s in read_aloud(line, language, pronunciations) if s.text)
        sys.stdout.buffer.write(f"{spoken}\n".encode())
    sys.stdout.flush()
    return 0
