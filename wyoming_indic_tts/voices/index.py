"""The built-in speakers and one state of the library, arranged for looking up."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache

from ..engines.base import Provider, Speaker
from ..messages import Message
from ..models.requirements import unmet
from ..text.lexicon.emotions import emotions_of
from .contents import Contents
from .household import HouseholdVoice
from .names import fold, nearest_of
from .voice import Choice, Voice

# Few want these speakers, and their emotions would fill a quarter of the picker.
_LISTED_WITHOUT_EMOTIONS = {"mio-base"}


def off_reason(provider: Provider) -> Message:
    return Message(
        "voices.engine-off",
        "{engine} is off: it needs --engine {option} (in the add-on, the option Engines).",
        engine=provider.title,
        option=provider.name,
    )


class Index:
    def __init__(
        self,
        providers: Mapping[str, Provider],
        engines_on: Collection[str],
        built_in: Sequence[Speaker],
        contents: Contents,
        languages: Sequence[str],
    ) -> None:
        self.contents = contents
        self._providers = providers
        self._engines_on = engines_on
        self._languages = languages
        # A default voice that is gone is asked for every few seconds.
        self.nearest_id = lru_cache(maxsize=16)(self._nearest_id)
        self.built_in = [self._choice_of(speaker) for speaker in built_in]
        # Both by folded name, the best first, and whether or not their engine is on.
        self.speakers: dict[str, Choice] = {}
        self._choices: dict[str, Choice] = {}
        recorded_or_designed = (
            each for own in contents.voices if not own.like for each in self.choices_of(own)
        )
        for choice in (*self.built_in, *recorded_or_designed):
            self.speakers.setdefault(fold(choice.name), choice)
        self._choices |= self.speakers
        # A preset's id begins with its speaker's engine, and goes on working when it gets another speaker.
        self._former_ids: dict[str, Choice] = {}
        for own in (*(own for own in contents.voices if own.like), *contents.trials):
            for choice in self.choices_of(own):
                self._choices.setdefault(fold(choice.name), choice)
                for provider in providers.values() if own.like else ():
                    self._former_ids[fold(own.speaker_name(provider.speaker_prefix))] = choice

    def get(self, name: str) -> Choice | None:
        """`name` is the middle of an id."""
        return self._choices.get(fold(name)) or self._former_ids.get(fold(name))

    def choices_of(self, own: HouseholdVoice) -> list[Choice]:
        if own.like is None:
            return [self._choice_of(speaker) for speaker in own.speakers()]
        prefix = own.like.partition("-")[0]
        on = (each for each in self.built_in if not each.off_reason)
        base = self.speakers.get(fold(own.like)) or min(
            on, key=lambda each: each.name.partition("-")[0] != prefix, default=None
        )
        if base is None:
            return []
        label = f"{self._providers[base.speaker.engine].title}: {own.name}"
        name = own.speaker_name(prefix)
        return [replace(base, name=name, label=label, rate=own.rate, volume=own.volume, chime=own.chime)]

    def voices_of(self, own: HouseholdVoice) -> list[Voice]:
        return [choice.voice_near(own.language) for choice in self.choices_of(own) if not choice.off_reason]

    def _choice_of(self, speaker: Speaker) -> Choice:
        provider = self._providers[speaker.engine]
        needed = [speaker.engine]
        # One engine may learn a designed voice from another, and needs that one only until it has.
        if speaker.description and speaker.home_language and len(self._engines_on) < len(self._providers):
            needed += [
                each.engine for each in unmet(provider.speaker_requirements(speaker, speaker.home_language))
            ]
        off = next(
            (off_reason(self._providers[name]) for name in needed if name not in self._engines_on), None
        )
        return Choice(speaker.name, provider.label(speaker), speaker, provider.has_emotions, off_reason=off)

    def _listed_in(self, language: str) -> list[Voice]:
        return [
            choice.voice(language, emotion)
            for choice in self._choices.values()
            if language in choice.speaker.languages
            if not choice.off_reason and not choice.voice(language).is_trial
            for emotion in (None, *(emotions_of(language) if _lists_emotions(choice) else ()))
        ]

    def _nearest_id(self, name: str, language: str) -> str | None:
        return nearest_of(name, [voice.id for voice in self._listed_in(language)])

    @cached_property
    def advertised(self) -> Sequence[Voice]:
        spoken = {language for choice in self._choices.values() for language in choice.speaker.languages}
        voices = (voice for language in set(self._languages) or spoken for voice in self._listed_in(language))
        return tuple(sorted(voices, key=lambda voice: (voice.label, voice.language)))

    @cached_property
    def own_voices(self) -> Sequence[Voice]:
        owns = (*self.contents.voices, *self.contents.trials)
        return tuple(voice for own in owns if not own.like for voice in self.voices_of(own))

    @cached_property
    def presets(self) -> Sequence[Voice]:
        return tuple(voice for own in self.contents.voices if own.like for voice in self.voices_of(own))


def _lists_emotions(choice: Choice) -> bool:
    return choice.has_emotions and choice.name not in _LISTED_WITHOUT_EMOTIONS
