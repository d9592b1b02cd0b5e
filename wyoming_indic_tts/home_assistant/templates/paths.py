"""Compute with values that are not known yet, along one path through a template or a script."""

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from typing import Any, Literal

from jinja2 import Undefined

from .. import reasons
from .marks import Marks, Part, can_be_empty, is_marked, whole_texts
from .values import (
    MOST_OPTIONS,
    Choice,
    Guard,
    NotKnown,
    Option,
    Some,
    TooMuch,
    Uncertain,
    Unknown,
    Variable,
    both,
    checked,
    choice,
    either,
)

MOST_STEPS = 400_000  # for an automation with all that it calls; a step takes a few microseconds
MOST_COMBINATIONS = 1500

# How an operation takes text with marks: each whole text that has no unknown part; each whole text; or as it is.
Taking = Literal["known", "whole", "marked"]

_NUMERIC = re.compile(r"[+-]?(?!0\d)\d*(?:\.\d*)?")


class Paths:
    def __init__(self) -> None:
        self.marks = Marks()
        self.guard: Guard = {}  # what holds on the present path
        self.steps_left = MOST_STEPS
        self._questions: dict[object, Variable] = {}

    def spend(self, steps: int = 1) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise TooMuch

    @contextmanager
    def at_most(self, steps: int) -> Iterator[None]:
        """Keep the rest of the steps for what comes after."""
        held_back = max(0, self.steps_left - steps)
        self.steps_left -= held_back
        try:
            yield
        finally:
            self.steps_left += held_back

    @contextmanager
    def under(self, guard: Guard) -> Iterator[None]:
        outer, self.guard = self.guard, guard
        try:
            yield
        finally:
            self.guard = outer

    def narrowed(self, guard: Guard) -> Guard:
        return both(self.guard, guard) or self.guard

    def options(self, value: Any, taking: Taking = "known") -> list[Option]:
        """Return what a value can be on this path."""
        if isinstance(value, Choice | Some):
            self.spend(len(value.options))
            return [
                (guard, each)
                for outer, option in value.options
                if both(self.guard, outer) is not None
                for inner, each in self.options(option, taking)
                if (guard := both(outer, inner)) is not None
            ]
        if taking == "marked" or not is_marked(value) or (parts := self.marks.parse(value)) is None:
            return [({}, value)]
        self.spend(len(value) // 10)
        if (texts := whole_texts(parts, {})) is None:
            if taking == "known":
                return [({}, Unknown(reasons.TOO_MANY))]
            return [({}, ""), ({}, value)] if can_be_empty(parts) else [({}, value)]
        self.spend(len(texts))
        texts = [option for option in texts if both(self.guard, option[0]) is not None]
        if taking == "whole":
            return texts
        return [(guard, _likeliest([*self.marks.unknowns_in(text), text])) for guard, text in texts]

    def apply(self, function: Callable[..., Any], *arguments: Any, taking: Taking = "known") -> Any:
        """Call a function with each combination of what its arguments can be.

        One that fails is left out, since Home Assistant then says nothing.
        """
        self.spend()
        results: list[Option] = []
        for guard, values in self._combinations(arguments, taking):
            try:
                results.append((guard, self._call(function, values, taking)))
            except (TooMuch, RecursionError):
                raise
            except Exception:
                continue
        if len(results) == 1 and not results[0][0]:
            return results[0][1]
        if not results:
            return Unknown(reasons.FAILS)
        return choice(results)

    def _call(self, function: Callable[..., Any], values: Sequence[Any], taking: Taking) -> Any:
        for value in values:
            if isinstance(value, Unknown):
                return _likeliest(values)
        try:
            result = function(*values)
            if isinstance(result, Iterator):
                result = list(result)
        except NotKnown:
            opened = [self._opened(value) for value in values]
            if all(new is old for new, old in zip(opened, values, strict=True)):
                return Unknown(reasons.TIME if any(map(_is_time, values)) else reasons.TOO_MANY)
            return self.apply(function, *opened, taking=taking)
        if isinstance(result, str | list | tuple | dict):
            self.steps_left -= len(result) // (200 if isinstance(result, str) else 5)
        return checked(result)

    def _opened(self, value: Any) -> Any:
        """Turn a list of choices into a choice of lists."""
        if isinstance(value, list | tuple) and any(isinstance(item, Uncertain) for item in value):
            return self.apply(lambda *items: type(value)(items), *value, taking="marked")
        if isinstance(value, dict) and any(isinstance(item, Uncertain) for item in value.values()):
            return self.apply(
                lambda *items: dict(zip(value, items, strict=True)), *value.values(), taking="marked"
            )
        return value

    def _combinations(self, arguments: Sequence[Any], taking: Taking) -> list[tuple[Guard, tuple[Any, ...]]]:
        combinations: list[tuple[Guard, tuple[Any, ...]]] = [({}, ())]
        is_cut = False
        for argument in arguments:
            options = self.options(argument, taking)
            self.spend(len(combinations) * len(options) // 8)
            longer = []
            for at, (guard, values) in enumerate(combinations, 1):
                fitting = [
                    (its, (*values, value)) for own, value in options if (its := both(guard, own)) is not None
                ]
                # The likeliest values of one argument meet the most values of the next.
                share = (
                    max(1, MOST_OPTIONS // at)
                    if len(combinations) * len(fitting) > MOST_COMBINATIONS
                    else None
                )
                is_cut |= len(fitting) > (share or len(fitting))
                longer += fitting[:share]
            combinations = longer
        self.spend(len(combinations))
        return [*combinations, ({}, (Unknown(reasons.TOO_MANY),))] if is_cut else combinations

    def sides(self, test: Any) -> list[tuple[Guard, bool]]:
        """Return the ways that a condition can go, the false one first."""
        guards: dict[bool, list[Guard]] = {False: [], True: []}
        known: dict[bool, int] = {}
        for guard, value in self.options(test, "whole"):
            for side in (False, True) if isinstance(value, Unknown) else (bool(value),):
                guards[side].append(guard)
                if not isinstance(value, Unknown):
                    known[side] = known.get(side, 0) | sum(guard.values())
        if not (guards[False] and guards[True]):
            return [({}, bool(guards[True]))]
        branch, is_swapped = Variable(), False
        variables = {tuple(guard) for side in guards.values() for guard in side}
        if len(known) == 2 and [*map(len, variables)] == [1] and not known[False] & known[True]:
            # A rare value goes both ways, so only this makes the same question get the same answer again.
            branch = self._questions.setdefault((*variables, frozenset(known.values())), branch)
            is_swapped = known[False] < known[True]
        return [
            (reduce(either, guards[side]) | {branch: 1 << (side ^ is_swapped)}, side)
            for side in (False, True)
        ]

    def fork(self, ways: Sequence[Option], follow: Callable[[Any], Any]) -> list[Option]:
        results = []
        for guard, way in ways:
            with self.under(self.narrowed(guard)):
                results.append((guard, follow(way)))
        return results

    def merged(self, options: Sequence[Option], may_grow: bool = False) -> Any:
        """Return one value for those that several paths gave."""
        values = [value for _, value in options]
        if all(value is values[0] for value in values):
            return values[0] if values else Unknown()
        if all(isinstance(value, str) for value in values):
            # Text that a loop adds to would otherwise double at each turn.
            start = min(values, key=len)
            if (may_grow or is_marked(start)) and all(value.startswith(start) for value in values):
                return start + self.marks.choice((guard, value[len(start) :]) for guard, value in options)
        return choice(options)

    def text(self, value: Any) -> str:
        """Return a value as a template prints it."""
        if isinstance(value, str):
            return value
        if isinstance(value, Unknown):
            return self.marks.unknown(value)
        if isinstance(value, Choice | Some):
            texts = [(guard, self.text(each)) for guard, each in self.options(value, "marked")]
            return texts[0][1] if len(texts) == 1 else self.marks.choice(texts)
        if isinstance(value, int | float | Undefined) or value is None:
            return str(value)
        return self.text(self.apply(str, value))

    def typed(self, text: str) -> Any:
        """Return what Home Assistant makes of a template's output: it is stripped, and read if it is a literal."""
        if not is_marked(text):
            return _literal(text.strip())
        self.spend(len(text) // 10)
        parts = self.marks.parse(self.marks.stripped(text))
        return Unknown(reasons.TOO_MUCH) if parts is None else self._typed_parts(parts)

    def _typed_parts(self, parts: list[Part]) -> Any:
        if len(parts) == 1 and isinstance(parts[0], list):
            return choice((each.guard, self._typed_parts(each.parts)) for each in parts[0])
        text = self.marks.written(parts)
        if len(text) == 1 and (unknowns := self.marks.unknowns_in(text)):
            return unknowns[0]
        return text if is_marked(text) else _literal(text)


def _likeliest(values: Sequence[Any]) -> Any:
    """Return the unknown value that explains a result, or else the last value. A rare one makes it rare."""
    unknowns = [value for value in values if isinstance(value, Unknown)]
    return min(unknowns, key=lambda each: each.reason is not None) if unknowns else values[-1]


def _is_time(value: object) -> bool:
    return hasattr(type(value), "strftime")


def _literal(text: str) -> Any:
    if not (
        _NUMERIC.fullmatch(text) or text in ("True", "False", "None") or text.startswith(("[", "{", "("))
    ):
        return text
    try:
        value = ast.literal_eval(text)
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        return text
    return text if isinstance(value, str) else value
