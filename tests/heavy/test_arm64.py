"""Both engines, and the vocoder's guard, on an emulated Cortex-A76: a Raspberry Pi 5's CPU."""

import os
import shutil
import subprocess

import numpy as np
import pytest

from tests.omnivoice.support import Host
from tests.support.paths import ROOT, tool
from tests.twins import omni
from tests.twins.omni_network import TINY
from wyoming_indic_tts.audio.speech_check import sounds_like_speech
from wyoming_indic_tts.engines.omnivoice.network import Backbone
from wyoming_indic_tts.engines.omnivoice.precision import read_graph
from wyoming_indic_tts.engines.omnivoice.repack import KERNELS, repack
from wyoming_indic_tts.engines.omnivoice.store import OmniVoiceStore
from wyoming_indic_tts.engines.omnivoice.tuning import MOST_DRIFT
from wyoming_indic_tts.progress import unreported


@pytest.fixture(scope="module")
def heard(tiny_twins, tmp_path_factory):
    folder = shutil.copytree(tiny_twins, tmp_path_factory.mktemp("arm64") / "data")
    host = Host(folder)
    host.provide(host.female)  # 32 steps are slow under emulation, and the same code as speaking
    omni.make_overflowing(folder)
    backbone, inputs = (
        OmniVoiceStore(host.settings).published(),
        np.random.default_rng(0).normal(size=(20, TINY.width)),
    )
    np.save(folder / "inputs.npy", inputs)
    for kernel in KERNELS:
        repack(read_graph(backbone), backbone.parent, kernel, folder / f"kernels/{kernel}.onnx", unreported)
    command = [tool("arm64") / "python", ROOT / "tests/omnivoice/arm64_guest.py", folder]
    subprocess.run(command, env=os.environ | {"PYTHONPATH": str(ROOT)}, check=True)
    heard = dict(np.load(folder / "heard.npz"))
    assert heard["machine"] == "aarch64"
    return heard | {"on the host": Backbone(backbone, 1)(inputs)}


def test_the_fp16_vocoder_gives_nan_when_run_directly(heard):
    assert np.isnan(heard["unguarded"]).mean() > 0.9


@pytest.mark.parametrize("engine", ["omnivoice", "indic-mio onnx", "indic-mio litert"])
def test_each_engine_speaks_though_omnivoice_has_that_vocoder(heard, engine):
    assert np.isfinite(heard[engine]).all()
    assert sounds_like_speech(heard[engine])


@pytest.mark.parametrize("kernel", KERNELS)
def test_each_backbone_kernel_agrees_with_the_host(heard, kernel):
    expected = heard["on the host"]
    assert np.linalg.norm(heard[kernel] - expected) < MOST_DRIFT * np.linalg.norm(expected)
