"""What the server's own work costs a busy program beside it, and a live message that comes meanwhile."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from ..errors import BenchError
from ..processes import Process, confined_to, running
from ..scenario import Figures, Scenario
from ..sentences import REPLIES, TO_PREPARE, VOICE
from ..testbed import EXACT, INT8, Server, Testbed

NEIGHBOUR_SECONDS = 20
LATE_SENTENCES = 12
# It has the worker's priority, as a program in another container has whatever the niceness.
NEIGHBOUR = f"""
import json, sys, time
for _ in sys.stdin:
    began, loops = time.perf_counter(), 0
    while time.perf_counter() - began < {NEIGHBOUR_SECONDS}:
        loops += 1
        sum(range(10_000))
    print(json.dumps({{"loops_a_second": loops / (time.perf_counter() - began)}}), flush=True)
"""


def _cores_used(server: Server, seconds: float) -> float:
    before = server.process.cpu_seconds()
    time.sleep(seconds)
    return (server.process.cpu_seconds() - before) / seconds


def idle(testbed: Testbed, scenario: Scenario) -> None:
    """The idle work is the rendering of an urgent message, which the standby had to say."""
    numbers = count()
    server: Server
    busy: Process

    @contextmanager
    def idle_work(server: Server) -> Iterator[None]:
        number = next(numbers)
        server.say("<urgent>" + " ".join(f"{number} {text}" for text in TO_PREPARE[:LATE_SENTENCES]), VOICE)
        if not any(_cores_used(server, 1) > 0.5 for _ in range(30)):
            raise BenchError("No idle work began. Is another program using these cores?")
        yield
        if _cores_used(server, 2) < 0.15:
            raise BenchError("The idle work ended before the measurement did. Raise LATE_SENTENCES.")
        server.process.wait_until_idle()

    def neighbour(server: Server) -> Figures:
        before = server.process.cpu_seconds()
        speed = busy.ask()
        return speed | {"server_cores": (server.process.cpu_seconds() - before) / NEIGHBOUR_SECONDS}

    def reply(server: Server, number: int) -> Figures:
        # With a new number, since the cache is on.
        return server.say(f"{next(numbers)} {REPLIES[number % len(REPLIES)]}", VOICE)

    def neighbour_beside_idle_work(_: int) -> Figures:
        with idle_work(server):
            return neighbour(server)

    def reply_during_idle_work(number: int) -> Figures:
        with idle_work(server):
            return reply(server, number)

    cases = {
        "neighbour alone": lambda _: neighbour(server),
        "neighbour beside idle work": neighbour_beside_idle_work,
        "reply on a quiet server": lambda number: reply(server, number),
        "reply during idle work": reply_during_idle_work,
    }
    options = ("--standby", "espeak", "--max-wait", "off", "--cache-size", "500")
    with scenario.starting(*cases), confined_to(testbed.threads):
        server = scenario.enter_context(testbed.mio_server(*INT8, EXACT, *options))
        busy = scenario.enter_context(running([sys.executable, "-c", NEIGHBOUR]))
        scenario.cases |= cases
    scenario.run(testbed.long_rounds)
