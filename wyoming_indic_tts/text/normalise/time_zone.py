"""The household's time zone, in which a time that is written in UTC is said."""

from datetime import datetime
from zoneinfo import ZoneInfo

# One for the process, like the machine's own, so that live, prepared and previewed speech all agree.
_zone: ZoneInfo | None = None


def use_time_zone(name: str | None) -> bool:
    """Use a zone such as `Asia/Kolkata`, or the machine's for None. An unknown name gives False and no change."""
    global _zone
    try:
        _zone = ZoneInfo(name) if name else None
    except (KeyError, ValueError, OSError):
        return False
    return True


def by_household_clock(moment: datetime) -> tuple[datetime, str]:
    """Home Assistant keeps its times in UTC. Give one in the household's zone, or with the zone to be said."""
    local = moment.astimezone(_zone)
    # A machine that is itself on UTC has most likely not been told its zone.
    return (local, "") if _zone or local.utcoffset() else (moment, "UTC")
