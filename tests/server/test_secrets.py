"""Nothing that may be secret reaches the disk, and nothing else pays for that."""

import json
import random

import pytest

from tests.support.scripted import ScriptedServer
from tests.support.server import wait_for
from wyoming_indic_tts.speech.cache import HEADER
from wyoming_indic_tts.text.lexicon.tables import TABLE_LANGUAGES, load_table, read_data
from wyoming_indic_tts.text.reader import read_aloud


def on_disk(server):
    """All of the data folder but the scripted engine's own journal."""
    files = [path for path in server.data_dir.rglob("*") if path.is_file() and path.name != "journal"]
    return b"\n".join(path.read_bytes() for path in files if path.suffix != ".partial")


def flush(server, marker):
    """Phrases are saved in order, so all that came before this one has been saved."""
    server.wait_until_cached(server.say(marker, "en-mio-male"))


def message_with_a_code(language, chance):
    """The message, and those of its sentences that must be kept off the disk."""
    words = load_table(language).below_hundred[21:]
    sentences = [chance.sample(words, 3) for _ in range(chance.randint(1, 3))]
    code = chance.choice(
        [
            f"{chance.randrange(3000, 10**4)}",
            f"{chance.randrange(10**6):06}",
            f"K{chance.randrange(100, 999)}X7",
        ]
    )
    holder = chance.choice(sentences)
    holder.insert(chance.choice([0, len(holder)]), f"({code})")
    secret = [holder]
    if chance.random() < 0.5:
        cue = chance.choice(read_data(language)["password_words"])
        sentences.insert(chance.randint(0, len(sentences)), [cue, *chance.sample(words, 2)])
        secret = sentences
    return code, *(" ".join(f"{' '.join(each)}." for each in part) for part in (sentences, secret))


def say_codes(server, languages, rounds):
    """Returns the words and the sounds that must not be stored."""
    chance, words, sounds = random.Random(21), [], []
    for language in languages * rounds:
        for is_streamed in (False, True):
            code, message, secret = message_with_a_code(language, chance)
            step, voice = chance.randint(1, 9), f"{language}-mio-female"
            chunks = [message[at : at + step] for at in range(0, len(message), step)]
            assert (server.stream(chunks, voice) if is_streamed else server.say(message, voice)).is_audible
            words += [code, *(sentence.text for sentence in read_aloud(secret, language))]
            sounds.append((message if secret == message else secret, voice))
    return words, sounds


def assert_not_stored(server, words, sounds):
    flush(server, "The last word")
    stored, entries = on_disk(server), [path.read_bytes()[HEADER.size :] for path in server.cached()]
    assert [w for w in words if w.encode() in stored or json.dumps(w)[1:-1].encode() in stored] == []
    assert [w for w in words if f" {w}" in server.log] == []
    for text, voice in sounds:
        heard = server.say(text, voice).pcm
        assert not any(entry in heard for entry in entries), text


@pytest.mark.heavy
def test_a_code_anywhere_in_a_message_leaves_neither_words_nor_sound(tmp_path):
    with ScriptedServer(tmp_path, SCRIPTED_ALL_LANGUAGES="1") as server:
        assert_not_stored(server, *say_codes(server, list(TABLE_LANGUAGES), rounds=2))
        assert server.stood_in() == [] and len(server.cached()) > 5  # the sentences beside a bare code


@pytest.mark.heavy
def test_nor_does_one_that_the_standby_said_and_that_is_rendered_later(tmp_path):
    (tmp_path / "models-are-absent").touch()
    limits = {"speech.voice_setup.FIRST_RETRY_SECONDS": 0.1, "speech.voice_setup.LONGEST_RETRY_SECONDS": 1}
    limits |= {"speech.voice_setup.REST_FACTOR": 0, "speech.upkeep.late_phrases.MOST_PHRASES": 500}
    with ScriptedServer(tmp_path, limits=limits, SCRIPTED_ALL_LANGUAGES="1") as server:
        words, sounds = say_codes(server, list(TABLE_LANGUAGES), rounds=1)
        assert server.say("An ordinary message").is_audible
        noted = wait_for(lambda: b"An ordinary message" in (stored := on_disk(server)) and stored)
        assert [w for w in words if w.encode() in noted or json.dumps(w)[1:-1].encode() in noted] == []
        (tmp_path / "models-are-absent").unlink()
        server.wait_for_engine("An ordinary message", "end")
        assert_not_stored(server, words, sounds)


def test_a_cue_at_the_end_of_a_stream_keeps_its_beginning_off_the_disk(server):
    flush(server, "Before the mango")
    before = server.cached()
    with server.client() as client:
        client.send("synthesize-start")
        client.send("synthesize-chunk", text="Mango tree. That ")
        client.listen_for_speech()
        flush(server, "Between the mangoes")
        client.send("synthesize-chunk", text="is the wifi password.")
        client.send("synthesize-stop")
        assert client.listen("synthesize-stopped").error is None
    flush(server, "After the mango")
    assert len(server.cached() - before) == 2


def test_nothing_of_an_aborted_stream_is_written(server):
    flush(server, "Before the guava")
    before = server.cached()
    with server.client() as client:
        client.send("synthesize-start")
        client.send("synthesize-chunk", text="Guava tree. That ")
        client.listen_for_speech()
    server.wait_for_new_log("(Abandoned|Failed on) 17 characters")
    flush(server, "After the guava")
    assert len(server.cached() - before) == 1


def test_a_possible_secret_is_made_once_and_amounts_beside_it_are_saved(server):
    flush(server, "Before the parcel")
    before = server.cached()
    for _ in range(2):
        assert server.say("Parcel 917364 is here. It costs ₹4,250. The tank has 1200 litres.").is_audible
    flush(server, "After the parcel")
    assert sum("nine" in text for text in server.texts()) == 1 and len(server.cached() - before) == 3


def test_a_false_alarm_that_the_standby_said_has_its_own_voice_next_time(server):
    flush(server, "Before the washing")
    before, text = server.cached(), "<urgent>Washing machine at the gate shows code E21"
    by_standby = server.say(text)
    assert server.stood_in(server.log_start) == ["en-mio-female"]
    server.open_gate()
    wait_for(lambda: any("Washing" in each for each in server.texts("end")))
    flush(server, "After the washing")
    start = len(server.log)
    assert server.say(text).pcm != by_standby.pcm and server.stood_in(start) == []
    assert len(server.cached() - before) == 1 and b"Washing" not in on_disk(server)
