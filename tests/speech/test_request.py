"""Requests in this process, on eSpeak NG."""

import asyncio
import math
from contextlib import aclosing

import pytest

from wyoming_indic_tts.engines.espeak.provider import EspeakProvider
from wyoming_indic_tts.engines.piper import provider as piper
from wyoming_indic_tts.errors import EngineError
from wyoming_indic_tts.settings import Settings
from wyoming_indic_tts.speech import history, phrases
from wyoming_indic_tts.speech.announcer import Announcer
from wyoming_indic_tts.speech.synthesizer import Synthesizer
from wyoming_indic_tts.speech.upkeep import timer
from wyoming_indic_tts.speech.upkeep.chores import Upkeep
from wyoming_indic_tts.speech.upkeep.fingerprints import Fingerprints
from wyoming_indic_tts.speech.voice_setup import VoiceSetup
from wyoming_indic_tts.voices.catalog import Catalog


def announcer_in(data_dir, *engines, **settings):
    return Announcer(Settings(data_dir, engines=(*engines, "espeak"), local_files_only=True, **settings))


async def heard(request, text):
    request.reader.feed(text)
    request.reader.finish()
    async with aclosing(request.audio(keep_alive=False)) as chunks:
        return b"".join([chunk async for chunk in chunks])


def calls_of(monkeypatch, owner, name):
    calls, method = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given, **named: calls.append(given) or method(*given, **named))
    return calls


async def test_a_fault_met_while_reading_ahead_does_not_pass_a_cut_message_for_a_whole_one(
    tmp_path, monkeypatch
):
    cut = phrases._cut
    monkeypatch.setattr(EspeakProvider, "is_large", True)
    monkeypatch.setattr(phrases, "_cut", lambda *given: {}["bug"] if "Third" in given[0] else cut(*given))
    async with announcer_in(tmp_path) as announcer:
        with pytest.raises(EngineError, match="unexpectedly"):
            await announcer.render("First. Second. Third.", announcer.catalog.find("en-espeak"))


async def test_an_idle_server_does_not_keep_looking_up_the_voices_that_were_asked_for(tmp_path, monkeypatch):
    monkeypatch.setattr(timer, "ROUND_SECONDS", 0.01)
    rounds, lookups = calls_of(monkeypatch, Fingerprints, "current"), calls_of(monkeypatch, Catalog, "find")

    async def some_rounds():
        rounds.clear()
        while len(rounds) < 5:
            await asyncio.sleep(0.01)

    async with announcer_in(tmp_path) as announcer, asyncio.timeout(90):
        upkeep = asyncio.gather(Upkeep(announcer).run(), announcer.prepared.run())
        for voice_id in ("en-espeak", "en-mio-gone"):
            await heard(announcer.begin_for_wyoming(voice_id, None, None, False), "Hello")
        await some_rounds()
        lookups.clear()
        await some_rounds()
        upkeep.cancel()
        await asyncio.gather(upkeep, return_exceptions=True)
    assert len(lookups) == len(set(lookups))


async def test_a_wrong_id_is_named_until_it_is_mended_or_an_hour_old_and_is_no_problem(tmp_path, monkeypatch):
    async with announcer_in(tmp_path) as announcer:
        for voice_id, text in (("en-mio-one", "Hello"), ("en-mio-two", "Goodbye"), ("en-espeak", "Hello")):
            await heard(announcer.begin_for_wyoming(voice_id, None, None, False), text)
        status, latest = announcer.status(), announcer.history.messages()[1]
        assert [each["id"] for each in status["unknown_voices"]] == ["en-mio-two"] and not status["problems"]
        assert (latest.asked_voice, latest.voice) == ("en-mio-two", "en-espeak")
        monkeypatch.setattr(history, "UNKNOWN_ID_SECONDS", 0)
        assert announcer.status()["unknown_voices"] == []


async def test_a_message_played_at_once_if_its_own_voice_kept_nobody_waiting(tmp_path, monkeypatch):
    async with announcer_in(tmp_path, "indic-mio") as announcer:
        for allowed, voice_id in ((1e6, "en-espeak"), (-1, "en-espeak"), (1e6, "en-mio-female")):
            monkeypatch.setattr(history, "AT_ONCE_SECONDS", allowed)
            await heard(announcer.begin_for_wyoming(voice_id, None, None, False), "Hello")
        assert announcer.status()["played_at_once"] == {"count": 1, "of": 3}


def test_only_wyoming_has_a_longest_wait_unless_one_is_set(tmp_path):
    for chosen, expected in ((None, [8, math.inf]), (3, [3, 3]), (math.inf, [math.inf] * 2)):
        announcer = announcer_in(tmp_path, max_wait=chosen)
        requests = (
            announcer.begin_for_wyoming(None, None, None, False),
            announcer.begin(announcer.catalog.find()),
        )
        assert [each._max_wait for each in requests] == expected


@pytest.mark.parametrize("voice_id", ["en-mio-female", "en-mio-gone"])
async def test_an_urgent_message_gives_a_slow_standby_one_chance(tmp_path, monkeypatch, voice_id):
    synthesize, status, asked = Synthesizer.synthesize, VoiceSetup.status, []

    async def stuck_in_piper(self, phrase, *given, **named):
        asked.append(phrase.speaker.engine)
        if phrase.speaker.engine == "piper":
            await asyncio.Event().wait()
        return await synthesize(self, phrase, *given, **named)

    monkeypatch.setattr(piper, "find_spec", lambda _: object())
    monkeypatch.setattr(Synthesizer, "synthesize", stuck_in_piper)
    monkeypatch.setattr(VoiceSetup, "start", lambda *_: None)
    monkeypatch.setattr(
        VoiceSetup, "status", lambda *given: None if given[1].name == "piper" else status(*given)
    )
    async with announcer_in(tmp_path, "indic-mio", standby="piper") as announcer, asyncio.timeout(30):
        assert any(await heard(announcer.begin_for_wyoming(voice_id, None, None, False), "<urgent>Fire. Go."))
    assert asked == ["piper", "espeak", "espeak"]
