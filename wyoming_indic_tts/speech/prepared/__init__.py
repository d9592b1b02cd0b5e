"""Announcements that are rendered ahead of time and kept."""

from .record import Announcement
from .store import Prepared

__all__ = ["Announcement", "Prepared"]
