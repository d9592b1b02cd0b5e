"""The generation loop of both back ends, and what makes a take a bad one."""

from collections.abc import Iterator

import numpy as np

from ...errors import EngineError
from ..speaking import Cancellation
from .backend import LanguageModel
from .prompt import Prompt
from .sampling import sample
from .tokens import CODES, CODES_PER_SECOND, FIRST_SPEECH_ID

# Loose on purpose: real takes have 1.7 to 4.5 codes a character.
_SPARE_CODES = 50
_MOST_CODES_PER_CHARACTER = 6
_FEWEST_CODES_PER_CHARACTER = 0.5

# A pause repeats codes too, so a loop must last for three seconds, and for three rounds.
_SHORTEST_LOOP = 3 * CODES_PER_SECOND
_FEWEST_ROUNDS = 3
_LONGEST_ROUND = 4 * CODES_PER_SECOND


class BadTake(Exception):
    """Its text completes "The take ...", and never holds what was being said."""


class Cancelled(Exception):
    pass


def stop_if(cancelled: Cancellation) -> None:
    if cancelled.is_set():
        raise Cancelled


class LoopWatch:
    def __init__(self) -> None:
        periods = np.arange(1, _LONGEST_ROUND + 1)
        self._needed = np.maximum(_SHORTEST_LOOP, _FEWEST_ROUNDS * periods) - periods
        self._latest_first = np.full(_LONGEST_ROUND, -1)
        self._repeats = np.zeros(_LONGEST_ROUND, int)  # for each period, how long the codes have kept to it

    def loops_with(self, code: int) -> bool:
        self._repeats = (self._repeats + 1) * (self._latest_first == code)
        self._latest_first[1:] = self._latest_first[:-1]
        self._latest_first[0] = code
        return bool((self._repeats >= self._needed).any())


def generate(
    model: LanguageModel,
    prompt: Prompt,
    most_codes: int | None,
    random: np.random.Generator,
    cancelled: Cancellation,
) -> Iterator[int]:
    """Yield the codes of one take as they are drawn; raise `BadTake` as soon as it is known to be one."""
    limit = min(_SPARE_CODES + _MOST_CODES_PER_CHARACTER * prompt.characters, model.context - len(prompt.ids))
    limit = min(limit, most_codes or limit)
    watch = LoopWatch()
    count = 0
    stop_if(cancelled)
    logits = model.prefill(prompt.ids)[:CODES]  # it may not stop before it has begun
    while True:
        if not np.isfinite(logits).all():
            raise EngineError("Indic-Mio's language model gave values that are not finite. Run `doctor`.")
        code = sample(logits, random)
        if code >= CODES:
            break
        count += 1
        if count > limit:
            raise BadTake(f"ran past {limit} codes for {prompt.characters} characters")
        if watch.loops_with(code):
            raise BadTake(f"was looping after {count} codes")
        yield code
        stop_if(cancelled)
        logits = model.step(FIRST_SPEECH_ID + code)
    if count < _FEWEST_CODES_PER_CHARACTER * prompt.characters:
        raise BadTake(f"stopped after {count} codes for {prompt.characters} characters")
