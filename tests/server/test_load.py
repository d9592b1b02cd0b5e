import itertools
import socket
import time
from contextlib import ExitStack

import numpy as np
import pytest

from tests.support.scripted import ScriptedServer
from tests.support.server import wait_for


def many_clients(stack, server, count):
    return [stack.enter_context(server.client()) for _ in range(count)]


def settle(client):
    """Return once the server has read all that this client sent."""
    client.send("ping", text="there?")
    assert client.listen("pong").events[-1].data == {"text": "there?"}


def test_describe_ping_and_a_cache_hit_do_not_wait_for_a_busy_engine(server):
    known = server.say("Heard before")
    with server.client() as busy:
        busy.ask("Busy gate")
        server.wait_for_engine("Busy gate")
        assert server.describe()["voices"] and busy.describe()["voices"]
        settle(busy)
        assert server.say("Heard before").pcm == known.pcm
        assert "Busy gate" not in server.texts("end")


def test_a_doorbell_waits_for_one_phrase_of_a_briefing(server):
    with server.client() as briefing, server.client() as doorbell:
        briefing.ask("Briefing gate. Second part. Third part.")
        server.wait_for_engine("Briefing gate.")
        doorbell.ask("Doorbell")
        server.wait_for_engine("Doorbell", "awaited")
        server.open_gate()
        assert doorbell.listen().is_audible and briefing.listen().is_audible
    assert server.texts() == ["Briefing gate.", "Doorbell", "Second part.", "Third part."]


def test_the_next_phrase_computes_while_the_last_is_unread(server):
    with server.client() as client:
        client.ask("Now playing. Coming next.")
        server.wait_for_engine("Coming next.", "end")


def test_identical_requests_compute_once_and_survive_the_first_hanging_up(server):
    with ExitStack() as stack:
        first, *others = many_clients(stack, server, 4)
        for client in (first, *others):
            client.ask("Shared gate")
            settle(client)
        server.wait_for_engine("Shared gate")
        wait_for(lambda: server.texts("awaited").count("Shared gate") == 4)
        first.close()
        server.wait_for_new_log("Abandoned")
        server.open_gate()
        heard = [client.listen() for client in others]
    assert all(h.is_audible and h.pcm == heard[0].pcm for h in heard)
    assert server.texts() == ["Shared gate"]


def test_a_hang_up_stops_the_work_and_caches_nothing(server):
    server.wait_until_cached(server.say("Before the hang up"))
    before = server.cached()
    with server.client() as client:
        client.ask("Abandoned gate. Never reached.")
        server.wait_for_engine("Abandoned gate.")
    server.wait_for_engine("Abandoned gate.", "cancelled")
    assert server.wait_until_cached(server.say("After the hang up")).is_audible
    assert len(server.cached() - before) == 1 and "Never reached." not in server.texts()


def test_deaf_unfinished_and_idle_clients_hold_up_nobody(server):
    with ExitStack() as stack:
        many_clients(stack, server, 100)
        for unfinished in many_clients(stack, server, 70):
            unfinished.send("synthesize-start")
            unfinished.send("synthesize-chunk", text="Half a sent")
        sentences = [
            f"Unread {' '.join(letters)} goes on." for letters in itertools.product("bdfghjk", repeat=3)
        ]
        stack.enter_context(server.client()).ask(" ".join(sentences))
        server.wait_for_engine(sentences[5])
        served = many_clients(stack, server, 8)
        for client, name in zip(served, "abcdefgh", strict=True):
            client.ask_in_stream(f"Client {name} speaks. And {name} again.")
        assert all(client.listen("synthesize-stopped").is_audible for client in served)


@pytest.mark.heavy
def test_past_the_limit_of_connections_the_longest_idle_one_goes_and_never_a_busy_one(tmp_path):
    limits = {"server.conversations.MOST_CONNECTIONS": 3}
    with ScriptedServer(tmp_path, limits=limits) as server, ExitStack() as stack:
        busy, polling, forgotten = many_clients(stack, server, 3)
        busy.ask("Crowded gate")
        for client in (busy, forgotten, polling):
            settle(client)
        (newcomer,) = many_clients(stack, server, 1)
        assert "limit of 3 connections" in forgotten.listen().error and forgotten.receive() is None
        for client in (polling, newcomer):
            client.ask("Crowded gate")
            settle(client)
        (refused,) = many_clients(stack, server, 1)
        assert "limit of 3 connections" in refused.listen().error
        server.open_gate()
        assert all(client.listen().is_audible for client in (busy, polling, newcomer))


