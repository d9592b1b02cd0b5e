"""Knowing when Home Assistant holds audio that it should not replay, and getting its cache cleared.

Clearing empties the cache of every text-to-speech entity, so it is done only for clips that a Wyoming client
got, only once better ones exist, and at most once an hour unless the user has just changed something.
"""

import logging
import time
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..voices.catalog import Voice
from .notes import read_notes, write_notes

_LOGGER = logging.getLogger(__name__)

ADVICE = "Home Assistant may replay outdated audio ({why}). Run its tts.clear_cache action."
RETRY_SECONDS = 30
SECONDS_BETWEEN_CLEARS = 3600
MOST_OUTDATED = 50
EVERY_VOICE = "*"

ClearCache = Callable[[], Awaitable[None]]


class Influence(NamedTuple):
    """Something that shapes the audio, as it is now."""

    fingerprint: str
    scope: str  # `EVERY_VOICE`, an engine's name, a speaker's name or a voice's id


class Outdated(NamedTuple):
    voice_id: str  # which must be able to replace the clips
    why: str
    by_user: bool


class HomeAssistantCache:
    def __init__(self, path: Path, clear: ClearCache | None) -> None:
        self._path = path
        self._clear = clear
        self._next_try = 0.0
        self._influences: Mapping[str, Influence] = {}
        self._heard: dict[str, str] = {}  # the scopes of the clips that it may hold, each with one voice's id
        self._outdated: list[Outdated] = []
        self._cleared_at = 0.0
        self.advice: str | None = None
        with suppress(KeyError, TypeError, ValueError, AttributeError):
            self._load()

    @property
    def outdated(self) -> list[Outdated]:
        return list(self._outdated)

    @property
    def heard_voices(self) -> set[str]:
        return set(self._heard.values())

    def note_damage(self, engine: str) -> None:
        if voice_id := self._heard.get(engine):
            self.note_outdated(voice_id, "a model's files were damaged")

    def note_clip(self, voice: Voice) -> None:
        scopes = (EVERY_VOICE, voice.speaker.engine, voice.speaker.name, voice.base_id)
        if new := {scope: voice.base_id for scope in scopes if scope not in self._heard}:
            self._heard |= new
            self._save()

    def note_outdated(self, voice_id: str, why: str, by_user: bool = False) -> None:
        if (outdated := Outdated(voice_id, why, by_user)) not in self._outdated:
            self._outdated = [*self._outdated, outdated][-MOST_OUTDATED:]
            self._save()

    def compare(self, influences: Mapping[str, Influence]) -> None:
        """Note what has changed or gone since the last call. The keys name each thing for the user."""
        if influences is self._influences:
            return
        former, self._influences = self._influences, influences
        for what, before in former.items():
            if influences.get(what) != before and (voice_id := self._heard.get(before.scope)):
                self.note_outdated(voice_id, f"{what} {'changed' if what in influences else 'is gone'}", True)
        if influences != former:
            self._save()

    async def settle(self, replaceable: list[Outdated]) -> None:
        """Clear the cache, or advise it, now that these clips can be replaced."""
        if not replaceable or time.monotonic() < self._next_try:
            return
        why = "; ".join(list(dict.fromkeys(each.why for each in replaceable))[:3])
        if self._clear is None:
            self.advice = ADVICE.format(why=why)
            _LOGGER.warning("%s", self.advice)
            self._drop(replaceable)
        elif (
            any(each.by_user for each in replaceable)
            or abs(time.time() - self._cleared_at) > SECONDS_BETWEEN_CLEARS
        ):
            try:
                await self._clear_with(self._clear)
            except Exception as error:
                _LOGGER.warning(
                    "Home Assistant's speech cache could not be cleared (%s). Trying again soon.", error
                )
                self.advice, self._next_try = ADVICE.format(why=why), time.monotonic() + RETRY_SECONDS
                return
            _LOGGER.info("Cleared Home Assistant's speech cache (%s)", why)
            self.advice, self._cleared_at = None, time.time()
            self._save()

    async def _clear_with(self, clear: ClearCache) -> None:
        """A clip that goes out meanwhile may be stored after the clearing, and so stays noted."""
        heard, outdated = self._heard, self._outdated
        self._heard, self._outdated = {}, []
        try:
            await clear()
        except BaseException:
            self._heard |= heard
            self._outdated = list(dict.fromkeys(outdated + self._outdated))[-MOST_OUTDATED:]
            self._save()
            raise

    def note_cleared(self) -> None:
        """It holds no clip now, not even those that were still waiting for a replacement."""
        self.advice, self._cleared_at, self._heard = None, time.time(), {}
        self._drop(self.outdated)

    def _drop(self, settled: Iterable[Outdated]) -> None:
        self._outdated = [each for each in self._outdated if each not in settled]
        self._save()

    def _load(self) -> None:
        if released := read_notes(self._path, version=1):
            self._outdated = [
                Outdated(str(voice_id), str(why), True) for voice_id, why in released["owed"].items()
            ]
            self._outdated.append(Outdated("", "the server was updated", True))
        elif notes := read_notes(self._path, version=2):
            self._influences = {what: Influence(*each) for what, each in notes["influences"].items()}
            self._outdated = [Outdated(*each) for each in notes["outdated"]]
            self._heard, self._cleared_at = dict(notes["heard"]), float(notes["cleared_at"])
            self.advice = notes["advice"]

    def _save(self) -> None:
        write_notes(
            self._path,
            version=2,
            influences=self._influences,
            heard=self._heard,
            outdated=self._outdated,
            cleared_at=self._cleared_at,
            advice=self.advice,
        )
