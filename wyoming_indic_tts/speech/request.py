"""One message, from its text to its last sample. The whole standby policy is here.

- A phrase comes from a prepared announcement, else from the cache, else from the voice's engine.
- A standby says it if the voice is unknown or not ready, if its engine fails, or if it would miss a deadline.
  `--max-wait` sets one for the first phrase, and `<urgent>` for every phrase.
- The standbys are tried in order: a plainer speaker of the same engine if that one is ready (as `mio-base` is
  before `mio-female`), then the engine that `--standby` names, then the last resort behind it.
- From then on the standby says the rest, so that the voice changes only once. Nothing of it is cached.
- A request that is refused as one too many gets its error, and so does any failure with `--standby off`.
"""

import asyncio
import logging
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass, replace

from ..audio.pcm import pcm_seconds
from ..engines.base import Phrase, Provider, Speaker
from ..errors import EngineError, ModelError, PlainError
from ..models.files import DamagedFile
from ..settings import Settings
from ..voices.catalog import UnknownVoice, Voice
from ..voices.sounds import Sounds
from .history import Outcome
from .output import Output
from .phrase_queue import PhraseQueue, QueuedPhrase
from .phrases import PhraseReader, Segment, choose_speaker
from .prepared.facade import PreparedSpeech
from .synthesizer import Synthesizer, TooBusy
from .voice_setup import VoiceSetup
from .workers.job import Job
from .workers.priority import Priority

_LOGGER = logging.getLogger(__name__)

# Urgent speech starts within 2 s. The voice has the first part of that, a slow standby the next, and the
# last standby needs only the rest.
URGENT_VOICE_SECONDS = 1.2
URGENT_STANDBY_SECONDS = 0.4


class Late(EngineError):
    """The voice is sound, but cannot speak in time."""


class NotReady(ModelError):
    """The voice has yet to be downloaded, built or learnt."""


@dataclass(frozen=True)
class Services:
    settings: Settings
    synthesizer: Synthesizer
    setup: VoiceSetup
    prepared: PreparedSpeech
    sounds: Sounds
    standbys: Sequence[Provider]


@dataclass(frozen=True)
class RequestOptions:
    """How a front door wants its message spoken."""

    waits_for_voice: bool = False  # however long that takes, with no deadline
    priority: Priority = Priority.LIVE
    exact: bool = False  # no phrase is played before it is complete
    speed: float = 1.0
    is_wyoming: bool = False  # Home Assistant may keep the clip


def voice_in_place_of(unknown: UnknownVoice, language: str | None, standbys: Sequence[Provider]) -> Voice:
    """The last standby's voice under the wrong id. Without a language or a standby, the error stands."""
    speakers = [speaker for standby in reversed(standbys) for speaker in standby.speakers()]
    if not language or not speakers:
        raise unknown
    voice_id = " ".join(unknown.voice_id.split())  # it goes into the log
    return Voice(voice_id, voice_id, language, speakers[0], None)


