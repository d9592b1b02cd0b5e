"""What the folder of voices holds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from ..errors import RequestError
from ..messages import Message
from .folders import TRIAL_FILE
from .household import Damage, HouseholdVoice
from .names import fold, shown
from .scan import Listing


@dataclass(frozen=True)
class Contents:
    folder: Path
    voices: Sequence[HouseholdVoice] = ()
    trials: Sequence[HouseholdVoice] = ()
    # wyoming-piper's voices whose place a folder of our own has taken.
    superseded: Sequence[HouseholdVoice] = ()
    damage: Sequence[Damage] = ()
    listing: Listing = field(default_factory=dict)

    @classmethod
    def of(cls, folder: Path, found: Iterable[HouseholdVoice | Damage], listing: Listing) -> Self:
        """Of two voices with one name, the first counts."""
        voices: dict[str, HouseholdVoice] = {}
        trials: dict[str, HouseholdVoice] = {}
        superseded, damage = [], []
        for each in found:
            if isinstance(each, Damage):
                damage.append(each)
            elif (first := (trials if each.is_trial else voices).setdefault(each.key, each)) is each:
                continue
            elif each.folder.parent != folder == first.folder.parent and first.language == each.language:
                superseded.append(each)
            else:
                detail = Message(
                    "voices.duplicate",
                    "{place} has a voice of the same name. Rename or delete one.",
                    place=first.folder.relative_to(folder).as_posix(),
                )
                path = each.folder / TRIAL_FILE if each.is_trial else each.folder
                damage.append(Damage(path, each.name, "duplicate", detail))
        return cls(folder, _by_key(voices), _by_key(trials), tuple(superseded), tuple(damage), listing)

    def get(self, name: str, trial: bool = False) -> HouseholdVoice | None:
        key = fold(name)
        return next((voice for voice in (self.trials if trial else self.voices) if voice.key == key), None)

    def find(self, name: str, trial: bool = False) -> HouseholdVoice:
        if voice := self.get(name, trial):
            return voice
        if trial:
            problem = Message(
                "voices.no-trial",
                "No voice called {name} is on trial. It may have been kept or discarded.",
                name=shown(name),
            )
        elif self.voices:
            problem = Message(
                "voices.not-own",
                "None of your own voices is called {name}. Choose from: {choices}.",
                name=shown(name),
                choices=", ".join(voice.name for voice in self.voices),
            )
        else:
            problem = Message(
                "voices.none-own",
                "None of your own voices is called {name}. None has been added yet.",
                name=shown(name),
            )
        raise RequestError(problem)

    def place_of(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()


def _by_key(voices: dict[str, HouseholdVoice]) -> tuple[HouseholdVoice, ...]:
    return tuple(voice for _, voice in sorted(voices.items()))
