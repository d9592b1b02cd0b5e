"""Deciding, on the user's own model, how far a stream must look ahead to stay close to the exact audio."""

import io
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from threading import Event
from typing import Any

import numpy as np
import soundfile

from ....audio.pcm import SAMPLE_RATE, Samples, read_sound
from ....messages import Message
from ....progress import Progress
from ..backend import DecoderStream, Floats, LanguageModel, StreamingDecoder
from ..generation import generate
from ..prompt import Prompter
from ..streaming import CHUNK, decode_streaming
from ..take_guard import BadTake
from .distances import log_mel_distances
from .material import SENTENCES

TASK = Message("mio.measuring", "Measuring how Indic-Mio streams")
LOOK_AHEADS = (8, 16, 32)  # codes
OPUS_BITS_A_SECOND = 16_000

_SEEDS = 3


@dataclass(frozen=True)
class _Clip:
    codes: Sequence[int]
    exact: Samples
    opus_db: float

    def worst_chunk_db(self, stream: DecoderStream, look_ahead: int) -> float:
        chunks = list(decode_streaming(self.codes, stream, look_ahead))
        distances = log_mel_distances(self.exact, np.concatenate(chunks))
        ends = np.cumsum([len(chunk) for chunk in chunks[:-1]]) * len(distances) // len(self.exact)
        return max(float(part.mean()) for part in np.split(distances, ends))


def measure_look_ahead(
    prompter: Prompter, model: LanguageModel, decoder: StreamingDecoder, embedding: Floats, progress: Progress
) -> dict[str, Any]:
    """The record's "look_ahead" is the smallest whose worst chunk is as close as Opus in every clip, or None."""
    sentences = SENTENCES["streaming"]
    total = len(sentences) + len(LOOK_AHEADS)
    clips = []
    for done, sentence in enumerate(sentences):
        progress(TASK, done, total)
        if codes := _good_take(prompter, model, sentence):
            exact = decoder.decode(codes, embedding)
            clips.append(_Clip(codes, exact, float(log_mel_distances(exact, through_opus(exact)).mean())))
    chosen, trials = None, []
    for done, look_ahead in enumerate(LOOK_AHEADS if clips else (), len(sentences)):
        progress(TASK, done, total)
        pairs = [(clip.worst_chunk_db(decoder.stream(embedding), look_ahead), clip.opus_db) for clip in clips]
        streamed, opus = max(pairs, key=lambda pair: pair[0] - pair[1])
        trials.append({"look_ahead": look_ahead, "streamed_db": streamed, "opus_db": opus})
        if streamed <= opus:
            chosen = look_ahead
            break
    progress(TASK, total, total)
    return {"look_ahead": chosen, "trials": trials}


def through_opus(samples: Samples) -> Samples:
    file = io.BytesIO()
    # The library's levels run evenly from 256 kbit/s down to 6.
    level = 1 - (OPUS_BITS_A_SECOND - 6_000) / 250_000
    soundfile.write(file, samples, SAMPLE_RATE, "OPUS", format="OGG", compression_level=level)
    file.seek(0)
    return read_sound(file)


def _good_take(prompter: Prompter, model: LanguageModel, sentence: str) -> list[int] | None:
    prompt = prompter.prompts(sentence, "en", None, model.longest_prompt, None)[0]
    for seed in range(_SEEDS):
        with suppress(BadTake):
            codes = list(generate(model, prompt, None, np.random.default_rng(seed), Event()))
            # A shorter take would come as one chunk, which is exact, and so pass on any decoder.
            if len(codes) > CHUNK + max(LOOK_AHEADS):
                return codes
    return None
