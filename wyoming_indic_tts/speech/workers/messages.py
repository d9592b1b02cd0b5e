"""What passes between this program and its own child processes, over a private socket pair."""

import pickle
import struct
from dataclasses import dataclass

from ...audio.pcm import Samples
from ...engines.base import CheckResult, Phrase, Speaker
from ...errors import PlainError
from ...settings import Settings

LENGTH = struct.Struct("<I")
# Closing the socket tells a child to end, and it has this long to remove its unfinished files.
TIDYING_SECONDS = 2


@dataclass(frozen=True)
class Configure:
    settings: Settings


@dataclass(frozen=True)
class Load:
    pass


@dataclass(frozen=True)
class Speak:
    phrase: Phrase


@dataclass(frozen=True)
class Provide:
    speaker: Speaker
    language: str


@dataclass(frozen=True)
class Examine:
    pass


@dataclass(frozen=True)
class Cancel:
    """Stop the latest order."""


@dataclass(frozen=True)
class Audio:
    samples: Samples


@dataclass(frozen=True)
class Step:
    task: str
    done: int
    total: int


@dataclass(frozen=True)
class Alive:
    pass


@dataclass(frozen=True)
class Log:
    logger: str
    level: int
    text: str


@dataclass(frozen=True)
class Done:
    error: PlainError | None = None


Order = Load | Speak | Provide | Examine
Result = Audio | Step | CheckResult
Message = Configure | Order | Cancel | Result | Alive | Log | Done


def encode(message: Message) -> bytes:
    body = pickle.dumps(message)
    return LENGTH.pack(len(body)) + body


def decode(body: bytes) -> Message:
    message: Message = pickle.loads(body)
    return message
