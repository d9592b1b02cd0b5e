"""What must outlive a restart, or found speech would be dropped and made again: patterns, and numbers' ranges."""

import json
import logging
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ..files import write_file
from .numbers import Range, written_values
from .traffic import Pattern

_LOGGER = logging.getLogger(__name__)

VERSION = 1


@dataclass(frozen=True)
class Remembered:
    patterns: list[Pattern] = field(default_factory=list)
    ranges: dict[tuple[str, str | None], Range] = field(default_factory=dict)  # by entity and attribute


def load(path: Path) -> Remembered:
    try:
        stored = json.loads(path.read_bytes())
        if stored["version"] == VERSION:
            patterns = [Pattern(**each) for each in stored["patterns"]]
            ranges = {(entity, name): Range(**each) for entity, name, each in stored["ranges"]}
            # Using each one now shows whether it is sound.
            return Remembered(
                [each for each in patterns if each.written and each.day > 0],
                {key: each for key, each in ranges.items() if written_values(each)},
            )
    except FileNotFoundError:
        pass
    except (OSError, ValueError, LookupError, TypeError, ArithmeticError):
        _LOGGER.warning("%s cannot be read, so its messages will be learnt again.", path)
    return Remembered()


def save(path: Path, remembered: Remembered) -> None:
    patterns = [asdict(each) for each in remembered.patterns]
    ranges = [[*key, asdict(each)] for key, each in remembered.ranges.items()]
    try:
        write_file(path, json.dumps({"version": VERSION, "patterns": patterns, "ranges": ranges}))
    except OSError as error:
        _LOGGER.warning("What was learnt of the home cannot be stored: %s", error)
