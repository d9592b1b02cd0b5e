"""`released/` is a data folder as the first release (9fb5a51) wrote it, less its models, which were twins.

So its audio is not speech, but for eSpeak NG's. `heard.json` has the SHA-256 of what that release played.
"""

import asyncio
import hashlib
import json
import shutil
from pathlib import Path

import pytest

from tests.prepared.home import home_in
from wyoming_indic_tts.audio.pcm import silent_pcm
from wyoming_indic_tts.speech import phrases
from wyoming_indic_tts.speech.prepared import Announcement, Prepared
from wyoming_indic_tts.speech.voice_changes import VoiceChanges
from wyoming_indic_tts.voices.library import Adjustment

RELEASED = Path(__file__).with_name("released")
HEARD = json.loads((RELEASED / "heard.json").read_bytes())
ENGINES = ("indic-mio", "omnivoice", "espeak")


@pytest.fixture
def released(tmp_path, no_downloads):
    return Path(shutil.copytree(RELEASED, tmp_path / "data"))


async def states(home):
    return {row.text: row.why or row.state for row in await home.rows()}


async def assert_plays_as_released(home, heard=HEARD):
    rows = {row.text: row for row in await home.rows()}
    for each in heard:
        text, voice, row = each["text"], each["voice"], rows[each["text"]]
        played = await home.say(text, voice), await home.stream(text, voice), await home.listen(row.id)
        assert {hashlib.sha256(pcm).hexdigest() for pcm in played} == {each["sha256"]}, text
        assert (row.voice, row.take) == (voice, each["take"])


@pytest.mark.parametrize(
    "settings", [{}, {"seed": 9, "mio_precision": "int4", "mio_streaming": True, "omnivoice_steps": 8}]
)
async def test_it_opens_whole_and_plays_the_same_audio_without_models(released, settings):
    async with home_in(released, engines=ENGINES, **settings) as home:
        library = home.announcer.catalog.library
        dadi, nani = library.voices()
        assert dadi.recording and dadi.transcript and nani.description and not library.faults()
        assert all(list(voice.derived_dir.iterdir()) for voice in (dadi, nani))
        assert [entry.spoken for entry in home.announcer.pronunciations.entries()] == ["आरव", "Shivawn"]
        await assert_plays_as_released(home)
        # Both "5.0 V" and "2.0 V" are now read without their zero, but a take of the first was chosen.
        assert await states(home) == {each["text"]: "ready" for each in HEARD} | {"2.0 V": "wording"}
        await home.settle()
        assert home.made == ["two volts"]
    async with home_in(released, engines=ENGINES) as home:
        assert set((await states(home)).values()) == {"ready"}
        await assert_plays_as_released(home, [each for each in HEARD if each["text"] != "2.0 V"])
    for old in RELEASED.glob("voices/**/*.*"):
        assert (released / old.relative_to(RELEASED)).read_bytes() == old.read_bytes()
    for old in RELEASED.glob("prepared/*.json"):
        # The first release ignores what is added, so going back to it loses nothing either.
        before, after = (json.loads(path.read_bytes()) for path in (old, released / "prepared" / old.name))
        assert after.pop("reading") and (after == before or before["text"] == "2.0 V")


async def test_its_chosen_take_follows_a_change_of_voice_made_before_any_server_ran(released):
    async with home_in(released, engines=ENGINES) as command:
        await VoiceChanges(command.announcer).change("Dadi", Adjustment(rate=0.8))
    async with home_in(released, engines=ENGINES) as home:
        assert (await states(home))["Aarav आ गया!"] == "voice"
        await assert_plays_as_released(home)


async def test_its_chosen_take_follows_a_change_of_pronunciation(released):
    async with home_in(released, engines=ENGINES) as home:
        await home.settle()
        home.announcer.pronunciations.add("Aarav", "आ-रव", "hi")
        assert (await states(home))["Aarav आ गया!"] == "pronunciation"


async def test_redrawing_a_built_in_voice_renews_only_what_it_says_in_that_language(released):
    async with home_in(released, engines=ENGINES) as home:
        home.announcer.setup.provide = lambda *_: asyncio.sleep(0)
        for text in ("दरवाज़ा खुला है।", "The door is open."):
            await home.prepare(text, "hi-omni-female", takes=1)
        home.announcer.providers["omnivoice"].redraw(home.voice("hi-omni-female").speaker, "hi")
        found = await states(home)
        assert (found["दरवाज़ा खुला है।"], found["The door is open."]) == ("voice", "ready")


async def test_a_record_whose_sentences_are_now_cut_otherwise_keeps_its_order_and_pauses(data):
    text = "Fire! This long sentence was once said in two phrases. Fire!"
    fire, first, second = (bytes([number]) * size for number, size in ((1, 100), (2, 500), (3, 500)))
    Prepared(data / "prepared").save(
        Announcement(text, "en-mio-female", 1), {"a": fire, "b": first, "c": second}
    )
    between, within = silent_pcm(phrases.PAUSE_BETWEEN_SENTENCES), silent_pcm(phrases.PAUSE_WITHIN_SENTENCE)
    async with home_in(data) as home:
        await home.settle()
        played = await home.stream(text)
        assert played.rstrip(b"\0") == fire + between + first + within + second + between + fire
        # Which phrase says which sentence is only a guess, so none is played by itself.
        assert not (await home.segments("Fire!"))[0].audio and not home.made
