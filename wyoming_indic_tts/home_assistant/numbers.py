"""The values that a number is likely to take, nearest first."""

import math
import re
from dataclasses import dataclass, replace
from functools import lru_cache

MOST_VALUES = 241
NEAR = 20  # steps on each side that a sampled range has in full
USUAL_REACH = 12  # on each side of a temperature or a small number
MOST_DECIMALS = 3

_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,8})(?:\.([0-9]{1,20}))?")


@dataclass(frozen=True)
class Range:
    centre: float
    low: float
    high: float
    step: float
    decimals: int
    is_padded: bool = False  # it is written 1.50, and not 1.5
    is_bounded: bool = False  # the entity can hold nothing outside

    @property
    def is_sampled(self) -> bool:
        """Whether it has too many values to try them all."""
        return (self.high - self.low) / self.step > MOST_VALUES - 0.5

    def still_serves(self, newer: "Range") -> bool:
        """A range that moved with every reading would keep a small machine rendering for ever."""
        if newer.is_bounded and (self.low, self.high) != (newer.low, newer.high):
            return False
        is_near = abs(newer.centre - self.centre) <= (self.high - self.low) / 4
        return is_near and self.step <= newer.step and self.is_bounded == newer.is_bounded

    def beyond(self, above: float | None, below: float | None) -> "Range":
        """Return the values that fire a trigger with these thresholds, from the threshold outwards."""
        edge = above if above is not None else below
        if edge is None:
            return self
        reach = max(USUAL_REACH, (self.high - self.low) / 2)
        floor = -math.inf if self.low < 0 or edge <= 0 else 0
        low, high = (self.low, self.high) if self.is_bounded else (max(floor, edge - reach), edge + reach)
        if above is not None:
            low = max(low, self.low + (math.floor(round((above - self.low) / self.step, 6)) + 1) * self.step)
        if below is not None:
            high = min(high, self.low + (math.ceil(round((below - self.low) / self.step, 6)) - 1) * self.step)
        if low > high:
            return self
        is_falling = above is None or (below is not None and self.centre >= below)
        return replace(self, centre=high if is_falling else low, low=low, high=high)


def range_around(
    present: str,
    bounds: tuple[float, float] | None = None,
    step: float | None = None,
    is_temperature: bool = False,
) -> Range | None:
    """Return None if `present` is not a number as a sensor writes one."""
    if not (found := _NUMBER.fullmatch(present)):
        return None
    fraction, value = found[1] or "", float(present)
    decimals = min(MOST_DECIMALS, max(len(fraction), len(f"{step or 1:g}".partition(".")[2])))
    step = max(step or 0, 10.0**-decimals)
    is_padded = len(fraction) > 1 and fraction.endswith("0")
    if bounds and bounds[0] <= value <= bounds[1]:
        return Range(value, *bounds, step, decimals, is_padded, is_bounded=True)
    reach = USUAL_REACH if is_temperature else max(USUAL_REACH, math.ceil(abs(value) / 2))
    value = round(value, decimals)
    low = value - math.ceil(reach / step) * step
    if not is_temperature and 0 <= value <= 100:
        low = 0
    return Range(value, low, value + reach, step, decimals, is_padded)


@lru_cache(maxsize=256)
def written_values(numbers: Range) -> tuple[str, ...]:
    """Of a sampled range these are the nearest values, and then enough others to meet each rounded one."""
    step, centre = numbers.step, numbers.centre
    centre = numbers.low + round((centre - numbers.low) / step) * step
    offsets = _outwards(NEAR if numbers.is_sampled else MOST_VALUES)
    values = [centre + offset * step for offset in offsets]
    if numbers.is_sampled:
        least = (numbers.high - numbers.low) / (MOST_VALUES - 2 * NEAR - 1)
        power = 10.0 ** math.floor(math.log10(least))
        wide = next(power * each for each in (1, 2, 5, 10) if power * each >= least)
        values += [(round(centre / wide) + offset) * wide for offset in _outwards(MOST_VALUES)]
    inside = (each for each in values if numbers.low - step / 2 < each < numbers.high + step / 2)
    return tuple(dict.fromkeys(_written(each, numbers) for each in inside))


def _outwards(reach: int) -> list[int]:
    return [0, *(sign * distance for distance in range(1, reach + 1) for sign in (1, -1))]


def _written(value: float, numbers: Range) -> str:
    value = round(value, numbers.decimals) + 0.0  # the sum turns -0.0 into 0.0
    return f"{value:.{numbers.decimals}f}" if numbers.is_padded or not numbers.decimals else str(value)
