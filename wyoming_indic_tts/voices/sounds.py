"""The sounds that a message can name: the built-in chimes, and the household's own.

Every file in `sounds/` is a sound that is named by the file's stem, whether it was added or copied in.
`.version` holds the version of that layout; a folder without it has version 1.
"""

import logging
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from ..audio.chimes import CHIMES
from ..audio.pcm import SAMPLE_RATE, Samples, to_pcm, to_wav
from ..audio.recording import decode, read_up_to_limit
from ..audio.shaping import TARGET_LEVEL, speech_level
from ..audio.speech_check import FRAME, frame_levels, is_silent
from ..errors import RequestError
from ..files import Stamp, stamp_of, write_file
from ..messages import Message
from .household import digest_of
from .locking import changing
from .names import checked_spelling, fold, shown

_LOGGER = logging.getLogger(__name__)

FORMAT_VERSION = 1
VERSION_FILE = ".version"
LONGEST_SOUND_SECONDS = 30
HIGHEST_PEAK = 0.7
_AUDIBLE = 10 ** (-50 / 20)  # of the peak
_FADE = SAMPLE_RATE // 500


@dataclass(frozen=True)
class SoundInfo:
    name: str
    is_built_in: bool
    overrides: bool  # it is the household's, and is played in place of a built-in one
    seconds: float | None
    problem: str | None


class Sounds:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def names(self) -> list[str]:
        own = self._files()
        return [*(name for name in CHIMES if name not in own), *(own[key][0].stem for key in sorted(own))]

    def fingerprint(self) -> str:
        """Changes exactly when the name or the content of one of the household's sounds does."""
        contents = []
        for key, paths in sorted(self._files().items()):
            with suppress(OSError):  # it plays as little as one that is absent
                contents.append((key, _digest(paths[0], stamp_of(paths[0]))))
        return digest_of(repr(contents).encode())

    def has(self, name: str) -> bool:
        return fold(name) in CHIMES or self._file_of(name) is not None

    def samples(self, name: str) -> Samples | None:
        """None for an unknown or unreadable one. It may decode a file, so keep it off the event loop."""
        if (path := self._file_of(name)) and _length_or_problem(path)[1] is None:
            with suppress(RequestError, OSError):  # it changed this moment
                return _loaded(path, stamp_of(path))
        return _built_in(fold(name)) if fold(name) in CHIMES else None

    def describe(self) -> list[SoundInfo]:
        own = self._files()
        return [
            SoundInfo(name, False, key in CHIMES, *_length_or_problem(own[key][0]))
            if (key := fold(name)) in own
            else SoundInfo(name, True, False, len(_built_in(key)) / SAMPLE_RATE, None)
            for name in self.names()
            if fold(name) in own or name in CHIMES
        ]

    def add(self, name: str, audio: bytes) -> str:
        """Add or replace a sound, from a file's content in any format. Returns its name as it is listed."""
        name = checked_spelling(name)
        wav = to_wav(to_pcm(_levelled(decode(audio, LONGEST_SOUND_SECONDS))))
        path = self.folder / f"{name}.wav"
        with changing(self.folder):
            if not self._is_readable():
                raise RequestError(
                    Message("sounds.newer", "The sounds were stored by a newer release. Update this program.")
                )
            write_file(self.folder / VERSION_FILE, f"{FORMAT_VERSION}\n")
            write_file(path, wav)
            for old in self._files()[fold(name)]:
                if not old.samefile(path):
                    old.unlink()
        return name

    def remove(self, name: str) -> None:
        with changing(self.folder):
            paths = self._files().get(fold(name))
            if not paths and fold(name) in CHIMES:
                raise RequestError(
                    Message(
                        "sounds.built-in",
                        "The sound {name} is built in, and cannot be deleted.",
                        name=shown(name),
                    )
                )
            if not paths:
                raise self.unknown(name)
            for path in paths:
                path.unlink(missing_ok=True)

    def spellings_of(self, name: str) -> set[str]:
        """The folded names by which a message reaches the household's sound `name`, if there is one."""
        paths = self._files().get(fold(name), [])
        return {fold(each) for path in paths for each in (path.stem, path.name)}

    def checked(self, name: str | None) -> str | None:
        """For a preset: the name as it is listed. No name, or an empty one, stays so."""
        if not name:
            return name
        if self.samples(name) is None:
            raise self.unknown(name)
        return path.stem if (path := self._file_of(name)) else fold(name)

    def unknown(self, name: str) -> RequestError:
        """Why there is nothing to play under this name."""
        if (path := self._file_of(name)) and (problem := _length_or_problem(path)[1]):
            return RequestError(
                Message(
                    "sounds.unplayable",
                    "The sound {name} cannot be played. {problem}",
                    name=shown(name),
                    problem=problem,
                )
            )
        return RequestError(
            Message(
                "sounds.unknown",
                "No sound is called {name}. Choose from: {choices}.",
                name=shown(name),
                choices=", ".join(self.names()),
            )
        )

    def _file_of(self, name: str) -> Path | None:
        """A name is only ever compared with those in the folder, so it can reach nothing outside."""
        key = fold(name)
        own = self._files()
        with_suffix = (path for paths in own.values() for path in paths if fold(path.name) == key)
        return own[key][0] if key in own else next(with_suffix, None)

    def _files(self) -> dict[str, list[Path]]:
        """By folded name, the newest first."""
        files: dict[str, list[Path]] = {}
        with suppress(OSError):
            paths = self.folder.glob("[!.]*") if self._is_readable() else ()
            for path in sorted(
                filter(Path.is_file, paths), key=lambda each: stamp_of(each) or (), reverse=True
            ):
                files.setdefault(fold(path.stem), []).append(path)
        return files

    def _is_readable(self) -> bool:
        try:
            return int((self.folder / VERSION_FILE).read_bytes()) <= FORMAT_VERSION
        except (OSError, ValueError):
            return True


