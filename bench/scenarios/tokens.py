"""The language model's prompts and steps alone, against llama.cpp and the memory's bandwidth."""

import sys
from functools import partial
from pathlib import Path

from wyoming_indic_tts.engines.indic_mio import sources
from wyoming_indic_tts.engines.indic_mio.prompt import Prompter
from wyoming_indic_tts.models.machine import engine_environment

from ..bandwidth import gigabytes_a_second
from ..processes import Process, output_of, running
from ..scenario import Figures, Scenario
from ..sentences import short_sentence
from ..testbed import EXACT, ROOT, TOOLS, Testbed, peer

STEPS = 75
BATCH = 4


def tokens(testbed: Testbed, scenario: Scenario) -> None:
    prompts: list[tuple[int, ...]] = []

    def generate(process: Process, sequences: int, number: int, steps: int = STEPS) -> Figures:
        chosen = [prompts[(number + place) % len(prompts)] for place in range(sequences)]
        return process.ask({"prompts": chosen, "steps": steps}) | {"peak_mb": process.peak_megabytes()}

    def start(name: str, with_batch: bool, *command: str | Path) -> None:
        # As a worker has it. llama.cpp gets it too, since its users could.
        environment = engine_environment(testbed.threads)
        process = scenario.enter_context(running([*command, "--threads", str(testbed.threads)], environment))
        process.read_line()
        for case, sequences in [(name, 1), (f"{name}, four sequences", BATCH)][: 1 + with_batch]:
            generate(process, sequences, 0, steps=5)
            scenario.cases[case] = partial(generate, process, sequences)

    for precision, gguf in (("int8", "Q8_0"), ("int4", "Q4_0")):
        names, with_batch = [f"{precision} token", f"llama.cpp {gguf}"], precision == "int8"
        with scenario.starting(*names, *(f"{name}, four sequences" for name in names if with_batch)):
            testbed.build_mio("--mio-precision", precision, EXACT)
            prompts[:] = prompts or _prompts(testbed)
            start(names[0], with_batch, sys.executable, "-m", "bench.own_tokens", testbed.data_dir, precision)
            llama = [peer("llama") / "bin/python", ROOT / "bench/llama_peer.py", TOOLS / "llama/models"]
            output_of(llama)
            start(names[1], with_batch, *llama, gguf)
    scenario.cases["memory"] = lambda _: {"gb_per_second": gigabytes_a_second(testbed.threads)}
    scenario.run(testbed.rounds)


def _prompts(testbed: Testbed) -> list[tuple[int, ...]]:
    prompter = Prompter(sources.TOKENIZERS["onnx"].path(testbed.models_dir))
    sentences = map(short_sentence, range(BATCH + 1))
    return [prompter.prompts(each.text, each.language, None, 256, None)[0].ids for each in sentences]
