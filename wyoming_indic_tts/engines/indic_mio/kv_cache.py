"""The keys and values of the sequences that a language model holds.

The graph takes a batch as neighbouring rows of one array, so sequences are moved to the first rows when the
batch changes. One that has to give up its row is set aside in a copy of its own size.
"""

import mmap
from collections.abc import Hashable, Sequence
from math import prod

import numpy as np

from .backend import Floats
from .checkpoint import Config

Saved = list[Floats]  # for each tensor: [kv heads, length, head size]


def _lazy_memory(size: int) -> mmap.mmap:
    """It costs only the pages that are written. Huge pages, as NumPy asks for, would all be written at once."""
    memory = mmap.mmap(-1, size, mmap.MAP_PRIVATE)
    if hasattr(mmap, "MADV_NOHUGEPAGE"):
        memory.madvise(mmap.MADV_NOHUGEPAGE)
    return memory


class KeyValueCache:
    def __init__(self, config: Config, rows: int, context: int) -> None:
        shape = (rows, config.kv_heads, context, config.head_size)
        # Apart, because a small machine refuses one mapping that is larger than its memory.
        self._memories = [_lazy_memory(4 * prod(shape)) for _ in range(2 * config.layers)]
        self.tensors = [np.frombuffer(memory, np.float32).reshape(shape) for memory in self._memories]
        self.lengths: dict[Hashable, int] = {}
        self._rows: list[Hashable | None] = [None] * rows
        self._set_aside: dict[Hashable, Saved] = {}

    def begin(self, sequence: Hashable, saved: Saved | None = None) -> None:
        self.release(sequence)
        self.lengths[sequence] = saved[0].shape[1] if saved else 0
        self._set_aside[sequence] = saved or []

    def release(self, sequence: Hashable) -> None:
        self.lengths.pop(sequence, None)
        self._set_aside.pop(sequence, None)
        if sequence in self._rows:
            self._free(self._rows.index(sequence))

    def copy(self, sequence: Hashable) -> Saved:
        return [part.copy() for part in self._parts(self._rows.index(sequence))]

    def arrange(self, batch: Sequence[Hashable]) -> tuple[int, list[Hashable]]:
        """Put `batch` in neighbouring rows. Return the first of them, and the sequences in their order."""
        rows = self._rows
        first = 0
        if len(batch) == 1:
            first = next((rows.index(each) for each in (*batch, None) if each in rows), len(rows) - 1)
        places = range(first, first + len(batch))
        absent = [sequence for sequence in batch if sequence not in rows[first : places.stop]]
        for row, sequence in zip([row for row in places if rows[row] not in batch], absent, strict=True):
            if (occupant := rows[row]) is not None:
                self._set_aside[occupant] = self.copy(occupant)
                self._free(row)
            self._move(sequence, row)
        return first, rows[first : places.stop]

    def _move(self, sequence: Hashable, row: int) -> None:
        former = self._rows.index(sequence) if sequence in self._rows else None
        parts = self._set_aside.pop(sequence) if former is None else self._parts(former)
        self._rows[row] = sequence
        for target, part in zip(self._parts(row), parts, strict=False):
            target[:] = part
        if former is not None:
            self._free(former)

    def _parts(self, row: int) -> Saved:
        length = self.lengths[self._rows[row]]
        return [tensor[row, :, :length] for tensor in self.tensors]

    def _free(self, row: int) -> None:
        self._rows[row] = None
        size, page = self.tensors[0][row].nbytes, mmap.PAGESIZE
        start, end = -(-row * size // page) * page, (row + 1) * size // page * page
        if end > start:
            for memory in self._memories:
                memory.madvise(mmap.MADV_DONTNEED, start, end - start)
