"""Making the audio of one message, and storing it if it is still wanted."""

import asyncio
from collections.abc import Coroutine, Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeVar

from ...engines.base import Phrase
from ...errors import RequestError
from ...messages import Message
from ...voices.catalog import Voice
from ..synthesizer import Synthesizer
from ..voice_setup import VoiceSetup
from ..workers.priority import Priority
from .playback import with_sentence
from .reading import Readings, Wording
from .record import Clip, StoredAudio, StoredMessage, StoredSentence
from .store import Store, digest_of
from .wording import spoken_form

SEEDS_BETWEEN_TAKES = 1_000_003
# Enough for an engine to fill its batches.
IN_FLIGHT = 12

Outcome = Literal["stored", "same", "overtaken"]
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class _Plan:
    voice: Voice
    wording: Wording
    audio: StoredAudio  # whose clips have a digest where stored audio will do
    pcm: dict[str, bytes]
    checked: str


class Renderer:
    def __init__(self, store: Store, readings: Readings, synthesizer: Synthesizer, setup: VoiceSetup) -> None:
        self._store = store
        self._readings = readings
        self._synthesizer = synthesizer
        self._setup = setup
        self._room = {priority: asyncio.Semaphore(IN_FLIGHT) for priority in Priority}
        # One save at a time, or a batch would fill the thread pool with threads that wait for the database.
        self._turn_to_save = asyncio.Lock()
        self.saving: str | None = None  # the id of that message

    def voice(self, voice_id: str) -> Voice:
        return able_voice(self._readings.voice(voice_id), voice_id)

    def is_ready(self, voice: Voice) -> bool:
        provider = self._synthesizer.provider(voice.speaker.engine)
        return self._setup.status(provider, voice.speaker, voice.language) is None

    def provide_soon(self, voice: Voice) -> None:
        self._setup.start(self._synthesizer.provider(voice.speaker.engine), voice.speaker, voice.language)

    async def render(self, message: StoredMessage, priority: Priority) -> Outcome:
        """Make what a message lacks, or its next take. Sentences that need no change keep their audio."""
        take = message.take + message.wants_take
        plan = await asyncio.to_thread(self._plan, message, take)
        sentences = plan.audio.sentences
        wanted = {
            (at, number): self._synthesizer.phrase(replace(segment, voice=None), plan.voice)
            for at, segments in enumerate(plan.wording.phrases)
            for number, segment in enumerate(segments)
            if not sentences[at].clips[0].digest
        }
        phrases = list(dict.fromkeys(wanted.values()))
        made = await all_or_none(self._phrase(phrase, take, priority) for phrase in phrases)
        pcm = dict(zip(phrases, made, strict=True))
        clips = {place: pcm[phrase] for place, phrase in wanted.items()}
        async with self._turn_to_save:
            self.saving = message.id
            try:
                return await asyncio.to_thread(self._save, message, take, plan, clips)
            finally:
                self.saving = None

    def _plan(self, message: StoredMessage, take: int) -> _Plan:
        voice = self.voice(message.voice)
        # Taken before the reading, so that a change made meanwhile shows at the next review.
        before = self._readings.sources(voice, ())
        wording = checked_wording(self._readings.read(message.text, voice))
        audio, pcm = self._readings.audio_of(wording, voice), dict[str, bytes]()
        is_current = before == self._readings.sources(voice, ())
        checked = self._readings.sources(voice, audio.languages) if is_current else ""
        sentences = tuple(self._stored(each, message, take, voice, pcm) or each for each in audio.sentences)
        return _Plan(voice, wording, replace(audio, sentences=sentences), pcm, checked)

    def _stored(
        self, wanted: StoredSentence, own: StoredMessage, take: int, voice: Voice, pcm: dict[str, bytes]
    ) -> StoredSentence | None:
        """Return this sentence from the message's own audio or another's first take, and add its samples."""
        form = spoken_form([wanted])
        others = [] if take else self._store.read(lambda db: with_sentence(db, own.voice, form[0]))
        for message in (own, *others):
            audio = message.audio
            if audio is None or message.take != take or (audio.is_guessed and not take):
                continue
            for sentence in audio.sentences:
                theirs, digests = spoken_form([sentence]), [clip.digest for clip in sentence.clips]
                if (
                    theirs == form
                    and theirs[-1].is_question == form[-1].is_question
                    and audio.voice == self._readings.fingerprint(voice, audio.languages)
                    and (samples := self._store.pcm(message, digests))
                ):
                    pcm.update(zip(digests, samples, strict=True))
                    first = replace(sentence.clips[0], pause=wanted.clips[0].pause)
                    return replace(sentence, clips=(first, *sentence.clips[1:]))
        return None

    async def _phrase(self, phrase: Phrase, take: int, priority: Priority) -> bytes:
        phrase = replace(phrase, seed=phrase.seed + take * SEEDS_BETWEEN_TAKES)
        async with self._room[priority]:
            if pcm := await self._synthesizer.cached(phrase):
                return pcm
            voice = (self._synthesizer.provider(phrase.speaker.engine), phrase.speaker, phrase.language)
            if await asyncio.to_thread(self._setup.status, *voice):
                await self._setup.provide(*voice)
            # Not through the cache: the text may hold a code, and a template would push everything else out.
            return await self._synthesizer.synthesize(phrase, priority, store=False)

    def _save(
        self, former: StoredMessage, take: int, plan: _Plan, made: dict[tuple[int, int], bytes]
    ) -> Outcome:
        digests = {place: digest_of(pcm) for place, pcm in made.items()}
        sentences = tuple(
            replace(
                sentence,
                clips=tuple(
                    Clip(clip.digest or digests[at, number], clip.pause)
                    for number, clip in enumerate(sentence.clips)
                ),
            )
            for at, sentence in enumerate(plan.audio.sentences)
        )
        audio = replace(plan.audio, sentences=sentences)
        if (voice := self._readings.voice(former.voice)) is None:
            return "overtaken"
        # After a change of voice or spelling in mid-work the old audio plays on, and is right if that was undone.
        is_stale = self._readings.sources(voice, audio.languages) != plan.checked
        if is_stale and self._readings.change(audio, False, self._readings.read(former.text, voice), voice):
            return "overtaken"
        is_same = take > former.take and former.audio is not None and former.audio.digests == audio.digests
        saved = StoredMessage(
            former.id, former.voice, former.text, take - is_same, audio, spoken=plan.wording.spoken
        )
        pcm = plan.pcm | {digests[place]: samples for place, samples in made.items()}
        if not self._store.save(former, saved, pcm, plan.checked):
            return "overtaken"
        return "same" if is_same else "stored"


def able_voice(voice: Voice | None, voice_id: str) -> Voice:
    """Return a voice that can make speech, or raise why this one cannot."""
    if problem := voice_problem(voice, voice_id):
        raise RequestError(problem)
    assert voice
    return voice


def voice_problem(voice: Voice | None, voice_id: str) -> str | None:
    if voice:
        return voice.off_reason
    return Message(
        "prepared.voice-gone",
        "The voice {voice} is gone. Prepare the message with another voice.",
        voice=voice_id,
    )


def checked_wording(wording: Wording) -> Wording:
    if not wording.sentences:
        raise RequestError(
            Message(
                "prepared.nothing-to-say",
                "There is nothing to say in this text. Write some words or numbers.",
            )
        )
    return wording


async def all_or_none(work: Iterable[Coroutine[Any, Any, _Result]]) -> list[_Result]:
    """Run these together. The first failure stops the rest, and is raised as itself."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(each) for each in work]
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
    return [task.result() for task in tasks]
