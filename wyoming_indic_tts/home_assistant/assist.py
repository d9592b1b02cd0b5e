"""The replies of Assist's own agent, from the package that Home Assistant takes them from."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import home_assistant_intents

from . import reasons
from .connection import Json
from .templates.interpreter import evaluate, is_template
from .templates.paths import Paths
from .templates.values import Unknown, Variable, one_of
from .templates.world import World
from .triggers import listed

MOST_NAMES = 100
MOST_AREAS = 30
# What people ask for. Every value that Assist would take is several thousand sentences.
_LEVELS = (50, 100, 30, 20, 10, 80, 40, 70, 60, 25, 75, 90)
_NUMBERS = {
    **dict.fromkeys(("brightness", "position", "percentage", "volume_level"), _LEVELS),
    "temperature": (24, 25, 23, 26, 22, 27, 21, 28, 20, 18, 19, 29, 30, 16, 17),
    "minutes": (5, 10, 2, 15, 1, 3, 20, 30, 4, 45, 25, 6, 7, 8, 9, 12, 40),
    "seconds": (30, 10, 20, 15, 45),
    "hours": (1, 2, 3),
}
_UNITS = ("minutes", "seconds", "hours")
_LIST = re.compile(r"\{(?:[^{}:]*:)?(\w+)\}")
_RULE = re.compile(r"<(\w+)>")
# The answers to these change with every asking.
_NOT_PREPARED = (
    "HassGetCurrentTime",
    "HassGetCurrentDate",
    "HassTimerStatus",
    "HassGetState",
    "HassGetWeather",
)


@lru_cache(maxsize=4)
def _intents(language: str) -> Json:
    code = re.split("[-_]", language)[0].lower()
    return (code in home_assistant_intents.get_languages() and home_assistant_intents.get_intents(code)) or {}


def replies(language: str, paths: Paths, world: World) -> Iterator[Any]:
    """Yield what each reply can be, for the entities that Assist may name."""
    data, names = _intents(language), world.home.spoken_names()
    responses = data.get("responses", {})
    yield from (text for text in responses.get("errors", {}).values() if not is_template(text))
    areas = [*dict.fromkeys(filter(None, (world.home.area_name(world.home.area_id(each)) for each in names)))]
    for template, slots, domains in dict.fromkeys(_uses(data)):
        if not is_template(template):
            yield template
            continue
        entities = [each for each in names if not domains or each.partition(".")[0] in domains][:MOST_NAMES]
        if not entities and (domains or "name" in slots):
            continue
        named = [(entity, name) for entity in entities for name in names[entity]]
        which = Variable()
        values: Json = {slot: Unknown(reasons.FROM_TRIGGER) for slot in slots}
        values |= {
            slot: one_of([*map(str, _NUMBERS[slot])], Variable(is_number=True))
            for slot in slots
            if slot in _NUMBERS
        }
        values |= {"area": one_of(areas[:MOST_AREAS])} if "area" in slots else {}
        values |= {"name": one_of([name for _, name in named], which)} if "name" in slots else {}
        state = one_of([world.entity(entity) for entity, _ in named], which)
        yield evaluate(template, {"slots": values, "state": state}.__getitem__, paths, world)


def _uses(data: Json) -> Iterator[tuple[str, frozenset[str], frozenset[str]]]:
    """Yield each reply with the slots that a command fills for it, and the domains that the command is for."""
    for intent, definition in data.get("intents", {}).items():
        for block in definition["data"] if intent not in _NOT_PREPARED else ():
            template = data["responses"]["intents"].get(intent, {}).get(block.get("response", "default"))
            if not template:
                continue
            slots = _slots_in(" ".join(block["sentences"]), data.get("expansion_rules", {}))
            domains = listed(
                block.get("requires_context", {}).get("domain") or block.get("slots", {}).get("domain")
            )
            if "Timer" in intent:  # with one unit and no name
                yield from ((template, frozenset({unit}), frozenset()) for unit in _UNITS if unit in slots)
                if slots.isdisjoint(_UNITS) and not is_template(template):
                    yield template, frozenset(), frozenset()
            else:
                used = frozenset(slot for slot in slots if f"slots.{slot}" in template)
                is_climate = intent.startswith("HassClimate")
                yield template, used, frozenset(domains or (["climate"] if is_climate else []))


def _slots_in(sentences: str, rules: dict[str, str]) -> set[str]:
    texts = [sentences]
    seen: set[str] = set()
    for text in texts:
        unseen = set(_RULE.findall(text)) - seen
        seen |= unseen
        texts += [rules.get(name, "") for name in unseen]
    return set(_LIST.findall(" ".join(texts)))
