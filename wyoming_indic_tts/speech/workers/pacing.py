"""An engine's measured speed, and what follows from it: how long a phrase will take, and when to start it."""

import time
from collections import deque
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

REMEMBERED_PHRASES = 8
# A prediction that sends every request to the standby would otherwise never be measured again.
TRUSTED_SECONDS = 300
# A take varies in length, and a step in time.
LENGTH_MARGIN = 1.25
TIME_MARGIN = 1.1
SPARE_SECONDS = 0.05
# No silence can be sent inside a phrase, so one whose chunks come further apart than this is sent whole.
LONGEST_WAIT_FOR_A_CHUNK = 4.0

# Seconds since the phrase began, and seconds of audio made by then. One without audio marks the prompt's end.
Arrival = tuple[float, float]


@dataclass(frozen=True)
class Timeline:
    characters: int
    arrivals: tuple[Arrival, ...]
    measured_at: float

    @property
    def computing(self) -> float:
        return self.arrivals[-1][0]

    @property
    def audio(self) -> float:
        return self.arrivals[-1][1]

    @property
    def running_factor(self) -> float:
        """The real-time factor once under way: the first chunk also pays for the prompt, the last is cut short."""
        if len(self.arrivals) < 4:
            return self.computing / self.audio
        (began, first), (ended, last) = self.arrivals[0], self.arrivals[-2]
        return (ended - began) / max(last - first, 1e-6)

    def schedule(self, audio: float) -> list[Arrival]:
        """The arrivals that a phrase of this length would have had, after one without audio."""
        # The last chunk ended where the phrase did, so a longer phrase would not have had it.
        arrivals = [*([(0.0, 0.0)] if self.arrivals[0][1] else []), *self.arrivals[:-1]]
        chunk = arrivals[-1][1] - arrivals[-2:][0][1] or self.audio
        while arrivals[-1][1] < audio:
            arrivals.append((arrivals[-1][0] + chunk * self.running_factor, arrivals[-1][1] + chunk))
        return [*(arrival for arrival in arrivals if arrival[1] < audio), (_time_of(audio, arrivals), audio)]


def _time_of(audio: float, arrivals: list[Arrival]) -> float:
    return float(np.interp(audio, [made for _, made in arrivals], [at for at, _ in arrivals]))


class Timings:
    def __init__(self) -> None:
        self._timelines: deque[Timeline] = deque(maxlen=REMEMBERED_PHRASES)
        self._streamed: deque[Timeline] = deque(maxlen=REMEMBERED_PHRASES)

    def record(self, characters: int, arrivals: list[Arrival]) -> None:
        self._timelines.append(Timeline(characters, tuple(arrivals), time.monotonic()))
        if sum(made > 0 for _, made in arrivals) > 1:
            self._streamed.append(self._timelines[-1])

    @property
    def real_time_factor(self) -> float | None:
        if not self._timelines:
            return None
        return sum(t.computing for t in self._timelines) / sum(t.audio for t in self._timelines)

    def computing_seconds(self, characters: int) -> float:
        """The likely time for a phrase, or 0 where nothing recent is known."""
        recent = [t for t in self._timelines if time.monotonic() - t.measured_at < TRUSTED_SECONDS]
        return characters * sum(t.computing for t in recent) / max(1, sum(t.characters for t in recent))

    def safe_start(self, characters: int, so_far: list[Arrival]) -> float | None:
        """How long after it began a streamed phrase can start to play and never run dry.

        None means that only the whole phrase is safe. The model is the longest recent streamed phrase, at
        the speed that this one has shown so far.
        """
        if not self._streamed:
            return None
        model = max(reversed(self._streamed), key=lambda timeline: timeline.audio)
        per_character = sum(t.audio for t in self._timelines) / sum(t.characters for t in self._timelines)
        elapsed, made = so_far[-1] if so_far else (0.0, 0.0)
        schedule = model.schedule(max(characters * per_character, made, 0.1) * LENGTH_MARGIN)
        slowness = TIME_MARGIN * _slowness(so_far, schedule)
        now = _time_of(made, schedule) if so_far else 0.0
        coming = [(elapsed + (at - now) * slowness, audio) for at, audio in schedule if audio > made + 1e-3]
        start = 0.0
        for (before, playable), (arrival, _) in pairwise([(elapsed, made), *coming]):
            if arrival - before > LONGEST_WAIT_FOR_A_CHUNK:
                return None
            start = max(start, arrival + SPARE_SECONDS - playable)
        return start


def _slowness(so_far: list[Arrival], schedule: list[Arrival]) -> float:
    if not so_far or not so_far[-1][1]:
        return 1.0
    # Prompts differ in length, so the time until the first arrival counts only when there is no other.
    began, first = so_far[0] if len(so_far) > 1 else (0.0, None)
    expected = _time_of(so_far[-1][1], schedule) - (0.0 if first is None else _time_of(first, schedule))
    return max(1.0, (so_far[-1][0] - began) / max(expected, 1e-6))
