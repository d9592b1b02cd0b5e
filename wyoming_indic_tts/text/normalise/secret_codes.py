"""Tell what in a message may be a secret, such as an OTP or a password, so that it is never stored.

No list of words finds every code. So a run of figures is a possible secret unless it is known to be something
else, and so is everything in a message that speaks of a password or a code.
"""

from collections.abc import Iterator, Sequence
from functools import cache

import regex

from ..lexicon import spans
from ..lexicon.joining import is_ending
from ..lexicon.languages import LANGUAGES, has_latin, indic_language
from ..lexicon.tables import TABLE_LANGUAGES, Table, load_table, read_data, table_for
from ..lexicon.units import unit_named_by
from .classify import next_span
from .classify.runs import SHORTEST_SECRET
from .classify.symbols import is_measure
from .context import LETTER, Context, any_of, has_cue

HIDDEN = "•••"

_LONGEST_CODE = 8
_GAP = r"(?:[ .,…–-]{1,3}+)"
# Letters with digits, digits however they are spaced, and characters that are spelled out.
_RUN = regex.compile(
    r"(?<![A-Za-z\d])(?=[A-Za-z\d@#$!_]{0,40}?\d)(?=[A-Za-z\d@#$!_]{0,40}?[A-Za-z])"
    r"[A-Za-z\d]++(?:[@#$!_]{1,2}[A-Za-z\d]++)*+"
    r"|(?<![A-Za-z\d])[A-Z]{1,4}-\d[A-Z\d]*+"
    r"|(?<![A-Za-z\d])[A-Z\d](?:[ -][A-Z\d](?![A-Za-z\d])){3,}+"
    rf"|\d(?:{_GAP}?\d)*+"
)
_FIGURE = regex.compile(r"[A-Za-z\d]")
_DIGIT = regex.compile(r"\d")
_FOUR_DIGITS = regex.compile(r"\d{4}")
_PLAINLY_AN_AMOUNT = regex.compile(r"[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}(?:\.\d+)?|\d+\.\d+|PM10|PM25")
_FIRST_DIGITS = regex.compile(rf"\d(?:{_GAP}?\d){{0,3}}")
_LAST_DIGITS = regex.compile(rf"(?r)(?:\d{_GAP}?){{1,4}}[।۔]?\Z")
_FOLDED = regex.compile(r"[\p{ccc=7}\u200c\u200d]")
_ANY_FIGURES = regex.compile(r"[A-Za-z\d@#$!_-]*\d[A-Za-z\d@#$!_-]*|\b[A-Z](?: [A-Z]\b){2,}")
_MANY_HIDDEN = regex.compile(rf"{HIDDEN}(?:[ ,.-]{{0,3}}{HIDDEN})+")
# The value in "password: mango", "password is mango", "password mango tree hai" and "पासवर्ड mango है".
_GIVEN = regex.compile(
    r"(?i)(?: (?:for|of|to)(?: [\w'-]{1,20}){1,4}?)?(?: ?[:=] ?| is:? )(?P<value>\S+)"
    r"| (?P<value>(?:[a-z]+ ){1,3})(?:hai|aahe|ahe|ache|che|chha|\P{Latin}+$)"
)
_WITH_A_MEANING = (
    *(spans.Time, spans.TimeRange, spans.Date, spans.Year, spans.Decade),
    *(spans.Compound, spans.Ordinal, spans.Name, spans.Score),
)


