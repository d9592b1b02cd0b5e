"""One ONNX graph, called by the names of its inputs and outputs."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime as ort
from numpy.typing import NDArray

from ...errors import EngineError
from ...messages import Message
from ...models.files import damaged
from .session import open_session, session_options

_TYPES = {
    "tensor(float)": np.float32,
    "tensor(float16)": np.float16,
    "tensor(int64)": np.int64,
    "tensor(int32)": np.int32,
    "tensor(bool)": np.bool_,
}


@cache
def _register_shared_arena() -> None:
    """An arena keeps the most memory that it was ever asked for. The graphs take turns, so one serves all."""
    place = ort.OrtMemoryInfo("Cpu", ort.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, ort.OrtMemType.DEFAULT)
    ort.create_and_register_allocator(place, ort.OrtArenaCfg({}))


class NamedGraph:
    def __init__(self, path: Path, threads: int, inputs: tuple[str, ...], output: str) -> None:
        options = session_options(threads)
        # Lengths differ from phrase to phrase, and each would keep a memory plan of its own.
        options.enable_mem_pattern = False
        _register_shared_arena()
        options.add_session_config_entry("session.use_env_allocators", "1")
        self.path = path
        self._session = open_session(path, options)
        self._output = output
        declared = {value.name: value.type for value in self._session.get_inputs()}
        outputs = [value.name for value in self._session.get_outputs()]
        if set(declared) != set(inputs) or output not in outputs or not set(declared.values()) <= set(_TYPES):
            raise damaged(path, f"expected a graph from {' and '.join(inputs)} to {output}")
        self._inputs = {name: _TYPES[declared[name]] for name in inputs}

    def __call__(self, *arrays: NDArray[Any]) -> NDArray[Any]:
        """Exports differ in their types, so each array is cast to what this one declares."""
        pairs = zip(self._inputs.items(), arrays, strict=True)
        feed: dict[str, Any] = {name: np.ascontiguousarray(array, kind) for (name, kind), array in pairs}
        try:
            result: NDArray[Any] = self._session.run([self._output], feed)[0]
        except Exception as error:  # the runtime's exceptions share no base class
            reason = str(error).partition("\n")[0][:200]
            raise EngineError(
                Message(
                    "onnx.failed",
                    "{name} failed ({reason}). Run the checks.",
                    name=self.path.name,
                    reason=reason,
                )
            ) from error
        return result
