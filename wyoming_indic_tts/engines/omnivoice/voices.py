"""Where each of OmniVoice's voices is kept, and how it is designed or cloned."""

import json
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ...errors import PlainError, RequestError
from ...files import replacing, write_file
from ...models.artifacts import SpeakerFile
from ...models.machine import require_memory
from ...models.requirements import Requirement
from ...progress import Progress
from ...settings import Settings
from ...text.languages import LANGUAGES
from ..base import Speaker
from .design_words import parse_description
from .sources import ENGINE
from .store import OmniVoiceStore

if TYPE_CHECKING:
    from .engine import OmniVoiceEngine

BUILT_IN = {"omni-female": "female", "omni-male": "male"}
LAST_TAKE = 9999
ATTEMPTS_FOLDER = "attempts"
FIRST_RELEASE_FOLDER = "speakers"
_CLONING_MEMORY = 1_000_000_000


def built_in_dir(settings: Settings) -> Path:
    """Among the household's voices, and so in backups: no other machine or release would draw them the same."""
    return settings.voices_dir / ".built-in" / ENGINE


def migrate_built_in(settings: Settings) -> None:
    """Release 1.0 kept them in built/."""
    old = settings.built_dir / ENGINE / FIRST_RELEASE_FOLDER
    with suppress(OSError):
        for path in old.glob("omnivoice-*.json"):
            if not (new := built_in_dir(settings) / path.name).exists():
                with replacing(new) as scratch:
                    shutil.copyfile(path, scratch)
            if new.read_bytes() == path.read_bytes():
                path.unlink()
        old.rmdir()


def take_of(settings: Settings, speaker: Speaker, language: str) -> int:
    try:
        return int(json.loads(_take_path(settings, speaker, language).read_bytes())["take"])
    except (OSError, ValueError, KeyError, TypeError):
        return 0


def redraw(settings: Settings, speaker: Speaker, language: str, take: int | None) -> int:
    if take is None:
        take = take_of(settings, speaker, language) + 1
    if not 0 <= take <= LAST_TAKE:
        raise RequestError(f"The take {take} is outside 0 to {LAST_TAKE}.")
    try:
        write_file(_take_path(settings, speaker, language), json.dumps({"version": 1, "take": take}))
    except OSError as error:
        raise PlainError(
            f"The take cannot be saved ({error.strerror}). Check the data folder's free space and permissions."
        ) from error
    return take


def reference_path(settings: Settings, speaker: Speaker, language: str) -> Path:
    from .reference import reference_name

    folder = speaker.derived_dir or built_in_dir(settings)
    return folder / reference_name(_at_its_take(settings, speaker, language), language)


class Voices:
    def __init__(self, store: OmniVoiceStore, open_engine: Callable[[], "OmniVoiceEngine"]) -> None:
        self._store = store
        self._settings = store.settings
        self._open_engine = open_engine

    def reference(self, speaker: Speaker, language: str) -> SpeakerFile:
        from .reference import stored_reference

        store, language = self._store, speaker.home_language or language
        path = reference_path(self._settings, speaker, language)
        if speaker.recording:
            title = f"OmniVoice's clone of the voice {speaker.label}"
            needs: list[Requirement] = [store.models, store.encoders, store.encoders_in_float32]
            derive = partial(self._clone, speaker, speaker.recording, language)
        else:
            title = f"OmniVoice's design of {_in_words(speaker, language)}"
            needs, derive = store.loaded(), partial(self._design, speaker, language, path)
        return self._file(speaker, title, path, needs, lambda at: stored_reference(at) is not None, derive)

    def clip(self, speaker: Speaker) -> SpeakerFile:
        reference = self.reference(speaker, speaker.home_language or "hi")
        needs = [self._store.models, self._store.decoders_in_float32, reference]
        title, path = f"OmniVoice's clip of the voice {speaker.label}", reference.path.with_suffix(".flac")
        return self._file(speaker, title, path, needs, _is_sound, partial(self._vocode, reference.path))

    def _file(
        self,
        speaker: Speaker,
        title: str,
        path: Path,
        needs: list[Requirement],
        is_sound: Callable[[Path], bool],
        derive: Callable[[Progress], bytes],
    ) -> SpeakerFile:
        # One voice at a time, since each needs a model in memory.
        lock = self._store.folder / ".speakers.lock"
        return SpeakerFile(ENGINE, title, path, needs, is_sound, derive, lock, speaker.voice_dir)

    def _clone(self, speaker: Speaker, recording: Path, language: str, progress: Progress) -> bytes:
        from .cloning import clone
        from .reference import packed_reference

        require_memory(_CLONING_MEMORY, "Cloning a voice")
        task = f"Cloning the voice {speaker.label}"
        progress(task, 0, 1)
        reference = clone(recording, speaker.transcript or "", language, self._store)
        progress(task, 1, 1)
        return packed_reference(reference)

    def _design(self, speaker: Speaker, language: str, path: Path, progress: Progress) -> bytes:
        from .design import Attempts, design
        from .reference import packed_reference

        words = speaker.description or BUILT_IN.get(speaker.name)
        if words is None:
            raise RequestError(f"The voice {speaker.label} has no recording or description. Add it again.")
        take = _at_its_take(self._settings, speaker, language).take
        attempts = Attempts(self._store.folder / ATTEMPTS_FOLDER / path.name)
        voice = _in_words(speaker, language)
        return packed_reference(
            design(self._open_engine(), parse_description(words), language, take, attempts, voice, progress)
        )

    def _vocode(self, reference_file: Path, progress: Progress) -> bytes:
        import io
        from threading import Event

        import soundfile

        from ...audio.pcm import SAMPLE_RATE
        from .reference import stored_reference
        from .vocoder import Vocoder

        reference = stored_reference(reference_file)
        assert reference is not None
        samples = Vocoder(self._store).decode(reference.codes, Event())
        assert samples is not None
        # FLAC, because it holds checksums.
        clip = io.BytesIO()
        soundfile.write(clip, samples / max(1.0, float(abs(samples).max())), SAMPLE_RATE, format="FLAC")
        return clip.getvalue()


def _is_sound(clip: Path) -> bool:
    import soundfile

    try:
        return bool(len(soundfile.read(clip, dtype="int16")[0]) == soundfile.info(clip).frames > 0)
    except (OSError, soundfile.SoundFileError):
        return False


def _at_its_take(settings: Settings, speaker: Speaker, language: str) -> Speaker:
    return speaker if speaker.derived_dir else replace(speaker, take=take_of(settings, speaker, language))


def _take_path(settings: Settings, speaker: Speaker, language: str) -> Path:
    return built_in_dir(settings) / f"take-{language}-{speaker.name}.json"


def _in_words(speaker: Speaker, language: str) -> str:
    return f"the voice {speaker.label} in {LANGUAGES[language].name}"
