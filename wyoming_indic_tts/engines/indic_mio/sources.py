"""The published files that Indic-Mio is made from."""

from ...models.files import ModelFile, Repository

ENGINE = "indic-mio"

UPSTREAM = Repository(
    "SPRINGLab/Indic-Mio",
    "25feace00ca76c71c40b1e8d921fd3c2943c545e",
    "Indic-Mio is tagged Apache-2.0, but some of its training data (Expresso, IndicTTS) "
    "restricts commercial use.",
)
CODEC = Repository(
    "Aratako/MioCodec-25Hz-24kHz", "3a737f0de2c6324cb2fe40c1fbd1056c7add423d", "MioCodec's licence is MIT."
)
BUNDLE = Repository(
    "soniqo/Indic-Mio-LiteRT",
    "8c9c7589872ad637a5ee725cd20d4b63e0f86e24",
    "This export holds Indic-Mio (tagged Apache-2.0; some of its training data restricts commercial use) "
    "and MioCodec (MIT).",
)

LM_CONFIG = ModelFile(UPSTREAM, "config.json", 2_000)
LM_WEIGHTS = ModelFile(
    UPSTREAM,
    "model.safetensors",
    1_217_825_224,
    "065f42f7ab6148b66f43e9be0d01ac336343dfe16161350c37b71a87c3e1981b",
)
TOKENIZER = ModelFile(
    UPSTREAM, "tokenizer.json", 14_000_000, "abcde038b87ccd029a4523b0c5cec1da6d84b4f3d68b351495df086d63033f1f"
)
CODEC_CONFIG = ModelFile(CODEC, "config.yaml", 3_000)
CODEC_WEIGHTS = ModelFile(
    CODEC,
    "model.safetensors",
    523_087_956,
    "60483759cde136451d53ff5a2f7e283c015758ab540de9037b5d4519366a7705",
)

# The bundle's sizes follow from its parameter counts; no hashes are published.
PREFILL = ModelFile(BUNDLE, "indicmio-text-prefill.tflite", 1_250_000_000)
TOKEN_STEP = ModelFile(BUNDLE, "indicmio-token-step.tflite", 1_250_000_000)
AUDIO_DECODER = ModelFile(BUNDLE, "indicmio-audio-decoder.tflite", 350_000_000)
REFERENCE_ENCODER = ModelFile(BUNDLE, "indicmio-ref-encoder.tflite", 130_000_000)
BUNDLE_TOKENIZER = ModelFile(BUNDLE, "tokenizer.json", 14_000_000)

# Upstream's own demonstrations, which are model output and not recordings of people.
SAMPLES = {
    "mio-female": ModelFile(UPSTREAM, "samples/sample1.wav", 1_000_000),
    "mio-male": ModelFile(UPSTREAM, "samples/sample2.wav", 1_000_000),
}

LM_FILES = (LM_CONFIG, TOKENIZER, LM_WEIGHTS)
CODEC_FILES = (CODEC_CONFIG, CODEC_WEIGHTS)
BACKEND_FILES = {
    "onnx": (*LM_FILES, *CODEC_FILES),
    "litert": (BUNDLE_TOKENIZER, PREFILL, TOKEN_STEP, AUDIO_DECODER),
}
TOKENIZERS = {"onnx": TOKENIZER, "litert": BUNDLE_TOKENIZER}
