"""Twins of OmniVoice's embeddings, backbone and heads."""

from dataclasses import dataclass

import ml_dtypes
import numpy as np

from tests.twins.omni_graphs import Builder, FourBit

CODEBOOKS, CLASSES = 8, 1025


@dataclass(frozen=True)
class Size:
    layers: int
    width: int
    heads: int
    key_heads: int
    head_size: int
    inner: int
    vocabulary: int
    vocoder_channels: int
    rope_base: float = 1e6
    epsilon: float = 1e-6


TINY = Size(2, 32, 4, 2, 16, 64, 1792, 32)
FULL = Size(28, 1024, 16, 8, 128, 3072, 151_676, 1024)


def random_weights(size):
    """By the names that the `omnivoice` package gives them."""
    random = np.random.default_rng(3)
    block = min(128, size.width)

    def table(rows, deviation):
        return FourBit.random(random, rows, size.width, deviation, block, symmetric=True)

    def gain(length, mean=1.0):
        return (mean * random.uniform(0.8, 1.2, length)).astype(np.float32)

    weights = {
        "llm.embed_tokens.weight": table(size.vocabulary, 1.0),
        "audio_embeddings.weight": table(CODEBOOKS * CLASSES, 0.35),
        "audio_heads.weight": table(CODEBOOKS * CLASSES, 2 * size.width**-0.5),
        "llm.norm.weight": gain(size.width),
    }
    queries, keys = size.heads * size.head_size, size.key_heads * size.head_size
    shapes = {
        "self_attn.q_proj": (queries, size.width),
        "self_attn.k_proj": (keys, size.width),
        "self_attn.v_proj": (keys, size.width),
        "self_attn.o_proj": (size.width, queries),
        "mlp.gate_proj": (size.inner, size.width),
        "mlp.up_proj": (size.inner, size.width),
        "mlp.down_proj": (size.width, size.inner),
    }
    # Sharp attention makes a shallow twin's codes vary with position and text. It would make a deep one
    # chaotic, which no trained model is.
    sharpness, strength = (1.5, 1.0) if size.layers < 8 else (1.0, size.layers**-0.5)
    for layer in range(size.layers):
        prefix = f"llm.layers.{layer}"
        for name, (rows, columns) in shapes.items():
            deviation = columns**-0.5 * (strength if name.endswith(("o_proj", "down_proj")) else 1)
            weights[f"{prefix}.{name}.weight"] = FourBit.random(random, rows, columns, deviation)
        for name in ("input_layernorm", "post_attention_layernorm"):
            weights[f"{prefix}.{name}.weight"] = gain(size.width)
        for name in ("q_norm", "k_norm"):
            weights[f"{prefix}.self_attn.{name}.weight"] = gain(size.head_size, sharpness)
    return weights


def write_embeddings(path, size, weights, id_type=np.int64):
    g = Builder()
    ids = g.cast(g.input("input_ids", id_type, ["batch", CODEBOOKS, "sequence"]), np.int64)
    is_audio = g.input("audio_mask", bool, ["batch", "sequence"])

    def look_up(name, index):
        table = weights[f"{name}.weight"]
        levels = (table.levels.astype(np.int8) - 8).reshape(-1, size.width).astype(ml_dtypes.int4)
        layout = {"gather_axis": 0, "quantize_axis": 1, "block_size": table.levels.shape[-1]}
        return g.op("GatherBlockQuantized", levels, index, table.scales, domain="com.microsoft", **layout)

    text = look_up("llm.embed_tokens", g.op("Gather", ids, 0, axis=1))
    codes = g.op("Mul", ids, g.cast(g.op("Unsqueeze", is_audio, [1]), np.int64))
    rows = g.op("Add", codes, CLASSES * np.arange(CODEBOOKS)[None, :, None])
    audio = g.op("ReduceSum", look_up("audio_embeddings", rows), [1], keepdims=0)
    g.op("Where", g.op("Unsqueeze", is_audio, [2]), audio, text)
    g.save(path, "inputs_embeds", np.float32, ["batch", "sequence", size.width], sidecar=True, opset=21)


