"""Building the language model's ONNX graph from a Qwen3 or Llama checkpoint.

One graph serves prompts and single tokens alike:

    embeddings [batch, new, hidden]    the tokens that follow those already in the cache
    last [batch], total []             the last position, and the length, once they are added
    wanted [n]                         which of the new positions get logits
    past_key.N, past_value.N           [batch, kv heads, context, head size]
 -> logits [batch, n, head rows]
    present_key.N, present_value.N     to be bound to the same memory as the past
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ....messages import Message
from ....progress import Progress, unreported
from ...onnx.int8_product import round_to_int8
from ..checkpoint import Checkpoint, MatrixName
from .graph_writer import CONTRIB, Graph, Matrix, writing_graph

# Asked once for each matrix, layer by layer, in the order qkv, o, gate_up, down.
Matrices = Callable[[int, MatrixName], Matrix]

POSITIONS = 2048


def build_language_model(
    checkpoint: Checkpoint,
    folder: Path,
    head_rows: NDArray[np.integer],
    precision: str,
    progress: Progress = unreported,
    matrices: Matrices | None = None,
    float_head: bool = False,
) -> None:
    """Write the graph into `folder`. The head is int8, unless `precision` is fp32 or `float_head` is set.

    `matrices` supplies the layers' weights in place of those of int8 or fp32.
    """
    config = checkpoint.config
    task = Message("mio.building", "Building the {precision} language model", precision=precision)

    def rounded(layer: int, name: MatrixName) -> Matrix:
        weights = checkpoint.matrix(layer, name)
        return weights if precision == "fp32" else round_to_int8(weights)

    with writing_graph(folder) as graph:
        graph.output("logits", ["batch", "n", len(head_rows)])
        network = _Network(graph, checkpoint, matrices or rounded)
        for layer in range(config.layers):
            progress(task, layer, config.layers + 1)
            network.add_attention(layer)
            network.add_feed_forward(layer)
        head = checkpoint.head(head_rows)
        network.add_head(head if precision == "fp32" or float_head else round_to_int8(head))
    progress(task, config.layers + 1, config.layers + 1)


class _Network:
    def __init__(self, graph: Graph, checkpoint: Checkpoint, matrices: Matrices) -> None:
        self._graph, self._checkpoint, self._matrices = graph, checkpoint, matrices
        self._config = config = checkpoint.config
        self._residual = graph.input("embeddings", np.float32, ["batch", "new", config.hidden])
        self._branch: str | None = None  # not yet added: the next norm does that in the same pass
        self._lengths = graph.input("last", np.int32, ["batch"]), graph.input("total", np.int32, [])
        speeds = config.theta ** -(np.arange(0, config.head_size, 2) / config.head_size)
        angles = np.outer(np.arange(POSITIONS), speeds)
        self._rotation = [graph.constant(wave(angles).astype(np.float32)) for wave in (np.cos, np.sin)]

    def add_attention(self, layer: int) -> None:
        graph, config = self._graph, self._config
        queries, keys = config.heads * config.head_size, config.kv_heads * config.head_size
        x = self._normed(f"model.layers.{layer}.input_layernorm")
        qkv = graph.linear(x, self._matrices(layer, "qkv"), config.hidden)
        q, k, v = graph.split(qkv, queries, keys, keys)
        if config.has_qk_norm:
            q = self._normed_by_head(q, config.heads, f"model.layers.{layer}.self_attn.q_norm")
            k = self._normed_by_head(k, config.kv_heads, f"model.layers.{layer}.self_attn.k_norm")
        shape: list[int | str] = ["batch", config.kv_heads, "context", config.head_size]
        past = [graph.input(f"past_{kind}.{layer}", np.float32, shape) for kind in ("key", "value")]
        present = [graph.output(f"present_{kind}.{layer}", shape) for kind in ("key", "value")]
        attended = graph.fresh()
        graph.node(
            "GroupQueryAttention",
            [q, k, v, *past, *self._lengths, *self._rotation],
            [attended, *present],
            domain=CONTRIB,
            num_heads=config.heads,
            kv_num_heads=config.kv_heads,
            do_rotary=1,
        )
        self._branch = graph.linear(attended, self._matrices(layer, "o"), queries)

    def add_feed_forward(self, layer: int) -> None:
        graph, config = self._graph, self._config
        x = self._normed(f"model.layers.{layer}.post_attention_layernorm")
        x = graph.swiglu(
            graph.linear(x, self._matrices(layer, "gate_up"), config.hidden), config.feed_forward
        )
        self._branch = graph.linear(x, self._matrices(layer, "down"), config.feed_forward)

    def add_head(self, head: Matrix) -> None:
        graph = self._graph
        x = graph.op("Gather", self._normed("model.norm"), graph.input("wanted", np.int64, ["n"]), axis=1)
        graph.node("Identity", [graph.linear(x, head, self._config.hidden)], ["logits"])

    def _gain(self, name: str, size: int) -> str:
        return self._graph.constant(self._checkpoint.tensor(f"{name}.weight", (size,)))

    def _normed(self, name: str) -> str:
        graph, eps = self._graph, self._config.eps
        gain = self._gain(name, self._config.hidden)
        if self._branch is None:
            return graph.op("SimplifiedLayerNormalization", self._residual, gain, epsilon=eps, axis=-1)
        normed, summed = graph.fresh(), graph.fresh()
        graph.node(
            "SkipSimplifiedLayerNormalization",
            [self._residual, self._branch, gain],
            [normed, "", "", summed],
            domain=CONTRIB,
            epsilon=eps,
        )
        self._residual = summed
        return normed

    def _normed_by_head(self, x: str, heads: int, name: str) -> str:
        graph, size = self._graph, self._config.head_size
        x = graph.reshape(x, 0, 0, heads, size)
        x = graph.op(
            "SimplifiedLayerNormalization", x, self._gain(name, size), epsilon=self._config.eps, axis=-1
        )
        return graph.reshape(x, 0, 0, heads * size)
