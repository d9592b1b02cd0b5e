"""Finding stored audio by what it says."""

import asyncio
import itertools
from collections.abc import AsyncIterator, Callable, Collection, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cached_property

from .inventory import Inventory, Template
from .reading import CurrentWording, Readings
from .record import Announcement, Clip, speaker_of
from .store import Prepared
from .wording import SpokenSentence, spoken_form, written_form


@dataclass(frozen=True, eq=False)
class Playable:
    """An announcement's audio, laid against the sentences that it stands for."""

    store: Prepared
    announcement: Announcement
    spoken: tuple[SpokenSentence, ...]
    clips: Sequence[Clip]
    # Where the audio can be cut: the number of clips before it, by the number of sentences before it.
    cuts: Mapping[int, int]

    @classmethod
    def of(cls, store: Prepared, announcement: Announcement, wording: CurrentWording | None) -> "Playable":
        """`wording` may differ from what was rendered: old audio plays until it has been renewed, if ever."""
        assert announcement.reading
        stored = announcement.reading.sentences
        forms = [spoken_form([sentence]) for sentence in stored]
        clips = [clip for sentence in stored for clip in sentence.clips]
        spoken = wording.spoken if wording else tuple(itertools.chain(*forms))
        cuts = {0: 0, len(spoken): len(clips)}
        if len(spoken) == sum(map(len, forms)) and all(sentence.text for sentence in stored):
            clip_counts = itertools.accumulate(len(sentence.clips) for sentence in stored)
            cuts |= dict(zip(itertools.accumulate(map(len, forms)), clip_counts, strict=True))
        return cls(store, announcement, spoken, clips, cuts)

    @cached_property
    def starts(self) -> list[tuple[int, SpokenSentence]]:
        """The sentences at which it can begin, each with the number of those before it."""
        return [(start, self.spoken[start]) for start in self.pieces]

    @cached_property
    def pieces(self) -> dict[int, str]:
        """The files from each cut to the next, by the number of sentences before it."""
        names = self.store.audio_names(self.announcement)
        return {
            start: " ".join(names[clip.key] for clip in self.clips[self.cuts[start] : self.cuts[end]])
            for start, end in itertools.pairwise(sorted(self.cuts))
        }


@dataclass(frozen=True)
class _Entry:
    playable: Playable
    message: tuple[str, str]  # the voice id and the written form


class StoreIndex:
    """One speaker's audio in one store, in all languages and emotions, since a sentence says which it is in."""

    def __init__(self, store: Prepared, speaker: str, inventory: Inventory, readings: Readings) -> None:
        self.store = store
        self.entries: dict[str, _Entry] = {}
        # The ids of those that have a sentence where they can be cut.
        self.by_sentence: dict[SpokenSentence, set[str]] = {}
        self.by_message: dict[tuple[str, str], set[str]] = {}
        self.is_told = False  # of each change, so that the store need not be looked at
        self._speaker = speaker
        self._inventory = inventory
        self._readings = readings
        self._state: object = None
        self._updating = asyncio.Lock()

    async def update(self, must_read: bool) -> None:
        """Without `must_read`, what has not yet been read afresh is found by the wording that it was made from."""
        if self.is_told:
            return
        async with self._updating:
            contents, known = await self.store.look(), self._readings.known()
            state = (contents, self._readings.pronunciations(), must_read or len(known))
            if state == self._state:
                return
            for gone in self.entries.keys() - contents.announcements.keys():
                self._drop(gone)
            voices = {
                each: self._readings.voice(each)
                for each, _ in contents.voices
                if speaker_of(each) == self._speaker
            }
            for each in contents.announcements.values():
                if not each.phrases or (voice := voices.get(each.voice)) is None:
                    continue
                wording = known.get((each.voice, each.text))
                if wording is None and must_read:
                    wording = await self._readings.of(each.text, voice)
                if not self._is_current(each, wording):
                    self.put(await self._inventory.with_reading(each, voice), wording)
                    await asyncio.sleep(0)
            # A voice that is missing may come back with no change to the store.
            self._state = state if all(voices.values()) else None

    def _is_current(self, announcement: Announcement, wording: CurrentWording | None) -> bool:
        entry = self.entries.get(announcement.id)
        if entry is None or entry.playable.announcement != announcement:
            return False
        return wording is None or wording.spoken == entry.playable.spoken

    def put(self, announcement: Announcement, wording: CurrentWording | None = None) -> None:
        message = (announcement.voice, written_form(announcement.text))
        known, entry = announcement.id, _Entry(Playable.of(self.store, announcement, wording), message)
        if known in self.entries:
            self._drop(known)
        self.entries[known] = entry
        self.by_message.setdefault(entry.message, set()).add(known)
        for _, spoken in entry.playable.starts:
            self.by_sentence.setdefault(spoken, set()).add(known)

    def _drop(self, known: str) -> None:
        entry = self.entries.pop(known)
        self.by_message[entry.message].discard(known)
        for _, spoken in entry.playable.starts:
            self.by_sentence[spoken].discard(known)


