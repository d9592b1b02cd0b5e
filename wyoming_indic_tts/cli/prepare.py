import argparse
import asyncio
import sys
from contextlib import closing
from functools import partial

from ..errors import PlainError
from ..home_assistant import HomeAssistant
from ..progress import ProgressBars
from ..settings import Settings
from ..speech.announcer import Announcer
from ..speech.prepared.found import FoundMessage
from ..speech.prepared.jinja import has_jinja
from ..speech.prepared.list_file import read_announcements
from ..voices.catalog import Voice

TASK = "Preparing announcements"


def run(arguments: argparse.Namespace, settings: Settings) -> int:
    return asyncio.run(_prepare(read_announcements(arguments.file), settings))


async def _prepare(texts: list[str], settings: Settings) -> int:
    with closing(ProgressBars()) as progress:
        async with Announcer(settings, progress) as announcer:
            voice = announcer.catalog.find()
            added = await _add(texts, announcer, voice)
            ids = [entry_id for each in added.values() for entry_id in each]
            if ids:
                await announcer.prepared.finish(ids, partial(progress, TASK))
            listing = await announcer.prepared.as_json()
    rows = {row["id"]: row for row in listing["announcements"] + listing["templates"]}
    prepared = 0
    for text, ids in added.items():
        own = [rows.get(each, {}) for each in ids]
        if unready := [row for row in own if row.get("state") != "ready"]:
            _report(text, unready[0].get("problem") or "It was changed or deleted while it was being made.")
        else:
            count = sum(row.get("total", 0) for row in own)
            print(f"{text}  ({count:,} variants)" if count else text)
            prepared += 1
    print(f"Prepared {prepared} of {len(texts)} announcements as {voice.base_id}.")
    return 0 if prepared == len(texts) else 1


async def _add(texts: list[str], announcer: Announcer, voice: Voice) -> dict[str, list[str]]:
    """Store the texts, and return the entries of each. Those that are refused are reported before any work."""
    url, token = announcer.settings.home_assistant_url, announcer.settings.home_assistant_token
    home_assistant = HomeAssistant(url, token, announcer)
    wanted: dict[str, str | FoundMessage] = {}
    for text in texts:
        try:
            wanted[text] = line = (
                await home_assistant.expand(text, voice.id) if url and has_jinja(text) else text
            )
        except PlainError as error:
            _report(text, error)
        else:
            if isinstance(line, FoundMessage) and line.reason:
                print(f"Only part of this can be prepared: {text}\n  {line.reason}", file=sys.stderr)
    added = {}
    results = await announcer.prepared.add_all([(each, voice) for each in wanted.values()])
    for text, result in zip(wanted, results, strict=True):
        if isinstance(result, PlainError):
            _report(text, result)
        else:
            added[text] = result
    return added


def _report(text: str, problem: object) -> None:
    print(f"Not prepared: {text}\n  {problem}", file=sys.stderr)
