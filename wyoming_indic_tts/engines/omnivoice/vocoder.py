"""The Higgs vocoder: codes to sound, and only ever in float32."""

import numpy as np

from ...audio.pcm import Samples
from ...errors import EngineError
from ...messages import Message
from ...models.files import damaged
from ..onnx.named_graph import NamedGraph
from ..speaking import Cancellation
from . import sources
from .codes import FRAME_SAMPLES, Codes
from .precision import precision_of
from .store import OmniVoiceStore

# Decoding in pieces bounds the memory. A sample depends on 10 frames either side, so the result is the same.
PIECE_FRAMES = 100
CONTEXT_FRAMES = 10


class Vocoder:
    def __init__(self, store: OmniVoiceStore) -> None:
        path = store.in_float32(sources.VOCODER)
        if (precision := precision_of(path)) != "fp32":
            raise damaged(path, f"it is {precision}, and only an fp32 vocoder is safe to run")
        self._graph = NamedGraph(path, store.settings.threads, ("codes",), "waveform_24k")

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
                Message(
                    "omni.bad_samples",
                    "OmniVoice's vocoder made samples that are not numbers. Run the checks.",
                )
            )
        return samples
