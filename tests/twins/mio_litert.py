"""The four graphs of the LiteRT bundle, written apart from the product's ONNX builders.

They are as quick as the bundle's interface allows, since the benchmark compares against them: matrices are
fused, heads share their keys without copies, and a step updates the cache once.
"""

import numpy as np

from tests.twins import mio_weights
from tests.twins.mio_flatbuffer import Model, Style, concatenate
from wyoming_indic_tts.audio.istft import BINS
from wyoming_indic_tts.engines.indic_mio.tokens import CODES, SPEAKER_SIZE

PROMPT, CONTEXT, MOST_CODES, REFERENCE = 64, 512, 384, 240_000
PUBLISHED = Style()
_NEVER = -1e9


def _rms_norm(x, eps):
    return x * ((x * x).reduce("MEAN") + eps).op("RSQRT")


def _layer_norm(x):
    return _rms_norm(x - x.reduce("MEAN"), 1e-5)


def _speeds(theta, size):
    return (theta ** -(np.arange(0, size, 2) / size)).astype(np.float32)


def _turned(x, cos, sin):
    """Rotate each channel of the first half with its partner in the second."""
    half = x.shape[-1] // 2
    first, second = x.slice(-1, 0, half), x.slice(-1, half, half)
    return concatenate([first * cos - second * sin, second * cos + first * sin], -1)


def _swiglu(x):
    half = x.shape[-1] // 2
    return x.slice(-1, 0, half).silu() * x.slice(-1, half, half)


def _qwen(model, size, tensors, same_as, ids, rotation, attend, pick):
    """The logits, and the new keys and values as [layers, 1, kv heads, positions, head size]."""
    count, heads, kv_heads, head = ids.shape[0], size.lm.heads, size.kv_heads, size.head_size

    def norm(x, name):
        return _rms_norm(x, mio_weights.LM_EPS) * tensors[f"{name}.weight"].astype(np.float32)

    def project(x, prefix, *names):
        return x.linear(
            np.concatenate([tensors[f"{prefix}.{n}_proj.weight"] for n in names]).astype(np.float16)
        )

    distinct, places = np.unique(same_as, return_inverse=True)
    table = model.constant(tensors["model.embed_tokens.weight"][distinct].astype(np.float16))
    places = model.constant(places.astype(np.int32)) if len(distinct) < len(same_as) else None
    x = table.gather(places.gather(ids) if places else ids).cast(np.float32)
    keys, values = [], []
    for layer in range(size.lm.layers):
        name = f"model.layers.{layer}"
        qkv = project(norm(x, f"{name}.input_layernorm"), f"{name}.self_attn", *"qkv")
        qkv = qkv.reshape(count, -1, head).transpose(1, 0, 2)
        q = _turned(norm(qkv.slice(0, 0, heads), f"{name}.self_attn.q_norm"), *rotation) * head**-0.5
        keys.append(_turned(norm(qkv.slice(0, heads, kv_heads), f"{name}.self_attn.k_norm"), *rotation))
        values.append(qkv.slice(0, heads + kv_heads, kv_heads))
        mixed = attend(layer, q.reshape(kv_heads, -1, head), keys[-1], values[-1])
        mixed = mixed.reshape(heads, count, head).transpose(1, 0, 2).reshape(count, -1)
        x = x + project(mixed, f"{name}.self_attn", "o")
        inner = _swiglu(project(norm(x, f"{name}.post_attention_layernorm"), f"{name}.mlp", "gate", "up"))
        x = x + project(inner, f"{name}.mlp", "down")
    logits = norm(pick(x), "model.norm").linear(table)
    if places:
        logits = logits.reshape(-1).gather(places).reshape(1, -1)
    return logits, *(concatenate(part, 0).reshape(-1, 1, kv_heads, count, head) for part in (keys, values))


