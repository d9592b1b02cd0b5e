"""Running the graph that `lm_builder` makes, with its key/value cache bound in place."""

from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path

import numpy as np
import onnxruntime as ort

from ..onnx import GRAPH_FILE
from ..onnx.session import open_session, session_options
from .backend import Floats
from .checkpoint import Checkpoint
from .kv_cache import KeyValueCache, Saved

CONTEXT = 1024
# Leaves 768 codes, half a minute, for the speech.
LONGEST_PROMPT = 256
# More would be little faster, and their keys and values would not fit in memory.
MOST_SEQUENCES = 8

_LAST_POSITION = np.array([-1])


class OnnxLanguageModel:
    longest_prompt = LONGEST_PROMPT

    def __init__(
        self,
        checkpoint: Checkpoint,
        folder: Path,
        threads: int,
        prefix: Sequence[int] = (),
        context: int = CONTEXT,
        batch: int | None = None,
    ) -> None:
        """`prefix` is how prompts usually begin: its keys and values are computed once."""
        self.context = context
        self.most_sequences = batch or MOST_SEQUENCES
        self._checkpoint = checkpoint
        self._prefix = list(prefix)
        self._saved_prefix: Saved | None = None
        self._session = open_session(folder / GRAPH_FILE, session_options(threads))
        self._cache = KeyValueCache(checkpoint.config, self.most_sequences, context)
        self._bindings: dict[tuple[int, int], ort.IOBinding] = {}

    def prefill(self, ids: Sequence[int], sequence: Hashable = 0) -> Floats:
        shared = len(self._prefix)
        if not shared or len(ids) <= shared or list(ids[:shared]) != self._prefix:
            shared = 0
        # Always cut at the same place: rounding, and so the take, must not depend on the phrase before.
        self._cache.begin(sequence, self._saved_prefix if shared else None)
        if shared and not self._saved_prefix:
            self._run({sequence: self._prefix})
            self._saved_prefix = self._cache.copy(sequence)
        logits: Floats = self._run({sequence: ids[shared:]})[0, 0]
        return logits

    def step(self, token: int) -> Floats:
        logits: Floats = self.step_together({0: token})[0]
        return logits

    def step_together(self, tokens: Mapping[Hashable, int]) -> Floats:
        return self._run({sequence: [token] for sequence, token in tokens.items()})[:, 0]

    def release(self, sequence: Hashable) -> None:
        self._cache.release(sequence)

    def rewind(self) -> None:
        for sequence in list(self._cache.lengths):
            self.release(sequence)

    def extend(self, ids: Sequence[Sequence[int]], every_position: bool = False) -> Floats:
        """Add equally many ids to the sequences 0, 1, ..., which are equally long."""
        return self._run(dict(enumerate(ids)), every_position)

    def _run(self, ids: Mapping[Hashable, Sequence[int]], every_position: bool = False) -> Floats:
        """The logits are [sequences, positions, rows], in the order of `ids`."""
        for sequence in ids.keys() - self._cache.lengths.keys():
            self._cache.begin(sequence)
        lengths = {sequence: self._cache.lengths[sequence] + len(new) for sequence, new in ids.items()}
        if (total := max(lengths.values())) > self.context:
            raise ValueError(f"{total} ids do not fit in a context of {self.context}")
        first, order = self._cache.arrange(list(ids))
        embeddings = np.stack([self._checkpoint.embed(ids[sequence]) for sequence in order])
        feed = {
            "embeddings": embeddings,
            "last": np.array([lengths[sequence] - 1 for sequence in order], np.int32),
            "total": np.array(total, np.int32),
            "wanted": np.arange(embeddings.shape[1]) if every_position else _LAST_POSITION,
        }
        binding = self._binding(first, len(order))
        for name, value in feed.items():
            binding.bind_cpu_input(name, value)
        binding.bind_output("logits")
        self._session.run_with_iobinding(binding)
        self._cache.lengths |= lengths
        logits: Floats = binding.get_outputs_as_ortvaluevector()[len(self._cache.tensors)].numpy()
        return logits[[order.index(sequence) for sequence in ids]]

    def _binding(self, first: int, count: int) -> ort.IOBinding:
        if (first, count) not in self._bindings:
            self._bindings[first, count] = binding = self._session.io_binding()
            for index, tensor in enumerate(self._cache.tensors):
                name = f"{('key', 'value')[index % 2]}.{index // 2}"
                value = ort.OrtValue.ortvalue_from_numpy(tensor[first : first + count])
                binding.bind_ortvalue_input(f"past_{name}", value)
                binding.bind_ortvalue_output(f"present_{name}", value)
        return self._bindings[first, count]
