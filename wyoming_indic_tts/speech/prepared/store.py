"""Every change to what is prepared, and its audio files. All of this blocks, and belongs in a thread."""

import re
import shutil
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from sqlite3 import Connection, Row
from typing import Any

from ...audio.pcm import to_wav
from ...errors import RequestError
from ...files import PARTIAL_SUFFIX, Stamp, stamp_of, write_file
from ...messages import Message
from ...settings import Settings
from . import tables
from .backup import sizes_of
from .database import DAMAGED_FOLDER, CannotWrite, Database
from .record import Entry, Line, StoredMessage, checksum, id_of
from .tables import LISTED, column, run
from .wording import message_id

WAV_HEADER_BYTES = len(to_wav(b""))
MOST_FOUND_BYTES = 500_000_000
_OUR_FILE = re.compile(rf"[0-9a-f]{{16}}\.wav|\..*{re.escape(PARTIAL_SUFFIX)}")
FOUND_PARTS = "part WHERE entry IN (SELECT id FROM entry WHERE kind = 'found')"


class NotPrepared(RequestError):
    def __init__(self) -> None:
        super().__init__(
            Message(
                "prepared.no-such",
                "There is no such prepared announcement. It may have been removed: list them again.",
            )
        )


def digest_of(pcm: bytes) -> str:
    return checksum(to_wav(pcm))


