"""Twins of the Higgs codec. The vocoder has the real layers; the encoders have only the real interfaces."""

import numpy as np

from tests.twins.omni_graphs import Builder

STRIDES = (8, 5, 4, 2, 3)
SYLLABLE_FRAMES = 5


def _convolve(g, random, x, inputs, outputs, width, gain=1.0, **attributes):
    kernel = random.standard_normal((outputs, inputs, width), np.float32) * gain * (inputs * width) ** -0.5
    return g.op("Conv", x, kernel, np.zeros(outputs), **attributes)


def write_vocoder(path, channels, dtype=np.float32, syllables=True, overflows=False, sidecar=False):
    g, random = Builder(dtype), np.random.default_rng(4)
    codes = g.input("codes", np.int64, [8, "batch", "frames"])

    def convolve(x, inputs, outputs, width, gain=1.0, dilation=1):
        pads = [dilation * (width // 2)] * 2
        return _convolve(g, random, x, inputs, outputs, width, gain, dilations=[dilation], pads=pads)

    def snake(x, count):
        alpha = random.uniform(2, 4, (1, count, 1))
        return g.op("Add", x, g.op("Mul", 1 / alpha, g.op("Pow", g.op("Sin", g.op("Mul", alpha, x)), 2.0)))

    rank = channels // 16
    parts = []
    for codebook in range(8):
        vectors = g.op("Gather", random.standard_normal((1024, rank)), g.op("Gather", codes, codebook))
        parts.append(g.op("MatMul", vectors, random.standard_normal((rank, channels)) * (8 * rank) ** -0.5))
    x = parts[0]
    for part in parts[1:]:
        x = g.op("Add", x, part)
    x = convolve(g.op("Transpose", x, perm=[0, 2, 1]), channels, channels // 4, 1)
    x = convolve(x, channels // 4, channels, 7)
    if overflows:
        # As in the published fp16 file, a sum passes 65,504 on its way into a sine.
        huge = g.op("Conv", x, np.full((channels, channels, 1), 60_000.0))
        x = g.op("Add", x, convolve(g.op("Sin", huge), channels, channels, 1, gain=0.01))
    for stride in STRIDES:
        kernel = (
            random.standard_normal((channels, channels // 2, 2 * stride), np.float32) / (2 * channels) ** 0.5
        )
        layout = {"strides": [stride], "pads": [-(-stride // 2)] * 2, "output_padding": [stride % 2]}
        x = g.op("ConvTranspose", snake(x, channels), kernel, **layout)
        channels //= 2
        for dilation in (1, 3, 9):
            inner = convolve(snake(x, channels), channels, channels, 7, dilation=dilation)
            x = g.op("Add", x, convolve(snake(inner, channels), channels, channels, 1, gain=0.2))
    sound = g.op("Sin", convolve(snake(x, channels), channels, 1, 7, gain=3.0))
    if syllables:
        # Randomness cannot give syllables, so they are planted: a voiced swell and a gap every 200 ms.
        time = np.arange(SYLLABLE_FRAMES * 960) / 24_000
        swell = np.maximum(np.sin(7 * np.pi * time), 0.02)
        voice = sum(np.sin(2 * np.pi * 150 * harmonic * time) / harmonic for harmonic in range(1, 8))
        frames = g.op("Shape", codes, start=2)
        repeats = g.op("Concat", [1, 1], g.op("Add", g.op("Div", frames, SYLLABLE_FRAMES), 1), axis=0)
        length = g.op("Shape", sound, start=2)
        tone, envelope = (
            g.op("Slice", g.op("Tile", wave[None, None], repeats), [0], length, [2])
            for wave in (0.6 * voice, swell)
        )
        sound = g.op("Mul", g.op("Add", g.op("Mul", sound, 0.3), tone), envelope)
    g.op("Mul", sound, 0.4)
    g.save(path, "waveform_24k", dtype, ["batch", 1, "samples"], sidecar)


def write_encoders(folder, dtype=np.float32, sidecar=False):
    random = np.random.default_rng(5)
    for kind, name, hop, channels in (("acoustic", "24k", 960, 256), ("semantic", "16k", 640, 768)):
        g = Builder(dtype)
        shape = ["batch", 1, "samples"] if kind == "acoustic" else ["batch", "samples"]
        x = g.input(f"waveform_{name}", dtype, shape)
        x = x if kind == "acoustic" else g.op("Unsqueeze", x, [1])
        _convolve(g, random, _convolve(g, random, x, 1, 4, hop, gain=10, strides=[hop]), 4, channels, 1)
        g.save(
            folder / f"{kind}_encoder.onnx", f"{kind}_features", dtype, ["batch", channels, "frames"], sidecar
        )

    g = Builder(dtype)
    acoustic = g.input("acoustic_features", dtype, ["batch", 256, "frames"])
    semantic = g.input("semantic_features", dtype, ["batch", 768, "frames"])
    narrow = _convolve(g, random, g.op("Concat", acoustic, semantic, axis=1), 1024, 4, 1)
    scores = g.op("MatMul", random.standard_normal((8, 1, 1024, 4)), narrow)
    g.op("ArgMax", scores, axis=2, keepdims=0)
    g.save(folder / "quantizer_encoder.onnx", "codes", np.int64, [8, "batch", "frames"])
