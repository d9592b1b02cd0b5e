"""The built-in speakers and one state of the library, arranged for looking up."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache

from ..engines.base import Provider, Speaker
from ..text.emotions import emotions_of
from .contents import Contents
from .household import HouseholdVoice
from .names import fold, nearest_of
from .voice import Choice, Voice


class Index:
    def __init__(
        self,
        providers: Mapping[str, Provider],
        built_in: Sequence[Speaker],
        contents: Contents,
        languages: Sequence[str],
    ) -> None:
        self.contents = contents
        self._providers = providers
        self._languages = languages
        # A default voice that is gone is asked for every few seconds.
        self.nearest_id = lru_cache(maxsize=16)(self._nearest_id)
        # Both by folded name, the best first. A preset can be like any of the first.
        self.speakers: dict[str, Choice] = {}
        self.choices: dict[str, Choice] = {}
        for speaker in (*built_in, *(s for own in contents.voices for s in own.speakers(providers.values()))):
            self.speakers.setdefault(fold(speaker.name), self.choice_of(speaker))
        self.choices |= self.speakers
        for own in (*(own for own in contents.voices if own.like), *contents.trials):
            for choice in self.choices_of(own):
                self.choices.setdefault(fold(choice.name), choice)

    def choice_of(self, speaker: Speaker) -> Choice:
        provider = self._providers[speaker.engine]
        return Choice(speaker.name, provider.label(speaker), speaker, provider.has_emotions)

    def choices_of(self, own: HouseholdVoice) -> list[Choice]:
        if own.like is None:
            return [self.choice_of(speaker) for speaker in own.speakers(self._providers.values())]
        if (base := self.speakers.get(fold(own.like))) is None:
            return []
        provider = self._providers[base.speaker.engine]
        name, label = own.speaker_name(provider.speaker_prefix), f"{provider.title}: {own.name}"
        return [Choice(name, label, base.speaker, base.has_emotions, own.rate, own.volume, own.chime)]

    def voices_of(self, own: HouseholdVoice) -> list[Voice]:
        return [choice.voice_near(own.language) for choice in self.choices_of(own)]

    def voices_in(self, language: str) -> list[Voice]:
        return [
            choice.voice(language, emotion)
            for choice in self.choices.values()
            if language in choice.speaker.languages and not choice.voice(language).is_trial
            for emotion in (None, *(emotions_of(language) if choice.has_emotions else ()))
        ]

    def _nearest_id(self, name: str, language: str) -> str | None:
        return nearest_of(name, [voice.id for voice in self.voices_in(language)])

    @cached_property
    def advertised(self) -> Sequence[Voice]:
        spoken = {language for choice in self.choices.values() for language in choice.speaker.languages}
        voices = (voice for language in set(self._languages) or spoken for voice in self.voices_in(language))
        return tuple(sorted(voices, key=lambda voice: (voice.label, voice.language)))

    @cached_property
    def own_voices(self) -> Sequence[Voice]:
        owns = (*self.contents.voices, *self.contents.trials)
        return tuple(voice for own in owns if not own.like for voice in self.voices_of(own))

    @cached_property
    def presets(self) -> Sequence[Voice]:
        return tuple(voice for own in self.contents.voices if own.like for voice in self.voices_of(own))
