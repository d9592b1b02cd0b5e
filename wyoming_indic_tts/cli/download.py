import argparse
import asyncio
import sys
from contextlib import closing

from ..engines.base import Provider, Speaker
from ..errors import PlainError
from ..progress import ProgressBars
from ..settings import Settings
from ..speech.announcer import Announcer


def run(arguments: argparse.Namespace, settings: Settings) -> int:
    return asyncio.run(_download(settings))


async def _download(settings: Settings) -> int:
    failures: dict[str, PlainError] = {}
    with closing(ProgressBars()) as progress:
        async with Announcer(settings, progress) as announcer:
            for provider in {
                p.name: p for p in (*announcer.providers.values(), *announcer.standbys)
            }.values():
                try:
                    for speaker, language in _wanted(provider, announcer):
                        await announcer.wait_until_ready(speaker, language)
                    await announcer.setup.repair(provider)
                    progress.close()
                    print(f"{provider.title} is {'ready' if provider.speakers() else 'not installed'}.")
                except PlainError as error:
                    failures[provider.title] = error
    for title, failure in failures.items():
        print(f"{title} is not ready. {failure}", file=sys.stderr)
    return 1 if failures else 0


def _wanted(provider: Provider, announcer: Announcer) -> list[tuple[Speaker, str]]:
    """Designing a voice takes minutes, so without --language only the default voice's language is done."""
    default = announcer.catalog.find()
    languages = announcer.settings.languages or (default.language,)
    wanted = [(s, language) for s in provider.speakers() for language in languages if language in s.languages]
    wanted += [
        (v.speaker, v.language) for v in announcer.catalog.own_voices() if v.speaker.engine == provider.name
    ]
    if default.speaker.engine == provider.name:
        wanted.append((default.speaker, default.language))
    return wanted
