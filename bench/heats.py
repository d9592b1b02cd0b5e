"""The heats. Each admits its contenders and runs them."""

import json
import re
import shutil
import sys
from functools import partial
from pathlib import Path

import numpy as np

from wyoming_indic_tts.audio.pcm import SAMPLE_RATE, to_pcm, to_wav
from wyoming_indic_tts.engines import provider_for
from wyoming_indic_tts.engines.indic_mio import sources
from wyoming_indic_tts.engines.indic_mio.prompt import Prompter
from wyoming_indic_tts.engines.omnivoice import sources as omni_sources
from wyoming_indic_tts.engines.omnivoice.duration import estimate_frames
from wyoming_indic_tts.engines.omnivoice.reference import Reference, stored_reference
from wyoming_indic_tts.engines.omnivoice.voices import reference_path
from wyoming_indic_tts.models.machine import engine_environment
from wyoming_indic_tts.settings import Settings
from wyoming_indic_tts.text.phrases import close_phrase
from wyoming_indic_tts.voices.catalog import Catalog

from .arena import PROGRAM, ROOT, SHARED, TOOLS, Arena, Server, peer
from .bandwidth import gigabytes_a_second
from .errors import BenchError, Missing
from .heat import Figures, Heat
from .processes import Process, busy_core, free_port, output_of, running
from .sentences import LONG, OWN, Sentence, announcements, three_seconds_each

ANNOUNCEMENTS = announcements(SHARED / "data/announcements.tsv")
SENTENCES = three_seconds_each(ANNOUNCEMENTS)
TOKENS = 75
PROBE = SHARED / "tools/lm_speed_probe.py"

FRAMES_A_SECOND = 25
REPLY_SECONDS, REFERENCE_SECONDS = 2, 3
TRANSCRIPT = "आज मौसम बहुत अच्छा है, और घर में सब ठीक हैं।"
STEPS = "16"
MOST_OMNIVOICE_ROUNDS = 3  # each takes over a minute

ENGLISH = "Turned on the kitchen lights."
PIPER_VOICE = "en_US-ljspeech-medium"
QUICK_ROUNDS_FOR_EACH = 4


def _sentence(number: int) -> Sentence:
    return SENTENCES[number % len(SENTENCES)]


def _voice(number: int) -> str:
    return f"{_sentence(number).language}-mio-female"


def _say(server: Server, number: int) -> Figures:
    return server.say(_sentence(number).text, _voice(number))


def _say_on_a_busy_machine(server: Server, number: int) -> Figures:
    with busy_core():
        return _say(server, number)


def _say_through_wyoming_bench(program: Path, server: Server, number: int) -> Figures:
    options = ["--mode", "non_streaming", "--no-unique", "--rounds", "1", "--warmup", "0"]
    request = ["--config", json.dumps({"voice": _voice(number)}), "--texts", _sentence(number).text]
    report = output_of([program, "tts", f"127.0.0.1:{server.port}", *options, *request])
    return {"seconds": _number_in(report, r"Total \(ms\)\s+([\d.]+)") / 1000}


def _number_in(report: str, pattern: str) -> float:
    if not (found := re.search(pattern, report)):
        raise BenchError(f"Nothing matches {pattern!r} in:\n{report}")
    return float(found[1])


def speech(arena: Arena, heat: Heat) -> None:
    for name, choices in {
        "litert": ["--mio-backend", "litert"],
        "int4": ["--mio-precision", "int4"],
        "int4 streaming": ["--mio-precision", "int4", "--mio-streaming"],
    }.items():
        with heat.admitting(name):
            heat.turns[name] = partial(_say, heat.enter_context(arena.mio_server(*choices)))
    with heat.admitting("int8", "int8 busy", "int8 by wyoming-bench"):
        int8 = heat.enter_context(arena.mio_server("--mio-precision", "int8"))
        heat.turns["int8"] = partial(_say, int8)
        heat.turns["int8 busy"] = partial(_say_on_a_busy_machine, int8)
        program = peer("wyoming-bench") / "bin/wyoming-bench"
        heat.turns["int8 by wyoming-bench"] = partial(_say_through_wyoming_bench, program, int8)
    heat.run(arena.rounds)
    # Last, because the memory that a long phrase takes is kept.
    if "int8" in heat.turns:
        heat.turns = {"int8 long phrase": lambda _: int8.say(LONG, "hi-mio-female")}
        heat.run(1)


def tokens(arena: Arena, heat: Heat) -> None:
    def turn(process: Process, number: int) -> Figures:
        prompter = Prompter(sources.TOKENIZERS["onnx"].path(arena.models_dir))
        sentence = _sentence(number)
        prompt = prompter.prompts(sentence.text, sentence.language, None, 256, None)[0]
        return process.ask({"prompt": prompt.ids, "tokens": TOKENS}) | {"peak_mb": process.peak_megabytes()}

    def admit(name: str, *command: str | Path) -> None:
        # As a worker has it. llama.cpp gets it too, since its users could.
        environment = engine_environment(arena.threads)
        process = heat.enter_context(running([*command, "--threads", str(arena.threads)], environment))
        process.read_line()
        turn(process, 0)
        heat.turns[name] = partial(turn, process)

    for precision, gguf in (("int8", "Q8_0"), ("int4", "Q4_0")):
        with heat.admitting(f"{precision} token", f"llama.cpp {gguf}"):
            arena.build_mio("--mio-precision", precision)
            admit(f"{precision} token", sys.executable, "-m", "bench.own_tokens", arena.data_dir, precision)
            llama = [peer("llama") / "bin/python", ROOT / "bench/llama_peer.py", TOOLS / "llama/models"]
            output_of(llama)
            admit(f"llama.cpp {gguf}", *llama, gguf)
    with heat.admitting("probe"):
        if not PROBE.exists() or arena.threads != 2:
            raise Missing(f"it needs {PROBE} and two threads")
        command = [sys.executable, str(PROBE), "decode", "q8b32"]
        heat.turns["probe"] = lambda _: {"token_ms": _number_in(output_of(command), r"([\d.]+) ms/token")}
    heat.turns["memory"] = lambda _: {"gb_per_second": gigabytes_a_second(arena.threads)}
    heat.run(arena.rounds)


