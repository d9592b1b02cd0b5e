"""Running the decoder's graph, for a whole take or a chunk at a time."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime as ort

from ...audio.istft import BINS, HOP, WINDOW, istft
from ...audio.pcm import Samples
from ..onnx import GRAPH_FILE
from ..onnx.session import open_session, session_options
from .backend import Floats
from .tokens import FRAMES_PER_CODE


class OnnxDecoder:
    most_codes = None

    def __init__(self, folder: Path, threads: int) -> None:
        options = session_options(threads)
        # Or the memory that the longest phrase once needed would be held for ever.
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        self._session = open_session(folder / GRAPH_FILE, options)

    def decode(self, codes: Sequence[int], speaker: Floats) -> Samples:
        return self.stream(speaker).decode(codes, len(codes))

    def stream(self, speaker: Floats) -> "OnnxStream":
        return OnnxStream(self._session, speaker)


class OnnxStream:
    """Keeps what each layer made of the settled codes, so that they are never decoded again."""

    def __init__(self, session: ort.InferenceSession, speaker: Floats) -> None:
        self._session, self._speaker = session, speaker
        self._past = {
            value.name: np.zeros([size if isinstance(size, int) else 0 for size in value.shape], np.float32)
            for value in session.get_inputs()
            if value.name.startswith("past.")
        }
        self._frames = np.zeros((2, 0, BINS), np.float32)  # the last ones, whose windows reach further on

    def decode(self, codes: Sequence[int], unsettled: int) -> Samples:
        feed = {
            "codes": np.array([codes], np.int64),
            "speaker": self._speaker[None],
            "unsettled": np.array([unsettled], np.int64),
        }
        outputs = ["real", "imaginary", *(name.replace("past", "present") for name in self._past)]
        real, imaginary, *present = self._session.run(outputs, feed | self._past)
        self._past = dict(zip(self._past, present, strict=True))
        earlier = self._frames.shape[1]
        frames = np.concatenate([self._frames, np.concatenate([real, imaginary])], axis=1)
        settled = frames[:, : frames.shape[1] - unsettled * FRAMES_PER_CODE]
        self._frames = settled[:, -(WINDOW // HOP) :].copy()
        return istft(*frames)[earlier * HOP :]
