"""What is refused or converted before it can make noise."""

import logging

import ml_dtypes
import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from tests.twins import omni
from wyoming_indic_tts.audio.speech_check import sounds_like_speech
from wyoming_indic_tts.engines.omnivoice.precision import copy_if_half, precision_of
from wyoming_indic_tts.engines.onnx.named_graph import NamedGraph
from wyoming_indic_tts.errors import EngineError, ModelError

FLOAT, HALF = TensorProto.FLOAT, TensorProto.FLOAT16
node = helper.make_node


def graph(nodes, weights=(), kind=FLOAT, inputs="x", output="y"):
    values = [helper.make_tensor_value_info(name, kind, [1]) for name in (*inputs, output)]
    return helper.make_graph(nodes, "graph", values[:-1], values[-1:], weights)


def tensor(value, dtype=np.float16, name="w"):
    return numpy_helper.from_array(np.array([value], dtype), name)


def through(kind, output="y"):
    return [node("Cast", ["x"], [f"{output}_"], to=kind), node("Cast", [f"{output}_"], [output], to=FLOAT)]


ADD_W = [node("CastLike", ["w", "x"], ["v"]), node("Add", ["x", "v"], ["y"])]
BRANCHES = {f"{arm}_branch": graph(through(HALF, arm), inputs="", output=arm) for arm in ("then", "else")}
HIDING_PLACES = {
    "initialiser": graph(ADD_W, [tensor(0)]),
    "bfloat16": graph(ADD_W, [tensor(0, ml_dtypes.bfloat16)]),
    "constant": graph([node("Constant", [], ["w"], value=tensor(0)), *ADD_W]),
    "fill": graph(
        [node("Shape", ["x"], ["s"]), node("ConstantOfShape", ["s"], ["w"], value=tensor(0)), *ADD_W]
    ),
    "cast": graph(through(HALF)),
    "input and output": graph([node("Identity", ["x"], ["y"])], kind=HALF),
    "subgraph": graph([node("If", ["w"], ["y"], **BRANCHES)], [tensor(True, bool)]),
    "function": graph([node("Narrow", ["x"], ["y"], domain="local")]),
}


@pytest.mark.parametrize("place", HIDING_PLACES)
def test_half_precision_is_found_and_converted_wherever_it_is(tmp_path, place):
    opsets = [helper.make_opsetid("", 20), helper.make_opsetid("local", 1)]
    model = helper.make_model(HIDING_PLACES[place], ir_version=10, opset_imports=opsets)
    if place == "function":
        model.functions.append(helper.make_function("local", "Narrow", ["x"], ["y"], through(HALF), opsets))
    onnx.save(model, tmp_path / "graph.onnx")
    assert precision_of(tmp_path / "graph.onnx") == "fp16"
    converted = tmp_path / "built/graph.onnx"
    converted.parent.mkdir()
    copy_if_half(tmp_path / "graph.onnx", converted.parent)
    assert precision_of(converted) == "fp32"
    assert NamedGraph(converted, 1, ("x",), "y")(np.array([100_001.0])) == 100_001


@pytest.mark.parametrize("sidecar", [False, True])
def test_an_fp16_vocoder_is_converted_once_with_a_reason(host, caplog, sidecar):
    omni.make_overflowing(host.folder, sidecar)
    published = (host.folder / omni.VOCODER).read_bytes()
    with caplog.at_level(logging.INFO):
        for _ in range(2):
            assert sounds_like_speech(host.say(host.cloned()))
    (line,) = [line for line in caplog.messages if "higgs_decoder" in line]
    assert "NaN on arm64" in line
    assert (host.folder / omni.VOCODER).read_bytes() == published
    assert "converted from an fp16 file" in host.findings()["vocoder precision"].measurement


def test_an_fp32_vocoder_runs_as_it_is(host):
    host.provide(host.cloned())
    assert host.findings()["vocoder precision"].status == "ok"
    assert not list(host.settings.built_dir.glob("omnivoice/**/higgs*"))


def test_loading_builds_nothing_and_never_runs_an_fp16_vocoder(host):
    omni.make_overflowing(host.folder)
    with pytest.raises(ModelError, match="decoders in float32 is not finished"):
        host.provider.load()
    assert not (host.settings.built_dir / "omnivoice").exists()
    assert host.findings()["vocoder precision"].status == "failed"


def change_weights(path, change):
    model = onnx.load(path)
    change(model.graph.initializer)
    onnx.save(model, path)


def fill_with(value, index):
    def change(weights):
        values = np.full_like(numpy_helper.to_array(weights[index]), value)
        weights[index].CopyFrom(numpy_helper.from_array(values, weights[index].name))

    return change


def test_a_quantised_vocoder_is_refused(host):
    change_weights(host.folder / omni.VOCODER, lambda weights: weights.append(tensor(1, np.int8)))
    with pytest.raises(ModelError, match="quantised"):
        host.say(host.cloned())


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        (omni.VOCODER, np.nan, "samples that are not numbers"),
        (omni.VOCODER, 0, "only silence"),
        (f"{omni.PINNED}/audio_heads_decoder.onnx", np.nan, "values that are not numbers"),
    ],
)
def test_nan_and_silence_are_errors(host, name, value, message):
    change_weights(host.folder / name, fill_with(value, -1))
    with pytest.raises(EngineError, match=message):
        host.say(host.cloned())


def test_an_encoder_that_gives_nan_makes_no_voice(host):
    change_weights(host.folder / omni.PINNED / "audio_tokenizer/acoustic_encoder.onnx", fill_with(np.nan, 0))
    with pytest.raises(ModelError, match=r"acoustic_encoder\.onnx is damaged"):
        host.provide(host.cloned())


def test_a_causal_backbone_is_refused(host):
    assert host.findings()["bidirectional probe"].status == "ok"
    omni.make_causal(host.folder)
    with pytest.raises(ModelError, match="is causal"):
        host.say(host.cloned())
    assert host.findings()["bidirectional probe"].status == "failed"


def test_a_backbone_with_other_inputs_is_refused(host):
    path = host.folder / omni.BUNDLE / "int4/llm_decoder.onnx"
    model = onnx.load(path)
    model.graph.input.append(helper.make_tensor_value_info("past_key_values.0.key", FLOAT, [1]))
    onnx.save(model, path)
    with pytest.raises(ModelError, match="expected a graph from inputs_embeds and attention_mask"):
        host.say(host.cloned())
