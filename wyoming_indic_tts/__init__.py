"""A Wyoming text-to-speech server for India's languages."""

import os

__version__ = "1.2.0"

PROGRAM = "wyoming-indic-tts"

# ONNX Runtime and the hub library report usage to their makers unless told otherwise before they load.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
