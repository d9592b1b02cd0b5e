"""Short forms with no figures: bank and delivery shorthand, weekdays, winds, and slashes and arrows between words."""

from collections.abc import Callable
from functools import cache

import regex

from ..lexicon.joining import fill
from ..lexicon.spans import AS_CARDINAL
from ..lexicon.tables import Table, load_table, read_data
from ..lexicon.units import unit_named_by
from .classify.symbols import unit_at
from .context import (
    LATIN_AFTER,
    LATIN_BEFORE,
    LATIN_END,
    LETTER,
    Context,
    any_of,
    english_month_pattern,
    month_number,
    with_and_without_nukta,
)

_OWN_LETTER = rf"(?:(?![A-Za-z]){LETTER})"
_FIGURE_FOLLOWS = regex.compile(
    r"(?: ?[.:-]| is| with)? ?(?:(?i:no|number)\b|[∗₹#\d]|[Xx]+\d|[Xx]{2}|(?:Rs|INR)\b)"
)
_NUMBER_OF = regex.compile(r"(?<=\p{L}\p{M}* )(?i:no)\.?(?= ?:? ?(?:∗|[Xx]{2}|x\d|[A-Z]{0,6}\d))")
_LONG_NUMBER = regex.compile(r" ?:? ?(?:∗|[Xx]+\d{3}|\d{7})")
_IDENTIFIER = regex.compile(r":? ?[A-Z]{2,6}\d{4}")
_COMPASS = regex.compile(
    rf"(?<![A-Za-z]|\d ?|[°'/.-])(?:[NS](?:[NS]?[EW])?|E(?:[NS]E)?|W(?:[NS]W)?){LATIN_END}(?![\d'/-]|\.[A-Z])"
)
_SPEED_BEFORE = regex.compile(r"(?<=(?:km/h|kmph|mph|m/s|\bkn|from|from the|towards),? )")
_SLASHED = regex.compile(
    rf"(?<![/\d]|\d |{LETTER})(?:{_OWN_LETTER}{{2,30}}(?:/{_OWN_LETTER}{{2,30}}){{1,5}}|[a-z]{{2,20}}/[a-z]{{2,20}})"
    rf"(?![/\d]|{LETTER}|\.[a-z])"
)
_ARROW = regex.compile(
    rf"(?<!{LETTER}|\d ?|[°/])({LETTER}{{1,30}}) → (?=(?P<to>{LETTER}{{1,30}})(?P<rest>.{{0,30}}))"
)
_CLAUSE_END = regex.compile(r"(?: [A-Z][a-z]+)? ?(?:[,;:.!?)।۔،→\d]|$)")
_ACCOUNT_NUMBER = regex.compile(r":? ?(?:(?i:no)\b|∗|[Xx]+\d)")
_ALONE = regex.compile(r"(?<=^| )\w+(?:[ ,?!]|\.?$)")
_NAME_GOES_ON = regex.compile(r" [A-Z][a-z]")
_SETTING = regex.compile(r" ?\d\d?(?!\d)")
_PLATFORM_OR_TIME = regex.compile(r"[ :.-]{0,2}\d\d?(?:[:.]\d\d)?(?!,?\d)")
_SCORE = regex.compile(r":? \d{1,3}[/-]\d")
_RIVAL_IN_CAPITALS = regex.compile(r"(?<=\b(?P<name>[A-Z]{2,4}) \S+ )|\w+ \S+ (?P<name>[A-Z]{2,4})\b")
_DATE_GOES_ON = regex.compile(r"[,-]| ?\d")
_RUN_TOGETHER = regex.compile(r"(?i)\b(?:avl|avbl|aval|avail|clr|ac)\.?(?=bal|lmt)|\ba/c(?=x+\d)")
_STRAY_LETTERS = regex.compile(r"(?<![A-Za-z])[a-z](?![A-Za-z])|(?<=\d)[a-z]{2}(?![A-Za-z])")
_FIGURE_BEFORE_LETTER = regex.compile(r"(?<=\d)(?=[A-Za-z])")
_AFTER_MINIMUM = ("amount", "amt", "due", "bal", "balance", "bill", "order", "purchase", "spend", "spends")
_FUNCTION = regex.compile(r"(?<![\p{L}\d])(?P<name>[fghP])\((?:(?P<of>\w{1,4})\))?")
_CURRENCY = r"(?:₹|(?i:rs|inr)\b|(?i:rs|inr)(?=\d))"
# After an amount, Cr may be crore.
_LEDGER_MARK = regex.compile(
    rf"(?<![A-Za-z]|(?:{_CURRENCY}\.? ?|\d[.,])\d{{1,12}} ?| \d{{1,3}} ?)(?P<mark>Dr|DR|Cr|CR)\.?"
    rf"(?= ?(?:(?:with|by|for|of) )?{_CURRENCY})"
)

