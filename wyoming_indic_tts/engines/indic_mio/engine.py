"""Indic-Mio, loaded: a phrase goes in and audio comes out, on either back end."""

import logging
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ...audio.pcm import SAMPLE_RATE, Samples
from ...audio.tempo import at_rate
from ...errors import EngineError
from ..base import Phrase, Speaker
from ..speaking import Cancellation
from .backend import Decoder, Floats, LanguageModel
from .generation import BadTake, Cancelled, generate, stop_if
from .prompt import Prompt, Prompter
from .streaming import decode_streaming, decode_whole

_LOGGER = logging.getLogger(__name__)

ATTEMPTS = 2
_JOINT = np.linspace(0, 1, SAMPLE_RATE // 200, dtype=np.float32)  # a fade of 5 ms


@dataclass
class IndicMioEngine:
    prompter: Prompter
    model: LanguageModel
    decoder: Decoder
    embedding_of: Callable[[Speaker], Floats]
    streaming: bool = False

    def speak(self, phrase: Phrase, cancelled: Cancellation) -> Generator[Samples, None, None]:
        with suppress(Cancelled):
            yield from at_rate(self._pieces(phrase, cancelled), phrase.speaker.rate)

    def prompts(self, text: str, language: str, emotion: str | None = None) -> list[Prompt]:
        return self.prompter.prompts(
            text, language, emotion, self.model.longest_prompt, self.decoder.most_codes
        )

    def _pieces(self, phrase: Phrase, cancelled: Cancellation) -> Iterator[Samples]:
        embedding = self.embedding_of(phrase.speaker)
        prompts = self.prompts(phrase.text, phrase.language, phrase.emotion)
        for number, prompt in enumerate(prompts):
            # Two takes do not meet at the same level, and the step would click.
            yield from self._piece(
                prompt, embedding, phrase.seed, cancelled, number > 0, number < len(prompts) - 1
            )

    def _piece(
        self,
        prompt: Prompt,
        embedding: Floats,
        seed: int,
        cancelled: Cancellation,
        fade_in: bool,
        fade_out: bool,
    ) -> Iterator[Samples]:
        def decode(codes: Sequence[int]) -> Samples:
            stop_if(cancelled)
            audio = self.decoder.decode(codes, embedding)
            if fade_in:
                audio[: len(_JOINT)] *= _JOINT
            if fade_out:
                audio[-len(_JOINT) :] *= _JOINT[::-1]
            return audio

        _LOGGER.debug("Indic-Mio reads %r as %s", prompt.text, list(prompt.ids))
        for attempt in range(1, ATTEMPTS + 1):
            random = np.random.default_rng([seed % 2**64, attempt, *prompt.ids])
            codes = generate(self.model, prompt, self.decoder.most_codes, random, cancelled)
            heard = False
            try:
                for chunk in (decode_streaming if self.streaming else decode_whole)(codes, decode):
                    heard = True
                    yield chunk
                return
            except BadTake as fault:
                if heard or attempt == ATTEMPTS:
                    raise EngineError(
                        f"Indic-Mio's take {fault}. Reword the text or try another seed."
                    ) from None
                _LOGGER.warning("Indic-Mio's take %s; trying again with another seed", fault)
