"""What depends on a household's voice, and changing or deleting the voice together with that."""

import asyncio
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from typing import Literal

from ..engines.base import has_models
from ..errors import RequestError
from ..messages import Message
from ..voices.catalog import Voice
from ..voices.folders import RECORDINGS, VOICE_FILE
from ..voices.household import TRIAL_MARK, HouseholdVoice, speaker_names
from ..voices.library import Adjustment
from ..voices.names import fold
from ..voices.removal import Removal
from .announcer import Announcer

EffectCode = Literal[
    "recording_deleted",
    "design_deleted",
    "files_deleted",
    "trial_deleted",
    "speakers_lost",
    "announcements_deleted",
    "announcements_renewed",
    "announcements_stranded",
    "default_lost",
    "default_changed",
    "presets_changed",
    "presets_stranded",
    "namesake_appears",
]

_SENTENCES: dict[EffectCode, str] = {
    "recording_deleted": "Its present recording is deleted.",
    "design_deleted": "Its present design is deleted, and may never be drawn the same again.",
    "files_deleted": "These files are deleted: {}.",
    "trial_deleted": "The trial of this name is deleted.",
    "speakers_lost": "These ids stop working: {}.",
    "announcements_deleted": "These prepared announcements are deleted: {}.",
    "announcements_renewed": "These prepared announcements are made again, and play as before until then: {}.",
    "announcements_stranded": "These prepared announcements are kept, but cannot play until their speaker is back: {}.",
    "default_lost": "It is the default voice, {}. The standby, if any, speaks until another default is set.",
    "default_changed": "It is the default voice, {}, so whatever names no voice changes with it.",
    "presets_changed": "These presets change with it: {}.",
    "presets_stranded": "These presets keep their chime, pace and volume, and a built-in speaker says them: {}.",
    "namesake_appears": "The voice in {} has the same name, and is listed in its place.",
}
_MOST_NAMED = 10


@dataclass(frozen=True)
class Effect:
    code: EffectCode
    items: Sequence[str] = ()

    def __str__(self) -> str:
        named = [f"“{item}”" if self.code.startswith("announcements") else item for item in self.items]
        if len(named) > _MOST_NAMED:
            named[_MOST_NAMED:] = [f"and {len(named) - _MOST_NAMED} more"]
        return _SENTENCES[self.code].format(", ".join(named))


class CannotSpeak(RequestError):
    pass


