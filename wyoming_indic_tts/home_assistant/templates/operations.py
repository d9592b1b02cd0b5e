"""Filters, tests, attributes and calls, on values that may not be known yet."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import permutations
from typing import Any

from jinja2 import Undefined

from .. import reasons
from ..home import is_settled
from .functions import FILTERS, METHODS, SANDBOX, TESTS, check_method
from .marks import is_marked
from .paths import Paths, Taking
from .values import MOST_LISTS, MOST_OPTIONS, RARE, Choice, Some, Unknown, checked, choice, one_of
from .world import EntityState, Thing, World

MOST_SHUFFLED = 4  # of a longer list, any item is taken to come in any place

Named = dict[str, Any]

# These treat each piece of a text alike, so the choices in it need not be multiplied out.
_PIECE_BY_PIECE = frozenset(
    {"lower", "upper", "replace", "regex_replace", "safe", "string", "striptags", "urlencode", "splitlines"}
    | {"format", "join", "e", "escape", "tojson", "to_json", "default", "d", "iif", "get"}
    | {"defined", "undefined", "none", "number", "mapping", "list", "sequence", "iterable"}
)
# These need each whole text, but leave an unknown part of it alone.
_WHOLE_TEXT = frozenset({"title", "capitalize", "lstrip", "rstrip"})
_TIME_FUNCTIONS = ("time", "date", "utcnow", "today_at")


@dataclass(frozen=True, eq=False)
class Method:
    owner: Any
    name: str


def unknown_function(name: str) -> Unknown:
    return Unknown(
        reasons.TIME if any(word in name for word in _TIME_FUNCTIONS) else reasons.not_followed(name)
    )


class Operations:
    def __init__(self, paths: Paths, world: World) -> None:
        self._paths = paths
        self._world = world
        self._list_filters: dict[str, Callable[..., Any]] = {
            "map": self._map,
            "select": partial(self._select, True, None),
            "reject": partial(self._select, False, None),
            "selectattr": lambda items, path, *rest, **named: self._select(True, path, items, *rest, **named),
            "rejectattr": lambda items, path, *rest, **named: self._select(
                False, path, items, *rest, **named
            ),
            "sort": self._sort,
            "shuffle": _shuffle,
        }

    def member(self, value: Any, key: Any, is_item: bool = False) -> Any:
        if isinstance(key, slice) or (is_item and isinstance(value, str)):
            return self._paths.apply(lambda whole: whole[key], value)
        keys = self._paths.options(key)
        if isinstance(value, dict | list) and any(
            isinstance(each, Unknown) and each.reason for _, each in keys
        ):
            # Whatever the key, the result is in the table.
            return one_of([*(value.values() if isinstance(value, dict) else value), RARE])
        return self._paths.apply(partial(_member, is_item=is_item), value, choice(keys), taking="marked")

    def call(self, function: Any, arguments: Sequence[Any], named: Named) -> Any:
        if not isinstance(function, Method):
            return self._apply(partial(_call, function), arguments, named, "known")
        owner, name = function.owner, function.name
        if name == "strip" and not arguments:
            return self._paths.marks.stripped(owner)
        if name == "join":
            return self.filter("join", arguments[0], [owner], {})
        if name == "get" and any(
            isinstance(key, Unknown) and key.reason for _, key in self._paths.options(arguments[0])
        ):
            return one_of([*owner.values(), arguments[1] if arguments[1:] else None])
        if name == "get":
            return self._paths.apply(lambda key: owner.get(key, *arguments[1:]), arguments[0])
        arguments = self._to_fill_in(name, arguments)
        taking = "marked" if name == "split" and arguments in ([], ["\n"], [" "]) else _taking(name)
        return self._apply(partial(_call_method, name), [owner, *arguments], named, taking)

    def test(self, name: str, value: Any, arguments: Sequence[Any], named: Named) -> Any:
        if function := TESTS.get(name) or self._world.functions.get(name):
            return self._apply(function, [value, *arguments], named, _taking(name))
        return unknown_function(name)

    def filter(self, name: str, value: Any, arguments: Sequence[Any], named: Named) -> Any:
        paths = self._paths
        if name in self._list_filters or name in ("join", "random", "list", "unique", "count", "length"):
            ways = value.options if isinstance(value, Choice) else [({}, value)]
            return choice(paths.fork(ways, lambda items: self._of_list(name, items, arguments, named)))
        if name == "trim" and not arguments:
            return paths.apply(lambda each: paths.marks.stripped(paths.text(each)), value, taking="marked")
        if name in ("default", "d", "iif"):
            return self._pick(FILTERS[name], value, arguments, named)
        arguments = self._to_fill_in(name, arguments)
        if function := FILTERS.get(name) or self._world.functions.get(name):
            return self._apply(function, [value, *arguments], named, _taking(name))
        return unknown_function(name)

    def _to_fill_in(self, name: str, arguments: Sequence[Any]) -> list[Any]:
        """Words that are put into a text go in as marks, so that they affect only their own sentence."""
        if name == "replace" and len(arguments) > 1:
            return [arguments[0], self._paths.text(arguments[1]), *arguments[2:]]
        return [*arguments]

    def _apply(self, function: Callable[..., Any], given: Sequence[Any], named: Named, taking: Taking) -> Any:
        def call(*values: Any) -> Any:
            return function(*values[: len(given)], **dict(zip(named, values[len(given) :], strict=True)))

        return self._paths.apply(call if named else function, *given, *named.values(), taking=taking)

    def _pick(self, function: Callable[..., Any], value: Any, arguments: Sequence[Any], named: Named) -> Any:
        """Only the value decides, so the alternatives stay as they are. An unknown one can lead to either."""

        def pick(each: Any) -> Any:
            if not isinstance(each, Unknown):
                return function(each, *arguments, **named)
            if function is FILTERS["iif"]:
                return one_of([function(side, *arguments, **named) for side in (True, False)])
            return one_of([each, function(Undefined(), *arguments, **named)]) if each.reason else each

        asks_if_empty = len(arguments) + len(named) > 1
        return choice(
            self._paths.fork(self._paths.options(value, "whole" if asks_if_empty else "marked"), pick)
        )

    def _of_list(self, name: str, value: Any, arguments: Sequence[Any], named: Named) -> Any:
        if isinstance(value, Unknown):
            return value
        if not isinstance(value, Iterable):
            return Unknown(reasons.FAILS)
        if isinstance(value, Some) and name in ("list", "unique", "count", "length"):
            return value if name in ("list", "unique") else value.count()
        if name in self._list_filters:
            return self._list_filters[name](
                value if isinstance(value, Some) else list(value), *arguments, **named
            )
        if name == "random":
            items = value.items if isinstance(value, Some) else list(value)
            return one_of(items) if len(items) <= MOST_OPTIONS else Unknown(reasons.TOO_MANY)
        if name == "join":
            return self._paths.apply(lambda items: self._join(items, *arguments, **named), value)
        if name in ("count", "length") and is_marked(value):  # it is nearly always asked whether there is any
            return self._paths.apply(len, value, taking="whole")
        return self._apply(FILTERS[name], [value, *arguments], named, "known")

    def _join(self, items: Any, d: Any = "", attribute: str | None = None) -> Any:
        texts = [self._paths.text(self._along(item, attribute)) for item in items]
        check_method(separator := self._paths.text(d), "join", (checked(texts),))
        return separator.join(texts)

    def _along(self, item: Any, path: str | int | None) -> Any:
        for name in () if path is None else str(path).split("."):
            item = self.member(item, int(name) if name.isdigit() else name, is_item=True)
        return item

    def _map(self, items: list[Any] | Some, *arguments: Any, **named: Any) -> Any:
        def convert(item: Any) -> Any:
            if arguments:
                return self.filter(arguments[0], item, arguments[1:], named)
            value = self._along(item, named["attribute"])
            return named.get("default", value) if isinstance(value, Undefined) else value

        return (
            items.with_items([*map(convert, items.items)])
            if isinstance(items, Some)
            else [*map(convert, items)]
        )

    def _select(
        self, wanted: bool, path: str | None, items: list[Any] | Some, *test: Any, **named: Any
    ) -> Any:
        kept, is_certain = [], isinstance(items, list)
        for item in items.items if isinstance(items, Some) else items:
            # Listing the states of every entity would be slow, and would only show that each may pass.
            if (isinstance(item, EntityState) and _changes(path)) or test[:1] in (
                ("is_state",),
                ("has_value",),
            ):
                sides = [False, True]
            else:
                value = self._along(item, path)
                verdict = self.test(test[0], value, test[1:], named) if test else value
                sides = [side for _, side in self._paths.sides(verdict)]
            kept += [item] if wanted in sides else []
            is_certain &= len(sides) == 1
        return kept if is_certain or not kept else Some(kept)

    def _sort(
        self,
        items: list[Any] | Some,
        reverse: bool = False,
        case_sensitive: bool = False,
        attribute: Any = None,
    ) -> Any:
        if isinstance(items, Some):
            return items

        def in_order(keys: list[Any]) -> list[Any]:
            keys = [key.lower() if isinstance(key, str) and not case_sensitive else key for key in keys]
            return [items[at] for at in sorted(range(len(items)), key=keys.__getitem__, reverse=reverse)]

        return self._paths.apply(in_order, [self._along(item, attribute) for item in items])


def _shuffle(items: list[Any]) -> Any:
    if len(items) > MOST_SHUFFLED:
        return [one_of(items) for _ in items[:MOST_LISTS]]
    return one_of([list(order) for order in permutations(items)])


def _taking(name: str) -> Taking:
    return "marked" if name in _PIECE_BY_PIECE else "whole" if name in _WHOLE_TEXT else "known"


def _changes(path: str | None) -> bool:
    name = (path or "").removeprefix("attributes.")
    return name == "state" or name.startswith("last_") or (name != (path or "") and not is_settled(name))


def _member(value: Any, key: Any, is_item: bool) -> Any:
    if isinstance(value, Thing):
        return value.member(key)
    if isinstance(value, Undefined):
        raise LookupError(key)
    is_method = isinstance(key, str) and key in METHODS and hasattr(value, key)
    if is_method and not (is_item and isinstance(value, dict) and key in value):
        return Method(value, key)
    if isinstance(value, dict | list | tuple | str):
        try:
            return value[key]
        except (LookupError, TypeError):
            pass
    return Unknown(reasons.not_followed(key)) if hasattr(type(value), str(key)) else Undefined(name=str(key))


def _call(function: Any, /, *arguments: Any, **named: Any) -> Any:
    return function(*arguments, **named)


def _call_method(name: str, owner: Any, /, *arguments: Any, **named: Any) -> Any:
    if isinstance(owner, str):
        check_method(owner, name, (*arguments, *named.values()))
    result = SANDBOX.getattr(owner, name)(*arguments, **named)
    return list(result) if name in ("items", "keys", "values") else result
