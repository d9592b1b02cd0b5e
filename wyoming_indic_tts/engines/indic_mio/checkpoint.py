"""Reading a safetensors checkpoint one tensor at a time, and a Qwen3 or Llama model's config."""

import json
import os
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_args

import ml_dtypes  # noqa: F401  (teaches NumPy, and so safetensors, BF16)
import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from ...models.files import damaged
from .backend import Floats

# A layer's four matrices, as the graph multiplies them: those that share an input are stacked.
MatrixName = Literal["qkv", "o", "gate_up", "down"]
MATRIX_NAMES: tuple[MatrixName, ...] = get_args(MatrixName)
EMBEDDINGS = "model.embed_tokens.weight"


class Tensors:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._shapes = {}
        with self.open() as file:
            for name in file.keys():  # noqa: SIM118  (not a mapping)
                self._shapes[name] = tuple(file.get_slice(name).get_shape())

    def open(self) -> Any:
        try:
            return safe_open(self.path, "np")
        except SafetensorError as error:
            raise damaged(self.path, error) from error

    def __contains__(self, name: str) -> bool:
        return name in self._shapes

    def shape(self, name: str) -> tuple[int, ...]:
        if name not in self._shapes:
            raise damaged(self.path, f"it has no {name}")
        return self._shapes[name]

    def require(self, name: str, shape: tuple[int, ...]) -> None:
        if self.shape(name) != shape:
            raise damaged(self.path, f"{name} has the shape {self.shape(name)}, but its config gives {shape}")

    def tensor(self, name: str, shape: tuple[int, ...] | None = None) -> Floats:
        self.require(name, shape or self.shape(name))
        # Opened anew each time, or every page that was ever read would stay resident.
        with self.open() as file:
            values: Floats = file.get_tensor(name).astype(np.float32)
        if not np.isfinite(values).all():
            raise damaged(self.path, f"{name} is not finite")
        return values


@dataclass(frozen=True)
class Config:
    layers: int
    hidden: int
    feed_forward: int
    heads: int
    kv_heads: int
    head_size: int
    vocabulary: int
    theta: float
    eps: float
    has_qk_norm: bool  # the one thing that Qwen3 adds to Llama

    @classmethod
    def read(cls, path: Path) -> "Config":
        try:
            config = json.loads(path.read_bytes())
            rope = config.get("rope_parameters") or config.get("rope_scaling") or {}
            if config["model_type"] not in ("qwen3", "llama") or config.get("attention_bias"):
                raise ValueError("it is neither a plain Qwen3 nor a plain Llama")
            if rope.get("rope_type", rope.get("type", "default")) != "default":
                raise ValueError("it asks for scaled rotary positions")
            hidden, heads = int(config["hidden_size"]), int(config["num_attention_heads"])
            return cls(
                layers=int(config["num_hidden_layers"]),
                hidden=hidden,
                feed_forward=int(config["intermediate_size"]),
                heads=heads,
                kv_heads=int(config.get("num_key_value_heads") or heads),
                head_size=int(config.get("head_dim") or hidden // heads),
                vocabulary=int(config["vocab_size"]),
                theta=float(rope.get("rope_theta") or config["rope_theta"]),
                eps=float(config["rms_norm_eps"]),
                has_qk_norm=config["model_type"] == "qwen3",
            )
        except KeyError as error:
            raise damaged(path, f"it has no {error}") from error
        except (ValueError, TypeError, AttributeError) as error:
            raise damaged(path, error) from error


class Checkpoint(Tensors):
    """A folder that holds a language model's config.json and model.safetensors."""

    def __init__(self, folder: Path) -> None:
        self.config = Config.read(folder / "config.json")
        super().__init__(folder / "model.safetensors")
        self.require(EMBEDDINGS, (self.config.vocabulary, self.config.hidden))
        with self.open() as file:
            self._first_row = file.get_slice(EMBEDDINGS)[:1]
        self._file = self.path.open("rb", buffering=0)
        weakref.finalize(self, self._file.close)
        header_size = int.from_bytes(self._file.read(8), "little")
        header = json.loads(self._file.read(header_size))
        self._table_offset = 8 + header_size + header[EMBEDDINGS]["data_offsets"][0]

    def embed(self, ids: Sequence[int]) -> Floats:
        # Read row by row: a memory map of this third of a gigabyte ends up resident, in pages of up to 2 MB.
        size, file = self._first_row.nbytes, self._file.fileno()
        rows = b"".join(os.pread(file, size, self._table_offset + int(token) * size) for token in ids)
        return np.frombuffer(rows, self._first_row.dtype).reshape(len(ids), -1).astype(np.float32)

    def matrix(self, layer: int, name: MatrixName) -> Floats:
        """[outputs, inputs]; the rows of "qkv" and "gate_up" are in the order of their names."""
        c = self.config
        queries, keys = c.heads * c.head_size, c.kv_heads * c.head_size
        parts = {
            "qkv": {
                "self_attn.q": (queries, c.hidden),
                "self_attn.k": (keys, c.hidden),
                "self_attn.v": (keys, c.hidden),
            },
            "o": {"self_attn.o": (c.hidden, queries)},
            "gate_up": {"mlp.gate": (c.feed_forward, c.hidden), "mlp.up": (c.feed_forward, c.hidden)},
            "down": {"mlp.down": (c.hidden, c.feed_forward)},
        }[name]
        return np.concatenate(
            [self.tensor(f"model.layers.{layer}.{part}_proj.weight", shape) for part, shape in parts.items()]
        )

    def head(self, rows: NDArray[np.integer]) -> Floats:
        name = "lm_head.weight" if "lm_head.weight" in self else EMBEDDINGS
        if rows.max() >= self.shape(name)[0]:
            raise damaged(self.path, f"it has no row for the id {rows.max()}")
        runs = np.split(rows, np.flatnonzero(np.diff(rows) != 1) + 1)
        with self.open() as file:
            table = file.get_slice(name)
            return np.concatenate([table[int(run[0]) : int(run[-1]) + 1] for run in runs]).astype(np.float32)
