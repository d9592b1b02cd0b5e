"""A fingerprint of each thing that shapes the audio of a message."""

import asyncio
import hashlib
import operator
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ... import __version__
from ...voices.catalog import Voice
from ..announcer import Announcer

EVERY_VOICE = "*"


class Fingerprint(NamedTuple):
    digest: str
    scope: str  # whose audio it shapes: `EVERY_VOICE`, an engine's name, a speaker's name or a voice's id


def scopes_of(voice: Voice) -> tuple[str, ...]:
    return EVERY_VOICE, voice.speaker.engine, voice.speaker.name, voice.base_id


def _fingerprint(scope: str, *parts: object) -> Fingerprint:
    return Fingerprint(hashlib.sha256(repr(parts).encode()).hexdigest()[:16], scope)


class Fingerprints:
    def __init__(self, announcer: Announcer) -> None:
        self._announcer = announcer
        self._lists: tuple[object, ...] = ()
        self._values: tuple[object, ...] = ()
        self._current: dict[str, Fingerprint] = {}

    async def current(self, heard: Sequence[Voice]) -> Mapping[str, Fingerprint]:
        """By each thing's name for the log. It is the same object until something changes."""
        announcer = self._announcer
        pronunciations, sounds, takes = await asyncio.to_thread(self._read_disk, heard)
        # Each of these is also the same object until it changes, so an idle server does no work for each entry.
        lists = (pronunciations, announcer.catalog.voices())
        values = (sounds, takes, announcer.prepared.revision)
        if values != self._values or not all(map(operator.is_, lists, self._lists)):
            self._lists, self._values, self._current = lists, values, self._collect(sounds, takes)
        return self._current

    def _read_disk(self, heard: Sequence[Voice]) -> tuple[object, str, dict[str, int]]:
        announcer = self._announcer
        takes = {
            voice.id: take
            for voice in heard
            if (take := announcer.all_providers[voice.speaker.engine].take_of(voice.speaker, voice.language))
            is not None
        }
        return announcer.pronunciations.state(), announcer.sounds.fingerprint(), takes

    def _collect(self, sounds: str, takes: Mapping[str, int]) -> dict[str, Fingerprint]:
        announcer, settings = self._announcer, self._announcer.settings
        general = {
            "the server's version": __version__,
            "the choice of engines": sorted(settings.engines),
            "the default voice": settings.voice,
            "the seed": settings.seed,
            "the pace, volume or lead-in": [*map(float, (settings.rate, settings.volume, settings.lead_in))],
            "the reading of Hindi in Latin letters": settings.romanised,
            "the pronunciations": announcer.pronunciations.entries(),
            "the sounds": sounds,
            "a prepared announcement": announcer.prepared.revision,
        }
        found = {what: _fingerprint(EVERY_VOICE, value) for what, value in general.items()}
        for provider in announcer.all_providers.values():
            found[f"{provider.title}'s settings"] = _fingerprint(provider.name, provider.sound_settings())
        for voice in announcer.catalog.own_voices():
            speaker = voice.speaker
            found[f"the voice {speaker.name}"] = _fingerprint(speaker.name, speaker.content, speaker.rate)
        for voice in announcer.catalog.presets():
            delivery = (voice.speaker.name, voice.rate, voice.volume, voice.chime)
            found[f"the preset {voice.id}"] = _fingerprint(voice.speaker.name, *delivery)
        for voice_id, take in takes.items():
            found[f"the voice {voice_id}"] = _fingerprint(voice_id, take)
        return found
