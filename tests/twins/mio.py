"""Twins of everything that either of Indic-Mio's back ends downloads, all from one set of weights.

Tiny or full-size, a twin says about 2.1 codes for each character of its text, as real speech has.
"""

import json
from dataclasses import replace

import numpy as np
import soundfile
import yaml
from safetensors.numpy import save_file

from tests.twins import mio_litert, mio_weights, vocabulary
from wyoming_indic_tts.engines.indic_mio import sources
from wyoming_indic_tts.engines.indic_mio.tokens import SPEAKER_SIZE, VOCABULARY


def fill(data_dir, full_size=False, language_graphs=True):
    """Without `language_graphs`, the two largest files of the LiteRT bundle are left out."""

    def path(file):
        place = file.path(data_dir / "models")
        place.parent.mkdir(parents=True, exist_ok=True)
        return place

    size = mio_weights.FULL if full_size else mio_weights.TINY
    tokenizer = vocabulary.file_text(mio_weights.tokenizer(size))
    for file in sources.TOKENIZERS.values():
        path(file).write_text(tokenizer, "utf-8")
    for file, pitch, rate in zip(sources.SAMPLES.values(), (220, 110), (44_100, 24_000), strict=True):
        soundfile.write(path(file), hum(pitch, 1.5, rate), rate)

    path(sources.LM_CONFIG).write_text(json.dumps(lm_config(size)))
    path(sources.CODEC_CONFIG).write_text(yaml.safe_dump(codec_config(size)))
    tensors, same_as = mio_weights.language_model(size)
    save_file(tensors, path(sources.LM_WEIGHTS))
    codec = mio_weights.decoder(size)
    # The real file holds the encoders too.
    save_file(
        codec | {"global_encoder.proj.bias": np.zeros(SPEAKER_SIZE, np.float32)}, path(sources.CODEC_WEIGHTS)
    )

    if language_graphs:
        mio_litert.prefill(size, tensors, same_as).write(path(sources.PREFILL))
        mio_litert.token_step(size, tensors, same_as).write(path(sources.TOKEN_STEP))
    mio_litert.audio_decoder(size, codec).write(path(sources.AUDIO_DECODER))
    mio_litert.reference_encoder().write(path(sources.REFERENCE_ENCODER))


def make_streamable(data_dir, reach=8):
    """Replace a tiny twin's decoder, for the ONNX back end, by one that looks only `reach` codes ahead."""
    config = codec_config(replace(mio_weights.TINY, reach=reach))
    sources.CODEC_CONFIG.path(data_dir / "models").write_text(yaml.safe_dump(config))


def hum(pitch, seconds, rate=24_000):
    """A stand-in for a recording: harmonics of `pitch`, in four syllables a second."""
    time = np.arange(round(seconds * rate)) / rate
    tone = sum(np.sin(2 * np.pi * pitch * harmonic * time) / harmonic for harmonic in range(1, 12))
    return (0.2 * tone * np.sin(4 * np.pi * time) ** 2).astype(np.float32)


def lm_config(size):
    return {
        "architectures": ["Qwen3ForCausalLM"],
        "model_type": "qwen3",
        "dtype": "bfloat16",
        "vocab_size": VOCABULARY,
        "hidden_size": size.lm.width,
        "intermediate_size": size.lm.feed_forward,
        "num_hidden_layers": size.lm.layers,
        "num_attention_heads": size.lm.heads,
        "num_key_value_heads": size.kv_heads,
        "head_dim": size.head_size,
        "rms_norm_eps": mio_weights.LM_EPS,
        "rope_theta": mio_weights.LM_THETA,
        "rope_scaling": None,
        "tie_word_embeddings": True,
    }


def codec_config(size):
    def transformer(stack):
        sizes = {"dim": stack.width, "n_layers": stack.layers, "n_heads": stack.heads}
        positions = {"window_size": 2 * size.reach + 1, "rope_theta": mio_weights.CODEC_THETA}
        return {"init_args": sizes | positions}

    sound = {"sample_rate": 24_000, "n_fft": 1920, "hop_length": 480}
    model = {
        "config": sound | {"wave_resnet_num_blocks": 2, "wave_resnet_num_groups": size.groups},
        "local_quantizer": {"init_args": {"levels": list(mio_weights.LEVELS)}},
        "wave_prenet": transformer(size.prenet),
        "wave_decoder": transformer(size.decoder),
    }
    return {"model": {"init_args": model}}
