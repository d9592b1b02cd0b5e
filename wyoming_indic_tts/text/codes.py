"""Rules for digits that are not amounts: addresses, phone numbers, OTPs and the like."""

import regex

from . import numbers
from .spot import Reading, Spot, month_names
from .units import is_measure

_DOTTED = regex.compile(r"\d{1,4}(?:\.\d{1,4}){2,7}(?!\d)(?::(?P<port>\d{2,5})(?!\d))?")
_ADDRESS = regex.compile(r"\d{1,3}(?:\.\d{1,3}){3}")
_END = r"(?![.,:/]?\d)"
_PHONE = regex.compile(
    r"(?:"
    r"\+\d{1,3}[ -]?(?:\(\d{1,5}\)[ -]?)?\d{2,12}(?:[ -]\d{2,10}){0,4}"  # with a country code
    r"|0 ?\(\d{2,5}\) ?\d{6,8}|0\d{2,4}\)?[ .-]{1,2}\d{3,8}(?:[ -]\d{3,4})?|0\d{5,8}-\d{3,5}"  # with an area code
    r"|[6-9]\d{9}|91[6-9]\d{9}|18[06]0[ -]?\d{2,3}[ -]?\d{3,4}"
    r"|\d{3}(?:\) ?|-)\d{3}[ -]\d{4}|\d{4}-\d{3}-\d{3,4}|\d{4}(?:-\d{4}){2,3}|\d{4}(?: \d{4}){3}"
    # Groups with spaces between may be a list of values, so they must make a mobile number and no more.
    r"|(?<!\d )[6-9](?:\d{4}[ -]\d{5}|\d\d \d{3} \d{4}|\d{3} \d{3} \d{3})(?! \d{3})"
    r")" + _END
)
_SHORTEST_PHONE = 8
_GROUPS = regex.compile(r"\d{2,20}+(?:[ -]\d{2,10}+){0,4}" + _END)
_RUN = regex.compile(r"\d++" + _END)
_SERIAL_START = regex.compile(r"(?r)(?:[A-Z]\d{0,3}[A-Z]|\d[ -]?[A-Z]{1,3}[ -]|[A-Za-z]|[Xx]{2} )\Z")


def dotted(spot: Spot) -> Reading | None:
    """An IP address, digit by digit, or a version such as 2026.12.1, number by number."""
    found = spot.match(_DOTTED)
    if not found:
        return None
    table = spot.table
    parts = found[0].partition(":")[0]
    say = numbers.digit_by_digit if _ADDRESS.fullmatch(parts) else numbers.whole_number
    words = f" {table.symbols['dot']} ".join(say(part, table) for part in parts.split("."))
    if found["port"]:
        words += f", {numbers.digit_by_digit(found['port'], table)}"
    return Reading(words, found.end())


def phone_number(spot: Spot) -> Reading | None:
    """A number whose shape alone shows that it is a phone, card or identity number."""
    found = spot.match(_PHONE)
    if not found or sum(map(str.isdecimal, found[0])) < _SHORTEST_PHONE or _is_amount(spot, found):
        return None
    plus = f"{spot.table.symbols['plus']} " if found[0].startswith("+") else ""
    return Reading(plus + numbers.digit_by_digit(found[0], spot.table), found.end())


def code(spot: Spot) -> Reading | None:
    """A number that the words around it show to be a code."""
    found = spot.match(_GROUPS)
    if found and len(found[0]) >= 4 and found[0].isdecimal() and spot.previous_word in spot.table.code_words:
        return Reading(numbers.digit_by_digit(found[0], spot.table), found.end())  # even before A or V
    if found and is_measure(spot, found.end()):
        found = spot.match(_RUN)
        if found and spot.text.startswith("-", found.end()):
            return None
    if not found or is_measure(spot, found.end()):
        return None
    table, end = spot.table, found.end()
    if len(found[0]) == 4 and spot.previous_word in month_names(table):
        return None  # a year
    length = sum(map(str.isdecimal, found[0]))
    has_weak_cue = (
        (length >= 4 and spot.is_near(table.code_words, end, before=7, after=5))
        or (length >= 4 and spot.previous_word in table.phone_words)
        or (length >= 7 and spot.is_near(table.phone_words, end, before=5, after=4))
        or (length >= 12 and found[0].isdecimal())
    )
    if (
        (length >= 3 and spot.is_near(table.code_words, end, before=2, after=1))
        or (has_weak_cue and not _is_amount(spot, found))
        or (length >= 3 and _is_dialled(spot, end))
        or (_SERIAL_START.search(spot.before) and (length >= 3 or spot.is_near(table.code_words, end, 3, 0)))
    ):
        return Reading(numbers.digit_by_digit(found[0], table), end)
    return None


def _is_dialled(spot: Spot, end: int) -> bool:
    """An emergency number beside a word for calling."""
    emergency = spot.text[spot.start : end] in ("101", "102", "108", "112", "911", "1091", "1098", "1930")
    is_room = spot.previous_word in spot.table.labels
    return emergency and not is_room and spot.is_near(spot.table.phone_words, end, before=2, after=3)


def _is_amount(spot: Spot, found: regex.Match[str]) -> bool:
    """A round number, a range of round numbers, or one with a unit."""
    groups = regex.findall(r"\d+", found[0])
    is_round = all(group.endswith("00") and len(group.rstrip("0")) <= 3 for group in groups)
    return is_round or is_measure(spot, found.end())
