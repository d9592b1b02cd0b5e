"""A household does things in a seeded random order, and a plain model of its data says what must be there."""

import asyncio
import random
import shutil
from contextlib import AsyncExitStack
from dataclasses import dataclass

import pytest

from tests.prepared.home import home_in
from tests.prepared.kills import at_each_step
from tests.voices.recordings import recording
from wyoming_indic_tts.speech.prepared.tables import column
from wyoming_indic_tts.speech.voice_changes import VoiceChanges

NAMES = ("asha", "ravi")
TEXTS = (
    "Attention please. Dinner is ready.",
    "Attention please. Siobhan is home.",
    "Attention please.",
    "Siobhan has room {1..2}.",
)


@dataclass
class Expected:
    id: str
    take: int = 0
    audio: bytes | None = None  # None until it has first been made
    made_from: tuple | None = None
    is_retaken: bool = False


class Household:
    def __init__(self, data, seed):
        self.data, self.random, self.stack = data, random.Random(seed), AsyncExitStack()
        self.moments = random.Random(seed)  # apart, since their number depends on threads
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
        gate, renderer = self.home.gate, self.home.prepared.upkeep._renderer
        renderer._turn_to_save = Gated(gate, renderer._turn_to_save)  # stored phrases never reach the engine
        gate.clear()

    async def kill(self):
        """Go on from the folder as it was at some moment of a step, which has then happened wholly or not at all."""
        step = self.pick(["prepare", "retake", "delete_announcement", "finish_work"])
        before, copy, moments = dict(self.prepared), self.data.with_name("killed"), 0

        def perhaps_now():
            nonlocal moments
            moments += 1
            if self.moments.randrange(moments) == 0:
                shutil.rmtree(copy, ignore_errors=True)
                shutil.copytree(self.data, copy, ignore=shutil.ignore_patterns("voices"))

        with at_each_step(perhaps_now):
            touched = await getattr(self, step)()
        await self.stack.aclose()
        for folder in ("prepared", "variants") if moments else ():
            shutil.rmtree(self.data / folder, ignore_errors=True)
            if (copy / folder).exists():
                (copy / folder).rename(self.data / folder)
        await self.restart()
        if step == "finish_work":
            for (text, _), expected in self.prepared.items():
                assert not expected.audio or await self.home.listen(expected.id, variant_of(text))
            await self.work()
        elif step == "retake" and touched:
            expected = self.prepared[touched]
            expected.is_retaken = (await self.message(touched))["why"] == "take"
        elif touched:
            expected = self.prepared.pop(touched, None) or before[touched]
            if touched in {(row.text, row.voice) for row in await self.home.rows()} or (
                step == "prepare" and touched in before
            ):
                self.prepared[touched] = expected

    async def message(self, key):
        variants = await self.home.prepared.variants(self.prepared[key].id)
        return variants["variants"][variant_of(key[0]) or 0]

    async def add_or_replace(self):
        name, accent, trial = self.pick(NAMES), self.pick(["hi", "ta"]), self.random.random() < 0.4
        added = await self.changes.add(
            name, lambda: self.library.add_recorded(name, "en", recording(accent), trial=trial)
        )
        (self.trials if trial else self.voices)[name] = (accent, added.trial_id) if trial else accent

    async def keep_or_discard(self):
        if name := self.pick(self.trials):
            accent, trial_id = self.trials.pop(name)
            if self.random.random() < 0.5:
                await self.changes.discard(name, trial_id)
            else:
                await self.changes.keep(name, trial_id)
                self.voices[name] = accent

    async def delete_voice(self):
        if name := self.pick(self.voices):
            await self.changes.remove(name)
            del self.voices[name]
            self.trials.pop(name, None)
            self.prepared = {key: each for key, each in self.prepared.items() if key[1] != f"en-mio-{name}"}

    async def prepare(self):
        text, voice = self.pick(TEXTS), f"en-mio-{self.pick(['female', *self.voices])}"
        self.prepared.setdefault((text, voice), Expected(await self.home.add(text, voice)))
        return text, voice

    async def retake(self):
        ready = [key for key, each in self.prepared.items() if each.audio and not each.is_retaken]
        if key := self.pick(ready):
            await self.home.prepared.retake(self.prepared[key].id, variant_of(key[0]))
            self.prepared[key].is_retaken = True
        return key

    async def delete_announcement(self):
        if key := self.pick(self.prepared):
            await self.home.prepared.remove(self.prepared.pop(key).id)
        return key

    async def edit(self):
        pronunciations, spelling = self.home.announcer.pronunciations, self.pick(["", "Shivawn", "Shevon"])
        if spelling:
            pronunciations.add("Siobhan", spelling)
        elif self.spelling:
            pronunciations.remove("Siobhan")
        self.spelling = spelling or None

    async def finish_work(self):
        self.home.gate.set()
        await self.home.settle()
        self.home.gate.clear()

    async def work(self):
        await self.finish_work()
        store = self.home.prepared.store
        wanted = store.read(lambda db: column(db, "SELECT DISTINCT digest FROM clip"))
        assert {wav.stem for wav in self.data.glob("[pv][ra]*/**/*.wav")} == set(wanted)
        assert set(await self.home.states()) <= {("ready", None)}
        for (text, voice), expected in self.prepared.items():
            audio, sources = await self.home.stored(expected.id, variant_of(text)), self.sources(text, voice)
            if expected.is_retaken or expected.made_from != sources:
                assert audio != expected.audio
                expected.take += expected.is_retaken
                expected.audio, expected.made_from, expected.is_retaken = audio, sources, False

    async def check(self):
        home = self.home
        await home.prepared.step()
        assert {voice.name for voice in self.library.voices()} == set(self.voices)
        assert [each.spoken for each in home.announcer.pronunciations.entries()] == [self.spelling] * bool(
            self.spelling
        )
        rows = {(row.text, row.voice): row for row in await home.rows()}
        assert rows.keys() == self.prepared.keys() and not await home.prepared.has_trouble()
        for (text, voice), expected in self.prepared.items():
            if expected.audio:
                message = await self.message((text, voice))
                speak = self.random.choice([home.say, home.stream])
                played = (
                    await home.listen(expected.id, variant_of(text)),
                    await speak(message["text"], voice),
                )
                assert played == (expected.audio, expected.audio) and message["take"] == expected.take
                assert rows[text, voice].state != "ready" or expected.made_from == self.sources(text, voice)


class Gated:
    def __init__(self, gate, lock):
        self.gate, self.lock = gate, lock

    async def __aenter__(self):
        await self.gate.wait()
        await self.lock.acquire()

    async def __aexit__(self, *_):
        self.lock.release()


def variant_of(text):
    return 1 if "{" in text else None


@pytest.mark.parametrize(
    ("seed", "length"), [(0, 25), *(pytest.param(seed, 60, marks=pytest.mark.heavy) for seed in range(1, 7))]
)
async def test_nothing_is_lost_unasked_and_each_plays_what_the_page_played(data, seed, length):
    household = Household(data / "home", seed)
    weights = {"prepare": 5, "work": 4, "retake": 3, "add_or_replace": 3, "edit": 2, "restart": 2}
    weights |= {"keep_or_discard": 2, "delete_voice": 1, "delete_announcement": 1, "kill": 4}
    steps = ["restart", *household.random.choices(list(weights), list(weights.values()), k=length), "work"]
    async with household.stack:
        for step in steps:
            print(step)  # pytest shows the way to a failure
            await getattr(household, step)()
            await asyncio.sleep(0)
            await household.check()
