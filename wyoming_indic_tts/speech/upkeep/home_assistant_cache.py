"""The whole policy for Home Assistant's cache, which replays every clip that ended as a success.

- A clip is outdated if another voice stood in, if it holds seconds of waiting, or if something that shaped it has
  changed. The cache is cleared once a better clip can be given.
- A clip with a certain secret is cleared as soon as Home Assistant has stored it.
- Clearing empties the cache of every text-to-speech entity. While another one is in use, what the household did
  not cause is therefore cleared at most once an hour.
- With no connection, the log and the page advise the household to clear it.
"""

import logging
import time
from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass, field
from typing import Protocol

from ..announcer import Announcer
from ..request import Request
from .fingerprints import Fingerprint, Fingerprints, scopes_of
from .late_phrases import LatePhrases
from .notes import read_notes, write_notes
from .voice_lookup import VoiceLookup

_LOGGER = logging.getLogger(__name__)

ADVICE = "Home Assistant may replay outdated audio ({why}). Run its tts.clear_cache action."
# Home Assistant stores a clip after it has converted the last sample, so clearing any sooner would miss it.
STORING_SECONDS = 5
SECONDS_BETWEEN_CLEARS = 30
SECONDS_BETWEEN_SHARED_CLEARS = 3600
# A clip with this much silence in place of a wait is worth replacing.
MOST_FILLED_SECONDS = 2
MOST_OUTDATED = 50
NOTES_VERSION = 3


class Connection(Protocol):
    @property
    def has_other_tts(self) -> bool: ...

    async def clear_cache(self) -> None: ...


@dataclass(frozen=True)
class Outdated:
    why: str
    voice_id: str | None = None  # which must be able to speak first
    late_ids: tuple[str, ...] = ()  # the late phrases that must be rendered first
    is_pressing: bool = False  # the household changed something, or it is a secret
    ended_at: float = field(default=0.0, compare=False)  # of a clip, by the monotonic clock


