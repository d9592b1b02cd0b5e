"""Timing a Wyoming server as a listener would."""

import socket
import time
from collections.abc import Sequence
from dataclasses import dataclass

from wyoming.audio import AudioChunk, AudioStop
from wyoming.error import Error
from wyoming.event import read_event, write_event
from wyoming.tts import Synthesize, SynthesizeVoice

from .errors import BenchError

TIMEOUT_SECONDS = 900


@dataclass(frozen=True)
class Arrival:
    at: float  # seconds after the request
    seconds: float  # of audio
    is_silence: bool


def figures(arrivals: Sequence[Arrival]) -> dict[str, float]:
    """What a reply's chunks amount to. The silence sent while waiting, and after, is no progress."""
    speech = [arrival for arrival in arrivals if not arrival.is_silence]
    if not speech:
        raise BenchError("The server sent no speech.")
    heard = gapless = 0.0
    for chunk in speech:
        # A player that starts any sooner runs out of speech before this chunk is there.
        gapless = max(gapless, chunk.at - heard)
        heard += chunk.seconds
    return {
        "first_speech": speech[0].at,
        "gapless_start": gapless,
        "seconds": speech[-1].at,
        "audio_seconds": heard,
        "real_time_factor": speech[-1].at / heard,
    }


def listen(port: int, text: str, voice: str) -> list[Arrival]:
    arrivals: list[Arrival] = []
    with (
        socket.create_connection(("127.0.0.1", port), TIMEOUT_SECONDS) as connection,
        connection.makefile("rb") as reader,
        connection.makefile("wb") as writer,
    ):
        request = Synthesize(text, SynthesizeVoice(voice)).event()
        start = time.perf_counter()
        write_event(request, writer)
        while (event := read_event(reader)) is not None:
            now = time.perf_counter() - start
            if AudioChunk.is_type(event.type):
                chunk = AudioChunk.from_event(event)
                arrivals.append(Arrival(now, chunk.seconds, not chunk.audio.strip(b"\0")))
            elif Error.is_type(event.type):
                raise BenchError(f"The server refused {text!r}: {Error.from_event(event).text}")
            elif AudioStop.is_type(event.type):
                return arrivals
    raise BenchError("The server hung up in the middle of a reply.")
