"""Pace, volume, lead-in and chimes, which are applied after the cache."""

import numpy as np
import pytest

from tests.support.scripted import ScriptedServer, scripted_environment
from tests.support.server import run_command, wait_for
from wyoming_indic_tts.audio.pcm import to_pcm, to_wav
from wyoming_indic_tts.voices.sounds import Sounds

TEXT = "The water tank is nearly full now."
TAIL = 0.3


def level_db(heard):
    return 20 * np.log10(np.sqrt(np.mean(np.trim_zeros(heard.samples) ** 2)))


def sound(server, name):
    return to_pcm(Sounds(server.data_dir / "sounds").samples(name))


@pytest.mark.parametrize("voice", ["en-mio-female", "en-omni-female", "en-espeak"])
def test_one_rendering_serves_every_pace_and_volume(server, voice):
    plain = server.wait_until_cached(server.say(TEXT, voice))
    slow = server.say(f'<prosody rate="70%">{TEXT}</prosody>', voice)
    quiet = server.stream(f'<prosody volume="-12dB">{TEXT}</prosody>', voice)
    assert slow.seconds - TAIL == pytest.approx((plain.seconds - TAIL) / 0.7, rel=0.03)
    assert level_db(quiet) == pytest.approx(level_db(plain) - 12, abs=0.3)
    server.wait_for_new_log(r"(?s)cache hits 1 of 1.*cache hits 1 of 1")


def test_a_chime_plays_while_the_first_phrase_computes(server):
    doorbell = sound(server, "doorbell")
    with server.client() as client:
        client.ask_in_stream('<chime name="doorbell"/>Visitor at the gate')
        heard = client.listen_for_speech()
        while len(heard.pcm) < len(doorbell):
            client.listen("audio-chunk", heard)
        server.wait_for_engine("Visitor at the gate")
        assert heard.pcm.startswith(doorbell) and server.texts("end") == []
        server.open_gate()
        assert any(client.listen("synthesize-stopped").pcm)


def test_sounds_go_where_they_are_written_and_audio_is_the_same_as_chime(server):
    speech = server.say("Come in").pcm
    assert server.say("<chime/>Come in").pcm == sound(server, "chime") + speech
    assert server.say('<audio src="doorbell"/>Come in').pcm == sound(server, "doorbell") + speech
    assert server.say("Come in<chime/>").pcm.endswith(sound(server, "chime") + bytes(14400))


@pytest.mark.parametrize("name", ["gong", "../beside", "../beside.wav", "PATH"])
def test_an_unknown_sound_is_logged_and_opens_no_path(server, name):
    speech = server.say("Still said")
    (server.data_dir / "beside.wav").write_bytes(to_wav(speech.pcm))
    name = name.replace("PATH", str(server.data_dir / "beside.wav"))
    assert server.say(f'<audio src="{name}"/>Still said').pcm == speech.pcm
    server.wait_for_new_log("No sound is called")


@pytest.mark.heavy
def test_a_preset_adds_its_delivery_to_its_speakers_own_audio(tmp_path):
    with ScriptedServer(tmp_path) as server:
        plain = server.wait_until_cached(server.say(TEXT))
        like = ("--like", "mio-female", "--rate", "0.8", "--volume", "-6", "--chime", "bell")
        added = run_command(tmp_path, "voices", "add", "Gentle", *like, env=scripted_environment())
        assert added.returncode == 0, added.stderr
        wait_for(lambda: "en-mio-gentle" in [voice["name"] for voice in server.describe()["voices"]])
        by_tags = f'<prosody volume="-6dB"><chime name="bell"/><prosody rate="0.8">{TEXT}'
        assert server.say(TEXT, "en-mio-gentle").pcm == server.say(by_tags).pcm
        undone = f'<chime name="done"/><prosody rate="1.25" volume="+6dB">{TEXT}'
        assert server.say(undone, "en-mio-gentle").pcm[len(sound(server, "done")) :] == plain.pcm
        assert server.texts() == [TEXT]
        run_command(tmp_path, "voices", "change", "Gentle", "--rate", "0.9", env=scripted_environment())
        server.wait_for_log("the preset .* changed.*tts.clear_cache")


@pytest.mark.heavy
def test_the_servers_and_a_messages_own_combine_and_the_standby_has_them_too(server, tmp_path):
    plain, by_espeak = server.say(TEXT), server.say("Hush now the water tank is nearly full.", "en-espeak")
    with ScriptedServer(tmp_path, "--rate", "0.8", "--volume", "-6", "--lead-in", "0.5") as changed:
        heard = changed.say(f'<prosody rate="125%" volume="+6dB">{TEXT}</prosody>')
        assert heard.pcm == bytes(24000) + plain.pcm
        standby = changed.say("Hush now the water tank is nearly full.")
    assert standby.seconds - 0.5 - TAIL == pytest.approx((by_espeak.seconds - TAIL) / 0.8, rel=0.03)
    assert level_db(standby) == pytest.approx(level_db(by_espeak) - 6, abs=1)


@pytest.mark.heavy
def test_a_phrase_that_plays_faster_than_it_was_paced_for_is_not_streamed(tmp_path):
    with ScriptedServer(tmp_path, "--mio-streaming", SCRIPTED_REAL_TIME_FACTOR="0.6") as server:
        server.say("A first phrase gives the measure of the engine's speed")
        fast = '<prosody rate="300%">This phrase comes in several chunks, one after another</prosody>'
        # The second comes from the cache, and so has no silence in place of a wait.
        assert server.stream(fast).pcm == server.stream(fast).pcm
