"""Drawing the codes of one take."""

from collections.abc import Iterator

import numpy as np

from ...errors import EngineError
from ...messages import Message
from ..speaking import Cancellation
from .backend import Floats, LanguageModel
from .prompt import Prompt
from .sampling import sample
from .take_guard import TakeGuard
from .tokens import CODES, FIRST_SPEECH_ID


class Take:
    """Its caller runs the model, so that takes can share a step. Its codes depend on no other take."""

    def __init__(
        self, prompt: Prompt, context: int, most_codes: int | None, random: np.random.Generator
    ) -> None:
        self.prompt = prompt
        self.codes: list[int] = []
        self.is_complete = False
        self.positions = 0  # that the model holds: the prompt, and then codes
        room = context - len(prompt.ids)
        self._guard = TakeGuard(prompt, min(room, most_codes or room))
        self._random = random

    @property
    def codes_read(self) -> int:
        return max(0, self.positions - len(self.prompt.ids))

    @property
    def next_token(self) -> int:
        return FIRST_SPEECH_ID + self.codes[self.codes_read]

    def rewind(self) -> None:
        """The model has let go of it. It reads the same codes again, and then goes on as it would have."""
        self.positions = 0

    def advance(self, logits: Floats) -> None:
        """Take what the model made of the prompt, or of `next_token`. Raise `BadTake` once it is one."""
        self.positions += 1 if self.positions else len(self.prompt.ids)
        if self.codes_read < len(self.codes):
            return
        if not np.isfinite(logits).all():
            raise EngineError(
                Message(
                    "mio.not_finite",
                    "Indic-Mio's language model gave values that are not finite. Run the checks.",
                )
            )
        # It may not stop before it has begun.
        code = sample(logits if self.codes else logits[:CODES], self._random)
        if code < CODES:
            self._guard.add(code)
            self.codes.append(code)
        else:
            self._guard.finish()
            self.is_complete = True


def generate(
    model: LanguageModel,
    prompt: Prompt,
    most_codes: int | None,
    random: np.random.Generator,
    cancelled: Cancellation,
) -> Iterator[int]:
    """Yield the codes of one take as they are drawn."""
    take = Take(prompt, model.context, most_codes, random)
    while not cancelled.is_set():
        take.advance(model.step(take.next_token) if take.positions else model.prefill(prompt.ids))
        if take.is_complete:
            return
        yield take.codes[-1]
