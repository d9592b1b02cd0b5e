"""Timing the kernels that could run the 4-bit backbone, and keeping the fastest that agrees with it."""

import logging
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, helper
from onnx.checker import ValidationError

from ...errors import PlainError
from ...messages import Message
from ...models.artifacts import Details
from ...models.machine import require_disk, require_memory
from ...progress import Progress, unreported
from ..onnx.named_graph import NamedGraph
from .codes import CODEBOOKS, MASK, Floats
from .network import Backbone, Embeddings
from .precision import graph_files, read_graph
from .prompt import OmniVoicePrompter
from .repack import KERNELS, TASK, attributes_of, repack

_LOGGER = logging.getLogger(__name__)

AS_PUBLISHED = "as published"
# A repacked copy takes hundreds of MB, so it has to save this share of a product's time, and a millisecond.
_LEAST_SHARE_SAVED = 0.15
_LEAST_SECONDS_SAVED = 0.001
# How far the hidden states may move, relative to their size. Rounding to 4 bits moves them much further.
MOST_DRIFT = 0.08
_TIMED_POSITIONS = 200
_TIMED_ROUNDS = 9
# What a graph of another layout raises. It still runs as published.
_UNSUITABLE = (ValueError, KeyError, ValidationError, PlainError)
_PROBE_SENTENCE = "आज शाम को हल्की बारिश हो सकती है, इसलिए छाता साथ रखिए।"


@dataclass(frozen=True)
class Published:
    """The downloaded files that a pass needs."""

    backbone: Path
    tokenizer: Path
    embeddings: Path


def _largest_product(model: ModelProto) -> ModelProto | None:
    """A graph that holds only the largest of the model's 4-bit products."""
    products = [node for node in model.graph.node if node.op_type == "MatMulNBits"]
    if not products:
        return None
    node = NodeProto()
    node.CopyFrom(max(products, key=lambda node: attributes_of(node)["K"] * attributes_of(node)["N"]))
    node.input[0], node.output[0] = "x", "y"
    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, None, None]) for name in "xy")
    weights = [tensor for tensor in model.graph.initializer if tensor.name in node.input]
    graph = helper.make_graph([node], "product", [x], [y], weights)
    return helper.make_model(graph, ir_version=model.ir_version, opset_imports=model.opset_import)


def time_kernels(model: ModelProto, folder: Path, scratch: Path) -> dict[str, float]:
    """Seconds for one product with each kernel that can take it, and as it is published."""
    product = _largest_product(model)
    if product is None:
        return {}
    shape = attributes_of(product.graph.node[0])
    x = np.random.default_rng(0).standard_normal((1, _TIMED_POSITIONS, shape["K"]), np.float32)
    graphs = {}
    for kernel in KERNELS:
        try:
            repack(product, folder, kernel, scratch / f"{kernel}.onnx", unreported)
            graph = NamedGraph(scratch / f"{kernel}.onnx", 1, ("x",), "y")
            graph(x)
            graphs[kernel] = graph
        except _UNSUITABLE as error:
            _LOGGER.debug("The %s kernel cannot run this backbone: %s", kernel, error)
    seconds = dict.fromkeys(graphs, float("inf"))
    # One thread's own clock, in turns and at its best, so that a busy machine makes the same choice.
    for _ in range(_TIMED_ROUNDS):
        for kernel, graph in graphs.items():
            start = time.thread_time()
            graph(x)
            seconds[kernel] = min(seconds[kernel], time.thread_time() - start)
    published = "block-int8" if shape.get("accuracy_level") == 4 else "float"
    return seconds | {AS_PUBLISHED: seconds[published]} if published in seconds else {}


def _probe(files: Published) -> Floats:
    """The input of a real first pass."""
    prompt = OmniVoicePrompter(files.tokenizer).prompt(_PROBE_SENTENCE, "hi", None)
    return Embeddings(files.embeddings)(
        np.hstack([prompt.ids, np.full((CODEBOOKS, 60), MASK)]), prompt.text_length
    )


def _repack_and_compare(
    files: Published, threads: int, target: Path, model: ModelProto, kernel: str, progress: Progress
) -> float:
    """Build the backbone for `kernel`, and return how far its hidden states are from the published one's."""
    source = files.backbone
    size = sum(file.stat().st_size for file in graph_files(source))
    require_disk(target.parent, 2 * size, Message("omni.copy", "A faster copy of OmniVoice"))
    repack(model, source.parent, kernel, target, progress)
    inputs = _probe(files)
    expected, found = (Backbone(path, threads)(inputs) for path in (source, target))
    return float(np.linalg.norm(found - expected) / np.linalg.norm(expected))


def _choose(files: Published, threads: int, target: Path, progress: Progress) -> tuple[str, str]:
    source = files.backbone
    model = read_graph(source)
    with TemporaryDirectory(dir=target.parent) as scratch:
        seconds = time_kernels(model, source.parent, Path(scratch))
    reason = "no other kernel is faster on this CPU"
    for kernel in sorted(seconds, key=seconds.__getitem__):
        published = seconds[AS_PUBLISHED]
        if published - seconds[kernel] < max(_LEAST_SHARE_SAVED * published, _LEAST_SECONDS_SAVED):
            break
        require_memory(700_000_000, TASK)
        try:
            drift = _repack_and_compare(files, threads, target, model, kernel, progress)
            reason = f"{published / seconds[kernel]:.1f} times as fast a product, with a drift of {drift:.1%}"
            if drift <= MOST_DRIFT:
                return kernel, reason
            reason = f"{kernel} was faster, but drifted by {drift:.1%}"
        except _UNSUITABLE as error:
            reason = f"{kernel} would be faster, but could not be built. {error}"
        for file in graph_files(target):
            file.unlink()
    return AS_PUBLISHED, reason


def tune(files: Published, threads: int, target: Path, progress: Progress) -> Details:
    """Write the backbone to `target` if another kernel is worth the copy."""
    progress(TASK, 0, 1)
    kernel, reason = _choose(files, threads, target, progress)
    reason = reason.rstrip(".")
    _LOGGER.info("OmniVoice's kernel on this CPU is %s: %s.", kernel, reason)
    return {"kernel": kernel, "reason": reason}
