"""Making a reference from design words: the model says one full sentence, and that clip is the voice."""

import hashlib
import json
import logging
import tomllib
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

from ...audio.speech_check import sounds_like_speech
from ...errors import ModelError
from ...files import write_file
from ...messages import Message
from ...models.requirements import GaveUp
from ...progress import Progress
from .codes import FRAME_SAMPLES
from .duration import estimate_frames
from .engine import OmniVoiceEngine
from .reference import Reference
from .shaping import silent_lead
from .unmasking import schedule, unmask

_LOGGER = logging.getLogger(__name__)

SENTENCES: dict[str, str] = tomllib.loads((files(__package__) / "design_sentences.toml").read_text("utf-8"))
STEPS = 32
ATTEMPTS_A_TRY = 4
MOST_ATTEMPTS = 12  # and as many again each time that the user asks, or the server starts
# Spare frames let the sentence finish and fall silent; those that stay unused are trimmed.
_UNHURRIED_RATE = 0.87
_LEAD_FRAMES, _TRAIL_FRAMES = 2, 5


class _PassCounter:
    """A `Cancellation` is asked before every pass, so one that never cancels can report progress."""

    def __init__(self, task: str, total: int, progress: Progress) -> None:
        self._task, self._total, self._progress = task, total, progress
        self._done = 0

    def is_set(self) -> bool:
        self._progress(self._task, min(self._done, self._total), self._total)
        self._done += 1
        return False


class Attempts:
    """How many seeds have failed for one voice. It is kept on disk, so that none is drawn twice."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.failed = 0
        with suppress(OSError, ValueError, KeyError, TypeError):
            self.failed = int(json.loads(path.read_bytes())["failed"])

    def note_failure(self) -> None:
        self.failed += 1
        write_file(self._path, json.dumps({"version": 1, "failed": self.failed}), durable=False)


def design(
    engine: OmniVoiceEngine,
    description: str,
    language: str,
    take: int,
    attempts: Attempts,
    voice: str,
    progress: Progress,
) -> Reference:
    task = Message("omni.designing", "Designing {voice}", voice=voice)
    sentence = SENTENCES[language]
    prompt = engine.prompter.prompt(sentence, language, None, description)
    frames = estimate_frames(sentence, None, _UNHURRIED_RATE)
    passes = 2 * sum(map(bool, schedule(frames, STEPS)))
    for attempt in range(attempts.failed, (attempts.failed // ATTEMPTS_A_TRY + 1) * ATTEMPTS_A_TRY):
        seed = int.from_bytes(hashlib.sha256(f"{description}/{take}/{attempt}".encode()).digest()[:8])
        again = Message("omni.attempt", "{task}, attempt {number}", task=task, number=attempt + 1)
        counter = _PassCounter(again if attempt else task, passes, progress)
        codes = unmask(engine.network, prompt, frames, STEPS, seed, counter)
        assert codes is not None
        sound = engine.vocoder.decode(codes, counter)
        assert sound is not None
        if sounds_like_speech(sound, "whisper" in description) and silent_lead(sound) < len(sound):
            start = max(0, silent_lead(sound) // FRAME_SAMPLES - _LEAD_FRAMES)
            end = frames - max(0, silent_lead(sound[::-1]) // FRAME_SAMPLES - _TRAIL_FRAMES)
            return Reference(codes[:, start:end], sentence, description=description)
        _LOGGER.warning("%s: attempt %d did not sound like speech.", task, attempt + 1)
        attempts.note_failure()
    fault = Message(
        "omni.noise",
        "OmniVoice made noise or silence instead of speech in {count} attempts at {voice}",
        count=attempts.failed,
        voice=voice,
    )
    if attempts.failed % MOST_ATTEMPTS:
        raise ModelError(Message("omni.noise_so_far", "{fault}. Try again.", fault=fault))
    raise GaveUp(
        Message(
            "omni.gave_up",
            "{fault}, and has given up. Run the checks, try another take, or clone a recording instead.",
            fault=fault,
        )
    )
