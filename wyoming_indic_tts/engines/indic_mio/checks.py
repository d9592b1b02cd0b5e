"""`doctor`'s checks of Indic-Mio. None needs reference data, so they hold for the user's own weights."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from threading import Event
from typing import Literal

import numpy as np

from ...errors import EngineError, PlainError
from ...messages import Message
from ...models.machine import available_memory, has_fast_integer_kernels, size_in_words
from ...models.requirements import next_steps
from ...progress import unreported
from ...settings import Settings
from ..base import CheckResult, Speaker
from . import findings
from .backend import Floats, LanguageModel
from .build.distances import error_db, kl_divergence
from .build.int4.timing import time_int4
from .generation import generate
from .prompt import Prompt
from .store import BASE, Store
from .take_guard import BadTake
from .tokens import FIRST_SPEECH_ID, HEAD_ROWS, SAMPLES_PER_CODE

PREFILL = Message("mio.check_prefill", "Indic-Mio prefill against step")
LOGITS = Message("mio.check_logits", "Indic-Mio logits against LiteRT")
AUDIO = Message("mio.check_audio", "Indic-Mio audio against LiteRT")
INT4 = Message("mio.check_int4", "Indic-Mio in int4")

_SENTENCE = "नमस्ते, आज मौसम बहुत अच्छा है।"
_STEPS = 16  # with the prompt, within what the bundle's prefill takes
# KL divergences. Rounding stays under these; past _BROKEN, the two are not the same model.
_ROUNDING = {"fp32": 0.005, "int8": 0.05, "int4": 0.4}
_BROKEN = 1.0
# The bundle's card gives its decoder a correlation of 0.998 with upstream's (24 dB), but for the last codes.
_LEAST_AUDIO_DB = 15.0
_UNSURE_TAIL = 4 * SAMPLES_PER_CODE

_VERDICTS = {
    "ok": Message("mio.agree", "The two agree."),
    "warning": Message(
        "mio.differ_a_little",
        "The two differ a little. If speech sounds wrong, report it with these results.",
    ),
    "failed": Message(
        "mio.disagree",
        "The two disagree, so speech may be wrong. Choose another engine's voice, and report it with these "
        "results.",
    ),
}


@dataclass(frozen=True)
class _Take:
    prompt: Prompt
    codes: list[int]
    logits: Floats


def examine(settings: Settings, speakers: Sequence[Speaker]) -> Iterator[CheckResult]:
    """If a check cannot be made, it is the one that fails and those after it are left out."""
    examination = _Examination(settings, speakers)
    try:
        yield from examination.findings()
    except PlainError as error:
        yield CheckResult(examination.current, "failed", str(error))


def examine_int4(settings: Settings) -> CheckResult:
    """Say what int4 would gain over int8 on this CPU, without fitting it."""
    if not has_fast_integer_kernels():
        return CheckResult(INT4, "absent", findings.NO_INT4_KERNEL)
    store = Store(settings)
    if obstacle := _obstacle(store, "onnx"):
        return CheckResult(INT4, *obstacle)
    try:
        gain = max(time_int4(store.load_checkpoint(), HEAD_ROWS, settings.threads, unreported).values())
    except (PlainError, OSError) as error:
        detail = Message("mio.int4_untimed", "It could not be timed: {reason}", reason=str(error))
        return CheckResult(INT4, "absent", detail)
    if gain < findings.LEAST_INT4_GAIN:
        detail = Message("mio.int4_not_worth_it", "It would be no faster here than the default, int8.")
    else:
        detail = Message(
            "mio.int4_faster",
            "It would make a single sentence faster here, but follow the model less closely.",
        )
    return CheckResult(INT4, "ok", detail, findings.int4_speed(gain))


def _obstacle(store: Store, backend: str) -> tuple[Literal["absent", "warning"], Message] | None:
    if any(step.state() != "unchecked" for step in next_steps(store.loaded_by(backend))):
        return "absent", Message(
            "mio.not_compared", "not compared: the {backend} back end is not set up", backend=backend
        )
    needed = store.memory_needed(backend)
    if available_memory() < needed:
        return "warning", Message(
            "mio.not_checked",
            "not checked: the {backend} back end needs {size} of memory. Free some, and run the checks again.",
            backend=backend,
            size=size_in_words(needed),
        )
    return None


class _Examination:
    def __init__(self, settings: Settings, speakers: Sequence[Speaker]) -> None:
        self._store = Store(settings)
        self._backend, self._precision = settings.mio_backend, settings.mio_precision
        ready = (s for s in speakers if s.name == BASE or self._store.speaker(s).is_ready())
        self._speaker = self._store.embedding(next(ready))
        self.current = PREFILL

    def findings(self) -> Iterator[CheckResult]:
        store, backend = self._store, self._backend
        other = "litert" if backend == "onnx" else "onnx"
        if reason := _obstacle(store, backend):
            yield from (CheckResult(name, *reason) for name in (PREFILL, LOGITS, AUDIO))
            return

        take, finding = self._check_prefill()
        yield finding
        if reason := _obstacle(store, other):
            yield from (CheckResult(name, *reason) for name in (LOGITS, AUDIO))
        else:
            self.current = LOGITS
            logits = {
                backend: take.logits,
                other: _forced(store.load_language_model(other), take.prompt, take.codes),
            }
            yield _judged(LOGITS, kl_divergence(logits["litert"], logits["onnx"]), _ROUNDING[self._precision])
            self.current = AUDIO
            yield self._check_audio(take.codes)

    def _check_prefill(self) -> tuple[_Take, CheckResult]:
        model = self._store.load_language_model(self._backend)
        prompter = self._store.load_prompter(self._backend)
        prompt = prompter.prompts(_SENTENCE, "hi", None, model.longest_prompt - _STEPS, None)[0]
        codes = _good_take(model, prompt)
        stepped = _forced(model, prompt, codes)
        counts = range(1, len(stepped), 5)
        whole = [
            model.prefill([*prompt.ids, *(FIRST_SPEECH_ID + code for code in codes[:n])]) for n in counts
        ]
        # Both use the same weights, so only the rounding of activations can part them.
        limit = _ROUNDING["int8" if self._backend == "onnx" and self._precision != "fp32" else "fp32"]
        return _Take(prompt, codes, stepped), _judged(
            PREFILL, kl_divergence(np.array(whole), stepped[counts]), limit
        )

    def _check_audio(self, codes: list[int]) -> CheckResult:
        theirs, ours = (self._store.load_decoder(b).decode(codes, self._speaker) for b in ("litert", "onnx"))
        below = error_db(theirs[:-_UNSURE_TAIL], ours[:-_UNSURE_TAIL])
        figures = Message(
            "mio.audio_difference",
            "The difference is {below:.0f} dB below the signal (at least {least:.0f} is expected).",
            below=below,
            least=_LEAST_AUDIO_DB,
        )
        status: Literal["ok", "failed"] = "ok" if below >= _LEAST_AUDIO_DB else "failed"
        return CheckResult(AUDIO, status, _VERDICTS[status], figures)


def _good_take(model: LanguageModel, prompt: Prompt) -> list[int]:
    for seed in range(3):
        try:
            return list(generate(model, prompt, None, np.random.default_rng(seed), Event()))
        except BadTake as fault:
            reason = str(fault)
    raise EngineError(
        Message(
            "mio.bad_test_takes",
            "Three takes of a test sentence were bad; the last {fault}. Choose another engine's voice.",
            fault=reason,
        )
    )


def _forced(model: LanguageModel, prompt: Prompt, codes: list[int]) -> Floats:
    """The logits after the prompt and after each of the first codes."""
    return np.array(
        [model.prefill(prompt.ids), *(model.step(FIRST_SPEECH_ID + code) for code in codes[:_STEPS])]
    )


def _judged(name: str, divergence: float, limit: float) -> CheckResult:
    figures = Message(
        "mio.check_divergence",
        "The KL divergence is {divergence:.2g} (up to {limit:g} is rounding).",
        divergence=divergence,
        limit=limit,
    )
    status: Literal["ok", "warning", "failed"]
    status = "ok" if divergence <= limit else "warning" if divergence <= _BROKEN else "failed"
    return CheckResult(name, status, _VERDICTS[status], figures)
