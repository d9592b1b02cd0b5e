"""`voices list`, `voices add` and `voices remove`.

The rest of the program is imported late: the machine is checked for the native libraries before a
command runs, and after this module is loaded.
"""

import argparse
import asyncio
import json
import sys
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ..engines import provider_for
from ..engines.base import has_models
from ..errors import ModelError, PlainError, RequestError
from ..settings import Settings
from .options import common_options

if TYPE_CHECKING:
    from ..voices.catalog import Catalog
    from ..voices.household import HouseholdVoice


def add_commands(
    subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]", common: argparse.ArgumentParser
) -> None:
    voices = subparsers.add_parser(
        "voices", help="list the voices, or add and remove your own", allow_abbrev=False
    )
    actions = voices.add_subparsers(dest="action", metavar="{list,add,remove}", required=True)
    add_action = partial(actions.add_parser, parents=[common], allow_abbrev=False)

    listing = add_action("list", help="show every voice's id and label")
    listing.add_argument("--json", action="store_true", help="print JSON")
    listing.set_defaults(run=_list)

    # Here --rate is the voice's own, in place of the server's.
    adding = add_action(
        "add",
        parents=[common_options()],
        conflict_handler="resolve",
        help="add or replace a voice of your own",
        description="Add or replace a voice; give its --language. Record only someone who has agreed to it.",
    )
    adding.add_argument("name", metavar="NAME", help="in any script")
    source = adding.add_mutually_exclusive_group(required=True)
    source.add_argument("--audio", type=Path, metavar="FILE", help="5 to 10 seconds of one person speaking")
    source.add_argument("--describe", metavar="WORDS", help='design an OmniVoice speaker: "female, elderly"')
    adding.add_argument("--transcript", metavar="TEXT", help="the words of --audio, for an OmniVoice speaker")
    adding.add_argument(
        "--rate", dest="own_rate", type=float, default=1.0, help="speaking rate, 0.5 to 2 (default: 1)"
    )
    adding.set_defaults(run=_add, rate=None)

    removing = add_action("remove", help="delete a voice of your own")
    removing.add_argument("name", metavar="NAME")
    removing.set_defaults(run=_remove)


def _catalog(settings: Settings) -> "Catalog":
    from ..voices.catalog import Catalog

    return Catalog(settings, {name: provider_for(name, settings) for name in settings.engines})


def _list(arguments: argparse.Namespace, settings: Settings) -> int:
    voices = sorted(_catalog(settings).voices(), key=lambda voice: voice.language)
    if arguments.json:
        rows = [
            {
                "id": voice.id,
                "label": voice.label,
                "language": voice.language,
                "engine": voice.speaker.engine,
                "speaker": voice.speaker.name,
                "emotion": voice.emotion,
            }
            for voice in voices
        ]
        print(json.dumps(rows, ensure_ascii=False, indent=2))
    else:
        width = max((len(voice.id) for voice in voices), default=0)
        for voice in voices:
            print(f"{voice.id:{width}}  {voice.label}")
    return 0


def _add(arguments: argparse.Namespace, settings: Settings) -> int:
    from ..audio.recording import read_recording

    if len(settings.languages) != 1:
        raise RequestError("Give the language of the voice with one --language, such as --language hi.")
    if arguments.transcript is not None and arguments.audio is None:
        raise RequestError("--transcript gives the words of a recording, so it goes with --audio.")
    name, language, rate = arguments.name, settings.languages[0], arguments.own_rate
    catalog = _catalog(settings)
    library = catalog.library
    old = library.get(name)
    if arguments.audio is None:
        own = library.add_designed(name, language, arguments.describe, rate)
    else:
        own = library.add_recorded(
            name, language, read_recording(arguments.audio), arguments.transcript, rate
        )

    ids = " and ".join(voice.id for voice in catalog.voices_of(own))
    print(f"Replaced {old.name}" if old else f"Added {own.name}", f"as {ids}." if ids else "to the library.")
    for note in catalog.notes_on(own):
        print(note, file=sys.stderr)
    if old:
        print(
            "Home Assistant replays what it heard before. The add-on clears that by itself; elsewhere, run "
            "the action tts.clear_cache.",
            file=sys.stderr,
        )
    return asyncio.run(_finish(own, settings))


async def _finish(own: "HouseholdVoice", settings: Settings) -> int:
    """Clone or design the voice now, with each engine that has been downloaded."""
    from ..progress import ProgressBars
    from ..speech.announcer import Announcer

    status = 0
    bars = ProgressBars()
    async with Announcer(settings, bars) as announcer:
        for voice in announcer.catalog.voices_of(own):
            provider = announcer.providers[voice.speaker.engine]
            try:
                if not has_models(provider, settings.models_dir):
                    raise ModelError(f"{provider.title} is not downloaded yet.")
                with closing(bars):
                    await announcer.wait_until_ready(voice.speaker, voice.language)
            except ModelError as error:
                print(f"{voice.id} is kept, and the server will finish it later. {error}", file=sys.stderr)
            except PlainError as error:
                print(f"{voice.id} is kept, but cannot speak. {error}", file=sys.stderr)
                status = 1
            else:
                print(f"{voice.id} is ready.")
    return status


def _remove(arguments: argparse.Namespace, settings: Settings) -> int:
    _catalog(settings).library.remove(arguments.name)
    print(f"Removed {arguments.name}.")
    return 0
