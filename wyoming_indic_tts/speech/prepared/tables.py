"""The tables of the index, and the way of a value into and out of them."""

import itertools
import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import astuple
from sqlite3 import Connection, DatabaseError, Row
from typing import Any

from ...errors import RequestError
from ...messages import Message
from .record import Entry, Line, SpokenSentence, StoredAudio, StoredMessage, id_of, speaker_of
from .templates import variants_of
from .wording import cuts_of, message_id, spoken_form, written_form

# The index is made again from the backup when this differs, so raising it needs no migration.
INDEX_VERSION = 1
ANNOUNCEMENT_RANK = -1

SCHEMA = (
    "CREATE TABLE note (changes, revision, identity, backup)",
    "INSERT INTO note VALUES (0, 0, 0, '')",
    """CREATE TABLE entry (
        id TEXT PRIMARY KEY, kind, voice, text, preset, expansion, source, reason, wanted, content, changes)""",
    "CREATE INDEX entry_kind ON entry (kind, voice, content)",
    """CREATE TABLE part (
        entry TEXT REFERENCES entry ON DELETE CASCADE, position, message TEXT, voice, text, rank,
        PRIMARY KEY (entry, position)) WITHOUT ROWID""",
    "CREATE INDEX part_message ON part (message, rank)",
    """CREATE TABLE message (
        id TEXT PRIMARY KEY, voice, take, is_kept, wants_take, is_damaged, change, is_due, rank, size DEFAULT 0,
        written, languages, checked, text, spoken, audio)""",
    "CREATE INDEX message_written ON message (written)",
    "CREATE INDEX message_checked ON message (voice, languages, checked) WHERE languages IS NOT NULL",
    "CREATE INDEX message_due ON message (rank, voice, is_due) WHERE is_due",
    "CREATE INDEX message_kept ON message (id) WHERE is_kept",
    "CREATE INDEX message_damaged ON message (id) WHERE is_damaged",
    "CREATE INDEX message_unused ON message (id) WHERE rank IS NULL",
    """CREATE TABLE clip (
        message TEXT REFERENCES message ON DELETE CASCADE, digest, is_kept, size,
        PRIMARY KEY (message, digest)) WITHOUT ROWID""",
    "CREATE INDEX clip_file ON clip (is_kept, digest)",
    """CREATE TABLE sentence (
        speaker, words, language, emotion, piece, start, is_last, voice,
        message TEXT REFERENCES message ON DELETE CASCADE,
        PRIMARY KEY (speaker, words, language, emotion, piece, start, is_last, voice, message)) WITHOUT ROWID""",
    "CREATE INDEX sentence_message ON sentence (message)",
    *(
        f"""CREATE TRIGGER part_{row} AFTER {event} ON part BEGIN
            UPDATE message SET rank = (SELECT min(rank) FROM part WHERE message = {row}.message)
            WHERE id = {row}.message; END"""
        for event, row in (("INSERT", "new"), ("DELETE", "old"))
    ),
    f"PRAGMA user_version = {INDEX_VERSION}",
)
_MESSAGE_FIELDS = ("id", "voice", "text", "take", "is_kept", "wants_take", "is_damaged", "change")
# Stands for a parameter of `run` that is a list, a set or the keys of a dictionary.
LISTED = "(SELECT value FROM json_each(?))"


class UnreadableRow(DatabaseError):
    """Damage that SQLite itself does not notice."""


def run(db: Connection, query: str, *parameters: object) -> list[Row]:
    values = [json.dumps(list(each)) if isinstance(each, list | set | dict) else each for each in parameters]
    return db.execute(query, values).fetchall()


def column(db: Connection, query: str, *parameters: object) -> list[Any]:
    return [row[0] for row in run(db, query, *parameters)]


def messages(db: Connection, where: str, *parameters: object) -> list[StoredMessage]:
    return [message_of(row) for row in run(db, f"SELECT * FROM message WHERE {where}", *parameters)]


def message_of(row: Row) -> StoredMessage:
    try:
        audio = StoredAudio.from_json(row["audio"]) if row["audio"] else None
        spoken = tuple(SpokenSentence(*each) for each in json.loads(row["spoken"]))
    except (KeyError, TypeError, ValueError) as error:
        raise UnreadableRow(error) from error
    plain = {name: row[name] for name in _MESSAGE_FIELDS}
    return StoredMessage(**plain, audio=audio, spoken=spoken)


