"""The one loop: it marks what is out of date, and then renders whatever is due, the most useful first."""

import asyncio
import itertools
import logging
import shutil
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from sqlite3 import Connection

from filelock import FileLock, Timeout

from ...errors import EngineError, ModelError, PlainError
from ...files import stamp_of
from ...messages import Message
from ...voices.catalog import Voice
from ..workers.priority import Priority
from . import tables
from .backup import CannotStore
from .reading import Readings
from .record import Change, SpokenSentence, StoredMessage
from .render import IN_FLIGHT, Renderer, all_or_none
from .store import Store
from .tables import LISTED, run

_LOGGER = logging.getLogger(__name__)

ROUND_SECONDS = 2.0
FIRST_RETRY_SECONDS = 30.0
LONGEST_RETRY_SECONDS = 3600.0
TIDY_SECONDS = 60.0  # while there is work
# Variants can take hundreds of megabytes, and must not fill the disk that Home Assistant runs on.
LEAST_FREE_BYTES = 200_000_000
REVIEWED_AT_ONCE = 100
# An engine goes on while it has work among this many, so that two do not keep pushing each other out of memory.
QUEUE_LENGTH = 200


@dataclass(frozen=True)
class Failure:
    problem: str
    delay: float
    retry_at: float
    was_retake: bool


@dataclass
class _Round:
    """What a look at the disk has found to do."""

    start: list[StoredMessage] = field(default_factory=list)
    still_due: Collection[str] = ()
    waiting: list[Voice] = field(default_factory=list)
    has_more: bool = False


