"""The true state of everything that is prepared, for the page and the command line."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from ...audio.pcm import silent_pcm
from ...errors import RequestError
from ...voices.catalog import Voice
from .inventory import Inventory, Need, Template
from .jobs import Jobs
from .migration import in_order
from .reading import Readings
from .record import DamagedRecord, checksum
from .store import StoreContents
from .takes import Takes
from .work import Target

State = Literal["ready", "preparing", "renewing", "damaged", "no-voice"]
Why = Literal["voice", "pronunciation", "wording", "take"]

_JSON_NAMES = {
    "is_waiting": "waiting",
    "is_same_take": "sameTake",
    "is_playable": "playable",
    "size": "bytes",
    "fingerprint": "audio",
    "seconds_left": "secondsLeft",
}


@dataclass(frozen=True)
class Row:
    id: str
    text: str
    voice: str
    state: State
    why: Why | None  # it is being renewed; the old audio plays meanwhile
    is_waiting: bool  # for its voice's models
    problem: str | None
    size: int  # in bytes


@dataclass(frozen=True)
class AnnouncementRow(Row):
    take: int
    is_same_take: bool
    is_playable: bool
    fingerprint: str | None


@dataclass(frozen=True)
class TemplateRow(Row):
    done: int
    total: int
    chosen: int
    seconds_left: float | None


@dataclass(frozen=True)
class StoredAudio:
    text: str
    voice: str
    fingerprint: str


class Listing:
    def __init__(self, inventory: Inventory, readings: Readings, takes: Takes, jobs: Jobs) -> None:
        self._inventory = inventory
        self._readings = readings
        self._takes = takes
        self._jobs = jobs
        self._fingerprinted: object = None
        self._fingerprints: Mapping[str, StoredAudio] = {}

    async def announcements(self) -> list[AnnouncementRow]:
        store = self._inventory.prepared
        await asyncio.to_thread(store.verify)
        announcements = sorted((await store.look()).announcements.values(), key=lambda a: (a.voice, a.text))
        return await self.rows([Target(store, each) for each in announcements])

    async def damaged(self) -> list[DamagedRecord]:
        return [record for record in await self._inventory.records() if isinstance(record, DamagedRecord)]

    async def templates(self) -> list[TemplateRow]:
        return [await self._template_row(template) for template in self._inventory.templates()]

    async def as_json(self) -> dict[str, Any]:
        damaged = [
            {
                "id": record.id,
                "text": record.text or None,
                "voice": record.voice or None,
                "why": "newer" if record.is_newer else "unreadable",
            }
            for record in await self.damaged()
        ]
        return {
            "announcements": [row_as_json(row) for row in await self.announcements()],
            "templates": [row_as_json(row) for row in await self.templates()],
            "damaged": damaged,
        }

    async def has_trouble(self) -> bool:
        """Whether something that was prepared cannot play, and is not simply being made."""
        rows = [*await self.announcements(), *await self.templates()]
        failed = any(
            row.state in ("damaged", "no-voice") or (row.state == "preparing" and row.problem) for row in rows
        )
        return failed or bool(await self.damaged())

    async def rows(self, targets: list[Target]) -> list[AnnouncementRow]:
        voices = {each: self._readings.voice(each) for each in {t.announcement.voice for t in targets}}
        contents = {store: await store.look() for store in {target.store for target in targets}}
        return [
            await self._row(each, contents[each.store], voices[each.announcement.voice]) for each in targets
        ]

    async def audio(self, target: Target) -> bytes:
        """The stored audio with its pauses, whatever has become of its voice or its models."""
        announcement = target.announcement
        if voice := self._readings.voice(announcement.voice):
            announcement = await self._inventory.with_reading(announcement, voice)
        reading = announcement.reading
        sentences = reading.sentences if reading else in_order(list(announcement.phrases), "")
        clips = [clip for sentence in sentences for clip in sentence.clips]
        audio = [await asyncio.to_thread(target.store.audio, announcement, clip.key) for clip in clips]
        if not clips:
            raise RequestError("This has not been made yet. Try again when it is ready.")
        if not all(audio):
            raise RequestError("The audio is damaged, or has just been replaced. Try again when it is ready.")
        return b"".join(silent_pcm(clip.pause) + (pcm or b"") for clip, pcm in zip(clips, audio, strict=True))

    def fingerprints(self) -> Mapping[str, StoredAudio]:
        """By id; the same object until some audio changes. A template changes when the work on it ends."""
        templates = self._inventory.templates()
        kept = [store.contents() for store in self._inventory.kept_stores()]
        resting = {t: t.made.contents() for t in templates if not self._jobs.status(t.record.id).tasks}
        if (kept, resting) != self._fingerprinted:
            found = {
                each.id: StoredAudio(each.text, each.voice, each.fingerprint)
                for contents in kept
                for each in contents.announcements.values()
                if each.phrases
            }
            for template in templates:
                record, made = template.record, resting.get(template)
                if made and made.announcements:
                    audio = " ".join(sorted(each.fingerprint for each in made.announcements.values()))
                    found[record.id] = StoredAudio(record.text, record.voice, checksum(audio.encode()))
                elif record.id in self._fingerprints:
                    found[record.id] = self._fingerprints[record.id]
            self._fingerprinted = (kept, resting)
            if found != self._fingerprints:
                self._fingerprints = found
        return self._fingerprints

    async def _row(self, target: Target, contents: StoreContents, voice: Voice | None) -> AnnouncementRow:
        store, announcement, status = target.store, target.announcement, self._jobs.status(target.job_id)
        need = await self._inventory.need(announcement, store, contents, voice) if voice else None
        state, why = _state(need) if voice else ("no-voice", None)
        if status.retakes and state in ("ready", "renewing"):
            state, why = "renewing", "take"
        sizes = [contents.audio_sizes.get(name, 0) for name in store.audio_names(announcement).values()]
        # Another process may since have made what failed here, and models that were lacking may have come.
        problem = status.problem if state != "ready" or status.was_retake else None
        if problem and state == "ready" and status.lacked_models:
            problem = problem if await self._is_waiting(announcement.text, voice) else None
        return AnnouncementRow(
            id=announcement.id,
            text=announcement.text,
            voice=announcement.voice,
            state=state,
            why=why,
            is_waiting=state != "ready" and await self._is_waiting(announcement.text, voice),
            problem=problem,
            size=sum(sizes),
            take=announcement.take,
            is_same_take=status.is_same_take,
            is_playable=bool(sizes) and all(sizes),
            fingerprint=announcement.fingerprint if announcement.phrases else None,
        )

    async def _template_row(self, template: Template) -> TemplateRow:
        record, status = template.record, self._jobs.status(template.record.id)
        await asyncio.to_thread(template.chosen.verify)
        chosen, made = await template.chosen.look(), await template.made.look()
        voice = self._readings.voice(record.voice)
        needs = await self._inventory.needs(template, voice) if voice else {}
        lacking = (
            len(needs)
            if voice
            else len(template.variants) - len({*chosen.announcements, *made.announcements})
        )
        is_incomplete = not {"audio", "repair"}.isdisjoint(needs.values())
        need = "audio" if is_incomplete else next(iter(needs.values()), None)
        state, why = _state(need) if voice else ("no-voice", None)
        return TemplateRow(
            id=record.id,
            text=record.text,
            voice=record.voice,
            state=state,
            why=why,
            is_waiting=bool(needs) and await self._is_waiting(template.variants[0].text, voice),
            problem=status.problem if needs else None,
            size=sum(made.audio_sizes.values()) + sum(chosen.audio_sizes.values()),
            done=len(template.variants) - lacking,
            total=len(template.variants),
            chosen=sum(each.take > 0 for each in chosen.announcements.values()),
            seconds_left=status.seconds_left(lacking),
        )

    async def _is_waiting(self, text: str, voice: Voice | None) -> bool:
        if voice is None:
            return False
        wording = await self._readings.of(text, voice)
        return not self._takes.is_ready(voice, (spoken.language for spoken in wording.spoken))


def row_as_json(row: Row) -> dict[str, Any]:
    return {_JSON_NAMES.get(name, name): value for name, value in vars(row).items()}


def _state(need: Need | None) -> tuple[State, Why | None]:
    if need is None:
        return "ready", None
    if need == "audio":
        return "preparing", None
    return ("damaged", None) if need == "repair" else ("renewing", need)
