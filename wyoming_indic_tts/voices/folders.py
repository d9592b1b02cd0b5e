"""A voice on disk: in our own format, or as wyoming-piper lays it out."""

import io
import json
import re
import shutil
import wave
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..audio.pcm import SAMPLE_BYTES, SAMPLE_RATE, pcm_seconds, to_pcm, to_wav
from ..audio.recording import decode, prepare_clip, read_up_to_limit
from ..engines import designer_class
from ..errors import RequestError
from ..files import PARTIAL_SUFFIX, decode_user_text, write_file
from ..messages import Message
from ..text.lexicon.languages import find_language
from .household import DERIVED, HouseholdVoice, Recording, checked_transcript, digest_of
from .names import checked_name

FORMAT_VERSION = 2
VOICE_FILE, TRIAL_FILE = OWN_FILES = ("voice.json", "trial.json")
RECORDINGS = "recording-*.wav"
PIPER_AUDIO, PIPER_TRANSCRIPT, PIPER_DESCRIPTION = PIPER_FILES = ("ref.wav", "ref.txt", "instruct.txt")
PIPER_CODES = "ref.rvq"  # wyoming-piper's own encoding of the recording, which is never opened


class NewerFormat(RequestError):
    pass


def damaged(detail: str) -> RequestError:
    return RequestError(Message("voices.damaged", "{detail} Add the voice again.", detail=detail))


def checked_description(text: str) -> str:
    return designer_class().parse_description(text)


def prepared_wav(audio: bytes) -> bytes:
    return to_wav(to_pcm(prepare_clip(decode(audio))))


def recording_in(folder: Path, wav: bytes) -> Recording:
    """Named by its content, so that a new recording never overwrites the one that is still in use."""
    return _recording(folder / RECORDINGS.replace("*", digest_of(wav)), wav)


def write_voice_file(voice: HouseholdVoice) -> None:
    fields = {
        "version": FORMAT_VERSION,
        "name": voice.name,
        "language": voice.language,
        "recording": voice.recording and voice.recording.path.name,
        "transcript": voice.transcript,
        "description": voice.description,
        "take": voice.take,
        "rate": voice.rate,
        "like": voice.like,
        "volume": voice.volume,
        "chime": voice.chime,
        "first_source": voice.first_source,
    }
    file = TRIAL_FILE if voice.is_trial else VOICE_FILE
    write_file(voice.folder / file, json.dumps(fields, ensure_ascii=False, indent=2) + "\n")


def read_voice(folder: Path, is_trial: bool = False) -> HouseholdVoice:
    file = TRIAL_FILE if is_trial else VOICE_FILE
    try:
        fields = json.loads(_text_of(folder / file))
    except (ValueError, RecursionError) as error:
        raise damaged(f"{file} is not valid JSON: {error}.") from None
    version = _field(fields, "version", int, required=True)
    if version > FORMAT_VERSION:
        raise NewerFormat(
            Message(
                "voices.newer",
                "It has format version {version}, which needs a newer release of this program.",
                version=version,
            )
        )
    recording = None
    if file_name := _field(fields, "recording", str):
        if file_name not in (path.name for path in folder.iterdir()):
            raise damaged("Its recording is not in the folder.")
        recording = _recording(folder / file_name, read_up_to_limit(folder / file_name))
    description = _field(fields, "description", str)
    rate = _field(fields, "rate", int, float)
    first_source = _field(fields, "first_source", str)
    if first_source and not re.fullmatch("[0-9a-f]{16}", first_source):
        raise damaged(f"{file} has a damaged 'first_source'.")
    return HouseholdVoice(
        name=checked_name(_field(fields, "name", str, required=True)),
        language=find_language(_field(fields, "language", str, required=True)).code,
        folder=folder,
        recording=recording,
        transcript=checked_transcript(_field(fields, "transcript", str)),
        description=checked_description(description) if description else None,
        take=_field(fields, "take", int) or 0,
        rate=1.0 if rate is None else rate,
        like=_field(fields, "like", str) or None,
        volume=_field(fields, "volume", int, float) or 0.0,
        chime=_field(fields, "chime", str) or None,
        first_source=first_source or None,
        is_trial=is_trial,
    )


