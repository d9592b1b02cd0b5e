"""Follow every path through the tree that Jinja's parser gives for a template."""

import operator
from collections import ChainMap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from jinja2 import Undefined, nodes

from .. import reasons
from .functions import GLOBALS, OPERATORS, SANDBOX
from .marks import is_marked, unmarked
from .operations import Named, Operations, unknown_function
from .paths import Paths
from .values import (
    MOST_LISTS,
    RARE,
    Choice,
    Option,
    Some,
    TooMuch,
    Unknown,
    Variable,
    checked,
    choice,
    one_of,
)
from .world import Thing, World

MOST_STEPS = 120_000
LONGEST_TEMPLATE = 100_000
DEEPEST_MACROS = 12

# How many minutes, hours and days a duration is likely to have, by the seconds in each.
_USUAL_COUNTS = {60: 60, 3600: 24, 86400: 14}

Scope = ChainMap[str, Any]
_UNSET: Any = Undefined()


def is_template(text: str) -> bool:
    return "{{" in text or "{%" in text or "{#" in text


@lru_cache(maxsize=1024)
def parse(source: str) -> nodes.Template:
    if len(source) > LONGEST_TEMPLATE:
        raise TooMuch
    return SANDBOX.parse(unmarked(source))


def evaluate(
    source: str, look_up: Callable[[str], Any], paths: Paths, world: World, has_unknown_caller: bool = False
) -> Any:
    """Return all that a template can give.

    `look_up` raises `KeyError` for a name that is no variable. An unknown caller may yet give it.
    """
    missing = Unknown(reasons.FROM_CALLER) if has_unknown_caller else _UNSET
    outer_values, world.values = world.values, {}
    try:
        with paths.at_most(MOST_STEPS):
            return _Interpreter(look_up, missing, paths, world).run(parse(source.strip()))
    except (TooMuch, RecursionError):
        return Unknown(reasons.TOO_MUCH)
    except Exception:
        # A template is a program of the household's, and can be wrong in any way.
        return Unknown(reasons.FAILS)
    finally:
        world.values = outer_values


def _durations(seconds: Unknown, unit: float) -> Any:
    """A time between two moments has no entity to give its range, but the unit that it is said in suggests one."""
    if seconds.reason != reasons.TIME:
        return seconds
    counts = range(_USUAL_COUNTS[int(unit)] + 1)
    return one_of([*(count * int(unit) for count in counts), RARE], Variable(is_number=True))


@dataclass(frozen=True, eq=False)
class _Macro:
    node: nodes.Macro
    scope: Scope


class _Namespace(Thing):
    def __init__(self, fields: dict[Any, Any]) -> None:
        self._fields = fields

    def member(self, name: str) -> Any:
        return self._fields.get((self, name), _UNSET)


