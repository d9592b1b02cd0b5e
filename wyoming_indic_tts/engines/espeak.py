"""eSpeak NG: robotic, but instant and with nothing to download."""

import io
import shutil
import subprocess
from collections.abc import Generator, Iterator, Sequence
from functools import cached_property

from ..audio.pcm import Samples, read_sound
from ..errors import EngineError
from ..text.languages import LANGUAGES
from .base import CheckResult, Phrase, Provider, Speaker
from .speaking import Cancellation

PROGRAM = "espeak-ng"
NOT_INSTALLED = "eSpeak NG is not installed. On Debian: apt install espeak-ng."
WORDS_A_MINUTE = 160
TIMEOUT_SECONDS = 8


def _voice_of(language: str) -> str:
    return "en-gb" if language == "en" else language


def _run(arguments: list[str], text: str = "") -> bytes:
    try:
        return subprocess.run(
            [PROGRAM, *arguments],
            input=text.encode(),
            capture_output=True,
            check=True,
            timeout=TIMEOUT_SECONDS,
        ).stdout
    except (OSError, subprocess.SubprocessError) as error:
        raise EngineError("eSpeak NG failed to run. On Debian: apt install --reinstall espeak-ng.") from error


class EspeakEngine:
    def speak(self, phrase: Phrase, cancelled: Cancellation) -> Generator[Samples, None, None]:
        if cancelled.is_set():
            return
        speed = str(round(WORDS_A_MINUTE * phrase.speaker.rate))
        # On standard input no text can pass for an option. "[[" would switch to phoneme codes.
        text = phrase.text.replace("[", " ")
        wav = _run(
            ["-v", _voice_of(phrase.language), "-s", speed, "-b", "1", "-z", "--stdin", "--stdout"], text
        )
        if wav:
            yield read_sound(io.BytesIO(wav))


class EspeakProvider(Provider):
    name = "espeak"
    title = "eSpeak NG"
    credit = ("eSpeak NG", "https://github.com/espeak-ng/espeak-ng")
    speaker_prefix = "espeak"
    standby_rank = 0

    @cached_property
    def _languages(self) -> tuple[str, ...]:
        try:
            rows = [line.split() for line in _run(["--voices"]).decode(errors="replace").splitlines()]
        except EngineError:
            return ()
        installed = {row[1] for row in rows if len(row) > 1}
        return tuple(code for code in LANGUAGES if _voice_of(code) in installed)

    def speakers(self) -> Sequence[Speaker]:
        return (
            [Speaker(self.name, "espeak", self.title, self._languages, "espeak")] if self._languages else []
        )

    def sound_settings(self) -> str:
        return f"espeak {WORDS_A_MINUTE}"

    def installation_hint(self) -> str | None:
        return None if shutil.which(PROGRAM) else NOT_INSTALLED

    def open_engine(self) -> EspeakEngine:
        return EspeakEngine()

    def examine(self) -> Iterator[CheckResult]:
        if self._languages:
            yield CheckResult("eSpeak NG", "ok", f"speaks {', '.join(self._languages)}")
        else:
            yield CheckResult("eSpeak NG", "warning", NOT_INSTALLED)
