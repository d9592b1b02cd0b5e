"""The published LiteRT bundle, as it is."""

from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path

import numpy as np

from ...audio.istft import BINS, istft
from ...audio.pcm import Samples
from ...models.files import damaged
from .backend import Floats
from .litert_graph import LiteGraph, Tensor
from .tokens import END_OF_TEXT, FRAMES_PER_CODE, HEAD_ROWS, SPEAKER_SIZE, VOCABULARY


def _is_cache(tensor: Tensor) -> bool:
    return len(tensor.shape) == 5


def _is_logits(tensor: Tensor) -> bool:
    return tensor.size == VOCABULARY and not _is_cache(tensor)


def _is_number(tensor: Tensor) -> bool:
    return tensor.is_integer and tensor.size == 1


def _is_sequence(tensor: Tensor) -> bool:
    return tensor.is_integer and tensor.size > 1


def _is_speaker(tensor: Tensor) -> bool:
    return not tensor.is_integer and tensor.size == SPEAKER_SIZE


class LiteLanguageModel:
    """Its graphs hold one sequence. Any other is set aside, as a copy of the positions that it has filled."""

    most_sequences = 1

    def __init__(self, prefill_path: Path, step_path: Path, threads: int) -> None:
        self._prefill = prefill = LiteGraph(prefill_path, threads)
        (self._prompt,) = prefill.inputs(1, "prompt", _is_sequence)
        (self._last_index,) = prefill.inputs(1, "index", _is_number)
        (self._first_logits,) = prefill.outputs(1, "logits", _is_logits)
        self._first_cache = prefill.outputs(2, "cache", _is_cache)

        self._step = step = LiteGraph(step_path, threads)
        # The id and its position are [1, 1] and come in that order; the index has a lower rank, or is last.
        numbers = sorted(step.inputs(3, "integer", _is_number), key=lambda tensor: -len(tensor.shape))
        self._token, *self._positions = numbers
        (self._logits,) = step.outputs(1, "logits", _is_logits)
        self._cache_in = step.inputs(2, "cache", _is_cache)
        self._cache_out = step.outputs(2, "cache", _is_cache)
        if len({(t.shape, t.dtype) for t in (*self._first_cache, *self._cache_in, *self._cache_out)}) != 1:
            raise damaged(step_path, f"its cache is not that of {prefill_path.name}")

        self.longest_prompt = self._prompt.size
        self.context = self._cache_in[0].shape[-2]
        # The two pairs swap roles at every step, so the cache never passes through Python.
        self._filled, self._spare = self._first_cache, self._cache_out
        self._length = 0
        self._sequence: Hashable | None = None
        self._set_aside: dict[Hashable, list[Floats]] = {}

    def prefill(self, ids: Sequence[int], sequence: Hashable = 0) -> Floats:
        self.release(sequence)
        self._switch_to(sequence)
        self._prompt.write([*ids, *[END_OF_TEXT] * (self.longest_prompt - len(ids))])
        self._last_index.write(len(ids) - 1)
        self._prefill.run()
        self._filled, self._spare = self._first_cache, self._cache_out
        self._length = len(ids)
        return self._first_logits.read().take(HEAD_ROWS)

    def step(self, token: int) -> Floats:
        logits: Floats = self.step_together({0: token})[0]
        return logits

    def step_together(self, tokens: Mapping[Hashable, int]) -> Floats:
        ((sequence, token),) = tokens.items()
        self._switch_to(sequence)
        if self._length >= self.context:
            raise ValueError(f"{self._length + 1} ids do not fit in a context of {self.context}")
        self._token.write(token)
        for position in self._positions:
            position.write(self._length)
        self._step.run(
            reading={own.name: filled for own, filled in zip(self._cache_in, self._filled, strict=True)},
            writing={own.name: spare for own, spare in zip(self._cache_out, self._spare, strict=True)},
        )
        self._filled, self._spare = self._spare, self._filled
        self._length += 1
        return self._logits.read().take(HEAD_ROWS)[None]

    def release(self, sequence: Hashable) -> None:
        self._set_aside.pop(sequence, None)
        if sequence == self._sequence:
            self._sequence = None

    def _switch_to(self, sequence: Hashable) -> None:
        if sequence == self._sequence:
            return
        if self._sequence is not None:
            self._set_aside[self._sequence] = [t.read()[..., : self._length, :].copy() for t in self._filled]
        self._sequence = sequence
        for tensor, saved in zip(self._filled, self._set_aside.pop(sequence, []), strict=False):
            self._length = saved.shape[-2]
            tensor.write(np.pad(saved, [(0, 0)] * 3 + [(0, self.context - self._length), (0, 0)]))


class LiteDecoder:
    def __init__(self, path: Path, threads: int) -> None:
        self._graph = graph = LiteGraph(path, threads)
        (self._codes,) = graph.inputs(1, "codes", _is_sequence)
        (self._speaker,) = graph.inputs(1, "speaker", _is_speaker)
        (self._count,) = graph.inputs(1, "count", _is_number)
        self.most_codes = self._codes.size
        shape = (BINS, FRAMES_PER_CODE * self.most_codes)
        self._spectrum = graph.outputs(2, "spectrum", lambda tensor: tensor.shape[-2:] == shape)

    def decode(self, codes: Sequence[int], speaker: Floats) -> Samples:
        self._codes.write([*codes, *[0] * (self.most_codes - len(codes))])
        self._speaker.write(speaker)
        self._count.write(len(codes))
        self._graph.run()
        # The padding's frames are left out, or they would overlap the last 30 ms of speech.
        frames = FRAMES_PER_CODE * len(codes)
        return istft(*(part.read().reshape(BINS, -1)[:, :frames].T for part in self._spectrum))


class ReferenceEncoder:
    def __init__(self, path: Path, threads: int) -> None:
        self._graph = graph = LiteGraph(path, threads)
        (self._audio,) = graph.inputs(1, "audio", lambda tensor: not tensor.is_integer)
        (self._speaker,) = graph.outputs(1, "speaker", _is_speaker)
        self.window = self._audio.size

    def encode(self, window: Samples) -> Floats:
        self._audio.write(window)
        self._graph.run()
        speaker = self._speaker.read().reshape(-1)
        if not np.isfinite(speaker).all():
            raise damaged(self._graph.path, "its output is not finite")
        return speaker
