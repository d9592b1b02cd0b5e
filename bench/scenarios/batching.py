"""Several phrases at once, against the same build held to one sequence."""

import json
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

from ..errors import BenchError
from ..processes import confined_to, free_port
from ..scenario import Figures, Scenario
from ..sentences import BRIEFING, FOUR_ROOMS, TO_PREPARE, VOICE
from ..testbed import EXACT, INT8, Server, Testbed

_VARIANTS = {"": True, " unbatched": False}


def _compare(testbed: Testbed, scenario: Scenario, name: str, case: Callable[[Server, int], Figures]) -> None:
    for suffix, batched in _VARIANTS.items():
        with scenario.starting(name + suffix):
            server = scenario.enter_context(testbed.mio_server(*INT8, EXACT, batched=batched))
            scenario.cases[name + suffix] = partial(case, server)


def rooms(testbed: Testbed, scenario: Scenario) -> None:
    def ask_together(server: Server, _: int) -> Figures:
        with ThreadPoolExecutor(len(FOUR_ROOMS)) as clients:
            replies = list(clients.map(lambda text: server.say(text, VOICE), FOUR_ROOMS))
        return {figure: max(each[figure] for each in replies) for figure in ("first_speech", "peak_mb")}

    _compare(testbed, scenario, "four rooms", ask_together)
    scenario.run(testbed.rounds)


def briefing(testbed: Testbed, scenario: Scenario) -> None:
    with confined_to(1):
        one_core = replace(testbed, threads=1)
        _compare(one_core, scenario, "one-core briefing", lambda server, _: server.say(BRIEFING, VOICE))
    scenario.run(testbed.long_rounds)


def prepare(testbed: Testbed, scenario: Scenario) -> None:
    """Through the page of a server that has warmed up, so that loading the model is not part of the time."""

    def post(page: str, text: str) -> None:
        body = json.dumps({"text": text, "voice": VOICE}).encode()
        try:
            build_opener(ProxyHandler({})).open(f"{page}/api/announcements/prepare", body).close()
        except HTTPError as error:
            raise BenchError(f"The server did not prepare {text!r}: {error.read()!r}") from error

    def render(batched: bool, _: int) -> Figures:
        # A server of its own, since what is prepared stays so.
        page = f"http://127.0.0.1:{free_port()}"
        with testbed.mio_server(*INT8, EXACT, "--web-uri", page, batched=batched) as server:
            began = time.perf_counter()
            with ThreadPoolExecutor(len(TO_PREPARE)) as clients:
                list(clients.map(partial(post, page), TO_PREPARE))
            return {"seconds": time.perf_counter() - began, "peak_mb": server.process.peak_megabytes()}

    for suffix, batched in _VARIANTS.items():
        with scenario.starting(f"prepare{suffix}"):
            testbed.require("indic-mio")
            scenario.cases[f"prepare{suffix}"] = partial(render, batched)
    scenario.run(testbed.long_rounds)
