"""Words for times of day, dates and years."""

from dataclasses import replace

from ...lexicon import numbers
from ...lexicon.joining import change_end, fill, is_ending, join
from ...lexicon.spans import Date, Decade, Time, TimeRange, Year
from ...lexicon.tables import Table
from ...lexicon.units import unit_word
from ..clock_words import clock_word_pattern, has_period_word, is_clock_word
from ..context import Context
from .quantities import counted
from .reading import Reading

_QUARTERS = {15: "1/4", 30: "1/2", 45: "3/4"}


def time(span: Time, context: Context, until: bool = False) -> Reading:
    table = context.table
    period = "" if has_period_word(context, span.end) else _period(span, table)
    if not table.letters and period and not span.minute and not span.second:
        face = Reading(numbers.cardinal(span.hour % 12 or 12, table), span.end)
    else:
        face = _on_face(span, context, until)
    # The zone goes on the far side of the part of the day, clear of any ending.
    period = f"{period} {span.zone}" if table.with_period.startswith("{time}") else f"{span.zone} {period}"
    return Reading(fill(table.with_period, table, period=period, time=face.words), face.end, kind="time")


def time_range(span: TimeRange, context: Context) -> Reading:
    table, first, last = context.table, span.first, span.last
    start = replace(first, end=len(context.text))  # nothing follows it for it to take in
    low = _quarter(first, table) or ("" if first.minute else numbers.cardinal(first.hour % 12 or 12, table))
    low = low or _on_face(start, context, until=False).words
    period = "" if has_period_word(context, first.end) else _period(first, table)
    shares_period = first.knows_period and last.knows_period and first.hour // 12 == last.hour // 12
    if shares_period and table.with_period.startswith("{time}"):
        period = ""
    elif shares_period and first.hour <= last.hour:
        last = replace(last, knows_period=False)
    high = time(last, replace(context, start=first.end), until=True)
    low = fill(table.with_period, table, period=period, time=low)
    return replace(high, words=fill(table.range, table, low=low, high=high.words))


def date(span: Date, context: Context) -> Reading:
    table = context.table
    day = numbers.cardinal(span.day, table) if span.day else ""
    if 0 < span.day <= len(table.day_names):
        day = table.day_names[span.day - 1]
    month = (table.bikram_months if span.is_bikram else table.months)[span.month - 1] if span.month else ""
    said_year = "" if span.year is None else numbers.year(span.year, table)
    pattern = (span.month_first and table.month_first_date) or table.date
    words = fill(pattern, table, day=day, month=month, year=said_year)
    if not span.time:
        return Reading(words, span.end, kind="date")
    clock = time(span.time, context)
    return replace(clock, words=f"{words}, {clock.words}")


def year(span: Year, context: Context) -> Reading:
    words = numbers.year(span.first, context.table)
    if span.last is not None:
        words = fill(
            context.table.range, context.table, low=words, high=numbers.year(span.last, context.table)
        )
    return Reading(words, span.end)


def decade(span: Decade, context: Context) -> Reading:
    table = context.table
    century, tens = divmod(span.start, 100)
    if not table.decades:
        words = join(numbers.year(span.start, table), "s", table)
    elif century in (0, 19) and tens >= 20:
        words = table.decades[tens // 10 - 2]
    else:
        words = f"{numbers.year(span.start, table)} {table.spell('S')}"
    return Reading(words, span.end, kind="decade")


def _period(span: Time, table: Table) -> str:
    start = max((start for start in table.periods if int(start) <= span.hour % 24), key=int)
    return table.periods[start] if span.knows_period else ""


def _quarter(span: Time, table: Table) -> str | None:
    """Such as साढ़े आठ, which then stands where a whole hour would."""
    hour = span.hour % 12 or 12
    if span.second or span.minute not in _QUARTERS or not table.prefers_quarters:
        return None
    if named := table.named_times.get(f"{hour}:{span.minute}"):
        return named
    written = _QUARTERS[span.minute]
    if hour == 12 and "{next}" in table.quarters.get(written, ""):
        return fill(table.quarters[written], table, next=numbers.cardinal(1, table))
    return numbers.named_fraction(hour, written, table)


def _on_face(span: Time, context: Context, until: bool) -> Reading:
    table, end, hour, minute, second = context.table, span.end, span.hour % 12 or 12, span.minute, span.second
    # The word's last letter changes with its ending.
    names_minutes = context.next_word(end).startswith(unit_word("minute", table, False)[:-1])
    quarter = (
        None if names_minutes and not context.match(clock_word_pattern(table), end) else _quarter(span, table)
    )
    number = quarter or numbers.cardinal(hour, table)
    minute = 0 if quarter else minute
    counting = numbers.before_noun(number, table)
    past = numbers.second_of_pair(minute, table)
    is_one = hour == 1 and not quarter and table.one_o_clock
    on_the_hour, past_the_hour = table.one_o_clock if is_one else (table.on_the_hour, table.past_the_hour)
    ending = ""
    is_set_for = context.text.startswith(tuple(table.after_clock_word), end + 1)
    if written := context.match(clock_word_pattern(table), end):
        end, names_minutes = written.end(), False
        pattern, ending = table.clock_words[written[1]]
        on_the_hour = on_the_hour + ending if is_one else pattern
        # An ending that the writer did not write is left out where nothing follows for it to lead to.
        is_supplied = not written[1].endswith(ending.rpartition(" ")[2])
        following = context.next_word(end) or ("" if context.words_after(end) else ending.strip())
        if is_supplied and following in table.no_ending_before:
            ending = ""
    elif not second and is_clock_word(context, end):
        # The sentence's own clock word stays, with whatever ending it has.
        return Reading(f"{number} {past}" if minute else counting, end)
    elif not second and context.previous_word in table.clock_stems and context.before.endswith(" "):
        return Reading(f"{number} {past}" if minute else number, end)
    elif quarter and context.next_word(end) in table.postpositions and not (table.before_noun or is_set_for):
        return Reading(quarter, end)
    elif until and table.until and not _says_until(context, end):
        on_the_hour, ending = table.until
    if not minute and not second:
        words = fill(on_the_hour, table, hour=counting)
        is_before_two = (hour, span.minute) in ((12, 45), (1, 0), (1, 15), (1, 30))
        return Reading(change_end(words, table.before_two) if is_before_two else words, end)
    minutes = past if names_minutes and not second and not ending else counted(minute, "minute", table)
    words = fill(past_the_hour if minute else on_the_hour, table, hour=counting, minute=past, minutes=minutes)
    if second:
        words = numbers.before_noun(words, table)
        words += f" {fill(table.last_part, table, counted(second, 'second', table))}"
    return Reading(join(words, ending, table), end)


def _says_until(context: Context, end: int) -> bool:
    """Whether the sentence goes on to say "until", "between" or the like itself."""
    table, following = context.table, context.next_word(end + context.text.startswith("-", end))
    is_attached = following and not context.text.startswith(" ", end) and is_ending(following, table)
    grammar = (*table.postpositions, *table.bound_postpositions, *table.loose_endings, table.until[1].strip())
    return bool(is_attached) or following.startswith(grammar[-1]) or following in grammar
