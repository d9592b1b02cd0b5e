"""The commands that show and change a household's own voices."""

import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial

from ..audio.recording import read_recording
from ..engines.base import has_models
from ..errors import ModelError, PlainError, RequestError
from ..progress import ProgressBars
from ..settings import Settings
from ..speech.announcer import Announcer
from ..speech.voice_changes import CannotSpeak, VoiceChanges
from ..voices.catalog import Voice
from ..voices.household import HouseholdVoice
from ..voices.library import Adjustment
from .asking import Declined, confirm

_REPLAYED = (
    "Home Assistant replays what it heard before. The add-on clears that by itself; elsewhere, run "
    "the action tts.clear_cache."
)


async def run_add(arguments: Namespace, settings: Settings) -> int:
    announcer = Announcer(settings)
    library, changes = announcer.catalog.library, VoiceChanges(announcer)
    name, add = arguments.name, _adding(arguments, announcer)
    old = library.get(name) or library.damage_under(name)
    is_trial = bool(old) or arguments.trial
    if is_trial and (earlier := library.get(name, trial=True)):
        confirm(f"{earlier.name} is already on trial:", ["That trial is deleted."], arguments.yes)
    # A replacement is a trial until it is known to speak, so that a failure leaves the old voice.
    own = await changes.add(name, partial(add, trial=is_trial))
    if old is None or arguments.trial:
        _announce(announcer, f"{'Trying' if is_trial else 'Added'} {own.name}", own)
        if is_trial:
            print("End the trial with `voices keep` or `voices discard`.", file=sys.stderr)
        voices = announcer.catalog.voices_of(own)
        return _report(voices, await _set_up(voices, settings))
    try:
        await _confirm_becoming(changes, own, arguments.yes)
    except (Declined, KeyboardInterrupt):
        await changes.discard(name, own.trial_id)
        raise
    errors = await _set_up(announcer.catalog.voices_of(own), settings)
    own = await _keep(changes, own, errors)
    _announce(announcer, f"Replaced {old.name}", own)
    print(_REPLAYED, file=sys.stderr)
    return _report(announcer.catalog.voices_of(own), errors)


async def run_change(arguments: Namespace, settings: Settings) -> int:
    announcer = Announcer(settings)
    changes = VoiceChanges(announcer)
    adjustment = replace(_adjustment(arguments, announcer), take=arguments.take)
    if arguments.like is not None:
        speaker = announcer.catalog.speaker_for_preset(arguments.name, arguments.like)
        adjustment = replace(adjustment, like=speaker.name)
    if adjustment == Adjustment():
        raise RequestError("Say what to change: --rate, --take, --transcript, --like, --volume or --chime.")
    own = adjustment.applied_to(announcer.catalog.library.find(arguments.name, arguments.trial))
    if not own.is_trial:
        await _confirm_becoming(changes, own, arguments.yes)
    own = await changes.change(arguments.name, adjustment, arguments.trial)
    _announce(announcer, f"Changed {own.name}", own)
    print(_REPLAYED, file=sys.stderr)
    voices = announcer.catalog.voices_of(own)
    return _report(voices, await _set_up(voices, settings))


async def run_keep(arguments: Namespace, settings: Settings) -> int:
    announcer = Announcer(settings)
    library, changes = announcer.catalog.library, VoiceChanges(announcer)
    old, trial = library.get(arguments.name), library.find(arguments.name, trial=True)
    await _confirm_becoming(changes, trial, arguments.yes)
    errors = await _set_up(announcer.catalog.voices_of(trial), settings) if old else []
    own = await _keep(changes, trial, errors)
    _announce(announcer, f"Kept {own.name}", own)
    if old:
        print(_REPLAYED, file=sys.stderr)
    return 0


async def run_discard(arguments: Namespace, settings: Settings) -> int:
    announcer = Announcer(settings)
    trial = announcer.catalog.library.find(arguments.name, trial=True)
    await VoiceChanges(announcer).discard(trial.name, trial.trial_id)
    print(f"Discarded the trial of {arguments.name}.")
    return 0


async def run_remove(arguments: Namespace, settings: Settings) -> int:
    announcer = Announcer(settings)
    changes = VoiceChanges(announcer)
    target = (None, arguments.name) if "/" in arguments.name else (arguments.name, None)
    removal = announcer.catalog.library.removal(*target)
    confirm(f"Deleting {removal.name}:", await changes.effects_of_removing(removal), arguments.yes)
    await changes.remove(*target)
    print(f"Removed {arguments.name}.")
    return 0


