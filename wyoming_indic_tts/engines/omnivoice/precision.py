"""Finding half precision anywhere in a graph, and converting it to float32.

On x86 the runtime computes a float16 graph in float32 anyway. On arm64 it really uses float16, in which the
vocoder overflows and every sample is NaN. So the graph is judged, not the machine.
"""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import AttributeProto, TensorProto, TypeProto, numpy_helper

from ...messages import Message
from ...models.files import damaged
from ...models.machine import require_disk

_LOGGER = logging.getLogger(__name__)

_HALF = {TensorProto.FLOAT16, TensorProto.BFLOAT16}
_FULL = {
    TensorProto.UNDEFINED,
    TensorProto.FLOAT,
    TensorProto.DOUBLE,
    TensorProto.INT32,
    TensorProto.INT64,
    TensorProto.BOOL,
}
_ATTRIBUTES_NAMING_A_TYPE = {"to", "dtype", "output_dtype", "output_datatype", "stash_type"}


def _typed_fields(message: Any) -> Iterator[tuple[Any, str]]:
    """Every field that names an element type. Walking the whole message misses no subgraph or function."""
    if isinstance(message, TensorProto):
        yield message, "data_type"
    elif isinstance(message, TypeProto.Tensor | TypeProto.SparseTensor):
        yield message, "elem_type"
    elif isinstance(message, AttributeProto) and message.name in _ATTRIBUTES_NAMING_A_TYPE:
        yield message, "i"
    else:
        for field, value in message.ListFields():
            if field.message_type is not None:
                for child in [value] if hasattr(value, "ListFields") else value:
                    yield from _typed_fields(child)


def read_graph(path: Path) -> onnx.ModelProto:
    """The graph without the weights that its sidecars hold."""
    try:
        model = onnx.load(path, load_external_data=False)
    except Exception as error:  # protobuf's errors depend on its back end
        raise damaged(path, error) from error
    if not model.graph.node:
        raise damaged(path, "it holds no graph")
    return model


def precision_of(path: Path) -> str:
    """The narrowest arithmetic in a graph: "fp32", "fp16" or "quantised"."""
    types = {getattr(message, field) for message, field in _typed_fields(read_graph(path))}
    if types - _FULL - _HALF:
        return "quantised"
    return "fp16" if types & _HALF else "fp32"


def _upcast(path: Path) -> bytes:
    model = read_graph(path)
    for message, field in list(_typed_fields(model)):
        is_half = getattr(message, field) in _HALF
        if isinstance(message, TensorProto):
            values = numpy_helper.to_array(message, str(path.parent))
            message.CopyFrom(
                numpy_helper.from_array(values.astype(np.float32) if is_half else values, message.name)
            )
        elif is_half:
            setattr(message, field, TensorProto.FLOAT)
    return bytes(model.SerializeToString())


def graph_files(path: Path) -> list[Path]:
    """A graph and its sidecars."""
    return sorted(path.parent.glob(f"{path.name}*"))


def copy_if_half(path: Path, folder: Path) -> None:
    """If `path` is an fp16 graph, write a float32 one of the same name into `folder`."""
    if precision_of(path) != "fp16":
        return
    _LOGGER.info("%s is fp16, which can overflow to NaN on arm64. Converting it to fp32.", path)
    size = sum(file.stat().st_size for file in graph_files(path))
    require_disk(folder, 2 * size, Message("omni.converting", "Converting {name} to fp32", name=path.name))
    try:
        converted = _upcast(path)
    except (ValueError, onnx.checker.ValidationError) as error:
        raise damaged(path, error) from error
    (folder / path.name).write_bytes(converted)
