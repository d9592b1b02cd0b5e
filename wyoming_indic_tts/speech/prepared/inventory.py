"""Everything that is prepared: announcements, templates, and what each of them lacks.

A template's text and chosen takes are the household's, and are kept with the announcements. Its other
variants can be made again, and have a folder of their own that backups leave out.
"""

import shutil
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from ...errors import RequestError
from ...voices.catalog import Voice
from ..synthesizer import Synthesizer
from .migration import stored_sentences
from .reading import Change, Readings
from .record import Announcement, DamagedRecord, speaker_of
from .store import Contents, NotPrepared, Prepared
from .templates import variants_of

VARIANTS_FOLDER = "variants"

Need = Change | Literal["audio", "repair"]


@dataclass(eq=False)
class Template:
    record: Announcement  # which has no audio
    chosen: Prepared
    made: Prepared
    reviewed: tuple[object, dict[str, Need]] | None = field(default=None, repr=False)

    @cached_property
    def variants(self) -> Sequence[Announcement]:
        texts = None
        with suppress(RequestError):  # a later release's syntax
            texts = variants_of(self.record.text)
        return [Announcement(text, self.record.voice) for text in texts or ()]

    def stored(
        self, variant: Announcement, chosen: Contents, made: Contents
    ) -> tuple[Prepared, Announcement]:
        """Where a variant is, and its record there; `variant` itself if it has yet to be made."""
        if variant.id in chosen.announcements:
            return self.chosen, chosen.announcements[variant.id]
        return self.made, made.announcements.get(variant.id, variant)


class Inventory:
    def __init__(self, prepared: Prepared, readings: Readings, synthesizer: Synthesizer) -> None:
        self.prepared = prepared
        self.template_records = Prepared(prepared.folder / "templates", prepared.lock)
        self._variants_folder = prepared.folder.with_name(VARIANTS_FOLDER)
        self._readings = readings
        self._synthesizer = synthesizer
        self._templates: dict[str, Template] = {}

    def templates(self) -> list[Template]:
        self._templates = {
            record.id: self._templates.get(record.id) or self._template(record)
            for record in self.template_records.announcements()
        }
        return list(self._templates.values())

    def template(self, template_id: str) -> Template:
        for template in self.templates():
            if template.record.id == template_id:
                return template
        raise NotPrepared

    def kept_stores(self) -> list[Prepared]:
        """Those whose audio could not be made again."""
        return [self.prepared, *(template.chosen for template in self.templates())]

    async def records(self) -> list[Announcement | DamagedRecord]:
        """One for each announcement, template and damaged file."""
        found: list[Announcement | DamagedRecord] = []
        for store in (self.prepared, self.template_records):
            contents = await store.look()
            found += [*contents.announcements.values(), *contents.damaged]
        return found

    async def of_speakers(self, names: Collection[str]) -> list[Announcement | DamagedRecord]:
        return [record for record in await self.records() if speaker_of(record.voice) in names]

    async def remove(self, records: Sequence[Announcement | DamagedRecord]) -> None:
        def delete() -> None:
            for record in records:
                for store in (self.prepared, self.template_records):
                    (store.folder / f"{record.id}.json").unlink(missing_ok=True)
            self.sweep()

        await self.prepared.lock.run(delete)

    def sweep(self) -> None:
        """Delete what no record accounts for. The caller holds the lock."""
        self.prepared.sweep()
        records = self.template_records.folder
        for folder in (*records.glob("*/"), *self._variants_folder.glob("*/")):
            if folder.is_dir() and not (records / f"{folder.name}.json").exists():
                shutil.rmtree(folder, ignore_errors=True)

    async def with_reading(self, announcement: Announcement, voice: Voice) -> Announcement:
        """A record of the first release has none, and is taken to be of the voice as it is now."""
        if announcement.reading or not announcement.phrases:
            return announcement
        wording = await self._readings.of(announcement.text, voice)
        on_disk = (await self.prepared.look()).audio_sizes
        sizes = {key: on_disk.get(name, 0) for key, name in self.prepared.audio_names(announcement).items()}
        sentences, is_confirmed = stored_sentences(sizes, wording, voice, self._synthesizer)
        return replace(
            announcement, reading=self._readings.reading(sentences, wording, voice, not is_confirmed)
        )

    async def migrate(self) -> None:
        """Write down the readings that are missing, so that a later change of voice or spelling is noticed."""
        migrated = [
            await self.with_reading(announcement, voice)
            for announcement in (await self.prepared.look()).announcements.values()
            if announcement.phrases
            and not announcement.reading
            and (voice := self._readings.voice(announcement.voice))
        ]

        def write() -> None:
            for announcement in migrated:
                if (
                    (stored := self.prepared.read(announcement.id)) == announcement
                    and stored
                    and not stored.reading
                ):
                    self.prepared.describe(announcement)

        if migrated:
            await self.prepared.lock.run(write)

    async def need(
        self, announcement: Announcement, store: Prepared, contents: Contents, voice: Voice
    ) -> Need | None:
        if (reading := (await self.with_reading(announcement, voice)).reading) is None:
            return "audio"
        if not all(name in contents.audio_sizes for name in store.audio_names(announcement).values()):
            return "repair"
        wording = await self._readings.of(announcement.text, voice)
        return self._readings.change(reading, announcement.take > 0, wording, voice)

    async def needs(self, template: Template, voice: Voice) -> dict[str, Need]:
        """What its variants lack, by their ids."""
        chosen, made = await template.chosen.look(), await template.made.look()
        fingerprints = [
            self._readings.fingerprint(voice, languages) for _, languages in chosen.voices | made.voices
        ]
        state = (chosen, made, self._readings.pronunciations(), fingerprints)
        if template.reviewed is None or template.reviewed[0] != state:
            needs = {}
            for variant in template.variants:
                store, stored = template.stored(variant, chosen, made)
                if need := await self.need(stored, store, made if store is template.made else chosen, voice):
                    needs[variant.id] = need
            template.reviewed = (state, needs)
        return template.reviewed[1]

    def _template(self, record: Announcement) -> Template:
        lock = self.prepared.lock
        chosen = Prepared(self.template_records.folder / record.id, lock)
        return Template(record, chosen, Prepared(self._variants_folder / record.id, lock, shares_audio=True))