def test_the_65th_waiting_request_is_refused_at_once_and_the_rest_are_served(server):
    with ExitStack() as stack:
        waiting = many_clients(stack, server, 65)
        for client in waiting:
            client.ask("Crowded gate")
        server.wait_for_new_log("limit of 64")
        server.open_gate()
        heard = [client.listen() for client in waiting]
    assert sum(h.is_audible for h in heard) == 64
    assert ["64" in h.error for h in heard if h.error] == [True]


@pytest.mark.heavy
def test_silence_keeps_a_stream_open_while_the_engine_works(server):
    with server.client(timeout=5) as client:
        client.ask_in_stream("Quick start. Slow gate.")
        heard = client.listen_for_speech()
        server.wait_for_engine("Slow gate.")
        began = time.monotonic()
        while time.monotonic() - began < 5.2:
            client.listen("audio-chunk", heard)
        assert not any(heard.events[-1].payload)
        server.open_gate()
        assert client.listen("synthesize-stopped", heard).is_audible


def test_level_fades_pause_and_tail(server):
    levels = []
    for text, voice in itertools.product(
        ("Level one here", "Level two", "Third level"), ("en-mio-male", "en-espeak")
    ):
        samples = server.say(text, voice).samples
        frames = np.sqrt((samples[: len(samples) // 480 * 480].reshape(-1, 480) ** 2).mean(axis=1))
        levels.append(20 * np.log10(np.sqrt((frames[frames > frames.max() / 10] ** 2).mean())))
        assert samples[0] == 0 and not samples[-7200:].any()
    assert max(levels) - min(levels) < 1.5
    first, both = server.say("Level two."), server.say("Level two. Level two.")
    assert len(both.samples) == 2 * len(first.samples) - 7200 + 6000


@pytest.mark.heavy
def test_a_streamed_phrase_plays_before_it_is_complete_and_is_exact_the_next_time(tmp_path):
    text = "This phrase comes in several chunks, one after another"
    with ScriptedServer(tmp_path, "--mio-streaming", SCRIPTED_REAL_TIME_FACTOR="0.7") as server:
        server.say("A first phrase gives the measure of the engine's speed")
        with server.client() as client:
            client.ask(text)
            heard = client.listen_for_speech()
            assert text not in server.texts("end")
            client.listen(heard=heard)
        assert len(heard.samples) == int(24000 * 0.04 * len(text)) + 7200
        again = server.say(text)
        assert again.pcm != heard.pcm and len(again.pcm) == len(heard.pcm) and server.texts().count(text) == 1


def test_a_hang_up_stops_the_work_behind_many_requests_sent_ahead(server):
    with server.client() as client:
        for _ in range(40):
            client.ask("Piled up gate")
        server.wait_for_engine("Piled up gate")
    server.wait_for_engine("Piled up gate", "cancelled")


def test_a_hang_up_after_the_end_of_the_input_stops_the_work(server):
    with server.client() as client:
        client.ask("Gone later gate")
        client.socket.shutdown(socket.SHUT_WR)
        server.wait_for_engine("Gone later gate")
        assert client.socket.recv(1000).isspace()
    server.wait_for_engine("Gone later gate", "cancelled")


def test_a_damaged_cache_entry_is_a_miss(server):
    before = server.cached()
    heard = server.say("Damaged later")
    server.wait_until_cached(server.say("Spoken once that is stored"))
    for entry in server.cached() - before:
        entry.write_bytes(entry.read_bytes()[:-100])
    assert server.say("Damaged later").pcm == heard.pcm
    assert server.texts().count("Damaged later") == 2


@pytest.mark.heavy
def test_a_full_cache_forgets_what_was_heard_longest_ago(tmp_path):
    texts = [f"Announcement {letter}" for letter in "bcdf"]  # 27 kB each
    with ScriptedServer(tmp_path, "--cache-size", "0.095") as server:
        for index in (0, 1, 2, 0, 3, 0, 2, 1):
            assert server.wait_until_cached(server.say(texts[index])).is_audible
        assert server.texts() == [*texts, texts[1]]
