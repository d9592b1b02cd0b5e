import argparse
import asyncio
import json
import shutil
import textwrap
from contextlib import closing
from dataclasses import asdict

from ..doctor.report import examine
from ..engines.base import CheckResult
from ..progress import ProgressBars
from ..settings import Settings

DETAIL_COLUMN = 44


def run(arguments: argparse.Namespace, settings: Settings) -> int:
    with closing(ProgressBars()) as progress:
        results = asyncio.run(examine(settings, progress))
    is_healthy = all(result.status != "failed" for result in results)
    if arguments.json:
        print(json.dumps({"ok": is_healthy, "findings": list(map(asdict, results))}, indent=1))
    else:
        print(*map(_row, results), sep="\n")
    return 0 if is_healthy else 1


def _row(result: CheckResult) -> str:
    heading = f"{result.status:<9}{result.name}  ".ljust(DETAIL_COLUMN)
    width = max(110, shutil.get_terminal_size().columns) - DETAIL_COLUMN
    lines = [
        line
        for text in (result.detail, result.measurement or "")
        for line in textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
    ]
    if len(heading) > DETAIL_COLUMN:
        heading, lines = heading.rstrip(), ["", *lines]
    return heading + ("\n" + " " * DETAIL_COLUMN).join(lines)
