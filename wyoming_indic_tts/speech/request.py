"""One message, from its text to its last sample. The whole standby policy is here.

- A phrase comes from prepared speech, else from the cache, else from its voice's engine.
- If that engine is off, the default speaker takes the voice's place over Wyoming. Elsewhere it is an error.
- A standby says it if the voice is not ready, if its engine fails, or if it would miss a deadline.
  `--max-wait` and `<urgent>` each set one for every phrase.
- The standbys are tried in order: a plainer speaker of the same engine if that one is ready (as `mio-base` is
  before `mio-female`), then the engine that `--standby` names, then the last resort behind it.
- From then on the standby says the rest of that voice's part, so that it changes only once. None of it is cached.
- A request that is refused as one too many gets its error, and so does any failure with `--standby off`.
- Phrases reach the disk only once the whole message has been spoken, and only those that cannot be secret.
"""

import asyncio
import logging
import math
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass, replace
from functools import reduce
from typing import Self

from ..audio.pcm import pcm_seconds
from ..engines.base import Phrase, Provider, Speaker
from ..errors import EngineError, ModelError, PlainError, RequestError
from ..messages import Message
from ..models.files import DamagedFile
from ..settings import Settings
from ..voices.catalog import Voice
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

# Players give up on a clip that stays silent for much longer.
WYOMING_MAX_WAIT = 8.0
# Urgent speech starts within 2 s. The voice has the first part of that, a slow standby the next, and the
# last standby needs only the rest.
URGENT_VOICE_SECONDS = 1.2
URGENT_STANDBY_SECONDS = 0.4


class Late(EngineError):
    """The voice is sound, but cannot speak in time."""


class NotReady(ModelError):
    """The voice has yet to be downloaded, built or learnt."""


class NotStored(RequestError):
    """The voice's engine is off, and these words were not stored."""


class NothingToSay(RequestError):
    code = "nothing-to-say"

    @classmethod
    def despite_words(cls) -> Self:
        return cls(
            Message(
                "request.nothing_spoken",
                "None of this message's words can be spoken. It may be all reasoning (a <think> that is "
                "never closed), all code, or in a script that is not supported.",
            )
        )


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
    exact: bool = False  # it is used only once it is whole, so no phrase is streamed
    speed: float = 1.0
    is_wyoming: bool = False  # nobody is there to see an error, and Home Assistant may keep the clip


@dataclass
class _Fault:
    """Why a speaker does not say the rest of its part."""

    error: PlainError
    same_engine: Speaker | None = None  # a standby, for as long as it does well
    is_logged: bool = False


