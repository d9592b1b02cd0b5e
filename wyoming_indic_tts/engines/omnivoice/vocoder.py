"""The Higgs vocoder: codes to sound, and only ever in float32."""

import numpy as np

from ...audio.pcm import Samples
from ...errors import EngineError, ModelError
from ...settings import Settings
from ..speaking import Cancellation
from . import catalog
from .codes import FRAME_SAMPLES, Codes
from .graph import Graph
from .precision import in_float32, precision_of

# Decoding in pieces bounds the memory. A sample depends on 10 frames either side, so the result is the same.
PIECE_FRAMES = 100
CONTEXT_FRAMES = 10


class Vocoder:
    def __init__(self, settings: Settings) -> None:
        published = catalog.VOCODER.path(settings.models_dir)
        path = in_float32(published, settings.built_dir)
        if precision_of(path) != "fp32":
            raise ModelError(
                f"The vocoder {published} is quantised, and only an fp32 one is safe to run. "
                "Delete it, and the fp32 one will be downloaded."
            )
        self.was_converted = path != published
        self._graph = Graph(path, settings.threads, ("codes",), "waveform_24k")

    def decode(self, codes: Codes, cancelled: Cancellation) -> Samples | None:
        """The sound of `codes`, or None if cancelled."""
        pieces = []
        for start in range(0, codes.shape[1], PIECE_FRAMES):
            if cancelled.is_set():
                return None
            before = min(start, CONTEXT_FRAMES)
            sound = self._graph(codes[:, None, start - before : start + PIECE_FRAMES + CONTEXT_FRAMES])
            pieces.append(sound.ravel()[before * FRAME_SAMPLES :][: PIECE_FRAMES * FRAME_SAMPLES])
        samples: Samples = np.concatenate(pieces)
        # Checked here, because trimming would take NaN for silence and hide it.
        if not np.isfinite(samples).all():
            raise EngineError(
                f"The vocoder {self._graph.path} made samples that are not numbers. "
                "Delete it, and it will be downloaded or built again."
            )
        return samples
