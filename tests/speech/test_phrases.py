import asyncio
import sys

import pytest

from wyoming_indic_tts.settings import Settings
from wyoming_indic_tts.speech.announcer import Announcer

PARAGRAPH = "बाहर 23.5°C है। बत्ती 7:30 बजे बंद होगी, और पंखा चलता रहेगा। " * 16


def new_reader(tmp_path, language):
    announcer = Announcer(Settings(tmp_path))
    return announcer.new_reader(announcer.catalog.find(f"{language}-mio-female"))


def calls_to_first_and_last_line(text, tmp_path):
    """Work counted in function calls, which unlike time is the same on a busy machine."""
    calls, marks = [0], []

    async def read():
        reader = new_reader(tmp_path, "hi")
        sys.setprofile(lambda *_: calls.__setitem__(0, calls[0] + 1))
        try:
            reader.feed(text)
            reader.finish()
            async for _ in reader.segments():
                marks.append(calls[0])
        finally:
            sys.setprofile(None)

    asyncio.run(read())
    return marks[0], marks[-1]


@pytest.mark.heavy
def test_ten_times_the_text_is_at_most_eleven_times_the_work_and_starts_as_soon(tmp_path):
    calls_to_first_and_last_line(PARAGRAPH, tmp_path)
    first, total = calls_to_first_and_last_line(PARAGRAPH, tmp_path)
    first_of_long, total_of_long = calls_to_first_and_last_line(PARAGRAPH * 10, tmp_path)
    assert first_of_long <= first * 1.05 and total_of_long <= total * 11


def test_a_very_long_sentence_is_spelt_out_while_others_have_their_turns(tmp_path):
    async def read():
        reader = new_reader(tmp_path, "en")
        turn = asyncio.create_task(asyncio.sleep(0))
        reader.feed("item 5, " * 200)
        reader.finish()
        text = " ".join([segment.text async for segment in reader.segments()])
        assert turn.done() and text.count("item five") == 200

    asyncio.run(read())
