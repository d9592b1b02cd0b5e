"""OmniVoice before it is loaded: its speakers, and what they need."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ...messages import Message
from ...models.artifacts import SpeakerFile
from ...models.machine import require_memory
from ...models.requirements import Requirement
from ...text.lexicon.languages import LANGUAGES
from ..base import Capabilities, CheckResult, Provider, Speaker
from . import sources, voice_files, voices
from .design_words import (
    DESIGN_WORDS,
    LONGEST_REFERENCE_SECONDS,
    LONGEST_TRANSCRIPT_CHARACTERS,
    parse_description,
)
from .store import OmniVoiceStore

if TYPE_CHECKING:
    from .engine import OmniVoiceEngine

# Raise these when a change makes the same phrase, or the built-in voices, sound different.
SOUND_VERSION = 1
VOICES_VERSION = 1

_MEMORY = {"int4": 1_000_000_000, "fp32": 2_500_000_000}


class OmniVoiceProvider(Provider):
    name = sources.ENGINE
    title = "OmniVoice"
    speaker_prefix = "omni"
    credit = ("k2-fsa", "https://github.com/k2-fsa/OmniVoice")
    repositories = (sources.BUNDLE, sources.PINNED)
    is_large = True
    design_words = DESIGN_WORDS

    @property
    def capabilities(self) -> Capabilities:
        # A second of speech said alone often comes out garbled.
        return Capabilities(shortest_sentence=12)

    def speakers(self) -> Sequence[Speaker]:
        return [
            Speaker(self.name, name, words.capitalize(), tuple(LANGUAGES), f"{name}-{VOICES_VERSION}")
            for name, words in voices.BUILT_IN.items()
        ]

    def can_speak(self, own: Speaker) -> bool:
        return bool(own.description or (own.recording and own.transcript and not self.note_on(own)))

    def note_on(self, own: Speaker) -> str | None:
        if own.recording is None or own.transcript is None:
            return None
        if (own.recording_seconds or 0) > LONGEST_REFERENCE_SECONDS:
            excess = Message(
                "omni.excess_seconds",
                "its recording has over {seconds:g} seconds of speech",
                seconds=LONGEST_REFERENCE_SECONDS,
            )
        elif len(own.transcript) > LONGEST_TRANSCRIPT_CHARACTERS:
            excess = Message(
                "omni.excess_characters",
                "its transcript has over {count} characters",
                count=LONGEST_TRANSCRIPT_CHARACTERS,
            )
        else:
            return None
        return Message(
            "omni.no_speaker",
            "{speaker} has no OmniVoice speaker: {excess}, and cutting it would leave the sound and "
            "the words apart. For one, shorten or correct the transcript, or record 3 to 10 seconds.",
            speaker=own.label,
            excess=excess,
        )

    def voice_content(self, speaker: Speaker, language: str) -> str:
        take = self.take_of(speaker, language)
        return f"{speaker.content} take {take}" if take else speaker.content

    def take_of(self, speaker: Speaker, language: str) -> int | None:
        return None if speaker.derived_dir else voice_files.take_of(self.settings, speaker, language)

    def redraw(self, speaker: Speaker, language: str, take: int | None = None) -> int:
        if speaker.derived_dir:
            return super().redraw(speaker, language, take)
        return voice_files.redraw(self.settings, speaker, language, take)

    @classmethod
    def parse_description(cls, text: str) -> str:
        return parse_description(text)

    def designed_clip(self, speaker: Speaker) -> SpeakerFile:
        return self._voices().clip(speaker)

    def engine_requirements(self) -> Sequence[Requirement]:
        return OmniVoiceStore(self.settings).loaded()

    def speaker_requirements(self, speaker: Speaker, language: str) -> Sequence[Requirement]:
        return [self._voices().reference(speaker, language)]

    def voice_requirements(self) -> Sequence[Requirement]:
        return [OmniVoiceStore(self.settings).encoders_in_float32]

    def measurements(self) -> list[Message]:
        store = OmniVoiceStore(self.settings)
        if store.fitted_backbone not in store.loaded() or not store.fitted_backbone.is_ready():
            return []
        fitting = store.fitted_backbone.details
        return [
            Message(
                "omni.kernel",
                "OmniVoice's kernel on this CPU is {kernel}: {reason}.",
                kernel=fitting["kernel"],
                reason=fitting["reason"],
            )
        ]

    def migrate(self) -> None:
        voice_files.migrate_built_in(self.settings)

    def sound_settings(self) -> str:
        settings = self.settings
        heads = sources.HEADS.files(settings.models_dir)[-1].repository
        return (
            f"{SOUND_VERSION} {settings.omnivoice_precision} {settings.omnivoice_steps} "
            f"{heads.name}@{heads.revision}"
        )

    def memory_needed(self) -> int:
        return _MEMORY[self.settings.omnivoice_precision]

    def open_engine(self) -> "OmniVoiceEngine":
        from .engine import OmniVoiceEngine

        is_large = self.settings.omnivoice_precision == "fp32"
        remedy = (
            Message("omni.lighter", "Set its precision to int4, or free some memory.") if is_large else ""
        )
        require_memory(self.memory_needed(), "OmniVoice", remedy)
        return OmniVoiceEngine(OmniVoiceStore(self.settings))

    def examine(self) -> Iterator[CheckResult]:
        from .checks import examine

        yield from examine(OmniVoiceStore(self.settings))
        for figures in self.measurements():
            name = Message("omni.check_kernel", "OmniVoice kernel")
            detail = Message(
                "omni.fitted_well", "It runs in the fastest faithful form that was found for this CPU."
            )
            yield CheckResult(name, "ok", detail, figures)

    def _voices(self) -> voices.Voices:
        return voices.Voices(OmniVoiceStore(self.settings), self.open_engine)
