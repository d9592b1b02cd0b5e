"""The command line. Each command imports what it needs, and only after the machine has been checked."""

import argparse
import io
import os
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path

from .. import PROGRAM, __version__
from ..errors import ModelError, PlainError, RequestError
from ..models.machine import require_supported_machine
from ..privacy import keep_private
from ..settings import Settings
from . import prepared, voices
from .logs import configure_logging
from .options import common_options, settings_of

Command = Callable[[argparse.Namespace, Settings], int]

COMMANDS = {
    "serve": "run the Wyoming server (the default)",
    "say": "speak a text into a file",
    "normalize": "show standard input as it would be spoken, line for line",
    "prepare": "render a list of announcements ahead of time",
    "download": "fetch and build the models now",
    "prune": "list the models and built files that these settings do not use",
    "doctor": "check this machine and the models",
}


def _command(name: str) -> Command:
    return lambda arguments, settings: int(import_module(f".{name}", __name__).run(arguments, settings))


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=PROGRAM, description="Text-to-speech in India's languages.")
    parser.add_argument("--version", action="version", version=f"{PROGRAM} {__version__}")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    common, commands = common_options(), {}
    for name, purpose in COMMANDS.items():
        # An abbreviation that works today would stop working when a like option is added.
        commands[name] = subparsers.add_parser(
            name, help=purpose, description=purpose, parents=[common], allow_abbrev=False
        )
        commands[name].set_defaults(run=_command(name))
    commands["say"].add_argument("text", metavar="TEXT")
    commands["say"].add_argument(
        "-o",
        "--output",
        metavar="FILE",
        required=True,
        help="a .wav, .flac, .ogg or .mp3 file; - is standard output",
    )
    commands["prepare"].add_argument("file", metavar="FILE", type=Path, help="one announcement a line")
    commands["prune"].add_argument("--yes", action="store_true", help="delete them")
    commands["doctor"].add_argument("--json", action="store_true", help="print JSON in place of a table")
    prepared.add_commands(subparsers, common)
    voices.add_commands(subparsers, common_options(without=("rate", "volume")))
    return parser


def start_up(settings: Settings, is_doctor: bool = False) -> None:
    """Do what every command does first. `doctor` goes on with an unsupported machine, to report on it."""
    configure_logging(settings.debug)
    keep_private(settings.data_dir)
    try:
        require_supported_machine()
    except ModelError:
        if not is_doctor:
            raise
    else:
        from ..migrations import migrate

        migrate(settings)


def _give_up_on_output() -> None:
    """Python would fail again, and less plainly, when it flushes standard output at exit."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help", "--version")):
        words.insert(0, "serve")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Voice names and texts are in Indian scripts whatever the locale says.
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    arguments = build_parser().parse_args(words)
    try:
        settings = settings_of(arguments)
        start_up(settings, is_doctor=arguments.command == "doctor")
        return int(arguments.run(arguments, settings))
    except PlainError as error:
        print(f"{PROGRAM}: {error}", file=sys.stderr)
        return 2 if isinstance(error, RequestError) else 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        _give_up_on_output()
        return 141
    except OSError as error:
        _give_up_on_output()
        where = error.filename or "A file"
        print(
            f"{PROGRAM}: {where} cannot be used ({error.strerror or error}). Check its permissions and free space.",
            file=sys.stderr,
        )
        return 1
