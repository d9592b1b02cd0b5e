"""Running the `espeak-ng` program."""

import io
import subprocess
import unicodedata
from collections.abc import Generator
from itertools import islice

from ...audio.pcm import Samples, read_sound
from ...audio.speech_check import is_silent
from ...errors import EngineError
from ...messages import Message
from ...text.lexicon.languages import LANGUAGES
from ..base import CheckResult, Phrase
from ..speaking import Cancellation
from .program import PROGRAM, WORDS_A_MINUTE
from .reading import VOICES, reading

# It needs a few hundredths of a second, but a small board that is still booting has taken nine seconds.
TIMEOUT_SECONDS = 30
_MOST_NAMED = 3  # letters


class _Crash(EngineError):
    pass


def _run(arguments: list[str], text: str = "") -> bytes:
    try:
        done = subprocess.run(
            [PROGRAM, *arguments], input=text.encode(), capture_output=True, timeout=TIMEOUT_SECONDS
        )
    except subprocess.TimeoutExpired as error:
        raise EngineError(
            Message(
                "espeak.timeout",
                "eSpeak NG did not answer in {seconds} s. Try again.",
                seconds=TIMEOUT_SECONDS,
            )
        ) from error
    except OSError as error:
        raise EngineError(
            Message(
                "espeak.cannot-run",
                "eSpeak NG could not be run ({cause}). Install it again.",
                cause=error.strerror,
            )
        ) from error
    if done.returncode:
        failure = _Crash if done.returncode < 0 else EngineError
        raise failure(
            Message(
                "espeak.failed",
                "eSpeak NG failed with status {status}. Install it again.",
                status=done.returncode,
            )
        )
    return done.stdout


class EspeakEngine:
    def speak(self, phrase: Phrase, cancelled: Cancellation) -> Generator[Samples, None, None]:
        if cancelled.is_set():
            return
        speed = round(WORDS_A_MINUTE * phrase.speaker.rate)
        parts = _spoken(*reading(phrase.text, phrase.language), speed)
        if all(map(is_silent, parts)):
            # It has no sound for some rare letters, and silence would count as a failure of the whole message.
            names = (unicodedata.name(letter, "letter") for letter in phrase.text if letter.isalnum())
            parts = _spoken(VOICES["en"], ", ".join(islice(names, _MOST_NAMED)).lower(), speed)
        yield from parts


def _spoken(voice: str, text: str, speed: int) -> list[Samples]:
    try:
        # On standard input no text can pass for an option.
        wav = _run(["-v", voice, "-s", str(speed), "-b", "1", "-z", "--stdin", "--stdout"], text)
    except _Crash:
        # Its buffers have fixed sizes, so a text that overruns one is said in halves.
        if len(text) < 2:
            raise
        space = text.rfind(" ", 1, len(text) // 2 + 1)
        middle = space if space > 0 else len(text) // 2
        return _spoken(voice, text[:middle], speed) + _spoken(voice, text[middle:], speed)
    return [read_sound(io.BytesIO(wav))] if wav else []


def check_voices() -> CheckResult:
    try:
        rows = [line.split() for line in _run(["--voices"]).decode(errors="replace").splitlines()]
    except EngineError as error:
        return CheckResult("eSpeak NG", "failed", str(error))
    if lacking := set(VOICES.values()) - {row[1] for row in rows if len(row) > 1}:
        detail = Message(
            "espeak.lacks-voices",
            "This eSpeak NG lacks the voices {names}. Install a newer one.",
            names=", ".join(sorted(lacking)),
        )
        return CheckResult("eSpeak NG", "warning", detail)
    return CheckResult(
        "eSpeak NG", "ok", Message("espeak.ok", "speaks all {count} languages", count=len(LANGUAGES))
    )
