"""Replacing attention that an export spelt out by the runtime's fused operator.

Spelt out, it holds several arrays of heads × positions² at once. The mask is dropped, since ours allows
everything. Whatever is not recognised stays as it is.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from onnx import NodeProto, helper, numpy_helper

_UNCHANGING = ("Cast", "Identity")
_SCALING = ("Mul", "Div")


class _Wiring:
    def __init__(self, nodes: Sequence[NodeProto]) -> None:
        self.maker = {name: node for node in nodes for name in node.output}
        self.users: dict[str, list[NodeProto]] = defaultdict(list)
        for node in nodes:
            for name in node.input:
                self.users[name].append(node)

    def scores_before(self, softmax: NodeProto) -> list[NodeProto]:
        """The nodes from the product of queries and keys up to `softmax`, or none."""
        chain = [softmax]
        while chain[0].op_type != "MatMul":
            node = self.maker.get(chain[0].input[0])
            if node is None or node.op_type not in ("MatMul", "Add", *_SCALING, *_UNCHANGING):
                return []
            if len(self.users[node.output[0]]) > 1:
                return []
            chain.insert(0, node)
        return chain

    def shares_after(self, softmax: NodeProto) -> list[NodeProto]:
        """The nodes after `softmax` up to its product with the values, or none."""
        chain = [softmax]
        while chain[-1].op_type != "MatMul":
            users = self.users[chain[-1].output[0]]
            kinds = [user.op_type for user in users]
            # PyTorch zeroes the NaN of a row that is masked whole.
            if kinds not in (["MatMul"], ["IsNaN", "Where"], *([kind] for kind in _UNCHANGING)):
                return []
            chain += users
        return chain[1:] if chain[-1].input[0] == chain[-2].output[0] else []


def _fused(chain: Sequence[NodeProto]) -> Iterator[NodeProto]:
    """Each head becomes one item of a batch, so their number need not be known."""
    (queries, keys), values, result = chain[0].input, chain[-1].input[1], chain[-1].output[0]

    def op(kind: str, inputs: list[str], output: str, **attributes: Any) -> NodeProto:
        return helper.make_node(kind, inputs, [f"{result}/{output}"], **attributes)

    for number, node in enumerate(node for node in chain if node.op_type in _SCALING):
        yield op(node.op_type, [queries, node.input[1]], f"scaled{number}")
        queries = f"{result}/scaled{number}"
    yield op("Constant", [], "first", value=numpy_helper.from_array(np.array([0], np.int64)))
    yield op("Transpose", [keys], "keys", perm=[0, 1, 3, 2])
    for name, value in zip("qkv", (queries, f"{result}/keys", values), strict=True):
        yield op("Squeeze", [value, f"{result}/first"], name)
    inputs = [f"{result}/{name}" for name in "qkv"]
    yield op("MultiHeadAttention", inputs, "heads", domain="com.microsoft", num_heads=1, scale=1.0)
    yield helper.make_node("Unsqueeze", [f"{result}/heads", f"{result}/first"], [result])


def fuse_attention(nodes: Sequence[NodeProto]) -> list[NodeProto]:
    wiring = _Wiring(nodes)
    replacements: dict[str, list[NodeProto]] = {}
    for softmax in (node for node in nodes if node.op_type == "Softmax"):
        before, after = wiring.scores_before(softmax), wiring.shares_after(softmax)
        if before and after:
            replacements |= {node.output[0]: [] for node in before + after}
            replacements[after[-1].output[0]] = list(_fused(before + after))
    return [new for node in nodes for new in replacements.get(node.output[0], [node])]
