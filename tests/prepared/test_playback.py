import asyncio

import pytest

from tests.prepared.home import VOICE, home_in
from tests.voices.recordings import recording
from wyoming_indic_tts.errors import ModelError, RequestError
from wyoming_indic_tts.speech.prepared import playback
from wyoming_indic_tts.voices.library import Adjustment

DINNER, DOOR = "Attention please. Dinner is ready.", "Attention please. Someone is at the door."


def audio_of(segments):
    return [segment.audio for segment in segments if segment.text]


async def test_it_plays_whatever_the_settings_and_is_not_renewed_for_them(data):
    async with home_in(data) as home:
        await home.prepare(DINNER, takes=1)
        await home.prepare("khana taiyar hai", "hi-mio-female")
        heard = [await home.say(DINNER), await home.say("khana taiyar hai", "hi-mio-female")]
    async with home_in(data, seed=7, mio_precision="int4", mio_streaming=True, romanised="off") as home:
        await home.settle()
        assert [await home.say(DINNER), await home.say("khana taiyar hai", "hi-mio-female")] == heard
        assert home.made == [] and await home.states() == [("ready", None)] * 2


@pytest.mark.parametrize(
    ("prepared", "sent", "voice"),
    [
        ("गैस लीक हो रही है!", ["गैस लीक हो रही है।", " गैस  लीक हो रही है ", "गैस लीक हो रही है |"], "hi-mio-male"),
        ("Lights off. Good night", ["Lights off.\nGood night!", "Lights off.Good night."], "en-mio-male"),
        ("Lights off\nGood night", ["Lights off Good night.", "Lights off. Good night"], "en-mio-male"),
        ("Hello there. Go. The bus has come.", ["Hello there.  Go.\nThe bus has come"], "en-omni-male"),
        # The mark is what takes this sentence past the length of one phrase.
        ("Please come down to the kitchen, because your dinner is cold", ["{}!"], "en-mio-male"),
    ],
)
async def test_spacing_and_the_closing_mark_do_not_matter(data, prepared, sent, voice):
    async with home_in(data) as home:
        announcement = await home.prepare(prepared, voice)
        stored = audio_of(await home.segments(prepared, voice))
        assert all(stored) and await home.stream(prepared, voice) == await home.stored(announcement.id)
        for text in sent:
            assert audio_of(await home.segments(text.format(prepared), voice)) == stored


@pytest.mark.parametrize(
    ("prepared", "sent"),
    [
        ("रोको, मत जाने दो।", "रोको मत, जाने दो।"),
        ("Take 10,200 steps", "Take 10, 200 steps"),
        ("The door is open, so close it.", "The door is open."),
        ("The door is open.", "<happy>The door is open."),
        ("The door is open.", 'The <prosody rate="slow">door</prosody> is open.'),
    ],
)
async def test_what_would_sound_different_is_not_taken_for_it(data, prepared, sent):
    async with home_in(data) as home:
        await home.prepare(prepared)
        assert not any(audio_of(await home.segments(sent)))
        assert not any(audio_of(await home.segments(prepared, "en-mio-male")))


async def test_preparing_again_finds_the_chosen_take_but_a_question_is_its_own(data):
    async with home_in(data) as home:
        chosen = await home.prepare("The door is shut.", takes=2)
        assert await home.prepare("The door  is shut") == chosen
        question = await home.prepare("The door is shut?")
        assert len(await home.rows()) == 2
        for text, meant in (("The door is shut!", chosen), ("The door is shut ?", question)):
            assert await home.say(text) == await home.stream(text) == await home.stored(meant.id)


async def test_one_message_that_is_prepared_twice_at_once_is_one_announcement(data):
    async with home_in(data) as home:
        await asyncio.gather(home.prepare("The door is shut."), home.prepare("The door is shut"))
        assert len(await home.rows()) == 1


async def test_each_of_those_that_begin_alike_plays_its_own_take_when_streamed(data):
    async with home_in(data) as home:
        prepared = [
            await home.prepare(DINNER, takes=1),
            await home.prepare(DOOR),
            await home.prepare("Attention please.", takes=2),
            await home.prepare(f"{DINNER} Come now.", takes=3),
        ]
        for each in prepared:
            assert await home.stream(each.text) == await home.say(each.text) == await home.stored(each.id)


async def test_a_stream_is_held_only_while_its_take_is_in_doubt(data, monkeypatch):
    monkeypatch.setattr(playback, "LONGEST_WAIT_SECONDS", 1000)
    async with home_in(data) as home:
        door, dinner = await home.prepare(DOOR), await home.prepare(DINNER)
        ordinary = audio_of(await home.segments(DOOR))[0]
        for text, audio in (("Attention please. Di", ordinary), ("It will rain. Ta", None)):
            assert (await anext(home.open_stream(text)[1])).audio == audio
        await home.retake(dinner.id)
        reader, segments = home.open_stream("<chime/>Attention please. So")
        assert (await anext(segments)).sound == "chime"
        first = asyncio.ensure_future(anext(segments))
        assert not (await asyncio.wait([first], timeout=0.05))[0]
        reader.feed("meone is at the door. And")
        assert (await first).audio == ordinary and door.take == 0
        # A stream that has stalled gets the take that nobody chose, and loses none of its words.
        monkeypatch.setattr(playback, "LONGEST_WAIT_SECONDS", 0.01)
        reader, segments = home.open_stream("Attention please. It")
        assert (await anext(segments)).audio == ordinary
        reader.feed(" will rain")
        reader.finish()
        assert [segment.text async for segment in segments] == ["It will rain"]


