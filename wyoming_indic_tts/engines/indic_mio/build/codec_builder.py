"""Building MioCodec's decoder as an fp32 ONNX graph that takes any number of codes.

   codes [1, n], speaker [1, 128]
   past.N             what a layer that mixes positions kept of earlier codes; empty for a whole take
   unsettled [1]      how many of the last codes are not to be kept
-> real, imaginary [1, 2n, bins]
   present.N          the next past
"""

from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from ....audio.istft import BINS, HOP, WINDOW
from ....audio.pcm import SAMPLE_RATE
from ....messages import Message
from ....models.files import damaged
from ....progress import Progress, unreported
from ..checkpoint import Tensors
from ..tokens import CODES, FRAMES_PER_CODE, SPEAKER_SIZE
from .graph_writer import CONTRIB, Graph, writing_graph

_LAYER_NORM_EPS = 1e-5
_GROUP_NORM_EPS = 1e-6
_LARGEST_MAGNITUDE = 100
# A stream normalises over this many frames before its chunk, so that its work does not grow with the take.
_NORMALISED_FRAMES = 192
_END = 2**62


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
        self._pasts = count()
        unsettled = graph.input("unsettled", np.int64, [1])
        self._settled_codes = graph.op("Neg", unsettled)  # as the end of a slice
        self._settled_frames = graph.op("Mul", unsettled, graph.integers(-FRAMES_PER_CODE))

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
        end = self._settled_codes if speaker is None else self._settled_frames
        for layer in range(stack.layers):
            name = f"{stack.name}.layers.{layer}"
            self._tensors.require(f"{name}.attention.wq.weight", (width, width))
            normed, gate = self._norm(x, f"{name}.attention_norm", width, speaker)
            qkv = self._product(normed, *(f"{name}.attention.w{part}" for part in "qkv"))
            q, k, v = graph.split(qkv, width, width, width)
            k, v = (self._after_past(t, [1, None, width], stack.reach, end) for t in (k, v))
            if layer == 0:
                first_query, waves, band = self._positions(q, k, stack)
            q, k = (
                graph.op("RotaryEmbedding", t, start, *waves, domain=CONTRIB, interleaved=1)
                for t, start in ((q, first_query), (k, graph.integers(0)))
            )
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
            self._progress(
                Message("mio.building_decoder", "Building the audio decoder"), self._layers_done, layers
            )
        return self._norm(x, f"{stack.name}.norm", width, speaker)[0]

    def _after_past(self, x: str, shape: list[int | None], kept: int, end: str) -> str:
        """Put the past before `x`, along the axis of None. The `kept` positions before `end` are the next."""
        graph, number, axis = self._graph, next(self._pasts), shape.index(None)
        past = graph.input(f"past.{number}", np.float32, [size or f"past {number}" for size in shape])
        present = graph.output(f"present.{number}", [size or f"present {number}" for size in shape])
        joined = graph.op("Concat", past, x, axis=axis)
        start = graph.op("Sub", end, graph.integers(kept))
        graph.node("Slice", [joined, start, end, graph.integers(axis)], [present])
        return joined

    def _positions(self, queries: str, keys: str, stack: Stack) -> tuple[str, list[str], str]:
        """The first query's position, the rotary waves, and the bias that keeps attention within its band."""
        graph, size = self._graph, stack.width // stack.heads

        def number(value: float) -> str:
            return graph.constant(np.float32(value))

        new, length = (graph.op("Shape", x, start=1, end=2) for x in (queries, keys))
        first_query = graph.op("Sub", length, new)
        row = graph.op("Range", number(0), graph.op("Cast", graph.op("Squeeze", length), to=1), number(1))
        column = graph.reshape(row, -1, 1)
        speeds = (stack.theta ** -(np.arange(0, size, 2) / size)).astype(np.float32)
        angles = graph.op("Mul", column, graph.constant(speeds))
        asking = graph.op("Slice", column, first_query, length)
        near = graph.op("LessOrEqual", graph.op("Abs", graph.op("Sub", asking, row)), number(stack.reach))
        band = graph.op("Unsqueeze", graph.op("Where", near, number(0), number(-1e30)), graph.integers(0, 1))
        return first_query, [graph.op("Cos", angles), graph.op("Sin", angles)], band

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
        first_new = graph.op("Neg", graph.op("Shape", x, start=2))
        for block in range(self._config.blocks):
            branch = x
            for half in (1, 2):
                branch = self._convolved(branch, f"{name}.blocks.{block}", half, first_new)
            x = graph.op("Add", x, branch)
        return graph.op("Transpose", x, perm=[0, 2, 1])

    def _convolved(self, x: str, block: str, half: int, first_new: str) -> str:
        """Group norm, SiLU and a convolution, of [1, width, frames]. `first_new` counts from the end."""
        graph, groups, width = self._graph, self._config.groups, self._config.decoder.width
        norm, conv = f"{block}.norm{half}", f"{block}.conv{half}"
        reach = self._tensors.shape(f"{conv}.weight")[-1] // 2

        def since(x: str, start: str) -> str:
            return graph.op("Slice", x, start, graph.integers(_END), graph.integers(2))

        x = self._after_past(x, [1, width, None], _NORMALISED_FRAMES, self._settled_frames)
        plain = [graph.constant(np.full(groups, value, np.float32)) for value in (1, 0)]
        x = graph.op(
            "InstanceNormalization", graph.reshape(x, 1, groups, -1), *plain, epsilon=_GROUP_NORM_EPS
        )
        x = since(graph.reshape(x, 1, width, -1), graph.op("Sub", first_new, graph.integers(reach)))
        for kind, part in (("Mul", "weight"), ("Add", "bias")):
            x = graph.op(kind, x, graph.constant(self._tensors.tensor(f"{norm}.{part}")[:, None]))
        weights = map(self._weight, (f"{conv}.weight", f"{conv}.bias"))
        return since(graph.op("Conv", graph.silu(x), *weights, pads=[reach] * 2), first_new)
