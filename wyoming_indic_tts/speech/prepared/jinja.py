"""Recognising a line copied from a Home Assistant automation, and writing it as one of our templates."""

import re

_JINJA = re.compile(r"\{\{(?![^{}]*\}[^}])|\{%(?!\|)|\{#[^{}]*#\}")
_COMMENT = re.compile(r"\{#.*?#\}", re.DOTALL)
_EXPRESSION = re.compile(r"\{\{(.*?)(?:\}\}|$)", re.DOTALL)
_STATEMENT = re.compile(r"\{%[-+]?\s*(\w*).*?(?:%\}|$)", re.DOTALL)
_STRING = re.compile(r"""(['"])(.*?)\1""")
# A quoted text that the expression yields: `'a' if … else 'b'`, `iif(…, 'a', 'b')` or `['a', 'b'] | random`.
_BRANCH = re.compile(r"""(?:^[-\s(]*|\belse[\s(]+)(['"])(.*?)\1""")
_IIF = re.compile(r"""\biif\b.*(['"])(.*?)\1\s*,\s*(['"])(.*?)\3\s*\)[-\s]*$""")
_TIME = re.compile(r"%[HI]|%-[HI]|sensor\.time\b")


def has_jinja(text: str) -> bool:
    return _JINJA.search(text) is not None


def without_jinja(text: str) -> str:
    """The nearest template. Ranges are a guess, since a sensor's values are not known here."""
    text = _EXPRESSION.sub(lambda found: _field_for(found[1]), _COMMENT.sub("", text))
    pieces = _STATEMENT.split(text)
    written = pieces[0]
    has_else = False
    for keyword, following in zip(pieces[1::2], pieces[2::2], strict=True):
        ending = "}" if has_else else "|}"
        has_else = keyword == "else" or (has_else and keyword != "if")
        written += {"if": "{", "elif": "|", "else": "|", "endif": ending}.get(keyword, "") + following
    return " ".join(written.split())


def _field_for(expression: str) -> str:
    if _TIME.search(expression):
        return "{00:00..23:59}"
    if chosen := _IIF.search(expression):
        values = [chosen[2], chosen[4]]
    elif "random" in expression:
        values = [value for _, value in _STRING.findall(expression)]
    else:
        values = [value for _, value in _BRANCH.findall(expression)]
    if len(values) > 1:
        return "{" + "|".join(values) + "}"
    return values[0] if values else "{0..100}"
