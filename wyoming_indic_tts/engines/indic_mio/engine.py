"""Indic-Mio, loaded: phrases go in and audio comes out, on either back end.

A step reads all the weights whatever the number of phrases, so phrases share steps. Reading a prompt and
decoding are bound by arithmetic, and are done for one phrase at a time.
"""

import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from ...audio.pcm import Samples
from ...errors import PlainError
from ..base import Phrase, Speaker
from ..speaking import Cancellation, Forecast, Utterance, WorkLeft
from .backend import Decoder, Floats, LanguageModel
from .prompt import Prompt, Prompter
from .rendition import Rendition
from .take_guard import BadTake
from .timings import Timings, measure_batches
from .tokens import CODES_PER_SECOND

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
    _timings: Timings | None = field(default=None, init=False)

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
        if self.model.most_sequences > 1:
            self._timings = Timings(measure_batches(self.model))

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

    def forecast(self, utterances: Sequence[Utterance]) -> Forecast | None:
        if not (timings := self._timings):
            return None
        renditions = [self._renditions[utterance] for utterance in utterances]
        step_seconds = timings.step_seconds
        growths = [_growth(each, timings) for each in renditions[: len(step_seconds)]]
        fitting = max(size for size in range(len(growths) + 1) if _peak(growths[:size]) <= MOST_POSITIONS)
        return Forecast([_work_left(each, timings) for each in renditions], step_seconds, max(fitting, 1))

    def _read_prompt(self, rendition: Rendition) -> None:
        ids, began = rendition.take.prompt.ids, time.perf_counter()
        logits = self.model.prefill(ids, rendition.utterance)
        if self._timings:
            self._timings.note_prompt(len(ids), time.perf_counter() - began)
        with self._handling_faults(rendition):
            rendition.take.advance(logits)

    def _draw(self, renditions: Sequence[Rendition]) -> None:
        for rendition in renditions:
            rendition.note_step()
        began = time.perf_counter()
        rows = self.model.step_together({each.utterance: each.take.next_token for each in renditions})
        for rendition, logits in zip(renditions, rows, strict=True):
            with self._handling_faults(rendition):
                rendition.take.advance(logits)
        if self._timings:
            self._timings.note_step(len(renditions), time.perf_counter() - began)

    def _decode(self, rendition: Rendition) -> None:
        take, began = rendition.take, time.perf_counter()
        if take.is_complete:
            # First, since the decoder needs memory too.
            self.model.release(rendition.utterance)
        with self._handling_faults(rendition):
            rendition.decode()
            if self._timings and take.is_complete:
                self._timings.note_take(take.prompt.characters, len(take.codes), time.perf_counter() - began)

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


def _growth(rendition: Rendition, timings: Timings) -> tuple[int, int]:
    """The positions that its present take holds once its prompt is read, and the steps that it is likely to add."""
    take = rendition.take
    expected = max(
        round(timings.codes_per_character * take.prompt.characters), len(take.codes) + _CODES_OVERDUE
    )
    return len(take.prompt.ids) + take.codes_read, 0 if take.is_complete else expected - take.codes_read


def _peak(growths: Sequence[tuple[int, int]]) -> int:
    """The most positions that these takes hold at once, which is just before one of them ends."""
    return max((sum(held + end for held, steps in growths if steps >= end) for _, end in growths), default=0)


def _work_left(rendition: Rendition, timings: Timings) -> WorkLeft:
    take, later = rendition.take, rendition.later_prompts
    unread = [*later, *([] if take.positions else [take.prompt])]
    steps = _growth(rendition, timings)[1] + round(
        timings.codes_per_character * sum(p.characters for p in later)
    )
    seconds = timings.codes_per_character * rendition.characters / CODES_PER_SECOND
    return WorkLeft(
        seconds_before=timings.seconds_per_id * sum(len(prompt.ids) for prompt in unread),
        steps=steps,
        seconds_after=timings.seconds_per_code_decoded * (take.codes_read + steps),
        audio_seconds=seconds / rendition.utterance.phrase.speaker.rate,
    )
