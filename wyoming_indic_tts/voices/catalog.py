"""Every voice that can be asked for, and the meaning of a voice id."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property

from ..engines import ENGINE_NAMES, provider_for
from ..engines.base import Provider
from ..errors import RequestError
from ..settings import DEFAULT_LANGUAGE, Settings
from ..text.emotions import ALL_EMOTIONS, EMOTIONS, emotions_of
from ..text.languages import LANGUAGES, find_language
from .household import HouseholdVoice
from .index import Index
from .library import Adjustment, Library
from .names import NEUTRAL, fold, nearest_of, shown
from .voice import Choice, UnknownVoice, Voice

__all__ = ["Catalog", "UnknownVoice", "Voice"]

_LONGEST_ID = 200
_LANGUAGE_TAG = re.compile(r"[a-z]{2,3}([-_][a-z]{2})?", re.IGNORECASE | re.ASCII)

_Found = tuple[Choice, str, str | None]  # with a language and an emotion


class Catalog:
    def __init__(self, settings: Settings, providers: Mapping[str, Provider]) -> None:
        self.library = Library(settings.voices_dir)
        self._settings = settings
        self._providers = providers
        self._built_in = [speaker for provider in providers.values() for speaker in provider.speakers()]
        self._index: Index | None = None

    def voices(self) -> Sequence[Voice]:
        """The advertised voices in the order of their labels: the same object until the library changes."""
        return self._current().advertised

    def own_voices(self) -> Sequence[Voice]:
        """Each household speaker that has to be set up, on trial or kept, in its own language. Likewise."""
        return self._current().own_voices

    def presets(self) -> Sequence[Voice]:
        return self._current().presets

    def speakers(self) -> list[Choice]:
        """All that a preset can be like."""
        return list(self._current().speakers.values())

    def voices_of(self, own: HouseholdVoice) -> list[Voice]:
        """A household voice in its own language, once for each enabled engine that can speak it."""
        return self._current().voices_of(own)

    def notes_on(self, own: HouseholdVoice) -> list[str]:
        """Why a household voice has fewer speakers than its owner may expect."""
        if own.like and not self.voices_of(own):
            return [f"It cannot speak, because there is no speaker {own.like}.", *self._hints_for(own.like)]
        notes = [f"The speaker {each.name} needs {_option(each.engine)}." for each in own.speakers(self._off)]
        return [own.note, *notes] if own.note else notes

    def add_preset(
        self, name: str, like: str, delivery: Adjustment, language: str | None = None, trial: bool = False
    ) -> HouseholdVoice:
        """`like` is a speaker as in ids, or a whole id."""
        speakers = self._current().speakers
        first, _, rest = like[:_LONGEST_ID].strip().lower().partition("-")
        language, like = (first, rest) if first in LANGUAGES else (language, like[:_LONGEST_ID])
        if (base := speakers.get(fold(like))) is None:
            nearest = nearest_of(like, [each.name for each in speakers.values()])
            raise RequestError(
                " ".join([f"No speaker is called {shown(like)}.", *self._hints_for(like, nearest)])
            )
        taken = fold(f"{self._providers[base.speaker.engine].speaker_prefix}-{name}")
        if any(fold(speaker.name) == taken for speaker in self._built_in):
            raise RequestError(f"{shown(name)} is the name of a built-in speaker. Choose another.")
        home = base.voice_near(language or base.speaker.home_language or DEFAULT_LANGUAGE).language
        return self.library.add_preset(name, home, base.name, delivery, trial)

    def find(self, name: str | None = None, speaker: str | None = None, language: str | None = None) -> Voice:
        """The voice with the id `name`, or else the default one, moved to `language`.

        `speaker` is Wyoming's field of that name, in which automations give an emotion.
        """
        # The wyoming library hands over a request's language in place of the name.
        if name and _LANGUAGE_TAG.fullmatch(name):
            name, language = None, name
        if name:
            choice, code, emotion = self._parse(name)
        else:
            choice, code, emotion = self._default(find_language(language).code if language else None)
        return choice.voice(code, _emotion(speaker) if speaker else emotion)

    def _parse(self, name: str, asked_language: str | None = None) -> _Found:
        index, name = self._current(), name[:_LONGEST_ID]
        language, _, rest = name.strip().lower().partition("-")
        stem, _, ending = rest.rpartition("-")
        emotion = ending if ending in (*EMOTIONS, *emotions_of(language)) else None
        choice = index.choices.get(fold(stem if emotion else rest))
        if choice and language in choice.speaker.languages and (choice.has_emotions or not emotion):
            return choice, language, emotion
        known = language if language in LANGUAGES else None
        nearest = index.nearest_id(name, known or DEFAULT_LANGUAGE)
        message = " ".join([f"No voice is called {shown(name)}.", *self._hints_for(rest, nearest)])
        raise UnknownVoice(message, name, asked_language or known, nearest)

    def _default(self, language: str | None) -> _Found:
        emotion = None
        if self._settings.voice:
            choice, home, emotion = self._parse(self._settings.voice, language)
        elif self._built_in:
            best = min(self._built_in, key=lambda speaker: not self._providers[speaker.engine].is_default)
            choice = self._able(DEFAULT_LANGUAGE, best.engine) or self._current().choice_of(best)
            home = choice.voice_near(DEFAULT_LANGUAGE).language
        else:
            raise RequestError("There are no voices, because no engine that is turned on is installed.")
        if language is None or language in choice.speaker.languages:
            return choice, language or home, emotion
        if other := self._able(language, choice.speaker.engine):
            return other, language, emotion
        raise RequestError(f"No voice speaks {find_language(language).name}. Turn on another engine.")

    def _able(self, language: str, preferred_engine: str) -> Choice | None:
        able = (speaker for speaker in self._built_in if language in speaker.languages)
        best = min(able, key=lambda speaker: speaker.engine != preferred_engine, default=None)
        return self._current().choice_of(best) if best else None

    def _hints_for(self, speaker_name: str, nearest: str | None = None) -> list[str]:
        prefix = speaker_name.partition("-")[0]
        hints = [
            f"{p.title} is off: it needs {_option(p.name)}." for p in self._off if p.speaker_prefix == prefix
        ]
        for provider in self._providers.values():
            if provider.speaker_prefix == prefix and all(
                each.engine != provider.name for each in self._built_in
            ):
                hints.append(f"{provider.title} is not installed.")
        return [*hints, f"The nearest is {nearest}."] if nearest else hints

    @cached_property
    def _off(self) -> list[Provider]:
        return [provider_for(name, self._settings) for name in ENGINE_NAMES if name not in self._providers]

    def _current(self) -> Index:
        contents, index = self.library.contents(), self._index
        if index is None or index.contents is not contents:
            index = self._index = Index(self._providers, self._built_in, contents, self._settings.languages)
        return index


def _option(engine: str) -> str:
    return f"--engine {engine} (in the add-on, the option Engines)"


def _emotion(speaker: str) -> str | None:
    emotion = speaker.strip().strip("<>").lower()
    if emotion != NEUTRAL and emotion not in ALL_EMOTIONS:
        raise RequestError(
            f"The speaker {shown(speaker)} is not an emotion. Choose from: {NEUTRAL}, {', '.join(EMOTIONS)}."
        )
    return None if emotion == NEUTRAL else emotion
