"""All that shapes the audio of a message, so that a change shows which clips Home Assistant must forget."""

import hashlib
import operator
from collections.abc import Iterable, Mapping
from contextlib import suppress

from .. import __version__
from ..engines.base import Provider
from ..settings import Settings
from ..text.pronunciations import Pronunciations
from ..voices.catalog import Catalog, Voice
from ..voices.names import shown
from .home_assistant_cache import EVERY_VOICE, Influence
from .prepared.renderer import Renderer


def _influence(scope: str, *parts: object) -> Influence:
    return Influence(hashlib.sha256(repr(parts).encode()).hexdigest()[:16], scope)


class Influences:
    def __init__(
        self,
        settings: Settings,
        providers: Mapping[str, Provider],
        pronunciations: Pronunciations,
        catalog: Catalog,
        renderer: Renderer,
    ) -> None:
        self._settings = settings
        self._providers = providers
        self._pronunciations = pronunciations
        self._catalog = catalog
        self._renderer = renderer
        self._lists: tuple[object, ...] = ()
        self._sounds_changed_at = 0
        self._takes: dict[str, int] = {}
        self._current: dict[str, Influence] = {}

    def current(self, heard: Iterable[Voice]) -> Mapping[str, Influence]:
        """By their names for the user: the same object until something changes."""
        # Each of these is also the same object until it changes, so an idle server does no work for each entry.
        lists = (self._pronunciations.state(), self._catalog.voices(), self._renderer.fingerprints())
        sounds_changed_at = 0
        with suppress(OSError):
            sounds_changed_at = self._settings.sounds_dir.stat().st_mtime_ns
        takes = {
            voice.id: take
            for voice in heard
            if (take := self._providers[voice.speaker.engine].take_of(voice.speaker, voice.language))
            is not None
        }
        is_same = (sounds_changed_at, takes) == (self._sounds_changed_at, self._takes)
        if not (self._current and is_same and all(map(operator.is_, lists, self._lists))):
            self._lists, self._sounds_changed_at, self._takes = lists, sounds_changed_at, takes
            self._current = self._collect()
        return self._current

    def _collect(self) -> dict[str, Influence]:
        settings = self._settings
        general = {
            "the server's version": __version__,
            "the default voice": settings.voice,
            "the seed": settings.seed,
            "the pace, volume or lead-in": [*map(float, (settings.rate, settings.volume, settings.lead_in))],
            "the reading of Hindi in Latin letters": settings.romanised,
            "the pronunciations": self._pronunciations.entries(),
            "the sounds": self._sounds_changed_at,
        }
        found = {what: _influence(EVERY_VOICE, value) for what, value in general.items()}
        for provider in self._providers.values():
            found[f"{provider.title}'s settings"] = _influence(provider.name, provider.sound_settings())
        for voice in self._catalog.own_voices():
            found[f"the voice {voice.speaker.name}"] = _influence(voice.speaker.name, voice.speaker.content)
        for voice in self._catalog.presets():
            delivery = (voice.speaker.name, voice.rate, voice.volume, voice.chime)
            found[f"the preset {voice.id}"] = _influence(voice.speaker.name, *delivery)
        for voice_id, take in self._takes.items():
            found[f"the voice {voice_id}"] = _influence(voice_id, take)
        for stored in self._renderer.fingerprints().values():
            # Long texts are shortened, so two can have one name.
            what = f"the announcement {shown(stored.text)} in {stored.voice}"
            found[what] = _influence(stored.voice, stored.fingerprint, found.get(what))
        return found
