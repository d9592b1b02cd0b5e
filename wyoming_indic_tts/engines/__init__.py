"""The speech engines, behind the protocols of `base`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..settings import Settings
    from .base import Provider

# Imported on demand, so that naming the engines loads no native code.
_PROVIDERS = {
    "indic-mio": (".indic_mio.provider", "IndicMioProvider"),
    "omnivoice": (".omnivoice.provider", "OmniVoiceProvider"),
    "espeak": (".espeak", "EspeakProvider"),
    "piper": (".piper", "PiperProvider"),
}
ENGINE_NAMES = tuple(_PROVIDERS)


def provider_for(name: str, settings: "Settings") -> "Provider":
    module, provider = _PROVIDERS[name]
    made: Provider = getattr(import_module(module, __name__), provider)(settings)
    return made
