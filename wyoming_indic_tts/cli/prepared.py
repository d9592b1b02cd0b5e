"""`prepared list` and `prepared remove`. The rest of the program is imported late, as for `voices`."""

import argparse
import asyncio
import json
from contextlib import suppress
from functools import partial
from typing import Any

from ..errors import RequestError
from ..settings import Settings

_STATES = {
    "ready": "ready",
    "preparing": "not finished",
    "damaged": "audio damaged",
    "no-voice": "voice missing",
}
_CHANGES = {
    "voice": "its voice",
    "pronunciation": "a pronunciation",
    "wording": "its wording",
    "take": "its take",
}


def add_commands(
    subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]", common: argparse.ArgumentParser
) -> None:
    prepared = subparsers.add_parser(
        "prepared", help="list or remove prepared announcements", allow_abbrev=False
    )
    actions = prepared.add_subparsers(dest="action", metavar="{list,remove}", required=True)
    add_action = partial(actions.add_parser, parents=[common], allow_abbrev=False)

    listing = add_action("list", help="show every announcement and template, with its state")
    listing.add_argument("--json", action="store_true", help="print JSON")
    listing.set_defaults(run=_list)

    removing = add_action(
        "remove",
        help="delete an announcement or a template",
        description="Delete an announcement or a template. Give --voice if it is prepared in several.",
    )
    removing.add_argument("text", metavar="TEXT", help="its message, or its id")
    removing.set_defaults(run=lambda arguments, settings: asyncio.run(_remove(arguments, settings)))


def _list(arguments: argparse.Namespace, settings: Settings) -> int:
    from ..speech.announcer import Announcer

    listing = asyncio.run(Announcer(settings).prepared.as_json(most_reviewed=None))
    if arguments.json:
        print(json.dumps(listing, ensure_ascii=False, indent=2))
        return 0
    lines = _lines(listing)
    widths = [max((len(line[column]) for line in lines), default=0) for column in range(3)]
    for *cells, text in lines:
        print(*map(str.ljust, cells, widths), " ".join(text.split()), sep="  ")
    if listing["found"]:
        print(
            f"Found in Home Assistant: {listing['foundReady']:,} of {listing['foundTotal']:,} sentences ready."
        )
    elif not lines:
        print("Nothing is prepared.")
    return 0


def _lines(listing: dict[str, Any]) -> list[tuple[str, str, str, str]]:
    states = [(row, f"take {row['take'] + 1}, {_state(row)}") for row in listing["announcements"]]
    states += [
        (row, f"{row['done']:,} of {row['total']:,} variants, {row['bytes'] / 1e6:.1f} MB, {_state(row)}")
        for row in listing["templates"]
    ]
    states += [
        (row, "from a newer version" if row["why"] == "newer" else "record damaged")
        for row in listing["damaged"]
    ]
    return [(row["id"], row["voice"] or "?", state, row["text"] or "?") for row, state in states]


def _state(row: dict[str, Any]) -> str:
    if row["why"]:
        return f"old audio ({_CHANGES[row['why']]} changed)"
    return _STATES[row["state"]]


async def _remove(arguments: argparse.Namespace, settings: Settings) -> int:
    from ..speech.announcer import Announcer
    from ..speech.prepared.wording import tidy, written_form

    announcer = Announcer(settings)
    text, written = tidy(arguments.text), written_form(arguments.text)
    found = [
        record
        for record in await announcer.prepared.entries()
        if record.id == text or (written and written_form(record.text) == written)
    ]
    # The option itself, since the server's default voice in a variable is no choice among these.
    if voice_id := arguments.voice:
        with suppress(RequestError):  # the voice may be gone
            voice_id = announcer.catalog.find(voice_id, even_if_off=True).base_id
        found = [record for record in found if record.voice == voice_id]
    if not found:
        raise RequestError(
            f"That is not prepared{f' as {voice_id}' if voice_id else ''}. `prepared list` shows what is."
        )
    if len(voices := sorted({record.voice for record in found})) > 1:
        raise RequestError(f"That is prepared as {' and '.join(voices)}. Choose one with --voice.")
    found = [record for record in found if record.text == text] or found
    if len({record.id for record in found}) > 1:
        choices = "; ".join(f"{record.id} ({record.text})" for record in found)
        raise RequestError(f"That could mean several. Give the exact text or the id of one: {choices}.")
    await announcer.prepared.remove(found[0].id)
    print(f"Removed {found[0].text or found[0].id}" + (f" ({voices[0]})" if voices[0] else ""))
    return 0
