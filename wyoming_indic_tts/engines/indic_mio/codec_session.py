"""Running the graph that `codec_builder` makes."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...audio.istft import istft
from ...audio.pcm import Samples
from ..onnx import GRAPH_FILE
from ..onnx.session import open_session, session_options
from .backend import Floats


class OnnxDecoder:
    most_codes = None

    def __init__(self, folder: Path, threads: int) -> None:
        options = session_options(threads)
        # Or the memory that the longest phrase once needed would be held for ever.
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        self._session = open_session(folder / GRAPH_FILE, options)

    def decode(self, codes: Sequence[int], speaker: Floats) -> Samples:
        feed = {"codes": np.array([codes], np.int64), "speaker": speaker[None]}
        real, imaginary = self._session.run(["real", "imaginary"], feed)
        return istft(real[0], imaginary[0])