class Upkeep:
    def __init__(self, store: Store, readings: Readings, renderer: Renderer) -> None:
        self._store = store
        self._readings = readings
        self._renderer = renderer
        self.on_stored: list[Callable[[], None]] = []
        # Each of these is by message id.
        self.running: dict[str, tuple[asyncio.Task[None], StoredMessage, Priority]] = {}
        self.failures: dict[str, Failure] = {}
        self.same_takes: set[str] = set()  # another take came out as the very same audio
        self._asked: set[str] = set()  # somebody is waiting for these
        self.woken = asyncio.Event()
        self._engine = ""
        self._progress = (
            0.0,
            0.0,
            0,
        )  # when the present work began, when it last made a message, and how many
        self._tidied: tuple[object, object, float] | None = None  # the rows and the folders then, and when

    @property
    def is_renewing(self) -> bool:
        return any(message.change for _, message, _ in self.running.values())

    @property
    def seconds_each(self) -> float | None:
        """How long a message has lately taken, while there is work in hand."""
        began, last, count = self._progress
        return (last - began) / count if count else None

    def ask_for(self, message_ids: Collection[str], priority: Priority) -> None:
        """Try these again at once, and ahead of idle work if `priority` says so."""
        for each in message_ids:
            self.failures.pop(each, None)
            self.same_takes.discard(each)
        if priority < Priority.IDLE:
            self._asked = self._asked | set(message_ids)
        self.woken.set()

    def low_disk(self) -> str | None:
        with suppress(OSError):
            if shutil.disk_usage(self._store.variants_folder).free < LEAST_FREE_BYTES:
                return Message(
                    "prepared.low-disk",
                    "The disk has less than {megabytes} MB free. Free some space.",
                    megabytes=LEAST_FREE_BYTES // 10**6,
                )
        return None

    async def step(self) -> bool:
        """Start what is due, and return whether the next round should follow at once."""
        asked, running = self._asked, {each: priority for each, (_, _, priority) in self.running.items()}
        found = await asyncio.to_thread(self._look, asked, running)
        self._asked = self._asked - (asked - set(found.still_due))
        for voice in found.waiting:
            self._renderer.provide_soon(voice)
        for each, (task, _, priority) in list(self.running.items()):
            is_hurried = each in self._asked and priority == Priority.IDLE
            if (each not in found.still_due or is_hurried) and each != self._renderer.saving:
                task.cancel()
        for message in found.start:
            priority = Priority.PAGE if message.id in asked or message.wants_take else Priority.IDLE
            task = asyncio.create_task(self._attempt(message, priority))
            self.running[message.id] = (task, message, priority)
            task.add_done_callback(self._ended)
        if not self.running or not self._progress[0]:
            self._progress = (time.monotonic() if self.running else 0.0, 0.0, 0)
        return found.has_more

    def _ended(self, task: asyncio.Task[None]) -> None:
        self.running = {each: work for each, work in self.running.items() if work[0] is not task}
        self.woken.set()

    async def close(self) -> None:
        tasks = [task for task, _, _ in self.running.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def finish(self, entry_ids: Sequence[str], progress: Callable[[int, int], None]) -> None:
        """Make all that these entries lack, for a program that has no loop. A server leaves the work to it."""
        await asyncio.to_thread(self.review, None)
        await asyncio.to_thread(self._store.verify)
        where = f"is_due AND id IN (SELECT message FROM part WHERE entry IN {LISTED}) ORDER BY rank"
        due = await asyncio.to_thread(self._store.messages, where, list(entry_ids))
        queue, done, total = iter(due), 0, len(due)

        async def work_through() -> None:
            nonlocal done
            for message in queue:
                if not message.is_kept and (problem := await asyncio.to_thread(self.low_disk)):
                    raise CannotStore(problem)
                await self._attempt(message, Priority.PAGE, fatal=(ModelError, CannotStore))
                done += 1
                progress(done, total)

        lock = self._command_lock()
        with suppress(Timeout):  # two commands at once may make a message twice, and one of them stores it
            await asyncio.to_thread(lock.acquire, 1)
        try:
            if due:
                progress(done, total)
            await all_or_none(work_through() for _ in range(IN_FLIGHT))
        finally:
            lock.release()
        await asyncio.to_thread(self._store.sweep)

    async def _attempt(
        self, message: StoredMessage, priority: Priority, fatal: tuple[type[PlainError], ...] = ()
    ) -> None:
        try:
            outcome = await self._renderer.render(message, priority)
        except fatal:
            raise
        except Exception as error:
            await self._note_failure(message, error)
            return
        self.failures.pop(message.id, None)
        if outcome == "same":
            self.same_takes.add(message.id)
        elif outcome == "stored":
            self._progress = (
                self._progress[0],
                time.monotonic(),
                self._progress[2] + bool(self._progress[0]),
            )
            if message.audio and message.is_kept and not message.wants_take:
                _LOGGER.info("Rendered a prepared announcement in %s again", message.voice)
            for tell in self.on_stored:
                tell()

    async def _note_failure(self, message: StoredMessage, error: Exception) -> None:
        if not isinstance(error, PlainError):
            _LOGGER.error("Preparing a message failed unexpectedly", exc_info=error)
            error = EngineError(
                Message("prepared.failed", "Preparing it failed unexpectedly. See the server's log.")
            )
        elif not any(each.problem == str(error) for each in self.failures.values()):
            _LOGGER.warning("A message cannot be prepared in %s: %s", message.voice, error)
        earlier = self.failures.get(message.id)
        delay = min(2 * earlier.delay, LONGEST_RETRY_SECONDS) if earlier else FIRST_RETRY_SECONDS
        gives_up = message.wants_take and not isinstance(error, ModelError | CannotStore)
        self.failures[message.id] = Failure(str(error), delay, time.monotonic() + delay, gives_up)
        if gives_up:
            with suppress(CannotStore):
                await asyncio.to_thread(self._store.give_up_take, message)

    # What follows runs in a thread.

    def review(self, most: int | None = REVIEWED_AT_ONCE) -> bool:
        """Read again the messages whose voice or spelling may have changed. Return whether more remain."""
        readings, outdated = self._readings, {}
        verdicts: list[tuple[StoredMessage, Change | None, tuple[SpokenSentence, ...], str]] = []
        for voice_id, languages, checked in self._store.read(_checked_groups):
            voice = readings.voice(voice_id)
            if voice and (sources := readings.sources(voice, languages.split())) != checked:
                outdated[voice_id, languages, checked] = (voice, sources)
        where = "voice = ? AND languages = ? AND checked = ? AND is_kept = ? LIMIT ?"
        for is_kept, (group, (voice, sources)) in itertools.product((True, False), outdated.items()):
            limit = -1 if most is None else most - len(verdicts)
            for message in self._store.messages(where, *group, is_kept, limit):
                assert message.audio
                wording = readings.read(message.text, voice)
                change = readings.change(message.audio, message.take > 0, wording, voice)
                verdicts.append((message, change, wording.spoken or message.spoken, sources))

        def mark(db: Connection) -> None:
            for message, change, spoken, sources in verdicts:
                for now in tables.messages(db, "id = ?", message.id):
                    if now.audio == message.audio:
                        db.execute("UPDATE message SET checked = ? WHERE id = ?", [sources, now.id])
                        if (change, spoken) != (now.change, now.spoken):
                            tables.put_message(db, replace(now, change=change, spoken=spoken))
                            self.failures.pop(now.id, None)

        if verdicts:
            self._store.write(mark, backs_up=False)
        return len(verdicts) == most

    def _look(self, asked: set[str], running: dict[str, Priority]) -> _Round:
        store, found, engines = self._store, _Round(has_more=self.review()), {}
        if store.suspects:
            store.verify()
        for voice_id in store.column("SELECT DISTINCT voice FROM message WHERE is_due"):
            if (voice := self._readings.voice(voice_id)) and not voice.off_reason:
                if self._renderer.is_ready(voice):
                    engines[voice_id] = voice.speaker.engine
                else:
                    found.waiting.append(voice)
        if engines or asked or running:
            query = f"SELECT id FROM message WHERE id IN {LISTED} AND is_due"
            found.still_due = set(store.column(query, [*asked, *running]))
            found.start = store.messages(f"id IN {LISTED} ORDER BY rank", self._next(engines, asked, running))
        found.has_more |= self._tidy(is_idle=not running and not found.start)
        return found

    def _next(self, engines: dict[str, str], asked: set[str], running: dict[str, Priority]) -> list[str]:
        """Return the ids of the messages to start. `engines` has the engine of each voice that is ready."""
        resting = [each for each, fault in self.failures.copy().items() if time.monotonic() < fault.retry_at]
        query = f"""SELECT id, voice FROM message INDEXED BY message_due WHERE is_due AND voice IN {LISTED}
            AND id NOT IN {LISTED} AND (is_kept OR ?) AND (wants_take OR id IN {LISTED}) = ? ORDER BY rank LIMIT ?"""
        which = (engines, [*running, *resting], not self.low_disk(), asked)
        idle = list(running.values()).count(Priority.IDLE)
        awaited = self._store.column(query, *which, True, max(0, IN_FLIGHT - len(running) + idle))
        if self._is_command_running():
            return awaited
        queue = self._store.read(lambda db: run(db, query, *which, False, QUEUE_LENGTH))
        if queue and not idle and all(engines[voice] != self._engine for _, voice in queue):
            self._engine = engines[queue[0]["voice"]]
        others = [each for each, voice in queue if engines[voice] == self._engine]
        return awaited + others[: max(0, IN_FLIGHT - idle)]

    def _tidy(self, is_idle: bool) -> bool:
        """Lay the rows against the files, at the start and when either has changed. Return whether it did."""
        store, last = self._store, self._tidied
        rows = (store.database.changes, store.database.needs_backup)
        folders = [stamp_of(store.audio_dir(is_kept)) for is_kept in (True, False)]
        if last is None:
            store.database.check()
        elif (rows, folders) == last[:2] or not (is_idle or time.monotonic() > last[2] + TIDY_SECONDS):
            return False
        store.verify(with_variants=True)
        if (
            last is None or rows != last[0]
        ):  # files that have come by themselves may be a backup on its way in
            store.sweep()
        self._tidied = (rows, folders, time.monotonic())
        return True

    def _command_lock(self) -> FileLock:
        return FileLock(self._store.variants_folder / ".preparing.lock", thread_local=False)

    def _is_command_running(self) -> bool:
        with suppress(Timeout), self._command_lock().acquire(blocking=False):
            return False
        return True


def _checked_groups(db: Connection) -> list[tuple[str, str, str]]:
    """Return each distinct voice, languages and sources. Every round asks, so it seeks and does not scan."""
    query = """SELECT voice, languages, checked FROM message WHERE languages IS NOT NULL
        AND (voice, languages, checked) >= (?, ?, ? || ' ') ORDER BY voice, languages, checked LIMIT 1"""
    groups = [("", "", "")]
    while rows := run(db, query, *groups[-1]):
        groups.append(tuple(rows[0]))
    return groups[1:]
