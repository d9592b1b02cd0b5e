"""Write out everything in a sentence that is not yet a word."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

import regex

from . import clock, codes, dates, numbers, quantities
from .abbreviations import expand_abbreviations, say_acronyms
from .joining import fill, join
from .languages import has_latin
from .markup import AS_CARDINAL, AS_ORDINAL
from .spot import LATIN_END, LETTER, Reading, Spot, month_names
from .tables import Table, load_table, table_for
from .units import currency_pattern, unit_at, unit_name, with_divisor

# The first rule that recognises a spot reads it; `quantities.quantity` takes what is left.
_RULES: tuple[Callable[[Spot], Reading | None], ...] = (
    quantities.money,
    clock.iso_duration,
    dates.date_in_figures,
    codes.dotted,
    codes.phone_number,
    clock.time_in_figures,
    clock.bare_hour,
    dates.day_of_month,
    codes.code,
    dates.year,
    quantities.height,
)
_MARKED = regex.compile(rf"(\d{{1,12}})([{AS_ORDINAL}{AS_CARDINAL}])")
_ENGLISH_ENDING = regex.compile(rf"(?i:st|nd|rd|th){LATIN_END}")
_ENDING = regex.compile(rf"(?P<gap>[ '-]?)(?P<ending>(?:(?![A-Za-z]){LETTER})+|s{LATIN_END})")
_LONGEST_ENDING_TAIL = 6
_SIGNS = {"-": "minus", "–": "minus", "+": "plus", "~": "about", "≈": "about", "#": "number"}
_SIGN = regex.compile(r"(?r)(?:(?<![\p{L}\p{M}\d%°)-])[-–]|(?<!\d ?)[+~≈#]|[<>≤≥±] ?)\Z")
_BETWEEN_NUMBERS = {"x": "by", "X": "by", "×": "times", "/": "by"}
_SYMBOLS = {"&": "and", "+": "plus", "=": "equals", "×": "times", "÷": "divided_by", "@": "at", "≈": "about"}
_SYMBOL = regex.compile(
    r"(?<![=+&])[&+=×÷@≈](?![=+&])|(?P<dot>(?<=[A-Za-z]{2})\.(?=[a-z]{2}))|(?P<number>\b[Nn]o\.(?= ?$))"
)
_LONE_UNIT = regex.compile(r"°[CF]|[%₹]|(?<![A-Za-z])(?:[kM]Wh?|km/h|µg|hPa)")


def spell_out(text: str, language: str) -> str:
    table = table_for(text, language)
    parts: list[str] = []
    for gap, words in _numbers_of(text, table):
        if parts and words and (joined := _join_numbers(parts[-1], gap, words, text, table)):
            parts[-1] = joined
            continue
        gap, words = _take_sign(gap, words, bool(parts), table)
        parts += [_say_symbols(gap, table), words]
    return say_acronyms(expand_abbreviations(" ".join(parts), table), table)


def has_english_words(text: str) -> bool:
    """Whether any Latin letter is left once numbers have taken their units, AM and PM."""
    gaps = (gap for gap, _ in _numbers_of(text, load_table("en")))
    return any(has_latin(gap) for gap in gaps if gap.strip() not in _BETWEEN_NUMBERS)


def _numbers_of(text: str, table: Table) -> Iterator[tuple[str, str]]:
    """Yield the text before each number with that number's words, and lastly the rest with none."""
    position = 0
    while found := _number_start(table).search(text, position):
        spot = Spot(text, found.start(), table)
        reading = _marked(spot) or next(filter(None, (rule(spot) for rule in _RULES)), None)
        if reading is None and not found["figure"]:
            # A prefix such as + or PT that no rule wanted: the number after it is read by itself.
            spot = Spot(text, found.end(), table)
            reading = next(filter(None, (rule(spot) for rule in _RULES)), None)
        reading = _inflected(spot, reading or quantities.quantity(spot))
        yield text[position : spot.start], reading.words
        position = reading.end
    yield text[position:], ""


@cache
def _number_start(table: Table) -> regex.Pattern[str]:
    figure = rf"[0-9{quantities.VULGAR_FRACTIONS}]|(?<![\p{{L}}\p{{M}}\d.])\.(?=\d)"
    return regex.compile(rf"(?P<figure>{figure})|(?:\+|\bPT)(?=\d)|{currency_pattern(table).pattern}")


