"""The speech engines. A new one is a package with a `base.Provider`, and a line here."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..settings import Settings
    from .base import Provider

_PROVIDERS = {
    "indic-mio": (".indic_mio.provider", "IndicMioProvider"),
    "omnivoice": (".omnivoice.provider", "OmniVoiceProvider"),
    "espeak": (".espeak.provider", "EspeakProvider"),
    "piper": (".piper.provider", "PiperProvider"),
}
ENGINE_NAMES = _PROVIDERS.keys()


def provider_class(name: str) -> type["Provider"]:
    module, provider = _PROVIDERS[name]
    found: type[Provider] = getattr(import_module(module, __name__), provider)
    return found


def provider_for(name: str, settings: "Settings") -> "Provider":
    return provider_class(name)(settings)


def standby_engines() -> tuple[str, ...]:
    """Those that can be the standby, the last resort first."""
    ranks = {name: provider_class(name).standby_rank for name in ENGINE_NAMES}
    return tuple(name for _, name in sorted((rank, name) for name, rank in ranks.items() if rank is not None))


def standby_chain(standby: str) -> list[str]:
    """The chosen standby, and behind it the last resort, since others lack languages or need a download."""
    return [] if standby == "off" else list(dict.fromkeys([standby, standby_engines()[0]]))


def engines_in_use(settings: "Settings") -> list[str]:
    return list(dict.fromkeys([*settings.engines, *standby_chain(settings.standby)]))


def designer_class() -> type["Provider"]:
    """The engine that makes a voice from design words."""
    return next(found for found in map(provider_class, ENGINE_NAMES) if found.design_words)
