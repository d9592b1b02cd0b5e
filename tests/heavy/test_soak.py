import json
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from tests.support.server import Server, wait_for

ROUNDS, REQUESTS_A_ROUND, CLIENTS = 10, 200, 6
VOICES = ["hi-mio-female"] * 4 + ["ta-mio-male-happy", "hi-espeak", "hi-omni-female"]
TEXTS = ["बत्ती {} चालू है।", "Timer {} is done. Okay", "**{}%** ☀️", "..."]
KINDS = {"whole": 30, "stream": 34, "urgent": 8, "page": 8, "hang up": 12, "unknown voice": 5, "describe": 3}


def one_request(server, seed):
    chance = random.Random(seed)
    text, voice = chance.choice(TEXTS).format(chance.randrange(150)), chance.choice(VOICES)
    (kind,) = chance.choices(list(KINDS), KINDS.values())
    if kind == "page":
        return kind, len(server.call_page("api/speech", text=f"{text} नमस्ते", voice=voice)) > 20_000
    if kind == "urgent":
        text = f"<urgent>{text}"
    if kind == "unknown voice":
        voice = "nobody"
    with server.client() as client:
        if kind == "describe":
            return kind, bool(client.describe()["voices"])
        if kind == "hang up":
            client.ask_in_stream(text * 3, voice)
            time.sleep(chance.random() / 50)
            return kind, True
        heard = client.say(text, voice) if kind == "whole" else client.stream(text, voice)
        return kind, heard.error or heard.is_audible == ("..." not in text)


def is_all_prepared(server):
    time.sleep(0.5)
    templates = json.loads(server.call_page("api/announcements"))["templates"]
    return all(each["done"] == each["total"] == 20 for each in templates)


def footprint(server):
    process = psutil.Process(server.process.pid)
    for voice in dict.fromkeys(VOICES):
        server.wait_until_ready(voice, text=f"तैयार {time.monotonic_ns()}")
    wait_for(lambda: len(process.net_connections("tcp")) == 2 and len(server.workers()) == 3)
    memory = sum(member.memory_info().rss for member in (process, *server.workers()))
    return process.memory_info().rss, memory, process.num_threads(), process.num_fds()


@pytest.mark.long
def test_every_request_ends_and_nothing_grows(twins_dir):
    outcomes, footprints = Counter(), []
    options = (
        "--cache-size",
        "5",
        "--omnivoice-steps",
        "4",
        "--threads",
        "1",
        "--web-uri",
        "http://127.0.0.1:0",
    )
    with Server(twins_dir, *options) as server, ThreadPoolExecutor(CLIENTS) as clients:
        footprint(server)
        for turn in range(ROUNDS):
            seeds = range(turn * REQUESTS_A_ROUND, (turn + 1) * REQUESTS_A_ROUND)
            # Its variants are the idle work, beside the urgent, live and page's work of the requests.
            template = f"कमरा {{{turn * 20}..{turn * 20 + 19}}} खाली है।"
            server.call_page("api/announcements/prepare", text=template, voice="hi-mio-female")
            results = [clients.submit(one_request, server, seed) for seed in seeds]
            results[REQUESTS_A_ROUND // 2].result()
            # The later rounds spare Indic-Mio's worker, so that a leak in it would show.
            victim = ("indic-mio", "omnivoice", "espeak")[turn % 3 if turn < 4 else 1 + turn % 2]
            for worker in server.workers(victim):
                with suppress(psutil.Error):
                    worker.kill()
            outcomes.update(result.result() for result in results)
            if turn in (4, ROUNDS - 1):
                wait_for(lambda: is_all_prepared(server))
                footprints.append(footprint(server))
        # Otherwise every request would pass on a server whose voices never spoke.
        assert len(server.stood_in()) < ROUNDS * REQUESTS_A_ROUND / 4
        assert "Traceback" not in server.log and "was killed" in server.log
    assert sum(outcomes.values()) == 2000 and {ended for _, ended in outcomes} == {True}, outcomes
    (own, total, threads, files), (own_after, total_after, threads_after, files_after) = footprints
    print(footprints)
    assert own_after < own + 10e6 and total_after < total * 1.1
    assert threads_after <= threads + 2 and files_after <= files + 2
    assert sum(path.stat().st_size for path in (twins_dir / "cache").iterdir()) <= 5e6
