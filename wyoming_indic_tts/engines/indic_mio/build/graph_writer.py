"""Writing an ONNX graph whose weights go to disk as they are added, so that they are never all in memory."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper

from ....files import replacing, write_file
from ...onnx import GRAPH_FILE, WEIGHTS_FILE
from ...onnx.int8_product import Int8Matrix, Int8Products
from ...onnx.sidecar import stored_tensor
from ..backend import Floats
from .quantise import Int4Matrix

Matrix = Floats | Int8Matrix | Int4Matrix
Shape = Sequence[int | str]

CONTRIB = "com.microsoft"
_INT8_ACTIVATIONS = 4


class Graph:
    def __init__(self, weights: BinaryIO) -> None:
        self._weights = weights
        self._numbers = count()
        self._int8 = Int8Products(self)
        self.proto = onnx.GraphProto(name="graph")

    def input(self, name: str, dtype: type, shape: Shape) -> str:
        self.proto.input.append(_value(name, dtype, shape))
        return name

    def output(self, name: str, shape: Shape) -> str:
        self.proto.output.append(_value(name, np.float32, shape))
        return name

    def constant(self, values: NDArray[Any] | np.generic) -> str:
        name = f"w{next(self._numbers)}"
        self.proto.initializer.append(stored_tensor(name, np.asarray(values), self._weights, WEIGHTS_FILE))
        return name

    def integers(self, *values: int) -> str:
        return self.constant(np.array(values, np.int64))

    def fresh(self) -> str:
        return f"t{next(self._numbers)}"

    def node(self, kind: str, inputs: Sequence[str], outputs: Sequence[str], **attributes: Any) -> None:
        self.proto.node.append(helper.make_node(kind, inputs, outputs, self.fresh(), **attributes))

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        output = self.fresh()
        self.node(kind, inputs, [output], **attributes)
        return output

    def split(self, x: str, *sizes: int) -> list[str]:
        parts = [self.fresh() for _ in sizes]
        self.node("Split", [x, self.integers(*sizes)], parts, axis=-1)
        return parts

    def reshape(self, x: str, *shape: int) -> str:
        return self.op("Reshape", x, self.integers(*shape))

    def silu(self, x: str) -> str:
        return self.op("QuickGelu", x, domain=CONTRIB, alpha=1.0)

    def swiglu(self, gate_and_up: str, size: int) -> str:
        gate, up = self.split(gate_and_up, size, size)
        return self.op("Mul", self.silu(gate), up)

    def linear(self, x: str, matrix: Matrix, inputs: int) -> str:
        """Multiply by a matrix of [outputs, inputs]."""
        if isinstance(matrix, Int8Matrix):
            return self._int8.multiply(x, matrix)
        if not isinstance(matrix, Int4Matrix):
            return self.op("MatMul", x, self.constant(matrix.T))
        return self.op(
            "MatMulNBits",
            x,
            self.constant(matrix.packed),
            self.constant(matrix.scales),
            domain=CONTRIB,
            K=inputs,
            N=len(matrix.scales),
            bits=4,
            block_size=matrix.block,
            accuracy_level=_INT8_ACTIVATIONS,
        )


@contextmanager
def writing_graph(folder: Path) -> Iterator[Graph]:
    with replacing(folder / WEIGHTS_FILE) as scratch, scratch.open("wb") as weights:
        graph = Graph(weights)
        yield graph
    opsets = [helper.make_opsetid("", 20), helper.make_opsetid(CONTRIB, 1)]
    model = helper.make_model(graph.proto, ir_version=10, opset_imports=opsets)
    write_file(folder / GRAPH_FILE, model.SerializeToString())


def _value(name: str, dtype: type, shape: Shape) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), shape)
