"""The answer to `describe`."""

import io
from collections.abc import Sequence

from wyoming.event import write_event
from wyoming.info import Attribution, Info, TtsProgram, TtsVoice

from .. import PROGRAM, __version__
from ..speech.announcer import Announcer
from ..voices.catalog import Voice


class Description:
    """Keeps the encoded reply, which for hundreds of voices is too slow to make for every poll."""

    def __init__(self, announcer: Announcer) -> None:
        self._announcer = announcer
        self._voices: Sequence[Voice] | None = None
        self._frame = b""

    def frame(self) -> bytes:
        if (voices := self._announcer.catalog.voices()) is not self._voices:
            encoded = io.BytesIO()
            write_event(self._info(voices).event(), encoded)
            self._voices, self._frame = voices, encoded.getvalue()
        return self._frame

    def _info(self, voices: Sequence[Voice]) -> Info:
        providers = self._announcer.providers
        credits = {name: Attribution(*provider.credit) for name, provider in providers.items()}
        entries = [
            TtsVoice(
                name=voice.id,
                description=voice.label,
                attribution=credits[voice.speaker.engine],
                installed=True,
                version=None,
                languages=[voice.language, f"{voice.language}-IN"],
            )
            for voice in voices
        ]
        # Home Assistant uses only the first program, and names its entity after it.
        program = TtsProgram(
            name=PROGRAM,
            description="Speech in India's languages",
            attribution=next(iter(credits.values())),
            installed=True,
            version=__version__,
            voices=entries,
            supports_synthesize_streaming=True,
        )
        return Info(tts=[program])
