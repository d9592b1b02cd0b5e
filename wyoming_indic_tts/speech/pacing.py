"""An engine's measured speed, and what follows from it: how long a phrase will take, and when to start it."""

import time
from collections import deque
from dataclasses import dataclass
from itertools import pairwise

REMEMBERED_PHRASES = 8
# A prediction that sends every request to the standby would otherwise never be measured again.
TRUSTED_SECONDS = 300
# A take varies in length, and a step in time.
LENGTH_MARGIN = 1.25
TIME_MARGIN = 1.1
SPARE_SECONDS = 0.05
# No silence can be sent inside a phrase, so one whose chunks come further apart than this is sent whole.
LONGEST_WAIT_FOR_A_CHUNK = 4.0

Arrival = tuple[float, float]  # seconds since the phrase began, and seconds of audio made by then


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

    def stretched_to(self, audio: float) -> list[Arrival]:
        """The arrivals that a phrase of this length would have had."""
        arrivals = [(0.0, 0.0), *self.arrivals]
        chunk = max(after[1] - before[1] for before, after in pairwise(arrivals))
        while (made := arrivals[-1][1]) < audio:
            chunk = min(chunk * 1.25, audio - made + 1e-6)
            arrivals.append((arrivals[-1][0] + chunk * self.computing / self.audio, made + chunk))
        enough = next(at for at, (_, made) in enumerate(arrivals) if made >= audio)
        return arrivals[: enough + 1]


class Pace:
    def __init__(self) -> None:
        self._timelines: deque[Timeline] = deque(maxlen=REMEMBERED_PHRASES)

    def record(self, characters: int, arrivals: list[Arrival]) -> None:
        self._timelines.append(Timeline(characters, tuple(arrivals), time.monotonic()))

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

        None means that only the whole phrase is safe. The model is the longest recent phrase, at the
        speed that this one has shown so far.
        """
        if not self._timelines:
            return None
        model = max(reversed(self._timelines), key=lambda timeline: timeline.audio)
        per_character = sum(t.audio for t in self._timelines) / sum(t.characters for t in self._timelines)
        elapsed, made = so_far[-1] if so_far else (0.0, 0.0)
        arrivals = model.stretched_to(max(characters * per_character, made, 0.1) * LENGTH_MARGIN)
        here = next(at for at, (_, audio) in enumerate(arrivals) if audio >= made - 1e-3)
        slowness = TIME_MARGIN * self._slowness(so_far, arrivals[: here + 1])
        start = 0.0
        for (before, playable), (after, _) in pairwise(arrivals[here:]):
            if (after - before) * slowness > LONGEST_WAIT_FOR_A_CHUNK:
                return None
            arrival = elapsed + (after - arrivals[here][0]) * slowness
            start = max(start, arrival + SPARE_SECONDS - playable)
        return start

    @staticmethod
    def _slowness(so_far: list[Arrival], model: list[Arrival]) -> float:
        # The first chunk also pays for the prompt, whose length differs, so it counts only when alone.
        if len(so_far) > 1 and len(model) > 2:
            return (so_far[-1][0] - so_far[0][0]) / max(model[-1][0] - model[1][0], 1e-6)
        return max(1.0, so_far[-1][0] / max(model[-1][0], 1e-6)) if so_far else 1.0
