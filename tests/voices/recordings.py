"""Recordings for tests: eSpeak NG's speech, saved as phones and browsers save theirs."""

import io
import subprocess
from functools import cache

import av
import numpy as np
import soundfile

from wyoming_indic_tts.audio.pcm import SAMPLE_RATE, resample

WORDS = "नमस्ते, खाना तैयार है, सब लोग नीचे आ जाओ।"
# The container, codec, rate and channels of each.
FORMATS = {
    "wav": ("wav", "pcm_s24le", 44_100, "stereo"),
    "flac": ("flac", "flac", 96_000, "mono"),
    "mp3": ("mp3", "libmp3lame", 44_100, "stereo"),
    "m4a": ("ipod", "aac", 48_000, "stereo"),
    "ogg": ("ogg", "libopus", 48_000, "mono"),
    "webm": ("webm", "libopus", 48_000, "stereo"),
}


@cache
def speech(voice="hi", words=WORDS):
    wav = subprocess.run(["espeak-ng", "-v", voice, "--stdout", words], capture_output=True, check=True)
    samples, rate = soundfile.read(io.BytesIO(wav.stdout), dtype="float32")
    return resample(samples * 0.7, rate)


def as_wav(samples, rate=SAMPLE_RATE, subtype="PCM_16"):
    buffer = io.BytesIO()
    soundfile.write(buffer, samples, rate, subtype, format="WAV")
    return buffer.getvalue()


def recording(voice="hi", times=1):
    return as_wav(np.tile(speech(voice), times))


def encoded(samples, kind, *rate_and_layout):
    container_format, codec, *usual = FORMATS[kind]
    rate, layout = rate_and_layout or usual
    buffer = io.BytesIO()
    with av.open(buffer, "w", format=container_format) as container:
        stream = container.add_stream(codec, rate=rate, layout=layout)
        frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
        frame.sample_rate, frame.pts = SAMPLE_RATE, 0
        container.mux(stream.encode(frame) + stream.encode(None))
    return buffer.getvalue()
