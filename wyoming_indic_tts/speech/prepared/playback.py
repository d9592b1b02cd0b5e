"""Playing the prepared sentences of a message, as it arrives, from their stored audio."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Sequence
from dataclasses import dataclass, replace

from ...voices.catalog import Voice
from ..phrases import PhraseReader, Segment
from .index import AudioIndex, Playable
from .reading import Readings
from .record import Clip, tidy
from .wording import Phrases, SpokenSentence, described, is_question, sentences_of, spoken_form, written_form

# Where the next words decide which take is meant, a stream that has gone quiet is waited for this long.
LONGEST_WAIT_SECONDS = 2.0


@dataclass(frozen=True)
class _Sentence:
    phrases: Phrases
    spoken: tuple[SpokenSentence, ...]  # empty for a sound or a closing pause


@dataclass(frozen=True)
class _Match:
    playable: Playable
    sentences: int  # how many of the waiting ones `clips` say; 0 if the audio cannot be cut there
    clips: Sequence[Clip]
    is_open: bool  # more text could yet show that this is the one meant
    rank: tuple[int, ...]

    @property
    def checksums(self) -> list[str]:
        return [self.playable.announcement.phrases[clip.key] for clip in self.clips]


class _Message:
    """The sentences that have been played, and those that have been read ahead."""

    def __init__(self, reader: PhraseReader, emotion: Callable[[Phrases], str | None]) -> None:
        self.reader = reader
        self.played: tuple[SpokenSentence, ...] = ()
        self.waiting: list[_Sentence] = []
        self.has_ended = False
        self._written = (0, "")
        self._emotion = emotion
        self._sentences = sentences_of(reader)
        self._next: asyncio.Future[Phrases | None] | None = None

    def written(self) -> str:
        """The written form of the text so far."""
        if self._written[0] != len(self.reader.text):
            self._written = (len(self.reader.text), written_form(self.reader.text))
        return self._written[1]

    async def read(self) -> None:
        coming, self._next = self._next or anext(self._sentences, None), None
        if phrases := await coming:
            spoken = spoken_form([described(phrases, self._emotion(phrases))]) if phrases[0].text else ()
            self.waiting.append(_Sentence(phrases, spoken))
        else:
            self.has_ended = True

    async def read_ahead(self) -> bool:
        """False if the text has stopped coming."""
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
    def __init__(self, index: AudioIndex, readings: Readings) -> None:
        self._index = index
        self._readings = readings

    async def segments(self, reader: PhraseReader, voice: Voice) -> AsyncGenerator[Segment, None]:
        """The reader's segments, those that were prepared with their audio and the message's own delivery."""
        message = _Message(reader, lambda phrases: self._readings.emotion(phrases, voice))
        as_written: dict[Playable, Playable] = {}
        try:
            while message.waiting or not message.has_ended:
                if not message.waiting:
                    await message.read()
                    continue
                stored = await self._stored(message, voice, as_written) if message.waiting[0].spoken else None
                for segment in stored or message.take(1)[0].phrases:
                    yield segment
        finally:
            message.close()

    async def _stored(
        self, message: _Message, voice: Voice, as_written: dict[Playable, Playable]
    ) -> list[Segment] | None:
        """Take the next sentences from the message, if there is audio for them."""
        unreadable: set[tuple[str, str]] = set()
        is_patient = True
        while True:
            matches = [
                match
                for playable, start, is_written in await self._candidates(message, voice, as_written)
                if (playable.announcement.id, playable.announcement.fingerprint) not in unreadable
                and (match := _match(playable, start, is_written, message, voice))
            ]
            best = max(
                (match for match in matches if match.clips), key=lambda match: match.rank, default=None
            )
            wanted = best.checksums if best else None
            if is_patient and any(match.is_open and match.checksums != wanted for match in matches):
                is_patient = await message.read_ahead()
                continue
            if best is None:
                return None
            store, announcement = best.playable.store, best.playable.announcement
            audio = [await asyncio.to_thread(store.audio, announcement, clip.key) for clip in best.clips]
            if all(audio):
                taken = message.take(best.sentences)
                has_code = any(sentence.phrases[0].has_code for sentence in taken)
                first, text = taken[0].phrases[0], " ".join(s.text for each in taken for s in each.phrases)
                return [
                    replace(
                        first,
                        text=text,
                        pause=clip.pause if at else first.pause,
                        audio=pcm,
                        has_code=has_code,
                    )
                    for at, (clip, pcm) in enumerate(zip(best.clips, audio, strict=True))
                ]
            # Damaged, or replaced this very moment.
            unreadable.add((announcement.id, announcement.fingerprint))

    async def _candidates(
        self, message: _Message, voice: Voice, as_written: dict[Playable, Playable]
    ) -> list[tuple[Playable, int, bool]]:
        index = await self._index.of(voice.speaker.name)
        found = [(*each, False) for each in index.by_sentence(message.waiting[0].spoken[0])]
        if not index.is_empty:
            # Other spacing can make other sentences, so the same message is laid against its own reading.
            for playable in index.by_message(voice.base_id, message.written()):
                if playable not in as_written:
                    wording = await self._readings.read(message.reader.text, voice)
                    as_written[playable] = Playable.of(playable.store, playable.announcement, wording)
                found.append((as_written[playable], len(message.played), True))
        return found


def _match(
    playable: Playable, start: int, is_written: bool, message: _Message, voice: Voice
) -> _Match | None:
    if start not in playable.cuts:
        return None
    end, count, cut = start, 0, None
    for sentence in message.waiting:
        expected = playable.spoken[end : end + len(sentence.spoken)]
        if sentence.spoken != expected or not (cut or _goes_on(sentence, expected, message.waiting[0])):
            break
        end, count = end + len(expected), count + 1
        if cut is None and end in playable.cuts:
            cut = (count, end)
    if end == start:
        return None
    announcement = playable.announcement
    agrees, is_whole = count == len(message.waiting), end == len(playable.spoken)
    may_be_message = (
        agrees and playable.spoken[:start] == message.played and (is_whole or not message.has_ended)
    )
    if is_written:  # its sentences are then the message's own
        has_same_tone = is_question(announcement.text) == is_question(message.reader.text.rstrip())
    else:
        has_same_tone = playable.spoken[start].is_question == message.waiting[0].spoken[0].is_question
    rank = (
        may_be_message and is_whole,
        announcement.voice == voice.base_id,
        is_written and announcement.text == tidy(message.reader.text),
        may_be_message,
        is_whole and not start,
        end - start,
        has_same_tone,
        is_written,
        # A take was chosen for its own message. For another message, the ordinary one is the safer.
        announcement.take if may_be_message and is_whole else -announcement.take,
    )
    clips = playable.clips[playable.cuts[start] : playable.cuts[cut[1]]] if cut else []
    is_open = not message.has_ended and (may_be_message or (agrees and not cut))
    return _Match(playable, cut[0] if cut else 0, clips, is_open, rank)


def _goes_on(sentence: _Sentence, expected: Sequence[SpokenSentence], first: _Sentence) -> bool:
    """Whether audio that cannot be cut before this sentence may run on into it."""
    if sentence is first:
        return True
    own, theirs = sentence.phrases[0], first.phrases[0]
    is_delivered_alike = (own.rate, own.volume) == (theirs.rate, theirs.volume)
    return bool(expected) and is_delivered_alike and sentence.spoken[0].asked_pause == expected[0].asked_pause
