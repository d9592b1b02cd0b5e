"""One phrase inside Indic-Mio: a take for each of its prompts, and their audio."""

import logging
from collections import deque
from collections.abc import Sequence

import numpy as np

from ...audio.delivery import Delivery, DeliveryFilter
from ...audio.pcm import SAMPLE_RATE, Samples
from ...audio.tempo import at_rate
from ...errors import EngineError
from ...messages import Message
from ..speaking import Utterance
from .backend import Decoder, Floats, StreamingDecoder
from .generation import Take
from .prompt import Prompt
from .streaming import ChunkDecoder
from .take_guard import BadTake, check_audio

_LOGGER = logging.getLogger(__name__)

ATTEMPTS = 2
_JOINT = np.linspace(0, 1, SAMPLE_RATE // 200, dtype=np.float32)  # a fade of 5 ms


class Rendition:
    def __init__(
        self,
        utterance: Utterance,
        prompts: Sequence[Prompt],
        context: int,
        decoder: Decoder,
        embedding: Floats,
        look_ahead: int | None,
    ) -> None:
        self.utterance = utterance
        self.later_prompts = deque(prompts)
        self.characters = sum(prompt.characters for prompt in prompts)
        self._context = context
        self._decoder = decoder
        self._embedding = embedding
        self._look_ahead = look_ahead
        self._pieces: list[Samples] = []  # the exact audio of the takes that are done
        self._unsent: list[Samples] = []  # what a listener who streams has yet to get of them
        self._has_streamed = False
        rate = utterance.phrase.speaker.rate
        self._tempo = None if rate == 1 else DeliveryFilter(Delivery(rate))
        self._chunks: ChunkDecoder | None = None
        self._begin_take(self.later_prompts.popleft(), attempt=1)

    @property
    def has_audio_due(self) -> bool:
        return self.take.is_complete or bool(
            self._streams and self._chunks and self._chunks.is_due(len(self.take.codes))
        )

    def note_step(self) -> None:
        """The model is about to take a step for it."""
        if self._streams and len(self.take.codes) == 1 and not self._pieces and self._attempt == 1:
            self.utterance.chunks.append(np.zeros(0, np.float32))

    def decode(self) -> None:
        """Make the audio that is due: a chunk, or a complete take."""
        take, chunks = self.take, self._chunks
        # A listener gets the last chunk first, since decoding the whole take lasts several times as long.
        if self._streams and chunks and (not take.is_complete or 0 < chunks.sent < len(take.codes)):
            is_start = not chunks.sent
            chunk = chunks.next_chunk(take.codes, take.is_complete)
            self._unsent.append(self._faded(chunk, is_start, take.is_complete))
            self._send(last=take.is_complete and not self.later_prompts)
            return
        exact = self._faded(self._decoder.decode(take.codes, self._embedding), True, True)
        check_audio(exact)
        self._pieces.append(exact)
        if not (chunks and chunks.sent):
            self._unsent.append(exact)
            if self._streams and (self._has_streamed or self.later_prompts):
                self._send(last=not self.later_prompts)
        if self.later_prompts:
            self._begin_take(self.later_prompts.popleft(), attempt=1)
        else:
            self.utterance.audio = np.concatenate(
                [*at_rate(self._pieces, self.utterance.phrase.speaker.rate)]
            )

    def retry(self, fault: BadTake) -> None:
        if self._attempt == ATTEMPTS:
            raise EngineError(
                Message(
                    "mio.bad_take",
                    "Indic-Mio's take {fault}. Reword the text or try another seed.",
                    fault=str(fault),
                )
            ) from None
        _LOGGER.warning("Indic-Mio's take %s; trying again with another seed", fault)
        if self._has_streamed:
            self.utterance.chunks_are_void = True
        self._begin_take(self.take.prompt, self._attempt + 1)

    @property
    def _streams(self) -> bool:
        utterance = self.utterance
        return self._look_ahead is not None and utterance.wants_chunks and not utterance.chunks_are_void

    def _begin_take(self, prompt: Prompt, attempt: int) -> None:
        _LOGGER.debug("Indic-Mio reads %r as %s", prompt.text, list(prompt.ids))
        random = np.random.default_rng([self.utterance.phrase.seed % 2**64, attempt, *prompt.ids])
        self.take = Take(prompt, self._context, self._decoder.most_codes, random)
        self._attempt = attempt
        self._chunks = None
        if self._look_ahead and isinstance(self._decoder, StreamingDecoder):
            self._chunks = ChunkDecoder(self._decoder.stream(self._embedding), self._look_ahead)

    def _faded(self, audio: Samples, is_start: bool, is_end: bool) -> Samples:
        """Fade where it meets another take: two do not meet at the same level, and the step would click."""
        if is_start and self._pieces:
            audio[: len(_JOINT)] *= _JOINT
        if is_end and self.later_prompts:
            audio[-len(_JOINT) :] *= _JOINT[::-1]
        return audio

    def _send(self, last: bool) -> None:
        chunk = np.concatenate(self._unsent)
        self._unsent.clear()
        if tempo := self._tempo:
            chunk = np.concatenate([tempo.feed(chunk), *([tempo.finish()] if last else [])])
        self.utterance.chunks.append(chunk)
        self._has_streamed = True