class Request:
    def __init__(
        self,
        services: Services,
        reader: PhraseReader,
        options: RequestOptions,
        on_end: Callable[["Request"], None],
    ) -> None:
        self.reader = reader
        self.options = options
        self.outcome = Outcome()
        self.unspoken: Phrase | None = None  # the first phrase that its own voice could not say
        self._services = services
        self._on_end = on_end
        self._output = Output(services.settings, services.sounds, self.voice, options.speed)
        self._segments = services.prepared.segments(reader, self.voice)
        self._phrases = PhraseQueue(self._segments, self.voice, services.synthesizer, options.exact)
        self._faults: dict[str, _Fault] = {}  # by speaker
        self._standbys = list(services.standbys)  # less any that has proved too slow
        self._voices_used: dict[Voice, None] = {}
        self._said: list[tuple[Segment, Phrase]] = []  # by their own voices, and not from prepared speech
        self._began = 0.0  # when the text of the present phrase came

    @property
    def voice(self) -> Voice:
        return self.reader.voices.voice

    @property
    def voices(self) -> list[Voice]:
        """The message's own voice, and every other that has had a part in it so far."""
        return list({self.voice: None} | self._voices_used)

    @property
    def unknown_ids(self) -> list[str]:
        """The ids, of the request or in its <voice> tags, that another voice spoke for."""
        return [each.name for each in self.reader.voices.unknown]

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
        except PlainError as error:
            self.outcome.ending, self.outcome.error = "Failed on", str(error)
            raise
        finally:
            producer.cancel()
            self._save_all_but_secrets()
            self.outcome.log(self.reader.text, self.voice)
            self._on_end(self)

    def _save_all_but_secrets(self) -> None:
        def may_be_secret(segment: Segment) -> bool:
            return self.outcome.ending != "Spoke" or self.reader.may_be_secret_in(segment)

        self.outcome.late = [replace(each, may_be_secret=may_be_secret(each)) for each in self.outcome.late]
        for segment, phrase in self._said:
            if not may_be_secret(segment):
                self._services.synthesizer.save(phrase)

    async def _produce(self) -> None:
        failure = None
        try:
            async with aclosing(self._segments):
                async for entry in self._phrases.entries():
                    await self._play(entry)
            await self._refuse_silence()
        except PlainError as error:
            failure = error
        except Exception:
            _LOGGER.exception("A request failed unexpectedly")
            failure = EngineError(
                Message("request.unexpected", "The request failed unexpectedly. See the server's log.")
            )
        finally:
            self._phrases.withdraw()
        await self._output.end(failure)

    async def _refuse_silence(self) -> None:
        """Home Assistant would keep a silent clip as a success, and play it for this message ever after."""
        if self.reader.had_words and not self.outcome.phrases:
            raise NothingToSay.despite_words()
        if not self._output.has_played and (name := self._output.missing_sound):
            raise await asyncio.to_thread(self._services.sounds.unknown, name)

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
            now = time.monotonic()
            if outcome.wait is None:
                outcome.wait = now - self._began
            outcome.longest_silence = max(outcome.longest_silence, now - max(since, self._output.ends_at))
            outcome.working_seconds += now - since
            outcome.speech_seconds += pcm_seconds(chunk)
            yield chunk
            since = time.monotonic()
        outcome.filled_seconds += self._output.filled_seconds - filled

    async def _speech(self, entry: QueuedPhrase) -> AsyncGenerator[bytes, None]:
        await self._replace_voice_if_off(entry)
        self._voices_used[entry.voice] = None
        if entry.voice.speaker.name not in self._faults:
            try:
                async with aclosing(self._by_voice(entry, may_mend=self.options.waits_for_voice)) as chunks:
                    async for chunk in chunks:
                        yield chunk
                if entry.phrase:
                    self._said.append((entry.segment, entry.phrase))
                return
            except Exception as error:
                if isinstance(error, TooBusy) or not self._standbys:
                    raise
                self._give_up_voice(entry.voice, error)
        self.outcome.hits += bool(entry.pcm)
        yield entry.pcm or await self._by_standby(entry)

    # The voice itself

    async def _replace_voice_if_off(self, entry: QueuedPhrase) -> None:
        if not (reason := entry.voice.off_reason) or not entry.segment.text:
            return
        with suppress(PlainError):
            await self._phrases.look_up(entry)
        if entry.pcm:
            return
        if not self.options.is_wyoming:
            raise NotStored(reason)
        entry.voice = self.reader.voices.substitute_for(entry.voice, entry.segment.language)

    async def _by_voice(self, entry: QueuedPhrase, may_mend: bool) -> AsyncGenerator[bytes, None]:
        if phrase := await self._phrases.look_up(entry):
            await self._wait_for_voice(phrase)
            self._submit(entry, phrase)
        if entry.job is None:
            self.outcome.hits += 1
            yield entry.pcm or b""
            return
        await self._submit_ahead(entry.voice)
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

    async def _submit_ahead(self, speaking: Voice) -> None:
        # While text is still coming, a sentence's emotion tag may be too.
        if self.reader.is_complete and self._provider(speaking.speaker).is_large:
            async for entry in self._phrases.entries_ahead():
                with suppress(PlainError):  # it is met again in its turn
                    await self._replace_voice_if_off(entry)
                    if entry.voice.speaker.name not in self._faults and (
                        phrase := await self._phrases.look_up(entry)
                    ):
                        self._submit(entry, phrase)

    async def _wait_for_voice(self, phrase: Phrase) -> None:
        setup, voice = self._services.setup, (self._provider(phrase.speaker), phrase.speaker, phrase.language)
        if self.options.waits_for_voice:
            await setup.provide(*voice)
        else:
            setup.start(*voice)
            await setup.allow_a_moment(*voice, self._seconds_left(phrase.speaker))

    def _require_ready(self, phrase: Phrase) -> None:
        if reason := self._services.setup.status(
            self._provider(phrase.speaker), phrase.speaker, phrase.language
        ):
            raise NotReady(reason)

    async def _listen(self, job: Job) -> AsyncGenerator[bytes, None]:
        synthesizer, speaker = self._services.synthesizer, job.phrase.speaker
        left = self._seconds_left(speaker)
        # A request is refused at its start or not at all.
        if self.outcome.wait is None:
            synthesizer.admit(job.phrase, self._priority)
        if left is not None and not job.is_over and synthesizer.seconds_until_sound(job) > left:
            raise self._late(speaker)
        chunks = job.listen(needed_at=None if self.outcome.wait is None else self._output.ends_at)
        try:
            async with asyncio.timeout(left):
                first = await anext(chunks)
        except TimeoutError:
            raise self._late(speaker) from None
        yield first
        async for chunk in chunks:
            yield chunk

    # Deadlines

    @property
    def _max_wait(self) -> float:
        if (chosen := self._services.settings.max_wait) is not None:
            return chosen
        return WYOMING_MAX_WAIT if self.options.is_wyoming else math.inf

    def _seconds_left(self, speaker: Speaker) -> float | None:
        """How much longer a speaker may take to start the present phrase, if it has a deadline."""
        standbys = [standby.name for standby in self._standbys]
        if not standbys or self.options.waits_for_voice:
            return None
        # No deadline helps a voice whose own engine would stand in for it.
        allowed = math.inf if speaker.engine in standbys else self._max_wait
        if self.reader.is_urgent and speaker.engine != standbys[-1]:
            allowed = min(allowed, URGENT_VOICE_SECONDS)
        return None if allowed == math.inf else self._deadline(allowed) - time.monotonic()

    def _seconds_left_for(self, standby: Provider) -> float | None:
        if not self.reader.is_urgent or self.options.waits_for_voice or standby is self._standbys[-1]:
            return None
        return self._deadline(URGENT_VOICE_SECONDS) + URGENT_STANDBY_SECONDS - time.monotonic()

    def _deadline(self, seconds: float) -> float:
        """A chime hides the wait for the first speech. A later wait begins when the audio so far has played."""
        if self.outcome.wait is None:
            return max(self._began + seconds, self._output.ends_at)
        return max(self._began, self._output.ends_at) + seconds

    def _late(self, speaker: Speaker) -> Late:
        engine = self._provider(speaker).title
        if self.reader.is_urgent:
            return Late(
                Message(
                    "request.late_for_urgent",
                    "{engine} would be too slow for an urgent message. Prepare it ahead of time.",
                    engine=engine,
                )
            )
        return Late(
            Message(
                "request.late",
                "{engine} would take longer than --max-wait ({seconds:g} s).",
                engine=engine,
                seconds=self._max_wait,
            )
        )

    # The standby

    def _give_up_voice(self, voice: Voice, error: Exception) -> None:
        if not isinstance(error, PlainError):
            _LOGGER.error("A phrase failed unexpectedly", exc_info=error)
            error = EngineError(
                Message("request.voice_failed", "The voice failed unexpectedly. See the server's log.")
            )
        provider, speaker = self._provider(voice.speaker), voice.speaker
        fault = self._faults[speaker.name] = _Fault(error)
        self.outcome.was_late |= isinstance(error, Late)
        self._phrases.withdraw(speaker.name)
        if isinstance(error, DamagedFile):
            self._services.setup.start(provider, speaker, voice.language)
        elif isinstance(error, NotReady):
            fault.same_engine = provider.stand_in(speaker)

    async def _by_standby(self, entry: QueuedPhrase) -> bytes:
        fault, segment = self._faults[entry.voice.speaker.name], entry.segment
        if speaker := fault.same_engine:
            with suppress(PlainError):
                provider = self._provider(speaker)
                pcm = await self._ask_standby(provider, segment, self._seconds_left(speaker), speaker)
                self._note_standby(provider.label(speaker), entry, fault)
                return pcm
            fault.same_engine = None
        failures = []
        for provider in list(self._standbys):
            try:
                pcm = await self._ask_standby(provider, segment, self._seconds_left_for(provider))
                self._note_standby(provider.title, entry, fault)
                return pcm
            except PlainError as error:
                failures.append(str(error))
                if isinstance(error, Late):
                    self._standbys.remove(provider)
        raise EngineError(_nobody_can_speak(str(fault.error), failures))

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
            raise Late(
                Message("request.standby_late", "{engine} would be too slow.", engine=provider.title)
            ) from None

    def _note_standby(self, title: str, entry: QueuedPhrase, fault: _Fault) -> None:
        if not fault.is_logged:
            fault.is_logged = True
            _LOGGER.warning("The standby (%s) speaks in place of %s: %s", title, entry.voice.id, fault.error)
        if self.standby_reason is None:
            self.outcome.standby_reason, self.outcome.standby_for = str(fault.error), entry.voice
            with suppress(PlainError):
                self.unspoken = self._services.synthesizer.phrase(entry.voiced_segment, entry.voice)
        if isinstance(fault.error, Late | NotReady):
            self.outcome.late.append(entry.voiced_segment)

    @property
    def _priority(self) -> Priority:
        is_live = self.options.priority == Priority.LIVE
        return Priority.URGENT if is_live and self.reader.is_urgent else self.options.priority

    def _provider(self, speaker: Speaker) -> Provider:
        return self._services.synthesizer.provider(speaker.engine)


def _nobody_can_speak(reason: str, failures: Sequence[str]) -> str:
    def joined(first: str, second: str) -> str:
        return Message("request.both", "{first} {second}", first=first, second=second)

    failure = Message(
        "request.standby_failed", "The standby cannot speak either: {reason}", reason=reduce(joined, failures)
    )
    return failure if reason in failure else joined(reason, failure)
