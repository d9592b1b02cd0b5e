"""A household does things in a seeded random order, and a plain model of its data says what must be there."""

import asyncio
import random
from contextlib import AsyncExitStack
from dataclasses import dataclass

import pytest

from tests.prepared.home import home_in
from tests.voices.recordings import recording
from wyoming_indic_tts.speech.voice_changes import VoiceChanges

NAMES = ("asha", "ravi")
TEXTS = (
    "Attention please. Dinner is ready.",
    "Attention please. Siobhan is home.",
    "Attention please.",
    "Siobhan has room {1..2}.",
)
STEPS = 60


@dataclass
class Expected:
    id: str
    take: int = 0
    audio: bytes | None = None  # None until it has first been made
    made_from: tuple | None = None
    may_be_retaken: bool = False


class Household:
    def __init__(self, data, seed):
        self.data, self.random, self.stack = data, random.Random(seed), AsyncExitStack()
        self.voices = {}  # the accent of each one's recording
        self.trials = {}
        self.spelling = None
        self.prepared = {}  # by text and voice

    def sources(self, text, voice):
        return self.voices.get(voice.rpartition("-")[2]), "Siobhan" in text and self.spelling

    def pick(self, choices):
        return self.random.choice(sorted(choices)) if choices else None

    async def restart(self):
        await self.stack.aclose()
        settings = {"seed": self.random.randrange(9), "mio_precision": self.pick(["int8", "int4"])}
        self.home = await self.stack.enter_async_context(home_in(self.data, **settings))
        self.changes, self.library = VoiceChanges(self.home.announcer), self.home.announcer.catalog.library
        # Work begins in any step but ends only in `work`, so other steps fall in the middle of it.
        gate, takes = self.home.gate, self.home.renderer._work._takes
        save = takes.save

        async def save_at_the_gate(*arguments):  # what is made from stored phrases never reaches the engine
            await gate.wait()
            return await save(*arguments)

        takes.save = save_at_the_gate
        gate.clear()
        for expected in self.prepared.values():
            expected.may_be_retaken = False

    async def add_or_replace(self):
        name, accent, trial = self.pick(NAMES), self.pick(["hi", "ta"]), self.random.random() < 0.4
        await self.changes.add(
            name, lambda: self.library.add_recorded(name, "en", recording(accent), trial=trial)
        )
        (self.trials if trial else self.voices)[name] = accent

    async def keep_or_discard(self):
        if name := self.pick(self.trials):
            accent = self.trials.pop(name)
            if self.random.random() < 0.5:
                await self.changes.discard(name)
            else:
                await self.changes.keep(name)
                self.voices[name] = accent

    async def delete_voice(self):
        if name := self.pick(self.voices):
            await self.changes.remove(name)
            del self.voices[name]
            self.trials.pop(name, None)
            self.prepared = {key: each for key, each in self.prepared.items() if key[1] != f"en-mio-{name}"}

    async def prepare(self):
        text, voice = self.pick(TEXTS), f"en-mio-{self.pick(['female', *self.voices])}"
        record = await self.home.renderer.prepare_soon(text, self.home.voice(voice))
        self.prepared.setdefault((text, voice), Expected(record.id))

    async def retake(self):
        ready = [key for key, each in self.prepared.items() if each.audio and not each.may_be_retaken]
        if key := self.pick(ready):
            await self.home.renderer.retake_soon(self.prepared[key].id, variant_of(key[0]))
            self.prepared[key].may_be_retaken = True

    async def delete_announcement(self):
        if key := self.pick(self.prepared):
            await self.home.renderer.remove(self.prepared.pop(key).id)

    async def edit(self):
        pronunciations, spelling = self.home.announcer.pronunciations, self.pick(["", "Shivawn", "Shevon"])
        if spelling:
            pronunciations.add("Siobhan", spelling)
        elif self.spelling:
            pronunciations.remove("Siobhan")
        self.spelling = spelling or None

    async def work(self):
        self.home.gate.set()
        await self.home.settle()
        self.home.gate.clear()
        assert set(await self.home.states()) <= {("ready", None)}
        for (text, voice), expected in self.prepared.items():
            audio, sources = await self.home.listen(expected.id, variant_of(text)), self.sources(text, voice)
            if expected.may_be_retaken or expected.made_from != sources:
                assert audio != expected.audio
                expected.take += expected.may_be_retaken
                expected.audio, expected.made_from, expected.may_be_retaken = audio, sources, False

    async def check(self):
        home = self.home
        await home.renderer.renew()
        assert {voice.name for voice in self.library.voices()} == set(self.voices)
        assert [each.spoken for each in home.announcer.pronunciations.entries()] == [self.spelling] * bool(
            self.spelling
        )
        rows = {(row.text, row.voice): row for row in await home.rows()}
        assert rows.keys() == self.prepared.keys() and not await home.listing.has_trouble()
        for (text, voice), expected in self.prepared.items():
            if expected.audio:
                announcement = (await home.renderer.target(expected.id, variant_of(text))).announcement
                speak = self.random.choice([home.say, home.stream])
                played = (
                    await home.listen(expected.id, variant_of(text)),
                    await speak(announcement.text, voice),
                )
                assert played == (expected.audio, expected.audio) and announcement.take == expected.take
                assert rows[text, voice].state != "ready" or expected.made_from == self.sources(text, voice)
        ids = {each.id for each in self.prepared.values()}
        for wav in self.data.glob("[pv][ra]*/**/*.wav"):
            assert any(each in str(wav) for each in ids)


def variant_of(text):
    return 1 if "{" in text else None


@pytest.mark.parametrize("seed", range(4))
async def test_nothing_is_lost_unasked_and_each_plays_what_the_page_played(data, seed):
    household = Household(data, seed)
    weights = {"prepare": 5, "work": 4, "retake": 3, "add_or_replace": 3, "edit": 2, "restart": 2}
    weights |= {"keep_or_discard": 2, "delete_voice": 1, "delete_announcement": 1}
    steps = ["restart", *household.random.choices(list(weights), list(weights.values()), k=STEPS), "work"]
    async with household.stack:
        for step in steps:
            print(step)  # pytest shows the way to a failure
            await getattr(household, step)()
            await asyncio.sleep(0)
            await household.check()