class Secrets:
    """What is known so far of the secrets of one message."""

    def __init__(self) -> None:
        self.anywhere = False
        """Any part of the message may be the secret."""
        self.in_figures = False
        self.is_named = False
        """It speaks of an OTP, a PIN or the like, and not only of an error code."""
        self._has_code = self._is_given = False
        self._last_digits = 0

    @property
    def has_named_code(self) -> bool:
        return self.is_named and self._has_code

    @property
    def are_certain(self) -> bool:
        """Whether the message both names a secret and gives a value for it."""
        return self._is_given or self.has_named_code

    def read(self, text: str, language: str) -> bool:
        """Take in the next stretch of plain text, and say whether it may be secret."""
        table = _table(text, language)
        self.read_words(text)
        runs = [text[start:end] for start, end in unexplained_runs(text, table)]
        self._has_code |= any(len(_FIGURE.findall(run)) <= _LONGEST_CODE for run in runs)
        self.in_figures |= bool(runs)
        # A code is often slowed down with a break or a full stop between its digits.
        first = _FIRST_DIGITS.match(text)
        so_far = self._last_digits + len(_DIGIT.findall(first[0])) if first else 0
        if self._last_digits and so_far >= SHORTEST_SECRET:
            self.anywhere = self._has_code = True
        last = _LAST_DIGITS.search(text)
        self._last_digits = (
            so_far if last and not last.start() else len(_DIGIT.findall(last[0] if last else ""))
        )
        return self.anywhere or bool(runs)

    def read_words(self, text: str) -> None:
        """Take in only what `text` speaks of."""
        text = _FOLDED.sub("", text)
        for cue, table in _cues(text):
            self.anywhere = True
            if _is_public(cue, table):
                continue
            self.is_named = True
            given = _GIVEN.match(text, cue.end("rest"), cue.end() + 120) if cue["password"] else None
            self._is_given |= given is not None and not _is_remark(given["value"], table)

    def read_aside(self, text: str) -> None:
        """Take in text that is not spoken, which may yet say what the spoken words are."""
        self.anywhere |= speaks_of_secret(text)


def speaks_of_secret(text: str) -> bool:
    return any(_cues(_FOLDED.sub("", text)))


def unexplained_runs(text: str, table: Table) -> Iterator[tuple[int, int]]:
    """Where `text` has four or more figures that are no money, measure, date, time or year."""
    runs = [
        run
        for run in _RUN.finditer(text)
        if len(_FIGURE.findall(run[0])) >= SHORTEST_SECRET and not _PLAINLY_AN_AMOUNT.fullmatch(run[0])
    ]
    if runs:
        rest = _without_known_spans(text, table)
        for run in runs:
            left = rest[run.start() : run.end()]
            # The 7K of X7K9 is no measure, but "₹500, 2 kg" and "1,200 2" have no code.
            is_mixed = not run[0].isdecimal() and run[0].isalnum()
            if left == run[0] or len(_FIGURE.findall(left)) >= (1 if is_mixed else SHORTEST_SECRET):
                yield run.span()
    yield from (run.span() for run in _digit_words(table).finditer(text))
    if table.code != "en":
        yield from (run.span() for run in _digit_words(load_table("en")).finditer(text))


def hidden(sentences: Sequence[str], language: str, anywhere: bool) -> str:
    """Plain sentences as one text, with `HIDDEN` for all that may be secret. See `Secrets.anywhere`."""
    text = " ".join(_with_runs_hidden(sentence, language) for sentence in sentences)
    if anywhere:
        text = _ANY_FIGURES.sub(HIDDEN, text)
        folded = _FOLDED.sub("", text)
        cues = sorted((cue for cue, _ in _cues(folded)), key=lambda cue: cue.span())
        values = (_GIVEN.match(folded, cue.end("rest"), cue.end() + 120) for cue in cues)
        is_in_words = any(
            value and HIDDEN not in value[0] and "is" in value[0].split()[:1] for value in values
        )
        # A password can be any of the words, on either side of its name.
        if HIDDEN not in text or is_in_words or any(cue["password"] for cue in cues):
            text = f" {HIDDEN} ".join(["", *dict.fromkeys(cue[0] for cue in cues), ""]).strip()
    return _MANY_HIDDEN.sub(HIDDEN, text)


def _table(text: str, language: str) -> Table:
    """By the text's own letters, so that what is marked when it is read is also hidden when it is shown."""
    return table_for(text, indic_language(text, language) or ("en" if has_latin(text) else language))


def _with_runs_hidden(text: str, language: str) -> str:
    parts, position = [], 0
    for start, end in sorted(unexplained_runs(text, _table(text, language))):
        parts += [text[position:start], HIDDEN]
        position = max(position, end)
    return "".join(parts) + text[position:]


