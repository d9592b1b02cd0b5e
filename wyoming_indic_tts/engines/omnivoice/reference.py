"""A voice as OmniVoice takes it, a few seconds of codes with their words, and its file."""

import hashlib
import json
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from ...files import Stamp, sha256_of, stamp_of
from ..base import Speaker
from .codes import Codes

FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class Reference:
    codes: Codes
    transcript: str
    rms: float | None = None  # of the recording; a designed voice has none
    description: str | None = None  # the design words


@lru_cache(maxsize=1024)
def _hash_of_recording(path: Path, _stamp: Stamp) -> str:
    return sha256_of(path)


def _sources(speaker: Speaker) -> object:
    """What a reference is made from. A household voice's `content` also covers its rate, which is not."""
    if speaker.recording is not None and (stamp := stamp_of(speaker.recording)):
        return _hash_of_recording(speaker.recording, stamp), speaker.transcript
    return speaker.description or speaker.content, speaker.take


def reference_name(speaker: Speaker, language: str) -> str:
    """A household's voice has one reference for all languages, a built-in voice has one in each."""
    return f"omnivoice-{_checksum(_sources(speaker))[:16]}-{speaker.home_language or language}.json"


def _checksum(fields: object) -> str:
    return hashlib.sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()


def packed_reference(reference: Reference) -> bytes:
    fields = asdict(reference) | {"codes": reference.codes.tolist()}
    return json.dumps({"version": FORMAT_VERSION, "sha256": _checksum(fields), "voice": fields}).encode()


def stored_reference(path: Path) -> Reference | None:
    """None if the file is absent, damaged or of another version: all are reasons to make it again."""
    try:
        stored = json.loads(path.read_bytes())
        fields = stored["voice"]
        if (stored["version"], stored["sha256"]) != (FORMAT_VERSION, _checksum(fields)):
            return None
        return Reference(**fields | {"codes": np.array(fields["codes"], np.int64)})
    except (OSError, ValueError, KeyError, TypeError):
        return None
