"""The `voices` and `sounds` commands' arguments, and `voices list`.

The rest of the program is imported late: the machine is checked for the native libraries before a
command runs, and after this module is loaded.
"""

import argparse
import asyncio
import json
from functools import partial
from importlib import import_module
from pathlib import Path

from ..engines import provider_for
from ..settings import Settings


def add_commands(
    subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]", common: argparse.ArgumentParser
) -> None:
    voices = subparsers.add_parser("voices", help="list the voices, or manage your own", allow_abbrev=False)
    actions = voices.add_subparsers(dest="action", required=True)
    listing = actions.add_parser(
        "list", help="show every voice's id and label", parents=[common], allow_abbrev=False
    )
    listing.add_argument("--json", action="store_true", help="print JSON")
    listing.set_defaults(run=_list)
    add_action = partial(_add_action, actions, common, "own_voices")

    adding = add_action("add", "add or replace a voice of your own. Record only someone who has agreed to it")
    source = adding.add_mutually_exclusive_group(required=True)
    source.add_argument("--audio", type=Path, metavar="FILE", help="5 to 10 seconds of one person speaking")
    source.add_argument("--describe", metavar="WORDS", help='design a voice: "female, elderly"')
    source.add_argument("--like", metavar="SPEAKER", help="make a preset of a speaker, such as mio-female")
    _add_adjustments(adding)
    adding.add_argument(
        "--trial", action="store_true", help="leave the old voice as it is until `voices keep`"
    )

    changing = add_action("change", "change a voice's pace, take, transcript, speaker, volume or chime")
    _add_adjustments(changing)
    changing.add_argument("--take", type=int, metavar="N", help="another draw of a designed voice, from 0")
    changing.add_argument("--like", metavar="SPEAKER", help="give a preset another speaker")
    changing.add_argument("--trial", action="store_true", help="change the trial of this name")

    add_action("show", "show a voice of your own, its trial, and what depends on it")
    keeping = add_action("keep", "make a trial the voice of its name")
    add_action("discard", "delete a trial, and leave the voice of its name as it is")
    removing = add_action("remove", "delete a voice of your own, or a damaged one by its folder: hi/amma")
    redrawing = add_action("redraw", "design a built-in voice again", "ID")
    redrawing.add_argument("--take", type=int, metavar="N", help="go back to this draw, from 0")

    sounds = subparsers.add_parser("sounds", help="list the chimes, or manage your own", allow_abbrev=False)
    add_action = partial(_add_action, sounds.add_subparsers(dest="action", required=True), common, "sounds")
    add_action("list", "show every sound that a message can name", None)
    adding_sound = add_action("add", "add or replace a sound of your own")
    adding_sound.add_argument(
        "file", type=Path, metavar="FILE", help="up to 30 seconds, in any common format"
    )
    removing_sound = add_action("remove", "delete a sound of your own")

    for parser in (adding, changing, keeping, removing, adding_sound, removing_sound):
        parser.add_argument("-y", "--yes", action="store_true", help="do not ask first, even in a terminal")


def _add_action(
    actions: "argparse._SubParsersAction[argparse.ArgumentParser]",
    common: argparse.ArgumentParser,
    module: str,
    name: str,
    purpose: str,
    subject: str | None = "NAME",
) -> argparse.ArgumentParser:
    parser = actions.add_parser(name, help=purpose, description=purpose, parents=[common], allow_abbrev=False)
    if subject:
        parser.add_argument("name", metavar=subject)

    def run(arguments: argparse.Namespace, settings: Settings) -> int:
        command = getattr(import_module(f".{module}", __package__), f"run_{name}")
        return int(asyncio.run(command(arguments, settings)))

    parser.set_defaults(run=run)
    return parser


def _add_adjustments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--transcript", metavar="TEXT", help="the recording's words, for an OmniVoice speaker"
    )
    parser.add_argument("--rate", dest="own_rate", type=float, metavar="R", help="the pace, 0.5 to 2")
    parser.add_argument(
        "--volume", dest="own_volume", type=decibels, metavar="DB", help="a preset's, -40 to 12"
    )
    parser.add_argument(
        "--chime", metavar="SOUND", help='a sound before each message of a preset; "" is none'
    )


def decibels(text: str) -> float:
    return float(text.lower().removesuffix("db"))


def _list(arguments: argparse.Namespace, settings: Settings) -> int:
    from ..voices.catalog import Catalog

    catalog = Catalog(settings, {name: provider_for(name, settings) for name in settings.engines})
    voices = sorted(catalog.voices(), key=lambda voice: voice.language)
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
