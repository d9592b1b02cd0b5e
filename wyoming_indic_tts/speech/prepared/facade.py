"""All that the rest of the program can ask of prepared speech. None of it touches the disk on the event loop."""

import asyncio
import logging
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from sqlite3 import Connection
from typing import Any, NamedTuple

from ...audio.pcm import silent_pcm
from ...errors import PlainError, RequestError
from ...messages import Message
from ...settings import Settings
from ...text.pronunciations.saved import Pronunciations
from ...voices.catalog import Catalog, Voice
from ..phrases import PhraseReader, Segment
from ..synthesizer import Synthesizer
from ..voice_setup import VoiceSetup
from ..workers.priority import Priority
from . import tables, upkeep
from .backup import CannotStore
from .entries import Entries, most_useful
from .found import FoundMessage
from .listing import Listing
from .playback import Playback
from .reading import Readings
from .record import Entry, speaker_of
from .render import Renderer
from .store import FOUND_PARTS, NotPrepared, Store, part_of
from .tables import LISTED, run

_LOGGER = logging.getLogger(__name__)


class Sample(NamedTuple):
    """What Listen plays: a message to be requested as Home Assistant would, or else its bare audio."""

    text: str
    voice: Voice | None  # None if it is gone
    pcm: bytes


class PreparedSpeech:
    def __init__(
        self,
        settings: Settings,
        synthesizer: Synthesizer,
        setup: VoiceSetup,
        catalog: Catalog,
        pronunciations: Pronunciations,
        new_reader: Callable[[Voice], PhraseReader],
    ) -> None:
        self._settings = settings
        self.store = Store(settings)
        self.readings = Readings(catalog, pronunciations, new_reader)
        self._renderer = renderer = Renderer(self.store, self.readings, synthesizer, setup)
        self._entries = Entries(self.readings, synthesizer)
        self._playback = Playback(self.store, self.readings)
        self.upkeep = upkeep.Upkeep(self.store, self.readings, renderer)
        self._listing = Listing(self.store, self.readings, renderer, self.upkeep)
        self.segments = self._playback.segments
        self.finish = self.upkeep.finish
        self.close = self.upkeep.close
        self.on_stored = self.upkeep.on_stored
        self._found: Sequence[FoundMessage] | None = None if settings.auto_prepare else ()
        self._followed: object = None
        self._following = asyncio.Lock()

    @property
    def revision(self) -> int | None:
        """A number that rises when audio that may have been heard changes; None until the store has been read."""
        return self.store.database.revision

    @property
    def is_renewing(self) -> bool:
        return self.upkeep.is_renewing

    async def run(self) -> None:
        """Keep everything up to date, for as long as a server runs."""
        problem, is_warm = None, False
        while True:
            self.upkeep.woken.clear()
            try:
                if not is_warm:
                    is_warm = True
                    await asyncio.to_thread(self._warm_up)
                if await self.step():
                    continue
                problem = None
            except Exception as error:
                if problem != (problem := str(error)):
                    trace = None if isinstance(error, PlainError) else error
                    _LOGGER.warning("Prepared speech cannot be kept up to date: %s", error, exc_info=trace)
            with suppress(TimeoutError):
                async with asyncio.timeout(upkeep.ROUND_SECONDS):
                    await self.upkeep.woken.wait()

    def _warm_up(self) -> None:
        """Do now what the first message and the first list would wait for, such as loading a language's rules."""
        query = "SELECT voice, max(text) FROM part WHERE position = 0 GROUP BY voice"
        for voice_id, text in self.store.read(lambda db: run(db, query)):
            if voice := self.readings.voice(voice_id):
                self.readings.read(f"<urgent>{text[:100]} 75%, 7:30.", voice)
        self._listing.as_json()

    async def step(self) -> bool:
        """Do one round of the loop, and return whether the next should follow at once."""
        has_more = await self.upkeep.step()
        return (not self._following.locked() and await self._follow()) or has_more

    # Changes

    async def add(self, text: str | FoundMessage, voice: Voice) -> str:
        """Store an announcement or a template, for the loop to make, and return its id."""
        (result,) = await self.add_all([(text, voice)])
        if isinstance(result, PlainError):
            raise result
        return result[0]

    async def add_all(
        self, wanted: Sequence[tuple[str | FoundMessage, Voice]]
    ) -> list[list[str] | PlainError]:
        """Store a list, and return for each text the ids of its entries, or why it was refused."""

        def checked(text: str | FoundMessage, voice: Voice) -> list[Entry] | PlainError:
            try:
                return self._entries.typed(text, voice)
            except PlainError as error:
                return error

        results = await asyncio.to_thread(lambda: [checked(*each) for each in wanted])
        if all(isinstance(each, PlainError) for each in results):
            return [each for each in results if isinstance(each, PlainError)]

        def add(db: Connection) -> list[list[str] | PlainError]:
            return [
                [self.store.add(db, e) for e in each] if isinstance(each, list) else each for each in results
            ]

        added = await asyncio.to_thread(self.store.write, add)
        ids = [entry_id for each in added if isinstance(each, list) for entry_id in each]
        query = (
            f"SELECT message FROM part WHERE entry IN {LISTED} AND (rank = {tables.ANNOUNCEMENT_RANK}) = ?"
        )
        for is_announcement, priority in ((True, Priority.PAGE), (False, Priority.IDLE)):
            self.upkeep.ask_for(
                await asyncio.to_thread(self.store.column, query, ids, is_announcement), priority
            )
        return added

    async def retake(self, entry_id: str, variant: int | None = None) -> None:
        """Ask for another take of an announcement, of a variant or of a found sentence."""
        message_id = await asyncio.to_thread(self.store.ask_for_take, entry_id, variant, self._renderer.voice)
        self.upkeep.ask_for([message_id], Priority.PAGE)

    async def remove(self, entry_id: str) -> None:
        """Delete an announcement, a template or a damaged record."""
        if entry_id not in [each.id for each in await self.entries()]:
            raise NotPrepared
        await asyncio.to_thread(self.store.remove, [entry_id])
        self.upkeep.woken.set()

    async def remove_speakers(self, names: Collection[str]) -> None:
        """Delete all that is stored in the voices of speakers that are being deleted."""
        voices = await asyncio.to_thread(self.store.column, "SELECT DISTINCT voice FROM message")
        voices = [each for each in voices if speaker_of(each) in names]
        ids = [each.id for each in await self.entries() if speaker_of(each.voice) in names]
        if ids or voices:
            await asyncio.to_thread(self.store.remove, ids, voices)
            self.upkeep.woken.set()

    async def follow(self, messages: Sequence[FoundMessage]) -> None:
        """Replace what was found in the home. If it cannot be stored now, the loop tries again."""
        self._found = tuple(messages) if self._settings.auto_prepare else ()
        with suppress(CannotStore):
            await self._follow()
        self.upkeep.woken.set()

    async def _follow(self) -> bool:
        """Store what was last found, if it is not stored, and return whether that was so."""

        def follow(messages: Sequence[FoundMessage]) -> bool:
            # An id may come to mean another speaker, and an index that was made again has no found speech.
            voices, database = self.readings.catalog.voices(), self.store.database
            if (messages, voices, database.identity) == self._followed:
                return False
            known = set(self.store.column(f"SELECT message FROM {FOUND_PARTS}"))
            if not known:  # checking thousands of new sentences takes a while, and an alarm should not wait
                self.store.follow(self._entries.found(most_useful(messages), known))
            self.store.follow(self._entries.found(messages, known))
            self._followed = (messages, voices, database.identity)
            return True

        async with self._following:
            return self._found is not None and await asyncio.to_thread(follow, self._found)

    # Questions

    async def has(self, segment: Segment, voice: Voice) -> bool:
        with suppress(CannotStore):
            return await asyncio.to_thread(self._playback.has, segment, segment.voice or voice)
        return False

    async def entries(self) -> list[Entry]:
        """Return the household's announcements and templates, and the damaged records."""
        where = "kind != 'found' ORDER BY voice, text"
        return await asyncio.to_thread(self.store.read, lambda db: tables.entries(db, where))

    async def texts(self, speakers: Collection[str] | None = None) -> list[str]:
        """Return what the household typed, for all speakers or for these."""
        return [
            each.text
            for each in await self.entries()
            if speakers is None or speaker_of(each.voice) in speakers
        ]

    async def has_trouble(self) -> bool:
        return await asyncio.to_thread(self._listing.has_trouble)

    async def as_json(self, most_reviewed: int | None = upkeep.REVIEWED_AT_ONCE) -> dict[str, Any]:
        def listed() -> dict[str, Any]:
            with suppress(CannotStore):  # the list is needed most on a full disk
                self.upkeep.review(most_reviewed)
                self.store.verify()
            return self._listing.as_json()

        return await asyncio.to_thread(listed)

    async def variants(self, entry_id: str, words: Sequence[str] = (), start: int = 0) -> dict[str, Any]:
        return await asyncio.to_thread(self._listing.variants, entry_id, words, start)

    async def sample(self, entry_id: str, variant: int | None = None) -> Sample:
        return await asyncio.to_thread(self._sample, entry_id, variant)

    def _sample(self, entry_id: str, variant: int | None) -> Sample:
        entry, line, message = self.store.read(lambda db: part_of(db, entry_id, variant))
        if message.audio is None:
            raise RequestError(
                Message("prepared.not-made", "This has not been made yet. Try again when it is ready.")
            )
        if not all(self.store.pcm(message, [each]) for each in message.audio.digests):
            raise RequestError(
                Message(
                    "prepared.damaged-audio",
                    "The audio is damaged, or has just been replaced. Try again when it is ready.",
                )
            )
        voice = self.readings.voice(line.voice)
        with suppress(RequestError):
            asked = self.readings.catalog.find(entry.preset or entry.voice, even_if_off=True)
            voice = asked if voice and asked.base_id == voice.id else voice
        if voice:
            return Sample(line.text, voice, b"")
        clips = zip(message.audio.clips, self.store.pcm(message, message.audio.digests) or (), strict=False)
        return Sample(line.text, None, b"".join(silent_pcm(clip.pause) + pcm for clip, pcm in clips))
