"""A voice on disk: in our own format, or as wyoming-piper lays it out."""

import io
import json
import wave
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..audio.pcm import SAMPLE_BYTES, SAMPLE_RATE, pcm_seconds, to_pcm, to_wav
from ..audio.recording import decode, prepare_clip, read_recording
from ..engines.omnivoice.design_words import parse_description
from ..errors import RequestError
from ..files import read_user_text, write_file
from ..text.languages import find_language
from .household import DERIVED, HouseholdVoice, Recording, checked_transcript, digest_of
from .names import checked_name

FORMAT_VERSION = 1
VOICE_FILE = "voice.json"
RECORDINGS = "recording-*.wav"
PIPER_AUDIO, PIPER_TRANSCRIPT, PIPER_DESCRIPTION = PIPER_FILES = ("ref.wav", "ref.txt", "instruct.txt")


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
    }
    write_file(voice.folder / VOICE_FILE, json.dumps(fields, ensure_ascii=False, indent=2) + "\n")


def read_voice(folder: Path) -> HouseholdVoice:
    try:
        fields = json.loads(read_user_text(folder / VOICE_FILE))
    except (ValueError, RecursionError) as error:
        raise RequestError(f"{VOICE_FILE} is not valid JSON: {error}.") from None
    version = _field(fields, "version", int, required=True)
    if version > FORMAT_VERSION:
        raise RequestError(f"It has format version {version}, which needs a newer release of this program.")
    recording = None
    if file_name := _field(fields, "recording", str):
        if file_name not in (path.name for path in folder.iterdir()):
            raise RequestError("Its recording is not in the folder. Add the voice again.")
        recording = _recording(folder / file_name, read_recording(folder / file_name))
    description = _field(fields, "description", str)
    rate = _field(fields, "rate", int, float)
    return HouseholdVoice(
        name=checked_name(_field(fields, "name", str, required=True)),
        language=find_language(_field(fields, "language", str, required=True)).code,
        folder=folder,
        recording=recording,
        transcript=checked_transcript(_field(fields, "transcript", str)),
        description=parse_description(description) if description else None,
        take=_field(fields, "take", int) or 0,
        rate=1.0 if rate is None else rate,
    )


def write_clip(clip: Path, audio: bytes) -> None:
    write_file(clip, prepared_wav(audio))


def read_piper_voice(folder: Path, make_clip: Callable[[Path, bytes], None]) -> HouseholdVoice:
    """Read `<language>/<name>/`. Its own files stay as they are; the prepared clip is derived data."""
    name = checked_name(folder.name)
    language = find_language(folder.parent.name).code
    if not (folder / PIPER_AUDIO).exists():
        if not (folder / PIPER_DESCRIPTION).exists():
            raise RequestError(f"It has {PIPER_TRANSCRIPT} but no {PIPER_AUDIO}. Copy that too.")
        description = parse_description(read_user_text(folder / PIPER_DESCRIPTION))
        return HouseholdVoice(name, language, folder, description=description)
    words = folder / PIPER_TRANSCRIPT
    transcript = checked_transcript(read_user_text(words)) if words.exists() else None
    audio = read_recording(folder / PIPER_AUDIO)
    clip = folder / DERIVED / f"{digest_of(audio)}.wav"
    if not clip.exists():
        make_clip(clip, audio)
    return HouseholdVoice(name, language, folder, _recording(clip, clip.read_bytes()), transcript)


def _field(fields: object, name: str, *types: type, required: bool = False) -> Any:
    value = fields.get(name) if isinstance(fields, dict) else None
    if type(value) not in types and (required or value is not None):
        kind = "text in quotes" if str in types else "a number" if float in types else "a whole number"
        raise RequestError(f"{VOICE_FILE} needs {name!r} as {kind}.")
    return value


def _recording(path: Path, wav: bytes) -> Recording:
    damaged = RequestError(f"{path.name} is damaged, or not 24 kHz 16-bit mono WAV. Add the voice again.")
    try:
        with wave.open(io.BytesIO(wav)) as sound:
            channels, width, rate, frames, *_ = sound.getparams()
            pcm = sound.readframes(frames)
    except (wave.Error, EOFError, RuntimeError):
        raise damaged from None
    if (channels, width, rate) != (1, SAMPLE_BYTES, SAMPLE_RATE) or not pcm or len(pcm) != frames * width:
        raise damaged
    return Recording(path, digest_of(wav), pcm_seconds(pcm))
