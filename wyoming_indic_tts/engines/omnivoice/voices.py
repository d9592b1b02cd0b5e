"""How each of OmniVoice's voices is designed or cloned."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ...errors import RequestError
from ...messages import Message
from ...models.artifacts import SpeakerFile
from ...models.machine import require_memory
from ...models.requirements import Requirement
from ...progress import Progress
from ...text.lexicon.languages import LANGUAGES
from ..base import Speaker
from .design_words import parse_description
from .sources import ENGINE
from .store import OmniVoiceStore
from .voice_files import at_its_take, reference_path

if TYPE_CHECKING:
    from .engine import OmniVoiceEngine

BUILT_IN = {"omni-female": "female", "omni-male": "male"}
ATTEMPTS_FOLDER = "attempts"
_CLONING_MEMORY = 1_000_000_000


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
            title = Message("omni.clone", "OmniVoice's clone of the voice {speaker}", speaker=speaker.label)
            needs: list[Requirement] = [store.models, store.encoders, store.encoders_in_float32]
            derive = partial(self._clone, speaker, speaker.recording, language)
        else:
            title = Message(
                "omni.design", "OmniVoice's design of {voice}", voice=_in_words(speaker, language)
            )
            needs, derive = store.loaded(), partial(self._design, speaker, language, path)
        return self._file(speaker, title, path, needs, lambda at: stored_reference(at) is not None, derive)

    def clip(self, speaker: Speaker) -> SpeakerFile:
        reference = self.reference(speaker, speaker.home_language or "hi")
        needs = [self._store.models, self._store.decoders_in_float32, reference]
        title = Message("omni.clip", "OmniVoice's clip of the voice {speaker}", speaker=speaker.label)
        path = reference.path.with_suffix(".flac")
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

        require_memory(_CLONING_MEMORY, Message("omni.cloning_any", "Cloning a voice"))
        task = Message("omni.cloning", "Cloning the voice {speaker}", speaker=speaker.label)
        progress(task, 0, 1)
        reference = clone(recording, speaker.transcript or "", language, self._store)
        progress(task, 1, 1)
        return packed_reference(reference)

    def _design(self, speaker: Speaker, language: str, path: Path, progress: Progress) -> bytes:
        from .design import Attempts, design
        from .reference import packed_reference

        words = speaker.description or BUILT_IN.get(speaker.name)
        if words is None:
            raise RequestError(
                Message(
                    "omni.no_source",
                    "The voice {speaker} has no recording or description. Add it again.",
                    speaker=speaker.label,
                )
            )
        take = at_its_take(self._settings, speaker, language).take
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


def _in_words(speaker: Speaker, language: str) -> str:
    return Message(
        "omni.voice",
        "the voice {speaker} in {language}",
        speaker=speaker.label,
        language=LANGUAGES[language].name,
    )