def _without_known_spans(text: str, table: Table) -> str:
    parts, position = [], 0
    while found := next_span(text, position, table):
        context, span = found
        written = text[context.start : span.end]
        parts += [text[position : context.start], " " * len(written) if _is_known(span, context) else written]
        position = span.end
    return "".join(parts) + text[position:]


def _is_known(span: spans.Classified, context: Context) -> bool:
    if not isinstance(span, spans.Quantity):
        return isinstance(span, _WITH_A_MEANING)
    if span.unit:
        return not (span.unit.name.isupper() or span.as_digits)  # a letter that is only said as one
    table, written = context.table, context.text[context.start : span.end]
    following = context.next_word(span.end)
    unit = unit_named_by(following, table)
    if (
        unit in ("second", "minute", "day", "week")
        and written.isdecimal()
        and len(written) > SHORTEST_SECRET + 1
    ):
        return False  # "use 482913 second" gives no length of time
    is_counted = unit or following in table.counted_words or is_measure(context, span.end)
    is_grouped = "," in written and not _FOUR_DIGITS.search(written)
    return bool(is_counted or is_grouped or span.scales or span.in_quarters or span.mark or span.low.decimals)


def _cues(text: str) -> Iterator[tuple[regex.Match[str], Table]]:
    """The words for a secret in folded text, in every language whose script it has."""
    for code in TABLE_LANGUAGES:
        if _script_pattern(LANGUAGES[code].script).search(text):
            for cue in _cue_pattern(code).finditer(text):
                if not _begins_other_word(cue, table := load_table(code)):
                    yield cue, table


def _begins_other_word(cue: regex.Match[str], table: Table) -> bool:
    """A cue of one syllable also begins other words: Malayalam's "PIN" begins its "back door"."""
    rest = cue["rest"]
    is_compound = rest.startswith((*table.secret_words, *table.phone_words))
    return len(cue[0]) <= 3 and len(rest) >= 3 and not (is_compound or is_ending(rest, table))


def _is_public(cue: regex.Match[str], table: Table) -> bool:
    """An error code, a coupon's, or a postal code, which is a PIN straight after a city."""
    context = Context(cue.string, cue.start(), table)
    if cue["password"] or cue[0].lower() == "otp":
        return False
    is_postal = context.is_near(table.places, cue.end(), before=2, after=0)
    is_other_word = (cue[0] + cue["rest"]).lower() in set(table.code_words) - set(table.secret_words)
    return is_postal or is_other_word or context.is_near(table.public_code_words, cue.end(), 3, 1)


def _is_remark(value: str, table: Table) -> bool:
    """Whether the words after "the password is" say something about it, as "wrong" or "changed" does."""
    words = value.lower().strip(" .,!?")
    cues = (*table.failure_words, *table.success_words, *read_data("common")["remarks_on_passwords"])
    return words.endswith(("ed", "ing")) or has_cue(words, cues)


@cache
def _script_pattern(script: str) -> regex.Pattern[str]:
    return regex.compile(rf"\p{{sc={script}}}")


@cache
def _cue_pattern(code: str) -> regex.Pattern[str]:
    """An Indic cue may carry an ending, and one of several words may have dots or nothing between: ओ.टी.पी."""

    def forms(key: str) -> str:
        words = (_FOLDED.sub("", word) for word in read_data(code)[key])
        return any_of({word.replace(" ", gap) for word in words for gap in (" ", ".", ". ", "-", "")})

    cue = f"(?:(?P<password>{forms('password_words')})|{forms('secret_words')})"
    rest = rf"(?=(?P<rest>(?:(?![a-z]){LETTER}){{0,20}}))"
    start = "(?<![a-z])" if code == "en" else f"(?<!(?![a-z]){LETTER})"
    return regex.compile(rf"(?i){start}{cue}(?:s\b)?(?![a-z]){rest}")


@cache
def _digit_words(table: Table) -> regex.Pattern[str]:
    digit = any_of([*table.below_hundred[:10], *table.english_digits, *table.romanised_digits])
    return regex.compile(rf"(?i)(?<!{LETTER}){digit}(?:[ ,-]{{1,2}}{digit}){{3,}}(?!{LETTER})")
