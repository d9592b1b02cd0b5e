"""What the household typed or chose, in two small databases that backups take.

Each is written whole and lands by rename, so a backup never finds one half written. A checksum of the rows
shows any damage, and tells whether the index still answers to them.
"""

import logging
import sqlite3
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from ...errors import RequestError
from ...files import replacing, stamp_of
from ...messages import Message
from . import tables
from .record import Entry, StoredAudio, StoredMessage, checksum

_LOGGER = logging.getLogger(__name__)

FORMAT_VERSION = 1
NAMES = ("announcements.db", "announcements-copy.db")
# Each table's columns, and which of the index's rows it takes.
_TABLES = {
    "entry": ("id, kind, voice, text, preset, expansion", "kind != 'found' ORDER BY id"),
    "message": ("id, voice, text, take, wants_take, audio", "is_kept ORDER BY id"),
    "part": (
        "entry, position, message",
        """message IN (SELECT id FROM message WHERE is_kept)
        AND (SELECT kind FROM entry WHERE id = entry) != 'found' ORDER BY entry, position""",
    ),
}


class CannotStore(RequestError):
    """The folder is at fault, so the next announcement would fail too."""


class FromNewerRelease(CannotStore):
    def __init__(self) -> None:
        super().__init__(
            Message(
                "prepared.newer-release",
                "The prepared announcements were stored by a newer release. Update this program.",
            )
        )


@dataclass(frozen=True)
class Backup:
    rows: dict[str, list[tuple[Any, ...]]]

    @classmethod
    def of_index(cls, db: Connection) -> "Backup":
        return cls(
            {
                table: list(map(tuple, db.execute(f"SELECT {columns} FROM {table} WHERE {which}")))
                for table, (columns, which) in _TABLES.items()
            }
        )

    @property
    def checksum(self) -> str:
        return checksum(ascii(self.rows).encode())

    def write(self, path: Path) -> None:
        with replacing(path) as scratch, closing(sqlite3.connect(scratch)) as db:
            db.executescript(
                f"""PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA user_version = {FORMAT_VERSION};
                CREATE TABLE note (checksum); INSERT INTO note VALUES ('{self.checksum}')"""
            )
            for table, (columns, _) in _TABLES.items():
                db.execute(f"CREATE TABLE {table} ({columns})")
                marks = ", ".join("?" for _ in columns.split())
                db.executemany(f"INSERT INTO {table} VALUES ({marks})", self.rows[table])
            db.commit()

    def restore(self, db: Connection, audio_dir: Path) -> None:
        """Put these rows in the place of the index's own. Variants that are still wanted keep their audio."""
        db.execute("DELETE FROM entry WHERE kind != 'found'")
        db.execute("DELETE FROM message WHERE is_kept")
        for *fields, wants_take, stored in self.rows["message"]:
            audio = StoredAudio.from_json(stored) if stored else None
            message = replace(StoredMessage(*fields), audio=audio, is_kept=True, wants_take=wants_take)
            db.execute("DELETE FROM message WHERE id = ?", [message.id])
            tables.put_message(db, message)
            tables.put_clips(db, message, sizes_of(audio_dir, audio.digests if audio else ()))
        kept = {(entry, position): message for entry, position, message in self.rows["part"]}
        for *fields, expansion in self.rows["entry"]:
            entry = replace(Entry(*fields), expansion=tables.detail_of(expansion))
            lines = tables.lines_of(entry)
            ids = [kept.get((entry.id, at), each) for at, each in enumerate(tables.message_ids(lines))]
            tables.put_entry(db, entry, lines, ids)
        for entry_id in tables.column(db, "SELECT id FROM entry WHERE kind = 'found'"):
            tables.add_missing_messages(db, entry_id)
        tables.drop_unused(db)
        tables.raise_revision(db)


EMPTY = Backup({table: [] for table in _TABLES})


def sizes_of(folder: Path, digests: Sequence[str]) -> dict[str, int]:
    return {each: stamp.size if (stamp := stamp_of(folder / f"{each}.wav")) else 0 for each in digests}


def read_backups(folder: Path) -> list[Backup | None]:
    """Return what each of the two files holds, or None for one that is missing or damaged."""
    versions, backups = zip(*(_read(folder / name) for name in NAMES), strict=True)
    if not any(backups) and max(versions) > FORMAT_VERSION:
        raise FromNewerRelease
    return list(backups)


def _read(path: Path) -> tuple[int, Backup | None]:
    version = 0
    if not path.exists():
        return version, None
    with (
        suppress(sqlite3.DatabaseError, UnicodeError),
        closing(sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True)) as db,
    ):
        (version,) = tables.column(db, "PRAGMA user_version")
        backup = Backup({table: db.execute(f"SELECT * FROM {table}").fetchall() for table in _TABLES})
        if version == FORMAT_VERSION and tables.column(db, "SELECT checksum FROM note") == [backup.checksum]:
            return version, backup
    _LOGGER.warning("%s is damaged, or from a newer release.", path)
    return version, None