class _Interpreter:
    def __init__(self, look_up: Callable[[str], Any], missing: Any, paths: Paths, world: World) -> None:
        self._look_up = look_up
        self._missing = missing
        self._paths = paths
        self._world = world
        self._operations = Operations(paths, world)
        self._scope: Scope = ChainMap()
        self._fields: dict[Any, Any] = {}  # of every namespace, in one place so that a branch can be undone
        self._depth = 0
        self._jump: type[nodes.Node] | None = None  # a `break` or `continue` that is under way

    def run(self, template: nodes.Template) -> Any:
        match template.body:
            case [nodes.Output(nodes=[only])]:
                value = self._value(only)
                return (
                    value
                    if isinstance(value, list | dict | Some)
                    else self._paths.typed(self._paths.text(value))
                )
        return self._paths.typed(self._block(template.body))

    def _block(self, body: Sequence[nodes.Node]) -> str:
        output = ""
        for at, node in enumerate(body):
            if isinstance(node, nodes.If) and (node.find(nodes.Break) or node.find(nodes.Continue)):
                return output + self._if([node, *node.elif_], node.else_, body[at + 1 :])
            output = checked(output + self._statement(node))
            if self._jump:
                break
        return output

    def _statement(self, node: nodes.Node) -> str:
        self._paths.spend()
        match node:
            case nodes.Output():
                return "".join(self._paths.text(self._value(each)) for each in node.nodes)
            case nodes.If():
                return self._if([node, *node.elif_], node.else_, ())
            case nodes.For():
                return self._for(node)
            case nodes.Assign():
                self._assign(node.target, self._value(node.node))
            case nodes.AssignBlock():
                text = self._inside({}, node.body)
                self._assign(node.target, self._filter(node.filter, text) if node.filter else text)
            case nodes.FilterBlock():
                return self._paths.text(self._filter(node.filter, self._inside({}, node.body)))
            case nodes.With():
                names = [target.name for target in node.targets if isinstance(target, nodes.Name)]
                return self._inside(dict(zip(names, map(self._value, node.values), strict=True)), node.body)
            case nodes.Macro():
                self._scope[node.name] = _Macro(node, self._scope)
            case nodes.Import():
                self._scope[node.target] = Unknown(reasons.FROM_FILE)
            case nodes.FromImport():
                for name in node.names:
                    self._scope[name if isinstance(name, str) else name[1]] = Unknown(reasons.FROM_FILE)
            case nodes.Break() | nodes.Continue():
                self._jump = type(node)
            case nodes.ExprStmt():
                self._value(node.node)
            case _:
                is_file = isinstance(node, nodes.Include | nodes.Extends)
                return self._paths.text(
                    Unknown(reasons.FROM_FILE if is_file else reasons.not_followed("call"))
                )
        return ""

    def _inside(self, names: Named, body: Sequence[nodes.Node], scope: Scope | None = None) -> str:
        return self._scoped(names, lambda: self._block(body), scope)

    def _scoped(self, names: Named, run: Callable[[], str], scope: Scope | None = None) -> str:
        outer, self._scope = self._scope, (self._scope if scope is None else scope).new_child(names)
        try:
            return run()
        finally:
            self._scope = outer

    def _if(self, tests: list[nodes.If], otherwise: Sequence[nodes.Node], rest: Sequence[nodes.Node]) -> str:
        if not tests:
            return self._block([*otherwise, *rest])
        return self._branch(
            self._paths.sides(self._value(tests[0].test)),
            lambda holds: (
                self._block([*tests[0].body, *rest]) if holds else self._if(tests[1:], otherwise, rest)
            ),
        )

    def _branch(self, ways: Sequence[Option], follow: Callable[[Any], str]) -> str:
        """Follow each way from the same start, and merge what they print and set."""
        if len(ways) == 1:
            return follow(ways[0][1])
        stores: tuple[Any, Any] = (self._scope.maps[0], self._fields)
        before = [dict(store) for store in stores]
        self._paths.spend(sum(map(len, before)) // 4)

        def from_start(way: Any) -> tuple[str, list[dict[Any, Any]], object]:
            text = follow(way)
            result = text, [dict(store) for store in stores], self._jump
            self._jump = None
            for store, saved in zip(stores, before, strict=True):
                store.clear()
                store.update(saved)
            return result

        results = self._paths.fork(ways, from_start)
        for at, store in enumerate(stores):
            for key in {key: None for _, (_, after, _) in results for key in after[at]}:
                is_everywhere = all(key in after[at] for _, (_, after, _) in results)
                outer = _UNSET if at or is_everywhere else self._name(key)
                store[key] = self._paths.merged(
                    [(guard, after[at].get(key, outer)) for guard, (_, after, _) in results],
                    may_grow=store is self._fields,
                )
        if results and all(jump is nodes.Break for _, (_, _, jump) in results):
            self._jump = nodes.Break
        texts = [(guard, text) for guard, (text, _, _) in results]
        return (
            self._paths.marks.choice(texts)
            if len({text for _, text in texts}) > 1
            else "".join(t for _, t in texts[:1])
        )

    def _for(self, node: nodes.For) -> str:
        """A loop that is too much to follow leaves enough steps for the sentences after it."""
        scope, fields = self._scope, dict(self._fields)
        try:
            with self._paths.at_most(self._paths.steps_left * 2 // 3):
                items = self._value(node.iter)
                ways = [({}, items)] if isinstance(items, Some) else self._paths.options(items)
                return self._branch(ways[:MOST_LISTS], partial(self._loop, node))
        except TooMuch:
            self._scope, refused = scope, Unknown(reasons.TOO_MUCH)
            self._fields.update(
                {key: refused for key, now in self._fields.items() if fields.get(key) is not now}
            )
            return self._paths.text(refused)

    def _loop(self, node: nodes.For, given: Any) -> str:
        if not isinstance(given, Iterable):
            given = Unknown(reasons.FAILS)
        is_certain = not isinstance(given, Unknown | Some)
        items = (
            [given] if isinstance(given, Unknown) else given.items if isinstance(given, Some) else list(given)
        )
        turns = [(item, ways) for item in items if (ways := self._ways_into(node, item, is_certain))[-1][1]]
        is_certain = all(len(ways) == 1 for _, ways in turns)
        output = ""
        for at, (item, ways) in enumerate(turns):
            place = {"index": at + 1, "index0": at, "first": not at, "last": at == len(turns) - 1}
            place |= {"length": len(turns), "revindex": len(turns) - at, "revindex0": len(turns) - at - 1}
            turn = partial(self._turn, node, item, place if is_certain else Unknown(reasons.TOO_MANY))
            output = checked(output + self._branch(ways, turn))
            jump, self._jump = self._jump, None
            if jump is nodes.Break:
                break
        if node.else_ and not any(len(ways) == 1 for _, ways in turns):
            otherwise = self._inside({}, node.else_)
            return self._paths.marks.choice([({}, otherwise), ({}, output)]) if turns else otherwise
        return output

    def _ways_into(self, node: nodes.For, item: Any, is_certain: bool) -> list[Option]:
        self._paths.spend()
        verdict = True
        # A line with marks has to stay, or the choice that it belongs to would fall apart.
        if node.test and not is_marked(item):
            outer, self._scope = self._scope, self._scope.new_child()
            self._assign(node.target, item)
            verdict = self._value(node.test)
            self._scope = outer
        sides = self._paths.sides(verdict)
        return sides if is_certain or not sides[-1][1] else self._paths.sides(RARE)

    def _turn(self, node: nodes.For, item: Any, place: Any, is_taken: bool) -> str:
        def run() -> str:
            self._assign(node.target, item)
            return self._block(node.body)

        return self._scoped({"loop": place}, run) if is_taken else ""

    def _assign(self, target: nodes.Node, value: Any) -> None:
        match target:
            case nodes.Name():
                self._scope[target.name] = value
            case nodes.NSRef():
                self._fields[self._name(target.name), target.attr] = value
            case nodes.Tuple():
                for at, each in enumerate(target.items):
                    self._assign(each, self._operations.member(value, at, is_item=True))

    def _name(self, name: str) -> Any:
        if name in self._scope:
            return self._scope[name]
        try:
            return self._look_up(name)
        except KeyError:
            return self._world.functions.get(name, GLOBALS.get(name, self._missing))

    def _value(self, node: nodes.Node | None) -> Any:
        if node is None:
            return None
        try:
            return self._computed(node)
        except (TooMuch, RecursionError):
            raise
        except Exception:
            # The path that fails may never be taken, so the others are still followed.
            return Unknown(reasons.FAILS)

    def _computed(self, node: nodes.Node) -> Any:
        paths = self._paths
        paths.spend()
        match node:
            case nodes.TemplateData():
                return node.data
            case nodes.Const():
                return node.value
            case nodes.Name():
                return self._name(node.name)
            case nodes.Filter():
                return self._filter(node, None)
            case nodes.Call():
                return self._call(node)
            case nodes.Getattr():
                return self._operations.member(self._value(node.node), node.attr)
            case nodes.Getitem(arg=nodes.Slice() as cut):
                bounds = map(self._value, (cut.start, cut.stop, cut.step))
                return paths.apply(lambda whole, *ends: whole[slice(*ends)], self._value(node.node), *bounds)
            case nodes.Getitem():
                return self._operations.member(self._value(node.node), self._value(node.arg), is_item=True)
            case nodes.List() | nodes.Tuple():
                items = checked([self._value(each) for each in node.items])
                return items if isinstance(node, nodes.List) else tuple(items)
            case nodes.Dict():
                values = [self._value(each.value) for each in node.items]
                keys = (self._value(each.key) for each in node.items)
                return paths.apply(lambda *known: dict(zip(known, values, strict=True)), *keys)
            case nodes.Concat():
                return checked("".join(paths.text(self._value(each)) for each in node.nodes))
            case nodes.Test():
                return self._operations.test(node.name, self._value(node.node), *self._arguments(node))
            case nodes.CondExpr():
                return self._either(self._value(node.test), node.expr1, node.expr2)
            case nodes.And() | nodes.Or():
                left = self._value(node.left)
                goes_on = isinstance(node, nodes.And)
                sides = paths.sides(left)
                return choice(
                    paths.fork(
                        sides,
                        lambda side: self._value(node.right) if side is goes_on else self._as(left, side),
                    )
                )
            case nodes.Not():
                return choice((guard, not side) for guard, side in paths.sides(self._value(node.node)))
            case nodes.Neg() | nodes.Pos():
                return paths.apply(SANDBOX.unop_table[node.operator], self._value(node.node))
            case nodes.BinExpr():
                return self._arithmetic(node.operator, self._value(node.left), self._value(node.right))
            case nodes.Compare():
                return self._compare(node)
        return None

    def _as(self, value: Any, side: bool) -> Any:
        """Return the options of a value that are true, or else those that are false."""
        return choice(
            (guard, each if side or not isinstance(each, Unknown) else False)
            for guard, each in self._paths.options(value, "whole")
            if isinstance(each, Unknown) or bool(each) is side
        )

    def _either(self, test: Any, if_true: nodes.Node, if_false: nodes.Node | None) -> Any:
        def follow(holds: bool) -> Any:
            return self._value(if_true) if holds else self._value(if_false) if if_false else _UNSET

        return self._paths.merged(self._paths.fork(self._paths.sides(test), follow))

    def _arithmetic(self, sign: str, left: Any, right: Any) -> Any:
        if sign == "+" and (isinstance(left, str) or isinstance(right, str)):
            return checked(self._paths.text(left) + self._paths.text(right))
        if sign in ("/", "//") and isinstance(right, int | float) and right in _USUAL_COUNTS:
            left = choice(
                (guard, _durations(each, right) if isinstance(each, Unknown) else each)
                for guard, each in self._paths.options(left)
            )
        is_layout = sign == "%" and isinstance(left, str)
        return self._paths.apply(OPERATORS[sign], left, right, taking="marked" if is_layout else "known")

    def _compare(self, node: nodes.Compare) -> Any:
        left, verdict = self._value(node.expr), True
        for at, operand in enumerate(node.ops):
            right = self._value(operand.expr)
            asks_for_any = isinstance(right, str) and not right
            holds = self._paths.apply(
                OPERATORS[operand.op], left, right, taking="whole" if asks_for_any else "known"
            )
            left, verdict = right, self._paths.apply(operator.and_, verdict, holds) if at else holds
        return verdict

    def _arguments(self, node: nodes.Call | nodes.Filter | nodes.Test) -> tuple[list[Any], Named]:
        arguments = [*map(self._value, node.args), *(self._value(node.dyn_args) or ())]
        named = {each.key: self._value(each.value) for each in node.kwargs if isinstance(each, nodes.Keyword)}
        return arguments, named | (self._value(node.dyn_kwargs) or {})

    def _filter(self, node: nodes.Filter, block: str | None) -> Any:
        """In a filter block, the innermost filter has no operand, and takes the block's text."""
        if isinstance(node.node, nodes.Filter):
            value = self._filter(node.node, block)
        else:
            value = self._value(node.node) if node.node else block
        return self._operations.filter(node.name, value, *self._arguments(node))

    def _call(self, node: nodes.Call) -> Any:
        arguments, named = self._arguments(node)
        function = self._value(node.node)
        if isinstance(node.node, nodes.Name) and node.node.name not in self._scope:
            if node.node.name == "namespace":
                namespace = _Namespace(self._fields)
                self._fields.update(
                    {(namespace, key): value for key, value in dict(*arguments, **named).items()}
                )
                return namespace
            if node.node.name == "iif":
                return self._operations.filter("iif", arguments[0], arguments[1:], named)
            if isinstance(function, Undefined | Unknown):
                return unknown_function(node.node.name)

        def call(each: Any) -> Any:
            if isinstance(each, Unknown) and each.reason == reasons.FROM_FILE:
                # A macro that is handed sentences most likely says them, among words of its own.
                given = [self._paths.text(text) for text in (*arguments, *named.values())]
                own = self._paths.text(each)
                return "\n".join([own, *(text for text in given if " " in text), own])
            if isinstance(each, _Macro):
                return self._macro(each, arguments, named)
            return each if isinstance(each, Unknown) else self._operations.call(each, arguments, named)

        if not isinstance(function, Choice):
            return call(function)
        return choice(self._paths.fork(self._paths.options(function), call))

    def _macro(self, macro: _Macro, arguments: list[Any], named: Named) -> str:
        if self._depth >= DEEPEST_MACROS:
            raise TooMuch
        names = [each.name for each in macro.node.args]
        given = dict.fromkeys(names, _UNSET) | dict(zip(names, arguments, strict=False)) | named
        defaults = dict(zip(reversed(names), reversed(macro.node.defaults), strict=False))

        def run() -> str:
            for name in names:
                if given[name] is _UNSET and name in defaults:
                    given[name] = self._value(defaults[name])
            return self._block(macro.node.body)

        self._depth += 1
        try:
            return self._scoped(given, run, macro.scope)
        finally:
            self._depth -= 1
