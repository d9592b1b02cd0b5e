"""Where each of OmniVoice's voices is kept, and which take a built-in voice is at."""

import json
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ...errors import PlainError, RequestError
from ...files import replacing, write_file
from ...messages import Message
from ...settings import Settings
from ..base import Speaker
from .sources import ENGINE

LAST_TAKE = 9999
FIRST_RELEASE_FOLDER = "speakers"


def built_in_dir(settings: Settings) -> Path:
    """Among the household's voices, and so in backups: no other machine or release would draw them the same."""
    return settings.voices_dir / ".built-in" / ENGINE


def migrate_built_in(settings: Settings) -> None:
    """Release 1.0 kept them in built/."""
    old = settings.built_dir / ENGINE / FIRST_RELEASE_FOLDER
    with suppress(OSError):
        for path in old.glob("omnivoice-*.json"):
            if not (new := built_in_dir(settings) / path.name).exists():
                with replacing(new) as scratch:
                    shutil.copyfile(path, scratch)
            if new.read_bytes() == path.read_bytes():
                path.unlink()
        old.rmdir()


def take_of(settings: Settings, speaker: Speaker, language: str) -> int:
    try:
        return int(json.loads(_take_path(settings, speaker, language).read_bytes())["take"])
    except (OSError, ValueError, KeyError, TypeError):
        return 0


def redraw(settings: Settings, speaker: Speaker, language: str, take: int | None) -> int:
    if take is None:
        take = take_of(settings, speaker, language) + 1
    if not 0 <= take <= LAST_TAKE:
        raise RequestError(
            Message("omni.take_range", "The take {take} is outside 0 to {last}.", take=take, last=LAST_TAKE)
        )
    try:
        write_file(_take_path(settings, speaker, language), json.dumps({"version": 1, "take": take}))
    except OSError as error:
        raise PlainError(
            Message(
                "omni.take_unsaved",
                "The take cannot be saved ({reason}). Check the data folder's free space and permissions.",
                reason=error.strerror,
            )
        ) from error
    return take


def reference_path(settings: Settings, speaker: Speaker, language: str) -> Path:
    from .reference import reference_name

    folder = speaker.derived_dir or built_in_dir(settings)
    return folder / reference_name(at_its_take(settings, speaker, language), language)


def at_its_take(settings: Settings, speaker: Speaker, language: str) -> Speaker:
    return speaker if speaker.derived_dir else replace(speaker, take=take_of(settings, speaker, language))


def _take_path(settings: Settings, speaker: Speaker, language: str) -> Path:
    return built_in_dir(settings) / f"take-{language}-{speaker.name}.json"
