"""All that shapes the audio of a message, so that a change shows which clips Home Assistant must forget."""

import hashlib
from collections.abc import Iterable

from .. import __version__
from ..engines.base import Provider
from ..settings import Settings
from ..text.pronunciations import Pronunciations
from ..voices.catalog import Catalog
from ..voices.names import shown
from .home_assistant_cache import EVERY_VOICE, Influence
from .prepared import Prepared


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def influences_of(
    settings: Settings,
    providers: Iterable[Provider],
    default_voice: str,
    pronunciations: Pronunciations,
    catalog: Catalog,
    prepared: Prepared,
) -> dict[str, Influence]:
    general = {
        "the server's version": __version__,
        "the default voice": default_voice,
        "the seed": settings.seed,
        "the pace, volume or lead-in": (
            float(settings.rate),
            float(settings.volume),
            float(settings.lead_in),
        ),
        "the reading of Hindi in Latin letters": settings.romanised,
        "the pronunciations": pronunciations.entries(),
    }
    found = {what: Influence(_digest(value), EVERY_VOICE) for what, value in general.items()}
    for provider in providers:
        found[f"{provider.title}'s settings"] = Influence(provider.sound_settings(), provider.name)
    for voice in catalog.own_voices():
        found[f"the voice {voice.speaker.name}"] = Influence(voice.speaker.content, voice.speaker.name)
    for each in prepared.announcements():
        found[f"the announcement {shown(each.text)} in {each.voice}"] = Influence(
            _digest(*each.phrases.values()), each.voice
        )
    return found
