"""Words for amounts, measures, prices, ordinals and scores."""

from dataclasses import replace

from ...lexicon import numbers
from ...lexicon.joining import change_end, fill, join
from ...lexicon.spans import Compound, Number, Ordinal, Quantity, Repeat, Score, Unit
from ...lexicon.tables import Table
from ...lexicon.units import unit_name
from ..context import Context
from .agreement import agreeing, agreeing_with_next
from .reading import Reading

_QUARTERS = {"25": "1/4", "5": "1/2", "75": "3/4"}
_MOST_WITH_A_QUARTER = 20


def quantity(span: Quantity, context: Context) -> Reading:
    table = context.table
    reading = _measure(span, span.unit, context) if span.unit else _bare(span, context)
    words = f"{table.symbols['minus']} {reading.words}" if span.negative else reading.words
    if span.mark in ("credit", "debit"):
        return Reading(fill(table.symbols[span.mark], table, words), reading.end)
    if span.mark == "undecided":
        return Reading(f"{words} {table.spell('C')} {table.spell('R')}", reading.end)
    return replace(reading, words=words)


def compound(span: Compound, context: Context) -> Reading:
    table = context.table
    following = context.next_word(span.end)
    *leading, last = (
        _in_case(count, key, following, table) + ("," if key == "day" and span.parts[-1][1] != key else "")
        for count, key in span.parts
    )
    words = " ".join([*(numbers.before_noun(part, table) for part in leading), last])
    return Reading(words, span.end, kind=span.parts[-1][1])


def ordinal(span: Ordinal, context: Context) -> Reading:
    table = context.table
    if span.over is not None:
        words = f"{numbers.cardinal(span.over, table)} {numbers.ordinal(span.number, table)}{'s' * (span.over > 1)}"
        return Reading(
            numbers.fraction(0, span.over, span.number, table) if table.letters else words, span.end
        )
    noun = context.next_word(span.end)
    # With no noun of the language to agree with, as in 10th में, it is said in English.
    has_noun = not noun.isascii() and noun not in table.postpositions + table.copulas
    if not has_noun and 0 < span.number <= len(table.english_ordinals):
        return Reading(table.english_ordinals[span.number - 1], span.end, kind="ordinal")
    words = agreeing_with_next(numbers.ordinal(span.number, table), context, span.end)
    return Reading(words, span.end, kind="ordinal")


def repeat(span: Repeat, context: Context) -> Reading:
    table = context.table
    count = _counting(Quantity(span.number, in_quarters=True, end=span.end), table)
    return Reading(fill(table.symbols[span.sense], table, count), span.end)


def score(span: Score, context: Context) -> Reading:
    table = context.table
    runs = (
        numbers.in_hundreds(span.runs, table)
        if span.kind == "innings"
        else numbers.cardinal(span.runs, table)
    )
    wickets = numbers.before_noun(numbers.cardinal(span.wickets, table), table)
    return Reading(fill(table.symbols[span.kind], table, runs=runs, wickets=wickets), span.end)


def counted(count: int, key: str, table: Table) -> str:
    return _in_case(count, key, "", table)


def with_divisor(amount: str, unit: Unit, table: Table) -> str:
    if not unit.per:
        return amount
    per = (
        unit_name(unit.per, table, False) if unit.per_count == 1 else counted(unit.per_count, unit.per, table)
    )
    return fill(table.per, table, amount=amount, unit=per)


def _in_case(count: int, key: str, following: str, table: Table) -> str:
    number = numbers.before_noun(numbers.cardinal(count, table), table)
    return f"{number} {_unit_words(key, count != 1, following, table)}"


def _unit_words(name: str, plural: bool, following: str, table: Table) -> str:
    """A unit in the form that the word after it calls for."""
    name = "hours_long" if name == "hour" and "hours_long" in table.units else name
    if following not in table.postpositions:
        return unit_name(name, table, plural)
    # Where nouns have no form of their own before a postposition, it is that of the plural.
    return numbers.before_noun(unit_name(name, table, plural or not table.before_noun), table)


def _bare(span: Quantity, context: Context) -> Reading:
    table = context.table
    if span.scales or span.high:
        return Reading(_figures(span, table), span.end)
    words = _figures(span, table)
    if _is_below_one(span, table):
        words = agreeing_with_next(words, context, span.end)
    return Reading(words, span.end, span.low.integer)


