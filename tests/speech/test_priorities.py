"""The synthesizer with real workers, in which the scripted engines run."""

import asyncio
import json
import time
from contextlib import ExitStack, asynccontextmanager

import psutil
import pytest

from tests.support.scripted import scripted_environment
from tests.support.scripted_engine import ScriptedMio, ScriptedOmni, tone
from wyoming_indic_tts.audio.pcm import to_pcm
from wyoming_indic_tts.audio.shaping import PhraseShaper
from wyoming_indic_tts.engines import provider_for
from wyoming_indic_tts.engines.base import Phrase
from wyoming_indic_tts.errors import EngineError
from wyoming_indic_tts.settings import Settings
from wyoming_indic_tts.speech.cache import PhraseCache
from wyoming_indic_tts.speech.synthesizer import MOST_WAITING, Synthesizer, TooBusy
from wyoming_indic_tts.speech.workers import pool as pool_module
from wyoming_indic_tts.speech.workers import process
from wyoming_indic_tts.speech.workers.pool import Pool
from wyoming_indic_tts.speech.workers.priority import Priority

URGENT, LIVE, PAGE, IDLE = Priority


def exact(phrase):
    return to_pcm(PhraseShaper().shape(tone(phrase), last=True))


async def whole(chunks):
    return b"".join([chunk async for chunk in chunks])


class Rig:
    def __init__(self, folder, **options):
        self.folder, settings = folder, Settings(folder, threads=1, **options)
        providers = [ScriptedMio(settings), ScriptedOmni(settings), provider_for("espeak", settings)]
        self.providers = {provider.name: provider for provider in providers}
        self.pool = Pool(settings)
        cache = PhraseCache(settings.cache_dir, settings.cache_size)
        self.synthesizer = Synthesizer(settings, self.providers, self.pool, cache)

    def phrase(self, text, engine="indic-mio"):
        return Phrase(text, "en", self.providers[engine].speakers()[0])

    def say(self, text, priority, engine="indic-mio", **options):
        return asyncio.create_task(
            self.synthesizer.synthesize(self.phrase(text, engine), priority, **options)
        )

    def journal(self, what):
        path = self.folder / "journal"
        entries = map(json.loads, path.read_text().split("\n")[:-1]) if path.exists() else []
        return [entry for entry in entries if entry["what"] == what]

    def texts(self, what="start"):
        return [entry["text"] for entry in self.journal(what)]

    async def wait_for(self, text, what="start"):
        while text not in self.texts(what):
            await asyncio.sleep(0.01)

    def open_gate(self):
        (self.folder / "gate-is-open").touch()


@pytest.fixture
def run(tmp_path, monkeypatch):
    for name, value in scripted_environment().items():
        monkeypatch.setenv(name, value)

    @asynccontextmanager
    async def running(rig):
        try:
            async with asyncio.timeout(60), rig.synthesizer:
                yield rig
        finally:
            await rig.pool.close()

    async def main(scenario, options):
        async with running(Rig(tmp_path, **options)) as rig:
            await scenario(rig)

    return lambda scenario, **options: asyncio.run(main(scenario, options))


def test_each_priority_takes_over_from_the_one_below_which_then_goes_on_where_it_was(run):
    async def scenario(rig):
        tasks = {}
        for priority in (IDLE, PAGE, LIVE):
            text = f"{priority.name} gate"
            tasks[text] = rig.say(text, priority)
            await rig.wait_for(text)
        assert await rig.say("Fire", URGENT) == exact(rig.phrase("Fire"))
        assert rig.texts("end") == ["Fire"]
        rig.open_gate()
        for text, task in tasks.items():
            assert await task == exact(rig.phrase(text))
        assert rig.texts("end") == ["Fire", "LIVE gate", "PAGE gate", "IDLE gate"] == rig.texts()[::-1]
        assert not rig.synthesizer.failures

    run(scenario)


@pytest.mark.parametrize("both_fit", [True, False])
@pytest.mark.heavy
def test_another_engine_takes_over_and_the_first_is_finished_even_if_it_had_to_go(run, monkeypatch, both_fit):
    async def scenario(rig):
        if not both_fit:
            (rig.folder / "memory-is-short").touch()
        lower = rig.say("Lower gate", PAGE, "omnivoice")
        await rig.wait_for("Lower gate")
        higher = rig.say("Higher crawl", LIVE)
        await rig.wait_for("Higher crawl")
        # The lower would end at once if it still ran, and be stopped as hung if it were still watched.
        rig.open_gate()
        assert rig.pool.is_loaded("omnivoice") == both_fit
        await higher
        assert await lower == exact(rig.phrase("Lower gate", "omnivoice"))
        assert rig.texts("end") == ["Higher crawl", "Lower gate"]
        assert rig.texts().count("Lower gate") == (1 if both_fit else 2)

    monkeypatch.setenv("SCRIPTED_CRAWL_SECONDS", "0.3")
    run(scenario)


