"""Learn messages that the configuration does not show, from two that differ only in a number."""

import re
import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from .numbers import Range, range_around
from .templates.marks import unmarked
from .templates.world import World

MOST_HEARD = 200
MOST_PATTERNS = 20
MOST_CHANGING = 2
LONGEST_MESSAGE = 400
KEPT_DAYS = 30

# Not a part of a time, a date, a word or a longer run of figures.
_NUMBER = re.compile(r"(?<![0-9A-Za-z:/,.-])(-?(?:0|[1-9][0-9]{0,2})(?:\.[0-9]{1,2})?)(?![0-9]|[:/,.-][0-9])")
_PERCENT = re.compile(r" ?(%|per ?cent|प्रतिशत)")


@dataclass
class Pattern:
    voice: str | None
    pieces: list[str]  # the text, with a number as every second piece
    changing: list[int]  # which of the pieces
    day: int  # when it was last heard

    @property
    def key(self) -> tuple[str | None, ...]:
        return self.voice, *self.pieces[::2]

    @property
    def written(self) -> str:
        return "".join("…" if at in self.changing else piece for at, piece in enumerate(self.pieces))

    def numbers(self, at: int) -> Range | None:
        return range_around(self.pieces[at], (0, 100) if _PERCENT.match(self.pieces[at + 1]) else None)

    def values(self, world: World) -> list[Any]:
        return [
            world.value_among([({}, numbers)])
            if at in self.changing and (numbers := self.numbers(at))
            else piece
            for at, piece in enumerate(self.pieces)
        ]


class Traffic:
    def __init__(self, patterns: Iterable[Pattern] = ()) -> None:
        self._heard: dict[tuple[str | None, ...], Pattern] = {}
        self._patterns = {each.key: each for each in patterns}

    @property
    def patterns(self) -> list[Pattern]:
        return [each for each in self._patterns.values() if each.day > _today() - KEPT_DAYS]

    def hear(self, text: str, voice: str | None) -> bool:
        """Take a message that is no secret, and return whether the patterns have changed."""
        if len(text) > LONGEST_MESSAGE or len(pieces := _NUMBER.split(unmarked(text).strip())) == 1:
            return False
        new = Pattern(voice, pieces, [], _today())
        known = self._patterns.get(new.key)
        earlier = known or self._heard.pop(new.key, new)
        self._heard[new.key] = new
        if len(self._heard) > MOST_HEARD:
            del self._heard[next(iter(self._heard))]
        changing = sorted(
            {*earlier.changing, *(at for at, each in enumerate(pieces) if each != earlier.pieces[at])}
        )
        if not 0 < len(changing) <= MOST_CHANGING:
            return False
        pattern = Pattern(voice, list(pieces), changing, new.day)
        for at in known.changing if known else ():
            old, newer = earlier.numbers(at), new.numbers(at)
            if old and newer and old.still_serves(newer):
                pattern.pieces[at] = earlier.pieces[at]
        self._patterns[new.key] = pattern
        latest = sorted(self.patterns, key=lambda each: each.day)[-MOST_PATTERNS:]
        self._patterns = {each.key: each for each in latest}
        return pattern != known


def _today() -> int:
    return int(time.time() // 86400)
