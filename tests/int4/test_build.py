import shutil

import numpy as np
import onnx
import pytest

from wyoming_indic_tts.engines import provider_for
from wyoming_indic_tts.engines.indic_mio import sources
from wyoming_indic_tts.engines.indic_mio.build.distances import kl_divergence
from wyoming_indic_tts.engines.indic_mio.build.int4 import fitting
from wyoming_indic_tts.engines.indic_mio.build.int4.saved_steps import SavedSteps
from wyoming_indic_tts.engines.indic_mio.build.int4.takes import BATCH, generate_together
from wyoming_indic_tts.engines.indic_mio.build.layers import Layers
from wyoming_indic_tts.engines.indic_mio.build.lm_builder import build_language_model
from wyoming_indic_tts.engines.indic_mio.build.material import speech_material
from wyoming_indic_tts.engines.indic_mio.checkpoint import Checkpoint
from wyoming_indic_tts.engines.indic_mio.lm_session import OnnxLanguageModel
from wyoming_indic_tts.engines.indic_mio.prompt import Prompter
from wyoming_indic_tts.engines.indic_mio.store import Store
from wyoming_indic_tts.engines.indic_mio.tokens import CODES, FIRST_SPEECH_ID, HEAD_ROWS
from wyoming_indic_tts.errors import ModelError
from wyoming_indic_tts.progress import unreported
from wyoming_indic_tts.settings import Settings

pytestmark = pytest.mark.heavy

GRAPH = "built/indic-mio/language-model-int4"
UNFINISHED = GRAPH + ".unfinished"


class PowerCut(Exception):
    pass


def provider(data_dir):
    return provider_for(
        "indic-mio", Settings(data_dir, mio_precision="int4", threads=1, local_files_only=True)
    )


def build(data_dir, progress=unreported):
    mio = provider(data_dir)
    mio.provide(mio.speakers()[-1], "hi", progress)


@pytest.fixture(scope="module")
def finished(tiny_twins, tmp_path_factory):
    data_dir = shutil.copytree(tiny_twins, tmp_path_factory.mktemp("int4") / "data")
    build(data_dir)
    return data_dir


@pytest.fixture(scope="module")
def _stopped(tiny_twins, tmp_path_factory):
    def cut(task, done, _total):
        if (task, done) == (fitting.TASK, 1):
            raise PowerCut

    data_dir = shutil.copytree(tiny_twins, tmp_path_factory.mktemp("stopped") / "data")
    with pytest.raises(PowerCut):
        build(data_dir, cut)
    return data_dir


@pytest.fixture
def stopped(_stopped, tmp_path):
    """A data folder whose build was stopped after the first layer."""
    return shutil.copytree(_stopped, tmp_path / "data")


@pytest.fixture(scope="module")
def checkpoint(tiny_twins):
    return Checkpoint(sources.LM_WEIGHTS.path(tiny_twins / "models").parent)


@pytest.fixture(scope="module")
def material(tiny_twins):
    return speech_material(Prompter(sources.TOKENIZERS["onnx"].path(tiny_twins / "models")))


@pytest.fixture(scope="module")
def fp32(checkpoint, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fp32")
    build_language_model(checkpoint, folder, HEAD_ROWS, "fp32")
    return folder


@pytest.fixture(scope="module")
def takes(checkpoint, fp32, material):
    model = OnnxLanguageModel(checkpoint, fp32, 1, context=400, batch=BATCH)
    return generate_together(model, material.held_out[:3], material)


def logits(checkpoint, folder, sequence):
    return OnnxLanguageModel(checkpoint, folder, 1).extend([sequence], every_position=True)[0]


def test_takes_made_together_each_follow_their_own_prompt(checkpoint, fp32, material, takes):
    for prompt, take in zip(material.held_out, takes, strict=False):
        assert tuple(take[: len(prompt)]) == prompt
        codes = np.array(take[len(prompt) :]) - FIRST_SPEECH_ID
        assert len(codes) > 10 and codes.min() >= 0 and codes.max() < CODES
        alone = logits(checkpoint, fp32, take)[len(prompt) - 1 : -1]
        assert ((alone > alone[np.arange(len(codes)), codes, None]).sum(axis=1) < 50).all()


def test_all_but_the_first_layer_and_the_head_have_four_bits(finished, checkpoint, fp32, takes):
    nodes = onnx.load(finished / GRAPH / "graph.onnx", load_external_data=False).graph.node
    bits = [{"MatMulNBits": 4, "MatMulIntegerToFloat": 8}.get(node.op_type) for node in nodes]
    assert list(filter(None, bits)) == [8, 8, 8, 8, 4, 4, 4, 4, 8]
    assert kl_divergence(*(logits(checkpoint, graph, takes[0]) for graph in (fp32, finished / GRAPH))) < 0.02


def test_a_matrix_that_meets_massive_activations_keeps_eight_bits(checkpoint, takes, tmp_path, monkeypatch):
    def spiking(self, layer, gate_and_up, plain=Layers.swiglu):
        inner = plain(self, layer, gate_and_up)
        inner[0, 9] += 1000 * layer
        return inner

    monkeypatch.setattr(Layers, "swiglu", spiking)
    fit = fitting.Fit(checkpoint, SavedSteps(tmp_path, "job"), 32)
    fit.run(takes, unreported)
    assert [type(fit.matrix(1, name)).__name__ for name in ("gate_up", "down")] == [
        "Int4Matrix",
        "Int8Matrix",
    ]


def test_the_record_keeps_what_was_measured(finished):
    record = Store(provider(finished).settings).language_model.details
    assert 0 < record["divergences"][0] < 0.1 and record["positions"] > 100
    assert f"{record['divergences'][0]:.4f}" in provider(finished).measurements()[0]


def test_int4_batches_only_as_many_as_round_alike(finished):
    model = Store(provider(finished).settings).load_language_model("onnx")
    tokens = {row: FIRST_SPEECH_ID + 50 * row for row in range(model.most_sequences)}
    together = model.step_together(tokens)
    np.testing.assert_array_equal(together, [model.prefill([token]) for token in tokens.values()])


def test_a_stopped_build_goes_on_and_gives_the_same_graph(stopped, finished):
    assert provider(stopped).missing(provider(stopped).speakers()[-1], "hi")
    steps = []
    build(stopped, lambda *step: steps.append(step))
    assert steps[0] == (fitting.TASK, 1, 2)
    for name in ("graph.onnx", "weights.bin"):
        assert (stopped / GRAPH / name).read_bytes() == (finished / GRAPH / name).read_bytes()
    assert not (stopped / UNFINISHED).exists()


def test_steps_made_from_other_weights_are_not_used(stopped):
    config = sources.LM_CONFIG.path(stopped / "models")
    config.write_text(config.read_text().replace("1000000.0", "5000.0"))

    def first_step(task, done, _total):
        if task.startswith(("Building", "Fitting")):
            raise PowerCut(task, done)

    with pytest.raises(PowerCut, match="int8"):
        build(stopped, first_step)
    assert not list((stopped / UNFINISHED).rglob("layer-*"))


def test_a_damaged_step_is_reported_and_forgotten(stopped):
    (step,) = (stopped / UNFINISHED).rglob("layer-0*")
    step.write_bytes(b"half")
    with pytest.raises(ModelError, match="Try again"):
        build(stopped)
    assert not (stopped / UNFINISHED).exists()
