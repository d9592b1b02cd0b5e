"""Jinja's sandbox, with the filters that Home Assistant adds or changes. Each takes and gives known values.

Whatever could make a huge value from a small template is left out, or is checked before it runs.
"""

import json
import math
import operator
import statistics
from collections.abc import Callable, Iterable
from typing import Any
from urllib.parse import quote

import regex
from jinja2 import Undefined
from jinja2.sandbox import ImmutableSandboxedEnvironment

from .marks import MARK
from .values import LARGEST_VALUE, TooMuch

LONGEST_RANGE = 10_000
REGEX_SECONDS = 0.1

_NO_DEFAULT: Any = object()
_WIDE_FIELD = regex.compile(r"%(?:\([^)]*\))?[-+ #0-9.]*(?:\d{3}|\*)|\{[^{}]*:[^{}]*(?:\d{3}|\{)")
_JINJA_FILTERS = (
    "abs capitalize count dictsort e escape first items last length list lower max min reverse safe sort string "
    "striptags sum title trim truncate unique upper wordcount"
)
_METHODS = (
    "capitalize casefold count endswith find format get index isalnum isalpha isdecimal isdigit islower isnumeric "
    "is_integer isupper items join keys lower lstrip partition removeprefix removesuffix replace rfind rpartition "
    "rsplit rstrip split splitlines startswith strip title upper values zfill"
)
METHODS = frozenset(_METHODS.split())

SANDBOX = ImmutableSandboxedEnvironment(extensions=["jinja2.ext.loopcontrols", "jinja2.ext.do"])


def _limit(size: float) -> None:
    if size > LARGEST_VALUE:
        raise TooMuch


def check_method(text: str, name: str, arguments: tuple[Any, ...]) -> None:
    """Refuse a call on a string whose result could be huge."""
    if name == "format":
        _limit(
            math.inf
            if _WIDE_FIELD.search(text)
            else len(str(arguments)) * (text.count("{") + text.count("%"))
        )
    elif name == "replace":
        _limit(text.count(arguments[0]) * len(arguments[1]))
    elif name == "join":
        _limit(len(text) * len(arguments[0]))
    elif name == "zfill":
        _limit(arguments[0])


def _multiply(left: Any, right: Any) -> Any:
    for repeated, times in ((left, right), (right, left)):
        if isinstance(repeated, str | list | tuple) and isinstance(times, int):
            _limit(len(repeated) * times)
    return left * right


def _power(base: Any, exponent: Any) -> Any:
    _limit(abs(exponent) * 1000)
    return base**exponent


def _modulo(left: Any, right: Any) -> Any:
    if isinstance(left, str):
        check_method(left, "format", (right,))
    return left % right


def _replace(value: Any, old: Any, new: Any, count: int = -1) -> str:
    check_method(str(value), "replace", (str(old), str(new)))
    return str(value).replace(str(old), str(new), count)


def _range(*arguments: int) -> list[int]:
    numbers = range(*arguments)
    if numbers[LONGEST_RANGE:]:
        raise TooMuch
    return list(numbers)


def _or_default(convert: Callable[[], Any], default: Any) -> Any:
    try:
        return convert()
    except (ValueError, TypeError, OverflowError):
        if default is _NO_DEFAULT:
            raise
        return default


def _float(value: Any, default: Any = _NO_DEFAULT) -> Any:
    return _or_default(lambda: float(value), default)


def _int(value: Any, default: Any = _NO_DEFAULT, base: int = 10) -> Any:
    return _or_default(lambda: int(float(value)) if base == 10 else int(value, base), default)


def _round(value: Any, precision: int = 0, method: str = "common", default: Any = _NO_DEFAULT) -> Any:
    def rounded() -> float:
        number, scale = float(value), 10.0**precision
        if method in ("ceil", "floor"):
            number = getattr(math, method)(number * scale) / scale
        else:
            number = round(number * 2) / 2 if method == "half" else round(number, precision)
        return number if precision else int(number)

    return _or_default(rounded, default)


def _bool(value: Any, default: Any = _NO_DEFAULT) -> Any:
    def convert() -> bool:
        if isinstance(value, int | float):
            return bool(value)
        words = ("0", "false", "no", "off", "disable", "1", "true", "yes", "on", "enable")
        return words.index(str(value).strip().lower()) >= len(words) // 2

    return _or_default(convert, default)


def _is_number(value: Any) -> bool:
    return not isinstance(value, Undefined) and math.isfinite(_float(value, math.nan))


def _default(value: Any, default_value: Any = "", boolean: bool = False) -> Any:
    return default_value if isinstance(value, Undefined) or (boolean and not value) else value


def _iif(value: Any, if_true: Any = True, if_false: Any = False, if_none: Any = _NO_DEFAULT) -> Any:
    if value is None and if_none is not _NO_DEFAULT:
        return if_none
    return if_true if value else if_false