class Store:
    def __init__(self, settings: Settings) -> None:
        self.folder = settings.prepared_dir
        self.variants_folder = settings.variants_dir
        self.database = Database(self.folder, self.variants_folder)
        self.read, self.write = self.database.read, self.database.write
        self.suspects: set[str] = set()  # digests that could not be read, until `verify` has noted that
        self._sound: dict[Path, Stamp | None] = {}

    def column(self, query: str, *parameters: object) -> list[Any]:
        return self.read(lambda db: column(db, query, *parameters))

    def messages(self, where: str, *parameters: object) -> list[StoredMessage]:
        return self.read(lambda db: tables.messages(db, where, *parameters))

    # Audio files

    def audio_dir(self, is_kept: bool) -> Path:
        return (self.folder if is_kept else self.variants_folder) / "audio"

    def file(self, digest: str, is_kept: bool) -> Path:
        return self.audio_dir(is_kept) / f"{digest}.wav"

    def pcm(self, message: StoredMessage, digests: Sequence[str]) -> list[bytes] | None:
        """Return the samples of these clips of a message, or None if one is lost or damaged."""
        wavs = [self._wav(each, message.is_kept) for each in digests]
        self.suspects.update(each for each, wav in zip(digests, wavs, strict=True) if not wav)
        return [wav[WAV_HEADER_BYTES:] for wav in wavs] if all(wavs) else None

    def _wav(self, digest: str, is_kept: bool) -> bytes:
        with suppress(OSError):
            if checksum(wav := self.file(digest, is_kept).read_bytes()) == digest:
                return wav
        return b""

    def is_sound(self, digest: str, is_kept: bool) -> bool:
        stamp = stamp_of(path := self.file(digest, is_kept))
        if stamp is None or self._sound.get(path) != stamp:
            self._sound[path] = stamp if self._wav(digest, is_kept) else None
        return self._sound[path] is not None

    def verify(self, with_variants: bool = False) -> None:
        """Mark the messages whose audio is damaged. Variants are many, so only their absence is looked for."""
        suspects, self.suspects = self.suspects.copy(), set()

        def look(db: Connection) -> tuple[list[str], list[Row]]:
            query = f"""SELECT message, digest, is_kept FROM clip WHERE is_kept = 1
                OR (is_kept = 0 AND digest IN {LISTED}) OR message IN (SELECT id FROM message WHERE is_damaged)"""
            clips = run(db, query, suspects)
            if with_variants:
                present = set(self._names(is_kept=False))
                variants = db.execute("SELECT message, digest, is_kept FROM clip WHERE is_kept = 0")
                clips += [each for each in variants if f"{each['digest']}.wav" not in present]
            return column(db, "SELECT id FROM message WHERE is_damaged"), clips

        marked, clips = self.read(look)
        damaged = {message for message, digest, is_kept in clips if not self.is_sound(digest, is_kept)}

        def mark(db: Connection) -> None:
            for each in tables.messages(db, f"id IN {LISTED}", damaged ^ set(marked)):
                # It may have been made again since it was looked at.
                digests = each.audio.digests if each.audio else ()
                is_whole = all(self.is_sound(digest, each.is_kept) for digest in digests)
                tables.put_message(db, replace(each, is_damaged=not is_whole))

        if damaged != set(marked):
            self.write(mark, backs_up=False)

    def sweep(self) -> None:
        """Bring the backup up to date, and then delete the files that no row names."""

        def sweep(db: Connection) -> None:
            self.database.back_up(db)
            for is_kept in (True, False):
                needed = column(db, "SELECT digest || '.wav' FROM clip WHERE is_kept = ?", is_kept)
                for name in filter(_OUR_FILE.fullmatch, set(self._names(is_kept)).difference(needed)):
                    (path := self.audio_dir(is_kept) / name).unlink(missing_ok=True)
                    self._sound.pop(path, None)
            for scratch in self.folder.glob(f".*{PARTIAL_SUFFIX}"):
                scratch.unlink()
            for folder in self.folder.glob(f"{DAMAGED_FOLDER}/*"):
                if not tables.entries(db, "id = ?", folder.name):
                    shutil.rmtree(folder, ignore_errors=True)

        # While an earlier release's records are there, their audio may have been moved ahead of them.
        if self.database.exists() and not old_records(self.folder):
            self.write(sweep, backs_up=False)

    def _names(self, is_kept: bool) -> list[str]:
        folder = self.audio_dir(is_kept)
        return [path.name for path in folder.iterdir()] if folder.is_dir() else []

    # Entries

    def add(self, db: Connection, entry: Entry) -> str:
        """Add an entry of the household's, and return its id or that of the one with the same messages."""
        lines = tables.lines_of(entry)
        ids = tables.message_ids(lines)
        known = tables.entries(db, "id = ? AND kind != 'damaged'", entry.id) or tables.entries(
            db, "kind = ? AND voice = ? AND content = ?", entry.kind, entry.voice, id_of(*ids)
        )
        if known and not entry.expansion:
            # Typed again with a chime or a preset, it keeps its audio, and Listen has the new delivery.
            if not entry.preset and "<" not in entry.text:
                return known[0].id
            ids = column(db, "SELECT message FROM part WHERE entry = ? ORDER BY position", known[0].id)
        entry = replace(entry, id=known[0].id) if known else entry
        tables.put_entry(db, entry, lines, ids)
        db.execute(
            "DELETE FROM entry WHERE kind = 'damaged' AND voice = ? AND text = ?", [entry.voice, entry.text]
        )
        if entry.kind == "announcement":
            self.keep(db, tables.messages(db, "id = ?", ids[0])[0])
        tables.drop_unused(db)
        return entry.id

    def keep(self, db: Connection, message: StoredMessage) -> StoredMessage:
        """Move a message, with its audio, to where backups take it."""
        if not message.is_kept:
            digests = message.audio.digests if message.audio else []
            wavs = {each: self._wav(each, is_kept=False) for each in digests}
            self.put(db, replace(message, is_kept=True), {each: wav for each, wav in wavs.items() if wav})
        return replace(message, is_kept=True)

    def put(self, db: Connection, message: StoredMessage, wavs: Mapping[str, bytes]) -> None:
        for digest, wav in wavs.items():
            if not self._wav(digest, message.is_kept):
                write_file(self.file(digest, message.is_kept), wav)
        tables.put_message(db, message)
        digests = message.audio.digests if message.audio else ()
        tables.put_clips(db, message, sizes_of(self.audio_dir(message.is_kept), digests))

    def remove(self, entry_ids: list[str], voices: Collection[str] = ()) -> None:
        """Delete entries, and whatever else is in these voices. A message that another entry has stays."""

        def remove(db: Connection) -> None:
            run(db, f"DELETE FROM entry WHERE id IN {LISTED}", entry_ids)
            if voices:
                run(db, f"DELETE FROM part WHERE voice IN {LISTED}", list(voices))
                db.execute("UPDATE entry SET changes = random()")
            # Found speech is not backed up, so it cannot be all that holds a chosen take.
            for each in tables.messages(
                db,
                """is_kept AND rank IS NOT NULL AND NOT EXISTS (SELECT 1 FROM part JOIN entry ON entry.id = entry
                WHERE message = message.id AND kind != 'found')""",
            ):
                self.put(db, StoredMessage(each.id, each.voice, each.text), {})
                tables.raise_revision(db)
            if column(db, "SELECT 1 FROM message WHERE rank IS NULL AND audio IS NOT NULL LIMIT 1"):
                tables.raise_revision(db)
            tables.drop_unused(db)

        try:
            self.write(remove)
        except CannotWrite:
            # On a full disk, the change needs the room of the variants that it is about to delete.
            query = f"""SELECT digest FROM clip JOIN part USING (message) WHERE is_kept = 0
                GROUP BY digest HAVING min(entry IN {LISTED})"""
            for digest in self.column(query, entry_ids):
                self.file(digest, is_kept=False).unlink(missing_ok=True)
            self.write(remove)
        self.sweep()

    def follow(self, found: Sequence[tuple[Entry, Sequence[Line]]]) -> None:
        """Replace all that was found in the home. What is still wanted keeps its audio."""

        def follow(db: Connection) -> None:
            db.execute("DELETE FROM entry WHERE kind = 'found'")
            for entry, lines in found:
                tables.put_entry(db, entry, lines)
            _trim_found(db)

        if found or self.column("SELECT 1 FROM entry WHERE kind = 'found' LIMIT 1"):
            self.write(follow, backs_up=False)

    # Messages

    def ask_for_take(self, entry_id: str, position: int | None, check_voice: Callable[[str], object]) -> str:
        """Note that another take is wanted, so that a restart goes on with it. Return the message's id."""

        def ask(db: Connection) -> str:
            entry, line, message = part_of(db, entry_id, position)
            check_voice(line.voice)
            if entry.kind == "found":  # as an announcement, it outlasts the automation that it came from
                self.add(db, Entry(id_of(line.voice, line.text), "announcement", line.voice, line.text))
                (message,) = tables.messages(db, "id = ?", message_id(line.voice, line.text))
            tables.put_message(db, replace(self.keep(db, message), wants_take=True))
            return message.id

        return self.write(ask)

    def give_up_take(self, wanted: StoredMessage) -> None:
        def give_up(db: Connection) -> None:
            for each in tables.messages(db, "id = ? AND take = ?", wanted.id, wanted.take):
                tables.put_message(db, replace(each, wants_take=False))

        self.write(give_up)

    def save(
        self, former: StoredMessage, made: StoredMessage, pcm: Mapping[str, bytes], checked: str
    ) -> bool:
        """Store new audio, unless the message was deleted or made by somebody else since it was `former`."""

        def save(db: Connection) -> bool:
            now = tables.messages(db, "id = ? AND take = ?", former.id, former.take)
            if not now or now[0].audio != former.audio:
                return False
            wants_take = now[0].wants_take and not former.wants_take
            saved = replace(made, is_kept=now[0].is_kept, wants_take=wants_take)
            self.put(db, saved, {digest: to_wav(samples) for digest, samples in pcm.items()})
            db.execute("UPDATE message SET checked = ? WHERE id = ?", [checked, saved.id])
            # Home Assistant may hold the same words from the engine, which a first take does not improve on.
            if made.audio and (former.audio.digests != made.audio.digests if former.audio else made.take):
                tables.raise_revision(db)
            if not saved.is_kept:
                _trim_found(db)
            return True

        return self.write(save, backs_up=made.take > 0)


