"""Moving the JSON records of releases 1.0 and 1.1 into the store.

Audio is renamed and never copied, so a full disk is no obstacle. The records go last, and each step finds what
an earlier try has done, so a kill at any point costs nothing.
"""

import errno
import json
import logging
import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from ..synthesizer import Synthesizer
from . import tables
from .backup import sizes_of
from .database import DAMAGED_FOLDER
from .first_release import in_order, stored_sentences
from .reading import Readings
from .record import Clip, Entry, Kind, StoredAudio, StoredMessage, StoredSentence, id_of
from .store import Store, old_records
from .wording import message_id, tidy

_LOGGER = logging.getLogger(__name__)

_DIGEST = re.compile("[0-9a-f]{16}")


@dataclass(frozen=True)
class _Record:
    text: str
    voice: str
    take: int
    digests: dict[str, str]  # by the cache key that each phrase had
    reading: Any  # 1.0 wrote none


class Migration:
    def __init__(self, store: Store, readings: Readings, synthesizer: Synthesizer) -> None:
        self._store = store
        self._readings = readings
        self._synthesizer = synthesizer

    def run(self) -> None:
        store = self._store
        store.write(self._take_in)
        # A template's record goes after its folders, since it is how a later try would find them.
        for path in old_records(store.folder):
            if path.parent != store.folder:
                for folder in (path.with_suffix(""), store.variants_folder / path.stem):
                    shutil.rmtree(folder, ignore_errors=True)
            for unused in store.folder.glob(f"audio/{path.stem}-*.wav"):
                unused.unlink(missing_ok=True)
            path.unlink(missing_ok=True)
        for folder in (store.folder / "templates", *store.variants_folder.glob("[0-9a-f]" * 16)):
            shutil.rmtree(folder, ignore_errors=True)
        (store.folder / "audio" / ".lock").unlink(missing_ok=True)
        _LOGGER.info("The prepared announcements are now in %s", store.folder / "announcements.db")

    def _take_in(self, db: Connection) -> None:
        store = self._store
        announcements = []
        for path in old_records(store.folder):
            if (record := self._read(db, path)) and path.parent == store.folder:
                announcements.append((path, record))
            elif record:
                self._add_entry(db, path.stem, "template", record)
                for folder, is_kept in (
                    (store.variants_folder / path.stem, False),
                    (path.with_suffix(""), True),
                ):
                    for each in sorted(folder.glob("[!.]*.json")):
                        if variant := self._read(db, each) if is_kept else _parsed(each):
                            self._put(db, message_id(variant.voice, variant.text), variant, each, is_kept)
        taken = set()
        for path, record in sorted(announcements, key=lambda each: -each[1].take):
            # 1.0 let two spellings of one message have a take each, and both go on playing.
            if (own_id := message_id(record.voice, record.text)) in taken:
                own_id = path.stem
            taken.add(own_id)
            self._add_entry(db, path.stem, "announcement", record, [own_id])
            self._put(db, own_id, record, path, is_kept=True)
            store.keep(db, tables.messages(db, "id = ?", own_id)[0])
        tables.drop_unused(db)

    def _add_entry(
        self, db: Connection, entry_id: str, kind: Kind, record: _Record, ids: Iterable[str] = ()
    ) -> None:
        entry = Entry(entry_id, kind, record.voice, record.text)
        tables.put_entry(db, entry, tables.lines_of(entry), list(ids))

    def _put(self, db: Connection, own_id: str, record: _Record, path: Path, is_kept: bool) -> None:
        """Store a record's audio. Of two with one text, the higher take is the one that used to play."""
        store, known = self._store, tables.messages(db, "id = ?", own_id)
        if not record.digests or any(
            each.audio and (each.take, each.is_kept) > (record.take, is_kept) for each in known
        ):
            return
        store.audio_dir(is_kept).mkdir(exist_ok=True)
        for digest in record.digests.values():
            old = path.parent / "audio" / (f"{path.stem}-{digest}.wav" if is_kept else f"{digest}.wav")
            if old.exists() and not store.is_sound(digest, is_kept):
                shutil.move(old, store.file(digest, is_kept))
        audio = _audio_of(record) or self._worked_out(record, store.audio_dir(is_kept))
        store.put(db, StoredMessage(own_id, record.voice, record.text, record.take, audio, is_kept), {})

    def _worked_out(self, record: _Record, folder: Path) -> StoredAudio:
        """Describe a record of 1.0, which is taken to be of the voice as it is now."""
        if voice := self._readings.voice(record.voice):
            wording, sizes = (
                self._readings.read(record.text, voice),
                sizes_of(folder, [*record.digests.values()]),
            )
            by_key = {key: sizes[digest] for key, digest in record.digests.items()}
            sentences, is_confirmed = stored_sentences(by_key, wording, voice, self._synthesizer)
            audio = replace(self._readings.audio_of(wording, voice), is_guessed=not is_confirmed)
        else:  # its audio must not be taken for that of a later voice with this name
            sentences = in_order(list(record.digests), record.voice.partition("-")[0])
            audio = StoredAudio((), "gone", (), "", is_guessed=True)
        return replace(
            audio,
            sentences=tuple(
                replace(
                    each, clips=tuple(Clip(record.digests[clip.digest], clip.pause) for clip in each.clips)
                )
                for each in sentences
            ),
        )

    def _read(self, db: Connection, path: Path) -> _Record | None:
        """Return a record, or else list it as damaged and keep all its files until the household deletes it."""
        if record := _parsed(path):
            return record
        content, store = _content(path), self._store
        is_variant = store.folder not in path.parents[:2]
        entry_id = id_of(path.parent.name, path.stem) if is_variant else path.stem
        folder = store.folder / DAMAGED_FOLDER / entry_id
        folder.mkdir(parents=True, exist_ok=True)
        (folder / path.name).write_bytes(content)
        for each in (*path.parent.glob(f"audio/{path.stem}-*.wav"), *path.parent.glob(f"{path.stem}/")):
            if each != store.folder / each.name:
                shutil.move(each, folder / each.name)
        voice, text = (_salvaged(content, name) for name in ("voice", "text"))
        tables.put_entry(db, Entry(entry_id, "damaged", voice, text), [])
        _LOGGER.warning("%s is damaged. It is kept in %s.", path, folder)
        return None