class Request:
    def __init__(
        self,
        services: Services,
        voice: Voice,
        reader: PhraseReader,
        options: RequestOptions,
        on_end: Callable[["Request"], None],
        unknown_voice: PlainError | None = None,
    ) -> None:
        self.voice = voice
        self.reader = reader
        self.options = self.manner = options
        self.outcome = Outcome(was_voice_unknown=unknown_voice is not None)
        self._services = services
        self._on_end = on_end
        self._output = Output(services.settings, services.sounds, voice, options.speed)
        self._segments = services.prepared.segments(reader, voice)
        self._phrases = PhraseQueue(self._segments, voice, services.synthesizer)
        self._fault = unknown_voice  # why the voice does not speak
        self._same_engine: Speaker | None = None  # a standby, for as long as it does well
        self._standbys = list(services.standbys)  # less any that has proved too slow
        self.unspoken: Phrase | None = None  # the first phrase that the voice itself could not say
        self._began = 0.0  # when the text of the present phrase came

    @property
    def standby_reason(self) -> str | None:
        return self.outcome.standby_reason

    def abort(self, error: PlainError) -> None:
        self._output.abort(error)

    async def audio(self, keep_alive: bool = False) -> AsyncGenerator[bytes, None]:
        """Yield 16-bit PCM to the end, or raise a `PlainError`. Closing the generator stops the work.

        With `keep_alive`, waits are filled with silence, for a listener who plays the audio as it comes.
        """
        producer = asyncio.create_task(self._produce())
        try:
            async with aclosing(self._output.chunks(fill=keep_alive)) as chunks:
                async for chunk in chunks:
                    yield chunk
            self.outcome.ending = "Spoke"
        except PlainError:
            self.outcome.ending = "Failed on"
            raise
        finally:
            producer.cancel()
            self.outcome.log(self.reader.text, self.voice)
            self._on_end(self)

    async def _produce(self) -> None:
        failure = None
        try:
            async with aclosing(self._segments):
                async for entry in self._phrases.entries():
                    await self._play(entry)
        except PlainError as error:
            failure = error
        except Exception:
            _LOGGER.exception("A request failed unexpectedly")
            failure = EngineError("The request failed unexpectedly. See the server's log.")
        finally:
            self._phrases.withdraw()
        await self._output.end(failure)

    async def _play(self, entry: QueuedPhrase) -> None:
        self._began, segment = time.monotonic(), entry.segment
        delivery = await self._output.lead_up_to(segment)
        if segment.text or segment.audio:
            async with aclosing(self._speech(entry)) as speech:
                await self._output.play(self._measured(speech), delivery)

    async def _measured(self, speech: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
        outcome, since, filled = self.outcome, time.monotonic(), self._output.filled_seconds
        outcome.phrases += 1
        async for chunk in speech:
            if outcome.wait is None:
                outcome.wait = time.monotonic() - self._began
            outcome.working_seconds += time.monotonic() - since
            outcome.speech_seconds += pcm_seconds(chunk)
            yield chunk
            since = time.monotonic()
        outcome.filled_seconds += self._output.filled_seconds - filled

    async def _speech(self, entry: QueuedPhrase) -> AsyncGenerator[bytes, None]:
        if not self._fault:
            try:
                async with aclosing(self._by_voice(entry, may_mend=self.options.waits_for_voice)) as chunks:
                    async for chunk in chunks:
                        yield chunk
                return
            except Exception as error:
                if isinstance(error, TooBusy) or not self._standbys:
                    raise
                self._give_up_voice(error)
        self.outcome.hits += bool(entry.pcm)
        yield entry.pcm or await self._by_standby(entry.segment)

    # The voice itself

    async def _by_voice(self, entry: QueuedPhrase, may_mend: bool) -> AsyncGenerator[bytes, None]:
        if phrase := await self._phrases.look_up(entry):
            await self._wait_for_voice(phrase)
            self._submit(entry, phrase)
        if entry.job is None:
            self.outcome.hits += 1
            yield entry.pcm or b""
            return
        await self._submit_ahead()
        try:
            async for chunk in self._listen(entry.job):
                yield chunk
        except DamagedFile:  # found as the engine loads, before any audio
            if not may_mend:
                raise
            self._phrases.withdraw()
            async for chunk in self._by_voice(entry, may_mend=False):
                yield chunk

    def _submit(self, entry: QueuedPhrase, phrase: Phrase) -> None:
        self._require_ready(phrase)
        # Chunks are paced for speech at its own rate, and would run dry at a faster one.
        stream = not self.options.exact and self._output.delivery_of(entry.segment).rate <= 1
        self._phrases.submit(entry, phrase, self._priority, stream)

    async def _submit_ahead(self) -> None:
        # While text is still coming, a sentence's emotion tag may be too.
        if self.reader.is_complete and self._provider(self.voice.speaker).is_large:
            async for entry in self._phrases.entries_ahead():
                with suppress(PlainError):  # it is met again in its turn
                    if phrase := await self._phrases.look_up(entry):
                        self._submit(entry, phrase)

    async def _wait_for_voice(self, phrase: Phrase) -> None:
        setup, voice = self._services.setup, (self._provider(phrase.speaker), phrase.speaker, phrase.language)
        if self.options.waits_for_voice:
            await setup.provide(*voice)
        else:
            setup.start(*voice)
            await setup.allow_a_moment(*voice, self._seconds_left())

    def _require_ready(self, phrase: Phrase) -> None:
        if reason := self._services.setup.status(
            self._provider(phrase.speaker), phrase.speaker, phrase.language
        ):
            raise NotReady(reason)

    async def _listen(self, job: Job) -> AsyncGenerator[bytes, None]:
        synthesizer, left = self._services.synthesizer, self._seconds_left()
        # A request is refused at its start or not at all.
        if self.outcome.wait is None:
            synthesizer.admit(job.phrase, self._priority)
        if left is not None and synthesizer.seconds_until_sound(job) > left:
            raise self._late()
        chunks = job.listen(needed_at=None if self.outcome.wait is None else self._output.ends_at)
        try:
            async with asyncio.timeout(left):
                first = await anext(chunks)
        except TimeoutError:
            raise self._late() from None
        yield first
        async for chunk in chunks:
            yield chunk

    # Deadlines

    def _seconds_left(self) -> float | None:
        """How much longer the voice may take to start the present phrase, if it has a deadline."""
        standbys, engine = self._standbys, self.voice.speaker.engine
        if not standbys or self.options.waits_for_voice:
            return None
        max_wait, deadlines = self._services.settings.max_wait, []
        # No deadline helps a voice whose own engine would stand in for it.
        if self.reader.is_urgent and standbys[-1].name != engine:
            deadlines.append(self._deadline(URGENT_VOICE_SECONDS))
        if max_wait is not None and self.outcome.wait is None and standbys[0].name != engine:
            deadlines.append(self._deadline(max_wait))
        return min(deadlines) - time.monotonic() if deadlines else None

    def _seconds_left_for(self, standby: Provider) -> float | None:
        if not self.reader.is_urgent or self.options.waits_for_voice or standby is self._standbys[-1]:
            return None
        return self._deadline(URGENT_VOICE_SECONDS) + URGENT_STANDBY_SECONDS - time.monotonic()

    def _deadline(self, seconds: float) -> float:
        """A chime hides the wait for the first speech. A later wait begins when the audio so far has played."""
        if self.outcome.wait is None:
            return max(self._began + seconds, self._output.ends_at)
        return max(self._began, self._output.ends_at) + seconds

    def _late(self) -> Late:
        title, limit = self._provider(self.voice.speaker).title, self._services.settings.max_wait
        if self.reader.is_urgent:
            return Late(f"{title} would be too slow for an urgent message. Prepare it ahead of time.")
        return Late(f"{title} would take longer than --max-wait ({limit:g} s).")

    # The standby

    def _give_up_voice(self, error: Exception) -> None:
        if not isinstance(error, PlainError):
            _LOGGER.error("A phrase failed unexpectedly", exc_info=error)
            error = EngineError("The voice failed unexpectedly. See the server's log.")
        self._fault = error
        self.outcome.was_late = isinstance(error, Late)
        self._phrases.withdraw()
        provider, speaker = self._provider(self.voice.speaker), self.voice.speaker
        if isinstance(error, DamagedFile):
            self._services.setup.start(provider, speaker, self.voice.language)
        elif isinstance(error, NotReady):
            self._same_engine = provider.stand_in(speaker)

    async def _by_standby(self, segment: Segment) -> bytes:
        reason, failures = str(self._fault), []
        if speaker := self._same_engine:
            with suppress(PlainError):
                provider = self._provider(speaker)
                pcm = await self._ask_standby(provider, segment, self._seconds_left(), speaker)
                self._note_standby(provider.label(speaker), segment)
                return pcm
            self._same_engine = None
        for provider in list(self._standbys):
            try:
                pcm = await self._ask_standby(provider, segment, self._seconds_left_for(provider))
                self._note_standby(provider.title, segment)
                return pcm
            except PlainError as error:
                failures.append(str(error))
                if isinstance(error, Late):
                    self._standbys.remove(provider)
        failure = f"The standby cannot speak either: {' '.join(failures)}"
        raise EngineError(failure if reason in failure else f"{reason} {failure}")

    async def _ask_standby(
        self, provider: Provider, segment: Segment, seconds: float | None, wanted: Speaker | None = None
    ) -> bytes:
        services = self._services
        speaker, language = choose_speaker(provider, segment, wanted)
        phrase = Phrase(segment.text, language, speaker, seed=services.settings.seed)
        services.setup.start(provider, speaker, language)
        self._require_ready(phrase)
        try:
            async with asyncio.timeout(seconds):
                with suppress(EngineError):
                    return await services.synthesizer.synthesize(phrase, self._priority, store=False)
                # A second try, in a new process if the first was lost.
                phrase = replace(phrase, seed=phrase.seed + 1)
                return await services.synthesizer.synthesize(phrase, self._priority, store=False)
        except TimeoutError:
            raise Late(f"{provider.title} would be too slow.") from None

    def _note_standby(self, title: str, segment: Segment) -> None:
        if self.standby_reason is None:
            _LOGGER.warning("The standby (%s) speaks in place of %s: %s", title, self.voice.id, self._fault)
            self.outcome.standby_reason = str(self._fault)
            with suppress(PlainError):
                self.unspoken = self._services.synthesizer.phrase(segment, self.voice)
        if isinstance(self._fault, Late | NotReady) and not segment.has_code:
            self.outcome.late.append(segment)

    @property
    def _priority(self) -> Priority:
        is_live = self.options.priority == Priority.LIVE
        return Priority.URGENT if is_live and self.reader.is_urgent else self.options.priority

    def _provider(self, speaker: Speaker) -> Provider:
        return self._services.synthesizer.provider(speaker.engine)
