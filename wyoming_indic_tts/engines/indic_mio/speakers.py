"""Speaker embeddings: making one from a recording, and keeping it."""

import io
import zipfile
from pathlib import Path

import numpy as np
import soundfile

from ...audio.pcm import Samples, read_sound
from ...audio.speech_check import is_silent
from .backend import Floats
from .tokens import SPEAKER_SIZE

FORMAT_VERSION = 1


def reference_window(samples: Samples, length: int) -> Samples:
    """The middle of a long clip, or a short one repeated, at the full scale that the encoder was trained on.

    Padding with silence would move the embedding as far as another person's voice does.
    """
    start = max(0, (len(samples) - length) // 2)
    window = np.resize(samples[start : start + length], length)
    return window / np.float32(max(np.abs(window).max(), 1e-8))


def read_reference(path: Path) -> Samples:
    """Mono at 24 kHz. Raises ValueError with the reason if there is nothing to take a voice from."""
    try:
        samples = read_sound(path)
    except soundfile.SoundFileError as error:
        raise ValueError("it is not readable audio") from error
    if is_silent(samples) or not np.isfinite(samples).all():
        raise ValueError("it holds no sound")
    return samples


def base_embedding() -> Floats:
    return np.zeros(SPEAKER_SIZE, np.float32)


def packed_embedding(embedding: Floats) -> bytes:
    # An archive, because its checksums tell a damaged voice from a different one.
    archive = io.BytesIO()
    np.savez(archive, version=FORMAT_VERSION, embedding=embedding)
    return archive.getvalue()


def read_embedding(path: Path) -> Floats | None:
    """None if it is absent or damaged."""
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(path.read_bytes()), allow_pickle=False) as archive:
            if archive.zip is None or archive.zip.testzip() or archive["version"] != FORMAT_VERSION:
                return None
            return np.asarray(archive["embedding"], np.float32).reshape(SPEAKER_SIZE)
    except (OSError, ValueError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile):
        return None
