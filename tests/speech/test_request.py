"""Requests in this process, on eSpeak NG."""

import asyncio
from contextlib import aclosing

import pytest

from wyoming_indic_tts.engines.espeak.provider import EspeakProvider
from wyoming_indic_tts.errors import EngineError
from wyoming_indic_tts.settings import Settings
from wyoming_indic_tts.speech.announcer import Announcer
from wyoming_indic_tts.speech.phrases import PhraseReader


def run(data_dir, program, **settings):
    async def main():
        chosen = Settings(data_dir=data_dir, **{"engines": ("espeak",), "local_files_only": True} | settings)
        async with Announcer(chosen) as announcer:
            return await program(announcer)

    return asyncio.run(main())


def test_a_fault_met_while_reading_ahead_does_not_pass_a_cut_message_for_a_whole_one(tmp_path, monkeypatch):
    cut = PhraseReader._cut
    monkeypatch.setattr(EspeakProvider, "is_large", True)
    monkeypatch.setattr(
        PhraseReader, "_cut", lambda *given: {}["bug"] if "Third" in given[1] else cut(*given)
    )
    with pytest.raises(EngineError, match="unexpectedly"):
        run(tmp_path, lambda each: each.render("First. Second. Third.", each.catalog.find("en-espeak")))


def test_a_program_written_for_the_first_release_still_runs(tmp_path):
    async def program(announcer):
        voice = announcer.catalog.find("en-mio-female")
        spoken, only_read = announcer.begin(voice, False, False), announcer.begin(voice)
        for request in (spoken, only_read):
            request.script.feed("Hello there. Come in.")
            request.script.finish()
        assert [line.text async for line in only_read.script.lines()] == ["Hello there.", "Come in."]
        assert (spoken.standby_reason, spoken.unspoken) == (None, None)
        async with aclosing(spoken.audio(keep_alive=False)) as chunks:
            assert any(b"".join([chunk async for chunk in chunks]))
        assert spoken.unspoken.text == "Hello there." and spoken.unspoken.speaker == voice.speaker
        assert announcer.status()["standby_reason"] == spoken.standby_reason is not None

    run(tmp_path, program, engines=("indic-mio", "espeak"))
