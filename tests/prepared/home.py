"""An `Announcer` in the test's own process, whose prepared audio comes at once or when a test allows it."""

import asyncio
import time
from contextlib import aclosing, asynccontextmanager
from dataclasses import replace

from tests.support.scripted_engine import tone
from wyoming_indic_tts.audio.pcm import silent_pcm, to_pcm
from wyoming_indic_tts.errors import EngineError, ModelError
from wyoming_indic_tts.settings import Settings
from wyoming_indic_tts.speech.announcer import Announcer
from wyoming_indic_tts.speech.output import TAIL_SECONDS

VOICE = "en-mio-female"


class Home:
    """It has no standby and makes no live speech, so whatever it says was prepared."""

    def __init__(self, announcer):
        self.announcer, self.renderer, self.listing = (
            announcer,
            announcer.renderer,
            announcer.renderer.listing,
        )
        self.made = []  # the text of each phrase
        self.in_flight = self.most_in_flight = 0
        self.gate = asyncio.Event()
        self.gate.set()
        self.failing = set()  # words
        announcer.synthesizer.synthesize = self._synthesize
        announcer.synthesizer.submit = self._refuse

    async def _synthesize(self, phrase, priority, store=True):
        assert not store
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            await self.gate.wait()
        finally:
            self.in_flight -= 1
        if not self.failing.isdisjoint(phrase.text.strip(".").split()):
            raise EngineError("The engine failed.")
        self.made.append(phrase.text)
        settings = self.announcer.settings.mio_precision
        # Its start is enough to tell one from another.
        return to_pcm(tone(replace(phrase, text=f"{settings} {phrase.text}"))[:2400])

    def _refuse(self, phrase, *_, **__):
        raise ModelError(f"Not prepared: {phrase.text}")

    def voice(self, voice_id=VOICE):
        return self.announcer.catalog.find(voice_id)

    async def prepare(self, text, voice=VOICE, takes=0):
        announcement = await self.announcer.prepare(text, self.voice(voice))
        for _ in range(takes):
            announcement = await self.announcer.retake(announcement.id)
        return announcement

    async def say(self, text, voice=VOICE):
        return (await self.announcer.render(text, self.voice(voice))).pcm

    async def stream(self, text, voice=VOICE, seconds_a_word=0.002):
        request = self.announcer.begin(self.voice(voice))

        async def feed():
            for word in text.split(" "):
                request.reader.feed(f"{word} ")
                await asyncio.sleep(seconds_a_word)
            request.reader.finish()

        feeding = asyncio.create_task(feed())
        try:
            async with aclosing(request.audio()) as chunks:
                return b"".join([chunk async for chunk in chunks])
        finally:
            feeding.cancel()

    def open_stream(self, text, voice=VOICE):
        """The reader of a message that has not ended, and its segments."""
        reader = self.announcer.begin(self.voice(voice)).reader
        reader.feed(text)
        return reader, self.renderer.playback.segments(reader, self.voice(voice))

    async def segments(self, text, voice=VOICE):
        reader, segments = self.open_stream(text, voice)
        reader.finish()
        return [segment async for segment in segments]

    async def listen(self, record_id, variant=None):
        """What the page plays."""
        return await self.listing.audio(await self.renderer.target(record_id, variant)) + silent_pcm(
            TAIL_SECONDS
        )

    async def rows(self):
        return [*await self.listing.announcements(), *await self.listing.templates()]

    async def states(self):
        return [(row.state, row.why) for row in await self.rows()]

    async def settle(self):
        """Do the server's idle work until there is none."""
        jobs = self.renderer._jobs
        while True:
            await self.renderer.renew()
            if not (tasks := [task for status in jobs._statuses.values() for task in status.tasks]):
                return
            await asyncio.wait(tasks)


async def until(condition):
    deadline = time.monotonic() + 90  # only to catch a hang
    while not condition():
        assert time.monotonic() < deadline
        await asyncio.sleep(0.005)


@asynccontextmanager
async def home_in(data_dir, **settings):
    settings = {"standby": "off", "local_files_only": True, "engines": ("indic-mio", "omnivoice")} | settings
    async with Announcer(Settings(data_dir, **settings)) as announcer:
        yield Home(announcer)
