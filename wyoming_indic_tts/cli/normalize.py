import argparse
import io
import json
import sys
from collections.abc import Iterator

from ..errors import RequestError
from ..settings import LONGEST_TEXT, Settings
from ..text.lexicon.languages import find_language
from ..text.pronunciations.saved import Pronunciations
from ..text.reader import read_aloud


def run(arguments: argparse.Namespace, settings: Settings) -> int:
    language = find_language(settings.languages[0] if settings.languages else settings.voice or "hi").code
    pronunciations = Pronunciations(settings.pronunciations_file)
    for line in _input_lines():
        sentences = read_aloud(line, language, pronunciations, romanised=settings.romanised == "auto")
        print(" ".join(sentence.text for sentence in sentences if sentence.text), flush=True)
    return 0


def _input_lines() -> Iterator[str]:
    """Each line as soon as it is complete, so that a terminal or a live pipe gets its answer."""
    with open(sys.stdin.fileno(), "rb", closefd=False) as received:
        if not (beginning := received.peek(4)):
            return
        text = io.TextIOWrapper(received, json.detect_encoding(beginning))
        try:
            for number, line in enumerate(iter(lambda: text.readline(LONGEST_TEXT + 1), ""), 1):
                if len(line := line.removesuffix("\n")) > LONGEST_TEXT:
                    raise RequestError(
                        f"Line {number} is over the limit of {LONGEST_TEXT:,} characters. Split it."
                    )
                yield line
        except UnicodeError:
            raise RequestError("Standard input is not Unicode text. Save it again as UTF-8.") from None