def part_of(db: Connection, entry_id: str, position: int | None) -> tuple[Entry, Line, StoredMessage]:
    """Return an announcement, or the variant with this number, with its message."""
    found = tables.entries(db, "id = ? AND kind != 'damaged'", entry_id)
    if not found or (position is None and found[0].kind != "announcement"):
        raise NotPrepared
    query = "SELECT message, voice, text FROM part WHERE entry = ? AND position = ?"
    if not (part := db.execute(query, [entry_id, float(position or 0)]).fetchone()):
        raise RequestError(
            Message("prepared.no-variant", "This template has no variant {number}.", number=position)
        )
    return found[0], Line(part["voice"], part["text"]), tables.messages(db, "id = ?", part["message"])[0]


def old_records(folder: Path) -> list[Path]:
    """Return the files in which releases up to 1.1 described announcements and templates."""
    return sorted(path for pattern in ("[!.]*.json", "templates/[!.]*.json") for path in folder.glob(pattern))


def _trim_found(db: Connection) -> None:
    """Leave out the found sentences that come after those which fill their share of the disk."""
    found = f"message WHERE id IN (SELECT message FROM {FOUND_PARTS}) AND NOT is_kept"
    if column(db, f"SELECT total(size) FROM {found}")[0] >= MOST_FOUND_BYTES:
        sums = f"SELECT id, sum(size) OVER (ORDER BY rank, id) - size AS before FROM {found}"
        surplus = column(db, f"SELECT id FROM ({sums}) WHERE before >= ?", MOST_FOUND_BYTES)
        run(db, f"DELETE FROM {FOUND_PARTS} AND message IN {LISTED}", surplus)
        db.execute("UPDATE entry SET changes = random() WHERE kind = 'found'")
    tables.drop_unused(db)
