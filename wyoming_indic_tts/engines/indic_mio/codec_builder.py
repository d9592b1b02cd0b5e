"""Building MioCodec's decoder as an fp32 ONNX graph that takes any number of codes.

codes [1, n], speaker [1, 128] -> real, imaginary [1, 2n, bins]
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from ...audio.istft import BINS, HOP, WINDOW
from ...audio.pcm import SAMPLE_RATE
from ...models.files import damaged
from ...progress import Progress, unreported
from .checkpoint import Tensors
from .graph_writer import CONTRIB, Graph, writing_graph
from .tokens import CODES, FRAMES_PER_CODE, SPEAKER_SIZE

_LAYER_NORM_EPS = 1e-5
_GROUP_NORM_EPS = 1e-6
_LARGEST_MAGNITUDE = 100


@dataclass(frozen=True)
class Stack:
    """One of the two transformers."""

    name: str
    width: int
    layers: int
    heads: int
    reach: int  # how far attention looks to either side
    theta: float

    @classmethod
    def read(cls, name: str, model: dict[str, Any]) -> "Stack":
        config = model[name]["init_args"]
        width, layers, heads, window = (int(config[k]) for k in ("dim", "n_layers", "n_heads", "window_size"))
        return cls(name, width, layers, heads, window // 2, float(config["rope_theta"]))


@dataclass(frozen=True)
class CodecConfig:
    levels: tuple[int, ...]
    prenet: Stack
    decoder: Stack
    blocks: int
    groups: int

    @classmethod
    def read(cls, path: Path) -> "CodecConfig":
        try:
            model = yaml.safe_load(path.read_bytes())["model"]["init_args"]
            config = model["config"]
            levels = tuple(model["local_quantizer"]["init_args"]["levels"])
            found = (config["sample_rate"], config["n_fft"], config["hop_length"], np.prod(levels))
            if found != (SAMPLE_RATE, WINDOW, HOP, CODES):
                raise ValueError("it is not that of MioCodec-25Hz-24kHz")
            stacks = Stack.read("wave_prenet", model), Stack.read("wave_decoder", model)
            blocks, groups = config.get("wave_resnet_num_blocks", 2), config.get("wave_resnet_num_groups", 32)
            return cls(levels, *stacks, int(blocks), int(groups))
        except KeyError as error:
            raise damaged(path, f"it has no {error}") from error
        except (yaml.YAMLError, ValueError, TypeError) as error:
            raise damaged(path, error) from error


def build_decoder(checkpoint: Path, folder: Path, progress: Progress = unreported) -> None:
    """`checkpoint` is the folder that holds config.yaml and model.safetensors."""
    config = CodecConfig.read(checkpoint / "config.yaml")
    with writing_graph(folder) as graph:
        _Decoder(graph, Tensors(checkpoint / "model.safetensors"), config, progress).add()


class _Decoder:
    def __init__(self, graph: Graph, tensors: Tensors, config: CodecConfig, progress: Progress) -> None:
        self._graph, self._tensors, self._config, self._progress = graph, tensors, config, progress
        self._layers_done = 0

    def add(self) -> None:
        graph, config = self._graph, self._config
        codes = graph.input("codes", np.int64, [1, "codes"])
        speaker = graph.silu(graph.input("speaker", np.float32, [1, SPEAKER_SIZE]))
        levels = np.array(config.levels)
        digits = np.arange(CODES)[:, None] // np.cumprod([1, *levels[:-1]]) % levels
        codebook = ((digits - levels // 2) / (levels // 2)).astype(np.float32)
        x = self._linear(graph.op("Gather", graph.constant(codebook), codes), "local_quantizer.proj_out")
        x = self._linear(self._transformer(x, config.prenet, None), "wave_prenet.output_proj")
        x = self._resnet(self._upsampled(x), "wave_prior_net")
        x = self._resnet(self._transformer(x, config.decoder, speaker), "wave_post_net")
        self._tensors.require("istft_head.out.weight", (2 * BINS, config.decoder.width))
        log_magnitude, phase = graph.split(self._linear(x, "istft_head.out"), BINS, BINS)
        limit = graph.constant(np.float32(_LARGEST_MAGNITUDE))
        magnitude = graph.op("Min", graph.op("Exp", log_magnitude), limit)
        for name, wave in (("real", "Cos"), ("imaginary", "Sin")):
            graph.node("Mul", [magnitude, graph.op(wave, phase)], [graph.output(name, [1, "frames", BINS])])

    def _weight(self, name: str) -> str:
        return self._graph.constant(self._tensors.tensor(name))

    def _product(self, x: str, *names: str) -> str:
        matrix = np.concatenate([self._tensors.tensor(f"{name}.weight") for name in names])
        return self._graph.linear(x, matrix, matrix.shape[1])

    def _linear(self, x: str, name: str) -> str:
        return self._graph.op("Add", self._product(x, name), self._weight(f"{name}.bias"))

    def _upsampled(self, x: str) -> str:
        """A transposed convolution whose stride is its kernel is one product, read as twice the frames."""
        graph, width = self._graph, self._config.decoder.width
        kernel = self._tensors.tensor("wave_conv_upsample.weight", (width, width, FRAMES_PER_CODE))
        x = graph.reshape(graph.linear(x, kernel.transpose(2, 1, 0).reshape(-1, width), width), 1, -1, width)
        return graph.op("Add", x, self._weight("wave_conv_upsample.bias"))

    def _transformer(self, x: str, stack: Stack, speaker: str | None) -> str:
        graph, width = self._graph, stack.width
        rotation, band = self._positions(x, stack)
        for layer in range(stack.layers):
            name = f"{stack.name}.layers.{layer}"
            self._tensors.require(f"{name}.attention.wq.weight", (width, width))
            normed, gate = self._norm(x, f"{name}.attention_norm", width, speaker)
            qkv = self._product(normed, *(f"{name}.attention.w{part}" for part in "qkv"))
            q, k, v = graph.split(qkv, width, width, width)
            q, k = (graph.op("RotaryEmbedding", t, *rotation, domain=CONTRIB, interleaved=1) for t in (q, k))
            mixed = graph.op(
                "MultiHeadAttention", q, k, v, "", "", band, domain=CONTRIB, num_heads=stack.heads
            )
            x = self._joined(x, self._product(mixed, f"{name}.attention.wo"), gate)

            normed, gate = self._norm(x, f"{name}.ffn_norm", width, speaker)
            first, third, second = (f"{name}.feed_forward.w{number}" for number in (1, 3, 2))
            inner = graph.swiglu(
                self._product(normed, first, third), self._tensors.shape(f"{first}.weight")[0]
            )
            x = self._joined(x, self._product(inner, second), gate)

            self._layers_done += 1
            layers = self._config.prenet.layers + self._config.decoder.layers
            self._progress("Building the audio decoder", self._layers_done, layers)
        return self._norm(x, f"{stack.name}.norm", width, speaker)[0]

    def _positions(self, x: str, stack: Stack) -> tuple[list[str], str]:
        """RotaryEmbedding's last three inputs, and the bias that keeps attention within its band."""
        graph, size = self._graph, stack.width // stack.heads

        def number(value: float) -> str:
            return graph.constant(np.float32(value))

        length = graph.op("Gather", graph.op("Shape", x), graph.constant(np.int64(1)))
        row = graph.op("Range", number(0), graph.op("Cast", length, to=1), number(1))
        column = graph.reshape(row, -1, 1)
        speeds = (stack.theta ** -(np.arange(0, size, 2) / size)).astype(np.float32)
        angles = graph.op("Mul", column, graph.constant(speeds))
        near = graph.op("LessOrEqual", graph.op("Abs", graph.op("Sub", column, row)), number(stack.reach))
        band = graph.op("Unsqueeze", graph.op("Where", near, number(0), number(-1e30)), graph.integers(0, 1))
        return [graph.integers(0), graph.op("Cos", angles), graph.op("Sin", angles)], band

    def _norm(self, x: str, name: str, width: int, speaker: str | None) -> tuple[str, str | None]:
        """The input of a branch, and the gate for its output. Here alone the speaker enters."""
        graph = self._graph
        if speaker is None:
            scale, shift, gates = self._weight(f"{name}.weight"), self._weight(f"{name}.bias"), []
        else:
            parts = self._tensors.shape(f"{name}.condition_proj.1.bias")[0] // width
            condition = graph.reshape(self._linear(speaker, f"{name}.condition_proj.1"), -1)
            shift, scale, *gates = graph.split(condition, *[width] * parts)
            scale = graph.op("Add", scale, graph.constant(np.float32(1)))
        normed = graph.op("LayerNormalization", x, scale, shift, epsilon=_LAYER_NORM_EPS)
        return normed, next(iter(gates), None)

    def _joined(self, x: str, branch: str, gate: str | None) -> str:
        return self._graph.op("Add", x, self._graph.op("Mul", branch, gate) if gate else branch)

    def _resnet(self, x: str, name: str) -> str:
        graph = self._graph
        x = graph.op("Transpose", x, perm=[0, 2, 1])
        for block in range(self._config.blocks):
            branch = x
            for half in (1, 2):
                branch = graph.silu(self._group_norm(branch, f"{name}.blocks.{block}.norm{half}"))
                conv = f"{name}.blocks.{block}.conv{half}"
                pads = [self._tensors.shape(f"{conv}.weight")[-1] // 2] * 2
                branch = graph.op(
                    "Conv", branch, *map(self._weight, (f"{conv}.weight", f"{conv}.bias")), pads=pads
                )
            x = graph.op("Add", x, branch)
        return graph.op("Transpose", x, perm=[0, 2, 1])

    def _group_norm(self, x: str, name: str) -> str:
        graph, groups = self._graph, self._config.groups
        plain = [graph.constant(np.full(groups, value, np.float32)) for value in (1, 0)]
        x = graph.op(
            "InstanceNormalization", graph.reshape(x, 1, groups, -1), *plain, epsilon=_GROUP_NORM_EPS
        )
        x = graph.reshape(x, 1, self._config.decoder.width, -1)
        for kind, part in (("Mul", "weight"), ("Add", "bias")):
            x = graph.op(kind, x, graph.constant(self._tensors.tensor(f"{name}.{part}")[:, None]))
        return x
