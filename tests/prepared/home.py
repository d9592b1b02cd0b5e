"""An `Announcer` in the test's own process, whose prepared audio comes at once or when a test allows it."""

import asyncio
import time
from contextlib import aclosing, asynccontextmanager
from dataclasses import replace
from types import SimpleNamespace

from tests.support.scripted_engine import tone
from wyoming_indic_tts.audio.pcm import silent_pcm, to_pcm
from wyoming_indic_tts.errors import EngineError, ModelError
from wyoming_indic_tts.migrations import migrate
from wyoming_indic_tts.settings import Settings
from wyoming_indic_tts.speech.announcer import Announcer
from wyoming_indic_tts.speech.output import TAIL_SECONDS
from wyoming_indic_tts.speech.prepared.store import part_of

VOICE = "en-mio-female"


class Home:
    """It has no standby and makes no live speech, so whatever it says was prepared."""

    def __init__(self, announcer):
        self.announcer, self.prepared = announcer, announcer.prepared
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
        return self.announcer.catalog.find(voice_id, even_if_off=True)

    async def add(self, text, voice=VOICE):
        """As the page does, with one round of the server's loop."""
        entry_id = await self.prepared.add(text, self.voice(voice))
        await self.prepared.step()
        return entry_id

    async def prepare(self, text, voice=VOICE, takes=0):
        """As `prepare` does. It returns the row."""
        entry_id = await self.prepared.add(text, self.voice(voice))
        await self.prepared.finish([entry_id], lambda *_: None)
        assert (await self.row(entry_id)).state == "ready"
        for _ in range(takes):
            await self.retake(entry_id)
        return await self.row(entry_id)

    async def retake(self, entry_id, variant=None):
        await self.prepared.retake(entry_id, variant)
        await self.prepared.finish([entry_id], lambda *_: None)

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
        reader = self.announcer.new_reader(self.voice(voice))
        reader.feed(text)
        return reader, self.prepared.segments(reader, self.voice(voice))

    async def segments(self, text, voice=VOICE):
        reader, segments = self.open_stream(text, voice)
        reader.finish()
        return [segment async for segment in segments]

    async def listen(self, entry_id, variant=None):
        """What the page plays."""
        text, voice, pcm = await self.prepared.sample(entry_id, variant)
        return await self.say(text, voice.id) if voice else pcm + silent_pcm(TAIL_SECONDS)

    async def stored(self, entry_id, variant=None):
        """The entry's own clips, found without playback."""
        store = self.prepared.store
        _, _, message = store.read(lambda db: part_of(db, entry_id, variant))
        clips = zip(message.audio.clips, store.pcm(message, message.audio.digests), strict=True)
        return b"".join(silent_pcm(clip.pause) + pcm for clip, pcm in clips) + silent_pcm(TAIL_SECONDS)

    async def rows(self, *kinds):
        listing = await self.prepared.as_json()
        return [
            SimpleNamespace(**row)
            for kind in kinds or ("announcements", "templates")
            for row in listing[kind]
        ]

    async def row(self, entry_id):
        return next(row for row in await self.rows() if row.id == entry_id)

    async def states(self):
        return [(row.state, row.why) for row in await self.rows()]

    async def settle(self):
        """Do the server's idle work until there is none."""
        upkeep = self.prepared.upkeep
        while True:
            upkeep.woken.clear()
            has_more = await self.prepared.step()
            if upkeep.running:
                await asyncio.wait([task for task, _, _ in upkeep.running.values()])
            elif not has_more and not upkeep.woken.is_set():
                return


async def until(condition):
    deadline = time.monotonic() + 90  # only to catch a hang
    while not condition():
        assert time.monotonic() < deadline
        await asyncio.sleep(0.005)


@asynccontextmanager
async def home_in(data_dir, **settings):
    settings = {"standby": "off", "local_files_only": True, "engines": ("indic-mio", "omnivoice")} | settings
    settings = Settings(data_dir, **settings)
    await asyncio.to_thread(migrate, settings)
    async with Announcer(settings) as announcer:
        yield Home(announcer)
