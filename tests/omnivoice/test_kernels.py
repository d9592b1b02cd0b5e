"""Repacking the 4-bit backbone, and choosing among the results."""

import numpy as np
import pytest

from tests.twins import omni
from tests.twins.omni_graphs import Builder, FourBit
from wyoming_indic_tts.audio.speech_check import sounds_like_speech
from wyoming_indic_tts.engines.omnivoice import store, tuning
from wyoming_indic_tts.engines.omnivoice.precision import read_graph
from wyoming_indic_tts.engines.omnivoice.repack import KERNELS, repack
from wyoming_indic_tts.engines.omnivoice.store import OmniVoiceStore
from wyoming_indic_tts.engines.omnivoice.tuning import AS_PUBLISHED
from wyoming_indic_tts.engines.onnx.named_graph import NamedGraph
from wyoming_indic_tts.errors import ModelError
from wyoming_indic_tts.models import machine
from wyoming_indic_tts.progress import unreported


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(
    ("columns", "block", "symmetric"), [(1024, 32, False), (96, 32, False), (256, 128, True)]
)
def test_every_position_keeps_its_precision_beside_huge_ones(tmp_path, kernel, columns, block, symmetric):
    random = np.random.default_rng(0)
    matrix = FourBit.random(random, 256, columns, 0.02, block, symmetric)
    g = Builder()
    g.linear(g.input("x", np.float32, [1, "positions", columns]), matrix, quantised=True)
    g.save(tmp_path / "published.onnx", "y", np.float32, [1, "positions", 256], sidecar=True)
    repack(read_graph(tmp_path / "published.onnx"), tmp_path, kernel, tmp_path / "built/new.onnx", unreported)

    x = random.standard_normal((6, columns))
    x[0] *= 10_000  # one scale for the tensor would wipe out the other positions
    x[1, 7] = 3000
    x[2] = 1
    x[5] = 0
    found, expected = (
        NamedGraph(tmp_path / "built/new.onnx", 1, ("x",), "y")(x[None])[0],
        x @ matrix.floats().T,
    )
    assert np.all(np.linalg.norm(found - expected, axis=1) <= 0.02 * np.linalg.norm(expected, axis=1))


def fitting(host):
    return OmniVoiceStore(host.settings).fitted_backbone.details


@pytest.fixture
def timings(monkeypatch):
    """The real timing still runs, but its result is replaced by this one."""
    seconds = {AS_PUBLISHED: 0.02, "float": 0.02, "block-int8": 0.015, "rotated-int8": 0.01}
    measure = tuning.time_kernels
    monkeypatch.setattr(
        tuning, "time_kernels", lambda *given: {name: seconds[name] for name in measure(*given)}
    )
    return seconds


def test_the_fastest_kernel_is_built_remembered_and_used(host, timings):
    asha = host.cloned()
    assert sounds_like_speech(host.say(asha))
    assert "rotated-int8: 2.0 times" in host.provider.measurements()[0]
    assert OmniVoiceStore(host.settings).backbone().is_relative_to(host.settings.built_dir)
    timings.clear()
    assert sounds_like_speech(host.say(asha))


def test_a_small_gain_is_not_worth_a_copy(host, timings):
    timings.update({"block-int8": 0.019, "rotated-int8": 0.03})
    host.provide(host.cloned())
    assert OmniVoiceStore(host.settings).backbone().is_relative_to(host.settings.models_dir)


def test_a_kernel_that_drifts_is_not_kept(host, timings, monkeypatch):
    monkeypatch.setattr(tuning, "MOST_DRIFT", 1e-4)
    host.provide(host.cloned())
    assert fitting(host)["kernel"] == AS_PUBLISHED
    assert "drifted" in fitting(host)["reason"]
    assert not list(host.settings.built_dir.glob("omnivoice/**/llm_decoder*"))


def test_repacking_does_not_hide_a_causal_backbone(host, timings):
    omni.make_causal(host.folder)
    with pytest.raises(ModelError, match=r"int4/llm_decoder\.onnx is damaged \(the backbone is causal"):
        host.say(host.cloned())


def test_without_room_for_a_copy_the_published_backbone_serves(host, timings, monkeypatch):
    monkeypatch.setattr(machine, "free_disk", lambda folder: 1000 if "backbone" in folder.name else 10**9)
    host.provide(host.cloned())
    assert fitting(host)["kernel"] == AS_PUBLISHED
    assert "of disk" in fitting(host)["reason"]


@pytest.mark.parametrize("change", ["cpu", "copy cut short", "record"])
def test_the_choice_is_made_again_when_it_no_longer_holds(host, timings, monkeypatch, change):
    asha = host.cloned()
    host.provide(asha)
    if change == "cpu":
        monkeypatch.setattr(store, "_machine", lambda: "another")
    else:
        OmniVoiceStore(host.settings).backbone().with_name(
            "built.json" if change == "record" else store.REPACKED_FILE
        ).write_text("{")
    assert "backbone for this CPU" in host.provider.missing(asha, "hi")
    assert sounds_like_speech(host.say(asha))
    assert fitting(host)["kernel"] == "rotated-int8"
