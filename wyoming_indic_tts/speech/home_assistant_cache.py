"""Knowing when Home Assistant holds audio that it should not replay, and getting its cache cleared.

What is owed is kept on disk: a restart between a standby clip and the end of the download must not forget it.
"""

import json
import logging
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from pathlib import Path

from ..files import write_file

_LOGGER = logging.getLogger(__name__)

ADVICE = "Home Assistant may replay outdated audio ({why}). Run its tts.clear_cache action."
RETRY_SECONDS = 30

ClearCache = Callable[[], Awaitable[None]]


class StaleAudio:
    def __init__(self, path: Path, clear: ClearCache | None) -> None:
        self._path = path
        self._clear = clear
        self._sounds: dict[str, str] = {}
        # Voices to wait for, each with the reason why Home Assistant's clips of it are wrong.
        self._owed: dict[str, str] = {}
        self._next_try = 0.0
        self.advice: str | None = None
        with suppress(OSError, ValueError):
            match json.loads(path.read_bytes()):
                case {"version": 1, "sounds": dict(sounds), "owed": dict(owed)}:
                    self._sounds, self._owed = sounds, owed

    @property
    def awaited_voices(self) -> list[str]:
        return list(self._owed)

    def owe(self, voice_id: str, why: str) -> None:
        if voice_id not in self._owed:
            self._owed[voice_id] = why
            self._save()

    def compare(self, sounds: Mapping[str, tuple[str, str]]) -> None:
        """`sounds` maps whatever shapes the audio to its present fingerprint and to a voice that shows it."""
        changed = {what: sound for what, sound in sounds.items() if self._sounds.get(what) != sound[0]}
        for what, (fingerprint, voice_id) in changed.items():
            if what in self._sounds:
                self._owed.setdefault(voice_id, f"{what} changed")
            self._sounds[what] = fingerprint
        if changed:
            self._save()

    async def settle(self, ready: list[str]) -> None:
        """Clear the cache, or advise it, now that these awaited voices can speak."""
        if not ready or time.monotonic() < self._next_try:
            return
        settled = {voice_id: self._owed.pop(voice_id) for voice_id in ready}
        why = "; ".join(list(dict.fromkeys(settled.values()))[:3])
        self.advice = ADVICE.format(why=why)
        if self._clear is None:
            _LOGGER.warning("%s", self.advice)
        else:
            try:
                await self._clear()
                self.advice = None
                _LOGGER.info("Cleared Home Assistant's speech cache (%s)", why)
            except Exception as error:
                _LOGGER.warning(
                    "Home Assistant's speech cache could not be cleared (%s). Trying again soon.", error
                )
                self._owed |= settled
                self._next_try = time.monotonic() + RETRY_SECONDS
        self._save()

    def _save(self) -> None:
        # Waiting for a busy disk would hold up every client, and a damaged record only reads as empty.
        with suppress(OSError):
            write_file(
                self._path,
                json.dumps({"version": 1, "sounds": self._sounds, "owed": self._owed}),
                durable=False,
            )
