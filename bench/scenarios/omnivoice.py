"""OmniVoice with its 4-bit backbone, against the `omnivoice` package in fp32."""

from pathlib import Path

import numpy as np

from wyoming_indic_tts.audio.pcm import SAMPLE_RATE, to_pcm, to_wav
from wyoming_indic_tts.engines import provider_for
from wyoming_indic_tts.engines.omnivoice import sources as omni_sources
from wyoming_indic_tts.engines.omnivoice.duration import estimate_frames
from wyoming_indic_tts.engines.omnivoice.reference import Reference, stored_reference
from wyoming_indic_tts.engines.omnivoice.voice_files import reference_path
from wyoming_indic_tts.settings import Settings
from wyoming_indic_tts.text.phrases import close_phrase
from wyoming_indic_tts.voices.catalog import Catalog

from ..errors import BenchError
from ..processes import output_of, running
from ..scenario import Scenario
from ..sentences import ANNOUNCEMENTS
from ..testbed import ROOT, Testbed, peer

FRAMES_A_SECOND = 25
REPLY_SECONDS, REFERENCE_SECONDS = 2, 3
TRANSCRIPT = "आज मौसम बहुत अच्छा है, और घर में सब ठीक हैं।"
STEPS = "16"


def _clone(testbed: Testbed, folder: Path) -> tuple[str, Reference]:
    """Add a household voice. What it sounds like has no bearing on speed, so it is a hum in syllables."""
    # The library adds a quarter of a second of silence.
    time = np.arange(int((REFERENCE_SECONDS - 0.25) * SAMPLE_RATE), dtype=np.float32) / SAMPLE_RATE
    tone = sum(np.sin(2 * np.pi * 160 * harmonic * time) / harmonic for harmonic in range(1, 12))
    (folder / "hum.wav").write_bytes(to_wav(to_pcm(0.2 * tone * np.sin(4 * np.pi * time) ** 2)))
    source = ["--language", "hi", "--audio", str(folder / "hum.wav"), "--transcript", TRANSCRIPT]
    said = output_of(
        [*testbed.program, "voices", "add", "bench", *source, *testbed.options(folder, "omnivoice")],
        testbed.environment(),
    )
    settings = Settings(folder, engines=("omnivoice",))
    voice = Catalog(settings, {"omnivoice": provider_for("omnivoice", settings)}).find("hi-omni-bench")
    if (reference := stored_reference(reference_path(settings, voice.speaker, "hi"))) is None:
        raise BenchError(f"OmniVoice did not clone the voice: {said}")
    return voice.id, reference


def omnivoice(testbed: Testbed, scenario: Scenario) -> None:
    with scenario.starting("omnivoice", "omnivoice package"):
        testbed.require("omnivoice")
        folder = scenario.enter_context(testbed.scratch_data())
        voice, reference = _clone(testbed, folder)
        texts = [close_phrase(s.text, "hi") for s in ANNOUNCEMENTS if s.language == "hi"]
        text = min(texts, key=lambda t: abs(estimate_frames(t, reference) - REPLY_SECONDS * FRAMES_A_SECOND))
        ours = scenario.enter_context(
            testbed.server(folder, "omnivoice", "--voice", voice, "--omnivoice-steps", STEPS)
        )
        scenario.cases["omnivoice"] = lambda _: ours.say(text, voice)

        # The package is given exactly the lengths that we have.
        options = {
            "tokenizer": omni_sources.TOKENIZER.path(testbed.models_dir),
            "text": text,
            "transcript": reference.transcript,
            "threads": testbed.threads,
            "steps": STEPS,
            "seconds": estimate_frames(text, reference) / FRAMES_A_SECOND,
            "reference-seconds": reference.codes.shape[1] / FRAMES_A_SECOND,
        }
        script = [peer("reference") / "bin/python", ROOT / "bench/upstream_omnivoice.py"]
        package = scenario.enter_context(running([*script, *(f"--{k}={v}" for k, v in options.items())]))
        package.read_line()
        scenario.cases["omnivoice package"] = lambda _: package.ask() | {"peak_mb": package.peak_megabytes()}
    scenario.run(testbed.long_rounds)