def write_heads(path, size, weights, quantised):
    dtype = np.float32 if quantised else np.float16
    g = Builder(dtype)
    hidden = g.input("hidden_states", dtype, ["batch", "sequence", size.width])
    flat = g.linear(hidden, weights["audio_heads.weight"], quantised, accuracy_level=4)
    g.op("Transpose", g.op("Reshape", flat, [0, 0, CODEBOOKS, CLASSES]), perm=[0, 2, 1, 3])
    g.save(path, "logits", dtype, ["batch", CODEBOOKS, "sequence", CLASSES])


def write_backbone(path, size, weights, quantised, causal=False):
    """Qwen3 in the elementary operators that torch.onnx.export writes, with nothing fused."""
    g = Builder()
    x = g.input("inputs_embeds", np.float32, [1, "sequence", size.width])
    allowed = g.input("attention_mask", bool, [1, 1, "sequence", "sequence"])
    if causal:
        allowed = g.op("Trilu", allowed, upper=0)
    half = size.head_size // 2

    def length(value, axis):
        return g.op("Gather", g.op("Shape", value), axis, axis=0)

    def reshape(value, *shape):
        sizes = [g.op("Unsqueeze", n, [0]) if isinstance(n, str) else [n] for n in shape]
        return g.op("Reshape", value, g.op("Concat", *sizes, axis=0))

    def norm(value, name):
        value = g.cast(value, np.float32)
        deviation = g.op("Sqrt", g.op("Add", g.op("ReduceMean", g.op("Pow", value, 2.0), [-1]), size.epsilon))
        scaled = g.cast(g.op("Mul", value, g.op("Div", 1.0, deviation)), np.float32)
        return g.op("Mul", weights[f"{name}.weight"], scaled)

    def linear(value, name):
        return g.linear(value, weights[f"{name}.weight"], quantised)

    def heads(value, name, norm_name=None):
        split = reshape(linear(value, name), length(value, 0), length(value, 1), -1, size.head_size)
        return g.op(
            "Transpose",
            norm(split, norm_name) if f"{norm_name}.weight" in weights else split,
            perm=[0, 2, 1, 3],
        )

    def rotate(value):
        first, second = (g.op("Slice", value, [start], [start + half], [3]) for start in (0, half))
        turned = g.op("Concat", g.op("Neg", second), first, axis=-1)
        return g.op("Add", g.op("Mul", value, cos), g.op("Mul", turned, sin))

    def repeat(value):
        repeated = g.op("Expand", g.op("Unsqueeze", value, [2]), [1, 1, size.heads // size.key_heads, 1, 1])
        return reshape(repeated, 1, size.heads, length(value, 2), size.head_size)

    positions = g.op("Unsqueeze", g.cast(g.op("Range", 0, length(x, 1), 1), np.float32), [0, 1, 3])
    angles = g.op("Mul", positions, np.tile(size.rope_base ** -(np.arange(half) / half), 2))
    cos, sin = g.op("Cos", angles), g.op("Sin", angles)
    for layer in range(size.layers):
        name, scale = f"llm.layers.{layer}", size.head_size**-0.25
        normed = norm(x, f"{name}.input_layernorm")
        query = rotate(heads(normed, f"{name}.self_attn.q_proj", f"{name}.self_attn.q_norm"))
        key = repeat(rotate(heads(normed, f"{name}.self_attn.k_proj", f"{name}.self_attn.k_norm")))
        value = repeat(heads(normed, f"{name}.self_attn.v_proj"))
        key = g.op("Transpose", key, perm=[0, 1, 3, 2])
        scores = g.op("MatMul", g.op("Mul", query, scale), g.op("Mul", key, scale))
        shares = g.op("Softmax", g.op("Add", scores, g.op("Where", allowed, 0.0, -np.inf)), axis=-1)
        shares = g.op("Where", g.op("IsNaN", shares), 0.0, shares)
        mixed = g.op("Transpose", g.op("MatMul", shares, value), perm=[0, 2, 1, 3])
        x = g.op("Add", x, linear(reshape(mixed, 1, length(normed, 1), -1), f"{name}.self_attn.o_proj"))
        normed = norm(x, f"{name}.post_attention_layernorm")
        gate = linear(normed, f"{name}.mlp.gate_proj")
        inner = g.op("Mul", g.op("Mul", gate, g.op("Sigmoid", gate)), linear(normed, f"{name}.mlp.up_proj"))
        x = g.op("Add", x, linear(inner, f"{name}.mlp.down_proj"))
    norm(x, "llm.norm")
    g.save(path, "hidden_states", np.float32, [1, "sequence", size.width], sidecar=True)