def put_message(db: Connection, message: StoredMessage) -> None:
    """Write a message's row, and the sentences that it is found by."""
    audio = message.audio
    spoken = message.spoken or spoken_form(audio.sentences if audio else ())
    row = {name: getattr(message, name) for name in (*_MESSAGE_FIELDS, "is_due")} | {
        "written": id_of(message.voice, written_form(message.text)),
        "languages": audio and " ".join(audio.languages),
        "spoken": json.dumps([astuple(each) for each in spoken], ensure_ascii=False),
        "audio": audio and audio.to_json(),
    }
    db.execute(
        f"""INSERT INTO message ({", ".join(row)}, checked, rank)
        VALUES (:{", :".join(row)}, '', (SELECT min(rank) FROM part WHERE message = :id))
        ON CONFLICT (id) DO UPDATE SET {", ".join(f"{name} = :{name}" for name in row)}""",
        row,
    )
    db.execute(
        "UPDATE entry SET changes = random() WHERE id IN (SELECT entry FROM part WHERE message = ?)",
        [message.id],
    )
    db.execute("DELETE FROM sentence WHERE message = ?", [message.id])
    cuts = cuts_of(audio, spoken) if audio else {}
    for start, end in itertools.pairwise(sorted(cuts)):
        piece = id_of(audio and audio.digests[cuts[start] : cuts[end]])
        db.execute(
            "INSERT INTO sentence VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [
                *sentence_key(message.voice, spoken[start]),
                piece,
                start,
                end == len(spoken),
                message.voice,
                message.id,
            ],
        )


def sentence_key(voice_id: str, spoken: SpokenSentence) -> tuple[str, str, str, str]:
    return speaker_of(voice_id), spoken.words, spoken.language, spoken.emotion or ""


def put_clips(db: Connection, message: StoredMessage, sizes: dict[str, int]) -> None:
    db.execute("DELETE FROM clip WHERE message = ?", [message.id])
    rows = [(message.id, digest, message.is_kept, size) for digest, size in sizes.items()]
    db.executemany("INSERT INTO clip VALUES (?, ?, ?, ?)", rows)
    db.execute("UPDATE message SET size = ? WHERE id = ?", [sum(sizes.values()), message.id])


def entries(db: Connection, where: str, *parameters: object) -> list[Entry]:
    return [entry_of(row) for row in run(db, f"SELECT * FROM entry WHERE {where}", *parameters)]


def entry_of(row: Row) -> Entry:
    details = {name: detail_of(row[name]) for name in ("expansion", "source", "reason")}
    return Entry(
        **{name: row[name] for name in ("id", "kind", "voice", "text", "preset", "wanted")}, **details
    )


def detail_of(stored: str) -> Any:
    try:
        return json.loads(stored, object_hook=_as_message)
    except (KeyError, TypeError, ValueError) as error:
        raise UnreadableRow(error) from error


def put_entry(db: Connection, entry: Entry, lines: Sequence[Line], ids: Sequence[str] = ()) -> None:
    """Write an entry in place of any with its id, and give each of its lines a message."""
    ids = ids or message_ids(lines)
    details = [
        json.dumps(_plain(each), ensure_ascii=False) for each in (entry.expansion, entry.source, entry.reason)
    ]
    db.execute("DELETE FROM entry WHERE id = ?", [entry.id])
    db.execute(
        "INSERT INTO entry VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, random())",
        [entry.id, entry.kind, entry.voice, entry.text, entry.preset, *details, entry.wanted, id_of(*ids)],
    )
    rows = [(entry.id, at, each, *line) for at, (each, line) in enumerate(zip(ids, lines, strict=True))]
    db.executemany("INSERT INTO part VALUES (?, ?, ?, ?, ?, ?)", rows)
    add_missing_messages(db, entry.id)


def add_missing_messages(db: Connection, entry_id: str) -> None:
    query = """SELECT message, voice, text FROM part
        WHERE entry = ? AND message NOT IN (SELECT id FROM message) GROUP BY message"""
    for row in db.execute(query, [entry_id]).fetchall():
        put_message(db, StoredMessage(*row))


def message_ids(lines: Iterable[Line]) -> list[str]:
    return [message_id(line.voice, line.text) for line in lines]


def lines_of(entry: Entry) -> list[Line]:
    """Return the texts that one of the household's entries stands for."""
    if entry.kind == "announcement":
        return [Line(entry.voice, entry.text, ANNOUNCEMENT_RANK)]
    pairs = entry.expansion or []
    if entry.kind == "template" and not pairs:
        with suppress(RequestError):  # a later release's syntax
            pairs = [(entry.voice, text) for text in variants_of(entry.text) or ()]
    return [Line(voice, text, rank) for rank, (voice, text) in enumerate(pairs)]


def drop_unused(db: Connection) -> None:
    db.execute("DELETE FROM message WHERE rank IS NULL")


def raise_revision(db: Connection) -> None:
    # It starts from the clock, so that an index that was made again does not repeat an old number.
    db.execute("UPDATE note SET revision = max(revision + 1, 1000 * strftime('%s'))")


def _plain(value: object) -> object:
    if not isinstance(value, Message):
        return value
    values = [(name, _plain(each)) for name, each in value.values.items()]
    return {"code": value.code, "template": value.template, "values": values}


def _as_message(fields: dict[str, Any]) -> object:
    return Message.__new__(Message, fields["code"], fields["template"], **dict(fields["values"]))
