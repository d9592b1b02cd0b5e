"""Writing a graph's weights to the file beside it one at a time, so that they are never all in memory."""

from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

# Each weight starts on a page of any size in use, so that the runtime can map it and let it go alone.
_ALIGNMENT = 65_536
_LARGEST_INLINE = 16_384


def stored_tensor(name: str, values: NDArray[Any], sidecar: BinaryIO, sidecar_name: str) -> TensorProto:
    """An initialiser for `values`. Unless they are few, they are appended to `sidecar`."""
    if values.nbytes <= _LARGEST_INLINE:
        return numpy_helper.from_array(values, name)
    sidecar.write(bytes(-sidecar.tell() % _ALIGNMENT))
    kind = helper.np_dtype_to_tensor_dtype(values.dtype)
    tensor = TensorProto(name=name, dims=values.shape, data_type=kind, data_location=TensorProto.EXTERNAL)
    for key, value in {"location": sidecar_name, "offset": sidecar.tell(), "length": values.nbytes}.items():
        tensor.external_data.add(key=key, value=str(value))
    sidecar.write(np.ascontiguousarray(values).data)
    return tensor