def _clone(arena: Arena, folder: Path) -> tuple[str, Reference]:
    """Add a household voice. What it sounds like has no bearing on speed, so it is a hum in syllables."""
    # The library adds a quarter of a second of silence.
    time = np.arange(int((REFERENCE_SECONDS - 0.25) * SAMPLE_RATE), dtype=np.float32) / SAMPLE_RATE
    tone = sum(np.sin(2 * np.pi * 160 * harmonic * time) / harmonic for harmonic in range(1, 12))
    (folder / "hum.wav").write_bytes(to_wav(to_pcm(0.2 * tone * np.sin(4 * np.pi * time) ** 2)))
    source = ["--language", "hi", "--audio", str(folder / "hum.wav"), "--transcript", TRANSCRIPT]
    said = output_of([*PROGRAM, "voices", "add", "bench", *source, *arena.options(folder, "omnivoice")])
    settings = Settings(folder, engines=("omnivoice",))
    voice = Catalog(settings, {"omnivoice": provider_for("omnivoice", settings)}).find("hi-omni-bench")
    if (reference := stored_reference(reference_path(settings, voice.speaker, "hi"))) is None:
        raise BenchError(f"OmniVoice did not clone the voice: {said}")
    return voice.id, reference


def omnivoice(arena: Arena, heat: Heat) -> None:
    with heat.admitting("omnivoice", "omnivoice package"):
        arena.require("omnivoice")
        folder = heat.enter_context(arena.scratch_data())
        voice, reference = _clone(arena, folder)
        texts = [close_phrase(s.text, "hi") for s in ANNOUNCEMENTS if s.language == "hi"]
        text = min(texts, key=lambda t: abs(estimate_frames(t, reference) - REPLY_SECONDS * FRAMES_A_SECOND))
        ours = heat.enter_context(
            arena.server(folder, "omnivoice", "--voice", voice, "--omnivoice-steps", STEPS)
        )
        heat.turns["omnivoice"] = lambda _: ours.say(text, voice)

        # The package is given exactly the lengths that we have.
        options = {
            "tokenizer": omni_sources.TOKENIZER.path(arena.models_dir),
            "text": text,
            "transcript": reference.transcript,
            "threads": arena.threads,
            "steps": STEPS,
            "seconds": estimate_frames(text, reference) / FRAMES_A_SECOND,
            "reference-seconds": reference.codes.shape[1] / FRAMES_A_SECOND,
        }
        script = [peer("reference") / "bin/python", ROOT / "bench/upstream_omnivoice.py"]
        package = heat.enter_context(running([*script, *(f"--{k}={v}" for k, v in options.items())]))
        package.read_line()
        heat.turns["omnivoice package"] = lambda _: package.ask() | {"peak_mb": package.peak_megabytes()}
    heat.run(min(arena.rounds, MOST_OMNIVOICE_ROUNDS))


def cache(arena: Arena, heat: Heat) -> None:
    def admit(name: str, server: Server, voice: str) -> None:
        server.say(ENGLISH, voice)
        server.process.wait_until_idle()
        heat.turns[name] = lambda _: server.say(ENGLISH, voice)

    with heat.admitting("cache hit"):
        admit("cache hit", heat.enter_context(arena.mio_server("--cache-size", "500")), "en-mio-female")
    with heat.admitting("wyoming-piper"):
        piper, port = peer("wyoming-piper"), free_port()
        options = ["--voice", PIPER_VOICE, "--data-dir", str(piper / "voices"), "--local-files-only"]
        command = [str(piper / "bin/python"), "-m", "wyoming_piper", "--uri", f"tcp://127.0.0.1:{port}"]
        process = heat.enter_context(running([*command, *options]))
        process.wait_for_port(port)
        admit("wyoming-piper", Server(process, port), PIPER_VOICE)
    heat.run(arena.rounds * QUICK_ROUNDS_FOR_EACH)


def scaling(arena: Arena, heat: Heat) -> None:
    """The server's own share of the work, shown up by an engine that takes next to no time."""
    with heat.admitting("1x text", "10x text"):
        if not shutil.which("espeak-ng"):
            raise Missing("install espeak-ng")
        server = heat.enter_context(arena.server(heat.enter_context(arena.scratch_data()), "espeak"))
        paragraph = "".join(f"{sentence.text}। " for sentence in OWN if sentence.language == "hi")
        heat.turns["1x text"] = lambda _: server.say(paragraph, "hi-espeak")
        heat.turns["10x text"] = lambda _: server.say(paragraph * 10, "hi-espeak")
    heat.run(arena.rounds * QUICK_ROUNDS_FOR_EACH)


HEATS = {heat.__name__: heat for heat in (speech, tokens, omnivoice, cache, scaling)}