def _of_several(function: Callable[[Iterable[Any]], Any]) -> Callable[..., Any]:
    """Let it take a list, or the items themselves."""
    return lambda *values: function(values[0] if len(values) == 1 else values)


def _of_floats(function: Callable[..., float]) -> Callable[..., float]:
    return lambda *values: function(*map(float, values))


def _clamp(value: float, low: float, high: float) -> float:
    return max(low, min(high, value))


def _ordinal(value: Any) -> str:
    number = int(value)
    ending = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{value}{ending}"


def _searching(method: str, finish: Callable[[Any], Any]) -> Callable[..., Any]:
    def search(value: Any, find: str = "", ignorecase: bool = False) -> Any:
        return finish(_run_regex(find, ignorecase, method, str(value)))

    return search


def _regex_replace(value: Any = "", find: str = "", replace: str = "", ignorecase: bool = False) -> Any:
    _limit(len(_run_regex(find, ignorecase, "findall", str(value))) * len(replace))
    _limit(replace.count("\\") * len(str(value)))
    return _run_regex(find, ignorecase, "sub", replace, str(value))


def _run_regex(find: str, ignorecase: bool, method: str, *arguments: str) -> Any:
    # The library unrolls counted repeats as it compiles, where its time limit does not apply.
    _limit(math.prod(int(count) + 1 for count in regex.findall(r"\{(\d+)", find)) * len(find))
    try:
        return getattr(regex.compile(find, regex.I * ignorecase), method)(*arguments, timeout=REGEX_SECONDS)
    except TimeoutError:
        raise TooMuch from None


def _urlencode(value: Any) -> str:
    """Marks stay as they are, so that the message in an address still has its choices."""

    def encoded(text: Any, safe: str) -> str:
        return "".join(each if at % 2 else quote(each, safe) for at, each in enumerate(MARK.split(str(text))))

    if isinstance(value, dict):
        return "&".join(f"{encoded(key, '')}={encoded(each, '')}" for key, each in value.items())
    return encoded(value, "/")


def _to_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _of_jinja(call: Callable[..., Any], name: str) -> Callable[..., Any]:
    return lambda value, *arguments, **named: call(name, value, arguments, named)


OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    **SANDBOX.binop_table,
    "*": _multiply,
    "**": _power,
    "%": _modulo,
    "eq": operator.eq,
    "ne": operator.ne,
    "lt": operator.lt,
    "gt": operator.gt,
    "lteq": operator.le,
    "gteq": operator.ge,
    "in": lambda item, whole: item in whole,
    "notin": lambda item, whole: item not in whole,
}
_EITHER_WAY: dict[str, Callable[..., Any]] = {
    "float": _float,
    "int": _int,
    "bool": _bool,
    "is_number": _is_number,
    "iif": _iif,
    "average": _of_several(statistics.fmean),
    "median": _of_several(statistics.median),
    "sqrt": _of_floats(math.sqrt),
    "log": _of_floats(math.log),
    "clamp": _of_floats(_clamp),
}
GLOBALS: dict[str, Any] = {
    **_EITHER_WAY,
    "range": _range,
    "dict": dict,
    "zip": zip,
    "pi": math.pi,
    "e": math.e,
    "min": _of_several(min),
    "max": _of_several(max),
}
FILTERS: dict[str, Callable[..., Any]] = {
    **{name: _of_jinja(SANDBOX.call_filter, name) for name in _JINJA_FILTERS.split()},
    **_EITHER_WAY,
    "round": _round,
    "default": _default,
    "d": _default,
    "replace": _replace,
    "ordinal": _ordinal,
    "urlencode": _urlencode,
    "regex_replace": _regex_replace,
    "from_json": json.loads,
    "tojson": _to_json,
    "to_json": _to_json,
    "format": lambda layout, *values, **named: _modulo(str(layout), named or values),
    "multiply": lambda value, amount, default=_NO_DEFAULT: _or_default(
        lambda: float(value) * amount, default
    ),
    "add": lambda value, amount, default=_NO_DEFAULT: _or_default(lambda: float(value) + amount, default),
    "contains": operator.contains,
    "bitwise_and": operator.and_,
    "regex_match": _searching("match", bool),
    "regex_search": _searching("search", bool),
    "regex_findall": _searching("findall", list),
}
TESTS: dict[str, Callable[..., Any]] = {
    **{name: _of_jinja(SANDBOX.call_test, name) for name in SANDBOX.tests},
    "match": FILTERS["regex_match"],
    "search": FILTERS["regex_search"],
    "contains": operator.contains,
    "is_number": _is_number,
    "list": lambda value: isinstance(value, list),
    "odd": lambda value: _modulo(value, 2) == 1,
    "even": lambda value: _modulo(value, 2) == 0,
    "divisibleby": lambda value, number: _modulo(value, number) == 0,
}
