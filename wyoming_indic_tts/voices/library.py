"""The folder of a household's own voices. Any process may change it, and the others notice."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from ..errors import RequestError
from ..files import write_file
from ..messages import Message
from ..text.lexicon.languages import find_language
from . import folders
from .contents import Contents
from .folders import TRIAL_FILE, VOICE_FILE
from .household import Damage, HouseholdVoice, checked_transcript
from .locking import changing
from .names import checked_name, fold, shown
from .reader import ContentsReader
from .removal import Removal, removal_of_damage, removal_of_name


@dataclass(frozen=True)
class Adjustment:
    """None leaves a thing as it is. An empty text takes the transcript or the chime away."""

    rate: float | None = None
    take: int | None = None
    transcript: str | None = None
    volume: float | None = None
    chime: str | None = None
    like: str | None = None  # a preset's new speaker

    def applied_to(self, old: HouseholdVoice) -> HouseholdVoice:
        if self.take is not None and old.description is None:
            raise RequestError(
                Message(
                    "voices.no-takes",
                    "{name} was not designed, and only a designed voice has takes.",
                    name=old.name,
                )
            )
        if self.transcript is not None and old.recording is None:
            raise RequestError(
                Message(
                    "voices.no-transcript",
                    "{name} was not recorded, and only a recording has a transcript.",
                    name=old.name,
                )
            )
        if self.like is not None and old.like is None:
            raise RequestError(
                Message(
                    "voices.not-a-preset",
                    "{name} is a speaker itself. Only a preset can be given another.",
                    name=old.name,
                )
            )
        voice = replace(
            old,
            rate=old.rate if self.rate is None else self.rate,
            take=old.take if self.take is None else self.take,
            volume=old.volume if self.volume is None else self.volume,
            chime=old.chime if self.chime is None else self.chime or None,
            like=self.like or old.like,
        )
        return (
            voice if self.transcript is None else voice.with_transcript(checked_transcript(self.transcript))
        )


class OtherTrial(RequestError):
    """The trial that the user means has been replaced since."""


class Library:
    """A voice added as a trial stands beside the one of its name, which stays as it is until `keep`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._reader = ContentsReader(folder)

    def watching(self) -> AbstractContextManager[None]:
        """For a server: files are then scanned in a thread, and no longer at each call of `contents`."""
        return self._reader.watching()

    def contents(self) -> Contents:
        """The same object until a file changes."""
        return self._reader.current()

    def voices(self) -> Sequence[HouseholdVoice]:
        return self.contents().voices

    def get(self, name: str, trial: bool = False) -> HouseholdVoice | None:
        return self.contents().get(name, trial)

    def find(self, name: str, trial: bool = False) -> HouseholdVoice:
        return self.contents().find(name, trial)

    def damage_under(self, name: str) -> Damage | None:
        """What a new voice of this name would overwrite, although it is not listed."""
        return next((each for each in self.contents().damage if each.path == self.folder / fold(name)), None)

    def add_recorded(
        self,
        name: str,
        language: str,
        audio: bytes,
        transcript: str | None = None,
        rate: float | None = None,
        trial: bool = False,
    ) -> HouseholdVoice:
        """Add or replace a voice. `audio` is a file's content, in any format."""
        name, language = checked_name(name), find_language(language).code
        transcript = checked_transcript(transcript)
        wav = folders.prepared_wav(audio)
        with self._changing() as contents:
            folder, old = self._folder_for(name, contents), contents.get(name)
            recording = folders.recording_in(folder, wav)
            voice = HouseholdVoice(name, language, folder, recording, transcript, is_trial=trial)
            if old and old.recording and (old.recording.digest, old.language) == (recording.digest, language):
                voice = replace(voice, first_source=old.source_dir.name)
                voice = voice.with_transcript(transcript or old.transcript)
            voice = Adjustment(rate).applied_to(_succeeding(old, voice))
            return _commit(voice, contents, wav)

    def add_designed(
        self, name: str, language: str, description: str, rate: float | None = None, trial: bool = False
    ) -> HouseholdVoice:
        name, language = checked_name(name), find_language(language).code
        description = folders.checked_description(description)
        voice = HouseholdVoice(name, language, self.folder, description=description, is_trial=trial)
        return self._add(voice, Adjustment(rate))

    def add_preset(
        self, name: str, language: str, like: str, delivery: Adjustment, trial: bool = False
    ) -> HouseholdVoice:
        """The library knows no speakers and no sounds, so its caller checks `like` and the chime."""
        voice = HouseholdVoice(checked_name(name), language, self.folder, like=like, is_trial=trial)
        return self._add(voice, delivery)

    def change(self, name: str, adjustment: Adjustment, trial: bool = False) -> HouseholdVoice:
        with self._changing() as contents:
            voice = adjustment.applied_to(contents.find(name, trial))
            if voice.folder.parent != self.folder:
                voice = folders.copied_to(self._folder_for(name, contents), voice)
            # The trial gets the new delivery too, or keeping it would undo this change.
            if (
                not trial
                and (waiting := contents.get(name, trial=True))
                and bool(waiting.like) == bool(voice.like)
            ):
                delivery = Adjustment(adjustment.rate, volume=adjustment.volume, chime=adjustment.chime)
                folders.write_voice_file(delivery.applied_to(waiting))
            return _commit(voice, contents)

    def trial(self, name: str, trial_id: str) -> HouseholdVoice:
        """The trial of this name, if it is still the one with that `trial_id`."""
        return _trial(self.contents(), name, trial_id)

    def keep(self, name: str, trial_id: str) -> HouseholdVoice:
        """One rename turns the trial into the voice, and only then do the old one's files go."""
        with self._changing() as contents:
            trial = _trial(contents, name, trial_id)
            _check_kinds(contents.get(name), trial)
            (trial.folder / TRIAL_FILE).replace(trial.folder / VOICE_FILE)
            folders.sweep(trial.folder)
            return replace(trial, is_trial=False)

    def discard(self, name: str, trial_id: str) -> None:
        with self._changing() as contents:
            trial = _trial(contents, name, trial_id)
            (trial.folder / TRIAL_FILE).unlink()
            folders.sweep(trial.folder, only_of=[trial])

    def removal(self, name: str | None = None, place: str | None = None) -> Removal:
        """What deleting the voice `name`, or the damaged one at `place` in the library, would take."""
        contents = self._reader.exact()
        if place is not None:
            return removal_of_damage(contents, place.strip("/"))
        return removal_of_name(contents, name or "")

    def remove(self, name: str | None = None, place: str | None = None) -> None:
        """Delete a voice with its trial and all that was derived from it, even one too damaged to be listed."""
        with self._changing():
            removal = self.removal(name, place)
            for folder, files in removal.files.items():
                folders.delete_files(folder, files)

    def _add(self, voice: HouseholdVoice, adjustment: Adjustment) -> HouseholdVoice:
        adjustment.applied_to(voice)  # refuses a value out of range before any folder is made
        with self._changing() as contents:
            voice = replace(voice, folder=self._folder_for(voice.name, contents))
            return _commit(adjustment.applied_to(_succeeding(contents.get(voice.name), voice)), contents)

    def _folder_for(self, name: str, contents: Contents) -> Path:
        for own in (contents.get(name), contents.get(name, trial=True)):
            if own and own.folder.parent == self.folder:
                return own.folder
        folder = self.folder / fold(name)
        for other in (*contents.voices, *contents.trials):
            if other.folder == folder:  # renamed by hand
                raise RequestError(
                    Message(
                        "voices.folder-taken",
                        "The folder for {name} holds the voice {other}. Choose another name.",
                        name=shown(name),
                        other=other.name,
                    )
                )
        return folder

    @contextmanager
    def _changing(self) -> Iterator[Contents]:
        self._reader.refreshed()  # so that recordings are not decoded under the lock
        with changing(self.folder):
            yield self._reader.exact()
        self._reader.refreshed()


