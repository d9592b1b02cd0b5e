"""Running the graph that `lm_builder` makes, with its key/value cache bound in place."""

import mmap
from collections.abc import Sequence
from math import prod
from pathlib import Path

import numpy as np
import onnxruntime as ort

from ..onnx import GRAPH_FILE
from ..onnx.session import open_session, session_options
from .backend import Floats
from .checkpoint import Checkpoint

CONTEXT = 1024
# Leaves 768 codes, half a minute, for the speech.
LONGEST_PROMPT = 256

_LAST_POSITION = np.array([-1])


def _lazy_zeros(*shape: int) -> Floats:
    """Memory that costs only the pages that are written; NumPy's own would come in huge pages, all at once."""
    memory = mmap.mmap(-1, 4 * prod(shape), mmap.MAP_PRIVATE)
    return np.frombuffer(memory, np.float32).reshape(shape)


class OnnxLanguageModel:
    longest_prompt = LONGEST_PROMPT

    def __init__(
        self,
        checkpoint: Checkpoint,
        folder: Path,
        threads: int,
        prefix: Sequence[int] = (),
        context: int = CONTEXT,
        batch: int = 1,
    ) -> None:
        """`prefix` is how prompts usually begin: its keys and values are computed once."""
        self.context = context
        self._checkpoint = checkpoint
        self._prefix = list(prefix)
        self._holds_prefix = False
        self._length = 0
        self._session = open_session(folder / GRAPH_FILE, session_options(threads))
        self._binding = self._session.io_binding()
        config = checkpoint.config
        self._cache = _lazy_zeros(config.layers, 2, batch, config.kv_heads, context, config.head_size)
        for layer, pair in enumerate(self._cache):
            for kind, memory in zip(("key", "value"), pair, strict=True):
                value = ort.OrtValue.ortvalue_from_numpy(memory)
                self._binding.bind_ortvalue_input(f"past_{kind}.{layer}", value)
                self._binding.bind_ortvalue_output(f"present_{kind}.{layer}", value)
        self._logits_index = 2 * config.layers

    def prefill(self, ids: Sequence[int]) -> Floats:
        shared = len(self._prefix)
        if not shared or len(ids) <= shared or list(ids[:shared]) != self._prefix:
            self.rewind()
            return self._extend_one(ids)
        # Always cut at the same place: rounding, and so the take, must not depend on the phrase before.
        if not self._holds_prefix:
            self.rewind()
            self._extend_one(self._prefix)
            self._holds_prefix = True
        self._length = shared
        return self._extend_one(ids[shared:])

    def step(self, token: int) -> Floats:
        return self._extend_one([token])

    def rewind(self) -> None:
        self._length = 0
        self._holds_prefix = False

    def extend(self, ids: Sequence[Sequence[int]], every_position: bool = False) -> Floats:
        """Add equally many ids to each sequence of the batch; the logits are [batch, positions, rows]."""
        new = len(ids[0])
        total = self._length + new
        if total > self.context:
            raise ValueError(f"{total} ids do not fit in a context of {self.context}")
        binding = self._binding
        feed = {
            "embeddings": np.stack([self._checkpoint.embed(sequence) for sequence in ids]),
            "last": np.full(len(ids), total - 1, np.int32),
            "total": np.array(total, np.int32),
            "wanted": np.arange(new) if every_position else _LAST_POSITION,
        }
        for name, value in feed.items():
            binding.bind_cpu_input(name, value)
        binding.bind_output("logits")
        self._session.run_with_iobinding(binding)
        self._length = total
        return np.array(binding.get_outputs_as_ortvaluevector()[self._logits_index].numpy())

    def _extend_one(self, ids: Sequence[int]) -> Floats:
        logits: Floats = self.extend([ids])[0, 0]
        return logits
