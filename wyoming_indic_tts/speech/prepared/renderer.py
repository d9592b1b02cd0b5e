"""What can be asked of the prepared announcements: to prepare, retake, renew, list and remove them."""

import asyncio
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from weakref import WeakValueDictionary

from ...errors import RequestError
from ...text.pronunciations import Pronunciations
from ...voices.catalog import Catalog, Voice
from ..phrases import PhraseReader
from ..synthesizer import Synthesizer
from ..voice_setup import VoiceSetup
from ..workers.priority import Priority
from .index import AudioIndex
from .inventory import Inventory, Template
from .jobs import Jobs
from .listing import Listing, StoredAudio
from .lock import CannotStore
from .playback import Playback
from .reading import CurrentWording, Readings
from .record import Announcement, DamagedRecord, tidy
from .renewal import Renewal
from .store import NotPrepared, Prepared
from .takes import Takes, check_wording
from .templates import variants_of
from .wording import is_question, written_form
from .work import Target, VariantProgress, Work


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
        self._prepared = prepared
        self._synthesizer = synthesizer
        self._readings = readings = Readings(synthesizer, catalog, pronunciations, new_reader)
        self._inventory = inventory = Inventory(prepared, readings, synthesizer)
        self._index = AudioIndex(inventory, readings)
        self._jobs = Jobs()
        # Those that are being made, so that a list with one message twice gives one announcement.
        self._begun: WeakValueDictionary[object, Announcement] = WeakValueDictionary()
        takes = Takes(synthesizer, setup, readings)
        self._work = Work(inventory, self._index, readings, takes)
        self._renewal = Renewal(inventory, self._index, readings, takes, self._work, self._jobs)
        self.listing = Listing(inventory, readings, takes, self._jobs)
        self.playback = Playback(self._index, readings)

    async def close(self) -> None:
        await self._jobs.stop()

    async def renew(self) -> None:
        """Start rendering, in idle time, whatever is outdated, lost or unfinished."""
        await self._renewal.renew()

    def fingerprints(self) -> Mapping[str, StoredAudio]:
        return self.listing.fingerprints()

    async def prepare(
        self, text: str, voice: Voice, progress: VariantProgress = lambda done, total: None
    ) -> Announcement:
        """Prepare an announcement, or every variant of a template, and wait for that."""
        if variants_of(tidy(text)) is not None:
            template = await self._add_template(text, voice)
            job = self._jobs.start(
                template.record.id, lambda status: self._work.fill(template, status, Priority.PAGE, progress)
            )
        else:
            target = Target(self._prepared, await self._announcement(text, voice), is_stored=False)
            job = self._jobs.start(target.job_id, lambda _: self._work.update(target, Priority.PAGE))
        return await self._jobs.result(job)

    async def prepare_soon(self, text: str, voice: Voice) -> Announcement:
        """Store the text, and return. The work goes on after a restart; a template's is left to `renew`."""
        if variants_of(tidy(text)) is not None:
            template = await self._add_template(text, voice)
            self._jobs.allow_retries()
            await self.renew()
            return template.record
        target = Target(self._prepared, await self._announcement(text, voice))
        await self._add(self._prepared, target.announcement)
        self._jobs.start(target.job_id, lambda _: self._work.update(target, Priority.PAGE))
        return target.announcement

    async def retake(self, record_id: str, variant: int | None = None) -> Announcement:
        """A voice that has no other take, as eSpeak NG has none, leaves the announcement as it is."""
        return await self._jobs.result(await self.retake_soon(record_id, variant))

    async def retake_soon(self, record_id: str, variant: int | None = None) -> asyncio.Task[Announcement]:
        target = await self.target(record_id, variant)
        return self._jobs.start(
            target.job_id, lambda status: self._work.retake(target, status), is_retake=True
        )

    async def target(self, record_id: str, variant: int | None = None) -> Target:
        """An announcement, or the variant of a template that has this number."""
        if variant is None:
            return Target(self._prepared, await asyncio.to_thread(self._prepared.find, record_id))
        variants = await self.variants(record_id)
        if not 0 <= variant < len(variants):
            raise RequestError(f"This template has no variant {variant}.")
        return variants[variant]

    async def variants(self, template_id: str) -> list[Target]:
        template = self._inventory.template(template_id)
        chosen, made = await template.chosen.look(), await template.made.look()
        return [Target(*template.stored(each, chosen, made), template=template) for each in template.variants]

    async def records(self) -> list[Announcement | DamagedRecord]:
        return await self._inventory.records()

    async def remove(self, record_id: str) -> None:
        """Delete an announcement, a template or a damaged record, and stop the work on it."""
        if not (records := [record for record in await self.records() if record.id == record_id]):
            raise NotPrepared
        await self._remove(records)

    async def of_speakers(self, names: Collection[str]) -> list[Announcement | DamagedRecord]:
        return await self._inventory.of_speakers(names)

    async def expect_change_of(self, names: Collection[str]) -> None:
        """Tie the first release's records to these speakers as they are now, so that the change shows."""
        with suppress(CannotStore):
            await self._inventory.migrate(names)

    async def remove_speakers(self, names: Collection[str]) -> None:
        """Delete all that is prepared in the voices of speakers that have been deleted."""
        if self._prepared.folder.exists():
            await self._remove(await self._inventory.of_speakers(names))

    async def _remove(self, records: Sequence[Announcement | DamagedRecord]) -> None:
        await self._inventory.remove(records)
        await self._jobs.stop({record.id for record in records})

    async def _announcement(self, text: str, voice: Voice) -> Announcement:
        """The one that this message already has, so that preparing a list again undoes no chosen take."""
        wanted = Announcement(tidy(text), voice.base_id)
        wording = await self._checked(wanted.text, voice)
        message = (wanted.voice, written_form(wanted.text))
        same = (await self._index.of(voice.speaker.name)).by_message(*message)
        # A question sounds different, and a pause or a change of pace cuts the sentences elsewhere.
        shape = [spoken.is_question for spoken in wording.spoken]
        found = [
            each.announcement
            for each in same
            if each.store is self._prepared and [spoken.is_question for spoken in each.spoken] == shape
        ]
        found = found or [
            each
            for each in (await self._prepared.look()).announcements.values()
            if not each.phrases and _message_of(each) == _message_of(wanted)
        ]
        if found:
            return max(found, key=lambda each: (each.id == wanted.id, each.take))
        return self._begun.setdefault((message, *shape), wanted)

    async def _add_template(self, text: str, voice: Voice) -> Template:
        record = Announcement(tidy(text), voice.base_id)
        variants = [Announcement(each, record.voice) for each in variants_of(record.text) or [""]]
        await self._checked(max((each.text for each in variants), key=len), voice)
        same = (
            template.record
            for template in self._inventory.templates()
            if len(template.variants) == len(variants)
            and all(
                _message_of(a) == _message_of(b) for a, b in zip(template.variants, variants, strict=True)
            )
        )
        record = next(same, record)
        await self._add(self._inventory.template_records, record)
        return self._inventory.template(record.id)

    async def _add(self, store: Prepared, record: Announcement) -> None:
        def add() -> None:
            if store.read(record.id) is None:
                store.describe(Announcement(record.text, record.voice))

        await store.lock.run(add)

    async def _checked(self, text: str, voice: Voice) -> CurrentWording:
        """Refuse now what could never be rendered."""
        if voice.is_trial:
            raise RequestError(
                "This voice is still on trial. Keep it first, and then prepare its announcements."
            )
        wording = await self._readings.of(text, voice)
        check_wording(wording)
        for phrases in wording.phrases:
            self._synthesizer.phrase(phrases[0], voice)
        return wording


def _message_of(announcement: Announcement) -> tuple[str, str, bool]:
    """Two with the same are one announcement."""
    return announcement.voice, written_form(announcement.text), is_question(announcement.text)
