"""`released/` and `released-2/` are data folders as 9fb5a51 and cd7cf9f wrote them, less their models.

Their audio is not speech, but for eSpeak NG's. `heard.json` has the SHA-256 of what each release played.
"""

import asyncio
import errno
import hashlib
import json
import shutil
from pathlib import Path

import pytest

from tests.prepared.home import VOICE, home_in
from tests.prepared.kills import at_each_step
from tests.voices.recordings import recording
from wyoming_indic_tts.audio.pcm import silent_pcm, to_wav
from wyoming_indic_tts.migrations import migrate
from wyoming_indic_tts.settings import Settings
from wyoming_indic_tts.speech import phrases
from wyoming_indic_tts.speech.voice_changes import VoiceChanges
from wyoming_indic_tts.voices.library import Adjustment

RELEASED = Path(__file__).with_name("released")
HEARD = json.loads((RELEASED / "heard.json").read_bytes())
SECOND = RELEASED.with_name("released-2")
ENGINES = ("indic-mio", "omnivoice", "espeak")


@pytest.fixture
def released(tmp_path, no_downloads):
    return Path(shutil.copytree(RELEASED, tmp_path / "data"))


def write_first_form(data, text, voice, take, **pcm):
    def digest(content):
        return hashlib.sha256(content).hexdigest()[:16]

    name = digest(json.dumps([voice, text]).encode())
    (data / "prepared/audio").mkdir(parents=True, exist_ok=True)
    for wav in map(to_wav, pcm.values()):
        (data / f"prepared/audio/{name}-{digest(wav)}.wav").write_bytes(wav)
    digests = {key: digest(to_wav(each)) for key, each in pcm.items()}
    record = {"version": 1, "text": text, "voice": voice, "take": take, "phrases": digests}
    (data / f"prepared/{name}.json").write_text(json.dumps(record))
    return name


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
        assert dadi.recording and dadi.transcript and nani.description and not library.contents().damage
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
    assert not list(released.glob("prepared/**/*.json"))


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
    write_first_form(data, text, "en-mio-female", 1, a=fire, b=first, c=second)
    between, within = silent_pcm(phrases.PAUSE_BETWEEN_SENTENCES), silent_pcm(phrases.PAUSE_WITHIN_SENTENCE)
    async with home_in(data) as home:
        await home.settle()
        played = await home.stream(text)
        assert played.rstrip(b"\0") == fire + between + first + within + second + between + fire
        # Which phrase says which sentence is only a guess, so none is played by itself.
        assert not (await home.segments("Fire!"))[0].audio and not home.made


async def test_two_spellings_of_one_message_keep_a_take_each(data):
    heard = {"Dinner is ready.": b"\1\1" * 50, "Dinner is ready!": b"\2\2" * 50}
    for take, (text, pcm) in enumerate(heard.items(), 1):
        write_first_form(data, text, VOICE, take, a=pcm)
    for _ in range(2):
        async with home_in(data) as home:
            assert {text: (await home.say(text)).rstrip(b"\0") for text in heard} == heard
        shutil.rmtree(data / "variants")


async def test_what_the_first_release_left_of_a_deleted_voice_is_made_again_for_its_namesake(data):
    text, voice = "Dinner is ready.", "en-mio-asha"
    name = write_first_form(data, text, voice, 1, a=b"\1\1" * 50)
    async with home_in(data) as home:
        assert await home.states() == [("no-voice", None)]
        heard = await home.listen(name)
        home.announcer.catalog.library.add_recorded("Asha", "en", recording())
        assert await home.states() == [("renewing", "voice")] and await home.say(text, voice) == heard
        await home.settle()
        assert await home.say(text, voice) != heard


async def test_a_bad_sector_under_one_record_costs_only_that_one(data, monkeypatch):
    lost, _ = (write_first_form(data, text, VOICE, 1, a=b"\1\1") for text in ("Go now.", "Come here."))
    read_bytes = Path.read_bytes

    def failing(path):
        if path.stem == lost:
            raise OSError(errno.EIO, "Input/output error")
        return read_bytes(path)

    monkeypatch.setattr(Path, "read_bytes", failing)
    async with home_in(data) as home:
        assert await home.say("Come here.") and [row.id for row in await home.rows("damaged")] == [lost]
        assert (await home.prepare("Go now.")).id == lost and not await home.rows("damaged")


async def assert_second_is_whole(data):
    released = json.loads((SECOND / "heard.json").read_bytes())
    async with home_in(data) as home:
        await home.prepared.step()  # whose first round deletes every file that no message has
        for each in released["heard"]:
            assert (
                hashlib.sha256(await home.say(each["text"], each["voice"])).hexdigest() == each["sha256"]
            ), each
        listing = await home.prepared.as_json()
    # An announcement and a variant with one text had a take each, and now share the one that used to play.
    shared = {
        "Attention please. Room 2 is free.": {"take": 1},
        "Attention please. Room {1..4} is free.": {"chosen": 2},
    }
    for kind, rows in released["listed"].items():
        for row, now in zip(rows, listing[kind], strict=True):
            assert (row | shared.get(row["text"], {})).items() <= now.items()
    assert [path.parent.parent.name for path in data.glob("[pv][ra]*/**/*.json")] == ["damaged"]
    assert len(list(data.glob("prepared/damaged/*/*.wav"))) == 1


async def test_the_second_release_opens_whole_and_needs_nothing_made_again(tmp_path, no_downloads):
    data = Path(shutil.copytree(SECOND, tmp_path / "data"))
    await assert_second_is_whole(data)
    async with home_in(data) as home:
        assert {row.text: row.state for row in await home.rows() if row.state != "ready"} == {
            "The bus is here.": "preparing"
        }
        (damaged,) = await home.rows("damaged")
        await home.prepared.remove(damaged.id)
        assert not list(data.glob("prepared/damaged/*"))


@pytest.mark.parametrize("share", [slice(3, None, 9), pytest.param(slice(None), marks=pytest.mark.heavy)])
async def test_a_kill_at_any_point_of_the_migration_loses_nothing(tmp_path, no_downloads, share):
    data, copies = Path(shutil.copytree(SECOND, tmp_path / "data")), []

    def keep_a_copy():
        copies.append(Path(shutil.copytree(data, tmp_path / str(len(copies)))))

    with at_each_step(keep_a_copy, statements=False):
        await asyncio.to_thread(migrate, Settings(data))
    assert len(copies) > 30
    for copy in copies[share]:
        await assert_second_is_whole(copy)
