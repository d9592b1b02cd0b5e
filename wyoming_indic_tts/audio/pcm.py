"""The one audio format of this program: mono, 24 kHz, float32 within and 16-bit without."""

import io
import struct
import wave
from pathlib import Path
from typing import BinaryIO

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

SAMPLE_RATE = 24_000
SAMPLE_BYTES = 2

Samples = NDArray[np.float32]


def to_pcm(samples: Samples) -> bytes:
    return np.rint(np.clip(samples, -1, 1) * 32767).astype("<i2").tobytes()


def from_pcm(pcm: bytes) -> Samples:
    return np.frombuffer(pcm, "<i2").astype(np.float32) / np.float32(32767)


def pcm_seconds(pcm: bytes) -> float:
    return len(pcm) / SAMPLE_BYTES / SAMPLE_RATE


def silent_pcm(seconds: float) -> bytes:
    return bytes(round(seconds * SAMPLE_RATE) * SAMPLE_BYTES)


def resample(samples: Samples, from_rate: int, to_rate: int = SAMPLE_RATE) -> Samples:
    return np.asarray(soxr.resample(samples, from_rate, to_rate), np.float32)


def read_sound(source: Path | BinaryIO) -> Samples:
    """A WAV file as 24 kHz mono. Raises `soundfile.SoundFileError` if it is not one."""
    channels, rate = soundfile.read(source, dtype="float32", always_2d=True)
    return resample(channels.mean(axis=1), rate)


def open_ended_wav_header() -> bytes:
    """The start of a WAV file whose length is not yet known."""
    header, unknown = to_wav(b""), struct.pack("<I", 0xFFFF_FFFF)
    return header[:4] + unknown + header[8:-4] + unknown


def to_wav(pcm: bytes) -> bytes:
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as wav:
        wav.setnchannels(1)
        wav.setsampwidth(SAMPLE_BYTES)
        wav.setframerate(SAMPLE_RATE)
        wav.writeframes(pcm)
    return buffer.getvalue()
