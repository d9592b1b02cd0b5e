"""The one place that brings what an earlier release stored up to date. Each step may be run again."""

from .engines import ENGINE_NAMES, provider_for
from .settings import Settings


def migrate(settings: Settings) -> None:
    for name in ENGINE_NAMES:
        provider_for(name, settings).migrate()
