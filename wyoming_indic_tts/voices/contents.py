"""What the folder of voices holds, read again only where it has changed."""

import errno
import logging
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import PlainError, RequestError
from . import folders
from .clips import Clips, StillDecoding
from .folders import OWN_FILES, TRIAL_FILE, VOICE_FILE
from .household import Damage, DamageCode, HouseholdVoice
from .locking import LOCK_FILE
from .names import fold, shown
from .watch import Listing, Stamp, Watch

_LOGGER = logging.getLogger(__name__)

_PASSING_ERRORS = (errno.EMFILE, errno.ENFILE, errno.ENOMEM)  # they end with no file changed


@dataclass(frozen=True)
class Contents:
    folder: Path
    voices: Sequence[HouseholdVoice] = ()
    trials: Sequence[HouseholdVoice] = ()
    # wyoming-piper's voices whose place a folder of our own has taken.
    superseded: Sequence[HouseholdVoice] = ()
    damage: Sequence[Damage] = ()
    listing: Listing = field(default_factory=dict)

    def get(self, name: str, trial: bool = False) -> HouseholdVoice | None:
        key = fold(name)
        return next((voice for voice in (self.trials if trial else self.voices) if voice.key == key), None)

    def find(self, name: str, trial: bool = False) -> HouseholdVoice:
        if voice := self.get(name, trial):
            return voice
        if trial:
            raise RequestError(
                f"No voice called {shown(name)} is on trial. It may have been kept or discarded."
            )
        names = ", ".join(voice.name for voice in self.voices)
        choices = f"Choose from: {names}." if names else "None has been added yet."
        raise RequestError(f"None of your own voices is called {shown(name)}. {choices}")

    def place_of(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()


class ContentsReader:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._watch = Watch(folder)
        self._contents = Contents(folder)
        self._sound: dict[tuple[Path, str], tuple[dict[str, Stamp], HouseholdVoice]] = {}
        self._reading = threading.Lock()
        self._is_outdated = threading.Event()
        self.clips = Clips(self._is_outdated.set)

    def current(self) -> Contents:
        """The same object until a file changes."""
        with self._reading:
            listing = self._watch.listing()
            if listing is not self._contents.listing or self._is_outdated.is_set():
                self._is_outdated.clear()
                known = self._contents.damage
                self._contents = self._read(listing)
                if not set(self._contents.damage).issubset(known):
                    self._confirm_damage(known)
            return self._contents

    def exact(self) -> Contents:
        """For one who holds the lock, and is about to change something."""
        with self._reading:
            return self._read(self._watch.listing(thorough=True))

    def _confirm_damage(self, known: Sequence[Damage]) -> None:
        """A voice that is half added or half removed looks damaged, so damage counts only between changes."""
        try:
            with FileLock(self._folder / LOCK_FILE, blocking=False):
                self._contents = self._read(self._watch.listing(thorough=True))
        except Timeout:
            self._contents = replace(self._contents, damage=known)
            self._is_outdated.set()
        except OSError:
            pass  # what cannot be locked is not being changed
        for damage in self._contents.damage:
            if damage not in known:
                _LOGGER.warning("%s", damage)

    def _read(self, listing: Listing) -> Contents:
        voices: dict[str, HouseholdVoice] = {}
        trials: dict[str, HouseholdVoice] = {}
        superseded, damage = [], []
        earlier, self._sound = self._sound, {}
        for folder, files in listing.items():
            is_own = folder.parent == self._folder
            for file in [name for name in OWN_FILES if is_own and name in files] or [VOICE_FILE]:
                path = folder / file if file == TRIAL_FILE else folder
                stamps, voice = earlier.get((folder, file), (None, None))
                try:
                    if voice is None or stamps != files:
                        voice = self._read_one(folder, file, file in files)
                except StillDecoding:
                    continue
                except (PlainError, OSError) as error:
                    if isinstance(error, OSError) and error.errno in _PASSING_ERRORS:
                        self._is_outdated.set()
                    code: DamageCode = "newer" if isinstance(error, folders.NewerFormat) else "damaged"
                    detail = (
                        f"It cannot be read: {error.strerror}." if isinstance(error, OSError) else str(error)
                    )
                    damage.append(Damage(path, folder.name, code, detail))
                    continue
                self._sound[folder, file] = files, voice
                first = (trials if voice.is_trial else voices).setdefault(voice.key, voice)
                if not is_own and first.folder.parent == self._folder and first.language == voice.language:
                    superseded.append(voice)
                elif first is not voice:
                    place = self._contents.place_of(first.folder)
                    detail = f"{place} has a voice of the same name. Rename or delete one."
                    damage.append(Damage(path, voice.name, "duplicate", detail))
        return Contents(
            self._folder, _by_key(voices), _by_key(trials), tuple(superseded), tuple(damage), listing
        )

    def _read_one(self, folder: Path, file: str, is_there: bool) -> HouseholdVoice:
        if folder.parent != self._folder:
            return folders.read_piper_voice(folder, self.clips.make)
        if not is_there:
            raise RequestError(
                f"It has no {VOICE_FILE}. Add the voice again; one from wyoming-piper belongs in <language>/<name>/."
            )
        return folders.read_voice(folder, is_trial=file == TRIAL_FILE)


def _by_key(voices: dict[str, HouseholdVoice]) -> tuple[HouseholdVoice, ...]:
    return tuple(voice for _, voice in sorted(voices.items()))
