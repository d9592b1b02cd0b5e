"""Follow an automation or a script through its steps, and the scripts that it calls, to all that it can say."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from . import reasons
from .conditions import Conditions
from .connection import Json
from .home import Home
from .speech_actions import Speech, SpeechActions, may_speak
from .templates.interpreter import is_template
from .templates.marks import unmarked
from .templates.operations import Operations
from .templates.paths import Paths
from .templates.values import RARE, Guard, Unknown, one_of
from .templates.world import Record, World
from .triggers import enter_automation, fields_of, ids_in, listed, triggers_of
from .variables import Lazy, Run, Variables, known

MOST_REPEATS = 10  # of which `repeat.index` is prepared
_ACTION_KEYS = ("action", "service", "service_template")
_NESTING_KEYS = ("sequence", "then", "else", "choose", "default", "parallel", "repeat")
_OTHER_SCRIPT_ACTIONS = ("script.turn_on", "script.toggle", "homeassistant.turn_on")
_CODE = re.compile(r"\{%-? *(?:if|elif|else|end|for|macro).*?%\}|<[^<>]*>", re.S)
_WORD = re.compile(r"[^\s!-/:-@{}]+")


@dataclass(frozen=True)
class Said:
    guard: Guard
    speech: Speech
    written: str  # the text that gives most of its words: the automation's own, rather than a wrapper's


class Walk:
    def __init__(self, home: Home) -> None:
        self.paths = Paths()
        self.world = World(home, self.paths)
        self.said: list[Said] = []
        self.called: set[str] = set()
        self._home = home
        self._operations = Operations(self.paths, self.world)
        self._speech = SpeechActions(home, self.paths)
        self._running: list[str] = []
        self._variables = Variables(self.paths, self.world)
        self._conditions = Conditions(self.paths, self._operations, self._variables)
        self._speaking: dict[str, bool] = {}

    def automation(self, entity: str) -> None:
        if self._can_speak(entity) and (config := self._home.config(entity)):
            self._start(entity, Run({"trigger": known(enter_automation(config, self.world))}))

    def script(self, entity: str) -> None:
        """Follow it as a dashboard or Node-RED would start it, with any values for its fields."""
        if self._can_speak(entity) and (config := self._home.config(entity)):
            fields = config.get("fields") or {}
            own = config.get("variables") or {}
            given = {
                name: known(_values_of_field(each or {})) for name, each in fields.items() if name not in own
            }
            self._start(entity, Run(given, has_unknown_caller=True))

    def line(self, text: str) -> Any:
        return self._variables.value(text, Run({}, has_unknown_caller=True))

    def _can_speak(self, entity: str) -> bool:
        if entity not in self._speaking:
            self._speaking[entity] = True  # if it calls itself, it is followed to be sure
            config = self._home.config(entity) or {}
            self._speaking[entity] = any(map(self._leads_to_speech, _nested(_steps_of(config))))
        return self._speaking[entity]

    def _leads_to_speech(self, step: Json) -> bool:
        action = _action_of(step)
        if "set_conversation_response" in step or may_speak(action) or is_template(action):
            return True
        if isinstance(step.get("event"), str):
            return any(map(self._can_speak, self._home.listeners(step["event"])))
        if action in _OTHER_SCRIPT_ACTIONS:
            return "script." in repr(step | dict.fromkeys(_ACTION_KEYS)) or action.startswith("script.")
        return action.startswith("script.") and self._can_speak(self._home.script_of(action))

    def _start(self, entity: str, run: Run) -> None:
        config = self._home.config(entity)
        # A script that calls itself is followed twice, since the second run often has other values.
        if not config or self._running.count(entity) > 1:
            return
        self.called.add(entity)
        run.variables.setdefault("this", known(self.world.entity(entity)))
        run.variables |= self._variables_of_triggers(config, run)
        for name, written in (
            (config.get("trigger_variables") or {}) | (config.get("variables") or {})
        ).items():
            if name not in run.variables:
                run.variables[name] = self._variables.lazy(written, run)
        self._running.append(entity)
        try:
            self._steps(_steps_of(config), run)
        finally:
            self._running.pop()

    def _variables_of_triggers(self, config: Json, run: Run) -> dict[str, Lazy]:
        ways: dict[str, list[tuple[Guard, Lazy]]] = {}
        for trigger in triggers_of(config):
            for name, written in (trigger.get("variables") or {}).items():
                for guard, fired in self.paths.sides(self._conditions.was_triggered_by([trigger["id"]], run)):
                    if fired:
                        with self.paths.under(self.paths.narrowed(guard)):
                            ways.setdefault(name, []).append((guard, self._variables.lazy(written, run)))
        return {name: self._variables.merged(each) for name, each in ways.items()}

    def _steps(self, given: Any, run: Run) -> None:
        steps = [
            step for step in listed(given) if isinstance(step, dict) and step.get("enabled") is not False
        ]
        for at, step in enumerate(steps):
            self.paths.spend(5)
            if step.keys() & {"condition", "and", "or", "not"}:
                return self._either(
                    self._conditions.holds(step, run), run, partial(self._steps, steps[at + 1 :], run)
                )
            if any(map(self._matters, _nested(step))):
                self._step(step, run)
            if "stop" in step:
                return None
        return None

    def _matters(self, step: Json) -> bool:
        sets = step.keys() & {"variables", "response_variable", "wait_for_trigger", "wait_template"}
        return bool(sets) or self._leads_to_speech(step)

    def _step(self, step: Json, run: Run) -> None:
        if "if" in step:
            self._choose([{"conditions": step["if"], "sequence": step.get("then")}], step.get("else"), run)
        elif "choose" in step:
            self._choose(listed(step["choose"]), step.get("default"), run)
        elif "repeat" in step:
            self._repeat(step["repeat"], run)
        elif "sequence" in step:
            self._steps(step["sequence"], run)
        elif "parallel" in step:
            for each in listed(step["parallel"]):
                self._steps(each, run)
        elif "variables" in step:
            for name, written in step["variables"].items():
                run.variables[name] = self._variables.lazy(written, run)
        elif "wait_for_trigger" in step or "wait_template" in step:
            run.variables["wait"] = known(Unknown(reasons.FROM_TRIGGER))
        elif "set_conversation_response" in step:
            self._variables.texts = []
            self._note(
                self._speech.by_every_assistant(self._variables.value(step["set_conversation_response"], run))
            )
        elif "stop" in step:
            run.responses += [
                (self.paths.guard, each) for each in [run.variables.get(step["response_variable"])] if each
            ]
        elif "event" in step:
            self._fire(step, run)
        else:
            self._act(step, run)

    def _choose(self, options: Sequence[Json], default: Any, run: Run) -> None:
        if not options:
            return self._steps(default, run)
        return self._either(
            self._conditions.holds(options[0].get("conditions"), run),
            run,
            partial(self._steps, options[0].get("sequence"), run),
            partial(self._choose, options[1:], default, run),
        )

    def _either(
        self, test: Any, run: Run, if_true: Callable[[], None], if_false: Callable[[], None] = lambda: None
    ) -> None:
        """Follow each side that is possible, and merge the variables that they set."""
        before = run.variables

        def follow(holds: bool) -> dict[str, Lazy]:
            run.variables = dict(before)
            (if_true if holds else if_false)()
            return run.variables

        results = self.paths.fork(self.paths.sides(test)[::-1], follow)
        names = {name: None for _, after in results for name in after}
        self.paths.spend(len(names))
        run.variables = {
            name: self._variables.merged([(guard, after.get(name, known(RARE))) for guard, after in results])
            for name in names
        }

    def _repeat(self, repeat: Json, run: Run) -> None:
        for step in _nested(repeat.get("sequence")):
            for name in run.variables.keys() & (
                step.get("variables") or {}
            ):  # an earlier turn may have set it
                later = known(Unknown(reasons.not_followed(name)))
                run.variables[name] = self._variables.merged([({}, run.variables[name]), ({}, later)])
        count = repeat.get("count")
        index = one_of(
            [*range(1, 1 + min(MOST_REPEATS, count if isinstance(count, int) else MOST_REPEATS)), RARE]
        )
        items = self._variables.lazy(repeat.get("for_each"), run)

        def turn() -> Record:
            item = self._operations.filter("random", items.value(), [], {}) if "for_each" in repeat else RARE
            first = self.paths.apply(lambda number: number == 1, index)
            return Record({"index": index, "item": item, "first": first, "last": RARE}, reasons.FAILS)

        outer = run.variables.get("repeat")
        run.variables["repeat"] = Lazy(cache(turn), items.texts)
        self._steps(repeat.get("sequence"), run)
        run.variables["repeat"] = outer or known(RARE)

    def _act(self, step: Json, run: Run) -> None:
        responses: list[tuple[Guard, Lazy]] = []

        def call(action: Any) -> None:
            if not isinstance(action, str):
                return
            action, data = action.strip().lower(), self._data(step, run)
            if may_speak(action):
                self._variables.texts = []
                self._note(
                    self._speech.said_by(
                        action, lambda name: self._variables.read(data[name]) if name in data else None
                    )
                )
            elif action in _OTHER_SCRIPT_ACTIONS:
                given = step.get("data") or step.get("data_template")
                written = given.get("variables") if isinstance(given, dict) else None
                for guard, ids in self.paths.options(
                    self._variables.read(data.get("entity_id", known(None)))
                ):
                    with self.paths.under(self.paths.narrowed(guard)):
                        for entity in ids_in(ids):
                            if entity.startswith("script."):
                                self._start(entity, Run(self._variables.fields(written, run)))
            elif action.startswith("script."):
                self._start(self._home.script_of(action), called := Run(data))
                responses.extend(called.responses)

        self.paths.fork(self.paths.options(self._variables.value(_action_of(step), run)), call)
        if name := step.get("response_variable"):
            run.variables[name] = (
                self._variables.merged(responses) if responses else known(Unknown(reasons.FROM_ACTION))
            )

    def _fire(self, step: Json, run: Run) -> None:
        """An event that another automation speaks is a wrapper too."""
        data = self._variables.fields(step.get("event_data"), run) | self._variables.fields(
            step.get("event_data_template"), run
        )
        for entity in self._home.listeners(step["event"]):
            for trigger in triggers_of(self._home.config(entity) or {}):
                if step["event"] in listed(trigger.get("event_type")):
                    texts: list[str] = []

                    def fired(trigger: Json = trigger, texts: list[str] = texts) -> Record:
                        values = {name: each.value() for name, each in data.items()}
                        texts += [text for each in data.values() for text in each.texts]
                        return Record(fields_of(trigger, values), reasons.FROM_TRIGGER)

                    self._start(entity, Run({"trigger": Lazy(cache(fired), texts)}))

    def _data(self, step: Json, run: Run) -> dict[str, Lazy]:
        """An action gets its target among its data."""
        data = {"entity_id": self._variables.lazy(step["entity_id"], run)} if "entity_id" in step else {}
        for key in ("data", "data_template", "target"):
            data |= self._variables.fields(step.get(key), run)
        return data

    def _note(self, said: Iterable[tuple[Guard, Speech]]) -> None:
        for guard, speech in said:
            if speech.message is not None:
                with self.paths.under(self.paths.narrowed(guard)):
                    words = set(_WORD.findall(unmarked(self.paths.text(speech.message))))
                    shared = {
                        text: len(words & set(_WORD.findall(_CODE.sub(" ", text))))
                        for text in self._variables.texts
                    }
                    own = repr(self._home.config(self._running[0]))
                    written = max(
                        shared,
                        key=lambda text: (
                            shared[text] > 1 and repr(text) in own,
                            shared[text],
                            is_template(text),
                        ),
                        default="",
                    )
                    self.said.append(Said(self.paths.guard, speech, written))


def _values_of_field(description: Json) -> Any:
    selector = description.get("selector") or {}
    options = [
        each["value"] if isinstance(each, dict) else each
        for each in (selector.get("select") or {}).get("options", ())
    ]
    values = [*([description["default"]] if "default" in description else []), *options]
    return one_of([*values, RARE if options else Unknown(reasons.FROM_CALLER)])


def _steps_of(config: Json) -> Any:
    return config.get("sequence") or config.get("actions") or config.get("action")


def _action_of(step: Json) -> str:
    return str(next((step[key] for key in _ACTION_KEYS if key in step), ""))


def _nested(steps: Any) -> Iterator[Json]:
    """Yield each step, at any depth."""
    for step in listed(steps):
        if isinstance(step, list):
            yield from _nested(step)
        elif isinstance(step, dict):
            yield step
            for key in _NESTING_KEYS:
                if key in step:
                    yield from _nested(step[key])
