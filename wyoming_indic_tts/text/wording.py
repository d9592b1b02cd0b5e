"""Choose the language of a written sentence, and turn it into the words to say."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import regex

from .cleaning import plain_text, speakable
from .languages import FULL_STOPS, has_latin, indic_language
from .pieces import Span
from .pronunciations import Pronunciations
from .romanised import in_own_script, is_romanised
from .secret_codes import holds_secret
from .spelling import has_english_words, span_ranges, spell_out
from .style import Style

_LETTER = regex.compile(r"\p{L}")
_DIGIT = regex.compile(r"\d")
_LONG_NUMBER = regex.compile(r"\d{4}")  # a cue that has its number leads to no other


@dataclass(frozen=True)
class Spoken:
    """A sentence, or the part of one that has a style of its own."""

    text: str
    language: str
    style: Style
    has_code: bool


class Wording:
    """Words the sentences of one message, in order."""

    def __init__(self, language: str, pronunciations: Pronunciations | None, romanised: bool) -> None:
        self._language = language
        self._pronunciations = pronunciations
        self._romanised = romanised
        self._last_words = ""
        self._in_romanised_sentence = False

    def say(self, spans: Sequence[Span], continues: bool) -> list[Spoken]:
        """`continues` says that a break or a sound has cut these spans from the start of their sentence."""
        plain = [Span(plain_text(span.text), span.style) for span in spans]
        untagged = " ".join(span.text for span in plain if not span.style.language)
        if not (continues and self._in_romanised_sentence):
            self._in_romanised_sentence = self._is_romanised(untagged)
        # The word that marks a code may be in a later span: "<prosody>4821</prosody> is your PIN".
        has_code = len(plain) > 1 and holds_secret(" ".join(span.text for span in plain), self._language, "")
        parts: list[Spoken] = []
        for span in plain:
            part = self._say_span(span)
            if has_code and _DIGIT.search(span.text):
                part = replace(part, has_code=True)
            if parts and (joined := self._joined(parts[-1], part)):
                parts[-1] = joined
            else:
                parts.append(part)
        return [replace(part, text=text) for part in parts if (text := speakable(part.text))]

    def _is_romanised(self, text: str) -> bool:
        return (
            self._romanised
            and not indic_language(text, self._language)
            and is_romanised(text, self._language)
        )

    def _say_span(self, span: Span) -> Spoken:
        chosen = span.style.language or (self._language if self._in_romanised_sentence else None)
        language = indic_language(span.text, chosen or self._language) or chosen or self._language
        written = span.text
        is_mixed = self._romanised and indic_language(written, language) == self._language
        if has_latin(written) and (chosen or is_mixed):
            kept = self._pronunciations.spans(written, language) if self._pronunciations else []
            kept = [*kept, *span_ranges(written, language)]
            # Among words in the language's own script, a name in Latin letters is meant to be so.
            written = in_own_script(
                written, language, kept, with_names=bool(chosen), is_forced=bool(span.style.language)
            )
        text = self._respelled(written, language)
        # Names that the household has respelled in the voice's script no longer count as English.
        if (
            not chosen
            and has_latin(text)
            and not indic_language(written, language)
            and has_english_words(text)
        ):
            language = "en"
            text = self._respelled(written, language)
        elif text != written:
            language = indic_language(text, language) or language
        earlier = self._last_words
        lead_in = self._lead_in(written)
        # A full stop does not make it safe to store the code of "Here is your OTP. It is 4821."
        before_code = earlier if _LONG_NUMBER.search(written) else lead_in
        # A respelling may hide the word that marks the code.
        has_code = any(holds_secret(each, language, before_code) for each in {span.text, text})
        return Spoken(spell_out(text, language, lead_in), language, span.style, has_code)

    def _joined(self, first: Spoken, second: Spoken) -> Spoken | None:
        """Both as one, unless they differ in delivery or language. A voice says English words in its stride."""
        host, guest = (second, first) if first.language == "en" else (first, second)
        is_embedded = host.language == self._language and guest.style.language == "en"
        same_delivery = replace(first.style, language=None) == replace(second.style, language=None)
        if not same_delivery or not (host.language == guest.language or is_embedded):
            return None
        return replace(host, text=f"{first.text} {second.text}", has_code=first.has_code or second.has_code)

    def _lead_in(self, plain: str) -> str:
        """The words before `plain` if they introduce it, as "Your OTP:" does the code on the next line."""
        before = self._last_words
        if not _LETTER.search(plain):
            return before
        self._last_words = "" if _LONG_NUMBER.search(plain) else plain
        return "" if before.endswith((*FULL_STOPS, *".?!؟")) else before

    def _respelled(self, text: str, language: str) -> str:
        return self._pronunciations.apply(text, language) if self._pronunciations else text
