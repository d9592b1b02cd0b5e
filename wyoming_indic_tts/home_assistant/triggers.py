"""What an automation's triggers give its templates: the `trigger` variable, the time, and some states."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from . import reasons
from .connection import Json
from .home import Home, Possible
from .numbers import Range, range_around
from .templates.values import MOST_OPTIONS, Variable, one_of
from .templates.world import EntityState, Occasion, Record, World

_ENTITY = re.compile(r"\b[a-z_]+\.[a-z0-9_]+\b")
_TIME = re.compile(r"(\d\d?):(\d\d)(:\d\d)?")
_WAITS = re.compile(r"'(delay|wait_template|wait_for_trigger|repeat)':")
_DANGERS = ("gas", "smoke", "carbon_monoxide", "safety", "moisture")


def listed(value: Any) -> list[Any]:
    """Home Assistant takes one item wherever it takes a list."""
    return value if isinstance(value, list) else [] if value is None else [value]


def ids_in(value: Any) -> list[str]:
    return [
        each.strip().lower() for item in listed(value) if isinstance(item, str) for each in item.split(",")
    ]


def triggers_of(config: Json) -> list[Json]:
    def flattened(given: Any) -> Iterator[Json]:
        for each in listed(given):
            if isinstance(each, list) or (isinstance(each, dict) and "triggers" in each):
                yield from flattened(each if isinstance(each, list) else each["triggers"])
            elif isinstance(each, dict):
                yield each

    found = []
    for at, each in enumerate(flattened(config.get("triggers") or config.get("trigger"))):
        options = each["options"] if isinstance(each.get("options"), dict) else {}
        own = {
            "platform": each.get("trigger", each.get("platform")),
            "id": str(each.get("id", at)),
            "idx": str(at),
        }
        found += [each | options | own] if each.get("enabled") is not False else []
    return found


def fields_of(trigger: Json, event_data: Any = None) -> Json:
    """Return the fields of `trigger` that need no entity."""
    names = (
        "platform",
        "id",
        "idx",
        "alias",
        "above",
        "below",
        "attribute",
        "event",
        "payload",
        "topic",
        "tag_id",
    )
    fields = {name: trigger[name] for name in names if name in trigger and "{" not in str(trigger[name])}
    if trigger["platform"] == "event":
        data = event_data or Record(trigger.get("event_data") or {}, reasons.FROM_TRIGGER)
        event = {"event_type": one_of(listed(trigger.get("event_type"))), "data": data}
        fields["event"] = Record(event, reasons.FROM_TRIGGER)
    return fields


def enter_automation(config: Json, world: World) -> Any:
    """Set the world's occasion, and return the `trigger` variable."""
    home, triggers = world.home, triggers_of(config)
    firings = [(each, entity) for each in triggers for entity in _entities(each, home) or [""]][:MOST_OPTIONS]
    occasion = world.occasion = Occasion(is_prompt=not _WAITS.search(repr(config)))
    if occasion.is_prompt and triggers and all(times := [_times(each) for each in triggers]):
        occasion.hours = sorted({hour for each in times if each for hour in each[0]})
        occasion.minutes = sorted({minute for each in times if each for minute in each[1]})
    which, values = Variable(), []
    narrowed: dict[tuple[str, str | None], dict[int, Possible]] = {}
    for at, (trigger, entity) in enumerate(firings):
        fields = fields_of(trigger) | {"now": world.now()}
        if entity:
            key = entity, trigger.get("attribute")
            if possible := _after_firing(trigger, home.possible(*key)):
                narrowed.setdefault(key, {})[1 << at] = possible
            fields |= {
                "entity_id": entity,
                "to_state": EntityState(world, entity, partial(world.value, entity, None, True)),
                "from_state": EntityState(world, entity, partial(_before_firing, world, trigger, entity)),
            }
            occasion.is_alarm |= (
                entity.startswith("binary_sensor.") and home.setting(entity, "device_class") in _DANGERS
            )
        if isinstance(trigger.get("zone"), str):
            fields["zone"] = world.entity(trigger["zone"])
        values.append(Record(fields, reasons.FROM_TRIGGER))
    for key, ways in narrowed.items():
        occasion.states[key] = [({which: mask}, possible) for mask, possible in ways.items()]
        if others := (1 << len(firings)) - 1 - sum(ways):
            occasion.states[key].append(({which: others}, home.possible(*key)))
    return one_of(values or [Record({}, reasons.FROM_TRIGGER)], which)


def entities_targeted(target: Json, home: Home) -> list[str]:
    found = [each if "." in each else home.entity_of(each) for each in ids_in(target.get("entity_id"))]
    for kind in ("device", "area", "label"):
        found += [
            each for place in ids_in(target.get(f"{kind}_id")) for each in home.entities_in(kind, place)
        ]
    return found


def _entities(trigger: Json, home: Home) -> list[str]:
    if trigger["platform"] == "template":
        return [
            each
            for each in dict.fromkeys(_ENTITY.findall(str(trigger.get("value_template"))))
            if home.has(each)
        ]
    target = trigger.get("target")
    return entities_targeted(
        target if isinstance(target, dict) else {"entity_id": trigger.get("entity_id")}, home
    )


def _after_firing(trigger: Json, possible: Possible) -> Possible | None:
    if possible is reasons.SECRET or "value_template" in trigger:
        return None
    if trigger.get("to") is not None:
        return tuple(each if "attribute" in trigger else str(each) for each in listed(trigger["to"]))
    above, below = (str(trigger.get(name)) for name in ("above", "below"))
    edges = [range_around(edge.removesuffix(".0")) for edge in (above, below)]
    numbers = possible if isinstance(possible, Range) else edges[0] or edges[1]
    return (
        numbers.beyond(*(edge.centre if edge else None for edge in edges)) if numbers and any(edges) else None
    )


def _before_firing(world: World, trigger: Json, entity: str) -> Any:
    given = () if "attribute" in trigger else tuple(map(str, listed(trigger.get("from"))))
    return world.value_among([({}, given or world.home.possible(entity, None))])


def _times(trigger: Json) -> tuple[list[int], list[int]] | None:
    """Return the hours and the minutes at which a trigger fires, if it is set by the clock."""
    if trigger["platform"] == "time":
        times = [_TIME.fullmatch(str(each)) for each in listed(trigger.get("at"))]
        known = [each for each in times if each]
        return (
            ([int(each[1]) for each in known], [int(each[2]) for each in known]) if known == times else None
        )
    if trigger["platform"] != "time_pattern":
        return None

    def matching(pattern: object, count: int) -> list[int]:
        text = str(pattern)
        if text.isdecimal():
            return [int(text)]
        return list(range(0, count, int(text[1:]) or 1 if text[1:].isdecimal() else 1))

    return matching(trigger.get("hours"), 24), matching(
        trigger.get("minutes", 0 if "hours" in trigger else "*"), 60
    )
