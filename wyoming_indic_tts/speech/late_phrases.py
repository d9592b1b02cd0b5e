"""Phrases that the standby said because the voice was late or not ready. They are rendered in idle time."""

from pathlib import Path

from .notes import read_notes, write_notes
from .phrases import Segment

MOST_PHRASES = 100

_Late = tuple[str, str, str, str | None]  # the voice's id, and the text, language and emotion


class LatePhrases:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._waiting: list[_Late] = []
        for row in read_notes(path, version=1).get("phrases", []):
            match row:
                case [str(voice_id), str(text), str(language), str() | None as emotion]:
                    self._waiting.append((voice_id, text, language, emotion))

    def waiting(self) -> list[tuple[str, Segment]]:
        return [
            (voice_id, Segment(text, language, emotion, 0))
            for voice_id, text, language, emotion in self._waiting
        ]

    def has_any_of(self, voice_id: str) -> bool:
        return any(late[0] == voice_id for late in self._waiting)

    def add(self, voice_id: str, segments: list[Segment]) -> None:
        new = [(voice_id, each.text, each.language, each.emotion) for each in segments]
        self._replace(list(dict.fromkeys(self._waiting + new))[-MOST_PHRASES:])

    def remove(self, voice_id: str, segment: Segment) -> None:
        done = (voice_id, segment.text, segment.language, segment.emotion)
        self._replace([late for late in self._waiting if late != done])

    def _replace(self, waiting: list[_Late]) -> None:
        if waiting != self._waiting:
            self._waiting = waiting
            write_notes(self._path, version=1, phrases=waiting)
