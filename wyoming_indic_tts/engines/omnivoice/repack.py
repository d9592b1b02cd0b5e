"""Rewriting a 4-bit backbone for faster kernels, node by node: no layout or name in the graph is assumed."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

from ...files import replacing, write_file
from ...progress import Progress
from ..onnx.sidecar import stored_tensor
from .attention import fuse_attention
from .codes import Floats

# Channels are mixed in groups of this many before they are rounded, which spreads out the few huge ones.
ROTATION = 64


class _Rewriter:
    """Reads the old graph's tensors and writes the new one's."""

    def __init__(self, model: ModelProto, folder: Path, sidecar: BinaryIO, sidecar_name: str) -> None:
        self.model = model
        self.tensors = {tensor.name: tensor for tensor in self.model.graph.initializer}
        self._folder, self._sidecar, self._sidecar_name = folder, sidecar, sidecar_name
        self._written: dict[str, TensorProto] = {}

    def read(self, name: str) -> NDArray[Any]:
        copy = TensorProto()  # reading fills the message, which would then hold on to the bytes
        copy.CopyFrom(self.tensors[name])
        return numpy_helper.to_array(copy, str(self._folder))

    def write(self, name: str, values: NDArray[Any]) -> str:
        if name not in self._written:
            self._written[name] = stored_tensor(name, values, self._sidecar, self._sidecar_name)
        return name

    def finish(self, nodes: list[NodeProto], replaced: set[str]) -> bytes:
        used = {name for node in nodes for name in node.input}
        for name in self.tensors:
            if name in used or name not in replaced:
                self.write(name, self.read(name))
        old = self.model.graph
        graph = helper.make_graph(nodes, old.name, old.input, old.output, list(self._written.values()))
        graph.value_info.extend(value for value in old.value_info if value.name in used)
        model = helper.make_model(
            graph, ir_version=self.model.ir_version, opset_imports=self.model.opset_import
        )
        model.functions.extend(self.model.functions)
        return bytes(model.SerializeToString())


Rule = Callable[[_Rewriter, NodeProto], Iterator[NodeProto]]


def attributes_of(node: NodeProto) -> dict[str, Any]:
    return {attribute.name: helper.get_attribute_value(attribute) for attribute in node.attribute}


def _at_accuracy_level(level: int) -> Rule:
    def rule(rewriter: _Rewriter, node: NodeProto) -> Iterator[NodeProto]:
        attributes: dict[str, Any] = attributes_of(node) | {"accuracy_level": level}
        yield helper.make_node(node.op_type, node.input, node.output, domain=node.domain, **attributes)

    return rule


def _nibbles(packed: NDArray[Any], rows: int) -> Floats:
    packed = packed.reshape(rows, -1)
    return np.stack([packed & 15, packed >> 4], axis=-1).reshape(rows, -1).astype(np.float32)


def _weights(rewriter: _Rewriter, node: NodeProto) -> Floats:
    """A MatMulNBits node's matrix, as [outputs, inputs]."""
    shape = attributes_of(node)
    rows, blocks = shape["N"], -(-shape["K"] // shape["block_size"])
    inputs: list[str] = [*node.input, ""]
    _, packed, scales, zeros, *extras = inputs
    if shape.get("bits", 4) != 4 or any(extras) or (zeros and rewriter.read(zeros).dtype != np.uint8):
        raise ValueError(f"{node.name} is not a plain 4-bit product")
    weights = _nibbles(rewriter.read(packed), rows).reshape(rows, blocks, -1)
    weights -= _nibbles(rewriter.read(zeros), rows)[:, :blocks, None] if zeros else 8
    weights *= rewriter.read(scales).reshape(rows, blocks, 1)
    return weights.reshape(rows, -1)[:, : shape["K"]]


def _rotation(channels: int) -> Floats:
    """An orthogonal matrix whose entries are all of one size: Hadamard's, with random signs."""
    matrix: NDArray[Any] = np.ones((1, 1))
    while len(matrix) < ROTATION and channels % (2 * len(matrix)) == 0:
        matrix = np.kron(matrix, [[1, 1], [1, -1]])
    signs = np.random.default_rng(0).choice([-1, 1], (len(matrix), 1))
    return np.asarray(signs * matrix / np.sqrt(len(matrix)), np.float32)


def _as_rotated_int8(rewriter: _Rewriter, node: NodeProto) -> Iterator[NodeProto]:
    """x·W as (x·R)·(Rᵀ·W) in integers, with a scale for each position of x and for each column of W."""
    weights = _weights(rewriter, node)
    rows, channels = weights.shape
    rotation = _rotation(channels)
    rotated = (weights.reshape(-1, len(rotation)) @ rotation).reshape(rows, channels)
    # AVX2 adds neighbouring products in 16 bits, which saturates unless each pair's sum fits a byte too.
    pairs = rotated[:, : channels - 1 : 2] + rotated[:, 1::2]
    steps = np.maximum(np.abs(rotated).max(axis=1), np.abs(pairs).max(axis=1)).clip(min=1e-20) / 127
    x, y = node.input[0], node.output[0]

    def constant(value: object, dtype: type = np.int64) -> str:
        return rewriter.write(f"int8/{dtype.__name__}/{value}", np.array(value, dtype))

    def op(kind: str, inputs: list[str], output: str, **attributes: Any) -> NodeProto:
        return helper.make_node(kind, inputs, [output], **attributes)

    middle, one = constant(128, np.uint8), constant(1, np.float32)
    # Products that share an input yield these nodes again, and the repeats are dropped.
    yield op("Shape", [x], f"{x}/shape")
    yield op("Reshape", [x, constant([-1, len(rotation)])], f"{x}/groups")
    yield op(
        "MatMul", [f"{x}/groups", rewriter.write(f"int8/rotation{len(rotation)}", rotation)], f"{x}/mixed"
    )
    yield op("Reshape", [f"{x}/mixed", f"{x}/shape"], f"{x}/rotated")
    yield op("Abs", [f"{x}/rotated"], f"{x}/sizes")
    yield op("ReduceMax", [f"{x}/sizes", constant([-1])], f"{x}/peak")
    yield op("Max", [f"{x}/peak", constant(1e-20, np.float32)], f"{x}/range")
    yield op("Div", [f"{x}/range", constant(127, np.float32)], f"{x}/step")
    yield op("Div", [f"{x}/rotated", f"{x}/step"], f"{x}/levels")
    yield op("QuantizeLinear", [f"{x}/levels", one, middle], f"{x}/bytes")
    levels = rewriter.write(f"{y}/weights", np.rint(rotated / steps[:, None]).astype(np.int8).T)
    inputs = [f"{x}/bytes", levels, one, rewriter.write(f"{y}/steps", steps), middle]
    yield op("MatMulIntegerToFloat", inputs, f"{y}/unscaled", domain="com.microsoft")
    yield op("Mul", [f"{y}/unscaled", f"{x}/step"], y)


KERNELS: dict[str, Rule] = {
    "float": _at_accuracy_level(0),
    "block-int8": _at_accuracy_level(4),
    "rotated-int8": _as_rotated_int8,
}


def repack(model: ModelProto, folder: Path, kernel: str, target: Path, progress: Progress) -> None:
    """Write `model`, whose weights are in `folder`, as `target`. Raises ValueError on an unknown layout."""
    sidecar = target.with_name(f"{target.name}.data")
    with replacing(sidecar) as scratch, scratch.open("wb") as data:
        rewriter = _Rewriter(model, folder, data, sidecar.name)
        nodes: dict[tuple[str, ...], NodeProto] = {}
        replaced: set[str] = set()
        for done, node in enumerate(model.graph.node):
            new = [node]
            if node.op_type == "MatMulNBits":
                progress("Fitting OmniVoice to this CPU", done, len(model.graph.node))
                replaced.update(node.input)
                new = list(KERNELS[kernel](rewriter, node))
            for made in new:
                nodes.setdefault(tuple(made.output), made)
        graph = rewriter.finish(fuse_attention(list(nodes.values())), replaced)
    write_file(target, graph)
