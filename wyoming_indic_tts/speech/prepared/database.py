"""Transactions on the index, which is kept in step with the backup and made again from it if it is damaged.

Any process may use it. Each transaction has a connection of its own, so a file that was restored or deleted
meanwhile is simply found as it now is. All of this blocks, and belongs in a thread.
"""

import logging
import secrets
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from sqlite3 import Connection
from typing import TypeVar

from ...files import stamp_of
from ...messages import Message
from . import tables
from .backup import EMPTY, NAMES, Backup, CannotStore, read_backups
from .record import Entry

_LOGGER = logging.getLogger(__name__)

# A message that is waiting to be played is better spoken afresh than late.
READ_WAIT_SECONDS = 1.0
WRITE_WAIT_SECONDS = 30.0
DAMAGED_FOLDER = "damaged"

_Result = TypeVar("_Result")


class CannotWrite(CannotStore):
    """The disk is full, or the folder is not writable."""


class Database:
    def __init__(self, kept_dir: Path, variants_dir: Path) -> None:
        self._folder = kept_dir
        self.path = variants_dir / "index.db"
        # As of the last transaction.
        self.revision: int | None = None
        self.changes = 0  # differs after any change, by any process
        self.identity = 0  # differs once the index has been made again
        self.needs_backup = False  # one of its two files is missing or damaged
        self._in_step: object = None

    def exists(self) -> bool:
        return self.path.exists() or any(self._stamps())

    def read(self, query: Callable[[Connection], _Result]) -> _Result:
        return self._run(query, writes=False, backs_up=False)

    def write(self, change: Callable[[Connection], _Result], backs_up: bool = True) -> _Result:
        """Make a change, or none of it. Without `backs_up`, it reaches the backup with a later one."""
        return self._run(change, writes=True, backs_up=backs_up)

    def check(self) -> None:
        def check(db: Connection) -> None:
            if (verdict := tables.column(db, "PRAGMA quick_check")) != ["ok"]:
                raise tables.UnreadableRow(verdict[0])

        # As a change, since one that waited for this long read to end would hold up every other read.
        if self.exists():
            self.write(check, backs_up=False)

    def back_up(self, db: Connection) -> None:
        """Write the backup before the index commits. After a kill in between, the index follows the backup."""
        backup = Backup.of_index(db)
        (last,) = tables.column(db, "SELECT backup FROM note")
        if backup.checksum != (last or EMPTY.checksum) or self.needs_backup:
            for name in reversed(NAMES):
                backup.write(self._folder / name)
            db.execute("UPDATE note SET backup = ?", [backup.checksum])
            self._in_step, self.needs_backup = (backup.checksum, self._stamps()), False

    def _run(self, work: Callable[[Connection], _Result], writes: bool, backs_up: bool) -> _Result:
        try:
            try:
                return self._transaction(work, writes, backs_up)
            except sqlite3.DatabaseError as error:
                if not _is_damage(error):
                    raise
                _LOGGER.warning("%s cannot be used (%s), and is made again.", self.path, error)
            for path in (self.path.with_name(f"{self.path.name}-journal"), self.path):
                path.unlink(missing_ok=True)
            return self._transaction(work, writes, backs_up)
        except (OSError, sqlite3.OperationalError) as error:
            raise _explained(error) from error

    def _transaction(self, work: Callable[[Connection], _Result], writes: bool, backs_up: bool) -> _Result:
        is_unused = not (writes or self.exists())
        with closing(self._connect(is_unused, WRITE_WAIT_SECONDS if writes else READ_WAIT_SECONDS)) as db:
            db.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
            if not is_unused and not self._is_in_step(db):
                self._bring_in_step(db, writes)
            before = db.total_changes
            result = work(db)
            if backs_up:
                self.back_up(db)
            if db.total_changes != before:
                db.execute("UPDATE note SET changes = random()")
            note = db.execute("SELECT changes, revision, identity FROM note").fetchone()
            if writes:  # a read stays open, so that it cannot put its numbers over those of a later change
                db.commit()
            self.changes, self.revision, self.identity = note
            return result

    def _connect(self, is_unused: bool, wait: float) -> Connection:
        """Connect to the index. Where nothing was ever prepared, an empty one in memory leaves no file."""
        if not is_unused:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        db = sqlite3.connect(":memory:" if is_unused else self.path, wait, isolation_level=None)
        db.row_factory = sqlite3.Row
        if is_unused:
            _create(db)
        # Spilling a large change to the file would lock out those who only read.
        db.executescript("PRAGMA foreign_keys = ON; PRAGMA cache_spill = OFF; PRAGMA secure_delete = ON")
        return db

    def _stamps(self) -> list[object]:
        return [stamp_of(self._folder / name) for name in NAMES]

    def _is_in_step(self, db: Connection) -> bool:
        if tables.column(db, "PRAGMA user_version") != [tables.INDEX_VERSION]:
            return False
        (last,), stamps = tables.column(db, "SELECT backup FROM note"), self._stamps()
        if (last, stamps) != self._in_step:
            backups = read_backups(self._folder)
            found = [backup and backup.checksum for backup in backups]
            if any(found):
                is_same = next(filter(None, found)) == last
            else:  # the index stands in for both files, unless it is new or their whole folder was deleted
                is_same = self._folder.exists() if last else not any(stamps)
            if not is_same:
                return False
            self._in_step, self.needs_backup = (last, stamps), bool(last) and found != [last, last]
        return True

    def _bring_in_step(self, db: Connection, writes: bool) -> None:
        has_tables = tables.column(db, "PRAGMA user_version") == [tables.INDEX_VERSION]
        db.rollback()
        try:
            db.execute("BEGIN IMMEDIATE")
            if not self._is_in_step(db):
                self._restore(db)
            db.commit()
        except (OSError, sqlite3.OperationalError):
            db.rollback()
            if writes or not has_tables:  # on a full disk, what the index has still plays
                raise
        db.execute("BEGIN IMMEDIATE" if writes else "BEGIN")

    def _restore(self, db: Connection) -> None:
        backups = read_backups(self._folder)
        if tables.column(db, "PRAGMA user_version") != [tables.INDEX_VERSION]:
            if tables.column(db, "SELECT name FROM sqlite_master"):
                raise tables.UnreadableRow("it is of another release")  # not on the page
            _create(db)
            db.execute("UPDATE note SET identity = random()")
        if backup := next(filter(None, backups), None):
            backup.restore(db, self._folder / "audio")
            db.execute("UPDATE note SET backup = ?", [backup.checksum])
            self.needs_backup = backups != [backup, backup]
        elif any(self._stamps()):
            self._set_aside(db)
        elif tables.column(db, "SELECT backup FROM note") != [""]:
            EMPTY.restore(db, self._folder / "audio")
            db.execute("UPDATE note SET backup = ''")
        db.execute("UPDATE note SET changes = random()")

    def _set_aside(self, db: Connection) -> None:
        """Keep what no database describes any longer, and list it until the household deletes it."""
        entry = Entry(secrets.token_hex(8), "damaged", "", "")
        folder = self._folder / DAMAGED_FOLDER / entry.id
        folder.mkdir(parents=True)
        for name in ("audio", *NAMES):
            with suppress(FileNotFoundError):
                (self._folder / name).rename(folder / name)
        _LOGGER.error("The prepared announcements cannot be read. Their files are now in %s.", folder)
        tables.put_entry(db, entry, [])
        tables.raise_revision(db)
        self.back_up(db)


def _create(db: Connection) -> None:
    for statement in tables.SCHEMA:
        db.execute(statement)


def _is_damage(error: sqlite3.DatabaseError) -> bool:
    if (code := getattr(error, "sqlite_errorcode", None)) is None:
        # Python itself raises the second for text that is not UTF-8.
        return isinstance(error, tables.UnreadableRow | sqlite3.OperationalError)
    return code & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or code == sqlite3.SQLITE_IOERR_READ


def _explained(error: OSError | sqlite3.OperationalError) -> CannotStore:
    if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
        return CannotStore(
            Message(
                "prepared.busy",
                "Another program is changing the prepared announcements. Try again when it has finished.",
            )
        )
    return CannotWrite(
        Message(
            "prepared.cannot-write",
            "The prepared announcements cannot be written ({cause}). "
            "Free some space, or make the data folder writable.",
            cause=error.strerror if isinstance(error, OSError) else str(error),
        )
    )
