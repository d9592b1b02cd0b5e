"""Just enough of an exporter to write .tflite files without PyTorch."""

from dataclasses import dataclass
from math import prod

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

_ALIGNMENT = 64
_OPTIONS = {
    "ADD": "Add",
    "SUB": "Sub",
    "MUL": "Mul",
    "DIV": "Div",
    "BATCH_MATMUL": "BatchMatMul",
    "CONCATENATION": "Concatenation",
    "FULLY_CONNECTED": "FullyConnected",
    "GATHER": "Gather",
    "MEAN": "Reducer",
    "SUM": "Reducer",
    "SOFTMAX": "Softmax",
}


@dataclass(frozen=True)
class Style:
    """The things about the published graphs that nobody has written down."""

    integers: type = np.int64
    scalar: tuple = ()
    naming: str = "numbers"  # or "words", or "nothing": no signature, and names that tell nothing
    reversed: bool = False  # the order in which tensors are listed


class Value:
    def __init__(self, model, index, shape, dtype):
        self.model, self.index, self.shape, self.dtype = model, index, tuple(shape), np.dtype(dtype)

    def op(self, kind, *others, shape=None, dtype=None, **options):
        return self.model.op(kind, [self, *others], self.shape if shape is None else shape, dtype, **options)

    def binary(self, kind, other):
        if not isinstance(other, Value):
            other = self.model.constant(np.asarray(other, self.dtype))
        return self.op(kind, other, shape=np.broadcast_shapes(self.shape, other.shape))

    def __add__(self, other):
        return self.binary("ADD", other)

    def __sub__(self, other):
        return self.binary("SUB", other)

    def __mul__(self, other):
        return self.binary("MUL", other)

    def __truediv__(self, other):
        return self.binary("DIV", other)

    def cast(self, dtype):
        return self if self.dtype == dtype else self.op("CAST", dtype=dtype)

    def reshape(self, *shape):
        shape = [prod(self.shape) // -prod(shape) if length == -1 else length for length in shape]
        return self.op("RESHAPE", np.int32(shape), shape=shape)

    def transpose(self, *axes):
        return self.op("TRANSPOSE", np.int32(axes), shape=[self.shape[axis] for axis in axes])

    def slice(self, axis, start, length):
        begin, shape = [0] * len(self.shape), list(self.shape)
        begin[axis], shape[axis] = start, length
        return self.op("SLICE", np.int32(begin), np.int32(shape), shape=shape)

    def reduce(self, kind, axis=-1):
        shape = list(self.shape)
        shape[axis] = 1
        return self.op(kind, np.int32([axis % len(shape)]), shape=shape, keepDims=True)

    def gather(self, indices):
        return self.op("GATHER", indices, shape=(*indices.shape, *self.shape[1:]))

    def linear(self, weights):
        """Of [rows, inputs], by [outputs, inputs]. Half-precision weights are widened as the graph loads."""
        if not isinstance(weights, Value):
            weights = self.model.constant(weights)
        if weights.dtype == np.float16:
            weights = weights.op("DEQUANTIZE", dtype=np.float32)
        return self.op("FULLY_CONNECTED", weights, None, shape=(self.shape[0], weights.shape[0]))

    def matmul(self, other, transposed=False):
        shape = (*self.shape[:-1], other.shape[-2 if transposed else -1])
        return self.op("BATCH_MATMUL", other, shape=shape, adjY=transposed)

    def softmax(self):
        return self.op("SOFTMAX", beta=1.0)

    def silu(self):
        return self * self.op("LOGISTIC")

    def clamp(self):
        """To between 0 and 1."""
        return self.binary("MAXIMUM", 0).binary("MINIMUM", 1)


def concatenate(values, axis):
    shape = list(values[0].shape)
    shape[axis] = sum(value.shape[axis] for value in values)
    return values[0].op("CONCATENATION", *values[1:], shape=shape, axis=axis % len(shape))


class Model:
    def __init__(self, style):
        self.style = style
        self._graph = schema.SubGraphT(tensors=[], operators=[], name="main")
        self._kinds, self._arrays, self._inputs, self.outputs = [], [], {}, {}

    def _value(self, shape, dtype, buffer=0):
        tensors = self._graph.tensors
        kind = getattr(schema.TensorType, np.dtype(dtype).name.upper())
        name = "tensor_" + "".join(chr(97 + int(digit)) for digit in str(len(tensors)))
        tensors.append(schema.TensorT(shape=list(shape), type=kind, buffer=buffer, name=name, hasRank=True))
        return Value(self, len(tensors) - 1, shape, dtype)

    def input(self, word, shape, dtype=np.float32):
        self._inputs[word] = self._value(shape, dtype)
        return self._inputs[word]

    def integer_input(self, word, shape=None):
        return self.input(word, shape or self.style.scalar, self.style.integers).cast(np.int32)

    def returning(self, **outputs):
        self.outputs = outputs
        return self

    def constant(self, array):
        self._arrays.append(np.ascontiguousarray(array))
        return self._value(array.shape, array.dtype, len(self._arrays))

    def op(self, kind, inputs, shape, dtype=None, **options):
        inputs = [self.constant(value) if isinstance(value, np.ndarray) else value for value in inputs]
        result = self._value(shape, dtype or inputs[0].dtype)
        if kind not in self._kinds:
            self._kinds.append(kind)
        operator = schema.OperatorT(
            opcodeIndex=self._kinds.index(kind),
            inputs=[-1 if value is None else value.index for value in inputs],
            outputs=[result.index],
        )
        if kind in _OPTIONS:
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, f"{_OPTIONS[kind]}Options")
            operator.builtinOptions = getattr(schema, f"{_OPTIONS[kind]}OptionsT")(**options)
        self._graph.operators.append(operator)
        return result

    def _listed(self, values, stem):
        entries = [
            schema.TensorMapT(word if self.style.naming == "words" else f"{stem}_{number}", value.index)
            for number, (word, value) in enumerate(values.items())
        ]
        return entries[::-1] if self.style.reversed else entries

    def write(self, path):
        """The weights follow the flatbuffer, as they do in the exports of large models."""
        inputs, outputs = self._listed(self._inputs, "args"), self._listed(self.outputs, "output")
        self._graph.inputs = [entry.tensorIndex for entry in inputs]
        self._graph.outputs = [entry.tensorIndex for entry in outputs]
        codes = [getattr(schema.BuiltinOperator, kind) for kind in self._kinds]
        # Small constants stay within it: shapes and axes are read while the graph is parsed.
        buffers = [
            schema.BufferT(data=np.frombuffer(array.tobytes(), np.uint8))
            if array.nbytes <= _ALIGNMENT
            else schema.BufferT(offset=1, size=array.nbytes)
            for array in self._arrays
        ]
        model = schema.ModelT(
            version=3,
            operatorCodes=[
                schema.OperatorCodeT(deprecatedBuiltinCode=min(code, 127), builtinCode=code) for code in codes
            ],
            subgraphs=[self._graph],
            buffers=[schema.BufferT(), *buffers],
        )
        if self.style.naming != "nothing":
            model.signatureDefs = [schema.SignatureDefT(inputs, outputs, "serving_default", 0)]

        def packed():
            builder = flatbuffers.Builder()
            builder.Finish(model.Pack(builder), b"TFL3")
            return builder.Output()

        with path.open("wb") as file:
            file.seek(len(packed()))
            for buffer, array in zip(buffers, self._arrays, strict=True):
                if buffer.offset:
                    buffer.offset = file.seek(-file.tell() % _ALIGNMENT, 1)
                    file.write(array.data)
            file.write(bytes(_ALIGNMENT))
            file.seek(0)
            file.write(packed())
