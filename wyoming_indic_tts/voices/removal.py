"""Working out what a delete takes, so that it can be said before it is done."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import RequestError
from ..messages import Message
from .contents import Contents
from .folders import OWN_FILES, PIPER_CODES, PIPER_FILES, TRIAL_FILE
from .household import Damage, HouseholdVoice
from .names import RESERVED, fold, shown


@dataclass(frozen=True)
class Removal:
    name: str
    files: Mapping[Path, Sequence[str]]  # by folder, besides the recordings and what was derived
    voice: HouseholdVoice | None = None
    trial: HouseholdVoice | None = None
    damage: Damage | None = None
    # Whether the speech that was made under this name goes too. It stays if it is a namesake's.
    takes_speech: bool = False
    successor: str | None = None  # the place of a namesake that is listed from then on


def removal_of_name(contents: Contents, name: str) -> Removal:
    key, voice, trial = fold(name), contents.get(name), contents.get(name, trial=True)
    namesakes = [each for each in contents.damage if key in (fold(each.name), fold(each.path.name))]
    if voice is None and namesakes:
        places = [contents.place_of(each.path) for each in namesakes if each.path.name != TRIAL_FILE]
        if len(places) > 1:
            raise RequestError(
                Message(
                    "voices.several-damaged",
                    "Several damaged voices are called {name}. Name one of: {choices}.",
                    name=shown(name),
                    choices=", ".join(places),
                )
            )
        return removal_of_damage(contents, places[0] if places else contents.place_of(namesakes[0].path))
    named = voice or trial or contents.find(name)
    # The copied-in voice that ours replaced goes first, or an interrupted delete would bring it back.
    doomed = [each for each in (*contents.superseded, trial, voice) if each and each.key == key]
    successors = (each.path for each in namesakes if each.code == "duplicate" and fold(each.name) == key)
    return Removal(
        named.name,
        {each.folder: (*OWN_FILES, *PIPER_FILES, PIPER_CODES) for each in doomed},
        voice,
        trial,
        takes_speech=voice is not None and voice.like is None,
        successor=next(map(contents.place_of, successors), None),
    )


def removal_of_damage(contents: Contents, place: str) -> Removal:
    """`place` is only ever compared with those of the damaged voices, so it can reach nothing else."""
    damage = next((each for each in contents.damage if contents.place_of(each.path) == place), None)
    if damage is None:
        raise RequestError(
            Message(
                "voices.not-damaged",
                "No damaged voice is at {place}. It may have been mended or deleted.",
                place=shown(place),
            )
        )
    if damage.path not in contents.listing:
        return Removal(damage.name, {damage.path.parent: [TRIAL_FILE]}, damage=damage)
    trial = next((each for each in contents.trials if each.folder == damage.path), None)
    files = [name for name in contents.listing[damage.path] if (damage.path / name).exists()]
    # The speech under a reserved name, such as that of wyoming-piper's `hi/female`, is a built-in speaker's.
    is_only_one = contents.get(damage.name) is None and fold(damage.name) not in RESERVED
    return Removal(damage.name, {damage.path: files}, trial=trial, damage=damage, takes_speech=is_only_one)