@dataclass(frozen=True)
class SpeakerIndex:
    # Each with the ids in it that a chosen take stands in for.
    stores: Sequence[tuple[StoreIndex, Collection[str]]]

    @property
    def is_empty(self) -> bool:
        return not any(index.entries for index, _ in self.stores)

    def by_sentence(self, wanted: SpokenSentence) -> list[tuple[Playable, int]]:
        """Each that has this sentence where it can be cut, with the number of sentences before it."""
        found = [
            (playable, start)
            for playable in self._found(lambda index: index.by_sentence.get(wanted, ()))
            for start, spoken in playable.starts
            if spoken == wanted
        ]
        # Thousands of variants may begin with one sentence, from one file, and any of them will do.
        is_one_audio = len({playable.pieces[start] for playable, start in found}) == 1
        return found[:1] if is_one_audio else found

    def by_message(self, voice_id: str, written: str) -> list[Playable]:
        return self._found(lambda index: index.by_message.get((voice_id, written), ()))

    def _found(self, ids: Callable[[StoreIndex], Iterable[str]]) -> list[Playable]:
        return [
            index.entries[each].playable
            for index, hidden in self.stores
            for each in sorted(ids(index))
            if each not in hidden
        ]


class AudioIndex:
    def __init__(self, inventory: Inventory, readings: Readings) -> None:
        self._inventory = inventory
        self._readings = readings
        self._indexes: dict[tuple[Prepared, str], StoreIndex] = {}

    async def of(self, speaker: str) -> SpeakerIndex:
        templates = self._inventory.templates()
        stores: list[tuple[StoreIndex, Collection[str]]] = [
            (await self._of(self._inventory.prepared, speaker), ())
        ]
        for template in templates:
            if speaker_of(template.record.voice) == speaker:
                chosen = await self._of(template.chosen, speaker)
                # Reading thousands of variants would keep a request waiting, so that is left to their review.
                stores += [
                    (chosen, ()),
                    (await self._of(template.made, speaker, must_read=False), chosen.entries),
                ]
        return SpeakerIndex(stores)

    @asynccontextmanager
    async def being_told(self, template: Template) -> AsyncIterator[Callable[[Announcement], None]]:
        """For the one job that writes a template's variants, which would otherwise cost each request a scan."""
        index = await self._of(template.made, speaker_of(template.record.voice), must_read=False)
        index.is_told = True
        try:
            yield index.put
        finally:
            index.is_told = False

    async def refresh(self) -> None:
        """Do now what the next request would otherwise wait for."""
        inventory = self._inventory
        stores = {*inventory.kept_stores(), *(template.made for template in inventory.templates())}
        self._indexes = {key: index for key, index in self._indexes.items() if key[0] in stores}
        for speaker in {speaker_of(record.voice) for record in await inventory.records()}:
            await self.of(speaker)

    async def _of(self, store: Prepared, speaker: str, must_read: bool = True) -> StoreIndex:
        if (index := self._indexes.get((store, speaker))) is None:
            index = self._indexes[store, speaker] = StoreIndex(
                store, speaker, self._inventory, self._readings
            )
        await index.update(must_read)
        return index
