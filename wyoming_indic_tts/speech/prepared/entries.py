"""Turning what the household typed, and what was found in the home, into entries. All of this blocks."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache

from ...errors import PlainError, RequestError
from ...messages import Message
from ...text.reader import hide_secrets
from ...voices.catalog import Voice
from ..synthesizer import Synthesizer
from .found import FoundMessage
from .reading import Readings, Wording
from .record import Entry, Kind, Line, id_of
from .render import able_voice, checked_wording
from .templates import MOST_VARIANTS, too_many, variants_of
from .wording import message_id, tidy

MOST_FOUND_SENTENCES = 3000
_VOICE_TAG = re.compile(r"(<voice\s[^<>]*>|</voice\s*>)", re.IGNORECASE)


class Entries:
    def __init__(self, readings: Readings, synthesizer: Synthesizer) -> None:
        self._readings = readings
        self._synthesizer = synthesizer

    def typed(self, text: str | FoundMessage, voice: Voice) -> list[Entry]:
        """Return the entries for a text, one for each `<voice>` span. Refuse now what could never be rendered."""
        if isinstance(text, FoundMessage):
            return [self._expanded(text, voice)]
        entries = []
        for piece, speaker in self._by_voice(tidy(text), voice):
            variants = variants_of(piece)
            self._check(piece if variants is None else max(variants, key=len, default=""), speaker)
            entries.append(_entry("announcement" if variants is None else "template", piece, speaker))
        return entries

    def _by_voice(self, text: str, voice: Voice) -> Iterator[tuple[str, Voice]]:
        pieces, opened, has_spoken = _VOICE_TAG.split(text), [""], False
        for tag, piece in zip(["", *pieces[1::2]], pieces[::2], strict=True) if len(pieces) > 1 else ():
            opened = (opened[:-1] or [""]) if tag.startswith("</") else [*opened, tag]
            if phrases := self._readings.read(opened[-1] + piece, voice).phrases:
                has_spoken = True
                yield piece.strip(), phrases[0][0].voice or voice
        if not has_spoken:
            yield text, voice

    def _expanded(self, message: FoundMessage, voice: Voice) -> Entry:
        if len(message.sentences) > MOST_VARIANTS:
            raise too_many(len(message.sentences))
        find = cache(lambda voice_id: self._readings.catalog.find(voice_id, even_if_off=True))
        sentences = sorted(message.sentences, key=lambda each: each.rank)
        pairs = list(dict.fromkeys((find(each.voice_id).base_id, tidy(each.text)) for each in sentences))
        longest = max(pairs, key=lambda pair: len(pair[1]), default=(voice.id, ""))
        self._check(longest[1], find(longest[0]))
        return _entry("template", tidy(message.text), voice, pairs)

    def _check(self, text: str, voice: Voice) -> None:
        if voice.is_trial:
            raise RequestError(
                Message(
                    "prepared.trial",
                    "This voice is still on trial. Keep it first, and then prepare its announcements.",
                )
            )
        checked_wording(self._sayable(text, able_voice(voice, voice.id)))

    def _sayable(self, text: str, voice: Voice) -> Wording:
        wording = self._readings.read(text, voice)
        for phrases in wording.phrases:
            self._synthesizer.phrase(phrases[0], voice)
        return wording

    def found(
        self, messages: Sequence[FoundMessage], known: Collection[str]
    ) -> list[tuple[Entry, list[Line]]]:
        """Return each message with the sentences that are to be stored. Those in `known` need no second check."""
        find, ranks, found = cache(self._found_voice), dict[str, int](), []
        seen = Counter[object]()
        secret = Message("prepared.secret", "It may hold a code or a password, so that part is never stored.")

        @cache
        def checked(voice_id: str, text: str) -> tuple[str, Line] | str | None:
            """Return a sentence's message id and line, or why it is left out."""
            voice = find(voice_id)
            # A voice that is missing may come back, and then its audio is still there.
            line = Line(voice.base_id if voice else voice_id, tidy(text))
            if (own_id := message_id(line.voice, line.text)) in known:
                return own_id, line
            try:
                wording = self._sayable(line.text, able_voice(voice, voice_id))
            except PlainError as error:
                return str(error)
            return secret if wording.may_be_secret else (own_id, line) if wording.sentences else None

        for each in sorted((s for message in messages for s in message.sentences), key=lambda s: s.rank):
            if len(ranks) < MOST_FOUND_SENTENCES and isinstance(
                pair := checked(each.voice_id, each.text), tuple
            ):
                ranks.setdefault(pair[0], len(ranks))
        for message in dict.fromkeys(messages):
            results = [checked(each.voice_id, each.text) for each in message.sentences]
            pairs = dict(each for each in results if isinstance(each, tuple))
            lines = [line._replace(rank=ranks[own_id]) for own_id, line in pairs.items() if own_id in ranks]
            reason = message.reason or next((each for each in results if isinstance(each, str)), None)
            voice = find(message.voice_id)
            text = hide_secrets(tidy(message.text), voice.language if voice else "en")
            named = (message.source, text, voice.id if voice else message.voice_id)
            # Two actions of one automation can have the same words, with other values.
            seen[named] += 1
            entry = Entry(
                id_of(*named, seen[named]), "found", named[2], text, None, None, named[0], reason, len(pairs)
            )
            found.append((entry, lines))
        return found

    def _found_voice(self, voice_id: str) -> Voice | None:
        with suppress(RequestError):
            voice = self._readings.catalog.find(voice_id, even_if_off=True)
            return None if voice.is_trial else voice
        return None


def _entry(kind: Kind, text: str, voice: Voice, expansion: Sequence[Sequence[str]] | None = None) -> Entry:
    preset = None if voice.id == voice.base_id else voice.id
    return Entry(id_of(voice.base_id, text), kind, voice.base_id, text, preset, expansion)
