"""Every voice that can be asked for, and the meaning of a voice id."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from ..engines import ENGINE_NAMES, provider_for
from ..engines.base import Provider, Speaker
from ..errors import RequestError
from ..settings import Settings
from ..text.emotions import ALL_EMOTIONS, EMOTIONS, emotions_of
from ..text.languages import LANGUAGES, find_language
from .household import HouseholdVoice
from .library import Library
from .names import NEUTRAL, fold, shown

_DEFAULT_LANGUAGE = "hi"
_DEFAULT_ENGINE = "indic-mio"
_LONGEST_ID = 200
_LANGUAGE_TAG = re.compile(r"[a-z]{2,3}([-_][a-z]{2})?", re.IGNORECASE | re.ASCII)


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

    @property
    def base_id(self) -> str:
        """The id of the voice whose audio this one plays: its own, unless it is a preset."""
        return "-".join(filter(None, (self.language, self.speaker.name, self.emotion)))


class UnknownVoice(RequestError):
    """No voice has this id. With a `language`, a standby can still say the message."""

    def __init__(self, message: str, voice_id: str, language: str | None, nearest: str | None) -> None:
        super().__init__(message)
        self.voice_id = voice_id
        self.language = language
        self.nearest = nearest


@dataclass(frozen=True)
class _Index:
    household: Sequence[HouseholdVoice]
    speakers: Mapping[tuple[str, str], Speaker]  # by language and folded name, the best first
    advertised: Sequence[Voice]


class Catalog:
    def __init__(self, settings: Settings, providers: Mapping[str, Provider]) -> None:
        self.library = Library(settings.voices_dir)
        self._settings = settings
        self._providers = providers
        self._built_in = [speaker for provider in providers.values() for speaker in provider.speakers()]
        self._index: _Index | None = None

    def voices(self) -> Sequence[Voice]:
        """The advertised voices in the order of their labels: the same object until the library changes."""
        return self._current().advertised

    def own_voices(self) -> list[Voice]:
        """Each household speaker that has to be set up, in its own language."""
        return [voice for own in self.library.voices() for voice in self.voices_of(own)]

    def voices_of(self, own: HouseholdVoice) -> list[Voice]:
        """A household voice in its own language, once for each enabled engine that can speak it."""
        return [self._voice(own.language, speaker) for speaker in self._speakers_of(own)]

    def notes_on(self, own: HouseholdVoice) -> list[str]:
        """Why a household voice has fewer speakers than its owner may expect."""
        disabled = [speaker for speaker in own.speakers() if speaker.engine not in self._providers]
        notes = [f"The speaker {speaker.name} needs --engine {speaker.engine}." for speaker in disabled]
        return [own.note, *notes] if own.note else notes

    def find(self, name: str | None = None, speaker: str | None = None, language: str | None = None) -> Voice:
        """The voice with the id `name`, or else the default one, moved to `language`.

        `speaker` is Wyoming's field of that name, in which automations give an emotion.
        """
        # The wyoming library hands over a request's language in place of the name.
        if name and _LANGUAGE_TAG.fullmatch(name):
            name, language = None, name
        if name:
            voice = self._parse(name)
        else:
            code = find_language(language).code if language else None
            try:
                voice = self._default()
            except UnknownVoice as error:
                error.language = code or error.language
                raise
            if code:
                voice = self._moved(voice, code)
        return self._voice(voice.language, voice.speaker, _emotion(speaker)) if speaker else voice

    def _parse(self, name: str) -> Voice:
        index = self._current()
        language, _, rest = name[:_LONGEST_ID].strip().lower().partition("-")
        stem, _, ending = rest.rpartition("-")
        if ending in (*EMOTIONS, *emotions_of(language)):
            speaker = index.speakers.get((language, fold(stem)))
            if speaker and self._providers[speaker.engine].has_emotions:
                return self._voice(language, speaker, ending)
        elif speaker := index.speakers.get((language, fold(rest))):
            return self._voice(language, speaker)
        raise self._unknown(name[:_LONGEST_ID], language if language in LANGUAGES else None, rest)

    def _unknown(self, name: str, language: str | None, speaker_name: str) -> UnknownVoice:
        ids = [
            self._voice(code, speaker, emotion).id
            for (code, _), speaker in self._current().speakers.items()
            if code == (language or _DEFAULT_LANGUAGE)
            for emotion in (None, *emotions_of(code))
        ]
        nearest = next(iter(get_close_matches(name.strip().lower(), ids, n=1, cutoff=0)), None)
        sentences = [f"No voice is called {shown(name)}."]
        prefix = speaker_name.partition("-")[0]
        for engine in ENGINE_NAMES:
            if engine not in self._providers and len(prefix) > 2 and prefix in engine:
                title = provider_for(engine, self._settings).title
                sentences.append(
                    f"{title} is off: turn it on with --engine {engine}, or in the add-on's option Engines."
                )
        if nearest:
            sentences.append(f"The nearest is {nearest}.")
        return UnknownVoice(" ".join(sentences), name, language, nearest)

    def _default(self) -> Voice:
        if self._settings.voice:
            return self._parse(self._settings.voice)
        if not self._built_in:
            raise RequestError("There are no voices. Install eSpeak NG, or enable another --engine.")
        best = min(self._built_in, key=lambda speaker: speaker.engine != _DEFAULT_ENGINE)
        speakers = self._able(_DEFAULT_LANGUAGE, best.engine)
        return (
            self._voice(_DEFAULT_LANGUAGE, speakers[0]) if speakers else self._voice(best.languages[0], best)
        )

    def _moved(self, voice: Voice, language: str) -> Voice:
        if language in voice.speaker.languages:
            return self._voice(language, voice.speaker, voice.emotion)
        if speakers := self._able(language, voice.speaker.engine):
            return self._voice(language, speakers[0], voice.emotion)
        raise RequestError(f"No voice speaks {find_language(language).name}. Enable another --engine.")

    def _able(self, language: str, preferred_engine: str) -> list[Speaker]:
        able = (speaker for speaker in self._built_in if language in speaker.languages)
        return sorted(able, key=lambda speaker: speaker.engine != preferred_engine)

    def _speakers_of(self, own: HouseholdVoice) -> list[Speaker]:
        return [speaker for speaker in own.speakers() if speaker.engine in self._providers]

    def _current(self) -> _Index:
        household = self.library.voices()
        if self._index is None or self._index.household is not household:
            self._index = self._build(household)
        return self._index

    def _build(self, household: Sequence[HouseholdVoice]) -> _Index:
        speakers: dict[tuple[str, str], Speaker] = {}
        for speaker in (*self._built_in, *(each for own in household for each in self._speakers_of(own))):
            for language in speaker.languages:
                speakers.setdefault((language, fold(speaker.name)), speaker)
        advertised = []
        for (language, _), speaker in speakers.items():
            if not self._settings.languages or language in self._settings.languages:
                emotions = emotions_of(language) if self._providers[speaker.engine].has_emotions else ()
                advertised += [self._voice(language, speaker, emotion) for emotion in (None, *emotions)]
        advertised.sort(key=lambda voice: (voice.label, voice.language))
        return _Index(household, speakers, tuple(advertised))

    def _voice(self, language: str, speaker: Speaker, emotion: str | None = None) -> Voice:
        provider = self._providers[speaker.engine]
        voice_id, label = f"{language}-{speaker.name}", _label(provider, speaker)
        if emotion and provider.has_emotions:
            return Voice(f"{voice_id}-{emotion}", f"{label} ({emotion})", language, speaker, emotion)
        return Voice(voice_id, label, language, speaker, None)


def _label(provider: Provider, speaker: Speaker) -> str:
    """Home Assistant sorts labels by code point and makes the first its default.

    A space sorts before a colon, "Untuned" after every other engine, and a small "e" after that.
    """
    if speaker.recording or speaker.description:
        return f"{provider.title}: {speaker.label}"
    if speaker.name == "mio-base":
        return f"Untuned {provider.title}"
    if speaker.name == provider.name:
        return provider.title
    return f"{provider.title} {speaker.label}"


def _emotion(speaker: str) -> str | None:
    emotion = speaker.strip().strip("<>").lower()
    if emotion != NEUTRAL and emotion not in ALL_EMOTIONS:
        raise RequestError(
            f"The speaker {shown(speaker)} is not an emotion. Choose from: {NEUTRAL}, {', '.join(EMOTIONS)}."
        )
    return None if emotion == NEUTRAL else emotion
