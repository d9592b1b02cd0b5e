"""Finding voices by id, for chores that ask for the same ones in every round."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from ...engines.base import Speaker
from ...errors import RequestError
from ...voices.catalog import Voice
from ..announcer import Announcer

REMEMBERED_IDS = 4096


class VoiceLookup:
    def __init__(self, announcer: Announcer) -> None:
        self._announcer = announcer
        self._listed: Sequence[Voice] = ()
        # A wrong id costs a search of all the voices.
        self._found = lru_cache(REMEMBERED_IDS)(self._look_up)

    def find(self, voice_id: str | None = None) -> Voice | None:
        """The voice with this id, or the default voice for none."""
        if (listed := self._announcer.catalog.voices()) is not self._listed:
            self._listed = listed
            self._found.cache_clear()
        return self._found(voice_id)

    def set_up(self, speaker: Speaker, language: str) -> None:
        self._announcer.setup.start(self._announcer.synthesizer.provider(speaker.engine), speaker, language)

    def is_ready(self, speaker: Speaker, language: str) -> bool:
        provider = self._announcer.synthesizer.provider(speaker.engine)
        return self._announcer.setup.status(provider, speaker, language) is None

    def can_speak(self, voice: Voice) -> bool:
        has_failed = voice.speaker.engine in self._announcer.synthesizer.failures
        return not has_failed and self.is_ready(voice.speaker, voice.language)

    def _look_up(self, voice_id: str | None) -> Voice | None:
        with suppress(RequestError):
            return self._announcer.catalog.find(voice_id)
        return None
