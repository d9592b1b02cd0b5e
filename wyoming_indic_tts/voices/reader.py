"""Reading the folder of voices, again only where it has changed."""

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import PlainError
from ..files import Stamp, stamp_of
from ..messages import Message
from . import folders
from .contents import Contents
from .folders import OWN_FILES, TRIAL_FILE, VOICE_FILE
from .household import Damage, DamageCode, HouseholdVoice
from .locking import CHANGED_FILE, LOCK_FILE
from .scan import Listing, scan

_LOGGER = logging.getLogger(__name__)

SCAN_SECONDS = 2

# What each file of a voice gave, beside the stamps of its folder's files at the time.
_Results = dict[tuple[Path, str], tuple[dict[str, Stamp | None], HouseholdVoice | Damage]]


@dataclass(frozen=True)
class _State:
    """It is replaced whole, so that no reader needs a lock, or waits for a scan."""

    contents: Contents
    changed: Stamp | None = None  # of `CHANGED_FILE`, before the scan
    results: _Results = field(default_factory=dict)
    is_complete: bool = False  # otherwise it is read again even if no file changes


class ContentsReader:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._changed_file = folder / CHANGED_FILE
        self._state = _State(Contents(folder))
        self._is_watched = False

    def current(self) -> Contents:
        """The same object until a file changes. While it is watched, only a command's change shows at once."""
        state = self._state
        if self._is_watched and stamp_of(self._changed_file) == state.changed:
            return state.contents
        return self.refreshed()

    def refreshed(self) -> Contents:
        """Scan now. It decodes any new recording of wyoming-piper's, which can take seconds."""
        before = self._state
        try:
            state = self._read(before)
        except OSError:  # such as running out of descriptors, which must not make the voices vanish
            return before.contents
        if not set(state.contents.damage).issubset(before.contents.damage):
            state = self._with_damage_confirmed(state, before.contents.damage)
        if self._state is before:  # otherwise another thread has been quicker, and may have seen more
            self._state = state
        return state.contents

    def exact(self) -> Contents:
        """For one who is about to change something."""
        return self._read(self._state).contents

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Scan in a thread, for a server, which asks for the contents at every request."""
        stopped = threading.Event()

        def watch() -> None:
            while not stopped.wait(SCAN_SECONDS):
                try:
                    self.refreshed()
                except Exception:
                    _LOGGER.exception("Reading the voices failed unexpectedly")

        self.refreshed()
        self._is_watched = True
        threading.Thread(target=watch, name="voices", daemon=True).start()
        try:
            yield
        finally:
            self._is_watched = False
            stopped.set()

    def _with_damage_confirmed(self, state: _State, known: Sequence[Damage]) -> _State:
        """A voice that is half added or half removed looks damaged, so damage counts only between changes."""
        try:
            with FileLock(self._folder / LOCK_FILE, blocking=False):
                state = self._read(state)
        except Timeout:
            state = replace(state, contents=replace(state.contents, damage=known), is_complete=False)
        except OSError:
            pass  # what cannot be locked is not being changed
        for damage in state.contents.damage:
            if damage not in known:
                _LOGGER.warning("%s", damage)
        return state

    def _read(self, before: _State) -> _State:
        changed, listing = stamp_of(self._changed_file), scan(self._folder)
        if before.is_complete and listing == before.contents.listing:
            return before if changed == before.changed else replace(before, changed=changed)
        results: _Results = {}
        found, is_complete = [], True
        for folder, files in listing.items():
            is_own = folder.parent == self._folder
            for file in [name for name in OWN_FILES if is_own and name in files] or [VOICE_FILE]:
                stamps, result = before.results.get((folder, file), (None, None))
                is_lasting = True
                if result is None or stamps != files:
                    result, is_lasting = self._read_one(folder, file, listing)
                if is_lasting:
                    results[folder, file] = files, result
                found.append(result)
                is_complete &= is_lasting
        contents = Contents.of(self._folder, found, listing)
        return _State(
            before.contents if contents == before.contents else contents, changed, results, is_complete
        )

    def _read_one(self, folder: Path, file: str, listing: Listing) -> tuple[HouseholdVoice | Damage, bool]:
        """The voice or why there is none, and whether that holds until a file changes."""
        path = folder / file if file == TRIAL_FILE else folder
        try:
            if folder.parent != self._folder:
                return folders.read_piper_voice(folder), True
            if file not in listing[folder]:
                raise folders.damaged(
                    f"It has no {VOICE_FILE}; one from wyoming-piper belongs in <language>/<name>/."
                )
            return folders.read_voice(folder, is_trial=file == TRIAL_FILE), True
        except PlainError as error:
            code: DamageCode = "newer" if isinstance(error, folders.NewerFormat) else "damaged"
            return Damage(path, folder.name, code, str(error)), True
        except OSError as error:
            detail = Message("voices.unreadable", "It cannot be read: {cause}.", cause=error.strerror)
            return Damage(path, folder.name, "damaged", detail), False
