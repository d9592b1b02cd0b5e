"""What the faster kernels cost on real weights. SmolLM2 is Qwen3 less the Q/K norm, with its huge channels."""

from types import SimpleNamespace

import ml_dtypes  # noqa: F401 (lets NumPy hold the checkpoint's bfloat16)
import numpy as np
import pytest
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from tests.heavy.test_int4 import UNSEEN
from tests.support.smollm import smollm_folder
from tests.twins.omni_graphs import FourBit
from tests.twins.omni_network import Size, write_backbone
from wyoming_indic_tts.engines.indic_mio.build.distances import kl_divergence
from wyoming_indic_tts.engines.omnivoice import repack
from wyoming_indic_tts.engines.omnivoice.network import Backbone
from wyoming_indic_tts.engines.omnivoice.precision import read_graph
from wyoming_indic_tts.engines.omnivoice.tuning import MOST_DRIFT
from wyoming_indic_tts.progress import unreported

SMOL = Size(30, 576, 9, 3, 64, 1536, 0, 0, rope_base=1e5, epsilon=1e-5)


def rounded(matrix):
    """As the published backbone is: to the nearest of 16 levels, in blocks of 32 with zero points."""
    blocks = matrix.reshape(len(matrix), -1, 32)
    lowest = blocks.min(axis=-1, initial=0)
    scales = (blocks.max(axis=-1, initial=0) - lowest) / 15
    zeros = np.rint(-lowest / scales)
    levels = np.rint(blocks / scales[..., None] + zeros[..., None]).clip(0, 15)
    return FourBit(levels.astype(np.uint8), scales, zeros.astype(np.uint8))


def exact(matrix):
    return SimpleNamespace(floats=lambda: matrix)


@pytest.mark.long
def test_the_int8_kernels_add_little_to_the_error_of_4_bits(tmp_path, monkeypatch):
    files = ["model.safetensors", "tokenizer.json"]
    source = smollm_folder()
    tensors = {
        k.replace("model.", "llm."): v.astype(np.float32) for k, v in load_file(source / files[0]).items()
    }
    table = tensors["llm.embed_tokens.weight"]
    inputs = table[list(Tokenizer.from_file(source / files[1]).compile().encode(UNSEEN).ids)]
    for name, convert in (("fp32", exact), ("int4", rounded)):
        weights = {key: convert(values) if "_proj" in key else values for key, values in tensors.items()}
        write_backbone(tmp_path / f"{name}.onnx", SMOL, weights, quantised=name == "int4", causal=True)
    monkeypatch.setattr(repack, "fuse_attention", list)  # this model needs its causal mask
    kernels = ("block-int8", "rotated-int8")
    for kernel in kernels:
        repack.repack(
            read_graph(tmp_path / "int4.onnx"), tmp_path, kernel, tmp_path / f"{kernel}.onnx", unreported
        )
    hidden = {name: Backbone(tmp_path / f"{name}.onnx", 1)(inputs) for name in ("fp32", "int4", *kernels)}
    logits = {name: states @ table.T for name, states in hidden.items()}

    def divergence(name, truth):
        return kl_divergence(logits[truth], logits[name])

    def drift(name, truth):
        return np.linalg.norm(hidden[name] - hidden[truth]) / np.linalg.norm(hidden[truth])

    published = divergence("int4", "fp32")
    print(f"int4 from fp32: KL {published:.3f}, drift {drift('int4', 'fp32'):.3f}")
    for kernel in kernels:
        total, added, moved = divergence(kernel, "fp32"), divergence(kernel, "int4"), drift(kernel, "int4")
        print(f"{kernel}: KL {total:.3f} from fp32 and {added:.4f} from int4, drift {moved:.3f}")
        assert added < 0.01
        assert total < 1.06 * published
        assert moved < MOST_DRIFT < drift("int4", "fp32") / 2
