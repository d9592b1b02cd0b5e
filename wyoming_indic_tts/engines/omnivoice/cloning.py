"""Making a reference from a recording and its words."""

from pathlib import Path

import numpy as np
import soundfile

from ...audio.pcm import SAMPLE_RATE, Samples, read_sound, resample
from ...errors import RequestError
from ...messages import Message
from ...models.files import damaged
from ...text.phrases import close_phrase
from ..onnx.named_graph import NamedGraph
from . import sources
from .codes import FRAME_SAMPLES, Codes
from .design_words import LONGEST_REFERENCE_SECONDS, LONGEST_TRANSCRIPT_CHARACTERS
from .engine import LONGEST_PASS
from .prompt import OmniVoicePrompter, plain_text
from .reference import Reference
from .shaping import MILLISECOND, REFERENCE_RMS, remove_silence, silent_lead
from .store import OmniVoiceStore

_SEMANTIC_RATE = 16_000
_TRAIL_MS = 200
_SHORTEST_SPEECH_SECONDS = 0.5
# What a reference must leave of a pass, for a few words and their frames.
_LEAST_ROOM = 150


def condition_clip(samples: Samples) -> tuple[Samples, float]:
    """The clip as the encoders take it, and the level that it was recorded at."""
    rms = float(np.sqrt(np.mean(np.square(samples)))) if len(samples) else 0.0
    if 0 < rms < REFERENCE_RMS:
        samples = samples * REFERENCE_RMS / rms
    clip = remove_silence(samples, pause_ms=200, lead_ms=100, trail_ms=_TRAIL_MS)
    trail = silent_lead(clip[::-1])
    seconds = (len(clip) - trail) / SAMPLE_RATE
    if seconds < _SHORTEST_SPEECH_SECONDS:
        raise RequestError(
            Message(
                "omni.little_speech",
                "The recording holds too little speech. Record a sentence of 3 to 10 seconds.",
            )
        )
    if seconds > LONGEST_REFERENCE_SECONDS:
        raise RequestError(
            Message(
                "omni.much_speech",
                "The recording holds {seconds:.1f} s of speech, and OmniVoice takes at most {most:.0f} s. "
                "Record a sentence of 3 to 10 seconds.",
                seconds=seconds,
                most=LONGEST_REFERENCE_SECONDS,
            )
        )
    # After a reference that stops in mid-sound, every reply would begin with the rest of that sound.
    if trail < _TRAIL_MS * MILLISECOND:
        fade = np.linspace(1, 0, 10 * MILLISECOND, dtype=np.float32)
        clip[-len(fade) :] *= fade
        clip = np.pad(clip, (0, _TRAIL_MS * MILLISECOND - trail))
    return clip[: len(clip) // FRAME_SAMPLES * FRAME_SAMPLES], rms


def encode(clip: Samples, store: OmniVoiceStore) -> Codes:
    def graph(part: sources.Part, inputs: tuple[str, ...], output: str) -> NamedGraph:
        return NamedGraph(store.in_float32(part), store.settings.threads, inputs, output)

    # Each graph is dropped once it has run, so that only one is in memory at a time.
    acoustic = graph(sources.ACOUSTIC_ENCODER, ("waveform_24k",), "acoustic_features")(clip[None, None])
    slower = resample(clip, SAMPLE_RATE, _SEMANTIC_RATE)
    semantic = graph(sources.SEMANTIC_ENCODER, ("waveform_16k",), "semantic_features")(slower[None])
    for part, features in ((sources.ACOUSTIC_ENCODER, acoustic), (sources.SEMANTIC_ENCODER, semantic)):
        if not np.isfinite(features).all():
            raise damaged(store.published(part), "it computes values that are not numbers")
    frames = min(acoustic.shape[-1], semantic.shape[-1])
    quantizer = graph(sources.QUANTIZER, ("acoustic_features", "semantic_features"), "codes")
    return quantizer(acoustic[..., :frames], semantic[..., :frames])[:, 0].astype(np.int64)


def _read(recording: Path) -> Samples:
    try:
        return read_sound(recording)
    except (OSError, soundfile.SoundFileError) as error:
        raise RequestError(
            Message("omni.unreadable", "The recording cannot be read. Add the voice again.")
        ) from error


def clone(recording: Path, transcript: str, language: str, store: OmniVoiceStore) -> Reference:
    words = close_phrase(plain_text(transcript), language)
    if not any(character.isalnum() for character in words):
        raise RequestError(
            Message(
                "omni.needs_transcript",
                "OmniVoice needs the words that are said in the recording. Give a transcript.",
            )
        )
    too_long = RequestError(
        Message(
            "omni.long_transcript",
            "The transcript is too long for OmniVoice. Record a sentence of 3 to 10 seconds.",
        )
    )
    if len(plain_text(transcript)) > LONGEST_TRANSCRIPT_CHARACTERS:
        raise too_long
    clip, rms = condition_clip(_read(recording))
    reference = Reference(encode(clip, store), words, rms)
    prompt = OmniVoicePrompter(store.published(sources.TOKENIZER)).prompt("", language, reference)
    if prompt.ids.shape[1] > LONGEST_PASS - _LEAST_ROOM:
        raise too_long
    return reference
