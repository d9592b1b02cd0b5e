"""Announcements that are rendered ahead of time and kept."""

from .store import Announcement, Prepared

__all__ = ["Announcement", "Prepared"]
