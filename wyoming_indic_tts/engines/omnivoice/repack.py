"""Rewriting a 4-bit backbone for faster kernels, node by node: no layout or name in the graph is assumed."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

from ...files import replacing, write_file
from ...messages import Message
from ...progress import Progress
from ..onnx.int8_product import Int8Products, round_to_int8
from ..onnx.sidecar import stored_tensor
from .attention import fuse_attention
from .codes import Floats

TASK = Message("omni.fitting", "Fitting OmniVoice to this CPU")


class _Rewriter:
    """Reads the old graph's tensors and writes the new one's."""

    def __init__(self, model: ModelProto, folder: Path, sidecar: BinaryIO, sidecar_name: str) -> None:
        self.model = model
        self.tensors = {tensor.name: tensor for tensor in self.model.graph.initializer}
        self._folder, self._sidecar, self._sidecar_name = folder, sidecar, sidecar_name
        self._written: dict[str, TensorProto] = {}
        self.nodes: list[NodeProto] = []
        self.int8 = Int8Products(self)

    def read(self, name: str) -> NDArray[Any]:
        copy = TensorProto()  # reading fills the message, which would then hold on to the bytes
        copy.CopyFrom(self.tensors[name])
        return numpy_helper.to_array(copy, str(self._folder))

    def write(self, name: str, values: NDArray[Any]) -> str:
        if name not in self._written:
            self._written[name] = stored_tensor(name, values, self._sidecar, self._sidecar_name)
        return name

    def constant(self, values: NDArray[Any] | np.generic) -> str:
        return self.write(f"repacked/constant{len(self._written)}", np.asarray(values))

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        output = f"repacked/value{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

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


Rule = Callable[[_Rewriter, NodeProto], None]


def attributes_of(node: NodeProto) -> dict[str, Any]:
    return {attribute.name: helper.get_attribute_value(attribute) for attribute in node.attribute}


def _at_accuracy_level(level: int) -> Rule:
    def rule(rewriter: _Rewriter, node: NodeProto) -> None:
        attributes: dict[str, Any] = attributes_of(node) | {"accuracy_level": level}
        rewriter.nodes.append(
            helper.make_node(node.op_type, node.input, node.output, domain=node.domain, **attributes)
        )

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


def _as_rotated_int8(rewriter: _Rewriter, node: NodeProto) -> None:
    rewriter.int8.multiply(node.input[0], round_to_int8(_weights(rewriter, node)))
    rewriter.nodes[-1].output[0] = node.output[0]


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
        replaced: set[str] = set()
        for done, node in enumerate(model.graph.node):
            if node.op_type == "MatMulNBits":
                progress(TASK, done, len(model.graph.node))
                replaced.update(node.input)
                KERNELS[kernel](rewriter, node)
            else:
                rewriter.nodes.append(node)
        graph = rewriter.finish(fuse_attention(rewriter.nodes), replaced)
    write_file(target, graph)