def prefill(size, tensors, same_as, style=PUBLISHED):
    model = Model(style)
    ids = model.integer_input("ids", (1, PROMPT)).reshape(PROMPT)
    last = model.integer_input("last_index").reshape(1)
    angles = np.outer(np.arange(PROMPT, dtype=np.float32), _speeds(mio_weights.LM_THETA, size.head_size))
    future = np.triu(np.full((PROMPT, PROMPT), _NEVER, np.float32), 1)
    mask = model.constant(np.tile(future, (size.lm.heads // size.kv_heads, 1)))

    def attend(_layer, q, k, v):
        return (q.matmul(k, transposed=True) + mask).softmax().matmul(v)

    rotation = model.constant(np.cos(angles)), model.constant(np.sin(angles))
    logits, *new = _qwen(model, size, tensors, same_as, ids, rotation, attend, lambda x: x.gather(last))
    padding = np.int32([[0, 0], [0, 0], [0, 0], [0, CONTEXT - PROMPT], [0, 0]])
    k, v = (part.op("PAD", padding, shape=(*part.shape[:3], CONTEXT, size.head_size)) for part in new)
    return model.returning(logits=logits, k=k, v=v)


def token_step(size, tensors, same_as, style=PUBLISHED):
    model = Model(style)
    ids = model.integer_input("id", (1, 1)).reshape(1)
    position = model.integer_input("pos", (1, 1)).cast(np.float32)
    index = model.integer_input("write_index").reshape(1)
    shape = (size.kv_heads, CONTEXT, size.head_size)
    cache = [model.input(word, (size.lm.layers, 1, *shape)) for word in "kv"]
    angles = position * _speeds(mio_weights.LM_THETA, size.head_size)
    mask = (
        model.constant(np.arange(1, CONTEXT + 1, dtype=np.float32)) - index.cast(np.float32)
    ).clamp() * _NEVER

    def attend(layer, q, k, v):
        old_k, old_v = (part.slice(0, layer, 1).reshape(*shape) for part in cache)
        shares = concatenate([q.matmul(old_k, transposed=True) + mask, (q * k).reduce("SUM")], -1).softmax()
        return shares.slice(-1, 0, CONTEXT).matmul(old_v) + shares.slice(-1, CONTEXT, 1) * v

    rotation = angles.op("COS"), angles.op("SIN")
    logits, *new = _qwen(model, size, tensors, same_as, ids, rotation, attend, lambda x: x)
    corner = index * [0, 0, 0, 1, 0]
    k, v = (old.op("DYNAMIC_UPDATE_SLICE", part, corner) for old, part in zip(cache, new, strict=True))
    return model.returning(logits=logits, k=k, v=v)


def audio_decoder(size, tensors, style=PUBLISHED):
    model = Model(style)
    codes = model.integer_input("codes", (1, MOST_CODES)).reshape(MOST_CODES)
    speaker = model.input("global", (1, SPEAKER_SIZE)).silu()
    count = model.integer_input("valid_tokens").reshape(1, 1).cast(np.float32)

    def linear(x, name):
        return x.linear(tensors[f"{name}.weight"]) + tensors[f"{name}.bias"]

    def validity(length):
        """[length, 1]: 1 for what the real codes fill, 0 for the padding."""
        return (count * (length // MOST_CODES) - np.arange(length)[:, None]).clamp()

    def norm(x, name):
        if f"{name}.weight" in tensors:
            return _layer_norm(x) * tensors[f"{name}.weight"] + tensors[f"{name}.bias"], 1
        condition, width = linear(speaker, f"{name}.condition_proj.1"), x.shape[1]
        shift, scale, *gate = (condition.slice(1, at, width) for at in range(0, condition.shape[1], width))
        return _layer_norm(x) * (scale + 1) + shift, *gate

    def transformer(x, name, stack):
        length, heads, head = x.shape[0], stack.heads, stack.width // stack.heads
        places = np.arange(length, dtype=np.float32)
        angles = np.outer(places, _speeds(mio_weights.CODEC_THETA, head))
        rotation = model.constant(np.cos(angles)), model.constant(np.sin(angles))
        distance = (model.constant(places[:, None]) - places).op("ABS")
        mask = ((distance - size.reach).clamp() - validity(length).reshape(1, length) + 1) * _NEVER
        # With each head's even channels first, adjacent pairs become halves; q times k is the same.
        halves = np.arange(stack.width).reshape(heads, -1, 2).transpose(0, 2, 1).reshape(-1)
        for layer in (f"{name}.layers.{number}" for number in range(stack.layers)):
            wq, wk, wv, wo = (tensors[f"{layer}.attention.w{part}.weight"] for part in "qkvo")
            normed, gate = norm(x, f"{layer}.attention_norm")
            qkv = normed.linear(np.concatenate([wq[halves] * np.float32(head**-0.5), wk[halves], wv]))
            qkv = qkv.reshape(length, -1, head).transpose(1, 0, 2)
            q, k, v = (qkv.slice(0, part * heads, heads) for part in range(3))
            shares = (_turned(q, *rotation).matmul(_turned(k, *rotation), transposed=True) + mask).softmax()
            x = x + shares.matmul(v).transpose(1, 0, 2).reshape(length, -1).linear(wo) * gate
            w1, w2, w3 = (tensors[f"{layer}.feed_forward.w{number}.weight"] for number in (1, 2, 3))
            normed, gate = norm(x, f"{layer}.ffn_norm")
            x = x + _swiglu(normed.linear(np.concatenate([w1, w3]))).linear(w2) * gate
        return norm(x, f"{name}.norm")[0]

    def resnet(x, name):
        (length, width), valid = x.shape, validity(x.shape[0])

        def group_mean(y):
            means = ((y * valid).reduce("SUM", 0) / (count * 2)).reshape(size.groups, -1).reduce("MEAN")
            return (means * np.ones(width // size.groups)).reshape(1, width)

        for block in (f"{name}.blocks.{number}" for number in (0, 1)):
            y = x
            for half in (1, 2):
                y = y - group_mean(y)
                y = y * ((group_mean(y * y) + 1e-6).op("RSQRT") * tensors[f"{block}.norm{half}.weight"])
                y = (y + tensors[f"{block}.norm{half}.bias"]).silu() * valid
                y = y.op("PAD", np.int32([[1, 1], [0, 0]]), shape=(length + 2, width))
                kernel = tensors[f"{block}.conv{half}.weight"].transpose(0, 2, 1).reshape(width, -1)
                y = concatenate([y.slice(0, tap, length) for tap in range(3)], 1).linear(kernel)
                y = y + tensors[f"{block}.conv{half}.bias"]
            x = x + y
        return x

    levels = np.array(mio_weights.LEVELS)
    digits = np.stack(np.unravel_index(np.arange(CODES), levels, order="F"), axis=1)
    x = model.constant((digits / (levels // 2) - 1).astype(np.float32)).gather(codes)
    x = transformer(linear(x, "local_quantizer.proj_out"), "wave_prenet", size.prenet)
    x = linear(x, "wave_prenet.output_proj")
    taps = [x.linear(tensors["wave_conv_upsample.weight"][:, :, tap].T) for tap in (0, 1)]
    x = concatenate(taps, 1).reshape(2 * MOST_CODES, -1) + tensors["wave_conv_upsample.bias"]
    x = resnet(transformer(resnet(x, "wave_prior_net"), "wave_decoder", size.decoder), "wave_post_net")
    x = linear(x, "istft_head.out").transpose(1, 0).reshape(1, 2 * BINS, -1)
    magnitude, phase = x.slice(1, 0, BINS).op("EXP").binary("MINIMUM", 100), x.slice(1, BINS, BINS)
    return model.returning(real=magnitude * phase.op("COS"), imag=magnitude * phase.op("SIN"))


def reference_encoder(style=PUBLISHED):
    """The real graph's interface around a small filter bank, at either size: it runs once for a voice."""
    model = Model(style)
    frames = model.input("audio", (1, REFERENCE)).reshape(-1, 120)
    bands = frames.linear(mio_weights.noise("reference", SPEAKER_SIZE, 120))
    return model.returning(embedding=_layer_norm(bands.op("ABS").reduce("MEAN", 0)))
