"""One message, from its text to its last sample."""

import asyncio
import logging
import time
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace

from ..audio.pcm import pcm_seconds, silent_pcm
from ..engines.base import Phrase, Provider
from ..errors import EngineError, ModelError, PlainError
from ..settings import Settings
from ..voices.catalog import Voice
from .phrases import PhraseReader, Segment, choose_speaker
from .prepared.playback import Playback
from .synthesizer import Synthesizer, TooBusy
from .voice_setup import VoiceSetup
from .workers.priority import Priority

_LOGGER = logging.getLogger(__name__)

# Many speakers stop a little before the end of a clip.
TAIL_SECONDS = 0.3
# ESPHome stops a speaker that gets nothing for 5 s, and this much silence gets through a FLAC encoder.
KEEP_ALIVE_SECONDS = 0.25
KEEP_ALIVE_EVERY = 2.5
KEEP_ALIVE_WITHIN_PHRASE = 4.5
# How far the work may run ahead of a client that reads slowly or not at all.
CHUNKS_AHEAD = 6


@dataclass(frozen=True)
class Services:
    settings: Settings
    synthesizer: Synthesizer
    setup: VoiceSetup
    playback: Playback
    standbys: Sequence[Provider]


class Request:
    def __init__(
        self,
        services: Services,
        voice: Voice,
        reader: PhraseReader,
        patient: bool,
        on_end: Callable[["Request"], None],
    ) -> None:
        self.voice = voice
        self.reader = self.script = reader  # `script` is its released name
        self.standby_reason: str | None = None
        self.unspoken: Phrase | None = None  # the first phrase that the voice itself could not say
        self._services = services
        self._patient = patient
        self._on_end = on_end
        # None marks the end.
        self._out: asyncio.Queue[bytes | PlainError | None] = asyncio.Queue(CHUNKS_AHEAD)
        self._failure: PlainError | None = None
        self._is_mid_phrase = False
        self._began: float | None = None
        self._first_speech: float | None = None
        self._working = self._speech_seconds = 0.0
        self._phrases = self._hits = 0

    def abort(self, error: PlainError) -> None:
        self._failure = self._failure or error
        if not self._out.full():
            self._out.put_nowait(error)

    async def audio(self, keep_alive: bool = False) -> AsyncGenerator[bytes, None]:
        """Yield 16-bit PCM to the end, or raise a `PlainError`. Closing the generator stops the work."""
        producer = asyncio.create_task(self._produce())
        outcome = "Abandoned"
        try:
            while (item := await self._next(keep_alive)) is not None:
                if isinstance(item, PlainError):
                    outcome = "Failed on"
                    raise item
                yield item
            outcome = "Spoke"
        finally:
            producer.cancel()
            self._log(outcome)
            self._on_end(self)

    async def _next(self, keep_alive: bool) -> bytes | PlainError | None:
        quiet_since = time.monotonic()
        while not self._failure:
            try:
                async with asyncio.timeout(KEEP_ALIVE_SECONDS if keep_alive else None):
                    item = await self._out.get()
                return self._failure or item
            except TimeoutError:
                now = time.monotonic()
                if self._began is None:
                    quiet_since = now
                elif now - quiet_since >= (
                    KEEP_ALIVE_WITHIN_PHRASE if self._is_mid_phrase else KEEP_ALIVE_EVERY
                ):
                    return silent_pcm(KEEP_ALIVE_SECONDS)
        return self._failure

    async def _produce(self) -> None:
        try:
            async for line in self._services.playback.segments(self.reader, self.voice):
                self._began = self._began or time.monotonic()
                if line.pause:
                    await self._out.put(silent_pcm(line.pause))
                if line.text:
                    await self._say(line)
            await self._out.put(silent_pcm(TAIL_SECONDS))
            await self._out.put(None)
        except PlainError as error:
            await self._out.put(error)
        except Exception:
            _LOGGER.exception("A request failed unexpectedly")
            await self._out.put(EngineError("The request failed unexpectedly. See the server's log."))

    async def _say(self, line: Segment) -> None:
        self._phrases += 1
        since = time.monotonic()
        async with aclosing(self._chunks_of(line)) as chunks:
            async for chunk in chunks:
                self._working += time.monotonic() - since
                self._first_speech = self._first_speech or time.monotonic()
                self._speech_seconds += pcm_seconds(chunk)
                self._is_mid_phrase = True
                await self._out.put(chunk)
                since = time.monotonic()
        self._is_mid_phrase = False

    async def _chunks_of(self, line: Segment) -> AsyncGenerator[bytes, None]:
        services, reason, phrase = self._services, self.standby_reason, None
        if reason is None:
            try:
                phrase = services.synthesizer.phrase(line, self.voice)
                if pcm := line.audio or await services.synthesizer.cached(phrase):
                    self._hits += 1
                    yield pcm
                    return
                await self._get_ready(phrase)
                # A request is refused at its start or not at all.
                if self._first_speech is None:
                    services.synthesizer.admit(phrase, Priority.LIVE)
                async with aclosing(self._synthesize(phrase)) as chunks:
                    async for chunk in chunks:
                        yield chunk
                return
            except PlainError as error:
                if isinstance(error, TooBusy) or not services.standbys:
                    raise
                reason = str(error)
            except Exception:
                if not services.standbys:
                    raise
                _LOGGER.exception("A phrase failed unexpectedly")
                reason = "The voice failed unexpectedly. See the server's log."
            self._is_mid_phrase = False
        try:
            standby, pcm = await self._stand_in(line)
        except PlainError as error:
            raise EngineError(reason if reason in str(error) else f"{reason} {error}") from error
        if self.standby_reason is None:
            _LOGGER.warning(
                "The standby (%s) speaks in place of %s: %s", standby.title, self.voice.id, reason
            )
            self.standby_reason, self.unspoken = reason, phrase
        yield pcm

    async def _get_ready(self, phrase: Phrase) -> None:
        setup, provider = self._services.setup, self._services.synthesizer.provider(phrase.speaker.engine)
        if self._patient:
            await setup.provide(provider, phrase.speaker, phrase.language)
        else:
            setup.start(provider, phrase.speaker, phrase.language)
            await setup.allow_a_moment(provider, phrase.speaker, phrase.language, self._patience_left())
        if reason := setup.status(provider, phrase.speaker, phrase.language):
            raise ModelError(reason)

    async def _synthesize(self, phrase: Phrase) -> AsyncGenerator[bytes, None]:
        synthesizer, within = self._services.synthesizer, self._patience_left()
        title, limit = synthesizer.provider(phrase.speaker.engine).title, self._services.settings.max_wait
        late = EngineError(f"{title} would take longer than --max-wait ({limit} s).")
        with synthesizer.submit(phrase, Priority.LIVE, stream=True) as job:
            if within is not None and synthesizer.seconds_until_sound(job) > within:
                raise late
            chunks = job.listen()
            try:
                async with asyncio.timeout(within):
                    first = await anext(chunks)
            except TimeoutError:
                raise late from None
            yield first
            async for chunk in chunks:
                yield chunk

    async def _stand_in(self, line: Segment) -> tuple[Provider, bytes]:
        services, failures = self._services, []
        for provider in services.standbys:
            try:
                speaker, language = choose_speaker(provider, line)
                services.setup.start(provider, speaker, language)
                if reason := services.setup.status(provider, speaker, language):
                    raise ModelError(reason)
                phrase = Phrase(line.text, language, speaker, seed=services.settings.seed)
                try:
                    return provider, await services.synthesizer.synthesize(phrase, Priority.LIVE, store=False)
                except EngineError:
                    # The last line of defence gets a second try, in a new process if the first was lost.
                    phrase = replace(phrase, seed=phrase.seed + 1)
                    return provider, await services.synthesizer.synthesize(phrase, Priority.LIVE, store=False)
            except PlainError as error:
                failures.append(str(error))
        raise EngineError(f"The standby cannot speak either: {' '.join(failures)}")

    def _patience_left(self) -> float | None:
        limit, standbys = self._services.settings.max_wait, self._services.standbys
        is_own_standby = bool(standbys) and standbys[0].name == self.voice.speaker.engine
        if limit is None or self._first_speech or self._patient or not standbys or is_own_standby:
            return None
        return limit - (time.monotonic() - (self._began or 0.0))

    def _log(self, outcome: str) -> None:
        _LOGGER.debug("Text: %r", self.reader.text)
        _LOGGER.info(
            "%s %d characters as %s%s: %.1f s of speech, first audio after %s, real-time factor %.2f, "
            "cache hits %d of %d",
            outcome,
            len(self.reader.text),
            self.voice.id,
            " by the standby" if self.standby_reason else "",
            self._speech_seconds,
            f"{self._first_speech - self._began:.2f} s" if self._first_speech and self._began else "-",
            self._working / self._speech_seconds if self._speech_seconds else 0.0,
            self._hits,
            self._phrases,
        )
