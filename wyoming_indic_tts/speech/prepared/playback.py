"""Playing the prepared sentences of a message, as it arrives, from their stored audio."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass, replace
from sqlite3 import Connection

from ...voices.catalog import Voice
from ..phrases import PAUSE_WITHIN_SENTENCE, PhraseReader, Segment
from . import tables
from .backup import CannotStore
from .reading import Readings
from .record import Clip, SpokenSentence, StoredMessage, id_of
from .store import Store
from .wording import Phrases, cuts_of, described, is_question, sentences_of, spoken_form, tidy, written_form

_LOGGER = logging.getLogger(__name__)

# Where the next words decide which take is meant, a stream that has gone quiet is waited for this long.
LONGEST_WAIT_SECONDS = 2.0


@dataclass(frozen=True)
class _Sentence:
    phrases: Phrases
    voice: Voice
    spoken: tuple[SpokenSentence, ...]  # empty for a sound or a closing pause


@dataclass(frozen=True)
class _Match:
    stored: StoredMessage
    sentences: int  # how many of the waiting ones `clips` say; 0 if the audio cannot be cut there
    clips: Sequence[Clip]
    is_open: bool  # more text could yet show that this is the one meant
    rank: tuple[int, ...]

    @property
    def digests(self) -> list[str]:
        return [clip.digest for clip in self.clips]


class _Message:
    """The sentences that have been played, and those that have been read ahead."""

    def __init__(self, reader: PhraseReader, voice: Voice, readings: Readings) -> None:
        self.reader = reader
        self.played: tuple[SpokenSentence, ...] = ()
        self.waiting: list[_Sentence] = []
        self.has_ended = False
        self.last: StoredMessage | None = None  # which played the sentence before
        self.as_written: dict[str, tuple[SpokenSentence, ...]] = {}  # by the id of a message with its text
        self._written = (0, "")
        self._voice = voice
        self._readings = readings
        self._sentences = sentences_of(reader)
        self._next: asyncio.Future[Phrases | None] | None = None

    def written(self) -> str:
        """Return the written form of the text so far."""
        if self._written[0] != len(self.reader.text):
            self._written = (len(self.reader.text), written_form(self.reader.text_without_asides))
        return self._written[1]

    async def read(self) -> None:
        coming, self._next = self._next or anext(self._sentences, None), None
        if phrases := await coming:
            voice = phrases[0].voice or self._voice
            sentence = described(phrases, self._readings.emotion(phrases, voice))
            self.waiting.append(_Sentence(phrases, voice, spoken_form([sentence]) if sentence.text else ()))
        else:
            self.has_ended = True

    async def read_ahead(self) -> bool:
        """Read one more sentence, and return False if the text has stopped coming."""
        self._next = self._next or asyncio.ensure_future(anext(self._sentences, None))
        length = None
        while not self._next.done() and (length != len(self.reader.text) or self.reader.is_complete):
            length = len(self.reader.text)
            await asyncio.wait([self._next], timeout=LONGEST_WAIT_SECONDS)
        if not self._next.done():
            return False
        await self.read()
        return True

    def take(self, count: int) -> list[_Sentence]:
        taken, self.waiting = self.waiting[:count], self.waiting[count:]
        self.played += tuple(spoken for sentence in taken for spoken in sentence.spoken)
        return taken

    def close(self) -> None:
        if self._next:
            self._next.cancel()


class Playback:
    def __init__(self, store: Store, readings: Readings) -> None:
        self._store = store
        self._readings = readings

    async def segments(self, reader: PhraseReader, voice: Voice) -> AsyncGenerator[Segment, None]:
        """Yield the reader's segments, those that were prepared with their audio and the message's delivery."""
        message, is_readable = _Message(reader, voice, self._readings), True
        try:
            while message.waiting or not message.has_ended:
                if not message.waiting:
                    await message.read()
                    continue
                stored, first = None, message.waiting[0]
                try:
                    for each in filter(None, (first.voice, first.voice.in_place_of)):
                        if first.spoken and is_readable and not stored:
                            stored = await self._stored(message, each)
                except CannotStore as error:
                    _LOGGER.warning("Prepared speech is passed over: %s", error)
                    is_readable = False
                for segment in stored or message.take(1)[0].phrases:
                    yield segment
        finally:
            message.close()

    def has(self, segment: Segment, voice: Voice) -> bool:
        """Return whether a stored sentence says this phrase. It blocks."""
        # A long sentence is cut into phrases, and not always at the same places.
        is_part = not segment.ends_sentence or segment.pause == PAUSE_WITHIN_SENTENCE
        query = f"""SELECT 1 FROM sentence WHERE speaker = ? AND {"instr(words, ?)" if is_part else "words = ?"}
            AND language = ? AND emotion = ? LIMIT 1"""
        spoken = spoken_form([described([segment], self._readings.emotion([segment], voice))])
        keys = [tables.sentence_key(voice.base_id, each) for each in spoken]
        return self._store.read(lambda db: all(tables.column(db, query, *key) for key in keys))

    async def _stored(self, message: _Message, voice: Voice) -> list[Segment] | None:
        """Take the next sentences from the message, if there is audio for them."""
        unreadable: list[list[str]] = []
        may_wait = True
        while True:
            text = (message.reader.text_without_asides, message.written())
            matches = [
                match
                for stored, start, is_written in await asyncio.to_thread(
                    self._candidates, message, voice, *text
                )
                if (match := _match(stored, start, is_written, message, voice))
                and match.digests not in unreadable
            ]
            best = max(
                (match for match in matches if match.clips), key=lambda match: match.rank, default=None
            )
            wanted = best.digests if best else None
            if may_wait and any(match.is_open and match.digests != wanted for match in matches):
                may_wait = await message.read_ahead()
                continue
            if best is None:
                return None
            if audio := await asyncio.to_thread(self._store.pcm, best.stored, best.digests):
                taken, message.last = message.take(best.sentences), best.stored
                first, words = taken[0].phrases[0], " ".join(s.text for each in taken for s in each.phrases)
                return [
                    replace(first, text=words, pause=clip.pause if at else first.pause, audio=pcm)
                    for at, (clip, pcm) in enumerate(zip(best.clips, audio, strict=True))
                ]
            unreadable.append(best.digests)  # damaged, or replaced this very moment

    def _candidates(
        self, message: _Message, voice: Voice, text: str, written: str
    ) -> list[tuple[StoredMessage, int, bool]]:
        """Return what may say the next sentence, with how many come before it there, and whether by its text."""
        if not self._store.database.exists():
            return []
        # Thousands may share one sentence, so those around it help to find the one that is meant.
        wanted = dict.fromkeys(
            each.spoken[0] for each in (message.waiting[0], message.waiting[-1]) if each.spoken
        )

        def look(db: Connection) -> tuple[list[StoredMessage], list[StoredMessage]]:
            by_sentence = [each for spoken in wanted for each in with_sentence(db, voice.base_id, spoken)]
            if message.last:
                by_sentence += tables.messages(db, "id = ? AND voice = ?", message.last.id, voice.base_id)
            return by_sentence, tables.messages(
                db, "written = ? AND audio NOT NULL", id_of(voice.base_id, written)
            )

        by_sentence, by_text = self._store.read(look)
        found = [
            (each, start, False)
            for each in by_sentence
            for start, spoken in enumerate(each.spoken)
            if spoken == message.waiting[0].spoken[0]
        ]
        # Other spacing can make other sentences, so the same message is laid against its own reading.
        for each in by_text:
            if each.id not in message.as_written:
                message.as_written[each.id] = self._readings.read(text, message.waiting[0].voice).spoken
            found.append((replace(each, spoken=message.as_written[each.id]), len(message.played), True))
        return found


def with_sentence(db: Connection, voice_id: str, spoken: SpokenSentence) -> list[StoredMessage]:
    """Return messages that can be cut at this sentence: one for each audio of it, and each place."""
    # Seeking from one group to the next spares reading the thousands of variants that may be in each.
    query = """SELECT piece, start, is_last, voice, message FROM sentence
        WHERE speaker = ? AND words = ? AND language = ? AND emotion = ?
        AND (piece, start, is_last, voice, message) > (?, ?, ?, ?, '~')
        ORDER BY piece, start, is_last, voice LIMIT 1"""
    ids, group = [], ["", 0, 0, ""]
    while rows := tables.run(db, query, *tables.sentence_key(voice_id, spoken), *group):
        *group, message_id = rows[0]
        ids.append(message_id)
    return tables.messages(db, f"id IN {tables.LISTED}", ids)


def _match(
    stored: StoredMessage, start: int, is_written: bool, message: _Message, voice: Voice
) -> _Match | None:
    if stored.audio is None or start not in (cuts := cuts_of(stored.audio, stored.spoken)):
        return None
    end, count, cut = start, 0, None
    for sentence in message.waiting:
        expected = stored.spoken[end : end + len(sentence.spoken)]
        if sentence.spoken != expected or not (cut or _goes_on(sentence, expected, message.waiting[0])):
            break
        end, count = end + len(expected), count + 1
        if cut is None and end in cuts:
            cut = (count, end)
    if end == start:
        return None
    agrees, is_whole = count == len(message.waiting), end == len(stored.spoken)
    may_be_message = (
        agrees and stored.spoken[:start] == message.played and (is_whole or not message.has_ended)
    )
    if is_written:  # its sentences are then the message's own
        has_same_tone = is_question(stored.text) == is_question(message.reader.text.rstrip())
    else:
        has_same_tone = stored.spoken[start].is_question == message.waiting[0].spoken[0].is_question
    rank = (
        may_be_message and is_whole,
        stored.voice == voice.base_id,
        is_written and stored.text == tidy(message.reader.text),
        may_be_message,
        is_whole and not start,
        end - start,
        has_same_tone,
        is_written,
        # A take was chosen for its own message. For another message, the ordinary one is the safer.
        stored.take if may_be_message and is_whole else -stored.take,
    )
    clips = stored.audio.clips[cuts[start] : cuts[cut[1]]] if cut else []
    is_open = not message.has_ended and (may_be_message or (agrees and not cut))
    return _Match(stored, cut[0] if cut else 0, clips, is_open, rank)


def _goes_on(sentence: _Sentence, expected: Sequence[SpokenSentence], first: _Sentence) -> bool:
    """Return whether audio that cannot be cut before this sentence may run on into it."""
    if sentence is first:
        return True
    own, theirs = sentence.phrases[0], first.phrases[0]
    is_delivered_alike = (own.rate, own.volume, own.voice) == (theirs.rate, theirs.volume, theirs.voice)
    return bool(expected) and is_delivered_alike and sentence.spoken[0].asked_pause == expected[0].asked_pause
