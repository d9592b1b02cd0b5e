"""The one place that brings what an earlier release stored up to date. Each step may be run again."""

import logging

from .engines import ENGINE_NAMES, provider_for
from .errors import PlainError
from .settings import Settings

_LOGGER = logging.getLogger(__name__)


def migrate(settings: Settings) -> None:
    """It blocks, and must not be called on an event loop."""
    for name in ENGINE_NAMES:
        provider_for(name, settings).migrate()
    # A record or a template's folder. Looking first spares every other start the imports below.
    if any(settings.prepared_dir.glob("[!.]*.json")) or (settings.prepared_dir / "templates").exists():
        _migrate_prepared(settings)


def _migrate_prepared(settings: Settings) -> None:
    from .speech.announcer import Announcer
    from .speech.prepared.migration import Migration

    announcer = Announcer(settings)
    try:
        Migration(announcer.prepared.store, announcer.prepared.readings, announcer.synthesizer).run()
    except (OSError, PlainError) as error:  # all else can still be spoken
        _LOGGER.error("The prepared announcements are safe, but cannot play until the next start: %s", error)
