from threading import Event

import numpy as np
import soundfile

from tests.twins.mio import hum
from wyoming_indic_tts.engines.base import Phrase, Speaker
from wyoming_indic_tts.engines.omnivoice.provider import OmniVoiceProvider
from wyoming_indic_tts.engines.omnivoice.reference import stored_reference
from wyoming_indic_tts.engines.omnivoice.voice_files import reference_path
from wyoming_indic_tts.progress import unreported
from wyoming_indic_tts.settings import Settings

REPLY = "बत्ती चालू कर दी गई है"
TRANSCRIPT = "आज मौसम बहुत अच्छा है"


class Host:
    """The provider over a data folder, used in this process as a worker would use it."""

    def __init__(self, data_dir, **options):
        defaults = {"threads": 1, "omnivoice_steps": 4, "local_files_only": True}
        self.folder = data_dir
        self.settings = Settings(data_dir=data_dir, **defaults | options)
        self.provider = OmniVoiceProvider(self.settings)
        self.female, self.male = self.provider.speakers()

    def household(self, name="asha", **fields):
        folder = self.folder / "voices" / name
        folder.mkdir(parents=True, exist_ok=True)
        fields = {"home_language": "hi", "derived_dir": folder / "derived/source/take-0"} | fields
        return Speaker("omnivoice", f"omni-{name}", name.title(), ("hi", "ta"), name, **fields)

    def cloned(self, name="asha", samples=None, transcript=TRANSCRIPT):
        recording = self.folder / f"{name}.wav"
        soundfile.write(recording, hum(200, 2) if samples is None else samples, 24_000)
        return self.household(name, recording=recording, transcript=transcript)

    def provide(self, speaker, language="hi"):
        """Make the voice, and return its reference."""
        self.provider.provide(speaker, language, unreported)
        return stored_reference(reference_path(self.settings, speaker, language))

    def say(self, speaker, text=REPLY, language="hi", **fields):
        self.provide(speaker, language)
        chunks = self.provider.load().speak(Phrase(text, language, speaker, **fields), Event())
        return np.concatenate(list(chunks))

    def findings(self):
        return {finding.name.removeprefix("OmniVoice "): finding for finding in self.provider.examine()}
