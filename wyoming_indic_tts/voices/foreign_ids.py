"""The voice ids and language tags in automations that were written for Home Assistant Cloud or for Piper."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from typing import Any

from ..engines.piper.sources import MODELS
from ..text.lexicon.languages import LANGUAGES

_CLOUD_ID = re.compile(r"(?:(?P<language>[a-z]+)-[a-z]{2}-)?(?P<name>[a-z]+)neural(?:\|\|(?P<style>.*))?")
_PIPER_ID = re.compile(r"(?P<locale>[a-z]+_[a-z]{2})-(?P<dataset>\w+)-(?:x_low|low|medium|high)")

# Where Cloud or Piper has voices of a language, besides India.
_REGIONS = {
    "bn": ["BD"],
    "en": ["US", "GB", "AU", "CA", "HK", "IE", "KE", "NG", "NZ", "PH", "SG", "TZ", "ZA"],
    "ne": ["NP"],
    "ta": ["LK", "MY", "SG"],
    "ur": ["PK"],
}
_PIPER_LOCALES = sorted({*(model.locale for model in MODELS), "en_GB"})


@dataclass(frozen=True)
class CloudVoice:
    language: str
    speakers: Sequence[str]  # ours of its gender, the best first
    emotion: str | None = None


def cloud_voice(voice_id: str) -> CloudVoice | None:
    found = _CLOUD_ID.fullmatch(voice_id.strip().lower())
    if not found or not (voice := _cloud_voices().get(found["name"])):
        return None
    language = found["language"] if found["language"] in LANGUAGES else voice.language
    return replace(voice, language=language, emotion=_table()["emotions"].get(found["style"]))


def our_piper_id(voice_id: str) -> str | None:
    """Our id of the voice that wyoming-piper calls `voice_id`, in whichever quality."""
    if (found := _PIPER_ID.fullmatch(voice_id.strip().lower())) is None:
        return None
    for model in MODELS:
        if (model.locale.lower(), model.dataset) == (found["locale"], found["dataset"]):
            return f"{model.language}-piper-{model.name}"
    return None


@cache
def language_tags(language: str) -> list[str]:
    """The tags to advertise. Home Assistant refuses an action whose tag is not among them, letter for letter."""
    with_regions = [f"{language}-{region}" for region in ("IN", *_REGIONS.get(language, ()))]
    return [language, *with_regions, *(each for each in _PIPER_LOCALES if each.startswith(f"{language}_"))]


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("cloud_voices.toml").read_text(encoding="utf-8"))


@cache
def _cloud_voices() -> dict[str, CloudVoice]:
    return {
        name.lower(): CloudVoice(language, _table()["speakers"][gender])
        for language, genders in _table()["voices"].items()
        for gender, names in genders.items()
        for name in names
    }