_Say = Callable[[Context, regex.Match[str]], str | None]


def say_shorthand(text: str, table: Table) -> str:
    rules: tuple[tuple[regex.Pattern[str], _Say], ...] = (
        (_site_pattern(), _site),
        (_FUNCTION, _function),
        (_month_after_range_pattern(), lambda _, found: table.months[month_number(found[0]) - 1]),
        (_RUN_TOGETHER, lambda _, found: f"{found[0]} "),
        (_LEDGER_MARK, _ledger_mark),
        (_shorthand_pattern(), _shorthand),
        (_NUMBER_OF, _number_of),
        (_calendar_pattern(), _english_calendar_word),
        (_calendar_range_pattern(table), _calendar_range),
        (_short_weekday_pattern(table), _short_weekday),
        (_team_pattern(), _team),
        (_COMPASS, _wind),
        (_gender_pattern(table), _one_gender),
        (_SLASHED, _alternatives),
        (_ARROW, _arrow),
    )
    for pattern, say in rules:
        text = " ".join(_replaced(text, pattern, say, table).split())
    return text


def _replaced(text: str, pattern: regex.Pattern[str], say: _Say, table: Table) -> str:
    return pattern.sub(lambda found: say(Context(text, found.start(), table), found) or found[0], text)


def _site(context: Context, found: regex.Match[str]) -> str:
    """Say the dots. The letters of a part such as 2km or u3 are no unit and no shorthand."""
    name = _STRAY_LETTERS.sub(lambda letters: letters[0].upper(), found[0])
    name = _FIGURE_BEFORE_LETTER.sub(AS_CARDINAL, name)
    return name.replace(".", f" {context.table.symbols['dot']} ")


def _shorthand(context: Context, found: regex.Match[str]) -> str | None:
    table, key, end = context.table, found["short"].lower(), found.end()
    has_figure = context.match(_FIGURE_FOLLOWS, found.end("short"))
    is_banking = context.is_near(table.bank_words, end, before=5, after=5)
    # An air conditioner is set to two digits, and an account has more.
    is_account = (
        found["short"] == "A/c"
        or context.follows(["saving", "savings", "current", "loan"])
        or is_banking
        or (has_figure and not context.match(_SETTING, end))
    )
    if key == "a/c" and not is_account:
        return "AC"
    if key in ("ac", "acc") and not (context.match(_ACCOUNT_NUMBER, end) or context.next_word(end) == "bal"):
        return None
    if key in ("u", "ur") and (
        table.letters or not found[0].islower() or context.is_in_sum or not context.match(_ALONE)
    ):
        return None
    if key == "min" and (
        context.next_word(end) not in _AFTER_MINIMUM or context.before.rstrip()[-1:].isdecimal()
    ):
        return None
    if key == "avail" and context.next_word(end) not in ("bal", "balance", "lmt", "limit"):
        return None
    if key in ("bal", "ref", "nos", "dt", "mob", "bk") and not (has_figure or is_banking):
        return None  # also names and words
    if key in ("pf", "dp", "dep", "arr") and not context.match(_PLATFORM_OR_TIME, found.end("short")):
        return None
    return f" {table.shorthand[key]} "


def _function(context: Context, found: regex.Match[str]) -> str | None:
    """f(x) is "f of x". Other languages only pause."""
    return None if context.table.letters else f"{found['name']} of {found['of'] or ''}"


def _ledger_mark(context: Context, found: regex.Match[str]) -> str | None:
    """A bank's Dr or Cr before its amount."""
    return f" {context.table.shorthand['dr.' if found['mark'][0] == 'D' else 'cr.']} "


