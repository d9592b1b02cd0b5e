"""Random weights for Indic-Mio's twins, with what randomness cannot give planted in them.

The language model's first layer holds two mechanisms, in channels that nothing else writes to:
- One attention head looks evenly at all positions and averages a TALLY that speech ids raise and the
  text's characters lower. Once the average is positive, a neuron raises STOP, and with it the stop ids' logits.
- Each code is in one of five PHASES (its highest digit) and calls for a code of the next.
The decoder makes loudness follow that digit, which gives five syllables a second, on one pitch.
"""

import zlib
from dataclasses import dataclass
from functools import cache

import ml_dtypes
import numpy as np

from tests.twins import vocabulary
from wyoming_indic_tts.audio.istft import BINS
from wyoming_indic_tts.engines.indic_mio.tokens import (
    CODES,
    END_OF_TEXT,
    FIRST_SPEECH_ID,
    PROMPT_HEAD,
    PROMPT_TAIL,
    SPEAKER_SIZE,
    TURN_END,
    VOCABULARY,
)

CODES_PER_CHARACTER = 2.1
MASSIVE_CHANNEL = 2  # of a small twin: it is the same in every token
LEVELS = (8, 8, 8, 5, 5)
PHASES = LEVELS[-1]
LM_THETA, LM_EPS, CODEC_THETA = 1e6, 1e-6, 1e4


@dataclass(frozen=True)
class Stack:
    width: int
    layers: int
    heads: int
    feed_forward: int


@dataclass(frozen=True)
class Size:
    lm: Stack
    kv_heads: int
    head_size: int
    prenet: Stack
    decoder: Stack
    groups: int
    reach: int  # of the decoder's attention, each way


# A tiny twin's sound hangs on codes so far ahead that it does not stream; with less reach, it does.
TINY = Size(Stack(32, 2, 4, 64), 2, 16, Stack(48, 1, 1, 64), Stack(32, 2, 1, 64), 4, 128)
FULL = Size(Stack(1024, 28, 16, 3072), 8, 128, Stack(768, 6, 12, 2048), Stack(512, 8, 8, 1536), 32, 32)


def noise(name, *shape):
    return np.random.default_rng(zlib.crc32(name.encode())).standard_normal(shape, np.float32)


@cache
def tokenizer(size):
    if size is not FULL:
        return vocabulary.tiny_tokenizer()
    return vocabulary.qwen_tokenizer([f"<|s_{code}|>" for code in range(CODES)])