@pytest.mark.heavy
def test_a_paused_worker_is_not_taken_for_a_hung_one(run, monkeypatch):
    async def scenario(rig):
        lower = rig.say("Lower gate", PAGE, "omnivoice")
        await rig.wait_for("Lower gate")
        await rig.say("Loaded", LIVE)
        monkeypatch.setattr(process, "STALLED_SECONDS", 1.5)
        await rig.say("Higher crawl", LIVE)
        rig.open_gate()
        await lower
        assert rig.texts().count("Lower gate") == 1

    monkeypatch.setattr(process, "WATCH_SECONDS", 0.1)
    run(scenario)


def test_a_shared_phrase_has_the_priority_of_its_most_pressing_listener_while_that_one_stays(run):
    async def scenario(rig):
        page = rig.say("Page gate", PAGE)
        await rig.wait_for("Page gate")
        idle = [rig.say(text, IDLE) for text in ("Shared", "Left gate")]
        assert await rig.say("Shared", LIVE) == await idle[0]
        live = rig.say("Left gate", LIVE)
        await rig.wait_for("Left gate")
        live.cancel()
        await rig.wait_for("Page gate", "resumed")
        await rig.say("In between", URGENT)
        rig.open_gate()
        await asyncio.gather(page, *idle)
        assert rig.texts("end") == ["Shared", "In between", "Page gate", "Left gate"]
        assert len(rig.texts()) == 4

    run(scenario)


def test_work_ahead_yields_to_a_listener_and_listeners_go_in_the_order_of_their_need(run):
    async def scenario(rig):
        with ExitStack() as stack:
            ahead, blocker, later, sooner = (
                stack.enter_context(rig.synthesizer.submit(rig.phrase(text), LIVE))
                for text in ("Ahead gate", "Blocking gate", "Later", "Sooner")
            )
            await rig.wait_for("Ahead gate")
            listeners = [blocker.listen(), later.listen(time.monotonic() + 900), sooner.listen(0.0)]
            heard = asyncio.gather(*map(whole, listeners))
            await rig.wait_for("Blocking gate")
            rig.open_gate()
            await heard
            await rig.wait_for("Ahead gate", "end")
            assert await whole(ahead.listen()) == exact(ahead.phrase)
        assert rig.texts("end") == ["Blocking gate", "Sooner", "Later", "Ahead gate"]

    run(scenario)


def test_the_limit_counts_listeners_in_one_lane_who_are_at_least_as_pressing(run):
    async def scenario(rig):
        synthesizer, phrase = rig.synthesizer, rig.phrase("Crowded gate")
        with ExitStack() as stack:
            jobs = [stack.enter_context(synthesizer.submit(phrase, LIVE)) for _ in range(MOST_WAITING)]
            synthesizer.admit(phrase, LIVE)
            heard = asyncio.gather(*(whole(job.listen()) for job in jobs))
            await asyncio.sleep(0)
            with pytest.raises(TooBusy):
                synthesizer.admit(rig.phrase("One more", "omnivoice"), LIVE)
            synthesizer.admit(phrase, URGENT)
            synthesizer.admit(rig.phrase("One more", "espeak"), LIVE)
            rig.open_gate()
            await heard

    run(scenario)


def test_the_predicted_wait_counts_only_what_goes_first(run, monkeypatch):
    async def scenario(rig):
        synthesizer = rig.synthesizer
        await rig.say("The measure", LIVE)

        def wait_of(priority):
            with synthesizer.submit(rig.phrase("A short one"), priority) as job:
                return synthesizer.seconds_until_sound(job)

        alone = wait_of(LIVE)
        with synthesizer.submit(rig.phrase("Ahead, and much longer. " * 5), LIVE):
            page = rig.say("The page's, as long as that. " * 5, PAGE)
            await asyncio.sleep(0)
            assert wait_of(URGENT) == wait_of(LIVE) == alone > 0
            assert wait_of(PAGE) > 15 * alone
            page.cancel()

    monkeypatch.setenv("SCRIPTED_REAL_TIME_FACTOR", "0.2")
    run(scenario)


def test_a_crash_fails_the_phrase_that_caused_it_and_not_the_one_that_was_paused(run):
    async def scenario(rig):
        paused = rig.say("Paused gate", PAGE)
        await rig.wait_for("Paused gate")
        with pytest.raises(EngineError, match="crashed"):
            await rig.say("Now crash", LIVE)
        rig.open_gate()
        assert await paused == exact(rig.phrase("Paused gate"))

    run(scenario)


