"""What became of each message, for the log and for the page's list of recent ones."""

import asyncio
import logging
import time
from collections import deque
from dataclasses import dataclass, field
from typing import Literal

from ..settings import LONGEST_TEXT
from ..text.reader import hide_secrets
from ..voices.catalog import Voice
from .message_voices import UnknownId
from .phrases import PhraseReader, Segment

_LOGGER = logging.getLogger(__name__)

RECENT_MESSAGES = 50
UNKNOWN_ID_SECONDS = 3600
AT_ONCE_SECONDS = 1.0
# Looking for the secrets in a longer text would hold up other clients.
LONGEST_HIDDEN_AT_ONCE = 500
ALL_HIDDEN = "…"


@dataclass
class Outcome:
    """Filled in while a request runs."""

    ending: Literal["Spoke", "Failed on", "Abandoned"] = "Abandoned"
    error: str | None = None
    standby_reason: str | None = None
    standby_for: Voice | None = None  # the first voice that the standby spoke for
    was_late: bool = False  # a voice missed a deadline
    wait: float | None = None  # seconds from the first sentence to the first speech
    longest_silence: float = 0.0  # seconds for which the listener had nothing to play before a phrase
    # What the standby said only because the voice was late or not ready, and so is worth rendering later.
    # At the request's end each has its voice, and its `may_be_secret` is final.
    late: list[Segment] = field(default_factory=list)
    filled_seconds: float = 0.0  # of silence, sent while the engine worked
    working_seconds: float = 0.0
    speech_seconds: float = 0.0
    phrases: int = 0
    hits: int = 0

    @property
    def played_at_once(self) -> bool:
        """Whether it was said in its own voice, with no wait that a listener would notice."""
        return self.ending == "Spoke" and not self.standby_reason and self.longest_silence <= AT_ONCE_SECONDS

    def log(self, text: str, voice: Voice) -> None:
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


@dataclass
class RecentMessage:
    time: float
    voice: str
    asked_voice: str | None  # an id that `voice` spoke for
    wait: float | None
    played_at_once: bool
    standby_reason: str | None
    has_failed: bool
    error: str | None
    text: str = ALL_HIDDEN
    is_secret: bool = True  # something is hidden, or may be secret


class History:
    """It is kept in memory alone, and holds no secret."""

    def __init__(self) -> None:
        self._messages: deque[RecentMessage] = deque(maxlen=RECENT_MESSAGES)
        # Each with when it was last asked for, and a hash of the words that came with it. The newest is last.
        self._unknown: dict[UnknownId, tuple[float, int]] = {}

    def messages(self) -> list[RecentMessage]:
        """The newest first."""
        return list(self._messages)

    def unknown_ids(self) -> list[UnknownId]:
        """The wrong voice ids of the last hour, unless the same words have since come with a right one."""
        oldest = time.monotonic() - UNKNOWN_ID_SECONDS
        return [each for each, (when, _) in reversed(self._unknown.copy().items()) if when > oldest]

    def add(self, reader: PhraseReader, outcome: Outcome) -> None:
        voice, unknown = reader.voices.voice, reader.voices.unknown
        message = RecentMessage(
            time.time(),
            voice.id,
            unknown[0].name if unknown else None,
            outcome.wait,
            outcome.played_at_once,
            outcome.standby_reason,
            outcome.ending == "Failed on",
            outcome.error,
        )
        self._messages.appendleft(message)
        self._note_ids(unknown, hash(reader.text))
        # What never came may have shown the rest to be a secret.
        if not reader.is_complete:
            return
        if len(reader.text) <= LONGEST_HIDDEN_AT_ONCE:
            _show_text(message, reader)
        else:
            asyncio.get_running_loop().run_in_executor(None, _show_text, message, reader)

    def _note_ids(self, unknown: list[UnknownId], words: int) -> None:
        others = [item for item in self._unknown.items() if item[0] not in unknown and item[1][1] != words]
        self._unknown = dict(others[-RECENT_MESSAGES:]) | dict.fromkeys(unknown, (time.monotonic(), words))


def _show_text(message: RecentMessage, reader: PhraseReader) -> None:
    shown = hide_secrets(reader.text, reader.voices.voice.language)
    message.is_secret = shown != reader.text or (reader.is_read and reader.may_be_secret)
    if shown == reader.text and not message.has_failed:
        shown = reader.text_without_asides
    message.text = shown[:LONGEST_TEXT].strip() or ALL_HIDDEN
    _LOGGER.debug("Text: %r", message.text)
