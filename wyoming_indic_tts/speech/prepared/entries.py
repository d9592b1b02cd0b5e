"""Turning what the household typed, and what was found in the home, into entries. All of this blocks."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache

from ...errors import PlainError, RequestError
from ...messages import Message
from ...settings import DEFAULT_LANGUAGE
from ...text.reader import hide_secrets
from ...voices.catalog import Voice
from ..synthesizer import Synthesizer
from .found import FoundMessage
from .reading import Readings, Wording
from .record import Entry, Kind, Line, id_of
from .render import able_voice, checked_wording, voice_problem
from .templates import MOST_VARIANTS, too_many, variants_of
from .wording import message_id, tidy

MOST_FOUND_SENTENCES = 3000
STORED_FIRST = 50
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

    def _by_voice(self, text: str, voice: Voice) -> list[tuple[str, Voice]]:
        """Cut a text where a `<voice>` span begins or ends, since stored audio belongs to one voice."""
        pieces, opened, spoken = _VOICE_TAG.split(text), [""], []
        for tag, piece in zip(["", *pieces[1::2]], pieces[::2], strict=True) if len(pieces) > 1 else ():
            opened = (opened[:-1] or [""]) if tag.startswith("</") else [*opened, tag]
            if phrases := self._readings.read(opened[-1] + piece, voice).phrases:
                spoken.append((piece.strip(), phrases[0][0].voice or voice))
        # A single span keeps the tags around it, such as a chime or an emotion.
        return (
            spoken if len(spoken) > 1 else [(tidy("".join(pieces[::2])), spoken[0][1] if spoken else voice)]
        )

    def _expanded(self, message: FoundMessage, voice: Voice) -> Entry:
        if len(message.sentences) > MOST_VARIANTS:
            raise too_many(len(message.sentences))
        sentences = sorted(message.sentences, key=lambda each: each.rank)
        pieces = [piece for each in sentences for piece in self._by_voice(tidy(each.text), voice)]
        self._check(*max(pieces, key=lambda piece: len(piece[0]), default=("", voice)))
        pairs = list(dict.fromkeys((speaker.base_id, text) for text, speaker in pieces))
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
        find = cache(self._found_voice)
        checked = cache(lambda voice_id, text: self._checked(tidy(text), find(voice_id), voice_id, known))
        ranks: dict[str, int] = {}
        for each in sorted((s for message in messages for s in message.sentences), key=lambda s: s.rank):
            for own_id in checked(each.voice_id, each.text)[0]:
                if len(ranks) < MOST_FOUND_SENTENCES:
                    ranks.setdefault(own_id, len(ranks))
        found, seen = [], Counter[object]()
        for message in dict.fromkeys(messages):
            results = [checked(each.voice_id, each.text) for each in message.sentences]
            wanted = {own_id: line for lines, _ in results for own_id, line in lines.items()}
            lines = [line._replace(rank=ranks[own_id]) for own_id, line in wanted.items() if own_id in ranks]
            reason = message.reason or next((problem for _, problem in results if problem), None)
            voice = find(message.voice_id)
            text = hide_secrets(tidy(message.text), voice.language if voice else DEFAULT_LANGUAGE)
            source, voice_id = message.source, voice.id if voice else message.voice_id
            # Two actions of one automation can have the same words, with other values.
            seen[source, text, voice_id] += 1
            entry_id = id_of(source, text, voice_id, seen[source, text, voice_id])
            entry = Entry(entry_id, "found", voice_id, text, source=source, reason=reason, wanted=len(wanted))
            found.append((entry, lines))
        return found

    def _checked(
        self, sentence: str, voice: Voice | None, voice_id: str, known: Collection[str]
    ) -> tuple[dict[str, Line], str | None]:
        """Return the lines of a found sentence by their message ids, or else why it is left out."""
        if voice is None:  # it may come back, and then its audio is still there
            own_id = message_id(voice_id, sentence)
            return {own_id: Line(voice_id, sentence)} if own_id in known else {}, voice_problem(
                None, voice_id
            )
        lines = {}
        try:
            for text, speaker in self._by_voice(sentence, voice):
                if (own_id := message_id(speaker.base_id, text)) not in known:
                    wording = self._sayable(text, able_voice(speaker, speaker.id))
                    if wording.may_be_secret:
                        return {}, Message(
                            "prepared.secret",
                            "It may hold a code or a password, so that part is never stored.",
                        )
                    if not wording.sentences:
                        continue
                lines[own_id] = Line(speaker.base_id, text)
        except PlainError as error:
            return {}, str(error)
        return lines, None

    def _found_voice(self, voice_id: str) -> Voice | None:
        with suppress(RequestError):
            voice = self._readings.catalog.find(voice_id, even_if_off=True)
            return None if voice.is_trial else voice
        return None


def most_useful(messages: Sequence[FoundMessage]) -> list[FoundMessage]:
    """Return the messages that have the few best sentences, with only those."""
    sentences = (each for message in messages for each in message.sentences)
    best = set(sorted(sentences, key=lambda each: each.rank)[:STORED_FIRST])
    cut = (
        replace(message, sentences=tuple(filter(best.__contains__, message.sentences)))
        for message in messages
    )
    return [message for message in cut if message.sentences]


def _entry(kind: Kind, text: str, voice: Voice, expansion: Sequence[Sequence[str]] | None = None) -> Entry:
    preset = None if voice.id == voice.base_id else voice.id
    return Entry(id_of(voice.base_id, text), kind, voice.base_id, text, preset, expansion)
