"""What became of each message, for the log and for the page's list of recent ones."""

import logging
import time
from collections import deque
from dataclasses import dataclass, field
from typing import Literal

from ..voices.catalog import Voice
from .phrases import Segment

_LOGGER = logging.getLogger(__name__)

RECENT_MESSAGES = 50
UNKNOWN_ID_SECONDS = 3600


@dataclass
class Outcome:
    """Filled in while a request runs."""

    ending: Literal["Spoke", "Failed on", "Abandoned"] = "Abandoned"
    standby_reason: str | None = None
    was_voice_unknown: bool = False
    was_late: bool = False  # the voice missed a deadline
    wait: float | None = None  # seconds from the first sentence to the first speech
    # What the standby said only because the voice was late or not ready, and so is worth rendering later.
    late: list[Segment] = field(default_factory=list)
    filled_seconds: float = 0.0  # of silence, sent while the engine worked
    working_seconds: float = 0.0
    speech_seconds: float = 0.0
    phrases: int = 0
    hits: int = 0

    def log(self, text: str, voice: Voice) -> None:
        _LOGGER.debug("Text: %r", text)
        _LOGGER.info(
            "%s %d characters as %s%s: %.1f s of speech, first audio after %s, real-time factor %.2f, "
            "cache hits %d of %d",
            self.ending,
            len(text),
            voice.id,
            " by the standby" if self.standby_reason else "",
            self.speech_seconds,
            "-" if self.wait is None else f"{self.wait:.2f} s",
            self.working_seconds / self.speech_seconds if self.speech_seconds else 0.0,
            self.hits,
            self.phrases,
        )


@dataclass(frozen=True)
class RecentMessage:
    time: float
    text: str
    voice: str
    wait: float | None
    standby_reason: str | None
    has_failed: bool
    was_voice_unknown: bool


class History:
    """It is kept in memory alone."""

    def __init__(self) -> None:
        self._messages: deque[RecentMessage] = deque(maxlen=RECENT_MESSAGES)
        self._misaddressed: list[RecentMessage] = []  # those with a code too, without their text

    def messages(self) -> list[RecentMessage]:
        """The newest first."""
        return list(self._messages)

    def unknown_ids(self) -> list[str]:
        """The wrong voice ids of recent messages, unless the same text has since come with a right one."""
        recent = (each for each in self._misaddressed if abs(time.time() - each.time) < UNKNOWN_ID_SECONDS)
        return list(dict.fromkeys(each.voice for each in recent))

    def add(self, text: str | None, voice: Voice, outcome: Outcome) -> None:
        """A message without its `text` is not listed."""
        has_failed = outcome.ending == "Failed on"
        message = RecentMessage(
            time.time(),
            text or "",
            voice.id,
            outcome.wait,
            outcome.standby_reason,
            has_failed,
            outcome.was_voice_unknown,
        )
        if outcome.was_voice_unknown:
            self._misaddressed = [message, *self._misaddressed][:RECENT_MESSAGES]
        else:
            self._misaddressed = [each for each in self._misaddressed if each.text != text]
        if text is not None:
            self._messages.appendleft(message)
