"""Our time for a token, by the engine's own loop. It answers the same lines as `llama_peer`."""

import argparse
import json
import sys
import time
from contextlib import suppress
from itertools import islice
from pathlib import Path
from threading import Event

import numpy as np

from wyoming_indic_tts.engines.indic_mio.backend import LanguageModel
from wyoming_indic_tts.engines.indic_mio.generation import generate
from wyoming_indic_tts.engines.indic_mio.prompt import Prompt
from wyoming_indic_tts.engines.indic_mio.store import Store
from wyoming_indic_tts.engines.indic_mio.take_guard import BadTake
from wyoming_indic_tts.engines.onnx import WEIGHTS_FILE
from wyoming_indic_tts.settings import Settings


def token_ms(model: LanguageModel, prompt: list[int], tokens: int) -> float:
    codes = generate(model, Prompt("", tuple(prompt), len(prompt)), None, np.random.default_rng(0), Event())
    times = []
    with suppress(BadTake):
        for _ in islice(codes, tokens + 1):
            times.append(time.perf_counter())
    return (times[-1] - times[0]) * 1000 / (len(times) - 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_dir", type=Path)
    parser.add_argument("precision")
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    store = Store(Settings(arguments.data_dir, mio_precision=arguments.precision, threads=arguments.threads))
    model = store.load_language_model("onnx")
    weights_mb = (store.language_model.folder / WEIGHTS_FILE).stat().st_size / 1e6
    print("ready", flush=True)
    for line in sys.stdin:
        print(
            json.dumps({"token_ms": token_ms(model, **json.loads(line)), "weights_mb": weights_mb}),
            flush=True,
        )


if __name__ == "__main__":
    main()
