"""One sentence at a time through Indic-Mio's back ends and precisions."""

import json
from functools import partial
from pathlib import Path

from ..processes import busy_core, number_in, output_of
from ..scenario import Figures, Scenario
from ..sentences import LONG, VOICE, short_sentence
from ..testbed import EXACT, INT8, Server, Testbed, peer


def _say(server: Server, number: int) -> Figures:
    sentence = short_sentence(number)
    return server.say(sentence.text, sentence.voice)


def _say_on_a_busy_machine(server: Server, number: int) -> Figures:
    with busy_core():
        return _say(server, number)


def _say_through_wyoming_bench(program: Path, server: Server, number: int) -> Figures:
    sentence = short_sentence(number)
    options = ["--mode", "non_streaming", "--no-unique", "--rounds", "1", "--warmup", "0"]
    request = ["--config", json.dumps({"voice": sentence.voice}), "--texts", sentence.text]
    report = output_of([program, "tts", f"127.0.0.1:{server.port}", *options, *request])
    return {"seconds": number_in(report, r"Total \(ms\)\s+([\d.]+)") / 1000}


def speech(testbed: Testbed, scenario: Scenario) -> None:
    for name, choices in {
        "litert": ["--mio-backend", "litert"],
        "int4": ["--mio-precision", "int4", EXACT],
        "int4 streaming": ["--mio-precision", "int4", "--mio-streaming"],
    }.items():
        with scenario.starting(name):
            scenario.cases[name] = partial(_say, scenario.enter_context(testbed.mio_server(*choices)))
    with scenario.starting("int8", "int8 busy", "int8 by wyoming-bench"):
        int8 = scenario.enter_context(testbed.mio_server(*INT8, EXACT))
        scenario.cases["int8"] = partial(_say, int8)
        scenario.cases["int8 busy"] = partial(_say_on_a_busy_machine, int8)
        program = peer("wyoming-bench") / "bin/wyoming-bench"
        scenario.cases["int8 by wyoming-bench"] = partial(_say_through_wyoming_bench, program, int8)
    scenario.run(testbed.rounds)
    # Last, because a peak of memory stays on record.
    if "int8" in scenario.cases:
        scenario.cases = {"int8 long sentence": lambda _: int8.say(LONG, VOICE)}
        scenario.run(1)
