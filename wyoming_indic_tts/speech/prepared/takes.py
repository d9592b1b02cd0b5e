"""Making the audio of one announcement, and storing it if it is still wanted."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable
from dataclasses import replace
from typing import Any, TypeVar

from ...engines.base import Phrase
from ...errors import RequestError
from ...voices.catalog import Voice
from ..synthesizer import Synthesizer
from ..voice_setup import VoiceSetup
from ..workers.priority import Priority
from .reading import CurrentWording, Readings
from .record import Announcement, StoredSentence
from .store import Prepared
from .wording import described, spoken_form

SEEDS_BETWEEN_TAKES = 1_000_003
# Enough for an engine to fill its batches.
IN_FLIGHT = 12

_Result = TypeVar("_Result")


class Withdrawn(RequestError):
    def __init__(self) -> None:
        super().__init__("The announcement, or its voice, was deleted while it was being made.")


class Takes:
    def __init__(self, synthesizer: Synthesizer, setup: VoiceSetup, readings: Readings) -> None:
        self._synthesizer = synthesizer
        self._setup = setup
        self._readings = readings
        self._room = {priority: asyncio.Semaphore(IN_FLIGHT) for priority in Priority}

    def is_ready(self, voice: Voice, languages: Iterable[str] = (), start: bool = False) -> bool:
        """Whether the voice can speak now. With `start`, set about whatever it lacks."""
        provider, is_ready = self._synthesizer.provider(voice.speaker.engine), True
        for language in set(languages).intersection(voice.speaker.languages) or {voice.language}:
            if start:
                self._setup.start(provider, voice.speaker, language)
            is_ready &= self._setup.status(provider, voice.speaker, language) is None
        return is_ready

    async def make(
        self, former: Announcement, take: int, store: Prepared, voice: Voice, priority: Priority
    ) -> tuple[Announcement, dict[str, bytes]]:
        """The announcement with its new reading, and its audio. Sentences that need no change keep theirs."""
        wording = await self._readings.of(former.text, voice)
        check_wording(wording)
        reading = self._readings.reading(wording.sentences, wording, voice)
        kept = await asyncio.to_thread(_reusable, former, store, reading.voice) if take == former.take else {}
        sentences = []
        audio: dict[str, bytes] = {}
        wanted: dict[str, Phrase] = {}
        for segments, sentence in zip(wording.phrases, wording.sentences, strict=True):
            if old := kept.get(spoken_form([sentence])):
                first, *others = old[0].clips
                sentences.append(replace(old[0], clips=(replace(first, pause=segments[0].pause), *others)))
                audio |= old[1]
                continue
            phrases = [self._synthesizer.phrase(segment, voice) for segment in segments]
            keys = [self._synthesizer.key(phrase) for phrase in phrases]
            sentences.append(described(segments, sentence.emotion, keys))
            wanted |= dict(zip(keys, phrases, strict=True))
        made = await all_or_none(
            self._phrase(phrase, key, take, store, priority) for key, phrase in wanted.items()
        )
        audio = dict(zip(wanted, made, strict=True)) | audio
        in_order = {clip.key: audio[clip.key] for sentence in sentences for clip in sentence.clips}
        return replace(former, take=take, reading=replace(reading, sentences=tuple(sentences))), in_order

    async def save(
        self,
        made: tuple[Announcement, dict[str, bytes]],
        store: Prepared,
        former: Announcement | None,
        is_wanted: Callable[[], bool] = lambda: True,
    ) -> Announcement:
        """`former` is what `store` held when the work began. What another process has stored since stays."""
        announcement, audio = made

        def write() -> Announcement:
            present = store.read(announcement.id)
            if (former and not present) or not is_wanted() or not self._readings.voice(announcement.voice):
                raise Withdrawn
            if present and present.phrases and present != former and present.take >= announcement.take:
                return present
            return store.save(announcement, audio)

        return await store.lock.run(write)

    async def _phrase(
        self, phrase: Phrase, key: str, take: int, store: Prepared, priority: Priority
    ) -> bytes:
        phrase = replace(phrase, seed=phrase.seed + take * SEEDS_BETWEEN_TAKES)
        async with self._room[priority]:
            if pcm := await asyncio.to_thread(_held, store, key, take) or await self._synthesizer.cached(
                phrase
            ):
                return pcm
            await self._setup.provide(
                self._synthesizer.provider(phrase.speaker.engine), phrase.speaker, phrase.language
            )
            # Not through the cache: the text may hold a code, and a template would push everything else out.
            return await self._synthesizer.synthesize(phrase, priority, store=False)


def check_wording(wording: CurrentWording) -> None:
    if not wording.sentences:
        raise RequestError("There is nothing to say in this text. Write some words or numbers.")


async def all_or_none(work: Iterable[Coroutine[Any, Any, _Result]]) -> list[_Result]:
    """Run these together. The first failure stops the rest, and is raised as itself."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(each) for each in work]
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
    return [task.result() for task in tasks]


def _held(store: Prepared, key: str, take: int) -> bytes | None:
    holder = next((each for each in store.holders(key) if each.take == take), None)
    return store.audio(holder, key) if holder else None


def _reusable(
    former: Announcement, store: Prepared, voice: str
) -> dict[object, tuple[StoredSentence, dict[str, bytes]]]:
    """The sentences that are whole and in this voice, with their audio, by their spoken form."""
    reading = former.reading
    if reading is None or reading.voice != voice or (reading.is_guessed and not former.take):
        return {}
    found: dict[object, tuple[StoredSentence, dict[str, bytes]]] = {}
    for sentence in reading.sentences:
        audio = {clip.key: store.audio(former, clip.key) or b"" for clip in sentence.clips}
        if all(audio.values()):
            found[spoken_form([sentence])] = (sentence, audio)
    return found
