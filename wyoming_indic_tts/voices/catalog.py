"""Every voice that can be asked for, and the meaning of a voice id."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from ..engines import ENGINE_NAMES, provider_for
from ..engines.base import Provider
from ..engines.piper.sources import ENGINE as PIPER
from ..errors import RequestError
from ..messages import Message
from ..settings import DEFAULT_LANGUAGE, Settings
from ..text.lexicon.emotions import ALL_EMOTIONS, EMOTIONS, emotions_of
from ..text.lexicon.languages import LANGUAGES, find_language, language_code
from .foreign_ids import CloudVoice, cloud_voice, our_piper_id
from .household import HouseholdVoice
from .index import Index, off_reason
from .library import Adjustment, Library
from .names import NEUTRAL, fold, nearest_of, shown
from .voice import Choice, EngineOff, UnknownVoice, Voice

__all__ = ["Catalog", "EngineOff", "UnknownVoice", "Voice"]

_LONGEST_ID = 200
_LANGUAGE_TAG = re.compile(r"[a-z]{2,3}([-_][a-z]{2})?", re.IGNORECASE | re.ASCII)


class Catalog:
    def __init__(self, settings: Settings, providers: Mapping[str, Provider]) -> None:
        """`providers` are the engines that the settings turn on. Piper is on whenever it is installed."""
        self.library = Library(settings.voices_dir)
        self._settings = settings
        others = {name: provider_for(name, settings) for name in ENGINE_NAMES if name not in providers}
        self.providers = {**providers, **others}
        self._chosen = set(providers)
        self._on = {*providers, PIPER}
        self._built_in = [speaker for provider in self.providers.values() for speaker in provider.speakers()]
        self._index: Index | None = None

    def voices(self) -> Sequence[Voice]:
        """The advertised voices in the order of their labels: the same object until the library changes."""
        return self._current().advertised

    def built_in_voices(self) -> list[Voice]:
        """The advertised voices that give away no name of the household's."""
        return [
            voice for voice in self.voices() if voice.id == voice.base_id and not voice.speaker.derived_dir
        ]

    def own_voices(self) -> Sequence[Voice]:
        """Each household speaker that has to be set up, on trial or kept, in its own language. Likewise."""
        return self._current().own_voices

    def presets(self) -> Sequence[Voice]:
        return self._current().presets

    def speakers(self) -> list[Choice]:
        """All that a preset can be like."""
        return [choice for choice in self._current().speakers.values() if not choice.off_reason]

    def voices_of(self, own: HouseholdVoice) -> list[Voice]:
        """A household voice in its own language, once for each engine that is on and can speak it."""
        return self._current().voices_of(own)

    def needs_speaker(self, own: HouseholdVoice) -> bool:
        """Whether it is a preset whose speaker is gone."""
        return own.like is not None and fold(own.like) not in self._current().speakers

    def notes_on(self, own: HouseholdVoice) -> list[str]:
        """Why a household voice speaks otherwise than its owner may expect."""
        notes = own.notes()
        for choice in self._current().choices_of(own):
            if choice.off_reason:
                notes.append(
                    Message(
                        "voices.speaker-off",
                        "The speaker {name} says only what is prepared. {reason}",
                        name=choice.name,
                        reason=choice.off_reason,
                    )
                )
            elif self.needs_speaker(own):
                notes.append(
                    Message(
                        "voices.speaker-gone",
                        "Its speaker {name} is gone, so {speaker} speaks for it. Give it another speaker.",
                        name=own.like,
                        speaker=self.providers[choice.speaker.engine].label(choice.speaker),
                    )
                )
        return notes

    def speaker_for_preset(self, name: str, like: str) -> Choice:
        """The speaker that the preset `name` is to have. `like` is a speaker as in ids, or a whole id."""
        first, _, rest = like[:_LONGEST_ID].strip().lower().partition("-")
        like = rest if first in LANGUAGES else like[:_LONGEST_ID]
        if (base := self._current().speakers.get(fold(like))) is None:
            problem = Message("voices.no-speaker", "No speaker is called {name}.", name=shown(like))
            nearest = nearest_of(like, [each.name for each in self.speakers()])
            raise RequestError(self._with_hints(problem, like, nearest))
        if base.off_reason:
            raise RequestError(base.off_reason)
        taken = fold(f"{self.providers[base.speaker.engine].speaker_prefix}-{name}")
        if any(fold(speaker.name) == taken for speaker in self._built_in):
            raise RequestError(
                Message(
                    "voices.name-of-speaker",
                    "{name} is the name of a built-in speaker. Choose another.",
                    name=shown(name),
                )
            )
        return base

    def add_preset(
        self, name: str, like: str, delivery: Adjustment, language: str | None = None, trial: bool = False
    ) -> HouseholdVoice:
        base = self.speaker_for_preset(name, like)
        language = _language_of(like) or language or base.speaker.home_language or DEFAULT_LANGUAGE
        return self.library.add_preset(name, base.voice_near(language).language, base.name, delivery, trial)

    def find(
        self,
        name: str | None = None,
        speaker: str | None = None,
        language: str | None = None,
        *,
        even_if_off: bool = False,
    ) -> Voice:
        """The voice with the id `name`, or else the default one, moved to `language`.

        `speaker` is Wyoming's field of that name, in which automations give an emotion. With `even_if_off`,
        a voice whose engine is off is returned too, for the sake of its stored audio.
        """
        # The wyoming library hands over a request's language in place of the name.
        if name and _LANGUAGE_TAG.fullmatch(name) and _language_of(name):
            name, language = None, name
        voice = (
            self._parse(name) if name else self._default(find_language(language).code if language else None)
        )
        # With one of Piper's ids, the field picks one of that model's speakers.
        if speaker and not our_piper_id(name or ""):
            voice = self._with_emotion(voice, _emotion(speaker))
        return voice if even_if_off else _if_on(voice, name or self._settings.voice or voice.id)

    def find_named(self, name: str, language: str, *, even_if_off: bool = False) -> Voice:
        """The voice that a `<voice>` tag names: by its id, or in `language` by its speaker or its bare name."""
        index, name = self._current(), name[:_LONGEST_ID]
        own = index.contents.get(name)
        speakers = (index.get(f"{each.speaker_prefix}-{name}") for each in self.providers.values())
        choices = [each for each in (index.choices_of(own) if own else (index.get(name), *speakers)) if each]
        if choices:
            voice = min(choices, key=lambda each: bool(each.off_reason)).voice_near(language)
        else:
            try:
                voice = self._parse(name, language)
            except UnknownVoice as error:
                try:
                    voice = self._parse(f"{language}-{name}")  # a speaker with an emotion
                except UnknownVoice:
                    raise error from None
        return voice if even_if_off else _if_on(voice, name)

    def default_in(self, language: str | None) -> Voice:
        """The default speaker in `language`, or the best built-in one if the default cannot speak."""
        with suppress(UnknownVoice):
            return self.find(language=language)
        return self._best_built_in(language or _language_of(self._settings.voice or ""))

    def _parse(self, name: str, asked_language: str | None = None) -> Voice:
        index, name = self._current(), name[:_LONGEST_ID]
        if cloud := cloud_voice(name):
            return self._for_cloud(cloud)
        language, _, rest = (our_piper_id(name) or name).strip().lower().partition("-")
        stem, _, ending = rest.rpartition("-")
        emotion = ending if ending in (*EMOTIONS, *emotions_of(language)) else None
        choice = index.get(stem if emotion else rest)
        # A preset may have had a speaker with emotions when the id was written down.
        has_ending = choice and (choice.has_emotions or choice.name != choice.speaker.name)
        if choice and language in choice.speaker.languages and (has_ending or not emotion):
            return choice.voice(language, emotion)
        known = _language_of(name)
        nearest = index.nearest_id(name, known or asked_language or DEFAULT_LANGUAGE)
        problem = Message("voices.unknown-id", "No voice is called {name}.", name=shown(name))
        raise UnknownVoice(self._with_hints(problem, rest, nearest), name, asked_language or known, nearest)

    def _for_cloud(self, cloud: CloudVoice) -> Voice:
        """Our speaker of the same gender: of the default voice's engine, if that has one."""
        index, language = self._current(), cloud.language
        alike = [
            each for each in map(index.get, cloud.speakers) if each and language in each.speaker.languages
        ]
        default_prefix = (self._settings.voice or "").lower().partition("-")[2].partition("-")[0]
        on = (each for each in alike if not each.off_reason)
        best = min(on, key=lambda each: each.name.partition("-")[0] != default_prefix, default=None)
        voice = best.voice(language, cloud.emotion) if best else self._best_built_in(language)
        if alike and alike[0].off_reason:
            return replace(voice, in_place_of=alike[0].voice(language, cloud.emotion))
        return voice

    def _default(self, language: str | None) -> Voice:
        if not self._settings.voice:
            voice = self._best_built_in(language)
            usual = next((c for c in self._current().built_in if self._provider(c).is_default), None)
            return (
                replace(voice, in_place_of=usual.voice(voice.language))
                if usual and usual.off_reason
                else voice
            )
        voice = self._parse(self._settings.voice, language)
        if language is None or language == voice.language:
            return voice
        if language in voice.speaker.languages:
            return self._choice_behind(voice).voice(language, voice.emotion)
        return self._with_emotion(self._best_built_in(language, voice.speaker.engine), voice.emotion)

    def _best_built_in(self, language: str | None, preferred_engine: str | None = None) -> Voice:
        def rank(choice: Choice) -> tuple[bool, ...]:
            engine = choice.speaker.engine
            return (
                engine != preferred_engine,
                engine not in self._chosen,
                not self._provider(choice).is_default,
            )

        on = sorted((each for each in self._current().built_in if not each.off_reason), key=rank)
        if not on:
            raise RequestError(
                Message(
                    "voices.none", "There are no voices, because no engine that is turned on is installed."
                )
            )
        if able := next((c for c in on if (language or DEFAULT_LANGUAGE) in c.speaker.languages), None):
            return able.voice(language or DEFAULT_LANGUAGE)
        if language is None:
            return on[0].voice_near(DEFAULT_LANGUAGE)
        raise RequestError(
            Message(
                "voices.none-in-language",
                "No voice speaks {language}. Turn on another engine.",
                language=LANGUAGES[language].name,
            )
        )

    def _with_emotion(self, voice: Voice, emotion: str | None) -> Voice:
        other = voice.in_place_of and self._with_emotion(voice.in_place_of, emotion)
        return replace(self._choice_behind(voice).voice(voice.language, emotion), in_place_of=other)

    def _choice_behind(self, voice: Voice) -> Choice:
        label = voice.label.removesuffix(f" ({voice.emotion})")
        has_emotions = self.providers[voice.speaker.engine].has_emotions
        delivery = voice.rate, voice.volume, voice.chime
        return Choice(voice.name, label, voice.speaker, has_emotions, *delivery, voice.off_reason)

    def _with_hints(self, problem: Message, speaker_name: str, nearest: str | None) -> Message:
        for provider in self.providers.values():
            if provider.speaker_prefix != speaker_name.partition("-")[0]:
                continue
            if provider.name not in self._on:
                problem = _joined(problem, off_reason(provider))
            elif all(each.engine != provider.name for each in self._built_in):
                hint = Message("voices.not-installed", "{engine} is not installed.", engine=provider.title)
                problem = _joined(problem, hint)
        if nearest is None:
            return problem
        return _joined(problem, Message("voices.nearest", "The nearest is {name}.", name=nearest))

    def _provider(self, choice: Choice) -> Provider:
        return self.providers[choice.speaker.engine]

    def _current(self) -> Index:
        contents, index = self.library.contents(), self._index
        if index is None or index.contents is not contents:
            languages = self._settings.languages
            index = self._index = Index(self.providers, self._on, self._built_in, contents, languages)
        return index


def _language_of(voice_id: str) -> str | None:
    """The language with which one of our ids, one of Piper's or a language tag begins."""
    return code if (code := language_code(voice_id[:_LONGEST_ID])) in LANGUAGES else None


def _if_on(voice: Voice, asked: str) -> Voice:
    if voice.off_reason is None:
        return voice
    message = Message(
        "voices.voice-off",
        "The voice {name} cannot speak. {reason}",
        name=shown(asked),
        reason=voice.off_reason,
    )
    raise EngineOff(message, asked, voice)


def _joined(first: Message, second: Message) -> Message:
    return Message("voices.both", "{first} {second}", first=first, second=second)


def _emotion(speaker: str) -> str | None:
    emotion = speaker.strip().strip("<>").lower()
    if emotion != NEUTRAL and emotion not in ALL_EMOTIONS:
        raise RequestError(
            Message(
                "voices.not-an-emotion",
                "The speaker {name} is not an emotion. Choose from: {choices}.",
                name=shown(speaker),
                choices=", ".join([NEUTRAL, *EMOTIONS]),
            )
        )
    return None if emotion == NEUTRAL else emotion
