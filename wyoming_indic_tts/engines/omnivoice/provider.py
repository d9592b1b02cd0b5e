"""OmniVoice before it is loaded: its speakers, what they lack, and how that is supplied."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from filelock import FileLock

from ...errors import ModelError, RequestError
from ...models.download import fetch
from ...models.files import ModelFile
from ...models.machine import require_memory
from ...progress import Progress
from ...settings import Settings
from ...text.languages import LANGUAGES
from ..base import Capabilities, CheckResult, Speaker
from . import catalog
from .design_words import parse_description
from .kernel_choice import chosen_kernel
from .reference import Reference, reference_language, reference_path, store_reference, stored_reference

if TYPE_CHECKING:
    from .engine import OmniVoiceEngine

# Raise these when a change makes the same phrase, or the built-in voices, sound different.
SOUND_VERSION = 1
VOICES_VERSION = 1

_BUILT_IN = {"omni-female": "female", "omni-male": "male"}
_MEMORY = {"int4": 1_000_000_000, "fp32": 2_500_000_000}
_CLONING_MEMORY = 1_000_000_000


class OmniVoiceProvider:
    name = "omnivoice"
    title = "OmniVoice"
    credit = ("k2-fsa", "https://github.com/k2-fsa/OmniVoice")
    is_large = True
    has_emotions = False
    # A second of speech said alone often comes out garbled.
    capabilities = Capabilities(shortest_sentence=12)

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def speakers(self) -> Sequence[Speaker]:
        return [
            Speaker(self.name, name, words.capitalize(), tuple(LANGUAGES), f"{name}-{VOICES_VERSION}")
            for name, words in _BUILT_IN.items()
        ]

    def sound_settings(self) -> str:
        settings = self._settings
        heads = catalog.HEADS.files(settings.models_dir)[-1].repository
        return (
            f"{SOUND_VERSION} {settings.omnivoice_precision} {settings.omnivoice_steps} "
            f"{heads.name}@{heads.revision}"
        )

    def memory_needed(self) -> int:
        return _MEMORY[self._settings.omnivoice_precision]

    def model_files(self) -> Sequence[ModelFile]:
        models_dir = self._settings.models_dir
        encoders = [file for file in catalog.cloning_files(models_dir) if file.is_present(models_dir)]
        return [*self._speaking_files(), *encoders]

    def missing(self, speaker: Speaker, language: str) -> str | None:
        if not self._is_downloaded():
            return "OmniVoice is not downloaded yet."
        if stored_reference(reference_path(self._settings, speaker, language)) is not None:
            return None if chosen_kernel(self._settings) else "OmniVoice is not yet fitted to this CPU."
        if speaker.recording is not None:
            return f"OmniVoice has not yet cloned the voice {speaker.label}."
        return f"OmniVoice has not yet designed {_voice_in_words(speaker, language)}."

    def provide(self, speaker: Speaker, language: str, progress: Progress) -> None:
        settings = self._settings
        fetch(self._speaking_files(), settings.models_dir, settings.local_files_only, progress)
        if self.missing(speaker, language) is None:
            return
        from .tuning import tune

        path = reference_path(settings, speaker, language)
        try:
            settings.built_dir.mkdir(parents=True, exist_ok=True)
            # One voice at a time, since each needs a model in memory.
            with FileLock(settings.built_dir / ".omnivoice.lock"):
                if chosen_kernel(settings) is None:
                    tune(settings, progress)
                if stored_reference(path) is None:
                    store_reference(path, self._make_reference(speaker, language, progress))
        except OSError as error:
            raise ModelError(
                f"OmniVoice cannot write to {error.filename or settings.data_dir} ({error.strerror}). "
                "Make room there, make it writable, or choose another --data-dir."
            ) from error

    def load(self) -> "OmniVoiceEngine":
        from .engine import OmniVoiceEngine

        if not self._is_downloaded():
            raise ModelError("OmniVoice is not downloaded yet. Run `download` first.")
        is_large = self._settings.omnivoice_precision == "fp32"
        remedy = "Use --omnivoice-precision int4, or free some memory." if is_large else ""
        require_memory(self.memory_needed(), "OmniVoice", remedy)
        return OmniVoiceEngine(self._settings)

    def examine(self) -> Iterator[CheckResult]:
        from .checks import examine

        return examine(self._settings)

    def _speaking_files(self) -> list[ModelFile]:
        return catalog.speaking_files(self._settings.omnivoice_precision, self._settings.models_dir)

    def _is_downloaded(self) -> bool:
        return all(file.is_present(self._settings.models_dir) for file in self._speaking_files())

    def _make_reference(self, speaker: Speaker, language: str, progress: Progress) -> Reference:
        from .cloning import clone
        from .design import design

        settings = self._settings
        language = reference_language(speaker, language)
        if speaker.recording is not None:
            encoders = catalog.cloning_files(settings.models_dir)
            fetch(encoders, settings.models_dir, settings.local_files_only, progress)
            require_memory(_CLONING_MEMORY, "Cloning a voice")
            task = f"Cloning the voice {speaker.label}"
            progress(task, 0, 1)
            reference = clone(speaker.recording, speaker.transcript or "", language, settings)
            progress(task, 1, 1)
            return reference
        words = speaker.description or _BUILT_IN.get(speaker.name)
        if words is None:
            raise RequestError(f"The voice {speaker.label} has no recording or description. Add it again.")
        description = parse_description(words)
        task = f"Designing {_voice_in_words(speaker, language)}"
        return design(self.load(), description, language, speaker.take, task, progress)


def _voice_in_words(speaker: Speaker, language: str) -> str:
    return f"the voice {speaker.label} in {LANGUAGES[reference_language(speaker, language)].name}"
