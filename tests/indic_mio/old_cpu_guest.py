"""Run on an emulated CPU: speak with the default settings, and save what was heard and which operators ran."""

import sys
from pathlib import Path
from threading import Event

import numpy as np
from numpy._core._multiarray_umath import __cpu_features__

from wyoming_indic_tts.engines import provider_for
from wyoming_indic_tts.engines.base import Phrase
from wyoming_indic_tts.engines.indic_mio.tokens import FIRST_SPEECH_ID
from wyoming_indic_tts.engines.onnx.session import open_session, session_options
from wyoming_indic_tts.progress import unreported
from wyoming_indic_tts.settings import Settings

folder = Path(sys.argv[1])
provider = provider_for("indic-mio", Settings(data_dir=folder, threads=1, local_files_only=True))
speaker = provider.speakers()[0]
provider.provide(speaker, "hi", unreported)
engine = provider.load()
(speech,) = engine.speak(Phrase("बत्ती चालू है।", "hi", speaker), Event())

tokens = {row: FIRST_SPEECH_ID + row for row in range(8)}
together = engine.model.step_together(tokens)
alone = [engine.model.prefill([token]) for token in tokens.values()]

# The runtime rewrites a graph for the CPU, so what it will run is known only here.
options = session_options(1)
options.optimized_model_filepath = str(folder / "as-run.onnx")
open_session(folder / "built/indic-mio/language-model-int8/graph.onnx", options)

(product,) = open_session(folder / "graph.onnx", session_options(1)).run(
    None, {"x": np.load(folder / "x.npy")}
)
features = [name for name, is_present in __cpu_features__.items() if is_present]
np.savez(
    folder / "heard.npz", speech=speech, together=together, alone=alone, product=product, features=features
)
