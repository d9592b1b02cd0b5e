"""The jobs themselves: bringing an announcement or a template up to date, and making another take."""

import asyncio
import logging
import shutil
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass

from filelock import FileLock, Timeout

from ...errors import EngineError, ModelError, PlainError, RequestError
from ...voices.catalog import Voice
from ..workers.priority import Priority
from .index import AudioIndex
from .inventory import Inventory, Template
from .jobs import Status
from .lock import CannotStore, explained
from .reading import Readings
from .record import Announcement
from .store import Prepared
from .takes import IN_FLIGHT, Takes, Withdrawn, all_or_none

_LOGGER = logging.getLogger(__name__)

# A template can take hundreds of megabytes, and must not fill the disk that Home Assistant runs on.
LEAST_FREE_BYTES = 200_000_000
WATCH_SECONDS = 0.5

VariantProgress = Callable[[int, int], None]  # how many are ready, of how many


@dataclass(frozen=True)
class Target:
    store: Prepared
    announcement: Announcement
    is_stored: bool = True  # so that its record's absence means that it was deleted
    template: Template | None = None

    @property
    def job_id(self) -> str:
        """A variant may have the very text of an announcement, or of another template's variant."""
        return f"{self.template.record.id}/{self.announcement.id}" if self.template else self.announcement.id


class Work:
    def __init__(self, inventory: Inventory, index: AudioIndex, readings: Readings, takes: Takes) -> None:
        self._inventory = inventory
        self._index = index
        self._readings = readings
        self._takes = takes
        # One at a time, or two templates' engines would keep pushing each other out of memory.
        self._idle_turn = asyncio.Lock()

    async def update(self, target: Target, priority: Priority) -> Announcement:
        """Render whatever the announcement lacks."""
        store, voice = target.store, self._voice(target.announcement)
        await asyncio.to_thread(store.verify, target.announcement.id)
        contents = await store.look()
        stored = contents.announcements.get(target.announcement.id)
        if stored is None and target.is_stored:
            raise Withdrawn
        former = await self._inventory.with_reading(stored or target.announcement, voice)
        if await self._inventory.need(former, store, contents, voice) is None:
            return former
        made = await self._takes.make(former, former.take, store, voice, priority)
        if former.phrases and await self._is_overtaken(made[0]):
            return former  # it plays on, and is right again if the change was undone
        return await self._takes.save(made, store, stored, lambda: self._exists(target.template))

    async def retake(self, target: Target, status: Status) -> Announcement:
        """A variant's new take is kept with its template."""
        template, voice = target.template, self._voice(target.announcement)
        store = template.chosen if template else target.store
        stored = (await store.look()).announcements.get(target.announcement.id)
        if stored is None and not template:
            raise Withdrawn
        former, source = (stored, store) if stored else (target.announcement, target.store)
        made = await self._takes.make(former, former.take + 1, store, voice, Priority.PAGE)
        before = [await asyncio.to_thread(source.audio, former, key) for key in former.phrases]
        if list(made[1].values()) == before:
            status.is_same_take = True
            return former
        return await self._takes.save(made, store, stored, lambda: self._exists(template))

    async def fill(
        self, template: Template, status: Status, priority: Priority, progress: VariantProgress
    ) -> Announcement:
        """Render the variants that are missing or outdated. One that fails does not stop the others."""
        total = len(template.variants)
        turn = self._idle_turn if priority == Priority.IDLE else nullcontext()
        async with turn, self._alone(template, status, progress), self._index.being_told(template) as tell:
            needs = await self._inventory.needs(template, self._voice(template.record))
            chosen, made = await template.chosen.look(), await template.made.look()
            lacking = [v for v in template.variants if v.id in needs and v.id not in chosen.announcements]
            status.began, done = (time.monotonic(), len(needs)), total - len(lacking)
            progress(done, total)
            queue = iter(lacking)
            failures: list[tuple[Announcement, PlainError]] = []

            async def work_through() -> None:
                nonlocal done
                for variant in queue:
                    try:
                        tell(
                            await self._variant(
                                template, made.announcements.get(variant.id), variant, priority
                            )
                        )
                    except (ModelError, CannotStore, Withdrawn):
                        raise
                    except PlainError as error:
                        failures.append((variant, error))
                    else:
                        done += 1
                        progress(done, total)

            await all_or_none(work_through() for _ in range(IN_FLIGHT))
            await template.made.lock.run(template.made.sweep)
        if failures:
            variant, error = failures[0]
            raise EngineError(
                f"{len(failures)} of {total} variants failed, such as “{variant.text}”: {error}"
            )
        _LOGGER.info("Template %s is ready, with %d variants", template.record.id, total)
        return template.record

    async def _variant(
        self, template: Template, stored: Announcement | None, variant: Announcement, priority: Priority
    ) -> Announcement:
        if shutil.disk_usage(self._inventory.prepared.folder).free < LEAST_FREE_BYTES:
            raise CannotStore(f"The disk has less than {LEAST_FREE_BYTES // 10**6} MB free. Free some space.")
        made = await self._takes.make(stored or variant, 0, template.made, self._voice(variant), priority)
        return await self._takes.save(made, template.made, stored, lambda: self._exists(template))

    @asynccontextmanager
    async def _alone(
        self, template: Template, status: Status, progress: VariantProgress
    ) -> AsyncIterator[None]:
        """`prepare` and a server beside it would both render every variant, so one watches the other."""
        lock, total = FileLock(template.made.folder / ".lock", thread_local=False), len(template.variants)

        def is_ours() -> bool:
            try:
                return bool(lock.acquire(blocking=False))
            except Timeout:
                return False

        try:
            while True:
                if not self._exists(template):
                    raise Withdrawn
                with explained():
                    if is_ours():
                        break
                lacking = len(await self._inventory.needs(template, self._voice(template.record)))
                status.began = status.began or (time.monotonic(), lacking)
                progress(total - lacking, total)
                await asyncio.sleep(WATCH_SECONDS)
            yield
        finally:
            status.began = None
            lock.release()

    async def _is_overtaken(self, made: Announcement) -> bool:
        """Whether its voice or a pronunciation in it changed while it was being made."""
        if made.reading is None or (voice := self._readings.voice(made.voice)) is None:
            return False
        wording = await self._readings.of(made.text, voice)
        return self._readings.change(made.reading, False, wording, voice) is not None

    def _exists(self, template: Template | None) -> bool:
        return template is None or self._inventory.template_records.read(template.record.id) is not None

    def _voice(self, announcement: Announcement) -> Voice:
        if voice := self._readings.voice(announcement.voice):
            return voice
        raise RequestError(
            f"The voice {announcement.voice} is gone, or its engine is off. "
            "Prepare the message with another voice."
        )
