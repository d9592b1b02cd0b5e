"""What is known about the work on one requirement."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from ..engines.base import Provider, Speaker
from ..messages import Message
from ..models.download import Download
from ..models.requirements import Requirement, next_steps
from .workers.messages import Step

STALLED_SECONDS = 15


class WantedVoice(NamedTuple):
    provider: Provider
    speaker: Speaker
    language: str
    is_repair: bool = False  # what is wanted is its engine's damaged files, which the voice can speak without

    def next_steps(self) -> list[Requirement]:
        if self.is_repair:
            return self.provider.damaged_downloads()
        return next_steps(self.provider.requirements(self.speaker, self.language))


class SetupTask:
    def __init__(self, requirement: Requirement) -> None:
        self.requirement = requirement
        self.since = time.monotonic()
        self.voices: set[WantedVoice] = set()
        self.started_for: set[WantedVoice] = set()  # those that are carried on with in the background
        self.persisting: asyncio.Task[None] | None = None
        self.woken = asyncio.Event()

        self.problem: str | None = None
        self.retry_at: float | None = None
        self.has_given_up = False
        self.has_told_of_damage = False

        self.is_running = False
        self.step: Step | None = None
        self.seconds_taken = 0.0  # by the latest try
        self.has_gained_bytes = False
        self._moved_at = self.since
        self._bytes_left = 0
        self._is_downloading = False

    @property
    def is_persisting(self) -> bool:
        return self.persisting is not None and not self.persisting.done()

    @property
    def is_stalled(self) -> bool:
        is_receiving = self.is_running and self._is_downloading and not self.is_checking
        return is_receiving and self.seconds_still() > STALLED_SECONDS

    @property
    def is_checking(self) -> bool:
        return self._is_at("task.checking")

    @property
    def is_asking(self) -> bool:
        return self.step is None or self._is_at("task.asking")

    def _is_at(self, code: str) -> bool:
        task = self.step and self.step.task
        return isinstance(task, Message) and task.code == code

    def voice_in_need(self) -> WantedVoice | None:
        key = self.requirement.key
        return next((v for v in list(self.voices) if any(step.key == key for step in v.next_steps())), None)

    def is_wanted(self) -> bool:
        return self.voice_in_need() is not None

    def seconds_still(self) -> float:
        return time.monotonic() - self._moved_at

    @contextmanager
    def running(self) -> Iterator[None]:
        self._is_downloading = (
            isinstance(self.requirement, Download) and self.requirement.state() != "unchecked"
        )
        self.woken.clear()
        self.note_bytes_held()
        began = self._moved_at = time.monotonic()
        self.is_running, bytes_left = True, self._bytes_left
        try:
            yield
        finally:
            self.note_bytes_held()
            self.is_running, self.step = False, None
            self.seconds_taken, self.has_gained_bytes = (
                time.monotonic() - began,
                self._bytes_left < bytes_left,
            )

    def note(self, step: Step) -> None:
        if step != self.step:
            self.step, self._moved_at = step, time.monotonic()

    def note_bytes_held(self) -> None:
        """Another process may be the one that is downloading, while ours waits for its lock."""
        if isinstance(self.requirement, Download):
            earlier, self._bytes_left = self._bytes_left, self.requirement.bytes_to_fetch()
            if earlier != self._bytes_left:
                self._moved_at = time.monotonic()