def _content(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        if error.errno == errno.EIO:  # a bad sector is damage, where another failure may pass
            return b""
        raise


def _parsed(path: Path) -> _Record | None:
    with suppress(ValueError, RecursionError):
        match json.loads(_content(path)):
            case {
                "version": 1,
                "text": str(text),
                "voice": str(voice),
                "take": int(take),
                "phrases": dict(phrases),
                **more,
            }:
                if id_of(voice, text) == path.stem and all(
                    _DIGEST.fullmatch(str(d)) for d in phrases.values()
                ):
                    return _Record(text, voice, take, phrases, more.get("reading"))
    return None


def _salvaged(content: bytes, name: str) -> str:
    found = re.search(rf'"{name}":\s*("(?:[^"\\]|\\.)*")', content.decode(errors="replace"))
    with suppress(ValueError):
        return tidy(json.loads(found[1])) if found else ""
    return ""


def _audio_of(record: _Record) -> StoredAudio | None:
    """Return what a record of 1.1 says of its audio, or None if that cannot be used."""
    reading = record.reading
    with suppress(KeyError, TypeError, ValueError):
        sentences = tuple(
            StoredSentence(
                str(each["text"]),
                str(each["language"]),
                each["emotion"] and str(each["emotion"]),
                tuple(Clip(record.digests[clip["key"]], float(clip["pause"])) for clip in each["clips"]),
            )
            for each in reading["sentences"]
        )
        spellings = tuple(map(str, reading["pronunciations"]))
        audio = StoredAudio(
            sentences, reading["voice"], spellings, reading["romanised"], reading["is_guessed"]
        )
        if set(audio.digests) == set(record.digests.values()) and all(each.clips for each in sentences):
            return audio
    return None
