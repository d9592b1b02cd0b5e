"""The syntax of templates: `{a|b}`, `{0..100}`, `{0..100..5}`, `{18..30..0.5}` and `{06:00..22:00..30}`."""

import itertools
import math
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

from ...errors import RequestError
from ...messages import Message
from .jinja import has_jinja, without_jinja
from .wording import tidy

MOST_VARIANTS = 2000
MOST_CHARACTERS = 1_000_000  # of all the variants together
MINUTES_A_DAY = 24 * 60

_FIELD = re.compile(r"\{([^{}]*)\}")
# Braces around plain words are text, as they were before there were templates.
_MEANT_AS_FIELD = re.compile(r"[|,/।…]|\.\.|^\s*-?[\d:.]+\s*(?:[-–—]|to)\s*[\d:.]+\s*$")
_UNPAIRED = re.compile(r"\{[^}]*(?:\||\d\.\.)|(?:\||\.\.\d)[^{]*\}")
_NUMBER = re.compile(r"[-+]?\d{1,12}(?:\.\d{1,6})?")
_TIME = re.compile(r"(?P<hour>\d{1,2}):(?P<minute>\d\d)\s*(?P<half>[ap]m)?", re.IGNORECASE)
_TIME_STEP = re.compile(r"(?:(?P<hours>\d{1,2}):)?(?P<minutes>\d{1,4})")
_FORMS = "{a|b}, {0..100}, {0..100..5}, {06:00..22:00..30}"


def variants_of(text: str) -> list[str] | None:
    """Return every message that a template stands for, or None if `text` is no template."""
    if has_jinja(text):
        raise RequestError(
            Message(
                "template.jinja",
                "This is a Home Assistant (Jinja) template, and Home Assistant is not connected. "
                "Connect it, or list the values instead, such as: {example}",
                example=without_jinja(text),
            )
        )
    # Texts and fields alternate.
    pieces = _FIELD.split(text)
    is_field = [index % 2 == 1 and bool(_MEANT_AS_FIELD.search(piece)) for index, piece in enumerate(pieces)]
    if _UNPAIRED.search(" ".join(pieces[::2])) or (any(is_field) and re.search("[{}]", "".join(pieces[::2]))):
        raise RequestError(
            Message(
                "template.braces",
                "A brace has no partner, or one pair is inside another. Write one of these forms: {forms}",
                forms=_FORMS,
            )
        )
    if not any(is_field):
        return None
    fields = [
        _field(piece) if is_field[index] else (1, [f"{{{piece}}}" if index % 2 else piece])
        for index, piece in enumerate(pieces)
    ]
    count = math.prod(size for size, _ in fields)
    if count > MOST_VARIANTS:
        raise too_many(count)
    choices: list[Sequence[str]] = [list(values) for _, values in fields]
    if count * sum(max(map(len, values)) for values in choices) > MOST_CHARACTERS:
        raise RequestError(
            Message(
                "template.too-long",
                "The variants of this template have over {limit:,} characters together. "
                "Prepare the sentences that never change by themselves.",
                limit=MOST_CHARACTERS,
            )
        )
    variants = (tidy("".join(parts)) for parts in itertools.product(*choices))
    return list(dict.fromkeys(filter(None, variants)))


def too_many(count: int) -> RequestError:
    return RequestError(
        Message(
            "template.too-many",
            "This template has {count} variants, and the limit is {limit:,}. "
            "Use larger steps or smaller ranges, or split it into one template for each sentence.",
            count=f"{count:,}" if count < 10**12 else Message("template.countless", "far too many"),
            limit=MOST_VARIANTS,
        )
    )


def _field(field: str) -> tuple[int, Iterable[str]]:
    """Return how many values a field has, and the values, which are made only once that is known to be few."""
    if "|" in field:
        values = list(dict.fromkeys(value.strip() for value in field.split("|")))
        if not any(re.search(r"\d\.\.[-+]?\d", value) for value in values):
            return len(values), values
        raise RequestError(
            Message(
                "template.mixed",
                "{field} mixes a list and a range. Give each a template of its own.",
                field=f"{{{field[:60]}}}",
            )
        )
    first, last, step, *surplus = [*(part.strip() for part in field.split("..")), "", ""]
    if not any(surplus):
        if _NUMBER.fullmatch(first) and _NUMBER.fullmatch(last) and _NUMBER.fullmatch(step or "1"):
            return _numbers(first, last, step)
        start, end, gap = _TIME.fullmatch(first), _TIME.fullmatch(last), _TIME_STEP.fullmatch(step or "1")
        if start and end and gap and bool(start["half"]) == bool(end["half"]):
            return _times(start, end, int(gap["hours"] or 0) * 60 + int(gap["minutes"]))
    raise RequestError(
        Message(
            "template.field",
            "{field} is not a list or a range. Write one of these forms: {forms}",
            field=f"{{{field[:60]}}}",
            forms=_FORMS,
        )
    )


def _numbers(first: str, last: str, step: str) -> tuple[int, Iterable[str]]:
    start, end = Decimal(first), Decimal(last)
    places = max(len(number.partition(".")[2]) for number in (first, last))
    gap = _checked(abs(Decimal(step)) if step else Decimal(10) ** -places).copy_sign(end - start)
    count = int((end - start) / gap) + 1
    width = len(first) if first.isdigit() and int(first[0]) == 0 else 0
    return count, (f"{(start + gap * index).normalize():f}".zfill(width) for index in range(count))


def _times(first: re.Match[str], last: re.Match[str], step: int) -> tuple[int, Iterable[str]]:
    start = _minutes(first)
    span = _minutes(last) - start
    # An end before the start is on the next day.
    minutes = range(
        start, start + (span if span >= 0 else span + MINUTES_A_DAY) + 1, int(_checked(Decimal(step)))
    )
    values = []
    for hour, minute in (divmod(each, 60) for each in dict.fromkeys(m % MINUTES_A_DAY for m in minutes)):
        half = (" AM" if hour < 12 else " PM") if first["half"] else ""
        width = 2 if int(first["hour"][0]) == 0 and len(first["hour"]) == 2 else 1
        values.append(f"{(hour % 12 or 12) if half else hour:0{width}}:{minute:02}{half}")
    return len(values), values


def _minutes(time: re.Match[str]) -> int:
    hour, minute = int(time["hour"]), int(time["minute"])
    if minute > 59 or hour * 60 + minute > MINUTES_A_DAY or (time["half"] and not 1 <= hour <= 12):
        raise RequestError(
            Message(
                "template.time",
                "{time} is not a time of day. Write one such as 06:30 or 6:30 PM.",
                time=time[0],
            )
        )
    if time["half"]:
        hour = hour % 12 + (12 if time["half"].lower() == "pm" else 0)
    return hour * 60 + minute


def _checked(step: Decimal) -> Decimal:
    if not step:
        raise RequestError(
            Message(
                "template.step",
                "The step of a range cannot be 0. Write one of these forms: {forms}",
                forms=_FORMS,
            )
        )
    return step
