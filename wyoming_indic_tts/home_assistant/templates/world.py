"""What a template sees of the home: `states`, `now()` and their relatives, as every value they can have."""

import calendar
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from jinja2 import Undefined

from ...messages import Message
from .. import reasons
from ..home import Home, Possible, is_settled
from ..numbers import Range, written_values
from .marks import unmarked
from .paths import Paths
from .values import RARE, Choice, Guard, NotKnown, Unknown, Variable, choice, one_of

_FIELD = re.compile(r"(%-?[A-Za-z%])")
_CLOCK_SENSORS = {"sensor.time": "%H:%M", "sensor.date": "%Y-%m-%d"}


@dataclass
class Occasion:
    """What an automation's triggers tell about the moment when it runs."""

    hours: Sequence[int] = range(24)
    minutes: Sequence[int] = range(60)
    # For an entity's state or attribute, what it can be under each guard.
    states: dict[tuple[str, str | None], list[tuple[Guard, Possible]]] = field(default_factory=dict)
    is_prompt: bool = False  # it never waits, so those are still the states when it speaks
    is_alarm: bool = False


class Thing:
    """An object of Home Assistant's, of which a template can reach only what `member` gives."""

    def member(self, name: str) -> Any:
        raise NotImplementedError

    def __repr__(self) -> str:
        raise NotKnown


class Record(Thing):
    """Some known fields, such as a trigger's. Any other is unknown."""

    def __init__(self, fields: dict[str, Any], reason: Message) -> None:
        self._fields = fields
        self._other = Unknown(reason)

    def member(self, name: str) -> Any:
        if name == "get":
            return lambda key, default=None: self._fields.get(key, self._other)
        return self._fields.get(name, self._other)


class EntityState(Thing):
    def __init__(self, world: "World", entity: str, state: Callable[[], Any] | None = None) -> None:
        self._world = world
        self.entity = entity
        self._state = state

    def member(self, name: str) -> Any:
        world, entity = self._world, self.entity
        match name:
            case "entity_id":
                return entity
            case "domain" | "object_id":
                return entity.partition(".")[0 if name == "domain" else 2]
            case "name":
                return unmarked(world.home.name(entity))
            case "state":
                return self._state() if self._state else world.state(entity)
            case "state_with_unit":
                return world.state(entity, with_unit=True)
            case "attributes":
                return _Attributes(world, entity)
            case "last_changed" | "last_updated" | "last_reported":
                return Unknown(reasons.TIME)
            case "context":
                return Unknown(reasons.FROM_TRIGGER)
        return Undefined(name=name)


class _Attributes(Thing):
    def __init__(self, world: "World", entity: str) -> None:
        self._world = world
        self._entity = entity

    def member(self, name: str) -> Any:
        if name == "get":
            return lambda key, default=None: self._world.attribute(self._entity, key, default)
        return self._world.attribute(self._entity, name, Undefined(name=name))


class _States(Thing):
    """`states`, or one domain of it."""

    def __init__(self, world: "World", domain: str | None = None) -> None:
        self._world = world
        self._domain = domain

    def member(self, name: str) -> Any:
        entity = f"{self._domain}.{name}" if self._domain else name
        if "." not in entity:
            return _States(self._world, name)
        return (
            self._world.entity(entity) if self._world.home.has(entity) else Unknown(reasons.no_value(entity))
        )

    def __call__(self, entity: str, rounded: bool = False, with_unit: bool = False) -> Any:
        if rounded or with_unit:  # by the precision that the entity is displayed with
            return Unknown(reasons.not_followed("states(rounded=True)"))
        return self._world.state(entity)

    def __iter__(self) -> Iterator[EntityState]:
        return map(self._world.entity, self._world.home.entities(self._domain))

    def __len__(self) -> int:
        return len(self._world.home.entities(self._domain))


class Clock(Thing):
    """`now()`. Its hour, weekday and the like can be listed, but sums with it cannot."""

    def __init__(self, paths: Paths, occasion: Occasion) -> None:
        self._paths = paths
        self._fields = {
            # An automation can also be run by hand, so every branch stays possible.
            "hour": one_of([*occasion.hours, RARE]),
            "minute": one_of([*occasion.minutes, RARE], Variable(is_minute=True)),
            "weekday": one_of(range(7)),
            "day": one_of(range(1, 32)),
            "month": one_of(range(1, 13)),
            "year": one_of([date.today().year, RARE]),
        }

    def member(self, name: str) -> Any:
        match name:
            case "strftime":
                return self.strftime
            case "weekday" | "isoweekday":
                return lambda: self._paths.apply(
                    lambda day: day + (name != "weekday"), self._fields["weekday"]
                )
        return self._fields.get(name, Unknown(reasons.TIME))

    def strftime(self, layout: str) -> str:
        pieces = _FIELD.split(layout)
        return "".join(
            self._paths.text(self._field(each)) if at % 2 else each for at, each in enumerate(pieces)
        )

    def _field(self, code: str) -> Any:
        width = 1 if "-" in code else 2
        writers: dict[str, tuple[str, Callable[[int], str]]] = {
            "H": ("hour", lambda hour: f"{hour:0{width}}"),
            "I": ("hour", lambda hour: f"{hour % 12 or 12:0{width}}"),
            "M": ("minute", lambda minute: f"{minute:0{width}}"),
            "p": ("hour", lambda hour: "AM" if hour < 12 else "PM"),
            "A": ("weekday", lambda day: calendar.day_name[day]),
            "a": ("weekday", lambda day: calendar.day_abbr[day]),
            "w": ("weekday", lambda day: str((day + 1) % 7)),
            "d": ("day", lambda day: f"{day:0{width}}"),
            "m": ("month", lambda month: f"{month:0{width}}"),
            "B": ("month", lambda month: calendar.month_name[month]),
            "b": ("month", lambda month: calendar.month_abbr[month]),
            "Y": ("year", str),
        }
        if code[-1] not in writers:
            return "%" if code == "%%" else Unknown(reasons.TIME)
        name, write = writers[code[-1]]
        return self._paths.apply(write, self._fields[name])

    def _refuse(self, _: object) -> Any:
        raise NotKnown

    __add__ = __radd__ = __sub__ = __rsub__ = __lt__ = __gt__ = __le__ = __ge__ = __eq__ = _refuse
    __hash__ = Thing.__hash__


