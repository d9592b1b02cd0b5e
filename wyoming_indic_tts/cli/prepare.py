import argparse
import asyncio
import sys
from contextlib import closing

from ..errors import ModelError, PlainError
from ..progress import ProgressBars
from ..settings import Settings
from ..speech.announcer import Announcer
from ..speech.prepared.list_file import read_announcements

TASK = "Preparing announcements"


def run(arguments: argparse.Namespace, settings: Settings) -> int:
    return asyncio.run(_prepare(read_announcements(arguments.file), settings))


async def _prepare(texts: list[str], settings: Settings) -> int:
    failures = {}
    with closing(ProgressBars()) as progress:
        async with Announcer(settings, progress) as announcer:
            voice = announcer.catalog.find()
            for done, text in enumerate(texts):
                progress(TASK, done, len(texts))
                try:
                    await announcer.prepare(text, voice)
                except ModelError:
                    raise
                except PlainError as error:
                    failures[text] = error
            progress(TASK, len(texts), len(texts))
    for text in texts:
        if text in failures:
            print(f"Not prepared: {text}\n  {failures[text]}", file=sys.stderr)
        else:
            print(text)
    print(f"Prepared {len(texts) - len(failures)} of {len(texts)} announcements as {voice.id}.")
    return 1 if failures else 0
