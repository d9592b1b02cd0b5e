"""Running the `espeak-ng` program."""

import io
import subprocess
from collections.abc import Generator, Iterator

from ...audio.pcm import Samples, read_sound
from ...errors import EngineError
from ...text.languages import LANGUAGES
from ..base import CheckResult, Phrase
from ..speaking import Cancellation
from .provider import PROGRAM, WORDS_A_MINUTE
from .reading import VOICES, reading

# It needs a few hundredths of a second, but a small board that is still booting has taken nine seconds.
TIMEOUT_SECONDS = 30


class _Crash(EngineError):
    pass


def _run(arguments: list[str], text: str = "") -> bytes:
    try:
        done = subprocess.run(
            [PROGRAM, *arguments], input=text.encode(), capture_output=True, timeout=TIMEOUT_SECONDS
        )
    except subprocess.TimeoutExpired as error:
        raise EngineError(f"eSpeak NG did not answer in {TIMEOUT_SECONDS} s. Try again.") from error
    except OSError as error:
        raise EngineError(f"eSpeak NG could not be run ({error.strerror}). Install it again.") from error
    if done.returncode:
        failure = _Crash if done.returncode < 0 else EngineError
        raise failure(f"eSpeak NG failed with status {done.returncode}. Install it again.")
    return done.stdout


class EspeakEngine:
    def speak(self, phrase: Phrase, cancelled: Cancellation) -> Generator[Samples, None, None]:
        voice, text = reading(phrase.text, phrase.language)
        speed = str(round(WORDS_A_MINUTE * phrase.speaker.rate))

        def spoken(part: str) -> Iterator[Samples]:
            if cancelled.is_set():
                return
            try:
                # On standard input no text can pass for an option.
                wav = _run(["-v", voice, "-s", speed, "-b", "1", "-z", "--stdin", "--stdout"], part)
            except _Crash:
                # Its buffers have fixed sizes, so a text that overruns one is said in halves.
                if len(part) < 2:
                    raise
                middle = part.rfind(" ", 1, len(part) // 2 + 1)
                middle = middle if middle > 0 else len(part) // 2
                yield from spoken(part[:middle])
                yield from spoken(part[middle:])
                return
            if wav:
                yield read_sound(io.BytesIO(wav))

        yield from spoken(text)


def check_voices() -> CheckResult:
    try:
        rows = [line.split() for line in _run(["--voices"]).decode(errors="replace").splitlines()]
    except EngineError as error:
        return CheckResult("eSpeak NG", "failed", str(error))
    if lacking := set(VOICES.values()) - {row[1] for row in rows if len(row) > 1}:
        detail = f"This eSpeak NG lacks the voices {', '.join(sorted(lacking))}. Install a newer one."
        return CheckResult("eSpeak NG", "warning", detail)
    return CheckResult("eSpeak NG", "ok", f"speaks all {len(LANGUAGES)} languages")
