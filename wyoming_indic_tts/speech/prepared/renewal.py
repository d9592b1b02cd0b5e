"""Noticing what has become outdated or lost, and having it made again in idle time."""

import asyncio
import logging
import math
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from ...errors import PlainError
from ...voices.catalog import Voice
from ..workers.priority import Priority
from .index import AudioIndex
from .inventory import Inventory, Template
from .jobs import Jobs, Status
from .lock import CannotStore
from .reading import Readings
from .record import Announcement
from .store import StoreContents
from .takes import IN_FLIGHT, Takes, Withdrawn
from .work import Target, Work

_LOGGER = logging.getLogger(__name__)


class Renewal:
    def __init__(
        self,
        inventory: Inventory,
        index: AudioIndex,
        readings: Readings,
        takes: Takes,
        work: Work,
        jobs: Jobs,
    ) -> None:
        self._inventory = inventory
        self._index = index
        self._readings = readings
        self._takes = takes
        self._work = work
        self._jobs = jobs
        self._room = asyncio.Semaphore(IN_FLIGHT)
        self._reviewed: object = None
        self._sources: object = None
        self._retry_at = math.inf
        self._awaited: set[tuple[str, frozenset[str]]] = set()  # voices and languages that lack their models

    async def renew(self) -> None:
        """Start what is due. While nothing changes, the cost does not depend on how much is prepared."""
        inventory = self._inventory
        # A template that is being made changes all the time, and its job sees to that.
        resting = [each.made for each in inventory.templates() if not self._jobs.status(each.record.id).tasks]
        contents = [await store.look() for store in (*inventory.kept_stores(), *resting)]
        if (sources := self._sources_of(contents)) != self._sources:
            self._jobs.allow_retries()
        state = (contents, self._jobs.changes)
        if state == self._reviewed and time.monotonic() < self._retry_at and not self._has_a_voice_come():
            return
        if self._reviewed is None:
            with suppress(CannotStore):
                await inventory.delete_stray_variants()
        self._reviewed, self._sources, self._retry_at, self._awaited = state, sources, math.inf, set()
        await self._index.refresh()
        await self._review()
        await self._index.refresh()  # the review has read the variants afresh

    def _sources_of(self, contents: list[StoreContents]) -> object:
        """The pronunciations and the voices, as far as they are used."""
        used = {
            pair for each in (*contents, self._inventory.template_records.contents()) for pair in each.voices
        }
        voices = {voice_id: self._readings.voice(voice_id) for voice_id in {voice_id for voice_id, _ in used}}
        fingerprints = {
            (voice_id, self._readings.fingerprint(voice, languages))
            for voice_id, languages in used
            if (voice := voices[voice_id])
        }
        return self._readings.pronunciations(), fingerprints

    def _has_a_voice_come(self) -> bool:
        return any(
            (voice := self._readings.voice(voice_id)) and self._takes.is_ready(voice, languages, start=True)
            for voice_id, languages in self._awaited
        )

    async def _review(self) -> None:
        inventory = self._inventory
        try:
            await inventory.migrate()
        except CannotStore as error:
            _LOGGER.warning("%s", error)
        templates = inventory.templates()
        for store, template in [(inventory.prepared, None), *((each.chosen, each) for each in templates)]:
            await asyncio.to_thread(store.verify)
            contents = await store.look()
            voices = {voice_id: self._readings.voice(voice_id) for voice_id, _ in contents.voices}
            for each in sorted(contents.announcements.values(), key=lambda each: each.voice):
                if (voice := voices[each.voice]) and await inventory.need(each, store, contents, voice):
                    target = Target(store, each, template=template)
                    await self._start(target.job_id, each, voice, partial(self._renew, target))
        for template in templates:
            record = template.record
            if (voice := self._readings.voice(record.voice)) and not self._jobs.status(record.id).tasks:
                needs = await inventory.needs(template, voice)
                chosen = (await template.chosen.look()).announcements
                if first := next(
                    (v for v in template.variants if v.id in needs and v.id not in chosen), None
                ):
                    await self._start(record.id, first, voice, partial(self._fill, template))

    async def _start(
        self,
        job_id: str,
        example: Announcement,
        voice: Voice,
        work: Callable[[Status], Awaitable[Announcement]],
    ) -> None:
        languages = frozenset(
            spoken.language for spoken in (await self._readings.of(example.text, voice)).spoken
        )
        status = self._jobs.status(job_id)
        if status.tasks:
            return
        if (voice.id, languages) in self._awaited or not self._takes.is_ready(voice, languages, start=True):
            self._awaited.add((voice.id, languages))
            status.retry_at = 0.0  # it failed for want of the models
        elif time.monotonic() < status.retry_at:
            self._retry_at = min(self._retry_at, status.retry_at)
        else:
            self._jobs.start(job_id, partial(_logged, job_id, work))

    async def _renew(self, target: Target, status: Status) -> Announcement:
        async with self._room:
            renewed = await self._work.update(target, Priority.IDLE)
        _LOGGER.info("Rendered prepared announcement %s again", renewed.id)
        return renewed

    async def _fill(self, template: Template, status: Status) -> Announcement:
        return await self._work.fill(template, status, Priority.IDLE, lambda done, total: None)


async def _logged(
    job_id: str, work: Callable[[Status], Awaitable[Announcement]], status: Status
) -> Announcement:
    try:
        return await work(status)
    except PlainError as error:
        if not isinstance(error, Withdrawn):
            _LOGGER.warning("Prepared announcement %s cannot be rendered: %s", job_id, error)
        raise
