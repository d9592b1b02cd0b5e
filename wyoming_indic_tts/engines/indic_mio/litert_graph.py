"""One graph of the LiteRT bundle, whose tensors are told apart without relying on their names."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.compiled_model import CompiledModel
from ai_edge_litert.environment import Environment
from ai_edge_litert.options import CpuOptions, Options
from numpy.typing import ArrayLike

from ...models.files import damaged
from .backend import Floats

# Of two tensors that look alike, one that is called any of these comes second.
_SECOND_OF_A_PAIR = re.compile(r"(?<![a-z])(v|values?|pos|positions?|imag|imaginary)(?![a-z])")


@dataclass(frozen=True)
class Tensor:
    name: str
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    buffer: Any

    @property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def is_integer(self) -> bool:
        return self.dtype.kind == "i"

    def write(self, values: ArrayLike) -> None:
        self.buffer.write(np.asarray(values, self.dtype).reshape(self.size))

    def read(self) -> Floats:
        return np.asarray(self.buffer.read(self.size, self.dtype), np.float32).reshape(self.shape)


@cache
def _environment() -> Environment:
    return Environment.create()


class LiteGraph:
    def __init__(self, path: Path, threads: int) -> None:
        self.path = path
        try:
            options = Options(cpu_options=CpuOptions(num_threads=threads))
            self._model = model = CompiledModel.from_file(
                str(path), environment=_environment(), options=options
            )
            signature = model.get_signature_by_index(0)
            self._key = key = signature["key"]
            self._inputs = _in_order(
                signature["inputs"],
                model.get_input_tensor_details(key),
                lambda name: model.create_input_buffer_by_name(key, name),
            )
            self._outputs = _in_order(
                signature["outputs"],
                model.get_output_tensor_details(key),
                lambda name: model.create_output_buffer_by_name(key, name),
            )
        except (RuntimeError, ValueError) as error:
            raise damaged(path, error) from error

    def inputs(self, count: int, role: str, looks_right: Callable[[Tensor], bool]) -> list[Tensor]:
        return self._pick(self._inputs, count, f"{role} input", looks_right)

    def outputs(self, count: int, role: str, looks_right: Callable[[Tensor], bool]) -> list[Tensor]:
        return self._pick(self._outputs, count, f"{role} output", looks_right)

    def run(self, reading: Mapping[str, Tensor] = {}, writing: Mapping[str, Tensor] = {}) -> None:
        """Run on the graph's own tensors, but for those named, whose place another's memory takes."""
        self._model.run_by_name(
            self._key,
            {tensor.name: reading.get(tensor.name, tensor).buffer for tensor in self._inputs},
            {tensor.name: writing.get(tensor.name, tensor).buffer for tensor in self._outputs},
        )

    def _pick(
        self, tensors: list[Tensor], count: int, role: str, looks_right: Callable[[Tensor], bool]
    ) -> list[Tensor]:
        found = [tensor for tensor in tensors if looks_right(tensor)]
        if len(found) != count:
            raise damaged(self.path, f"it should have {count} {role}, not {len(found)}")
        return found


def _in_order(names: list[str], details: dict[str, Any], allocate: Callable[[str], Any]) -> list[Tensor]:
    """Exporters shuffle tensors but number their names; without numbers, the list's order holds."""

    def rank(name: str) -> tuple[bool, list[int]]:
        return bool(_SECOND_OF_A_PAIR.search(name.lower())), [int(n) for n in re.findall(r"\d+", name)]

    return [
        Tensor(name, np.dtype(details[name]["dtype"]), tuple(details[name]["shape"]), allocate(name))
        for name in sorted(names, key=rank)
    ]
