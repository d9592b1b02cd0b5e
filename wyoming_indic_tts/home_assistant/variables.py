"""The variables of a running automation or script, and the values of the templates in it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

from .templates.interpreter import evaluate, is_template
from .templates.marks import unmarked
from .templates.paths import Paths
from .templates.values import Guard, Option, choice
from .templates.world import World


@dataclass(frozen=True, eq=False)
class Lazy:
    """A variable. It is worked out only if it is read, as most have nothing to do with speech."""

    value: Callable[[], Any]
    texts: list[str] = field(default_factory=list)  # what it was written with, once it has been read


@dataclass
class Run:
    """One run of an automation or a script."""

    variables: dict[str, Lazy]
    has_unknown_caller: bool = False
    responses: list[tuple[Guard, Lazy]] = field(default_factory=list)


def known(value: Any) -> Lazy:
    return Lazy(lambda: value)


class Variables:
    def __init__(self, paths: Paths, world: World) -> None:
        self.texts: list[str] = []  # all that the values read since it was last emptied were written with
        self._paths = paths
        self._world = world

    def lazy(self, written: Any, run: Run) -> Lazy:
        guard, then = self._paths.guard, Run(dict(run.variables), run.has_unknown_caller)
        self._paths.spend(len(run.variables) // 20)

        @cache
        def value() -> Any:
            outer, self.texts = self.texts, texts
            try:
                with self._paths.under(guard):
                    return self.value(written, then)
            finally:
                self.texts = outer

        texts: list[str] = []
        return Lazy(value, texts)

    def merged(self, ways: Sequence[tuple[Guard, Lazy]]) -> Lazy:
        if all(variable is ways[0][1] for _, variable in ways):
            return ways[0][1]

        @cache
        def value() -> Any:
            options: list[Option] = [(guard, variable.value()) for guard, variable in ways]
            texts.extend(dict.fromkeys(text for _, variable in ways for text in variable.texts))
            return self._paths.merged(options)

        texts: list[str] = []
        return Lazy(value, texts)

    def read(self, variable: Lazy) -> Any:
        value = variable.value()
        self.texts[:] = dict.fromkeys([*variable.texts, *self.texts])
        return value

    def value(self, written: Any, run: Run) -> Any:
        if isinstance(written, list):
            return [self.value(each, run) for each in written]
        if isinstance(written, dict):
            return {name: self.value(each, run) for name, each in written.items()}
        if not isinstance(written, str):
            return written
        self.texts.append(written)
        if not is_template(written):
            return unmarked(written)

        def look_up(name: str) -> Any:
            return self.read(run.variables[name])

        return evaluate(written, look_up, self._paths, self._world, run.has_unknown_caller)

    def fields(self, written: Any, run: Run) -> dict[str, Lazy]:
        if isinstance(written, dict) or not written:
            return {name: self.lazy(each, run) for name, each in (written or {}).items()}
        whole = self.lazy(written, run)  # one template gives them all
        mappings = [
            (guard, each) for guard, each in self._paths.options(whole.value()) if isinstance(each, dict)
        ]
        return {
            name: Lazy(partial(choice, [(guard, each.get(name)) for guard, each in mappings]), whole.texts)
            for name in {name for _, each in mappings for name in each}
        }
