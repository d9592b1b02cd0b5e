"""Generation: start from a grid of masks and, step by step, commit the slots that the model is surest of."""

import math

import numpy as np

from ...errors import EngineError
from ...messages import Message
from ..speaking import Cancellation
from .codes import CODEBOOKS, MASK, Codes, Floats
from .network import Network
from .prompt import OmniVoicePrompt

GUIDANCE = 2.0  # not a setting: without guidance the model makes noise or silence
TIME_SHIFT = 0.1
LAYER_PENALTY = 5.0
POSITION_TEMPERATURE = 5.0


def schedule(frames: int, steps: int) -> list[int]:
    """How many slots each step commits: few at first, most at the end."""
    # Rounded as upstream's are (float32, counted from the nearer end), or some quotas would be off by one.
    stride, index = float(np.float32(1 / steps)), np.arange(steps + 1)
    even = np.where(index < (steps + 1) // 2, index * stride, 1 - (steps - index) * stride).astype(np.float32)
    times = (TIME_SHIFT * even / (1 + (TIME_SHIFT - 1) * even)).tolist()
    slots = CODEBOOKS * frames
    quotas: list[int] = []
    for step in range(steps - 1):
        quotas.append(min(math.ceil(slots * (times[step + 1] - times[step])), slots - sum(quotas)))
    return [*quotas, slots - sum(quotas)]


def guided_choice(conditional: Floats, unconditional: Floats) -> tuple[Codes, Floats]:
    """Each slot's best code and its log-probability, from one row of logits a slot."""
    # A softmax ignores whatever is added to a whole row, so the branches need no softmax of their own.
    guided = conditional - unconditional
    guided *= GUIDANCE
    guided += conditional
    peaks = guided.max(axis=1, keepdims=True)
    # An argmax over NaN would give codes that look valid.
    if not np.isfinite(peaks).all():
        raise EngineError(
            Message("omni.not_finite", "OmniVoice computed values that are not numbers. Run the checks.")
        )
    guided -= peaks
    best = guided[:, :MASK].argmax(axis=1)
    log_odds = guided[np.arange(len(best)), best]
    return best, log_odds - np.log(np.exp(guided, out=guided).sum(axis=1))


def unmask(
    network: Network, prompt: OmniVoicePrompt, frames: int, steps: int, seed: int, cancelled: Cancellation
) -> Codes | None:
    """The codes of `frames` frames, or None if cancelled."""
    random = np.random.default_rng(seed % 2**64)
    codes = np.full((CODEBOOKS, frames), MASK, np.int64)
    context = network.embed(prompt.ids, prompt.text_length)
    for quota in filter(None, schedule(frames, steps)):
        target = network.embed(codes, text_length=0)
        rows, columns = np.nonzero(codes == MASK)
        branches = []
        for inputs in (np.concatenate([context, target]), target):
            if cancelled.is_set():
                return None
            branches.append(network.logits(inputs, frames)[rows, columns])
        best, confidence = guided_choice(*branches)
        uniform = random.random(codes.shape, np.float32)[rows, columns]
        noise = -np.log(-np.log(uniform + 1e-10) + 1e-10)
        scores = (confidence - LAYER_PENALTY * rows.astype(np.float32)) / POSITION_TEMPERATURE + noise
        chosen = np.argsort(-scores, kind="stable")[:quota]
        codes[rows[chosen], columns[chosen]] = best[chosen]
    return codes
