"""What passes between this program and its own child processes, over a private socket pair."""

import math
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
    """Take on a phrase. It runs when a `Plan` names it, and is always answered by `Ended`."""

    number: int
    phrase: Phrase


@dataclass(frozen=True)
class Need:
    """How a phrase is wanted."""

    is_awaited: bool = True  # otherwise it is work ahead
    is_wanted_whole: bool = False  # nobody hears its message before all of it is made
    # By `time.monotonic()`, which processes share: from then on its listener cannot wait for the whole phrase.
    chunks_from: float = math.inf
    is_first: bool = False  # its listener has heard nothing yet
    is_playing: bool = False
    must_run_alone: bool = False


@dataclass(frozen=True)
class Plan:
    """The phrases to work on, the most pressing first. All others are paused."""

    turns: tuple[tuple[int, Need], ...]
    is_idle_work: bool = False


@dataclass(frozen=True)
class Provide:
    speaker: Speaker
    language: str
    requirement: str | None = None


@dataclass(frozen=True)
class Examine:
    pass


@dataclass(frozen=True)
class Cancel:
    number: int


@dataclass(frozen=True)
class Running:
    """The phrases that have the CPU from now on."""

    numbers: tuple[int, ...]
    marginal_cost: float  # what one more phrase adds to a step, as a share of a step for one


@dataclass(frozen=True)
class Chunk:
    number: int
    samples: Samples


@dataclass(frozen=True)
class ChunksWithdrawn:
    """The phrase is being made again, and will come whole."""

    number: int


@dataclass(frozen=True)
class Ended:
    """A phrase with neither audio nor an error was cancelled."""

    number: int
    audio: Samples | None = None
    error: PlainError | None = None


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


Order = Load | Provide | Examine  # each is answered by any number of results, and then `Done`
Result = Step | CheckResult
Instruction = Speak | Plan | Cancel
Report = Running | Chunk | ChunksWithdrawn | Ended
Message = Configure | Order | Result | Done | Instruction | Report | Alive | Log


def encode(message: Message) -> bytes:
    body = pickle.dumps(message)
    return LENGTH.pack(len(body)) + body


def decode(body: bytes) -> Message:
    message: Message = pickle.loads(body)
    return message
