"""Everything that is prepared: announcements, templates, and what each of them lacks.

A template's text and chosen takes are the household's, and are kept with the announcements. Its other
variants can be made again, and have a folder of their own that backups leave out.
"""

import shutil
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from ...errors import RequestError
from ...voices.catalog import Voice
from ..synthesizer import Synthesizer
from .migration import in_order, stored_sentences
from .reading import Change, Readings
from .record import Announcement, DamagedRecord, StoredReading, speaker_of
from .store import NotPrepared, Prepared, StoreContents
from .templates import variants_of

VARIANTS_FOLDER = "variants"

Need = Change | Literal["audio", "repair"]


@dataclass
class _Review:
    """Kept, since the page asks again and again about a template in which few variants have changed."""

    state: object = None
    sources: object = None
    needs: dict[str, Need] = field(default_factory=dict)
    current: dict[str, Announcement] = field(default_factory=dict)


@dataclass(eq=False)
class Template:
    record: Announcement  # which has no audio
    chosen: Prepared
    made: Prepared
    review: _Review = field(default_factory=_Review)

    @cached_property
    def variants(self) -> Sequence[Announcement]:
        texts = None
        with suppress(RequestError):  # a later release's syntax
            texts = variants_of(self.record.text)
        return [Announcement(text, self.record.voice) for text in texts or ()]

    def stored(
        self, variant: Announcement, chosen: StoreContents, made: StoreContents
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
        for template in self.templates():
            damaged = (await template.chosen.look()).damaged
            found += [replace(each, id=f"{template.record.id}/{each.id}") for each in damaged]
        return found

    async def of_speakers(self, names: Collection[str]) -> list[Announcement | DamagedRecord]:
        return [record for record in await self.records() if speaker_of(record.voice) in names]

    async def remove(self, records: Sequence[Announcement | DamagedRecord]) -> None:
        stores, templates = self.kept_stores(), self.template_records.folder

        def delete() -> None:
            for record in records:
                for folder in (self.prepared.folder, templates):
                    (folder / f"{record.id}.json").unlink(missing_ok=True)
            for store in stores:
                store.sweep()
            self._delete_leftovers(templates)
            self._delete_leftovers(self._variants_folder)

        await self.prepared.lock.run(delete)

    async def delete_stray_variants(self) -> None:
        """A restored backup may lack a template whose variants are still here."""
        if self._variants_folder.exists():
            await self.prepared.lock.run(lambda: self._delete_leftovers(self._variants_folder))

    def _delete_leftovers(self, parent: Path) -> None:
        for folder in parent.glob("*"):
            if folder.is_dir() and not (self.template_records.folder / f"{folder.name}.json").exists():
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

    async def migrate(self, changing: Collection[str] = ()) -> None:
        """Write down the readings that are missing, so that a later change of voice or spelling is noticed.

        Where a speaker in `changing` is gone, its audio must not be taken for that of the one about to come.
        """
        migrated = []
        for each in (await self.prepared.look()).announcements.values():
            if each.reading or not each.phrases:
                continue
            if voice := self._readings.voice(each.voice):
                migrated.append(await self.with_reading(each, voice))
            elif speaker_of(each.voice) in changing:
                sentences = tuple(in_order(list(each.phrases), each.voice.partition("-")[0]))
                migrated.append(
                    replace(each, reading=StoredReading(sentences, "gone", (), "", is_guessed=True))
                )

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
        self, announcement: Announcement, store: Prepared, contents: StoreContents, voice: Voice
    ) -> Need | None:
        if (reading := (await self.with_reading(announcement, voice)).reading) is None:
            return "audio"
        if not store.is_whole(announcement, contents):
            return "repair"
        wording = await self._readings.of(announcement.text, voice)
        return self._readings.change(reading, announcement.take > 0, wording, voice)

    async def needs(self, template: Template, voice: Voice) -> dict[str, Need]:
        """What its variants lack, by their ids."""
        chosen, made = await template.chosen.look(), await template.made.look()
        fingerprints = [
            self._readings.fingerprint(voice, languages) for _, languages in chosen.voices | made.voices
        ]
        sources = (self._readings.pronunciations(), fingerprints)
        former = template.review
        if former.state == (chosen, made, sources):
            return former.needs
        review = _Review((chosen, made, sources), sources)
        for variant in template.variants:
            store, stored = template.stored(variant, chosen, made)
            contents = made if store is template.made else chosen
            was_current = former.sources == sources and former.current.get(variant.id) is stored
            if was_current and store.is_whole(stored, contents):
                review.current[variant.id] = stored
            elif need := await self.need(stored, store, contents, voice):
                review.needs[variant.id] = need
            else:
                review.current[variant.id] = stored
        template.review = review
        return review.needs

    def _template(self, record: Announcement) -> Template:
        lock = self.prepared.lock
        chosen = Prepared(self.template_records.folder / record.id, lock)
        return Template(
            record, chosen, Prepared(self._variants_folder / record.id, lock, holds_variants=True)
        )