def _calendar_range(context: Context, found: regex.Match[str]) -> str | None:
    """Two weekdays or months with a dash between. Neighbours with a bare hyphen are a pair: शनिवार-रविवार."""
    table = context.table
    names = table.weekdays if found["day"] else table.months
    first, last = (_without_nukta(names).index(_without_nukta([name])[0]) for name in found.captures("name"))
    if found["dash"] == "-" and found.end("dash") == found.start("name") and (last - first) % len(names) == 1:
        return None
    return fill(table.range, table, low=found["low"], high="") + " "


def _without_nukta(words: list[str]) -> list[str]:
    return with_and_without_nukta(words)[1::2]


def _number_of(context: Context, found: regex.Match[str]) -> str | None:
    table = context.table
    is_named = context.follows(
        [
            *table.phone_words,
            *table.labels,
            table.shorthand["ref"],
            "reference",
            "pnr",
            "vehicle",
            "post",
            "policy",
        ]
    )
    is_identifier = context.match(_IDENTIFIER, found.end()) and (
        found[0].endswith(".") or ":" in context.text[found.end() : found.end() + 1]
    )
    is_long = context.match(_LONG_NUMBER, found.end())
    return f"{table.symbols['number']} " if is_named or is_identifier or is_long else None


def _english_calendar_word(context: Context, found: regex.Match[str]) -> str | None:
    """A weekday or a month. The short weekdays are also words, so English ones need a date or another beside them."""
    table, end = context.table, found.end()
    is_alone = table.letters and not context.match(LATIN_BEFORE) and not context.match(LATIN_AFTER, end)
    if found["month"]:
        has_figure = context.before.rstrip(" -/")[-1:].isdecimal() or context.match(_FIGURE_FOLLOWS, end)
        return table.months[month_number(found["month"]) - 1] if is_alone and not has_figure else None
    short_names = [day[:3] for day in load_table("en").weekdays]
    first, *last = (table.weekdays[short_names.index(day[:3].capitalize())] for day in found.captures("day"))
    if last:
        return fill(table.range, table, low=first, high=last[0])
    is_name = len(found[0]) == 3 and context.match(_NAME_GOES_ON, end)  # on Sun Direct
    is_pointed_at = context.follows(["on", "every", "next", "till", "until"]) and not is_name
    is_bracketed = context.before.endswith("(") and context.text.startswith(")", end)
    is_sure = context.match(_date_follows_pattern(), end) or is_pointed_at or is_bracketed
    return first + " " * found[0].endswith(".") if is_sure or is_alone else None


def _short_weekday(context: Context, found: regex.Match[str]) -> str | None:
    """रवि. is also a name at the end of a sentence."""
    table, end = context.table, found.end()
    grammar = (
        *table.postpositions,
        *table.date_words,
        *table.short_weekdays,
        *table.copulas,
        *table.periods.values(),
    )
    is_day = context.next_word(end) in grammar or context.match(_DATE_GOES_ON, end)
    return table.weekdays[table.short_weekdays.index(found[1])] + " " if is_day else None


def _team(context: Context, found: regex.Match[str]) -> str | None:
    teams = context.table.teams
    is_playing = context.is_beside(["v", context.table.shorthand["vs"]], found.end())
    # Against a club's initials, BAN is a city.
    rival = context.match(_RIVAL_IN_CAPITALS)
    is_country = not rival or rival["name"] in teams
    has_score = context.match(_SCORE, found.end())
    return teams[found[0]] if (is_playing and is_country) or has_score else None


def _wind(context: Context, found: regex.Match[str]) -> str | None:
    table = context.table
    has_speed = context.match(_SPEED_BEFORE)
    is_wind = context.is_near(table.wind_words, found.end(), before=8, after=3)
    if not is_wind or not (len(found[0]) > 1 or has_speed or context.follows(table.wind_words)):
        return None
    return "-".join(table.compass["NESW".index(letter)] for letter in found[0])


def _one_gender(context: Context, found: regex.Match[str]) -> str | None:
    """सकता/सकती हूँ: an LLM that does not know its voice's gender offers both."""
    return found["stem"] + found["second"]


