"""The answer to `describe`."""

import io
from collections.abc import Sequence

from wyoming.event import Event, write_event
from wyoming.info import Attribution, Info, TtsProgram, TtsVoice

from .. import PROGRAM, __version__
from ..speech.announcer import Announcer
from ..voices.catalog import Voice
from ..voices.foreign_ids import language_tags


class Description:
    """Keeps the encoded reply, which for hundreds of voices is too slow to make for every poll."""

    def __init__(self, announcer: Announcer) -> None:
        self._announcer = announcer
        self._voices: Sequence[Voice] | None = None
        self._frame = b""

    def frame(self) -> bytes:
        if (voices := self._announcer.catalog.voices()) is not self._voices:
            encoded = io.BytesIO()
            write_event(self._info(voices), encoded)
            self._voices, self._frame = voices, encoded.getvalue()
        return self._frame

    def _info(self, voices: Sequence[Voice]) -> Event:
        providers = self._announcer.catalog.providers
        credits = {name: Attribution(*each.credit) for name, each in providers.items()}
        # Home Assistant uses only the first program, and names its entity after it.
        program = TtsProgram(
            name=PROGRAM,
            description="Speech in India's languages",
            attribution=next(iter(credits.values())),
            installed=True,
            version=__version__,
            voices=[],
            supports_synthesize_streaming=True,
        )
        event = Info(tts=[program]).event()
        # The library copies every field of every object, which for thousands of voices would hold up speech.
        blanks = {
            name: TtsVoice(
                name="", description="", attribution=credit, installed=True, version=None, languages=[]
            ).to_dict()
            for name, credit in credits.items()
        }
        event.data["tts"][0]["voices"] = [
            blanks[voice.speaker.engine]
            | {"name": voice.id, "description": voice.label, "languages": language_tags(voice.language)}
            for voice in voices
        ]
        return event
