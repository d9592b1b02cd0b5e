"""The true state of everything that is prepared, for the page and the command line. All of this blocks."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from sqlite3 import Connection
from typing import Any, Literal

from ...messages import Message
from . import tables
from .backup import CannotStore, FromNewerRelease
from .reading import Readings
from .record import Change, Entry, StoredMessage, id_of
from .render import Renderer, voice_problem
from .store import FOUND_PARTS, NotPrepared, Store, part_of
from .tables import LISTED, column, run
from .upkeep import Upkeep

State = Literal["ready", "preparing", "renewing", "damaged", "no-voice"]
Why = Literal["voice", "pronunciation", "wording", "take"]
Json = dict[str, Any]

VARIANTS_A_PAGE = 50


@dataclass(frozen=True)
class _Sum:
    """The messages of a template or of a found message, taken together."""

    total: int
    done: int
    unmade: int
    change: Change | None
    chosen: int
    last_rank: int | None  # of those that are due
    voices: str | None
    size: int


@dataclass(frozen=True)
class _VoiceState:
    is_gone: bool
    problem: str | None  # why it can make nothing
    is_waiting: bool  # for its models


_Voices = Callable[[str], _VoiceState]


class Listing:
    def __init__(self, store: Store, readings: Readings, renderer: Renderer, upkeep: Upkeep) -> None:
        self._store = store
        self._readings = readings
        self._renderer = renderer
        self._upkeep = upkeep
        # The page asks again and again about thousands of variants, of which few have changed.
        self._sums: dict[tuple[str, int], _Sum] = {}

    def as_json(self) -> Json:
        try:
            return self._store.read(self._everything)
        except FromNewerRelease:
            damaged = [{"id": "newer", "text": None, "voice": None, "why": "newer"}]
            return {"announcements": [], "templates": [], "found": [], "damaged": damaged}

    def has_trouble(self) -> bool:
        """Return whether something that the household prepared cannot play, and is not simply being made."""
        store, typed = (
            self._store,
            "SELECT DISTINCT voice FROM entry WHERE kind IN ('announcement', 'template')",
        )
        query = f"""SELECT 1 FROM entry WHERE kind = 'damaged' UNION ALL
            SELECT 1 FROM message INDEXED BY message_due WHERE is_due AND (audio IS NULL OR is_damaged)
            AND (voice IN {LISTED} OR id IN {LISTED} OR iif(is_kept, is_damaged, ?))
            AND EXISTS (SELECT 1 FROM part JOIN entry ON entry.id = entry
                WHERE message = message.id AND kind != 'found') LIMIT 1"""
        try:
            voices = {each: self._readings.voice(each) for each in store.column(typed)}
            off = [each for each, voice in voices.items() if voice and voice.off_reason]
            stuck = store.column(query, off, list(self._upkeep.failures), bool(self._upkeep.low_disk()))
        except CannotStore:
            return True
        return bool(stuck) or not all(voices.values())

    def variants(self, entry_id: str, words: Sequence[str], start: int) -> Json:
        """Return a page of those variants of a template, or sentences of a found message, that have these words."""

        def look(db: Connection) -> Json:
            if not tables.entries(db, "id = ?", entry_id):
                raise NotPrepared
            parts = db.execute("SELECT * FROM part WHERE entry = ? ORDER BY position", [entry_id])
            found = [part for part in parts if all(word in part["text"].casefold() for word in words)]
            voices = self._voices()
            rows = [
                self._row(db, message, voices) | {"text": part["text"], "variant": part["position"]}
                for part in found[start : start + VARIANTS_A_PAGE]
                for message in tables.messages(db, "id = ?", part["message"])
            ]
            return {"total": len(found), "variants": rows}

        return self._store.read(look)

    def _voices(self) -> _Voices:
        @cache
        def state(voice_id: str) -> _VoiceState:
            voice = self._readings.voice(voice_id)
            problem = voice_problem(voice, voice_id)
            return _VoiceState(
                not voice, problem, bool(voice and not problem and not self._renderer.is_ready(voice))
            )

        return state

    def _everything(self, db: Connection) -> Json:
        voices, low_disk, sums = self._voices(), self._upkeep.low_disk(), {}
        failures = self._upkeep.failures.copy()
        query = f"""SELECT entry, message, text FROM part
            WHERE message IN (SELECT id FROM message WHERE id IN {LISTED} AND is_due)"""
        failed: dict[str, list[tuple[str, str]]] = {}
        for entry_id, message_id, text in run(db, f"{query} ORDER BY position", failures):
            failed.setdefault(entry_id, []).append((text, failures[message_id].problem))
        rows: Json = {"announcements": [], "templates": [], "found": [], "damaged": []}
        query = "SELECT * FROM entry ORDER BY iif(kind = 'found', rowid, voice), text"
        for row in db.execute(query).fetchall():
            entry = tables.entry_of(row)
            named: Json = {"id": entry.id, "text": entry.text, "voice": entry.voice}
            if entry.kind == "damaged":
                known = {name: each or None for name, each in named.items()}
                rows["damaged"].append(known | {"why": "unreadable"})
            elif entry.kind == "announcement":
                _, _, message = part_of(db, entry.id, None)
                rows["announcements"].append(
                    self._row(db, message, voices) | named | {"preset": entry.preset}
                )
            else:
                key = (entry.id, row["changes"])
                whole = sums[key] = self._sums.get(key) or _sum_of(db, entry.id)
                states = [voices(each) for each in (whole.voices or entry.voice).split(",")]
                problem = _first(each.problem for each in states) or low_disk
                problem = problem or _failure_of(failed.get(entry.id, ()), whole.total)
                is_done = whole.done == whole.total
                named |= {
                    "total": whole.total,
                    "waiting": not is_done and any(each.is_waiting for each in states),
                    "problem": None if is_done else problem,
                }
                if entry.kind == "found":
                    rows["found"].append(named | _found_row(entry, whole, states))
                else:
                    rows["templates"].append(named | self._template_row(db, entry, whole, states))
        self._sums = sums
        return rows | self._found_totals(db, voices)

    def _row(self, db: Connection, message: StoredMessage, voices: _Voices) -> Json:
        voice, failure = voices(message.voice), self._upkeep.failures.get(message.id)
        state: State = "preparing" if not message.audio else "damaged" if message.is_damaged else "ready"
        why: Why | None = None
        if voice.is_gone or (voice.problem and message.is_due):
            state = "no-voice"
        elif state == "ready" and message.is_due:
            state, why = "renewing", "take" if message.wants_take else message.change
        return {
            "id": message.id,
            "voice": message.voice,
            "state": state,
            "why": why,
            "waiting": message.is_due and voice.is_waiting,
            # Another process may since have made what failed here.
            "problem": failure.problem if failure and (message.is_due or failure.was_retake) else None,
            "bytes": column(db, "SELECT size FROM message WHERE id = ?", message.id)[0],
            "take": message.take,
            "sameTake": message.id in self._upkeep.same_takes,
            "playable": bool(message.audio) and not message.is_damaged,
            "audio": message.audio and id_of(*message.audio.digests),
        }

    def _template_row(self, db: Connection, entry: Entry, whole: _Sum, voices: Sequence[_VoiceState]) -> Json:
        state: State = "preparing" if whole.unmade else "renewing" if whole.change else "ready"
        if any(each.is_gone or (each.problem and state != "ready") for each in voices):
            state = "no-voice"
        return {
            "preset": entry.preset,
            "state": state,
            "why": whole.change if state == "renewing" else None,
            "bytes": whole.size,
            "done": whole.done,
            "chosen": whole.chosen,
            "secondsLeft": self._seconds_until(db, whole.last_rank),
        }

    def _found_totals(self, db: Connection, voices: _Voices) -> Json:
        query = f"""SELECT voice, count(*), sum(audio NOT NULL AND NOT is_damaged), max(iif(is_due, rank, NULL))
            FROM message WHERE id IN (SELECT message FROM {FOUND_PARTS}) GROUP BY voice"""
        ready, total, ranks = 0, 0, []
        for voice_id, count, made, last_rank in db.execute(query).fetchall():
            can_make = not voices(voice_id).problem
            ready, total = ready + made, total + (count if can_make else made)
            ranks += [last_rank] if can_make and last_rank is not None else []
        left = self._seconds_until(db, max(ranks, default=None))
        return {"foundReady": ready, "foundTotal": total, "foundSecondsLeft": left}

    def _seconds_until(self, db: Connection, rank: int | None) -> float | None:
        if rank is None or (each := self._upkeep.seconds_each) is None:
            return None
        return each * int(column(db, "SELECT count(*) FROM message WHERE is_due AND rank <= ?", rank)[0])


def _failure_of(failed: Sequence[tuple[str, str]], total: int) -> str | None:
    """Return what went wrong with an entry, from the text and the problem of each message that failed."""
    if not failed or total == 1:
        return failed[0][1] if failed else None
    return Message(
        "prepared.variants-failed",
        "{count} of {total} variants failed, such as “{text}”: {cause}",
        count=len(failed),
        total=total,
        text=failed[0][0],
        cause=failed[0][1],
    )


def _found_row(entry: Entry, whole: _Sum, voices: Sequence[_VoiceState]) -> Json:
    ready, reason = whole.total - whole.unmade, entry.reason
    if whole.total < entry.wanted:
        reason = reason or Message(
            "prepared.over-limit",
            "There is no room to prepare all of it. Round its numbers, so that it has fewer forms.",
        )
    if whole.unmade and (problem := _first(each.problem for each in voices)):
        return {"source": entry.source, "ready": ready, "state": "live", "reason": problem, "problem": None}
    state = "preparing" if whole.unmade else "ready" if whole.total else "live"
    return {"source": entry.source, "ready": ready, "state": state, "reason": reason}


def _first(problems: Iterable[str | None]) -> str | None:
    return next(filter(None, problems), None)


def _sum_of(db: Connection, entry_id: str) -> _Sum:
    query = """SELECT count(*), count(iif(audio IS NULL OR is_damaged OR change NOT NULL, NULL, 1)),
            count(iif(audio IS NULL OR is_damaged, 1, NULL)), max(change), count(nullif(take, 0)),
            max(iif(is_due, message.rank, NULL)), group_concat(DISTINCT part.voice),
            (SELECT coalesce(sum(size), 0) FROM
                (SELECT DISTINCT digest, is_kept, size FROM part JOIN clip USING (message) WHERE entry = :id))
        FROM part JOIN message ON message.id = message WHERE entry = :id"""
    return _Sum(*db.execute(query, {"id": entry_id}).fetchone())