def _marked(spot: Spot) -> Reading | None:
    found = spot.match(_MARKED)
    say = numbers.ordinal if found and found[2] == AS_ORDINAL else numbers.cardinal
    return Reading(say(int(found[1]), spot.table), found.end()) if found else None


def _inflected(spot: Spot, reading: Reading) -> Reading:
    """Join the ending that is written on a number, or give it the form that it takes before a noun."""
    table, number = spot.table, reading.integer
    if number is not None and (english := spot.match(_ENGLISH_ENDING, reading.end)):
        words = table.irregular.get(f"{number}{english[0].lower()}") or numbers.ordinal(number, table)
        return Reading(words, english.end())
    found = spot.match(_ENDING, reading.end)
    if found and _is_ending(found["ending"], found["gap"], number, table):
        ending = found["ending"]
        words = table.irregular.get(f"{number}{ending}")
        return Reading(
            words or join(reading.words, table.full_endings.get(ending, ending), table), found.end()
        )
    following = spot.next_word(reading.end)
    is_name = spot.previous_word in table.labels or spot.previous_word in month_names(table)
    if following and following not in table.not_nouns and not is_name and _counts(spot, reading):
        return replace(reading, words=numbers.before_noun(reading.words, table))
    return reading


def _counts(spot: Spot, reading: Reading) -> bool:
    return reading.integer is not None and not spot.before[-1:].isalpha()


def _is_ending(ending: str, gap: str, number: int | None, table: Table) -> bool:
    if ending == "s":
        return table.code == "en" and gap != " "
    if ending in table.ordinal_endings:
        return True
    if gap == " ":
        return False
    if (
        f"{number}{ending}" in table.irregular
        or ending in table.full_endings
        or regex.match(r"\p{M}", ending)
    ):
        return True
    starts = any(
        ending.startswith(start) and len(ending) - len(start) <= _LONGEST_ENDING_TAIL
        for start in table.endings
    )
    return starts and not quantities.is_unit_word(ending, table) and ending not in month_names(table)


def _join_numbers(first: str, gap: str, second: str, text: str, table: Table) -> str | None:
    """Read the sign between two numbers: 7:00-9:00, 5x5, 16:9."""
    if len(first) > 400:
        return None
    sign = gap.strip()
    if sign in ("-", "–", "—", "~") and gap != " -":
        if "=" in text:
            return f"{first} {table.symbols['minus']} {second}"
        return fill(table.range, table, low=first, high=second)
    if sign in _BETWEEN_NUMBERS:
        is_sum = "=" in text
        word = (
            {"by": "divided_by" if sign == "/" else "times"}.get(_BETWEEN_NUMBERS[sign]) if is_sum else None
        )
        return f"{first} {table.symbols[word or _BETWEEN_NUMBERS[sign]]} {second}"
    return None


def _take_sign(gap: str, words: str, follows_number: bool, table: Table) -> tuple[str, str]:
    """Move the sign at the end of `gap` into the words of the number that it stands before."""
    found = _SIGN.search(gap[-4:]) if words else None
    if not found:
        return gap, words
    sign, rest = found[0].strip(), gap[: -len(found[0])]
    if sign in _SIGNS:
        return rest, f"{table.symbols[_SIGNS[sign]]} {words}"
    if sign == "±":
        return rest, f"{table.symbols['plus']} {table.symbols['minus']} {words}"
    pattern = table.symbols["less_than" if sign in "<≤" else "more_than"]
    return rest, fill(pattern if "{}" in pattern else f"{pattern} {{}}", table, words)


def _say_symbols(gap: str, table: Table) -> str:
    def symbol(found: regex.Match[str]) -> str:
        return f" {table.symbols[found.lastgroup or _SYMBOLS[found[0]]]} "

    gap = _SYMBOL.sub(symbol, gap)
    parts, position = [], 0
    while found := _LONE_UNIT.search(gap, position):
        unit = unit_at(Spot(gap, found.start(), table), found.start())
        name = with_divisor(unit_name(unit.name, table, plural=True), unit, table) if unit else found[0]
        parts += [gap[position : found.start()], f" {name} " if unit else name]
        position = unit.end if unit else found.end()
    return "".join(parts) + gap[position:]