async def test_a_prepared_sentence_plays_inside_a_longer_message(data):
    async with home_in(data) as home:
        await home.prepare(DINNER, takes=1)
        first, second = audio_of(await home.segments(DINNER))
        assert audio_of(await home.segments(f"Hello. {DINNER} Come.")) == [None, first, second, None]
        assert audio_of(await home.segments("Hello. Dinner is ready!")) == [None, second]
        with pytest.raises(ModelError, match="Not prepared: Hello"):
            await home.say(f"Hello. {DINNER}")


async def test_delivery_is_kept_and_does_not_hide_the_announcement(data):
    async with home_in(data) as home:
        await home.prepare(DINNER, takes=1)
        stored = audio_of(await home.segments(DINNER))
        message = f'<urgent><chime name="doorbell"/><prosody rate="50%" volume="-6dB">{DINNER}</prosody>'
        chime, *speech = await home.segments(message)
        assert chime.sound == "doorbell" and audio_of(speech) == stored
        assert {(segment.rate, segment.volume) for segment in speech} == {(0.5, -6)}
        mixed = await home.segments('Attention please. <chime/><break time="2s"/>Dinner is ready.')
        assert audio_of(mixed) == stored and mixed[1].sound and mixed[2].pause == 2


async def test_a_preset_shares_its_speakers_announcements_and_a_trial_has_none(data):
    async with home_in(data) as home:
        library = home.announcer.catalog.library
        library.add_preset("Slow", "en", "mio-female", Adjustment(rate=0.5))
        chosen = await home.prepare(DINNER, takes=1)
        again = await home.prepare(DINNER, "en-mio-slow")
        assert (again.id, again.audio, again.voice, again.preset) == (
            chosen.id,
            chosen.audio,
            VOICE,
            "en-mio-slow",
        )
        assert await home.listen(chosen.id) == await home.say(DINNER, "en-mio-slow")
        assert audio_of(await home.segments(DINNER, "en-mio-slow")) == audio_of(await home.segments(DINNER))
        assert len(await home.say(DINNER, "en-mio-slow")) > len(await home.say(DINNER))
        library.add_recorded("Asha", "en", recording(), trial=True)
        with pytest.raises(RequestError, match="on trial"):
            await home.prepare(DINNER, "en-mio-asha~trial")


async def test_listen_has_the_chime_and_the_pace(data):
    message = f'<chime/><prosody rate="50%">{DINNER}</prosody>'
    async with home_in(data, rate=1.25) as home:
        plain = await home.prepare(DINNER, takes=1)
        again = await home.prepare(message)
        assert (again.id, again.audio) == (plain.id, plain.audio)
        assert await home.listen(plain.id) == await home.say(message) != await home.say(DINNER)


async def test_it_plays_inside_a_span_of_its_voice(data):
    async with home_in(data) as home:
        await home.prepare(DINNER, "en-mio-male", takes=1)
        await home.prepare(DINNER)
        male, female = [audio_of(await home.segments(DINNER, voice)) for voice in ("en-mio-male", VOICE)]
        mixed = await home.segments(f'{DINNER} <voice name="en-mio-male">{DINNER}</voice> Come.')
        assert audio_of(mixed) == [*female, *male, None] and male != female


async def test_a_text_with_spans_is_prepared_in_the_voice_of_each(data):
    message = 'Listen. <voice name="mio-male">Take pill {1..2}.</voice>'
    async with home_in(data) as home:
        await home.add(message)
        await home.settle()
        rows = [(row.text, row.voice) for row in await home.rows()]
        assert rows == [("Listen.", VOICE), ("Take pill {1..2}.", "en-mio-male")]
        assert await home.say(message.replace("{1..2}", "2"))


async def test_it_plays_with_its_engine_off_and_with_no_voice_named(data):
    async with home_in(data) as home:
        await home.prepare("खाना तैयार है।", "hi-mio-female", takes=1)
        heard = await home.say("खाना तैयार है।", "hi-mio-female")
    async with home_in(data, engines=("espeak",)) as home:
        await home.settle()
        assert (
            await home.say("खाना तैयार है।", "hi-mio-female") == await home.say("खाना तैयार है।", None) == heard
        )
        assert await home.states() == [("ready", None)] and not await home.prepared.has_trouble()


async def test_a_phrase_is_known_to_be_prepared_wherever_its_sentence_is_cut(data):
    long = "Please come down to the kitchen at once, " * 4 + "because your dinner is cold."
    async with home_in(data) as home:
        late = await home.segments(f"Hello. {long} Dinner is ready. Dinner is.")
        await home.prepare(long)
        await home.prepare(DINNER)
        known = [await home.prepared.has(segment, home.voice()) for segment in late]
        assert len(known) > 4 and known == [False, *[True] * (len(known) - 2), False]
