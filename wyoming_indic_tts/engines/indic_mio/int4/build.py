"""The int4 build from end to end: hear int8, fit the matrices, write the graph and measure it."""

import shutil
import tomllib
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....progress import Progress
from ..backend import Floats
from ..checkpoint import Checkpoint
from ..distances import kl_divergence
from ..lm_builder import build_language_model
from ..lm_session import OnnxLanguageModel
from ..prompt import Prompter
from ..tokens import CODES, CODES_PER_SECOND, HEAD_ROWS, PROMPT_HEAD, PROMPT_TAIL
from .fidelity import Fidelity
from .fitting import fit, fitted_matrix
from .takes import BATCH, Ids, Material, generate_together
from .workshop import Arrays, Workshop

_SENTENCES = Path(__file__).with_name("sentences.toml")
_LISTENING = "Sampling int8 speech to calibrate int4"
_LONGEST_TAKE = 5 * CODES_PER_SECOND


def speech_material(prompter: Prompter) -> Material:
    sentences = tomllib.loads(_SENTENCES.read_text("utf-8"))
    calibration, held_out = (
        [(*PROMPT_HEAD, *prompter.text_ids(text), *PROMPT_TAIL) for text in sentences[part]]
        for part in ("calibration", "held_out")
    )
    return Material(HEAD_ROWS, HEAD_ROWS[CODES:].tolist(), calibration, held_out, _LONGEST_TAKE)


def build_int4(
    checkpoint: Checkpoint,
    folder: Path,
    workshop: Workshop,
    material: Material,
    threads: int,
    progress: Progress,
) -> None:
    int8 = workshop.folder / "int8"
    heard = workshop.once("heard", lambda: _hear(checkpoint, int8, workshop, material, threads, progress))
    shutil.rmtree(int8, ignore_errors=True)
    calibration, held_out = _takes(heard, material.calibration), _takes(heard, material.held_out)

    fit(checkpoint, calibration, workshop, progress)
    matrices = partial(fitted_matrix, checkpoint, workshop)
    build_language_model(checkpoint, folder, material.head_rows, "int4", progress, matrices)

    expected = heard["predictions"]
    found = _predictions(checkpoint, folder, held_out, material, threads)
    agreement = float(np.mean(expected.argmax(axis=1) == found.argmax(axis=1)))
    Fidelity(kl_divergence(expected, found), agreement, len(found)).write(folder)
    workshop.clear()


def _hear(
    checkpoint: Checkpoint,
    int8: Path,
    workshop: Workshop,
    material: Material,
    threads: int,
    progress: Progress,
) -> Arrays:
    """int8's take of every prompt, and its predictions along those that are held out."""

    def build() -> Arrays:
        build_language_model(checkpoint, int8, material.head_rows, "int8", progress)
        return {}

    workshop.once("int8", build)
    # Prompts of like length end at about the same time.
    prompts = sorted((*material.calibration, *material.held_out), key=len)
    context = len(prompts[-1]) + material.longest_take
    model = cache(lambda: OnnxLanguageModel(checkpoint, int8, threads, context=context, batch=BATCH))

    def takes_of(batch: Sequence[Ids]) -> Arrays:
        takes = generate_together(model(), batch, material)
        return {_key(prompt): np.array(take) for prompt, take in zip(batch, takes, strict=True)}

    heard: dict[str, NDArray[Any]] = {}
    for start in range(0, len(prompts), BATCH):
        progress(_LISTENING, start, len(prompts))
        heard.update(workshop.once(f"takes-{start}", partial(takes_of, prompts[start : start + BATCH])))
    model.cache_clear()
    heard["predictions"] = _predictions(checkpoint, int8, _takes(heard, material.held_out), material, threads)
    progress(_LISTENING, len(prompts), len(prompts))
    return heard


def _key(prompt: Ids) -> str:
    return " ".join(map(str, prompt))


def _takes(heard: Arrays, prompts: Sequence[Ids]) -> list[list[int]]:
    return [heard[_key(prompt)].tolist() for prompt in prompts]


def _predictions(
    checkpoint: Checkpoint, graph: Path, takes: Sequence[Ids], material: Material, threads: int
) -> Floats:
    model = OnnxLanguageModel(checkpoint, graph, threads, context=max(map(len, takes)))
    logits = []
    for take, prompt in zip(takes, material.held_out, strict=True):
        model.rewind()
        logits.append(model.extend([take], every_position=True)[0, len(prompt) - 1 :])
    return np.concatenate(logits)