def language_model(size):
    """The BF16 tensors, and for each id the first id that has the same embedding."""
    stack, head = size.lm, size.head_size
    width, queries, keys = stack.width, stack.heads * head, size.kv_heads * head
    # They are rotated together with noisy channels. Among zeros, a small value would always round to zero.
    tally, average, bias, stop = range(4)
    phases = np.arange(PHASES) + stop + 1
    free = phases[-1] + 1

    # A tiny twin repeats its text rows, which lets its LiteRT graphs be small.
    same_as = np.arange(VOCABULARY)
    if size is not FULL:
        same_as[:END_OF_TEXT] %= 2039
    ids, places = np.unique(same_as, return_inverse=True)
    is_speech = (ids >= FIRST_SPEECH_ID) & (ids < FIRST_SPEECH_ID + CODES)
    is_stop = np.isin(ids, (END_OF_TEXT, TURN_END))
    rows = noise("embeddings", len(ids), width)
    rows[:, :free] = 0
    characters = np.zeros(VOCABULARY)
    by_id = vocabulary.characters_by_id(tokenizer(size))
    # A longer piece is no word, and its tally would not fit in a row.
    characters[list(by_id)] = np.minimum(list(by_id.values()), 20)
    characters[same_as[[*PROMPT_HEAD, *PROMPT_TAIL]]] = 0
    rows[:, tally] = (is_speech - CODES_PER_CHARACTER * characters[ids]) / (64 if size is FULL else 4)
    rows[:, bias] = np.where(is_stop, -0.25, 0.25)
    rows[:, stop] = is_stop * 0.25
    phase = np.where(is_speech, (ids - FIRST_SPEECH_ID) // (CODES // PHASES), 1)
    rows[np.arange(len(ids)), phases[phase]] = 0.25 * ~is_stop
    # Rows of one length, so that the norm scales every id's tally alike.
    planted, rest = (np.einsum("ij,ij->i", part, part) for part in (rows[:, :free], rows[:, free:]))
    rows[:, free:] *= np.sqrt((1 - planted) / rest)[:, None]
    tensors = {"model.embed_tokens.weight": rows.astype(ml_dtypes.bfloat16)[places]}

    def gain(name, length):
        values = 1 + 0.1 * noise(name, length)
        values[: free * (length == width)] = 1
        return values

    shapes = {
        "self_attn.q": (queries, width),
        "self_attn.k": (keys, width),
        "self_attn.v": (keys, width),
        "self_attn.o": (width, queries),
        "mlp.gate": (stack.feed_forward, width),
        "mlp.up": (stack.feed_forward, width),
        "mlp.down": (width, stack.feed_forward),
    }
    unit = width**-0.5  # a channel's size in the residual stream, for each 1 that it has after a norm
    for layer in range(stack.layers):
        prefix = f"model.layers.{layer}"
        weights = {
            name: noise(f"{prefix}.{name}", *shape) / shape[1] ** 0.5 for name, shape in shapes.items()
        }
        q, _, v, o, gate, up, down = weights.values()
        for writer in (o, down):
            writer *= 0.5 * unit
            writer[:free] = 0
        if layer == 0:
            q[:head] = v[:head] = o[:, :head] = 0
            # The whole head carries the tally, each channel at its own size, so that their roundings cancel.
            sizes = noise("tally", head)
            v[:head, tally] = sizes * (32 if size is FULL else 2) * unit
            o[average, :head] = sizes / (sizes @ sizes) * (0.2 if size is FULL else 2)
            gate[: PHASES + 1] = up[: PHASES + 1] = down[:, : PHASES + 1] = 0
            up[: PHASES + 1, bias] = 4 * unit
            gate[np.arange(PHASES), phases] = 16 * unit
            down[np.roll(phases, -1), np.arange(PHASES)] = 0.25
            last = stack.feed_forward - 1
            gate[last] = up[last] = down[:, last] = 0
            gate[last, average] = (2**20 if size is FULL else 2**8) * unit
            up[last, bias] = 4 * unit
            down[stop, last] = 1 / 16 if size is FULL else 4
        weights = {f"{name}_proj": values for name, values in weights.items()}
        norms = {"input_layernorm": width, "post_attention_layernorm": width}
        norms |= {"self_attn.q_norm": head, "self_attn.k_norm": head}
        weights |= {name: gain(f"{prefix}.{name}", length) for name, length in norms.items()}
        tensors |= {f"{prefix}.{name}.weight": w.astype(ml_dtypes.bfloat16) for name, w in weights.items()}
    # With the head tied to the embeddings, a wide model would say each code again and again.
    final = gain("norm", width) * (np.sign(noise("signs", width)) if size is FULL else 2)
    final[:free] = 96 * unit
    final[tally] = final[average] = 0
    tensors["model.norm.weight"] = final.astype(ml_dtypes.bfloat16)
    return tensors, same_as


def plant_massive_activation(tensors, norms, unread):
    """Make one channel 3,000 times larger behind each (layer, norm), as real models' channels can be.

    The next matrix ignores the channels `unread`, which include it. So the model means the same at any size
    of that channel, and all harm comes from rounding it together with its neighbours. For small twins.
    """
    readers = {
        "input_layernorm": ("self_attn.q", "self_attn.k", "self_attn.v"),
        "post_attention_layernorm": ("mlp.gate", "mlp.up"),
    }
    for layer, norm in norms:
        tensors[f"model.layers.{layer}.{norm}.weight"][MASSIVE_CHANNEL] *= 3000
        for name in readers[norm]:
            matrix = tensors[f"model.layers.{layer}.{name}_proj.weight"]
            matrix[:, unread] = 0
            matrix *= 2  # so that the other channels matter


def decoder_shapes(size):
    prenet, decoder = size.prenet, size.decoder
    width = decoder.width
    shapes = {}

    def biased(name, *shape):
        shapes[f"{name}.weight"], shapes[f"{name}.bias"] = shape, shape[:1]

    biased("local_quantizer.proj_out", prenet.width, len(LEVELS))
    for name, stack in (("wave_prenet", prenet), ("wave_decoder", decoder)):
        for layer in (f"{name}.layers.{number}" for number in range(stack.layers)):
            shapes |= {f"{layer}.attention.w{part}.weight": (stack.width, stack.width) for part in "qkvo"}
            shapes |= {f"{layer}.feed_forward.w{n}.weight": (stack.feed_forward, stack.width) for n in (1, 3)}
            shapes[f"{layer}.feed_forward.w2.weight"] = (stack.width, stack.feed_forward)
            for norm in ("attention_norm", "ffn_norm"):
                if stack is prenet:
                    biased(f"{layer}.{norm}", stack.width)
                else:
                    biased(f"{layer}.{norm}.condition_proj.1", 3 * width, SPEAKER_SIZE)
    biased("wave_prenet.norm", prenet.width)
    biased("wave_prenet.output_proj", width, prenet.width)
    biased("wave_conv_upsample", width, width, 2)
    biased("wave_decoder.norm.condition_proj.1", 2 * width, SPEAKER_SIZE)
    for block in (f"wave_{net}_net.blocks.{number}" for net in ("prior", "post") for number in (0, 1)):
        for half in (1, 2):
            biased(f"{block}.norm{half}", width)
            biased(f"{block}.conv{half}", width, width, 3)
    biased("istft_head.out", 2 * BINS, width)
    return shapes


def scaled(name, z):
    """Make standard normal values a tensor's weights, by the rule of the decoder's reference output."""
    if z.ndim > 1:
        return (z / np.sqrt(z.size / len(z))).astype(np.float32)
    return (name.endswith("weight") + 0.1 * z).astype(np.float32)


def decoder(size):
    """Channel 0 carries the loudness from the code's highest digit to the spectrum's magnitudes."""
    tensors = {name: scaled(name, noise(name, *shape)) for name, shape in decoder_shapes(size).items()}
    for name, values in tensors.items():
        if name.split(".")[-2] in ("wo", "w2", "conv2"):
            values *= 0.5
            values[0] = 0
        # Sharp attention in the prenet makes each code's sound depend on a few others, anywhere in its reach.
        if size is not FULL and name.startswith("wave_prenet") and name.split(".")[-2] in ("wq", "wo"):
            values *= 6
    tensors["local_quantizer.proj_out.weight"][0] = [0, 0, 0, 0, 3 if size is FULL else 9]
    tensors["wave_prenet.output_proj.weight"][0] = 1.5 * (np.arange(size.prenet.width) == 0)
    tensors["wave_conv_upsample.weight"][:, 0] = (np.arange(size.decoder.width) == 0)[:, None]
    tensors["wave_decoder.norm.condition_proj.1.weight"][:: size.decoder.width] = 0
    head = tensors["istft_head.out.weight"]
    head[:BINS] *= 0.3 if size is FULL else 0.7
    head[BINS:] *= 3
    head[:BINS, 0] = 0.8
    bias = tensors["istft_head.out.bias"]
    bias[:BINS] = np.linspace(-1, -6, BINS)
    # The harmonics of 150 Hz turn whole circles from frame to frame, so a steady phase makes them a voice.
    harmonics = np.arange(12, BINS, 12)
    bias[harmonics] += 3
    head[BINS + harmonics] *= 0.05
    bias[BINS + harmonics] *= 30
    return tensors