def read_piper_voice(folder: Path) -> HouseholdVoice:
    """Read `<language>/<name>/`. Its own files stay as they are; the prepared clip is derived data."""
    name = checked_name(folder.name)
    language = find_language(folder.parent.name).code
    if not (folder / PIPER_AUDIO).exists():
        if not (folder / PIPER_DESCRIPTION).exists():
            raise RequestError(
                Message("voices.no-reference", "It has ref.txt but no ref.wav. Copy that too.")
            )
        description = checked_description(_text_of(folder / PIPER_DESCRIPTION))
        return HouseholdVoice(name, language, folder, description=description)
    words = folder / PIPER_TRANSCRIPT
    transcript = checked_transcript(_text_of(words)) if words.exists() else None
    audio = read_up_to_limit(folder / PIPER_AUDIO)
    clip = folder / DERIVED / f"{digest_of(audio)}.wav"
    if not clip.exists():
        write_file(clip, prepared_wav(audio))
    return HouseholdVoice(name, language, folder, _recording(clip, clip.read_bytes()), transcript)


def copied_to(folder: Path, original: HouseholdVoice) -> HouseholdVoice:
    """Give one of wyoming-piper's voices a folder of our own, since its layout has no place for settings."""
    voice = replace(original, folder=folder)
    if original.source_dir.is_dir():
        shutil.copytree(original.source_dir, voice.source_dir, dirs_exist_ok=True)
    if original.recording is None:
        return voice
    wav = original.recording.path.read_bytes()
    recording = recording_in(folder, wav)
    write_file(recording.path, wav)
    return replace(voice, recording=recording)


def sweep(folder: Path, only_of: Sequence[HouseholdVoice] | None = None) -> None:
    """Delete what neither the voice nor its trial uses, or of that only what `only_of` used."""
    try:
        voices = [read_voice(folder, file == TRIAL_FILE) for file in OWN_FILES if (folder / file).exists()]
    except (RequestError, OSError):
        return  # what a damaged one uses is unknown
    patterns = (RECORDINGS, f".*{PARTIAL_SUFFIX}", f"{DERIVED}/*")
    paths = {path for each in patterns for path in folder.glob(each)} if only_of is None else _paths(only_of)
    for path in paths - _paths(voices):
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)
    for empty in (folder / DERIVED, folder):
        with suppress(OSError):
            empty.rmdir()


def delete_files(folder: Path, names: Iterable[str]) -> None:
    """By name, since the voice "Pa" shares its folder with wyoming-piper's Punjabi voices."""
    for name in names:
        (folder / name).unlink(missing_ok=True)
    sweep(folder)


def _paths(voices: Sequence[HouseholdVoice]) -> set[Path]:
    return {each.source_dir for each in voices} | {each.recording.path for each in voices if each.recording}


def _text_of(path: Path) -> str:
    return decode_user_text(path.read_bytes(), path.name)


def _field(fields: object, name: str, *types: type, required: bool = False) -> Any:
    value = fields.get(name) if isinstance(fields, dict) else None
    if type(value) not in types and (required or value is not None):
        kind = "text in quotes" if str in types else "a number" if float in types else "a whole number"
        raise damaged(f"{VOICE_FILE} needs {name!r} as {kind}.")
    return value


def _recording(path: Path, wav: bytes) -> Recording:
    unusable = damaged(f"{path.name} is damaged, or not 24 kHz 16-bit mono WAV.")
    try:
        with wave.open(io.BytesIO(wav)) as sound:
            channels, width, rate, frames, *_ = sound.getparams()
            pcm = sound.readframes(frames)
    except (wave.Error, EOFError, RuntimeError):
        raise unusable from None
    if (channels, width, rate) != (1, SAMPLE_BYTES, SAMPLE_RATE) or not pcm or len(pcm) != frames * width:
        raise unusable
    return Recording(path, digest_of(wav), pcm_seconds(pcm))
