"""Wrong ids, <voice> spans, and voices whose engine is off."""

import json

import pytest

from tests.support.scripted import ScriptedServer, scripted_environment
from tests.support.server import run_command

TAIL, PAUSE = 14400, 12000


def speakers(server):
    return [(entry["speaker"], entry["language"]) for entry in server.journal()]


@pytest.mark.parametrize(
    "voice",
    [
        "nobody",
        "../../voice",
        "hi-mio-femal",
        "de_DE-thorsten-medium",
        "KatjaNeural",
        {"language": "de_DE"},
        {"name": "en-mio-female", "speaker": "p239"},
    ],
    ids=str,
)
def test_no_id_loses_a_message(server, voice):
    text = "दरवाज़ा 2 खुला है।"
    # This comes first, since a stream would fill the wait for a cold engine with silence.
    by_default = server.say(text, "hi-mio-female").pcm
    assert server.stream(text, voice).pcm == by_default
    assert server.stood_in(server.log_start) == []


def test_the_log_says_which_id_was_meant_and_an_id_cannot_write_a_line_of_it(server):
    assert server.say("Still said", "hi-mio-male-hapy").is_audible
    server.wait_for_new_log("Another voice speaks for 'hi-mio-male-hapy': .*hi-mio-male-happy")
    assert server.say("Still said", "en-mio-x\nERROR made up").is_audible
    assert "\nERROR made up" not in server.log


@pytest.mark.heavy
def test_with_no_voice_the_words_tell_apart_the_languages_of_one_script(tmp_path):
    marathi, hindi = "पाण्याची टाकी 75% भरली आहे.", "पानी की टंकी 75% भर गई है।"
    with ScriptedServer(tmp_path, SCRIPTED_ALL_LANGUAGES="1") as server:
        in_marathi = server.say(marathi, "mr-mio-female").pcm
        assert server.say(marathi).pcm == server.say(marathi, "en_US-amy-low").pcm == in_marathi
        assert server.stream(["<chime/>", marathi]).pcm.endswith(in_marathi)
        assert server.say(marathi, "hi-mio-female").pcm != in_marathi
        assert server.say(hindi).pcm == server.say(hindi, "hi-mio-female").pcm


def test_a_span_has_its_own_voice_and_shares_that_voices_cache(server):
    parts = [("Before the span.", None), ("Inside the span.", "en-omni-male"), ("After the span.", None)]
    alone = [server.say(*part).pcm for part in parts]
    for name in ("en-omni-male", "omni-male"):
        heard = server.say(f'Before the span. <voice name="{name}">Inside the span.</voice> After the span.')
        assert heard.pcm == bytes(PAUSE).join(pcm[:-TAIL] for pcm in alone) + bytes(TAIL)
    assert len(server.texts()) == 3


def test_a_bare_name_takes_the_language_of_the_text_and_a_wrong_one_loses_nothing(server):
    server.stream('<voice name="male">दवा लीजिए।</voice> <voice name="nobody">Still to be said.</voice>')
    assert speakers(server) == [("mio-male", "hi"), ("mio-female", "en")]
    server.wait_for_new_log("Another voice speaks for 'nobody'")


def test_the_standby_takes_only_the_part_of_the_voice_that_fails(server):
    heard = server.say('<voice name="mio-male">Now hush. And so on.</voice> My own part.')
    assert heard.pcm.startswith(server.say("Now hush. And so on.", "en-espeak").pcm[:-TAIL])
    assert heard.pcm.endswith(server.say("My own part.").pcm)
    assert server.stood_in(server.log_start) == ["en-mio-male"]


@pytest.mark.heavy
def test_stored_audio_plays_with_its_engine_off_and_the_default_speaker_says_the_rest(tmp_path):
    dinner, voice, env = "Dinner is ready.", "en-mio-male", scripted_environment()
    (tmp_path / "list.txt").write_text(dinner)
    prepared = run_command(tmp_path, "prepare", tmp_path / "list.txt", "--voice", voice, env=env)
    assert prepared.returncode == 0, prepared.stderr
    with ScriptedServer(tmp_path) as server:
        stored, cached = server.say(dinner, voice).pcm, server.say("Wash your hands.", voice)
        server.wait_until_cached(cached)
    options = ("--engine", "espeak", "--voice", "en-espeak", "--web-uri", "http://127.0.0.1:0")
    with ScriptedServer(tmp_path, *options, "--standby", "off") as server:
        assert (
            server.say(dinner, voice).pcm == server.say(f'<voice name="male">{dinner}</voice>').pcm == stored
        )
        assert server.say("Wash your hands.", voice).pcm == cached.pcm
        assert server.call_page("api/speech", text=dinner, voice=voice)[44:] == stored
        assert json.loads(server.call_page("api/status"))["unknown_voices"] == []
        mixed = server.say(f"{dinner} Come now.", voice).pcm
        assert mixed == stored[:-TAIL] + bytes(PAUSE) + server.say("Come now.").pcm
        assert [each["id"] for each in json.loads(server.call_page("api/status"))["unknown_voices"]] == [
            voice
        ]
        assert not server.workers("indic-mio")
    say = ("say", "--engine", "espeak", "--voice", voice, "-o", tmp_path / "out.wav")
    assert run_command(tmp_path, *say, dinner, env=env).returncode == 0
    assert "--engine indic-mio" in run_command(tmp_path, *say, "Never stored", env=env).stderr
    assert (tmp_path / "out.wav").read_bytes()[44:] == stored
