"""One of a household's own voices, and the speakers that it gives."""

import hashlib
import json
import unicodedata
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Literal

from ..engines import ENGINE_NAMES, provider_for
from ..engines.base import Provider, Speaker
from ..errors import RequestError
from ..messages import Message
from ..settings import DEFAULT_LANGUAGE, LONGEST_TEXT, Settings
from ..text.lexicon.languages import LANGUAGES
from .names import fold

DERIVED = "derived"
TRIAL_MARK = "~trial"  # no name can hold it
SLOWEST_RATE, FASTEST_RATE = 0.5, 2.0
QUIETEST_VOLUME, LOUDEST_VOLUME = -40.0, 12.0
LAST_TAKE = 9999

DamageCode = Literal["damaged", "duplicate", "newer"]


@dataclass(frozen=True)
class Recording:
    path: Path  # 24 kHz mono WAV
    digest: str
    seconds: float


@dataclass(frozen=True)
class Damage:
    """Something in the library that gives no voice."""

    path: Path  # a folder, or the file of a trial
    name: str
    code: DamageCode
    detail: str

    def __str__(self) -> str:
        return f"Skipped the voice in {self.path}: {self.detail}"


@dataclass(frozen=True)
class HouseholdVoice:
    """A voice that was recorded, one designed from a description, or a preset: another speaker with a delivery."""

    name: str
    language: str
    folder: Path
    recording: Recording | None = None
    transcript: str | None = None
    description: str | None = None
    take: int = 0
    rate: float = 1.0
    like: str | None = None  # a preset's speaker, as in ids
    volume: float = 0.0  # dB
    chime: str | None = None
    first_source: str | None = None  # `source` as it was before the transcript was changed
    is_trial: bool = False

    def __post_init__(self) -> None:
        if not SLOWEST_RATE <= self.rate <= FASTEST_RATE:
            raise RequestError(
                Message(
                    "voices.rate",
                    "The rate {rate} is outside {least} to {most}. The usual pace is 1.",
                    rate=self.rate,
                    least=SLOWEST_RATE,
                    most=FASTEST_RATE,
                )
            )
        if not QUIETEST_VOLUME <= self.volume <= LOUDEST_VOLUME:
            raise RequestError(
                Message(
                    "voices.volume",
                    "The volume {volume} is outside {least:g} to {most:g} dB. The usual is 0.",
                    volume=self.volume,
                    least=QUIETEST_VOLUME,
                    most=LOUDEST_VOLUME,
                )
            )
        if not 0 <= self.take <= LAST_TAKE:
            raise RequestError(
                Message(
                    "voices.take", "The take {take} is outside 0 to {most}.", take=self.take, most=LAST_TAKE
                )
            )
        if [self.recording, self.description, self.like].count(None) != 2:
            raise RequestError(
                Message(
                    "voices.no-source",
                    "A voice needs one of a recording, a description and a speaker to be like.",
                )
            )
        if self.like is None and (self.volume or self.chime):
            raise RequestError(
                Message(
                    "voices.only-presets",
                    "Only a preset has a volume or a chime. Make a preset that is like {name}.",
                    name=self.name,
                )
            )

    @cached_property
    def key(self) -> str:
        return fold(self.name)

    @property
    def kind(self) -> Literal["recorded", "designed", "preset"]:
        return "recorded" if self.recording else "designed" if self.description else "preset"

    @cached_property
    def source(self) -> str:
        """A digest of what the voice is made from. Changing the pace must not design it anew, so that is left out."""
        source = [self.recording and self.recording.digest, self.transcript, self.description, self.language]
        return digest_of(json.dumps(source).encode())

    @property
    def trial_id(self) -> str:
        """Tells this trial from another of the same name. A recorded or designed one stays itself at any pace."""
        delivery = [self.like, float(self.rate), float(self.volume), self.chime] if self.like else None
        return digest_of(json.dumps([self.source, self.take, delivery]).encode())

    @property
    def source_dir(self) -> Path:
        """Holds all that is derived from this recording or description."""
        return self.folder / DERIVED / (self.first_source or self.source)

    @property
    def derived_dir(self) -> Path:
        """Other takes stay beside this one: another machine or release would not draw them the same."""
        return self.source_dir / f"take-{self.take}"

    def notes(self) -> list[str]:
        """Why an engine gives no speaker although its owner would expect one."""
        providers = [] if self.like else _usual_providers()
        return [note for provider in providers if (note := provider.note_on(self._speaker(provider)))]

    def with_transcript(self, transcript: str | None) -> "HouseholdVoice":
        """Speakers that make no use of the words stay as they are, and so keep their prepared audio."""
        changed = replace(self, transcript=transcript)
        first = self.source_dir.name
        return replace(changed, first_source=None if changed.source == first else first)

    def speaker_name(self, prefix: str) -> str:
        return f"{prefix}-{self.key}{TRIAL_MARK if self.is_trial else ''}"

    def speakers(self) -> list[Speaker]:
        """One for each engine that can speak it, whether that is on or off. A preset has none."""
        providers = [] if self.like else _usual_providers()
        return [speaker for provider in providers if provider.can_speak(speaker := self._speaker(provider))]

    def _speaker(self, provider: Provider) -> Speaker:
        speaker = Speaker(
            engine=provider.name,
            name=self.speaker_name(provider.speaker_prefix),
            label=self.name,
            languages=tuple(LANGUAGES),
            content="",
            rate=self.rate,
            recording=self.recording.path if self.recording else None,
            transcript=self.transcript,
            description=self.description,
            home_language=self.language,
            take=self.take,
            derived_dir=self.derived_dir,
            recording_seconds=self.recording.seconds if self.recording else None,
        )
        uses_words = not provider.can_speak(replace(speaker, transcript=None))
        source = self.source if uses_words else self.source_dir.name
        content = f"{provider.name} {source} {self.take} {float(self.rate)}"
        return replace(speaker, content=digest_of(content.encode()))


@cache
def _usual_providers() -> list[Provider]:
    settings = Settings(engines=tuple(ENGINE_NAMES))
    return [provider_for(name, settings) for name in ENGINE_NAMES]


def speaker_names(name: str) -> list[str]:
    """Every name that a speaker of the voice called `name` has, or may once have had."""
    recorded = HouseholdVoice(name, DEFAULT_LANGUAGE, Path(), Recording(Path(), "", 5.0), "words")
    designed = HouseholdVoice(name, DEFAULT_LANGUAGE, Path(), description="words")
    return sorted({speaker.name for voice in (recorded, designed) for speaker in voice.speakers()})


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def checked_transcript(text: str | None) -> str | None:
    if text and len(text) > LONGEST_TEXT:
        raise RequestError(
            Message(
                "voices.transcript-long",
                "The transcript is over the limit of {most:,} characters.",
                most=LONGEST_TEXT,
            )
        )
    transcript = " ".join(unicodedata.normalize("NFC", text or "").split())
    if any(unicodedata.category(character) in ("Cs", "Cc") for character in transcript):
        raise RequestError(
            Message(
                "voices.transcript-garbled",
                "The transcript is not plain Unicode text. Type it again, or save it as UTF-8.",
            )
        )
    if transcript and not any(character.isalnum() for character in transcript):
        raise RequestError(
            Message(
                "voices.transcript-empty",
                "The transcript has no words. Write what is said in the recording, or omit it.",
            )
        )
    return transcript or None
