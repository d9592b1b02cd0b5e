"""Our time for a token, by the engine's own model and sampling. It answers the same lines as `llama_peer`."""

import argparse
import json
import sys
import time
from pathlib import Path

import numpy as np

from wyoming_indic_tts.engines.indic_mio.backend import LanguageModel
from wyoming_indic_tts.engines.indic_mio.sampling import sample
from wyoming_indic_tts.engines.indic_mio.store import Store
from wyoming_indic_tts.engines.indic_mio.tokens import CODES, FIRST_SPEECH_ID
from wyoming_indic_tts.engines.onnx import WEIGHTS_FILE
from wyoming_indic_tts.settings import Settings


def timings(model: LanguageModel, prompts: list[list[int]], steps: int) -> dict[str, float]:
    """No sequence may stop, so that every step is of them all."""
    random = np.random.default_rng(0)
    asked = time.perf_counter()
    rows = np.array([model.prefill(prompt, sequence) for sequence, prompt in enumerate(prompts)])
    began = time.perf_counter()
    for _ in range(steps):
        tokens = [FIRST_SPEECH_ID + sample(logits[:CODES], random) for logits in rows]
        rows = model.step_together(dict(enumerate(tokens)))
    seconds = time.perf_counter() - began
    for sequence in range(len(prompts)):
        model.release(sequence)
    return {
        "prompt_ms": 1000 * (began - asked) / len(prompts),
        "token_ms": 1000 * seconds / (steps * len(prompts)),
    }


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
        print(json.dumps(timings(model, **json.loads(line)) | {"weights_mb": weights_mb}), flush=True)


if __name__ == "__main__":
    main()