class VoiceChanges:
    def __init__(self, announcer: Announcer) -> None:
        self._announcer = announcer
        self._catalog = announcer.catalog
        self._library = announcer.catalog.library
        self._prepared = announcer.prepared
        self._cache = announcer.cache

    async def effects_of_removing(self, removal: Removal) -> list[Effect]:
        effects = []
        if removal.voice:
            effects += _loss_of(removal.voice)
            effects += self._effects_on_ids(self._catalog.voices_of(removal.voice), [])
        if removal.damage:
            effects += _listing("files_deleted", [name for names in removal.files.values() for name in names])
        if removal.trial:
            effects.append(Effect("trial_deleted"))
        if removal.takes_speech:
            names = speaker_names(removal.name)
            effects += _listing("announcements_deleted", await self._announcements(names))
            effects += _listing("presets_stranded", self._presets(names))
        return effects + _listing("namesake_appears", [removal.successor] if removal.successor else [])

    async def effects_of_becoming(self, new: HouseholdVoice) -> list[Effect]:
        """What happens when `new`, which is not on trial, takes the place of the voice of its name."""
        old = self._library.get(new.name)
        if old is None:
            damage = self._library.damage_under(new.name)
            files = self._library.contents().listing.get(damage.path, {}) if damage else {}
            ours = (name for name in files if name == VOICE_FILE or fnmatch(name, RECORDINGS))
            replaced = [name for name in ours if not new.recording or name != new.recording.path.name]
            renewed = [] if new.like else await self._announcements([each.name for each in new.speakers()])
            return _listing("files_deleted", replaced) + _listing("announcements_renewed", renewed)
        before, after = self._catalog.voices_of(old), self._catalog.voices_of(new)
        contents = {speaker.name: speaker.content for speaker in new.speakers()}
        lost = [each.name for each in old.speakers() if each.name not in contents]
        changed = [
            each.name for each in old.speakers() if contents.get(each.name, each.content) != each.content
        ]
        # wyoming-piper's files stay where they were copied to.
        is_lost = old.folder.parent == self._library.folder and not _has_same_sound(old, new)
        return [
            *(_loss_of(old) if is_lost else []),
            *self._effects_on_ids(before, after),
            *_listing("announcements_renewed", await self._announcements(changed)),
            *_listing("announcements_stranded", await self._announcements(lost)),
            *_listing("presets_changed", self._presets(changed)),
            *_listing("presets_stranded", self._presets(lost)),
        ]

    def is_default(self, own: HouseholdVoice) -> bool:
        return self._default_among(self._catalog.voices_of(own)) is not None

    async def add(self, name: str, add: Callable[[], HouseholdVoice]) -> HouseholdVoice:
        """Run `add`, which puts a voice of this name into the library, or changes the one that is there."""
        old = self._library.get(name)

        def add_and_forget() -> HouseholdVoice:
            new = add()
            if not new.is_trial and not (old and _has_same_sound(old, new)):
                self._forget(speaker_names(name))
            return new

        return await asyncio.to_thread(add_and_forget)

    async def change(self, name: str, adjustment: Adjustment, trial: bool = False) -> HouseholdVoice:
        return await self.add(name, lambda: self._library.change(name, adjustment, trial))

    def check_can_replace(self, trial: HouseholdVoice) -> None:
        """Refuse to give up a recording or a design for a trial that cannot speak."""
        old, is_ready = self._library.get(trial.name), self._announcer.is_ready
        voices = self._catalog.voices_of(trial)
        if old is None or _has_same_sound(old, trial) or any(map(is_ready, voices)):
            return
        providers, folder = self._catalog.providers, self._announcer.settings.models_dir
        can_be_tried = any(has_models(providers[voice.speaker.engine], folder) for voice in voices)
        # Before the first download neither voice speaks, and nothing tells which is the better.
        if can_be_tried or not voices or any(map(is_ready, self._catalog.voices_of(old))):
            raise CannotSpeak(
                Message(
                    "voices.trial-cannot-speak",
                    "{name} stays as it was, because the new voice cannot speak yet. "
                    "Keep it once it is ready, or discard it.",
                    name=old.name,
                )
            )

    async def keep(self, name: str, trial_id: str) -> HouseholdVoice:
        self.check_can_replace(self._library.trial(name, trial_id))
        kept = await self.add(name, lambda: self._library.keep(name, trial_id))
        await self._forget_trial(name)
        return kept

    async def discard(self, name: str, trial_id: str) -> None:
        await asyncio.to_thread(self._library.discard, name, trial_id)
        await self._forget_trial(name)

    async def remove(self, name: str | None = None, place: str | None = None) -> None:
        removal = await asyncio.to_thread(self._library.removal, name, place)
        # The speech goes first, so that a delete that was interrupted can be asked for again.
        await self._delete_speech(removal)
        await asyncio.to_thread(self._library.remove, name, place)
        await self._delete_speech(removal)  # what was finished meanwhile
        await self._forget_trial(removal.name)

    async def _delete_speech(self, removal: Removal) -> None:
        if removal.takes_speech:
            names = speaker_names(removal.name)
            await self._prepared.remove_speakers(names)
            await asyncio.to_thread(self._forget, names)

    def _forget(self, names: Collection[str]) -> None:
        self._cache.forget(names)
        self._cache.remove_outdated()  # whose speakers are unknown

    async def _forget_trial(self, name: str) -> None:
        await asyncio.to_thread(self._cache.forget, [each + TRIAL_MARK for each in speaker_names(name)])

    def _effects_on_ids(self, before: Sequence[Voice], after: Sequence[Voice]) -> list[Effect]:
        kept = {voice.name: voice for voice in after}
        lost = [voice for voice in before if voice.name not in kept]
        changed = [voice for voice in before if _sound(kept.get(voice.name, voice)) != _sound(voice)]
        effects = _listing("speakers_lost", [voice.id for voice in lost])
        if default := self._default_among(lost):
            effects.append(Effect("default_lost", [default.id]))
        elif default := self._default_among(changed):
            effects.append(Effect("default_changed", [default.id]))
        return effects

    def _default_among(self, voices: Iterable[Voice]) -> Voice | None:
        """The default voice, if it is one of these or a preset of one, in any language and emotion."""
        try:
            default = self._catalog.find(even_if_off=True)
        except RequestError:
            return None
        return default if {default.name, default.speaker.name} & {each.name for each in voices} else None

    async def _announcements(self, names: Collection[str]) -> list[str]:
        return await self._prepared.texts(names) if names else []

    def _presets(self, names: Iterable[str]) -> list[str]:
        folded = set(map(fold, names))
        return [own.name for own in self._library.voices() if own.like and fold(own.like) in folded]


def _listing(code: EffectCode, items: Sequence[str]) -> list[Effect]:
    return [Effect(code, items)] if items else []


def _loss_of(own: HouseholdVoice) -> list[Effect]:
    return [] if own.like else [Effect("recording_deleted" if own.recording else "design_deleted")]


def _has_same_sound(old: HouseholdVoice, new: HouseholdVoice) -> bool:
    if old.recording and new.recording:
        return old.recording.digest == new.recording.digest
    return bool(old.like) or old.source == new.source


def _sound(voice: Voice) -> object:
    return voice.speaker.content, voice.rate, voice.volume, voice.chime
