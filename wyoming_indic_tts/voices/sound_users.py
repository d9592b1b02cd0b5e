"""What names one of the household's sounds, and so would go without it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..text.stream.markup import SOUNDS, TAG, Tag
from .contents import Contents
from .household import HouseholdVoice
from .names import fold
from .sounds import Sounds

_TEMPLATE_CHOICE = re.compile("[{|}]")


@dataclass(frozen=True)
class SoundUsers:
    presets: list[str]
    trials: list[str]
    announcements: list[str]  # and templates, as they were typed


def users_of(name: str, sounds: Sounds, contents: Contents, announcements: Sequence[str]) -> SoundUsers:
    spellings = sounds.spellings_of(name)

    def presets(voices: Sequence[HouseholdVoice]) -> list[str]:
        return [own.name for own in voices if own.chime and fold(own.chime) in spellings]

    texts = [text for text in announcements if _sounds_in(text) & spellings]
    return SoundUsers(presets(contents.voices), presets(contents.trials), list(dict.fromkeys(texts)))


def _sounds_in(text: str) -> set[str]:
    tags = map(Tag.of, TAG.finditer(text))
    return {
        fold(name) for tag in tags if tag.name in SOUNDS for name in _TEMPLATE_CHOICE.split(tag.sound_name())
    }
