"""Values that are not known yet: one of several, or anything.

Each option of a `Choice` has a guard, which says what must hold for it. Options whose guards disagree are never
combined, so a door's name stays with that door's state. A guard may allow too much, which only costs a sentence
that is never said. It must not allow too little.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

from ...messages import Message
from .. import reasons

MOST_OPTIONS = 400
MOST_LISTS = 40
LARGEST_VALUE = 300_000  # characters and items


class TooMuch(Exception):
    """A template has used up its share of work or memory."""


class NotKnown(Exception):
    """Ordinary code looked at a value that is not known yet."""


@dataclass(frozen=True, eq=False)
class Variable:
    """Something that is settled only when the message is said: a state, a branch, a throw of `random`."""

    is_number: bool = False
    is_sampled: bool = False
    is_minute: bool = False


Guard = dict[Variable, int]  # a bit for each value that the variable may still have
Option = tuple[Guard, Any]


class Uncertain:
    def _refuse(self, *_: object) -> NoReturn:
        raise NotKnown

    __bool__ = __eq__ = __hash__ = __lt__ = __gt__ = __le__ = __ge__ = _refuse
    __repr__ = __iter__ = __float__ = __int__ = __add__ = __radd__ = _refuse


class Unknown(Uncertain):
    """Anything. With no reason it stands for rare values, such as `unavailable`, and is not reported."""

    def __init__(self, reason: Message | None = None) -> None:
        self.reason = reason


RARE = Unknown()


class Choice(Uncertain):
    """One of several different values, the likeliest first. None of them is a `Choice`."""

    def __init__(self, options: list[Option]) -> None:
        self.options = options


class Some(Uncertain):
    """Any part of a list, such as the windows that are open."""

    def __init__(self, items: list[Any], variable: Variable | None = None) -> None:
        self.items = items
        self._variable = variable or Variable()

    def with_items(self, items: list[Any]) -> "Some":
        return Some(items, self._variable)

    @property
    def options(self) -> list[Option]:
        """None or one of the items. Several are too many to list."""
        singles = [({self._variable: 4 << at}, [item]) for at, item in enumerate(self.items[:MOST_LISTS])]
        several = [({self._variable: 2}, Unknown(reasons.TOO_MANY))] if len(self.items) > 1 else []
        return [({self._variable: 1}, []), *singles, *several]

    def count(self) -> Any:
        masks = [1, ~3, *[2] * MOST_LISTS][: len(self.items) + 1]
        return choice([({self._variable: mask}, count) for count, mask in enumerate(masks)])


def both(first: Guard, second: Guard) -> Guard | None:
    """Return None if they cannot hold together."""
    if not first or not second:
        return first or second
    merged = first | second
    if len(merged) < len(first) + len(second):
        for variable in first.keys() & second.keys():
            merged[variable] = first[variable] & second[variable]
            if not merged[variable]:
                return None
    return merged


def either(first: Guard, second: Guard) -> Guard:
    return {variable: mask | second[variable] for variable, mask in first.items() if variable in second}


def one_of(values: Sequence[Any], variable: Variable | None = None) -> Any:
    variable = variable or Variable()
    return choice(({variable: 1 << at}, value) for at, value in enumerate(values))


def choice(options: Iterable[Option]) -> Any:
    """Return a `Choice` of the different values, or the value if there is only one."""
    distinct: dict[object, Option] = {}
    for outer, given in options:
        for inner, value in given.options if isinstance(given, Choice) else (({}, given),):
            if (guard := both(outer, inner)) is not None:
                key = _identity(value)
                distinct[key] = (either(distinct[key][0], guard) if key in distinct else guard, value)
    kept = list(distinct.values())
    if len(kept) > MOST_LISTS and sum(isinstance(value, list) for _, value in kept) > MOST_LISTS:
        # A list that is added to in each turn of a loop doubles its options each time.
        short = [option for option in kept if isinstance(option[1], list) and len(option[1]) < 2]
        kept = [*(short or kept)[:MOST_LISTS], ({}, Unknown(reasons.TOO_MANY))]
    if len(kept) > MOST_OPTIONS:
        kept = [*kept[:MOST_OPTIONS], ({}, Unknown(reasons.TOO_MANY))]
    if len(kept) < 2:
        return kept[0][1] if kept else RARE
    return Choice(kept)


def _identity(value: Any) -> object:
    if isinstance(value, Unknown):
        return Unknown, value.reason
    return (type(value), value) if isinstance(value, str | int | float) else id(value)


def checked(value: Any) -> Any:
    """Return the value, unless it is too large. A list that holds another twice counts it twice."""
    size, waiting = 0, [value]
    while waiting:
        item = waiting.pop()
        if isinstance(item, str):
            size += len(item)
        elif isinstance(item, int):
            size += LARGEST_VALUE * (item.bit_length() > 256)
        elif isinstance(item, list | tuple | dict):
            size += 5 * len(item)
            waiting += item.values() if isinstance(item, dict) else item
        if size >= LARGEST_VALUE:
            raise TooMuch
    return value
