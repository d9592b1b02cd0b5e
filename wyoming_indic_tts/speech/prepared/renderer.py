"""Rendering prepared announcements, and keeping them in step with the voices and settings."""

import asyncio
import logging
import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace

from ...engines.base import Phrase
from ...errors import PlainError, RequestError
from ...text.pronunciations import Pronunciations
from ...voices.catalog import Catalog, Voice
from ..phrases import PhraseReader
from ..synthesizer import Synthesizer
from ..voice_setup import VoiceSetup
from ..workers.lane import Postponed
from ..workers.priority import Priority
from .playback import Playback
from .store import Announcement, Prepared, tidy

_LOGGER = logging.getLogger(__name__)

# Also the wait before an announcement that failed is tried again.
REVIEW_EVERY_SECONDS = 600
SEEDS_BETWEEN_TAKES = 1_000_003


@dataclass(frozen=True)
class StoredAudio:
    text: str
    voice: str
    fingerprint: str


class Renderer:
    def __init__(
        self,
        prepared: Prepared,
        synthesizer: Synthesizer,
        setup: VoiceSetup,
        catalog: Catalog,
        pronunciations: Pronunciations,
        new_reader: Callable[[Voice], PhraseReader],
    ) -> None:
        self._synthesizer = synthesizer
        self._setup = setup
        self._new_reader = new_reader
        self._catalog = catalog
        self._pronunciations = pronunciations
        self._prepared = prepared
        self._reviewed: dict[str, tuple[object, float]] = {}
        self.playback = Playback(prepared, synthesizer)

    async def close(self) -> None:
        """Stop the work in progress."""

    def fingerprints(self) -> Mapping[str, StoredAudio]:
        return {
            a.id: StoredAudio(a.text, a.voice, " ".join(a.phrases.values()))
            for a in self._prepared.announcements()
        }

    async def of_speakers(self, names: Collection[str]) -> list[Announcement]:
        return [
            a
            for a in self._prepared.announcements()
            if any(f"{a.voice}-".partition("-")[2].startswith(f"{name}-") for name in names)
        ]

    async def remove_speakers(self, names: Collection[str]) -> None:
        for announcement in await self.of_speakers(names):
            await asyncio.to_thread(self._prepared.remove, announcement)

    async def prepare(self, text: str, voice: Voice) -> Announcement:
        wanted = Announcement(tidy(text), voice.id)
        # Preparing a list again must not undo the takes that were chosen.
        existing = next((a for a in self._prepared.announcements() if a.id == wanted.id), wanted)
        return await self._render(existing, urgent=True)

    async def retake(self, announcement_id: str) -> Announcement:
        former = self._prepared.find(announcement_id)
        return await self._render(replace(former, take=former.take + 1, phrases={}), urgent=True)

    async def renew(self, circumstances: object = None) -> None:
        """While idle, render again whatever a change of voice, setting or pronunciation has outdated."""
        circumstances = (self._catalog.voices(), self._pronunciations.entries())
        for announcement in self._prepared.announcements():
            seen, at = self._reviewed.get(announcement.id, (None, 0.0))
            if seen == circumstances and time.monotonic() - at < REVIEW_EVERY_SECONDS:
                continue
            if not self._synthesizer.is_idle:
                return
            try:
                if await self._render(announcement, urgent=False) is not announcement:
                    _LOGGER.info("Rendered prepared announcement %s again", announcement.id)
            except Postponed:
                continue
            except PlainError as error:
                _LOGGER.warning("Prepared announcement %s cannot be renewed: %s", announcement.id, error)
            self._reviewed[announcement.id] = (circumstances, time.monotonic())

    async def _render(self, announcement: Announcement, urgent: bool) -> Announcement:
        synthesizer, voice = self._synthesizer, self._catalog.find(announcement.voice)
        reader = self._new_reader(voice)
        reader.feed(announcement.text)
        reader.finish()
        phrases = {
            synthesizer.key(p): p
            for p in [synthesizer.phrase(ln, voice) async for ln in reader.segments() if ln.text]
        }
        if not phrases:
            raise RequestError("There is nothing to say in this text. Write some words or numbers.")
        kept = {key: await asyncio.to_thread(self._prepared.audio, announcement, key) for key in phrases}
        if all(kept.values()) and kept.keys() == announcement.phrases.keys():
            return announcement
        audio = {
            key: kept[key] or await self._take(p, announcement.take, urgent) for key, p in phrases.items()
        }
        return await asyncio.to_thread(self._prepared.save, announcement, audio, only_if_unchanged=not urgent)

    async def _take(self, phrase: Phrase, take: int, urgent: bool) -> bytes:
        synthesizer = self._synthesizer
        phrase = replace(phrase, seed=phrase.seed + take * SEEDS_BETWEEN_TAKES)
        if pcm := await synthesizer.cached(phrase):
            return pcm
        provider = synthesizer.provider(phrase.speaker.engine)
        if urgent:
            await self._setup.provide(provider, phrase.speaker, phrase.language)
        elif not synthesizer.is_idle or self._setup.status(provider, phrase.speaker, phrase.language):
            self._setup.start(provider, phrase.speaker, phrase.language)
            raise Postponed("The engine is busy or not ready.")
        return await synthesizer.synthesize(phrase, Priority.PAGE if urgent else Priority.IDLE)