def _measure(span: Quantity, unit: Unit, context: Context) -> Reading:
    table, number = context.table, span.low
    if not unit.name:
        return Reading(with_divisor(_figures(span, table), unit, table), span.end)
    if span.mark == "currency_first":
        return Reading(f"{unit_name(unit.name, table, True)} {_figures(span, table)}", span.end)
    names = _names_of(unit, table)
    following = context.next_word(span.end)
    count = _counting(span, table)
    is_synonym = following in table.unit_synonyms.get(unit.name, ()) and not unit.per
    is_inflected = unit.is_currency and not unit.per and _is_inflected(following, names)
    has_hundredths = unit.hundredth and 0 < len(number.decimals) <= 2 and not span.scales and not span.high
    if (is_synonym or is_inflected) and not has_hundredths and not span.ending:
        return Reading(count, span.end, kind=unit.name)  # the writer's own word is kept
    # "45% percent" and "₹5 rupees" name their unit twice.
    end = context.end_of_next_word(span.end) if following in names and not span.ending else span.end
    if has_hundredths:
        return Reading(with_divisor(_price(number, unit, table), unit, table), end, kind=unit.name)
    if unit.name == "percent" and context.previous_word in names:
        return Reading(_figures(span, table), end, kind=unit.name)
    is_part = _is_below_one(span, table)
    plural = bool(span.scales or span.high) or not (is_part or number == Number("1"))
    name = _unit_words(unit.name, plural, context.next_word(end), table)
    if is_part and not span.scales:
        count = agreeing(count, name, context.next_word(end), table)
    words = with_divisor(f"{count} {name}", unit, table)
    if span.before_noun:
        words = numbers.before_noun(words, table)
    return Reading(join(words, span.ending, table), end, kind=unit.name, unit_words=name)


def _figures(span: Quantity, table: Table) -> str:
    words = _number(span.low, span, table)
    if span.high:
        pattern = "{low} {high}" if span.is_pair else table.range
        words = fill(pattern, table, low=words, high=_number(span.high, span, table))
    for index, scale in enumerate(span.scales):
        if index == 0 and scale in table.scales and span.low == Number("1") and not span.high:
            words = table.scales[scale][0]
            continue
        pattern = (
            table.scales[scale][1] if scale in table.scales else f"{{}} {unit_name(scale, table, False)}"
        )
        has_point = index == 0 and table.symbols["point"] in words.split()[-20:] and not span.high
        words = fill(pattern, table, words if has_point else numbers.before_noun(words, table))
    return " ".join([*(change_end(_figures(part, table), table.before_more) for part in span.leading), words])


def _counting(span: Quantity, table: Table) -> str:
    """Its form before a noun, which the last digit of a decimal does not take."""
    words = _figures(span, table)
    return (
        words if (span.high or span.low).decimals and not span.scales else numbers.before_noun(words, table)
    )


def _number(number: Number, span: Quantity, table: Table) -> str:
    if number.fraction:
        return numbers.fraction(int(number.whole or 0), *number.fraction, table)
    if span.as_digits:
        return numbers.digit_by_digit(number.whole, table)
    return _in_quarters(number, span, table) or numbers.decimal(number.whole, number.decimals, table)


def _in_quarters(number: Number, span: Quantity, table: Table) -> str | None:
    written = _QUARTERS.get(number.decimals)
    if not (written and span.in_quarters and table.prefers_quarters and len(number.whole) <= 2):
        return None
    whole = int(number.whole or 0)
    is_said = 0 < whole <= _MOST_WITH_A_QUARTER or (written == "1/2" and (whole or not span.scales))
    return numbers.named_fraction(whole, written, table) if is_said else None


def _is_below_one(span: Quantity, table: Table) -> bool:
    """Whether it is said as a fraction of one."""
    number = span.low
    if span.high or number.whole.strip("0"):
        return False
    return (
        number.fraction[0] <= number.fraction[1]
        if number.fraction
        else bool(_in_quarters(number, span, table))
    )


def _price(number: Number, unit: Unit, table: Table) -> str:
    hundredths = counted(int(number.decimals.ljust(2, "0")), unit.hundredth, table)
    if not number.whole.strip("0"):
        return hundredths
    whole = numbers.before_noun(numbers.whole_number(number.whole, table), table)
    main = f"{whole} {unit_name(unit.name, table, plural=number.whole != '1')}"
    return f"{numbers.before_noun(main, table)} {hundredths}"


def _names_of(unit: Unit, table: Table) -> tuple[str, ...]:
    """The words that would repeat a unit if they were said after it."""
    names = [unit_name(unit.name, table, plural).lower().split() for plural in (False, True)]
    outer = [word for name in names for word in (name[0], name[-1]) if len(word) > 1]
    return (*outer, *table.unit_synonyms.get(unit.name, ()))


def _is_inflected(word: str, names: tuple[str, ...]) -> bool:
    """A word's last letter changes with its ending."""
    return not word.isascii() and word.startswith(
        tuple(name[:-1] if len(name) > 4 else name for name in names)
    )
