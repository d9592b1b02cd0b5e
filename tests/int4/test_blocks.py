"""The block is chosen by timing, within the limit on divergence, and the gain over int8 is recorded."""

import json
import time
from dataclasses import replace

import onnx
import pytest
from safetensors.numpy import save_file

from tests.twins import mio, mio_weights
from wyoming_indic_tts.engines.indic_mio import findings, sources
from wyoming_indic_tts.engines.indic_mio.build.int4 import build, timing
from wyoming_indic_tts.engines.indic_mio.build.int4.saved_steps import SavedSteps
from wyoming_indic_tts.engines.indic_mio.build.material import speech_material
from wyoming_indic_tts.engines.indic_mio.checkpoint import Checkpoint
from wyoming_indic_tts.engines.indic_mio.prompt import Prompter
from wyoming_indic_tts.engines.indic_mio.tokens import HEAD_ROWS
from wyoming_indic_tts.progress import unreported

SIZE = replace(mio_weights.TINY, lm=mio_weights.Stack(128, 2, 8, 128))


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wide")
    save_file(mio_weights.language_model(SIZE)[0], folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(mio.lm_config(SIZE)))
    return Checkpoint(folder)


@pytest.fixture
def built_on(checkpoint, tiny_twins, tmp_path, monkeypatch):
    whole = speech_material(Prompter(sources.TOKENIZER.path(tiny_twins / "models")))
    material = replace(whole, calibration=whole.calibration[:6], held_out=whole.held_out[:2])

    for module in (build, findings):
        monkeypatch.setattr(module, "has_fast_integer_kernels", lambda: True)

    def built_on(*step_times):
        """As on a CPU with these times for int8, and for int4 in blocks of 32, 64 and 128."""
        monkeypatch.setattr(timing, "_step_seconds", lambda models: step_times[: len(models)])
        saved_steps = SavedSteps(tmp_path / "work", "job")
        record = build.build_int4(checkpoint, tmp_path, saved_steps, material, 1, unreported)
        nodes = onnx.load(tmp_path / "graph.onnx", load_external_data=False).graph.node
        fields = [{field.name: field.i for field in node.attribute} for node in nodes]
        assert {each["block_size"] for each in fields if each.get("bits") == 4} == {record["block"]}
        return record

    return built_on


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("times", "block", "gain"),
    [((20, 20, 16, 12.5), 128, 1.6), ((40, 25, 35, 35), 32, 1.6), ((20, 20, 19.8, 19.6), 32, 1.0)],
    ids=["large blocks are faster", "small blocks are faster", "nothing is faster"],
)
def test_the_fastest_block_is_built_and_only_a_gain_is_called_one(built_on, times, block, gain):
    record = built_on(*times)
    assert (record["block"], record["gain"]) == (block, gain)
    assert 0 < record["divergences"][0] < 0.1
    assert (gain > 1) == (findings.precision_warning("int4", record) is None)
    assert f"{gain:.2f} times int8" in findings.precision_figures("int4", record)


@pytest.mark.heavy
def test_a_fast_block_that_diverges_gives_way_to_a_smaller_one(built_on, monkeypatch):
    fast = built_on(20, 16, 16, 10)
    monkeypatch.setattr(build, "LARGEST_DIVERGENCE", 0.99 * fast["divergences"][0])
    careful = built_on(20, 16, 16, 10)
    assert (fast["block"], careful["block"], careful["gain"]) == (128, 32, 1.25)
    assert careful["divergences"][0] < fast["divergences"][0]


def test_a_poor_build_is_a_warning_with_a_remedy():
    record = {"divergences": [0.3], "limit": 0.1, "float_share": 0, "gain": 1.5}
    assert "precision to int8" in findings.precision_warning("int4", record)


def test_without_a_fast_kernel_nothing_is_timed_and_the_build_warns(built_on, monkeypatch):
    for module in (build, findings):
        monkeypatch.setattr(module, "has_fast_integer_kernels", lambda: False)
    record = built_on()
    assert record["block"] == 32 and findings.precision_warning("int4", record) == findings.NO_INT4_KERNEL


def test_a_gain_that_only_one_timing_shows_is_none(checkpoint, tmp_path, monkeypatch):
    timings = iter([(45, 20, 20, 12), (20, 20, 20, 12), (21, 20, 20, 12)])
    monkeypatch.setattr(timing, "_step_seconds", lambda models: next(timings))
    gains = timing.time_int4(checkpoint, HEAD_ROWS, 1, unreported, tmp_path)
    assert gains == {32: 1, 64: 1, 128: 20 / 12}


def test_waiting_for_a_core_is_not_counted():
    class Model:
        def __init__(self, wait):
            self.prefill, self.step = len, lambda _: time.sleep(wait)

    assert timing._step_seconds([Model(0.01)])[0] < 0.005
