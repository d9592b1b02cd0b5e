"""Rendering prepared announcements, and keeping them in step with the voices and settings."""

import asyncio
import logging
import time
from dataclasses import replace

from ..engines.base import Phrase
from ..errors import PlainError, RequestError
from ..text.pronunciations import Pronunciations
from ..voices.catalog import Catalog, Voice
from .lane import Postponed
from .prepared import Announcement, tidy
from .script import Script
from .studio import Studio

_LOGGER = logging.getLogger(__name__)

# Also the wait before an announcement that failed is tried again.
REVIEW_EVERY_SECONDS = 600
SEEDS_BETWEEN_TAKES = 1_000_003


class Rehearsal:
    def __init__(self, studio: Studio, catalog: Catalog, pronunciations: Pronunciations) -> None:
        self._studio = studio
        self._catalog = catalog
        self._pronunciations = pronunciations
        self._prepared = studio.prepared
        self._reviewed: dict[str, tuple[object, float]] = {}

    async def prepare(self, text: str, voice: Voice) -> Announcement:
        wanted = Announcement(tidy(text), voice.id)
        # Preparing a list again must not undo the takes that were chosen.
        existing = next((a for a in self._prepared.announcements() if a.id == wanted.id), wanted)
        return await self._render(existing, urgent=True)

    async def retake(self, announcement_id: str) -> Announcement:
        former = self._prepared.find(announcement_id)
        return await self._render(replace(former, take=former.take + 1, phrases={}), urgent=True)

    async def renew(self, circumstances: object) -> None:
        """While idle, render again whatever a change of voice, setting or pronunciation has outdated."""
        for announcement in self._prepared.announcements():
            seen, at = self._reviewed.get(announcement.id, (None, 0.0))
            if seen == circumstances and time.monotonic() - at < REVIEW_EVERY_SECONDS:
                continue
            if not self._studio.is_idle:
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
        studio, voice = self._studio, self._catalog.find(announcement.voice)
        script = Script(
            studio.providers[voice.speaker.engine], voice.language, self._pronunciations, ssml=False
        )
        script.feed(announcement.text)
        script.finish()
        phrases = {
            studio.key(p): p for p in [studio.phrase(ln, voice) async for ln in script.lines() if ln.text]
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
        studio = self._studio
        phrase = replace(phrase, seed=phrase.seed + take * SEEDS_BETWEEN_TAKES)
        if pcm := await studio.cached(phrase):
            return pcm
        provider = studio.providers[phrase.speaker.engine]
        if urgent:
            await studio.provisions.provide(provider, phrase.speaker, phrase.language)
        elif not studio.is_idle or studio.provisions.hindrance(provider, phrase.speaker, phrase.language):
            raise Postponed("The engine is busy or not ready.")
        return await studio.perform_whole(phrase, urgent=urgent)
