"""Whether a condition of an automation or script can hold, and when."""

from collections.abc import Callable, Iterable
from typing import Any

from .templates.interpreter import is_template
from .templates.operations import Operations
from .templates.paths import Paths
from .templates.values import RARE, choice
from .triggers import listed
from .variables import Run, Variables, known


class Conditions:
    def __init__(self, paths: Paths, operations: Operations, variables: Variables) -> None:
        self._paths = paths
        self._operations = operations
        self._variables = variables

    def holds(self, condition: Any, run: Run) -> Any:
        """A condition on the state of the home can always go either way."""
        if isinstance(condition, str):
            return self._paths.apply(
                lambda value: str(value).lower() == "true", self._variables.value(condition, run)
            )
        if not isinstance(condition, dict):
            verdicts = [self.holds(each, run) for each in listed(condition)]
            return self._combined(all, verdicts)
        if condition.get("enabled") is False:
            return RARE
        kind = next((each for each in ("and", "or", "not") if each in condition), condition.get("condition"))
        if kind in ("and", "or", "not"):
            verdicts = [
                self.holds(each, run) for each in listed(condition.get(kind, condition.get("conditions")))
            ]
            return self._combined(
                {"and": all, "or": any, "not": lambda sides: not any(sides)}[kind], verdicts
            )
        if kind == "trigger":
            return self.was_triggered_by([str(each) for each in listed(condition.get("id"))], run)
        if kind == "template":
            return self.holds(str(condition.get("value_template")), run)
        return self.holds(kind, run) if isinstance(kind, list) or is_template(str(kind)) else RARE

    def _combined(self, combine: Callable[[Iterable[bool]], bool], verdicts: list[Any]) -> Any:
        if len(verdicts) > 6:  # their combinations would cost more than they save
            return RARE
        return self._paths.apply(
            lambda *sides: combine(sides), *(choice(self._paths.sides(each)) for each in verdicts)
        )

    def was_triggered_by(self, ids: list[str], run: Run) -> Any:
        trigger = run.variables.get("trigger", known(RARE)).value()
        return self._paths.apply(ids.__contains__, self._operations.member(trigger, "id"))
