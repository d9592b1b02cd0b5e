"""Turning whatever a phone or a browser recorded into a clip that a voice can be cloned from."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

from ..errors import RequestError
from .pcm import SAMPLE_RATE, Samples
from .speech_check import FRAME, dynamic_range_db, frame_levels, is_silent

MOST_BYTES = 50 * 2**20
MOST_SECONDS = 600
MOST_JOINED = 100
LEAST_SPEECH_SECONDS = 1.5
KEPT_SECONDS = 30  # twice what any engine listens to

TOO_LARGE = "The recording is larger than the limit of 50 MB. Use a shorter one."
_NOT_AUDIO = (
    "The file holds no sound that can be read. Use a WAV, FLAC, MP3, M4A, Ogg/Opus or WebM recording."
)
# Playlists are "formats" too, and would have FFmpeg open the files and addresses that they name.
_SELF_CONTAINED = {
    "format_whitelist": "wav,w64,aiff,caf,flac,mp3,aac,amr,mov,ogg,matroska",
    "protocol_whitelist": "none",
}
_LENGTH_IS_A_GUESS = ("mp3", "aac")
# How WAV, M4A, Ogg, FLAC, AIFF and CAF files begin.
_HEADERS = [
    re.compile(header, re.DOTALL)
    for header in (
        rb"RIFF....WAVE",
        rb"\0\0\0.ftyp",
        rb"OggS\0\x02",
        rb'fLaC[\0\x80]\0\0"',
        rb"FORM....AIF[FC]",
        rb"caff\0\x01",
    )
]
_SMALLEST_FILE = 256  # bytes; one Ogg file has a first page for each of its streams, within these

_STEADY_DB = 6.0  # well under what speech has, even in a noisy kitchen
_MARGIN_FRAMES = 10  # 0.2 s around speech holds its soft consonants, and bounds every pause
_CLOSING_SILENCE = SAMPLE_RATE // 4


def read_up_to_limit(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MOST_BYTES + 1)


def read_recording(path: Path) -> bytes:
    try:
        return read_up_to_limit(path)
    except OSError as error:
        raise RequestError(f"Cannot read the recording {path}: {error.strerror}.") from None


def decode(content: bytes, most_seconds: int = MOST_SECONDS) -> Samples:
    """The sound of an audio or video file, as 24 kHz mono."""
    if len(content) > MOST_BYTES:
        raise RequestError(TOO_LARGE)
    pieces = []
    length = 0
    for file in _joined_files(content):
        for piece in _decoded(file, most_seconds):
            pieces.append(piece)
            length += len(piece)
            if length > (most_seconds + 1) * SAMPLE_RATE:
                raise _too_long(most_seconds)
    if not pieces:
        raise RequestError(_NOT_AUDIO)
    samples: Samples = np.nan_to_num(np.concatenate(pieces, dtype=np.float32), posinf=0, neginf=0)
    return samples


def _joined_files(content: bytes) -> list[bytes]:
    """FFmpeg stops at the end of the first of several files that were joined end to end."""
    header = next((each for each in _HEADERS if each.match(content)), None)
    starts = [0]
    while header and (found := header.search(content, starts[-1] + _SMALLEST_FILE)):
        starts.append(found.start())
        if len(starts) > MOST_JOINED:
            raise RequestError(f"The recording is over {MOST_JOINED} files joined together. Use one of them.")
    return [content[start:end] for start, end in pairwise([*starts, len(content)])]


def _decoded(content: bytes, most_seconds: int) -> Iterator[npt.NDArray[Any]]:
    import av  # FFmpeg's libraries take tens of megabytes, and most runs never decode anything

    form = None
    # A file that breaks off is good up to the break.
    with (
        suppress(av.FFmpegError, ValueError, OSError),
        av.open(io.BytesIO(content), "r", options=_SELF_CONTAINED, metadata_errors="ignore") as container,
    ):
        stated_seconds = (container.duration or 0) / av.time_base
        if stated_seconds > most_seconds + 1 and container.format.name not in _LENGTH_IS_A_GUESS:
            raise _too_long(most_seconds)
        for packet in container.demux(audio=0) if container.streams.audio else ():
            with suppress(av.FFmpegError):  # one bad packet must not cost all that follows it
                for frame in packet.decode():
                    # MP3s that were joined may differ in all three.
                    if form != (form := (frame.format.name, frame.layout.name, frame.sample_rate)):
                        resampler = av.AudioResampler("flt", "mono", SAMPLE_RATE)
                    yield from (piece.to_ndarray()[0] for piece in resampler.resample(frame))


def prepare_clip(samples: Samples) -> Samples:
    """The speech of a recording: without long pauses, at an ordinary level, and ending in silence."""
    if len(samples) < LEAST_SPEECH_SECONDS * SAMPLE_RATE:
        raise _too_short(len(samples))
    samples = samples - np.median(samples)
    if is_silent(samples):
        raise RequestError("The recording is silent. Check the microphone and record again.")
    speech = _without_pauses(samples)
    if dynamic_range_db(speech) < _STEADY_DB:
        raise RequestError("The recording holds a steady noise and no speech. Record again in a quiet room.")
    surplus = max(0, len(speech) - KEPT_SECONDS * SAMPLE_RATE)
    speech = speech[surplus // 2 :][: KEPT_SECONDS * SAMPLE_RATE]
    # Not by the peak, which is often the tap that stopped the recording.
    clip = np.clip(speech * (0.6 / np.percentile(np.abs(speech), 99.9)), -1, 1)
    # OmniVoice continues from the clip, so one that stops in mid-word starts every reply with a stray sound.
    fade = np.linspace(0, 1, FRAME)
    clip[:FRAME] *= fade
    clip[-FRAME:] *= fade[::-1]
    return np.pad(clip, (0, _CLOSING_SILENCE)).astype(np.float32)


def _without_pauses(samples: Samples) -> Samples:
    levels = frame_levels(samples)
    # The level reached for half a second: a knock is shorter, and a percentile would find only the
    # silence of a recording that was left running.
    loud = np.sort(levels)[-25]
    background = np.percentile(levels, 10)
    audible = levels > np.clip(2 * background, loud / 20, loud / 3)
    near_speech = np.convolve(audible, np.ones(2 * _MARGIN_FRAMES + 1), "same") > 0
    speech: Samples = samples[: len(levels) * FRAME][np.repeat(near_speech, FRAME)]
    if len(speech) < LEAST_SPEECH_SECONDS * SAMPLE_RATE:
        raise _too_short(len(speech))
    return speech


def _too_short(length: int) -> RequestError:
    return RequestError(
        f"The recording is too short: it has {length * 10 // SAMPLE_RATE / 10} s of sound, and a voice needs "
        f"{LEAST_SPEECH_SECONDS} s. Record a sentence or two, 5 to 10 seconds in all."
    )


def _too_long(most_seconds: int) -> RequestError:
    limit = f"{most_seconds // 60} minutes" if most_seconds >= 120 else f"{most_seconds} seconds"
    return RequestError(f"The recording is longer than the limit of {limit}. Use a shorter one.")
