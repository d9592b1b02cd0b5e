"""What a layer does between its matrices, in NumPy, for many sequences laid end to end."""

from collections.abc import Sequence

import numpy as np

from ..backend import Floats
from ..checkpoint import Checkpoint

# Below this an exponential is as good as zero, and soon denormal, which is very slow.
_LOWEST_EXPONENT = -60


class Layers:
    def __init__(self, checkpoint: Checkpoint, lengths: Sequence[int]) -> None:
        self._checkpoint = checkpoint
        self._config = config = checkpoint.config
        self._starts = np.cumsum(lengths)[:-1]
        speeds = config.theta ** -(np.arange(0, config.head_size, 2) / config.head_size)
        angles = np.outer(np.arange(max(lengths)), speeds)
        self._cos, self._sin = (wave(angles).astype(np.float32) for wave in (np.cos, np.sin))
        self._future = np.triu(np.full((max(lengths),) * 2, -np.inf, np.float32), 1)

    def gain(self, layer: int, name: str) -> Floats:
        return self._checkpoint.tensor(f"model.layers.{layer}.{name}.weight")

    def normed(self, x: Floats, gain: Floats) -> Floats:
        power = np.einsum("...i,...i", x, x)[..., None] / x.shape[-1]
        scaled: Floats = x / np.sqrt(power + self._config.eps)
        scaled *= gain
        return scaled

    def attention(self, layer: int, qkv: Floats) -> Floats:
        names = ("q_norm", "k_norm") if self._config.has_qk_norm else ()
        gains = [self.gain(layer, f"self_attn.{name}") for name in names]
        return np.concatenate([self._attend(sequence, gains) for sequence in np.split(qkv, self._starts)])

    def swiglu(self, _layer: int, gate_and_up: Floats) -> Floats:
        gate, up = np.split(gate_and_up, 2, axis=1)
        # x * sigmoid(x) by way of tanh, which cannot overflow.
        half = gate * np.float32(0.5)
        result: Floats = np.tanh(half)
        result += 1
        result *= half
        result *= up
        return result

    def _attend(self, qkv: Floats, gains: Sequence[Floats]) -> Floats:
        config, length = self._config, len(qkv)
        by_head = qkv.reshape(length, -1, config.head_size).transpose(1, 0, 2)
        q, k, v = np.split(by_head, [config.heads, config.heads + config.kv_heads])
        if gains:
            q, k = self.normed(q, gains[0]), self.normed(k, gains[1])
        q = self._rotated(q).reshape(config.kv_heads, -1, length, config.head_size)
        scores = q @ (self._rotated(k) * config.head_size**-0.5)[:, None].swapaxes(-1, -2)
        scores += self._future[:length, :length]
        scores -= scores.max(axis=-1, keepdims=True)
        shares = np.exp(np.maximum(scores, _LOWEST_EXPONENT, out=scores), out=scores)
        mixed: Floats = shares @ v[:, None] / shares.sum(axis=-1, keepdims=True)
        return mixed.transpose(2, 0, 1, 3).reshape(length, -1)

    def _rotated(self, heads: Floats) -> Floats:
        first, second = np.split(heads, 2, axis=-1)
        cos, sin = self._cos[: heads.shape[1]], self._sin[: heads.shape[1]]
        return np.concatenate([first * cos - second * sin, second * cos + first * sin], axis=-1)