async def run_show(arguments: Namespace, settings: Settings) -> int:
    announcer = Announcer(settings)
    removal = announcer.catalog.library.removal(arguments.name)
    for own in filter(None, (removal.voice, removal.trial)):
        print(f"{own.name}: {own.kind}{', on trial' if own.is_trial else ''}")
        facts = {
            "ids": ", ".join(voice.id for voice in announcer.catalog.voices_of(own)),
            "language": own.language,
            "recording": own.recording and f"{own.recording.seconds:.1f} s, {own.recording.path}",
            "transcript": own.transcript,
            "description": own.description,
            "take": own.description and str(own.take),
            "like": own.like,
            "rate": f"{own.rate:g}",
            "volume": own.like and f"{own.volume:g} dB",
            "chime": own.chime,
            "notes": " ".join(announcer.catalog.notes_on(own)),
        }
        print(*(f"  {label}: {value}" for label, value in facts.items() if value), sep="\n")
    if removal.damage:
        print(f"{removal.name}: {removal.damage.detail}")
    effects = await VoiceChanges(announcer).effects_of_removing(removal)
    print("If you delete it:", *(f"  {effect}" for effect in effects), sep="\n")
    return 0


async def run_redraw(arguments: Namespace, settings: Settings) -> int:
    announcer = Announcer(settings)
    voice = announcer.catalog.find(arguments.name)
    take = announcer.catalog.providers[voice.speaker.engine].redraw(
        voice.speaker, voice.language, arguments.take
    )
    print(f"{voice.base_id} is now take {take}. Earlier takes are kept, and --take goes back to one.")
    print(_REPLAYED, file=sys.stderr)
    return _report([voice], await _set_up([voice], settings))


def _adding(arguments: Namespace, announcer: Announcer) -> Callable[..., HouseholdVoice]:
    catalog, languages, name = announcer.catalog, announcer.settings.languages, arguments.name
    if arguments.transcript is not None and arguments.audio is None:
        raise RequestError("--transcript gives the words of a recording, so it goes with --audio.")
    if arguments.like is not None:
        language = next(iter(languages), None)
        return partial(catalog.add_preset, name, arguments.like, _adjustment(arguments, announcer), language)
    if arguments.own_volume is not None or arguments.chime is not None:
        raise RequestError("--volume and --chime go with --like. Add the voice, and then a preset like it.")
    if len(languages) != 1:
        raise RequestError("Give the language of the voice with one --language, such as --language hi.")
    if arguments.audio is None:
        return partial(
            catalog.library.add_designed, name, languages[0], arguments.describe, arguments.own_rate
        )
    audio = read_recording(arguments.audio)
    return partial(
        catalog.library.add_recorded, name, languages[0], audio, arguments.transcript, arguments.own_rate
    )


def _adjustment(arguments: Namespace, announcer: Announcer) -> Adjustment:
    chime = announcer.sounds.checked(arguments.chime)
    return Adjustment(arguments.own_rate, None, arguments.transcript, arguments.own_volume, chime)


async def _confirm_becoming(changes: VoiceChanges, own: HouseholdVoice, yes: bool) -> None:
    confirm(f"Changing {own.name}:", await changes.effects_of_becoming(replace(own, is_trial=False)), yes)


async def _keep(
    changes: VoiceChanges, trial: HouseholdVoice, errors: Sequence[PlainError | None]
) -> HouseholdVoice:
    try:
        return await changes.keep(trial.name, trial.trial_id)
    except CannotSpeak as error:
        ending = "It is on trial: end that with `voices keep` or `voices discard`."
        raise PlainError(" ".join([str(error), *map(str, errors[:1]), ending])) from None


def _announce(announcer: Announcer, what: str, own: HouseholdVoice) -> None:
    ids = " and ".join(voice.id for voice in announcer.catalog.voices_of(own))
    print(f"{what} as {ids}." if ids else f"{what}.", flush=True)
    for note in announcer.catalog.notes_on(own):
        print(note, file=sys.stderr)


async def _set_up(voices: Sequence[Voice], settings: Settings) -> list[PlainError | None]:
    """Clone or design now, with each engine that has been downloaded. Returns what went wrong with each."""
    errors: list[PlainError | None] = []
    bars = ProgressBars()
    async with Announcer(settings, bars) as announcer:
        for voice in voices:
            provider = announcer.catalog.providers[voice.speaker.engine]
            try:
                if not has_models(provider, settings.models_dir):
                    raise ModelError(f"{provider.title} is not downloaded yet.")
                with closing(bars):
                    await announcer.wait_until_ready(voice.speaker, voice.language)
                errors.append(None)
            except PlainError as error:
                errors.append(error)
    return errors


def _report(voices: Sequence[Voice], errors: Sequence[PlainError | None]) -> int:
    status = 0
    for voice, error in zip(voices, errors, strict=True):
        if error is None:
            print(f"{voice.id} is ready.")
        elif isinstance(error, ModelError):
            print(f"{voice.id} is kept, and the server will finish it later. {error}", file=sys.stderr)
        else:
            print(f"{voice.id} is kept, but cannot speak. {error}", file=sys.stderr)
            status = 1
    return status
