"""The language model in its three graphs: embeddings, a bidirectional backbone, and heads."""

from pathlib import Path

import numpy as np

from ...models.files import damaged
from ..onnx.named_graph import NamedGraph
from .codes import CODEBOOKS, MASK, Codes, Floats

_PROBE_LENGTH = 12
# A causal graph moves by nothing at all and the published one by about 7.
_LEAST_MOVEMENT = 1e-3


class Embeddings:
    def __init__(self, path: Path) -> None:
        # A table look-up is too brief to share among threads.
        self._graph = NamedGraph(path, 1, ("input_ids", "audio_mask"), "inputs_embeds")

    def __call__(self, ids: Codes, text_length: int) -> Floats:
        is_audio = np.arange(ids.shape[1]) >= text_length
        return np.asarray(self._graph(ids[None], is_audio[None])[0], np.float32)


class Backbone:
    def __init__(self, path: Path, threads: int) -> None:
        self._graph = NamedGraph(path, threads, ("inputs_embeds", "attention_mask"), "hidden_states")

    def __call__(self, embeddings: Floats) -> Floats:
        everywhere = np.ones((1, 1, len(embeddings), len(embeddings)), np.bool_)
        return np.asarray(self._graph(embeddings[None], everywhere)[0], np.float32)

    def require_bidirectional(self, embed: Embeddings) -> float:
        """How far changing the last token moves the earlier positions. It must, or speech is a buzz."""
        ids = np.random.default_rng(0).integers(0, MASK, (CODEBOOKS, _PROBE_LENGTH + 1))
        first, second = (self(embed(np.delete(ids, last, axis=1), 0))[:-1] for last in (-1, -2))
        movement = float(np.abs(first - second).max())
        if not np.isfinite(movement) or movement < _LEAST_MOVEMENT:
            fault = "is causal" if np.isfinite(movement) else "computes values that are not numbers"
            raise damaged(self._graph.path, f"the backbone {fault}, so it could only make noise")
        return movement


class Network:
    def __init__(self, embeddings: Path, backbone: Path, heads: Path, threads: int) -> None:
        self.embed = Embeddings(embeddings)
        self._backbone = Backbone(backbone, threads)
        self._backbone.require_bidirectional(self.embed)
        self._heads = NamedGraph(heads, threads, ("hidden_states",), "logits")

    def logits(self, embeddings: Floats, frames: int) -> Floats:
        """One pass: the logits of the last `frames` positions, as [codebook, frame, code]."""
        return np.asarray(self._heads(self._backbone(embeddings)[None, -frames:])[0], np.float32)
