"""What a voice id stands for."""

from dataclasses import dataclass

from ..engines.base import Speaker
from ..errors import RequestError
from ..messages import Message
from .household import TRIAL_MARK


@dataclass(frozen=True)
class Voice:
    id: str
    label: str
    language: str
    speaker: Speaker
    emotion: str | None
    # A preset's delivery. It is applied after the cache, so a preset shares its speaker's audio.
    rate: float = 1.0
    volume: float = 0.0  # dB
    chime: str | None = None
    # Set when its engine is off. Its stored audio still plays, but nothing may set it up or speak with it.
    off_reason: Message | None = None
    # The voice that this request would have got were its engine on, and whose stored audio may therefore play.
    in_place_of: "Voice | None" = None

    @property
    def name(self) -> str:
        """The id without its language and emotion."""
        name = self.id.removeprefix(f"{self.language}-")
        return name.removesuffix(f"-{self.emotion}") if self.emotion else name

    @property
    def base_id(self) -> str:
        """The id of the voice whose audio this one plays: its own, unless it is a preset."""
        return "-".join(filter(None, (self.language, self.speaker.name, self.emotion)))

    @property
    def is_trial(self) -> bool:
        return TRIAL_MARK in self.id


@dataclass(frozen=True)
class Choice:
    """A voice before its language and emotion are chosen: a speaker as it is, or a preset of one."""

    name: str  # the middle of an id
    label: str
    speaker: Speaker
    has_emotions: bool
    rate: float = 1.0
    volume: float = 0.0
    chime: str | None = None
    off_reason: Message | None = None

    def voice(self, language: str, emotion: str | None = None) -> Voice:
        voice_id, label = f"{language}-{self.name}", self.label
        if emotion and self.has_emotions:
            voice_id, label = f"{voice_id}-{emotion}", f"{label} ({emotion})"
        else:
            emotion = None
        delivery = self.rate, self.volume, self.chime
        return Voice(voice_id, label, language, self.speaker, emotion, *delivery, self.off_reason)

    def voice_near(self, language: str) -> Voice:
        """In `language`, or else in the first that it speaks."""
        return self.voice(language if language in self.speaker.languages else self.speaker.languages[0])


class UnknownVoice(RequestError):
    """No voice that can speak has this id. `language` is the id's, if it begins with one."""

    voice: Voice | None = None  # if only its engine is off

    def __init__(self, message: str, voice_id: str, language: str | None, nearest: str | None) -> None:
        super().__init__(message)
        self.voice_id = voice_id
        self.language = language
        self.nearest = nearest


class EngineOff(UnknownVoice):
    """The voice exists, but its engine is off."""

    voice: Voice

    def __init__(self, message: str, voice_id: str, voice: Voice) -> None:
        super().__init__(message, voice_id, voice.language, None)
        self.voice = voice
