"""The int8 build measures itself against the checkpoint, and steps down as far as it must."""

import json
from dataclasses import replace

import numpy as np
import onnx
import pytest
from safetensors.numpy import save_file

from tests.indic_mio.support import provider_in
from tests.twins import mio, mio_weights
from wyoming_indic_tts.engines.indic_mio import findings, sources
from wyoming_indic_tts.engines.indic_mio.build import int8
from wyoming_indic_tts.engines.indic_mio.build.distances import kl_divergence
from wyoming_indic_tts.engines.indic_mio.build.exact import run_exactly
from wyoming_indic_tts.engines.indic_mio.build.int4.build import build_int4
from wyoming_indic_tts.engines.indic_mio.build.int4.saved_steps import SavedSteps
from wyoming_indic_tts.engines.indic_mio.build.lm_builder import build_language_model
from wyoming_indic_tts.engines.indic_mio.build.material import speech_material
from wyoming_indic_tts.engines.indic_mio.checkpoint import Checkpoint
from wyoming_indic_tts.engines.indic_mio.lm_session import OnnxLanguageModel
from wyoming_indic_tts.engines.indic_mio.prompt import Prompter
from wyoming_indic_tts.engines.indic_mio.tokens import FIRST_SPEECH_ID, HEAD_ROWS
from wyoming_indic_tts.progress import unreported

INT8, FLOAT = "MatMulIntegerToFloat", "MatMul"
SIZE = replace(mio_weights.TINY, lm=mio_weights.Stack(64, 3, 4, 64))
ATTENTION, FEED_FORWARD = "input_layernorm", "post_attention_layernorm"
EVERYWHERE = [(layer, norm) for layer in (1, 2) for norm in (ATTENTION, FEED_FORWARD)]


@pytest.fixture(scope="module")
def material(mio_dir):
    whole = speech_material(Prompter(sources.TOKENIZER.path(mio_dir / "models")))
    return replace(whole, calibration=whole.calibration[:5], held_out=whole.held_out[:3])


@pytest.fixture
def twin(tmp_path):
    def twin(norms=(), unread=mio_weights.MASSIVE_CHANNEL, size=SIZE):
        tensors, _ = mio_weights.language_model(size)
        mio_weights.plant_massive_activation(tensors, norms, unread)
        save_file(tensors, tmp_path / "model.safetensors")
        (tmp_path / "config.json").write_text(json.dumps(mio.lm_config(size)))
        return Checkpoint(tmp_path)

    return twin


def built(checkpoint, material):
    return int8.build_checked_int8(checkpoint, checkpoint.path.parent / "built", material, 1, unreported)


def forms(checkpoint):
    """The operator of each matrix in the built graph. A rotation is the MatMul of a Reshape."""
    nodes = onnx.load(checkpoint.path.parent / "built/graph.onnx", load_external_data=False).graph.node
    reshaped = {node.output[0] for node in nodes if node.op_type == "Reshape"}
    return [n.op_type for n in nodes if n.op_type.startswith("MatMul") and n.input[0] not in reshaped]


def warning(record):
    return findings.precision_warning("int8", record)


def divergence_from_fp32(checkpoint, material):
    """Measured apart from the build: on other ids, and against the fp32 graph."""
    folder = checkpoint.path.parent
    build_language_model(checkpoint, folder / "fp32", HEAD_ROWS, "fp32")
    ids = [*material.calibration[0], *range(FIRST_SPEECH_ID, FIRST_SPEECH_ID + 12_000, 300)]
    exact, found = (
        OnnxLanguageModel(checkpoint, folder / name, 1).extend([ids], every_position=True)[0]
        for name in ("fp32", "built")
    )
    np.testing.assert_allclose(run_exactly(checkpoint, [ids[:1]], [ids], HEAD_ROWS), exact, atol=2e-3)
    # Before the text, the twin's length count is on the edge of stopping.
    text_end = len(material.calibration[0]) - 1
    return kl_divergence(exact[text_end:], found[text_end:])


def test_ordinary_weights_keep_the_fastest_form(twin, material):
    checkpoint = twin()
    record = built(checkpoint, material)
    (divergence,) = record["divergences"]
    assert 0 < divergence < 0.02 and not warning(record)
    assert f"{divergence:.4f}" in findings.precision_figures("int8", record)
    assert forms(checkpoint) == [INT8] * 13
    assert {path.name for path in (checkpoint.path.parent / "built").iterdir()} == {
        "graph.onnx",
        "weights.bin",
    }


@pytest.mark.parametrize(("norms", "steps"), [([(1, FEED_FORWARD)], 2), (EVERYWHERE, 3)])
def test_the_matrices_that_read_a_massive_activation_step_down_to_fp32(twin, material, norms, steps):
    checkpoint = twin(norms)
    record = built(checkpoint, material)
    *before, last = record["divergences"]
    assert min(before) > 0.02 > last and len(before) + 1 == steps
    places = [4 * layer + 2 * (norm == FEED_FORWARD) for layer, norm in norms]
    assert [place for place, form in enumerate(forms(checkpoint)) if form == FLOAT] == places
    assert 0 < record["float_share"] < 1 and not warning(record)
    assert divergence_from_fp32(checkpoint, material) < 0.02


@pytest.mark.heavy
def test_when_no_form_will_do_it_is_full_precision_or_a_warning(twin, material, monkeypatch):
    size = replace(SIZE, lm=replace(SIZE.lm, layers=6))
    checkpoint = twin(
        [(layer, norm) for layer in range(1, 6) for norm in (ATTENTION, FEED_FORWARD)], size=size
    )
    record = built(checkpoint, material)
    assert min(record["divergences"]) > 0.02 and "runs in full precision" in warning(record)
    assert set(forms(checkpoint)) == {FLOAT}

    monkeypatch.setattr(int8, "available_memory", lambda: 1000)
    record = built(checkpoint, material)
    assert "too little memory" in warning(record)
    assert set(forms(checkpoint)) == {INT8, FLOAT}


@pytest.mark.heavy
def test_int4_keeps_the_fp32_matrices_that_int8_needed(twin, material, tmp_path):
    checkpoint = twin([(1, FEED_FORWARD)])
    build_int4(checkpoint, tmp_path / "built", SavedSteps(tmp_path / "work", "job"), material, 1, unreported)
    assert forms(checkpoint).index(FLOAT) == 6
    assert divergence_from_fp32(checkpoint, material) < 0.1


def test_the_servers_build_keeps_the_figure_for_doctor(mio_dir):
    provider = provider_in(mio_dir)
    assert "from the checkpoint is 0.00" in provider.measurements()[0]
    assert provider.notes() == [findings.DOES_NOT_STREAM]


def test_the_default_build_does_not_time_int4(twin, material):
    tasks, checkpoint = set(), twin()
    int8.build_checked_int8(checkpoint, checkpoint.path.parent, material, 1, lambda task, *_: tasks.add(task))
    assert tasks == {"Building the int8 language model", "Checking the language model against its checkpoint"}
