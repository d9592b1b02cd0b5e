"""Indic-Mio in int8, against the same build held to one sequence and against another checkout."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

from ..processes import confined_to, output_of
from ..scenario import Case, Figures, Scenario
from ..sentences import BRIEFING, REPLIES, ROOMS, TO_PREPARE, VOICE
from ..testbed import EXACT, INT8, Server, Testbed


def _add(
    testbed: Testbed,
    scenario: Scenario,
    name: str,
    case: Callable[[Testbed, bool], Case],
    is_batch: bool = True,
) -> None:
    """`case` takes whose server to use, and whether it may batch."""
    with scenario.starting(name):
        scenario.cases[name] = case(testbed, True)
    if is_batch:
        with scenario.starting(f"{name}, unbatched"):
            scenario.cases[f"{name}, unbatched"] = case(testbed, False)
    with scenario.starting(f"{name}, baseline"):
        scenario.cases[f"{name}, baseline"] = case(testbed.of_baseline(), True)


def reply(testbed: Testbed, scenario: Scenario) -> None:
    def start(choice: str, whose: Testbed, _: bool) -> Case:
        server = scenario.enter_context(whose.mio_server(*INT8, choice))
        return lambda number: server.say(REPLIES[number % len(REPLIES)], VOICE)

    for name, choice in (("reply exact", EXACT), ("reply streamed", "--mio-streaming")):
        _add(testbed, scenario, name, partial(start, choice), is_batch=False)
    scenario.run(testbed.rounds)


def rooms(testbed: Testbed, scenario: Scenario) -> None:
    def ask_together(server: Server, _: int) -> Figures:
        with ThreadPoolExecutor(len(ROOMS)) as clients:
            replies = list(clients.map(lambda text: server.say(text, VOICE), ROOMS))
        return {figure: max(each[figure] for each in replies) for figure in ("first_speech", "peak_mb")}

    def start(whose: Testbed, batched: bool) -> Case:
        return partial(ask_together, scenario.enter_context(whose.mio_server(*INT8, EXACT, batched=batched)))

    _add(testbed, scenario, "eight rooms", start)
    scenario.run(testbed.rounds)


def briefing(testbed: Testbed, scenario: Scenario) -> None:
    def start(whose: Testbed, _: bool) -> Case:
        server = scenario.enter_context(whose.mio_server(*INT8, EXACT))
        return lambda _: server.say(BRIEFING, VOICE)

    with confined_to(1):
        _add(replace(testbed, threads=1), scenario, "one-core briefing", start, is_batch=False)
    scenario.run(testbed.long_rounds)


def prepare(testbed: Testbed, scenario: Scenario) -> None:
    """The command's time for a list, less its time for the list's first word alone, which is mostly loading."""

    def seconds_for(texts: Sequence[str], whose: Testbed, batched: bool) -> float:
        with whose.scratch_data() as folder:
            (folder / "list.txt").write_text("\n".join(texts))
            options = [*whose.options(folder, "indic-mio"), *INT8, EXACT, "--voice", VOICE]
            began = time.perf_counter()
            output_of([*whose.program, "prepare", folder / "list.txt", *options], whose.environment(batched))
            return time.perf_counter() - began

    def render(whose: Testbed, batched: bool, _: int) -> Figures:
        loading = seconds_for(TO_PREPARE[0].split()[:1], whose, batched)
        return {"seconds": seconds_for(TO_PREPARE, whose, batched) - loading, "start_seconds": loading}

    def start(whose: Testbed, batched: bool) -> Case:
        whose.build_mio(*INT8, EXACT)
        return partial(render, whose, batched)

    _add(testbed, scenario, "prepare", start)
    scenario.run(testbed.long_rounds)
