"""A request's audio on its way to the listener: its delivery, and the silence that fills a wait.

Home Assistant paces an ESPHome speaker by a clock that starts at our first sample. Audio that is behind that
clock goes out in a burst, most of which the speaker drops. So the first sample is put off for as long as
players allow, and from then on the audio never falls behind real time.
"""

import asyncio
import logging
import time
from collections.abc import AsyncGenerator, AsyncIterator

from ..audio.delivery import Delivery, DeliveryFilter
from ..audio.pcm import from_pcm, pcm_seconds, silent_pcm, to_pcm
from ..errors import PlainError
from ..settings import Settings
from ..voices.catalog import Voice
from ..voices.sounds import Sounds
from .phrases import Segment

_LOGGER = logging.getLogger(__name__)

# The strictest player, ESPHome's audio_http source, gives up 7 s after it asks for a clip.
LONGEST_FIRST_WAIT = 6.0
# Filling keeps this far ahead of the clock, to make up for what Home Assistant's converter holds back.
LEAD_SECONDS = 0.2
# Silence inside a word is worse than being this late, for which a speaker's buffer has room.
LAG_WITHIN_PHRASE = 0.1
FILL_SECONDS = 0.1
# Many speakers stop a little before the end of a clip.
TAIL_SECONDS = 0.3
# How far the work may run ahead of a client that reads slowly or not at all.
CHUNKS_AHEAD = 8


def delivery_of(settings: Settings, voice: Voice, rate: float, volume: float) -> Delivery:
    """The server's, the voice's and the message's own pace and volume, together."""
    delivery = Delivery(settings.rate, settings.volume).combined(voice.rate, voice.volume)
    return delivery.combined(rate, volume).as_played()


def opening_chime(first: Voice, own: Voice) -> str | None:
    """The chime of the voice that opens a message, or else that of the message's own voice."""
    return first.chime or own.chime


class Output:
    def __init__(self, settings: Settings, sounds: Sounds, voice: Voice, speed: float) -> None:
        self._sounds = sounds
        self._settings = settings
        self._voice = voice
        self._speed = speed
        self._is_opening = True
        self.has_played = False  # speech or a sound
        self.missing_sound: str | None = None
        self.ends_at = 0.0  # when a listener who plays it as it comes runs out of audio
        self.filled_seconds = 0.0
        self._queue: asyncio.Queue[bytes | PlainError | None] = asyncio.Queue(CHUNKS_AHEAD)  # None ends it
        self._failure: PlainError | None = None
        self._opening_silence = settings.lead_in
        self._is_mid_phrase = False

    def delivery_of(self, segment: Segment) -> Delivery:
        voice = segment.voice or self._voice
        return delivery_of(self._settings, voice, self._speed * segment.rate, segment.volume)

    async def lead_up_to(self, segment: Segment) -> Delivery:
        """Send a segment's pause and sound, and return the delivery of its speech."""
        delivery = self.delivery_of(segment)
        # A message that opens with a sound of its own does without the voice's.
        chime = opening_chime(segment.voice or self._voice, self._voice)
        if self._is_opening and chime and segment.sound is None:
            await self._play_sound(chime, delivery.volume)
        self._is_opening = False
        if self.ends_at:
            await self._put(silent_pcm(segment.pause))
        else:
            self._opening_silence += segment.pause
        if segment.sound is not None:
            await self._play_sound(segment.sound, delivery.volume)
        return delivery

    async def play(self, chunks: AsyncIterator[bytes], delivery: Delivery) -> None:
        """Send one phrase or sound."""
        try:
            async for chunk in chunks if delivery == Delivery() else _delivered(chunks, delivery):
                self._is_mid_phrase = self.has_played = True
                await self._put(chunk)
        finally:
            self._is_mid_phrase = False
            # The reader's next filling is now due sooner.
            if self._queue.empty():
                self._queue.put_nowait(b"")

    async def end(self, error: PlainError | None = None) -> None:
        """End after the audio so far."""
        if not error:
            await self._put(silent_pcm(TAIL_SECONDS))
        await self._queue.put(error)

    def abort(self, error: PlainError) -> None:
        """End at once."""
        self._failure = self._failure or error
        if not self._queue.full():
            self._queue.put_nowait(error)

    async def chunks(self, fill: bool) -> AsyncGenerator[bytes, None]:
        opened = time.monotonic()
        sent_until: float | None = None  # on the clock that the first sample starts
        while not self._failure:
            lead = -LAG_WITHIN_PHRASE if self._is_mid_phrase else LEAD_SECONDS
            due = opened + LONGEST_FIRST_WAIT if sent_until is None else sent_until - lead
            try:
                async with asyncio.timeout(due - time.monotonic() if fill else None):
                    item = await self._queue.get()
            except TimeoutError:
                behind = time.monotonic() - sent_until if sent_until else 0.0
                item = silent_pcm(behind + max(lead, 0) + FILL_SECONDS)
                self.filled_seconds += pcm_seconds(item)
            if item is None:
                return
            if isinstance(item, PlainError):
                raise item
            if item:
                sent_until = (sent_until or time.monotonic()) + pcm_seconds(item)
                yield item
        raise self._failure

    async def _play_sound(self, name: str, volume: float) -> None:
        samples = await asyncio.to_thread(self._sounds.samples, name)
        if samples is None:
            _LOGGER.warning("No sound is called %r, so it is left out. Add it on the page.", name[:80])
            self.missing_sound = name
        else:
            await self.play(_whole(to_pcm(samples)), Delivery(volume=volume))

    async def _put(self, pcm: bytes) -> None:
        if pcm:
            pcm, self._opening_silence = silent_pcm(self._opening_silence) + pcm, 0.0
            self.ends_at = max(self.ends_at, time.monotonic()) + pcm_seconds(pcm)
            await self._queue.put(pcm)


async def _whole(pcm: bytes) -> AsyncIterator[bytes]:
    yield pcm


async def _delivered(chunks: AsyncIterator[bytes], delivery: Delivery) -> AsyncIterator[bytes]:
    changed = DeliveryFilter(delivery)
    async for chunk in chunks:
        yield to_pcm(await asyncio.to_thread(changed.feed, from_pcm(chunk)))
    yield to_pcm(changed.finish())
