"""An engine that the package knows nothing of. It downloads, builds and clones, and says its speaker's clip."""

import os

import numpy as np

from tests.models.support import PINNED, WEIGHTS
from tests.support.paths import ROOT
from wyoming_indic_tts.audio.pcm import read_sound
from wyoming_indic_tts.engines.base import Provider, Speaker
from wyoming_indic_tts.models.artifacts import Artifact, SpeakerFile
from wyoming_indic_tts.models.download import Download
from wyoming_indic_tts.models.files import ModelFile
from wyoming_indic_tts.models.requirements import GaveUp

ECHO_SITE = {"PYTHONPATH": os.pathsep.join([str(ROOT / "tests/support/echo_site"), str(ROOT)])}


class EchoEngine:
    def __init__(self, weights):
        self._weights = np.memmap(weights, np.int8, "r")

    def speak(self, phrase, cancelled):
        if phrase.speaker.derived_dir:
            yield read_sound(phrase.speaker.derived_dir / "echo.wav")
        else:
            yield (self._weights[::20] / 400).astype(np.float32)


class EchoProvider(Provider):
    name, title, speaker_prefix = "echo", "Echo", "echo"
    credit = ("Tests", "https://example.org")
    repositories = (PINNED,)
    standby_rank = 2

    def __init__(self, settings):
        super().__init__(settings)
        first = [ModelFile(PINNED, "unwanted.bin", 1)] if "ECHO_HAS_TWO_FILES" in os.environ else []
        weights = Download(self.name, "Echo's weights", [*first, WEIGHTS], settings)
        self.graph = Artifact(
            self.name, "Echo's graph", settings.built_dir / "echo/graph", [weights], 1, self._build
        )

    def speakers(self):
        return [Speaker(self.name, "echo-hiss", "Hiss", ("hi", "en"), "hiss")]

    def can_speak(self, own):
        return own.recording is not None

    def installation_hint(self):
        return "Install Echo." if (self.settings.data_dir / "echo-is-not-installed").exists() else None

    def engine_requirements(self):
        return [self.graph]

    def speaker_requirements(self, speaker, language):
        if not speaker.derived_dir:
            return []
        path, lock = speaker.derived_dir / "echo.wav", self.settings.built_dir / "echo/.speakers.lock"
        title = f"Echo's voice {speaker.label}"
        return [
            SpeakerFile(
                self.name, title, path, [], os.path.exists, lambda _: speaker.recording.read_bytes(), lock
            )
        ]

    def measurements(self):
        return [self.graph.details["summary"]] if self.graph.is_ready() else []

    def sound_settings(self):
        return "echo 1"

    def open_engine(self):
        return EchoEngine(self.graph.folder / "weights.bin")

    def _build(self, folder, progress):
        with (self.settings.data_dir / "builds").open("a") as builds:
            builds.write(".")
        if (self.settings.data_dir / "build-gives-up").exists():
            raise GaveUp("The build failed.")
        (folder / "weights.bin").write_bytes(WEIGHTS.path(self.settings.models_dir).read_bytes())
        return {"summary": "It is a copy."}
