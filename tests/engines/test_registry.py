"""A new engine, even one that clones, is its own code and one line in the registry."""

import subprocess
import sys

import numpy as np
import pytest

from tests.support.echo_engine import ECHO_SITE
from tests.support.server import Server, run_command
from tests.twins.mio import hum
from wyoming_indic_tts import engines
from wyoming_indic_tts.audio.pcm import from_pcm, to_pcm, to_wav
from wyoming_indic_tts.settings import Settings


@pytest.mark.heavy
def test_a_new_engine_downloads_builds_clones_and_is_listed(hub, tmp_path):
    (tmp_path / "asha.wav").write_bytes(to_wav(to_pcm(hum(200, 4))))
    options = ("--engine", "echo", "--standby", "echo")
    adding = ("voices", "add", "Asha", "--language", "hi", "--audio", tmp_path / "asha.wav")
    added = run_command(tmp_path, *adding, *options, env=ECHO_SITE)
    assert added.returncode == 0, added.stderr
    with Server(tmp_path, *options, online=True, env=ECHO_SITE) as server:
        labels = {voice["name"]: voice["description"] for voice in server.describe()["voices"]}
        assert (labels["hi-echo-hiss"], labels["hi-echo-asha"]) == ("Echo Hiss", "Echo: Asha")
        samples = from_pcm(server.wait_until_ready("hi-echo-asha").say("नमस्ते", "hi-echo-asha").pcm)
    assert abs(np.abs(np.fft.rfft(samples)).argmax() * 24_000 / len(samples) - 200) < 2
    (tmp_path / "echo-is-not-installed").touch()
    assert "Install Echo." in run_command(tmp_path, "doctor", *options, env=ECHO_SITE).stdout


def test_the_providers_say_which_are_on_and_which_can_be_the_standby():
    assert Settings().engines == ("indic-mio", "omnivoice", "espeak")
    assert [engines.standby_chain(name) for name in (*engines.standby_engines(), "off")] == [
        ["espeak"],
        ["piper", "espeak"],
        [],
    ]


def test_reading_the_providers_imports_nothing_that_needs_a_modern_cpu():
    script = """
import sys
from wyoming_indic_tts import engines
from wyoming_indic_tts.settings import Settings
assert all(map(engines.provider_class, engines.ENGINE_NAMES))
assert not {"numpy", "onnxruntime", "ai_edge_litert"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", script], check=True)
