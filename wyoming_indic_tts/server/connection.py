"""One client's conversation. Its events are read at all times; its requests are answered in order."""

import asyncio
import logging
import math
import time
from contextlib import aclosing, suppress
from dataclasses import dataclass

from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.error import Error
from wyoming.event import Event
from wyoming.ping import Pong
from wyoming.tts import SynthesizeStopped

from ..audio.pcm import SAMPLE_BYTES, SAMPLE_RATE
from ..errors import PlainError, RequestError
from ..speech.announcer import Announcer
from ..speech.clients import UNREAD_SECONDS, ShuttingDown
from ..speech.request import Request
from .fields import is_ssml, text_of, voice_of
from .frames import read_event
from .info import Description
from .link import LINGER_SECONDS, Link

_LOGGER = logging.getLogger(__name__)

IDLE_STREAM_SECONDS = 120
REQUESTS_READ_AHEAD = 16
CHUNK_BYTES = 2048 * SAMPLE_BYTES
AUDIO_FORMAT = (SAMPLE_RATE, SAMPLE_BYTES, 1)


@dataclass
class Reply:
    request: Request
    is_stream: bool
    whole_text: str = ""  # the copy of a stream's text that Home Assistant sends before the stop


class Connection:
    def __init__(self, link: Link, announcer: Announcer, description: Description) -> None:
        self._link = link
        self._announcer = announcer
        self._description = description
        # An error ends the conversation once the requests before it are answered; so does None.
        self._replies: asyncio.Queue[Reply | PlainError | None] = asyncio.Queue()
        self._stream: Reply | None = None
        self._unanswered = 0
        self._last_event = time.monotonic()
        self.is_ending = False

    @property
    def idle_since(self) -> float:
        return math.inf if self._unanswered else self._last_event

    def dismiss(self, reason: PlainError) -> None:
        self.is_ending = True
        self._replies.put_nowait(reason)

    async def serve(self, stopping: asyncio.Event) -> None:
        tasks = [asyncio.create_task(work) for work in (self._listen(), self._answer(), stopping.wait())]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            self.is_ending = True
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
        failures = [failure for task in done if (failure := task.exception())]
        last_word: PlainError | None = None
        if stopping.is_set() and self._unanswered:
            last_word = ShuttingDown()
        for failure in failures:
            if isinstance(failure, PlainError):
                _LOGGER.warning("Request refused or failed: %s", failure)
                last_word = failure
            elif not isinstance(failure, OSError):
                _LOGGER.error("A connection failed unexpectedly", exc_info=failure)
                last_word = PlainError("The server failed unexpectedly. See its log.")
        # Home Assistant would cache a clip that merely stops, and older versions wait on after an error.
        if last_word:
            text = str(last_word).encode(errors="replace").decode()
            with suppress(OSError):
                async with asyncio.timeout(LINGER_SECONDS):
                    await self._link.send(Error(text, last_word.code).event())
        await self._link.close(LINGER_SECONDS if stopping.is_set() or failures else UNREAD_SECONDS)

    async def _listen(self) -> None:
        """Ends only when the client has gone, with an `OSError`."""
        try:
            while event := await self._next_event():
                self._last_event = time.monotonic()
                await self._handle(event)
                # Reading what is already buffered never yields, so a flood would starve other clients.
                await asyncio.sleep(0)
                if self._is_far_ahead():
                    await self._link.watch(self._is_far_ahead)
            if self._stream:
                raise RequestError("The text stream ended without synthesize-stop.")
            self._replies.put_nowait(None)
        except PlainError as error:
            if self._stream:
                self._stream.request.abort(error)
            self._replies.put_nowait(error)
            await self._link.discard_input()
        await self._link.watch(lambda: self._unanswered > 0)
        await asyncio.Event().wait()

    def _is_far_ahead(self) -> bool:
        return self._unanswered > REQUESTS_READ_AHEAD

    async def _next_event(self) -> Event | None:
        try:
            async with asyncio.timeout(IDLE_STREAM_SECONDS if self._stream else None):
                return await read_event(self._link.reader)
        except TimeoutError:
            raise RequestError(
                f"The text stream had no event within the limit of {IDLE_STREAM_SECONDS} s. "
                "End each stream with synthesize-stop."
            ) from None

    async def _handle(self, event: Event) -> None:
        match event.type, self._stream:
            case "describe", _:
                await self._link.send_frame(self._description.frame())
            case "ping", _:
                text = event.data.get("text")
                echo = text.encode(errors="replace").decode() if isinstance(text, str) else None
                await self._link.send(Pong(echo).event())
            case "synthesize", None:
                text, reply = text_of(event), self._open(event, is_stream=False)
                try:
                    reply.request.reader.feed(text)
                    reply.request.reader.finish()
                except RequestError as error:
                    reply.request.abort(error)  # so that the page lists it, as it does a stream
                self._queue(reply)
            case "synthesize-start", None:
                self._stream = self._open(event, is_stream=True)
                self._queue(self._stream)
            case "synthesize-chunk", Reply(request):
                request.reader.feed(text_of(event))
            case "synthesize", Reply() as stream:
                stream.whole_text = text_of(event)
            case "synthesize-stop", Reply(request, _, whole_text):
                if not request.reader.text:
                    request.reader.feed(whole_text)
                request.reader.finish()
                self._stream = None
            case "synthesize-start", _:
                raise RequestError("A text stream is already open. End it with synthesize-stop first.")
            case "synthesize-chunk" | "synthesize-stop", _:
                raise RequestError(f"{event.type} came with no stream open. Send synthesize-start first.")

    def _open(self, event: Event, is_stream: bool) -> Reply:
        return Reply(self._announcer.begin_for_wyoming(*voice_of(event), is_ssml(event)), is_stream)

    def _queue(self, reply: Reply) -> None:
        self._unanswered += 1
        self._replies.put_nowait(reply)

    async def _answer(self) -> None:
        while reply := await self._replies.get():
            if isinstance(reply, PlainError):
                raise reply
            has_started = False
            # Outside a stream Home Assistant holds all the audio to the end, so silence would only lengthen it.
            async with aclosing(reply.request.audio(keep_alive=reply.is_stream)) as audio:
                async for pcm in audio:
                    if not has_started:
                        has_started = True
                        await self._link.send(AudioStart(*AUDIO_FORMAT).event())
                    for at in range(0, len(pcm), CHUNK_BYTES):
                        await self._link.send(AudioChunk(*AUDIO_FORMAT, pcm[at : at + CHUNK_BYTES]).event())
            await self._link.send(AudioStop().event())
            if reply.is_stream:
                await self._link.send(SynthesizeStopped().event())
            self._unanswered -= 1
