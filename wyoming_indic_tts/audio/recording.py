"""Turning whatever a phone or a browser recorded into a clip that a voice can be cloned from."""

import io
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

from ..errors import RequestError
from ..messages import Message
from .pcm import SAMPLE_RATE, Samples
from .speech_check import FRAME, dynamic_range_db, frame_levels, is_silent

MOST_BYTES = 50 * 2**20
MOST_SECONDS = 600
MOST_JOINED = 100
LEAST_SPEECH_SECONDS = 1.5
KEPT_SECONDS = 30  # twice what any engine listens to

TOO_LARGE = Message(
    "recording.too-large", "The recording is larger than the limit of 50 MB. Use a shorter one."
)
_NOT_AUDIO = Message(
    "recording.not-audio",
    "The file holds no sound that can be read. Use a WAV, FLAC, MP3, M4A, Ogg/Opus or WebM recording.",
)
_MIXED = Message(
    "recording.mixed",
    "The file is two recordings of different formats, joined end to end. Use one of them, or join them in "
    "an audio editor.",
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
_SHORTEST_SECOND_RECORDING = SAMPLE_RATE // 4  # less may be a tag or a picture that passes for sound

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
        raise RequestError(f"Cannot read {path}: {error.strerror}.") from None  # not on the page


def decode(content: bytes, most_seconds: int = MOST_SECONDS) -> Samples:
    """The sound of an audio or video file, as 24 kHz mono."""
    if len(content) > MOST_BYTES:
        raise RequestError(TOO_LARGE)
    pieces = []
    length = 0
    for file in _joined_files(content):
        read_up_to = 0
        for piece, place in _decoded(file, most_seconds):
            pieces.append(piece)
            length += len(piece)
            read_up_to = max(read_up_to, place)
            if length > (most_seconds + 1) * SAMPLE_RATE:
                raise _too_long(most_seconds)
        _refuse_a_second_recording(file, read_up_to)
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
            raise RequestError(
                Message(
                    "recording.too-many",
                    "The recording is over {most} files joined together. Use one of them.",
                    most=MOST_JOINED,
                )
            )
    return [content[start:end] for start, end in pairwise([*starts, len(content)])]


def _refuse_a_second_recording(file: bytes, read_up_to: int) -> None:
    """FFmpeg skips one of another format. It would begin at a header, or where the first one's sound ended."""
    starts = [found.start() for header in _HEADERS if (found := header.search(file, _SMALLEST_FILE))]
    starts += [read_up_to, (read_up_to + len(file)) // 2]  # the first one's index or tags may come between
    if any(_has_sound(file[start:]) and _has_sound(file[:start]) for start in starts):
        raise RequestError(_MIXED)


def _has_sound(content: bytes) -> bool:
    lengths = accumulate(len(piece) for piece, _ in _decoded(content, math.inf))
    return any(length > _SHORTEST_SECOND_RECORDING for length in lengths)


def _decoded(content: bytes, most_seconds: float) -> Iterator[tuple[npt.NDArray[Any], int]]:
    """Yield each piece of sound, with the place in `content` at which its data ends."""
    import av  # FFmpeg's libraries take tens of megabytes, and most runs never decode anything

    form = None
    # A file that breaks off is good up to the break.
    with (
        suppress(av.FFmpegError, ValueError, OSError),
        av.open(io.BytesIO(content), "r", options=_SELF_CONTAINED, metadata_errors="ignore") as container,
    ):
        stated_seconds = (container.duration or 0) / av.time_base
        if stated_seconds > most_seconds + 1 and container.format.name not in _LENGTH_IS_A_GUESS:
            raise _too_long(int(most_seconds))
        for packet in container.demux(audio=0) if container.streams.audio else ():
            place = (packet.pos or 0) + packet.size
            with suppress(av.FFmpegError):  # one bad packet must not cost all that follows it
                for frame in packet.decode():
                    # MP3s that were joined may differ in all three.
                    if form != (form := (frame.format.name, frame.layout.name, frame.sample_rate)):
                        resampler = av.AudioResampler("flt", "mono", SAMPLE_RATE)
                    yield from ((piece.to_ndarray()[0], place) for piece in resampler.resample(frame))


def prepare_clip(samples: Samples) -> Samples:
    """The speech of a recording: without long pauses, at an ordinary level, and ending in silence."""
    if len(samples) < LEAST_SPEECH_SECONDS * SAMPLE_RATE:
        raise _too_short(len(samples))
    samples = samples - np.median(samples)
    if is_silent(samples):
        raise RequestError(
            Message("recording.silent", "The recording is silent. Check the microphone and record again.")
        )
    speech = _without_pauses(samples)
    if dynamic_range_db(speech) < _STEADY_DB:
        raise RequestError(
            Message(
                "recording.noise",
                "The recording holds a steady noise and no speech. Record again in a quiet room.",
            )
        )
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
        Message(
            "recording.too-short",
            "The recording is too short: it has {seconds} s of sound, and a voice needs {least} s. "
            "Record a sentence or two, 5 to 10 seconds in all.",
            seconds=length * 10 // SAMPLE_RATE / 10,
            least=LEAST_SPEECH_SECONDS,
        )
    )


def _too_long(most_seconds: int) -> RequestError:
    limit = (
        Message("recording.minutes", "{count} minutes", count=most_seconds // 60)
        if most_seconds >= 120
        else Message("recording.seconds", "{count} seconds", count=most_seconds)
    )
    return RequestError(
        Message(
            "recording.too-long",
            "The recording is longer than the limit of {limit}. Use a shorter one.",
            limit=limit,
        )
    )
