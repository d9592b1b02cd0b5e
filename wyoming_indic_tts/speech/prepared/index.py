"""Finding stored audio by what it says."""

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ...voices.catalog import Voice
from .inventory import Inventory
from .reading import Readings, Wording
from .record import Announcement, Clip, speaker_of
from .store import Contents, Prepared
from .wording import Spoken, spoken_form, written_form


@dataclass(frozen=True, eq=False)
class Playable:
    """An announcement's audio, laid against the sentences that it stands for."""

    store: Prepared
    announcement: Announcement
    spoken: tuple[Spoken, ...]
    clips: Sequence[Clip]
    # Where the audio can be cut: the number of clips before it, by the number of sentences before it.
    cuts: Mapping[int, int]

    @classmethod
    def of(cls, store: Prepared, announcement: Announcement, wording: Wording | None) -> "Playable":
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


@dataclass
class SpeakerIndex:
    state: object = None
    # Each playable that has a sentence where it can be cut, and the number of sentences before that.
    by_sentence: dict[Spoken, list[tuple[Playable, int]]] = field(default_factory=lambda: defaultdict(list))
    by_message: dict[tuple[str, str], list[Playable]] = field(default_factory=lambda: defaultdict(list))
    # Kept from one index to the next, since a template that is being made changes with every variant.
    built: dict[tuple[str, str, Wording | None], tuple[Playable, str]] = field(default_factory=dict)


class Index:
    def __init__(self, inventory: Inventory, readings: Readings) -> None:
        self._inventory = inventory
        self._readings = readings
        self._indexes: dict[str, SpeakerIndex] = {}

    async def of(self, voice: Voice) -> SpeakerIndex:
        """The speaker's audio in all languages and emotions, since a sentence says which it is in."""
        name, inventory = voice.speaker.name, self._inventory
        kept = {inventory.prepared: await inventory.prepared.look()}
        made = {}
        for template in inventory.templates():
            if speaker_of(template.record.voice) == name:
                kept[template.chosen] = await template.chosen.look()
                made[template.made] = await template.made.look()
        former = self._indexes.get(name) or SpeakerIndex()
        if former.state != self._state(kept, made):
            self._indexes[name] = former = await self._build(name, kept, made, former)
        return former

    def _state(self, kept: Mapping[Prepared, Contents], made: Mapping[Prepared, Contents]) -> object:
        return kept, made, self._readings.pronunciations(), len(self._readings.known()) if made else 0

    async def _build(
        self,
        name: str,
        kept: Mapping[Prepared, Contents],
        made: Mapping[Prepared, Contents],
        former: SpeakerIndex,
    ) -> SpeakerIndex:
        index, known = SpeakerIndex(self._state(kept, made)), self._readings.known()
        voices: dict[str, Voice | None] = {}
        chosen = {
            each
            for store in kept
            if store is not self._inventory.prepared
            for each in kept[store].announcements
        }
        for store, contents in {**kept, **made}.items():
            for each in contents.announcements.values():
                if (
                    speaker_of(each.voice) != name
                    or not each.phrases
                    or (store in made and each.id in chosen)
                ):
                    continue
                if each.voice not in voices:
                    voices[each.voice] = self._readings.voice(each.voice)
                if (voice := voices[each.voice]) is None:
                    continue
                # Reading thousands of variants would keep the request waiting: the review of them does that.
                wording = known.get((each.voice, each.text))
                if wording is None and store in kept:
                    wording = await self._readings.of(each.text, voice)
                key = (each.id, each.fingerprint, wording)
                built = former.built.get(key)
                if built is None or built[0].store is not store or built[0].announcement != each:
                    read = await self._inventory.with_reading(each, voice)
                    built = (Playable.of(store, read, wording), written_form(each.text))
                playable, written = index.built[key] = built
                index.by_message[each.voice, written].append(playable)
                for start in playable.cuts.keys() - {len(playable.spoken)}:
                    index.by_sentence[playable.spoken[start]].append((playable, start))
        return index
