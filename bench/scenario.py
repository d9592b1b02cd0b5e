"""A scenario: cases that are loaded side by side and timed in turn, so that a slow spell affects them alike."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

from .errors import Missing

Figures = dict[str, float]
Case = Callable[[int], Figures]  # given the number of the round


@dataclass
class Results:
    rounds: dict[str, list[Figures]] = field(default_factory=dict)
    missing: dict[str, str] = field(default_factory=dict)


class Scenario(ExitStack):
    """Its cases' processes are entered as contexts, and end with it."""

    def __init__(self, results: Results) -> None:
        super().__init__()
        self._results = results
        self.cases: dict[str, Case] = {}

    @contextmanager
    def starting(self, *names: str) -> Iterator[None]:
        """Add these cases in this block, or have them reported as missing."""
        print(f"Starting {', '.join(names)}", file=sys.stderr)
        try:
            yield
        except Missing as reason:
            self._results.missing |= {name: str(reason) for name in names if name not in self.cases}

    def run(self, rounds: int) -> None:
        for number in range(rounds):
            # Every other round runs backwards, so that no case always follows the same one.
            for name in list(self.cases)[:: -1 if number % 2 else 1]:
                self._results.rounds.setdefault(name, []).append(self.cases[name](number))
