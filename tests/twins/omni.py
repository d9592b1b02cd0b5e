"""Twins of OmniVoice's files, laid out as a download leaves them."""

import json

import numpy as np

from tests.twins import omni_codec as codec
from tests.twins import omni_network as network
from tests.twins import vocabulary
from tests.twins.omni_network import FULL, TINY

BUNDLE = "models/prskid1000/OmniVoice-Onnx-bidirectional"
PINNED = "models/onnx-community/OmniVoice-Onnx"
VOCODER = f"{BUNDLE}/components/higgs_decoder.onnx"
MARKERS = [
    f"<|{name}|>"
    for name in (
        "denoise",
        "lang_start",
        "lang_end",
        "instruct_start",
        "instruct_end",
        "text_start",
        "text_end",
    )
]


def fill(data_dir, full_size=False, bundle_only=False, size=None):
    """With `bundle_only`, the folder of someone who copied the bundle by hand and has nothing pinned."""
    size = size or (FULL if full_size else TINY)
    weights = network.random_weights(size)
    bundle, pinned = data_dir / BUNDLE, data_dir / PINNED
    for precision in ("int4", "fp32"):
        network.write_backbone(bundle / precision / "llm_decoder.onnx", size, weights, precision == "int4")
    codec.write_vocoder(data_dir / VOCODER, size.vocoder_channels, sidecar=bundle_only)
    if bundle_only:
        components = bundle / "components"
        network.write_embeddings(components / "audio_embeddings_encoder.onnx", size, weights, np.int32)
        network.write_heads(components / "audio_heads_decoder.onnx", size, weights, quantised=True)
        codec.write_encoders(components, np.float16, sidecar=True)
    else:
        network.write_embeddings(pinned / "int4/audio_embeddings_encoder.onnx", size, weights)
        network.write_heads(pinned / "audio_heads_decoder.onnx", size, weights, quantised=False)
        codec.write_encoders(pinned / "audio_tokenizer")
    write_tokenizer(bundle / "tokenizer.json", full_size)


def make_causal(data_dir):
    """Replace a tiny int4 backbone by one that cannot look ahead."""
    path = data_dir / BUNDLE / "int4/llm_decoder.onnx"
    network.write_backbone(path, TINY, network.random_weights(TINY), quantised=True, causal=True)


def make_overflowing(data_dir, sidecar=False):
    """Replace a tiny vocoder by an fp16 one that gives NaN where fp16 is really computed."""
    codec.write_vocoder(
        data_dir / VOCODER, TINY.vocoder_channels, np.float16, overflows=True, sidecar=sidecar
    )


def make_flat_noise(data_dir):
    """Replace a tiny vocoder by one without syllables. No voice can be designed after this."""
    codec.write_vocoder(data_dir / VOCODER, TINY.vocoder_channels, syllables=False)


def write_tokenizer(path, full_size):
    tokenizer = vocabulary.qwen_tokenizer(MARKERS) if full_size else vocabulary.tiny_tokenizer()
    if not full_size:
        # Low ids for the control tokens keep the table of embeddings small.
        ids = {text: n for text, n in tokenizer["model"]["vocab"].items() if n < vocabulary.FIRST_CONTROL_ID}
        controls = enumerate([*vocabulary.CONTROL_TOKENS, *MARKERS], len(ids))
        flags = tokenizer["added_tokens"][0]
        tokenizer["added_tokens"] = [flags | {"id": n, "content": text} for n, text in controls]
        tokenizer["model"]["vocab"] = ids
    path.write_text(json.dumps(tokenizer))
