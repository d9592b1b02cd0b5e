"""Home Assistant's raw words, as templates leave them in a sentence: entity ids and states."""

from functools import cache

import regex

from ..lexicon.tables import Table, load_table, read_data
from .classify.symbols import unit_at
from .context import LATIN_AFTER, LATIN_BEFORE, Context, any_of
from .verbalise.agreement import agreeing

_NO_VALUE = {"None": "unavailable", "none": "unavailable", "null": "unavailable", "nan": "unavailable"}
_OF_A_DOOR = {"on": "open", "off": "closed"}
_BEFORE_NO_STATE = ("from", "at", "smart", "google", "day", "week", "log")
_CLAUSE_END = regex.compile(r" ?(?:[,;.!?)।۔،]|$)")


def say_states(text: str, table: Table) -> str:
    text = _entity_pattern().sub(_entity_name, text)
    parts, position = [], 0
    while found := _state_pattern().search(text, position):
        words, end = _state(Context(text, found.start(), table), found)
        parts += [text[position : found.start()], words]
        position = end
    return "".join(parts) + text[position:]


def without_raw_states(text: str) -> str:
    """Leave out the states that no writer of English would use, which say nothing of a sentence's language."""
    return _state_pattern().sub(lambda found: "" if _is_raw(found[0]) else found[0], text)


def _entity_name(found: regex.Match[str]) -> str:
    """sensor.tank_level is "tank level", and light.kitchen is "kitchen light"."""
    words = found["name"].split("_")
    is_device = found["domain"] in read_data("common")["device_domains"]
    kind = found["domain"].split("_") if is_device else []
    return " ".join(words + [word for word in kind if word not in words and f"{word}s" not in words])


def _state(context: Context, found: regex.Match[str]) -> tuple[str, int]:
    table, written, end = context.table, found[0], found.end()
    state = _NO_VALUE.get(written, written.lower())
    words = table.states[state]
    unit = unit_at(context, end) if state in ("unavailable", "unknown") else None
    is_symbol = unit and not context.text[end : unit.end].strip().isalpha()
    if unit and (is_symbol or not context.match(LATIN_AFTER, unit.end)):
        return f"{words} ", unit.end  # a value that is missing has no unit
    if _is_raw(written):
        return words, end
    if not table.letters or written in ("none", "null", "nan") or context.match(LATIN_AFTER, end):
        return written, end
    is_stated = context.next_word(end) in table.copulas
    follows_english = context.match(LATIN_BEFORE)
    is_weather = state in read_data("common")["weather_states"]
    if is_weather and not written.islower():
        is_state = context.is_near(table.temperature_words, end, before=4, after=2)  # Sunny is also a name
    elif is_weather or state in ("unavailable", "unknown"):
        is_state = is_stated or not follows_english
    elif follows_english:
        is_state = is_stated and written.islower() and not context.follows(_BEFORE_NO_STATE)
    else:
        is_state = is_stated or bool(context.match(_CLAUSE_END, end))
    if not is_state:
        return written, end
    if state in _OF_A_DOOR and context.follows(table.door_words):
        words = table.states[_OF_A_DOOR[state]]
    subject = next((word for word in context.words_before[-2:] if word in _nouns(table)), "")
    return agreeing(words, subject, "", table), end


def _is_raw(written: str) -> bool:
    return not written.isalpha() or written.lower() == "partlycloudy"


@cache
def _nouns(table: Table) -> frozenset[str]:
    return frozenset(noun for form in table.agreement for noun in form.nouns)


@cache
def _state_pattern() -> regex.Pattern[str]:
    states = load_table("en").states
    written = any_of([*states, *(state.capitalize() for state in states), "ON", "OFF", *_NO_VALUE])
    return regex.compile(rf"(?<![A-Za-z\d_.@/]){written}(?![A-Za-z\d_/'@]|\.[a-z])")


@cache
def _entity_pattern() -> regex.Pattern[str]:
    common = read_data("common")
    domain = any_of(common["device_domains"] + common["other_domains"])
    name = r"(?!(?:com|in|org|net|gov|co|io|zip|py|sh|txt|yaml|json|jpg|png|pdf)\b)[a-z\d][a-z\d_]{0,200}+"
    return regex.compile(rf"(?<![A-Za-z\d_.@/])(?P<domain>{domain})\.(?P<name>{name})(?![A-Z@]|\.[a-z])")
