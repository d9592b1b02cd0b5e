"""The server's notes to itself across a restart. Losing one costs little, so a damaged one reads as empty."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...files import write_file


def read_notes(path: Path, version: int) -> dict[str, Any]:
    with suppress(OSError, ValueError):
        notes = json.loads(path.read_bytes())
        if isinstance(notes, dict) and notes.get("version") == version:
            return notes
    return {}


def write_notes(path: Path, **notes: object) -> None:
    # Waiting for a busy disk would hold up every client.
    with suppress(OSError):
        write_file(path, json.dumps(notes), durable=False)
