"""Phrases that the standby said because the voice was late or not ready. They are rendered in idle time."""

import logging
import secrets
import time
from collections.abc import Iterable
from typing import NamedTuple

from ...errors import PlainError
from ..announcer import Announcer
from ..memory_cache import KEPT_SECONDS
from ..phrases import Segment
from ..request import Request
from ..workers.priority import Priority
from .notes import read_notes, write_notes
from .voice_lookup import VoiceLookup

_LOGGER = logging.getLogger(__name__)

MOST_PHRASES = 100
NOTES_VERSION = 2


class LatePhrase(NamedTuple):
    voice_id: str
    text: str
    language: str
    emotion: str | None


class LatePhrases:
    def __init__(self, announcer: Announcer, voices: VoiceLookup) -> None:
        self._announcer = announcer
        self._voices = voices
        self._path = announcer.settings.built_dir / "late-phrases.json"
        # Other notes name a phrase by a random id, since a digest would give a short secret away.
        self._ids: dict[LatePhrase, str] = {}
        self._secret_since: dict[LatePhrase, float] = {}
        self._saved: list[list[str | None]] = []
        notes = read_notes(self._path, NOTES_VERSION)
        for row in notes.get("phrases", []):
            match row:
                case [str(name), str(voice_id), str(text), str(language), str() | None as emotion]:
                    self._ids[LatePhrase(voice_id, text, language, emotion)] = name
                    self._saved.append(list(row))
        if not notes and self._path.exists():  # a note of another version may hold secrets
            write_notes(self._path, version=NOTES_VERSION, phrases=[])

    def add(self, request: Request) -> list[str]:
        """Note what the standby said of a live message, and return the id of each phrase."""
        if request.options.priority != Priority.LIVE:
            return []
        names = []
        for segment in request.outcome.late:
            voice = segment.voice or request.voice
            phrase = LatePhrase(voice.id, segment.text, segment.language, segment.emotion)
            if segment.may_be_secret:
                self._secret_since[phrase] = time.monotonic()
            names.append(self._ids.setdefault(phrase, secrets.token_hex(4)))
        self._remove(list(self._ids)[:-MOST_PHRASES])
        return names

    def waiting_ids(self) -> set[str]:
        return set(self._ids.values())

    async def render(self) -> None:
        now = time.monotonic()
        self._remove([phrase for phrase, since in self._secret_since.items() if now - since > KEPT_SECONDS])
        for phrase in list(self._ids):
            try:
                if phrase not in self._ids or not await self._render(phrase):
                    continue
            except PlainError as error:
                _LOGGER.warning(
                    "A phrase that the standby said cannot be rendered as %s: %s", phrase.voice_id, error
                )
            self._remove([phrase])

    async def _render(self, late: LatePhrase) -> bool:
        """Return whether nothing is left to do for it."""
        synthesizer, segment = self._announcer.synthesizer, Segment(late.text, late.language, late.emotion, 0)
        voice = self._voices.find(late.voice_id)
        if voice is None or await self._announcer.prepared.has(segment, voice):
            return True
        phrase = synthesizer.phrase(segment, voice)
        self._voices.set_up(phrase.speaker, phrase.language)
        # With no cache to keep it in, it waits to be prepared.
        if not self._announcer.settings.cache_size or not self._voices.is_ready(
            phrase.speaker, phrase.language
        ):
            return False
        if not await synthesizer.cached(phrase):
            await synthesizer.synthesize(phrase, Priority.IDLE)
        if late in self._ids and late not in self._secret_since:
            synthesizer.save(phrase)
        return True

    def _remove(self, phrases: Iterable[LatePhrase]) -> None:
        for phrase in phrases:
            self._ids.pop(phrase, None)
            self._secret_since.pop(phrase, None)
        public = [[name, *phrase] for phrase, name in self._ids.items() if phrase not in self._secret_since]
        # Whoever turns the cache off wants no message on the disk.
        rows = public if self._announcer.settings.cache_size else []
        if rows != self._saved:
            self._saved = rows
            write_notes(self._path, version=NOTES_VERSION, phrases=rows)
