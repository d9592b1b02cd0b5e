"""eSpeak NG before it is run."""

import shutil
from collections.abc import Iterator, Sequence

from ...messages import Message
from ...text.lexicon.languages import LANGUAGES
from ..base import CheckResult, Provider, Speaker
from ..speaking import Engine
from .program import PROGRAM, WORDS_A_MINUTE

NOT_INSTALLED = Message(
    "espeak.not-installed", "eSpeak NG is not installed. On Debian: apt install espeak-ng."
)
# Raise this when a change to how text is read should replace the audio that users have cached.
SOUND_VERSION = 2


class EspeakProvider(Provider):
    """It never runs the program to learn what it speaks: on a busy machine, that can take too long."""

    name = "espeak"
    title = "eSpeak NG"
    credit = ("eSpeak NG", "https://github.com/espeak-ng/espeak-ng")
    speaker_prefix = "espeak"
    standby_rank = 0

    def speakers(self) -> Sequence[Speaker]:
        if self.installation_hint():
            return []
        return [Speaker(self.name, "espeak", self.title, tuple(LANGUAGES), "espeak")]

    def sound_settings(self) -> str:
        return f"espeak {SOUND_VERSION} {WORDS_A_MINUTE}"

    def installation_hint(self) -> str | None:
        return None if shutil.which(PROGRAM) else NOT_INSTALLED

    def open_engine(self) -> Engine:
        from .engine import EspeakEngine

        return EspeakEngine()

    def examine(self) -> Iterator[CheckResult]:
        from .engine import check_voices

        hint = self.installation_hint()
        yield CheckResult(self.title, "warning", hint) if hint else check_voices()