def _trial(contents: Contents, name: str, trial_id: str) -> HouseholdVoice:
    trial = contents.find(name, trial=True)
    if trial.trial_id != trial_id:
        raise OtherTrial(
            Message(
                "voices.other-trial",
                "The trial of {name} was changed elsewhere, so nothing was done. Listen to the new one first.",
                name=trial.name,
            )
        )
    return trial


def _check_kinds(old: HouseholdVoice | None, new: HouseholdVoice) -> None:
    if old and (old.like is None) != (new.like is None):
        kind = "preset" if old.like else f"{old.kind} voice"
        raise RequestError(
            Message(
                "voices.other-kind",
                "{name} is a {kind}. Choose another name, or delete it first.",
                name=old.name,
                kind=kind,
            )
        )


def _succeeding(old: HouseholdVoice | None, new: HouseholdVoice) -> HouseholdVoice:
    """`new` with the pace, the take and the delivery that were chosen for `old`."""
    _check_kinds(old, new)
    if old is None:
        return new
    return replace(
        new, rate=old.rate, take=old.take if new.description else 0, volume=old.volume, chime=old.chime
    )


def _commit(voice: HouseholdVoice, before: Contents, wav: bytes | None = None) -> HouseholdVoice:
    """One rename turns the old voice into the new, and only then do the old one's files go."""
    try:
        if voice.recording and wav:
            write_file(voice.recording.path, wav)
        folders.write_voice_file(voice)
    except OSError:
        folders.sweep(voice.folder, only_of=[voice])
        raise
    former_trials = [each for each in before.trials if each.key == voice.key]
    folders.sweep(voice.folder, only_of=former_trials if voice.is_trial else None)
    return voice
