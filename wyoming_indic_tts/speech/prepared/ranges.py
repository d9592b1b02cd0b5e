"""Offering the numbers of a message as ranges, so that it can be prepared for its other values too."""

import math
import re
from decimal import Decimal

from .templates import MINUTES_A_DAY, MOST_VARIANTS

_VALUE = re.compile(
    r"<[^<>]*>|\{[^{}]*\}"  # the numbers in a tag or a field stay
    r"|(?<![\w:./])(?<!\d[,-])(?:(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)(?P<half> ?[ap]m\b)?"
    r"|(?P<number>(?:(?<!\S)-)?(?![0०]\d)\d{1,5}(?:\.\d{1,2})?))(?!\d|[:.,/-]\d)",
    re.IGNORECASE,
)
_PERCENT = re.compile(r" ?(?:%|per ?cent|प्रतिशत|फ़?ीसदी)", re.IGNORECASE)
_UNIT = re.compile(r" ?(?:[%°]|per ?cent|degrees?\b|प्रतिशत|फ़?ीसदी|डिग्री|minutes?\b|मिनट|बजे)", re.IGNORECASE)
_MOST_RANGES = 4
_TIME_STEPS = (1, 5, 15, 30, 60)

# A range as it is written, and how many values it has.
_Offer = tuple[str, int]


def offer_ranges(message: str) -> str:
    """Return a template of which `message` is one variant. Ranges narrow, or are left out, to keep within the limit."""
    values = [found for found in _VALUE.finditer(message) if found["hour"] or found["number"]]
    values = ([found for found in values if not _may_be_a_name(found, values)] or values)[:_MOST_RANGES]
    offers = [
        [*(_for_time(found) if found["hour"] else _for_number(found)), (found[0], 1)] for found in values
    ]
    while math.prod(each[0][1] for each in offers) > MOST_VARIANTS:
        # A level passes through all its values, so it is narrowed last.
        others = [
            each for found, each in zip(values, offers, strict=True) if each[1:] and not _is_level(found)
        ]
        max(reversed(others or offers), key=lambda each: each[0][1]).pop(0)
    for found, each in reversed(list(zip(values, offers, strict=True))):
        message = message[: found.start()] + each[0][0] + message[found.end() :]
    return message


def _is_level(found: re.Match[str]) -> bool:
    return _PERCENT.match(found.string, found.end()) is not None


def _may_be_a_name(found: re.Match[str], values: list[re.Match[str]]) -> bool:
    """Return whether a number, as in "tank 1" or "flat 204", more likely says which thing has another value."""
    if not found[0].isdigit() or not found.start() or _UNIT.match(found.string, found.end()):
        return False
    later = [each for each in values if each.start() > found.start()]
    return len(found[0]) == 1 or any(_UNIT.match(each.string, each.end()) for each in later[:1])


def _for_time(found: re.Match[str]) -> list[_Offer]:
    offers = []
    for step in (step for step in _TIME_STEPS if int(found["minute"]) % step == 0):
        ends = f"12:00 AM..11:{60 - step:02} PM" if found["half"] else f"00:00..23:{60 - step:02}"
        offers.append((f"{{{ends}..{step}}}", MINUTES_A_DAY // step))
    # Somebody who announces 7:30 more likely announces round times than every minute.
    return offers[1:] or offers


def _for_number(found: re.Match[str]) -> list[_Offer]:
    """Return the offers, the widest first."""
    value = Decimal(found["number"]).normalize()
    step = Decimal(10) ** -len(f"{value:f}".partition(".")[2])
    if step == Decimal("0.1") and value % Decimal("0.5") == 0:
        step = Decimal("0.5")
    # A number from 0 to 100 is most likely a level, which stays within those.
    floor, ceiling = (0, 100) if 0 <= value <= 100 else (0 if value > 0 else -math.inf, math.inf)
    widest = 100 if step == 1 and ceiling == 100 else 20 if step == Decimal("0.5") else 50
    ends = [
        (max(value - reach * step, Decimal(floor)), min(value + reach * step, Decimal(ceiling)))
        for reach in (widest, 20, 10, 5, 2)
    ]
    ending = "" if step == 1 else f"..{step}"
    offers = [
        (f"{{{low.normalize():f}..{high.normalize():f}{ending}}}", int((high - low) / step) + 1)
        for low, high in ends
    ]
    return [offers[0], *(offer for offer in offers[1:] if offer[1] < offers[0][1])]