def _alternatives(context: Context, found: regex.Match[str]) -> str | None:
    table = context.table
    first, *others = found[0].split("/")
    if first.isascii() and (
        "or" in others or unit_at(context, context.start) or unit_at(context, context.start + len(first) + 1)
    ):
        return None
    if unit_named_by(others[0], table):
        return fill(table.per, table, amount=first, unit=others[0]) if len(others) == 1 else None
    return f" {table.symbols['or']} ".join([first, *others])


def _arrow(context: Context, found: regex.Match[str]) -> str | None:
    """Delhi → Agra. Before a longer phrase an arrow means "so", and is only a pause."""
    table = context.table
    if not _CLAUSE_END.match(found["rest"]) and context.next_word(found.end("to")) not in table.copulas:
        return None
    return fill(table.change or table.range, table, low=found[1], high="") + " "


@cache
def _month_after_range_pattern() -> regex.Pattern[str]:
    return regex.compile(rf"(?<=(?<![\d/-])\d\d?[-–]\d\d? ){english_month_pattern()}{LATIN_END}")


@cache
def _site_pattern() -> regex.Pattern[str]:
    domain = any_of(read_data("common")["domains"])
    return regex.compile(
        rf"(?<![\w.-])(?:[A-Za-z\d-]{{1,40}}+\.){{1,4}}(?<![ .]\d+\.(?!\w+\.)|^\d+\.){domain}\b"
    )


@cache
def _shorthand_pattern() -> regex.Pattern[str]:
    keys = any_of(key for key in load_table("en").shorthand if not key.endswith("."))
    return regex.compile(
        rf"(?<![A-Za-z/]|\d(?=w/)|\d ?(?=W/))(?P<short>(?i:{keys}))(?:(?<=/)(?= )|{LATIN_END}(?!/)(?:\.(?!$))?)"
    )


@cache
def _calendar_pattern() -> regex.Pattern[str]:
    english = load_table("en")
    short = [form for day in english.weekdays for form in (day[:3], day[:3].upper())]
    day = (
        rf"(?P<day>{any_of([*english.weekdays, *map(str.lower, english.weekdays), *short, 'Tues', 'Thurs'])})"
    )
    month = rf"(?P<month>{any_of(english.months)})"
    return regex.compile(
        rf"(?<![A-Za-z])(?:{day}(?: ?[-–] ?{day})?{LATIN_END}(?:\.(?=,? \d))?|{month}{LATIN_END})"
    )


@cache
def _calendar_range_pattern(table: Table) -> regex.Pattern[str]:
    day, month = (
        f"(?P<name>{any_of(with_and_without_nukta(names))})" for names in (table.weekdays, table.months)
    )
    dash = "(?P<dash> ?[-–—] ?)"
    # An English date is a span of its own, and two of them make a range later.
    year, other_day = (r"(?:,? \d{4})?", r"(?:\d\d? )?") if table.letters else ("", "")
    return regex.compile(
        rf"(?<!{LETTER})(?:(?P<day>(?P<low>{day})){dash}(?={day})|(?P<low>{month}{year}){dash}(?={other_day}{month}))"
    )


@cache
def _date_follows_pattern() -> regex.Pattern[str]:
    return regex.compile(rf"[,:]? ?(?:\d|{english_month_pattern()} \d)")


@cache
def _short_weekday_pattern(table: Table) -> regex.Pattern[str]:
    return regex.compile(rf"(?<!{LETTER})({any_of(table.short_weekdays)})\.")


@cache
def _team_pattern() -> regex.Pattern[str]:
    return regex.compile(rf"\b{any_of(load_table('en').teams)}\b")


@cache
def _gender_pattern(table: Table) -> regex.Pattern[str]:
    """Each entry is two endings with a slash between, then any word that must follow."""
    forms = []
    for entry in table.either_gender:
        endings, _, following = entry.partition(" ")
        for first, second in (endings.split("/"), endings.split("/")[::-1]):
            forms.append(
                rf"{first} ?/ ?(?P=stem)?(?P<second>{second})(?={' ' * bool(following)}{following}(?!{LETTER}))"
            )
    return regex.compile(rf"(?<!{LETTER})(?P<stem>{LETTER}{{0,20}}?)(?:{'|'.join(forms) or '(?!)'})")