def _length_or_problem(path: Path) -> tuple[float | None, str | None]:
    try:
        return _examined(path, stamp_of(path))
    except OSError as error:  # not remembered, since the next read may succeed
        return None, Message("voices.unreadable", "It cannot be read: {cause}.", cause=error.strerror)


@lru_cache(maxsize=1000)
def _examined(path: Path, stamp: Stamp | None) -> tuple[float | None, str | None]:
    try:
        return len(_loaded(path, stamp)) / SAMPLE_RATE, None
    except RequestError as error:
        _LOGGER.warning("The sound %s cannot be played. %s", path, error)
        return None, str(error)


@lru_cache(maxsize=1000)
def _digest(path: Path, stamp: Stamp | None) -> str:
    return digest_of(read_up_to_limit(path))


@lru_cache(maxsize=8)
def _loaded(path: Path, stamp: Stamp | None) -> Samples:
    return _levelled(decode(read_up_to_limit(path), LONGEST_SOUND_SECONDS))


@cache
def _built_in(name: str) -> Samples:
    return _levelled(CHIMES[name].samples())


def _levelled(samples: Samples) -> Samples:
    """As loud as speech at most, and without silence at its ends, so that it starts at once."""
    samples = samples - samples.mean()
    if is_silent(samples):
        raise RequestError(Message("sounds.silent", "The sound is silent. Choose another file."))
    peak = np.abs(samples).max()
    audible = np.flatnonzero(np.abs(samples) > peak * _AUDIBLE)
    samples = samples[audible[0] : audible[-1] + 1]
    level = speech_level(frame_levels(np.pad(samples, (0, -len(samples) % FRAME))))
    gain = min(HIGHEST_PEAK / peak, TARGET_LEVEL / max(level, 1e-9))
    levelled: Samples = np.array(samples * gain, np.float32)
    fade = np.linspace(0, 1, min(_FADE, len(levelled) // 2), dtype=np.float32)
    levelled[: len(fade)] *= fade
    levelled[len(levelled) - len(fade) :] *= fade[::-1]
    levelled.flags.writeable = False  # every request shares it
    return levelled