class HomeAssistantCache:
    def __init__(
        self, announcer: Announcer, voices: VoiceLookup, late: LatePhrases, connection: Connection | None
    ) -> None:
        self._announcer = announcer
        self._voices = voices
        self._late = late
        self._connection = connection
        self._path = announcer.settings.built_dir / "home-assistant.json"
        self._fingerprints = Fingerprints(announcer)
        self._compared: Mapping[str, Fingerprint] = {}
        self._heard: dict[str, str] = {}  # the scopes of the clips that it may hold, each with one voice's id
        self._outdated: list[Outdated] = []
        self._cleared_at = 0.0
        self._next_try = 0.0
        self.advice: str | None = None
        try:
            self._load()
        except (KeyError, TypeError, ValueError, AttributeError):
            if self._path.exists():
                self._outdated = [
                    Outdated("the server was updated, or its notes were damaged", is_pressing=True)
                ]

    @property
    def awaited_voice_ids(self) -> set[str]:
        return {clip.voice_id for clip in self._outdated if clip.voice_id}

    def note_clip(self, request: Request) -> None:
        """Note whose speech Home Assistant may hold."""
        if request.options.is_wyoming:
            heard = {scope: voice.base_id for voice in request.voices for scope in scopes_of(voice)}
            if heard.keys() - self._heard.keys():
                self._heard = heard | self._heard
                self._save()

    def note_ending(self, request: Request, late_ids: Iterable[str]) -> None:
        outcome, now = request.outcome, time.monotonic()
        if not request.options.is_wyoming or outcome.ending != "Spoke":
            return
        self.note_clip(request)
        if request.reader.has_certain_secret:
            self._add(Outdated("a message held a secret", is_pressing=True, ended_at=now))
        for voice_id in request.unknown_ids:
            self._add(Outdated("a voice's id was unknown", voice_id, ended_at=now))
        # Nothing is `unspoken` where the voice lacks the script, and then no later clip would be better.
        if request.unspoken and (voice := outcome.standby_for):
            self._add(Outdated("the standby spoke", voice.id, tuple(late_ids), ended_at=now))
        elif outcome.filled_seconds > MOST_FILLED_SECONDS and self._announcer.settings.cache_size:
            self._add(Outdated("a slow clip holds silence", ended_at=now))

    def note_damage(self, engine: str) -> None:
        if voice_id := self._heard.get(engine):
            self._add(Outdated("a model's files were damaged", voice_id))

    def note_cleared(self) -> None:
        """The household says that it has followed the advice."""
        self.advice, self._cleared_at, self._heard, self._outdated = None, time.time(), {}, []
        self._save()

    async def check(self) -> None:
        """Note what has changed, and clear the cache, or advise it, if that is due."""
        prepared = self._announcer.prepared
        if prepared.revision is not None and not prepared.is_renewing:
            heard = filter(None, map(self._voices.find, set(self._heard.values())))
            self._compare(await self._fingerprints.current(list(heard)))
        waiting = self._late.waiting_ids()
        due = [clip for clip in self._outdated if _is_stored(clip) and self._can_replace(clip, waiting)]
        if not due or time.monotonic() < self._next_try:
            return
        why = "; ".join(list(dict.fromkeys(clip.why for clip in due))[:3])
        if self._connection is None:
            self.advice = ADVICE.format(why=why)
            _LOGGER.warning("%s", self.advice)
            self._outdated = [clip for clip in self._outdated if clip not in due]
            self._save()
            return
        gap = SECONDS_BETWEEN_SHARED_CLEARS if self._connection.has_other_tts else SECONDS_BETWEEN_CLEARS
        if any(clip.is_pressing for clip in due) or abs(time.time() - self._cleared_at) >= gap:
            await self._clear(self._connection, why)

    def _compare(self, current: Mapping[str, Fingerprint]) -> None:
        former, self._compared = self._compared, current
        if current is former or current == former:
            return
        for what, before in former.items():
            if current.get(what) != before and (voice_id := self._heard.get(before.scope)):
                why = f"{what} {'changed' if what in current else 'is gone'}"
                self._add(Outdated(why, voice_id, is_pressing=True))
        self._save()

    def _can_replace(self, clip: Outdated, waiting: set[str]) -> bool:
        if clip.voice_id is None:
            return True
        if (voice := self._voices.find(clip.voice_id)) is None:
            return clip.is_pressing
        return self._voices.can_speak(voice) and waiting.isdisjoint(clip.late_ids)

    async def _clear(self, connection: Connection, why: str) -> None:
        heard, outdated = self._heard, self._outdated
        # A clip that has just gone out, or goes out meanwhile, may be stored after the clearing.
        self._heard, self._outdated = {}, [clip for clip in outdated if not _is_stored(clip)]
        try:
            await connection.clear_cache()
        except BaseException as error:
            self._heard |= heard
            self._outdated = [clip for clip in outdated if clip not in self._outdated] + self._outdated
            self._save()
            if not isinstance(error, ConnectionError):
                raise
            if not self.advice:
                _LOGGER.warning(
                    "Home Assistant's speech cache could not be cleared (%s). Trying again.", error
                )
            self.advice, self._next_try = ADVICE.format(why=why), time.monotonic() + SECONDS_BETWEEN_CLEARS
            return
        _LOGGER.info("Cleared Home Assistant's speech cache (%s)", why)
        self.advice, self._cleared_at = None, time.time()
        self._save()

    def _add(self, clip: Outdated) -> None:
        clips = [*(each for each in self._outdated if each != clip), clip]
        self._outdated = sorted(clips, key=lambda each: each.is_pressing)[-MOST_OUTDATED:]
        self._save()

    def _load(self) -> None:
        notes = read_notes(self._path, NOTES_VERSION)
        self._compared = {what: Fingerprint(*each) for what, each in notes["fingerprints"].items()}
        self._outdated = [
            Outdated(why, voice_id, tuple(late_ids), is_pressing)
            for why, voice_id, late_ids, is_pressing in notes["outdated"]
        ]
        self._heard, self._cleared_at = dict(notes["heard"]), float(notes["cleared_at"])
        self.advice = notes["advice"]

    def _save(self) -> None:
        write_notes(
            self._path,
            version=NOTES_VERSION,
            fingerprints=self._compared,
            heard=self._heard,
            outdated=[astuple(clip)[:-1] for clip in self._outdated],
            cleared_at=self._cleared_at,
            advice=self.advice,
        )


def _is_stored(clip: Outdated) -> bool:
    return not clip.ended_at or time.monotonic() - clip.ended_at >= STORING_SECONDS
