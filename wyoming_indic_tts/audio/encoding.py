"""Encoding audio as it is made, for a listener who cannot wait for the end."""

from typing import NamedTuple, cast

import av
import numpy as np

from .pcm import SAMPLE_RATE


class Format(NamedTuple):
    container: str
    codec: str
    content_type: str


FORMATS = {
    "mp3": Format("mp3", "libmp3lame", "audio/mpeg"),
    "opus": Format("ogg", "libopus", "audio/ogg"),
    "aac": Format("adts", "aac", "audio/aac"),
    "flac": Format("flac", "flac", "audio/flac"),
    "wav": Format("wav", "pcm_s16le", "audio/wav"),
    "pcm": Format("s16le", "pcm_s16le", "audio/pcm"),
}
BIT_RATE = 64_000
# Nothing is held back for long, and a WAV file has the plain 44-byte header that simple clients expect.
_OPTIONS = {"flush_packets": "1", "page_duration": "100000", "fflags": "+bitexact"}


class _Sink:
    """It cannot seek, so no encoder goes back to a header that has been sent."""

    def __init__(self) -> None:
        self._written = bytearray()

    def write(self, encoded: bytes) -> None:
        self._written += encoded

    def take(self) -> bytes:
        taken, self._written = bytes(self._written), bytearray()
        return taken


class Encoder:
    def __init__(self, form: Format) -> None:
        self._sink = _Sink()
        self._container = av.open(self._sink, "w", format=form.container, container_options=_OPTIONS)
        stream = self._container.add_stream(form.codec, rate=SAMPLE_RATE, layout="mono", bit_rate=BIT_RATE)
        self._stream = cast(av.AudioStream, stream)
        self._samples = 0

    def feed(self, pcm: bytes) -> bytes:
        frame = av.AudioFrame.from_ndarray(np.frombuffer(pcm, "<i2")[None], format="s16", layout="mono")
        frame.sample_rate, frame.pts = SAMPLE_RATE, self._samples
        self._samples += frame.samples
        self._container.mux(self._stream.encode(frame))
        return self._sink.take()

    def finish(self) -> bytes:
        self._container.mux(self._stream.encode(None))
        self._container.close()
        return self._sink.take()
