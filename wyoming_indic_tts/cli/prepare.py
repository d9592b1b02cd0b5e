import argparse
import asyncio
import sys
from collections.abc import Iterator
from contextlib import closing
from functools import partial

from ..errors import ModelError, PlainError
from ..progress import Progress, ProgressBars
from ..settings import Settings
from ..speech.announcer import Announcer
from ..speech.prepared.list_file import read_announcements
from ..speech.prepared.lock import CannotStore
from ..speech.prepared.takes import IN_FLIGHT, all_or_none
from ..speech.prepared.templates import variants_of
from ..voices.catalog import Voice

TASK = "Preparing announcements"


def run(arguments: argparse.Namespace, settings: Settings) -> int:
    return asyncio.run(_prepare(read_announcements(arguments.file), settings))


async def _prepare(texts: list[str], settings: Settings) -> int:
    counts: dict[str, int | None] = {}  # of variants; None for a plain announcement
    for text in texts:
        try:
            variants = variants_of(text)
            counts[text] = None if variants is None else len(variants)
        except PlainError as error:
            _report(text, error)
    with closing(ProgressBars()) as progress:
        async with Announcer(settings, progress) as announcer:
            voice = announcer.catalog.find()
            failures = await _render(counts, announcer, voice, progress)
    for text, count in counts.items():
        if text in failures:
            _report(text, failures[text])
        else:
            print(text if count is None else f"{text}  ({count:,} variants)")
    prepared = len(counts) - len(failures)
    print(f"Prepared {prepared} of {len(texts)} announcements as {voice.base_id}.")
    return 0 if prepared == len(texts) else 1


async def _render(
    counts: dict[str, int | None], announcer: Announcer, voice: Voice, progress: Progress
) -> dict[str, PlainError]:
    plain = [text for text, count in counts.items() if count is None]
    templates = [text for text, count in counts.items() if count is not None]
    failures = {}
    done = 0

    async def attempt(text: str, task: str) -> None:
        try:
            await announcer.renderer.prepare(text, voice, partial(progress, task))
        except (ModelError, CannotStore):
            raise
        except PlainError as error:
            failures[text] = error

    async def work_through(queue: Iterator[str]) -> None:
        nonlocal done
        for text in queue:
            await attempt(text, TASK)
            done += 1
            progress(TASK, done, len(plain))

    if plain:
        progress(TASK, 0, len(plain))
        queue = iter(plain)
        await all_or_none(work_through(queue) for _ in range(IN_FLIGHT))
    for number, text in enumerate(templates, 1):
        await attempt(
            text, f"Preparing template {number} of {len(templates)}, with {counts[text]:,} variants"
        )
    return failures


def _report(text: str, error: PlainError) -> None:
    print(f"Not prepared: {text}\n  {error}", file=sys.stderr)
