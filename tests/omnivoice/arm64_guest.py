"""Run on the emulated CPU: speak with each engine of a data folder, and save what was heard."""

import platform
import sys
from pathlib import Path
from threading import Event

import numpy as np
import onnxruntime

from wyoming_indic_tts.engines import provider_for
from wyoming_indic_tts.engines.base import Phrase
from wyoming_indic_tts.engines.omnivoice import sources as omni_sources
from wyoming_indic_tts.engines.omnivoice.network import Backbone
from wyoming_indic_tts.progress import unreported
from wyoming_indic_tts.settings import Settings

folder = Path(sys.argv[1])
heard = {"machine": platform.machine()}

vocoder = onnxruntime.InferenceSession(omni_sources.VOCODER.path(folder / "models"))
(heard["unguarded"],) = vocoder.run(None, {"codes": np.arange(32).reshape(8, 1, 4)})

for name, engine, options in [
    ("omnivoice", "omnivoice", {"omnivoice_steps": 4}),
    ("indic-mio onnx", "indic-mio", {"mio_backend": "onnx", "mio_streaming": False}),
    ("indic-mio litert", "indic-mio", {"mio_backend": "litert"}),
]:
    provider = provider_for(engine, Settings(data_dir=folder, threads=1, local_files_only=True, **options))
    speaker = provider.speakers()[0]
    provider.provide(speaker, "hi", unreported)
    heard[name] = np.concatenate(list(provider.load().speak(Phrase("बत्ती चालू है।", "hi", speaker), Event())))

for path in (folder / "kernels").glob("*.onnx"):
    heard[path.stem] = Backbone(path, 1)(np.load(folder / "inputs.npy"))
np.savez(folder / "heard.npz", **heard)
