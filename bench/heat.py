"""A heat: contenders that are loaded side by side and take turns, so that they share the machine's moods."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

from .errors import Missing

Figures = dict[str, float]
Turn = Callable[[int], Figures]  # given the number of the round


@dataclass
class Results:
    rounds: dict[str, list[Figures]] = field(default_factory=dict)
    missing: dict[str, str] = field(default_factory=dict)


class Heat(ExitStack):
    """Its contenders' processes are entered as contexts, and end with it."""

    def __init__(self, results: Results) -> None:
        super().__init__()
        self._results = results
        self.turns: dict[str, Turn] = {}

    @contextmanager
    def admitting(self, *names: str) -> Iterator[None]:
        """Start contenders in this block, or have them reported as missing."""
        print(f"Starting {', '.join(names)}", file=sys.stderr)
        try:
            yield
        except Missing as reason:
            self._results.missing |= {name: str(reason) for name in names if name not in self.turns}

    def run(self, rounds: int) -> None:
        for number in range(rounds):
            # Every other round runs backwards, so that nobody always follows the same rival.
            for name in list(self.turns)[:: -1 if number % 2 else 1]:
                self._results.rounds.setdefault(name, []).append(self.turns[name](number))