class World:
    def __init__(self, home: Home, paths: Paths) -> None:
        self.home = home
        self.occasion = Occasion()
        self._paths = paths
        # Within one template, an entity that is read twice has one value. Between two it may change.
        self.values: dict[tuple[str, str | None, bool], Any] = {}
        self._clock: Clock | None = None
        self.functions: dict[str, Any] = {
            "states": _States(self),
            "state_attr": lambda entity, name: self.attribute(entity, name, None),
            "is_state": self._is_state,
            "is_state_attr": lambda entity, name, value: paths.apply(
                lambda its: its == value, self.attribute(entity, name, None)
            ),
            "has_value": lambda _: RARE,
            "expand": self._expand,
            "now": self.now,
            "as_local": lambda moment: moment if isinstance(moment, Clock) else Unknown(reasons.TIME),
            "as_timestamp": lambda moment, *_, **__: self.functions["as_local"](moment),
            "timestamp_custom": lambda moment, layout, local=True, *_, **__: (
                moment.strftime(layout) if local and isinstance(moment, Clock) else Unknown(reasons.TIME)
            ),
            "area_id": home.area_id,
            "area_name": lambda thing: home.area_name(home.area_id(thing)),
            "area_entities": lambda area: list(home.entities_in("area", home.area_id(area) or "")),
            "label_entities": lambda label: list(
                home.entities_in("label", re.sub(r"\W+", "_", label.lower()))
            ),
            "device_entities": lambda device: list(home.entities_in("device", device)),
            "device_id": lambda entity: home.device(entity, "id"),
            "device_attr": home.device,
            "device_name": lambda thing: home.device(thing, "name_by_user") or home.device(thing, "name"),
        }

    def now(self) -> Clock:
        self._clock = self._clock or Clock(self._paths, self.occasion)
        return self._clock

    def entity(self, entity: str) -> EntityState:
        return EntityState(self, entity)

    def state(self, entity: str, with_unit: bool = False) -> Any:
        if layout := _CLOCK_SENSORS.get(entity):
            return self.now().strftime(layout)
        state = self.value(entity, None, self.occasion.is_prompt)
        unit = with_unit and self.home.setting(entity, "unit_of_measurement")
        return f"{self._paths.text(state)} {unit}" if unit else state

    def attribute(self, entity: str, name: str, default: Any) -> Any:
        if not self.home.has(entity):
            return Unknown(reasons.no_value(entity))
        if not is_settled(name):
            return self.value(entity, name, self.occasion.is_prompt)
        value = self.home.setting(entity, name)
        return default if value is None else value

    def value(self, entity: str, name: str | None, as_triggered: bool) -> Any:
        """Return a state, or else an attribute that changes."""
        ways = self.occasion.states.get((entity, name)) if as_triggered else None
        if (key := (entity, name, bool(ways))) not in self.values:
            is_text = name is None or self.home.is_text(entity, name)
            self.values[key] = self.value_among(ways or [({}, self.home.possible(entity, name))], is_text)
        return self.values[key]

    def value_among(self, ways: list[tuple[Guard, Possible]], is_text: bool = True) -> Any:
        options: list[tuple[int, Guard, Any]] = []
        for guard, possible in ways:
            values: Sequence[Any]
            if isinstance(possible, Range):
                kind = str if is_text else float if possible.decimals else int
                values = [*map(kind, written_values(possible)), RARE]
            else:
                values = [Unknown(possible)] if isinstance(possible, Message) else [*possible, RARE]
            self._paths.spend(len(values))
            options += [(at, guard, value) for at, value in enumerate(values)]
        merged = choice(option[1:] for option in sorted(options, key=lambda option: option[0]))
        if not isinstance(merged, Choice):
            return merged
        ranges = [possible for _, possible in ways if isinstance(possible, Range)]
        variable = Variable(bool(ranges), any(each.is_sampled for each in ranges))
        return Choice(
            [(guard | {variable: 1 << at}, value) for at, (guard, value) in enumerate(merged.options)]
        )

    def _is_state(self, entity: str, wanted: Any) -> Any:
        states = wanted if isinstance(wanted, list) else [wanted]
        return self._paths.apply(lambda state: state in states, self.state(entity))

    def _expand(self, *given: Any) -> Any:
        seen, found, waiting = set(), [], list(given)
        while waiting:
            self._paths.spend()
            item = waiting.pop()
            item = item.entity if isinstance(item, EntityState) else item
            if not isinstance(item, str):
                waiting += item
            elif item not in seen:
                seen.add(item)
                if not self.home.has(item):
                    return Unknown(reasons.no_value(item))
                members = self.home.setting(item, "entity_id")
                waiting += members or ()
                found += [] if members else [item]
        return [self.entity(each) for each in sorted(found)]