@pytest.mark.heavy
def test_only_a_listener_who_streams_hears_chunks_and_only_exact_audio_is_stored(run, monkeypatch):
    async def scenario(rig):
        synthesizer, phrase = (
            rig.synthesizer,
            rig.phrase("This one comes in chunks and stops at the turnstile"),
        )
        with synthesizer.submit(
            rig.phrase("The measure of its speed"), LIVE, store=False, stream=True
        ) as job:
            await whole(job.listen())
        with synthesizer.submit(phrase, LIVE, stream=True) as job:
            waiting, chunks = rig.say(phrase.text, LIVE), job.listen()
            first = await anext(chunks)
            assert not waiting.done()
            # Its worker goes in mid-phrase, as when a more pressing engine needs the memory.
            await rig.pool.unload("indic-mio")
            rig.open_gate()
            heard = first + await whole(chunks)
        assert await waiting == await synthesizer.cached(phrase) == exact(phrase) != heard
        assert len(heard) == len(exact(phrase))

    monkeypatch.setenv("SCRIPTED_REAL_TIME_FACTOR", "0.1")
    run(scenario, mio_streaming=True)


def test_a_listener_who_heard_part_of_a_bad_take_hears_the_new_one_from_its_start(run, monkeypatch):
    async def scenario(rig):
        submit, phrase = rig.synthesizer.submit, rig.phrase("This one needs a retake after the turnstile")
        with submit(rig.phrase("The measure of its speed"), LIVE, stream=True) as job:
            await whole(job.listen())
        with submit(phrase, LIVE, stream=True) as job:
            chunks = job.listen()
            first = await anext(chunks)
            rig.open_gate()
            assert len(exact(phrase)) < len(first + await whole(chunks)) < 2 * len(exact(phrase))

    monkeypatch.setenv("SCRIPTED_BATCH", "1")
    monkeypatch.setenv("SCRIPTED_REAL_TIME_FACTOR", "0.1")
    run(scenario, mio_streaming=True)


def test_listeners_share_a_batch_that_a_live_messages_later_sentences_do_not_join(run, monkeypatch):
    async def scenario(rig):
        with ExitStack() as stack:
            second, *_ = (
                stack.enter_context(rig.synthesizer.submit(rig.phrase(text), LIVE))
                for text in ("Second gate", "Third gate")
            )
            lower = rig.say("Lower gate", PAGE)
            rooms = [rig.say(text, LIVE) for text in ("Kitchen gate", "Hall gate")]
            await rig.wait_for("Hall gate", "resumed")
            assert rig.texts() == ["Kitchen gate", "Hall gate"]
            for room in rooms:
                room.cancel()
            heard = asyncio.create_task(whole(second.listen(time.monotonic() + 60)))
            await rig.wait_for("Second gate")
            rig.open_gate()
            await asyncio.gather(heard, lower)
            assert rig.texts()[2:] == ["Second gate", "Third gate", "Lower gate"]
            assert "Second gate" not in rig.texts("resumed")

    monkeypatch.setenv("SCRIPTED_BATCH", "4")
    run(scenario)


@pytest.mark.heavy
def test_after_a_crash_in_a_batch_each_phrase_is_tried_alone(run, monkeypatch):
    async def scenario(rig):
        innocent, guilty = rig.say("Innocent gate", PAGE), rig.say("Now crash", PAGE)
        while rig.texts().count("Innocent gate") < 2:
            await asyncio.sleep(0.01)
        rig.open_gate()
        assert await innocent == exact(rig.phrase("Innocent gate"))
        with pytest.raises(EngineError, match="crashed"):
            await guilty

    monkeypatch.setenv("SCRIPTED_BATCH", "4")
    run(scenario)


def test_a_phrase_that_is_not_to_be_stored_is_shared_and_never_written(run, tmp_path):
    async def scenario(rig):
        await asyncio.gather(*(rig.say("Secret", LIVE, store=False) for _ in range(2)))
        assert rig.texts() == ["Secret"] and await rig.synthesizer.cached(rig.phrase("Secret")) is None

    run(scenario)
    assert not list(tmp_path.glob("cache/*"))


@pytest.mark.heavy
def test_closing_fails_what_is_unfinished_and_it_can_be_opened_again(run):
    async def scenario(rig):
        unfinished = rig.say("Unfinished gate", PAGE)
        await rig.wait_for("Unfinished gate")
        await rig.synthesizer.__aexit__()
        with pytest.raises(EngineError, match="shutting down"):
            await unfinished
        async with rig.synthesizer:
            assert await rig.say("Open again", PAGE)

    run(scenario)


@pytest.mark.heavy
def test_an_idle_engine_is_unloaded_unless_it_is_kept_or_at_work(run, monkeypatch):
    async def scenario(rig):
        def loaded():
            return [name for name in rig.providers if rig.pool.is_loaded(name)]

        await asyncio.gather(*(rig.say("Loaded", LIVE, engine) for engine in rig.providers))
        await rig.pool.unload_idle(keep=[])
        assert loaded() == list(rig.providers)
        busy = rig.say("Busy gate", IDLE, "omnivoice")
        await rig.wait_for("Busy gate")
        monkeypatch.setattr(pool_module, "IDLE_SECONDS", 0)
        await rig.pool.unload_idle(keep=["espeak"])
        assert loaded() == ["omnivoice", "espeak"] and not psutil.pid_exists(rig.journal("start")[0]["pid"])
        rig.open_gate()
        await asyncio.gather(busy, rig.say("Loaded again", LIVE))

    run(scenario)
