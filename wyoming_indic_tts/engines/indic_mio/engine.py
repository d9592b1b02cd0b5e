"""Indic-Mio, loaded: phrases go in and audio comes out, on either back end.

A step reads all the weights whatever the number of phrases, so phrases share steps. Reading a prompt and
decoding are bound by arithmetic, and are done for one phrase at a time.
"""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from ...audio.pcm import Samples
from ...errors import PlainError
from ..base import Phrase, Speaker
from ..speaking import Cancellation, Utterance
from .backend import Decoder, Floats, LanguageModel
from .batches import measure_marginal_cost
from .generation import Take
from .prompt import Prompt, Prompter
from .rendition import Rendition
from .take_guard import BadTake

# Of all phrases together, running or paused. The keys and values of one position take 229 kB.
MOST_POSITIONS = 1300
# A take that has passed its expected length is taken to go on for this long.
_CODES_OVERDUE = 10


@dataclass
class IndicMioEngine:
    prompter: Prompter
    model: LanguageModel
    decoder: Decoder
    embedding_of: Callable[[Speaker], Floats]
    look_ahead: int | None = None  # in codes; None if it does not stream
    _renditions: dict[Utterance, Rendition] = field(default_factory=dict, init=False)
    _marginal_cost: float = field(default=1.0, init=False)
    _codes_per_character: float = field(default=2.1, init=False)  # follows the takes that are made

    def prompts(self, text: str, language: str, emotion: str | None = None) -> list[Prompt]:
        return self.prompter.prompts(
            text, language, emotion, self.model.longest_prompt, self.decoder.most_codes
        )

    def speak(self, phrase: Phrase, cancelled: Cancellation) -> Generator[Samples, None, None]:
        utterance = Utterance(phrase)
        self.begin(utterance)
        try:
            while not utterance.is_over and not cancelled.is_set():
                self.step([utterance])
        finally:
            self.forget(utterance)
        if utterance.error:
            raise utterance.error
        if utterance.audio is not None:
            yield utterance.audio

    def calibrate(self) -> None:
        self._marginal_cost = measure_marginal_cost(self.model)

    def begin(self, utterance: Utterance) -> None:
        phrase = utterance.phrase
        embedding = self.embedding_of(phrase.speaker)
        if prompts := self.prompts(phrase.text, phrase.language, phrase.emotion):
            self._renditions[utterance] = Rendition(
                utterance, prompts, self.model.context, self.decoder, embedding, self.look_ahead
            )
        else:
            utterance.audio = np.zeros(0, np.float32)

    def forget(self, utterance: Utterance) -> None:
        self._renditions.pop(utterance, None)
        self.model.release(utterance)

    def step(self, batch: Sequence[Utterance]) -> None:
        renditions = [self._renditions[utterance] for utterance in batch]
        if due := next((each for each in renditions if each.has_audio_due), None):
            self._decode(due)
        elif new := next((each for each in renditions if not each.take.positions), None):
            self._make_room(len(new.take.prompt.ids), batch)
            self._read_prompt(new)
        else:
            self._make_room(len(batch), batch)
            self._draw(renditions)

    def most_together(self, utterances: Sequence[Utterance]) -> int:
        growths = [
            self._growth(self._renditions[each].take) for each in utterances[: self.model.most_sequences]
        ]
        return max(1, *(size for size in range(len(growths) + 1) if _peak(growths[:size]) <= MOST_POSITIONS))

    def marginal_cost(self) -> float:
        return self._marginal_cost

    def _growth(self, take: Take) -> tuple[int, int]:
        """The positions that it holds once its prompt is read, and the steps that it is likely to add."""
        usual = round(self._codes_per_character * take.prompt.characters)
        expected = max(usual, len(take.codes) + _CODES_OVERDUE)
        return len(take.prompt.ids) + take.codes_read, 0 if take.is_complete else expected - take.codes_read

    def _read_prompt(self, rendition: Rendition) -> None:
        logits = self.model.prefill(rendition.take.prompt.ids, rendition.utterance)
        with self._handling_faults(rendition):
            rendition.take.advance(logits)

    def _draw(self, renditions: Sequence[Rendition]) -> None:
        for rendition in renditions:
            rendition.note_step()
        rows = self.model.step_together({each.utterance: each.take.next_token for each in renditions})
        for rendition, logits in zip(renditions, rows, strict=True):
            with self._handling_faults(rendition):
                rendition.take.advance(logits)

    def _decode(self, rendition: Rendition) -> None:
        take = rendition.take
        if take.is_complete:
            # First, since the decoder needs memory too.
            self.model.release(rendition.utterance)
        with self._handling_faults(rendition):
            rendition.decode()
        if rendition.utterance.audio is not None:
            # A word or two has more silence than speech, and so says little.
            characters = max(take.prompt.characters, 1)
            surprise = len(take.codes) / characters - self._codes_per_character
            self._codes_per_character += min(characters / 400, 0.2) * surprise

    def _make_room(self, positions: int, batch: Sequence[Utterance]) -> None:
        """Paused phrases give up their memory, the least advanced first, and later read their codes again."""
        takes = {utterance: rendition.take for utterance, rendition in self._renditions.items()}
        excess = positions + sum(take.positions for take in takes.values()) - MOST_POSITIONS
        for utterance in sorted(takes.keys() - batch, key=lambda each: takes[each].positions):
            if excess > 0 and not takes[utterance].is_complete:
                excess -= takes[utterance].positions
                takes[utterance].rewind()
                self.model.release(utterance)

    @contextmanager
    def _handling_faults(self, rendition: Rendition) -> Iterator[None]:
        """What goes wrong with one phrase leaves the rest of the batch alone."""
        try:
            try:
                yield
            except BadTake as fault:
                self.model.release(rendition.utterance)
                rendition.retry(fault)
        except PlainError as error:
            rendition.utterance.error = error


def _peak(growths: Sequence[tuple[int, int]]) -> int:
    """The most positions that these takes hold at once, which is just before one of them ends."""
    return max((sum(held + end for held, steps in growths if steps >= end) for _, end in growths), default=0)
