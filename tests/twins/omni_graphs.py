"""A small builder of ONNX graphs, and random 4-bit matrices to put in them."""

from dataclasses import dataclass

import numpy as np
import onnx
from onnx import helper, numpy_helper


def pack_nibbles(values):
    if values.shape[-1] % 2:
        values = np.pad(values, [(0, 0)] * (values.ndim - 1) + [(0, 1)])
    return values[..., ::2] | values[..., 1::2] << 4


@dataclass
class FourBit:
    """A matrix [rows, columns] that 4 bits hold exactly, so that every precision of a twin is one model."""

    levels: np.ndarray  # [rows, blocks, block], 0 to 15
    scales: np.ndarray  # [rows, blocks]
    zeros: np.ndarray

    @classmethod
    def random(cls, random, rows, columns, deviation, block=32, symmetric=False):
        shape = (rows, columns // block)
        levels = random.integers(1, 16, (*shape, block), np.uint8)
        # Scales of a few bits keep the products exact in float16 too.
        scales = random.integers(6, 12, shape) * 2.0 ** np.round(np.log2(deviation / 37))
        zeros = np.full(shape, 8, np.uint8) if symmetric else random.integers(7, 10, shape, np.uint8)
        return cls(levels, scales.astype(np.float32), zeros)

    def floats(self):
        blocks = (self.levels.astype(np.float32) - self.zeros[..., None]) * self.scales[..., None]
        return blocks.reshape(len(blocks), -1)


class Builder:
    def __init__(self, dtype=np.float32):
        self.dtype = dtype
        self.nodes, self.weights, self.inputs = [], [], []

    def input(self, name, dtype, shape):
        self.inputs.append(_value(name, dtype, shape))
        return name

    def weight(self, values):
        if values.dtype.kind == "f":
            values = values.astype(self.dtype, copy=False)
        self.weights.append(numpy_helper.from_array(values, f"weight_{len(self.weights)}"))
        return self.weights[-1].name

    def op(self, kind, *inputs, **attributes):
        """Arrays become initialisers, and numbers and lists become Constant nodes."""
        names = [self._name(value) for value in inputs]
        name = f"/{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [f"{name}_output_0"], name, **attributes))
        return self.nodes[-1].output[0]

    def _name(self, value):
        if isinstance(value, str):
            return value
        if isinstance(value, np.ndarray):
            return self.weight(value)
        values = np.array(value)
        values = values.astype(self.dtype) if values.dtype.kind == "f" else values
        return self.op("Constant", value=numpy_helper.from_array(values))

    def cast(self, value, dtype):
        return self.op("Cast", value, to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))

    def linear(self, x, matrix, quantised, **attributes):
        if not quantised:
            return self.op("MatMul", x, matrix.floats().T)
        rows, blocks, block = matrix.levels.shape
        arrays = [pack_nibbles(matrix.levels), matrix.scales.ravel()]
        if (matrix.zeros != 8).any():
            arrays.append(pack_nibbles(matrix.zeros).ravel())
        shape = {"K": blocks * block, "N": rows, "bits": 4, "block_size": block}
        return self.op("MatMulNBits", x, *arrays, domain="com.microsoft", **shape, **attributes)

    def save(self, path, output, dtype, shape, sidecar=False, opset=20):
        """Write the graph, with the last node's result as `output`."""
        self.nodes[-1].output[0] = output
        graph = helper.make_graph(self.nodes, "twin", self.inputs, [_value(output, dtype, shape)])
        opsets = [helper.make_opsetid("", opset), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, ir_version=10, opset_imports=opsets)
        model.graph.initializer.extend(self.weights)
        path.parent.mkdir(parents=True, exist_ok=True)
        data = path.with_name(f"{path.name}.data")
        data.unlink(missing_ok=True)
        onnx.save(model, path, save_as_external_data=sidecar, location=data.name)


def _value(name, dtype, shape):
    return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), shape)
