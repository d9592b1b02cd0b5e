import numpy as np
import pytest

from wyoming_indic_tts.engines.indic_mio.build.graph_writer import writing_graph
from wyoming_indic_tts.engines.indic_mio.build.int4 import rounding
from wyoming_indic_tts.engines.indic_mio.build.int4.rounding import round_compensated, weights_of
from wyoming_indic_tts.engines.onnx.session import open_session, session_options


def problem(channels=288, outputs=50):
    """Weights, and two sets of inputs whose channels are correlated and of unequal size."""
    random = np.random.default_rng(0)
    mixing = random.standard_normal((channels // 8, channels)) * random.lognormal(0, 0.5, channels)
    inputs = random.standard_normal((2000, len(mixing))) @ mixing + random.standard_normal((2000, channels))
    return random.standard_normal((outputs, channels), np.float32), *np.split(inputs.astype(np.float32), 2)


def error(expected, found):
    return np.square(expected - found).sum() / np.square(expected).sum()


def test_outputs_on_unseen_inputs_are_far_closer_than_with_plain_rounding():
    weights, seen, unseen = problem()
    # Uncorrelated inputs leave nothing to compensate with.
    plain = weights_of(round_compensated(weights, np.eye(weights.shape[1], dtype=np.float32)))
    compensated = weights_of(round_compensated(weights, seen))
    assert error(weights, plain) < 0.007
    assert error(unseen @ weights.T, unseen @ compensated.T) < error(unseen @ weights.T, unseen @ plain.T) / 2


def test_a_shortfall_is_made_up():
    weights, seen, unseen = problem()
    change = np.random.default_rng(1).standard_normal(weights.shape, np.float32) * 0.2
    wanted = unseen @ (weights + change).T
    corrected = weights_of(round_compensated(weights, seen, seen @ change.T))
    assert error(wanted, unseen @ corrected.T) < error(wanted, unseen @ weights.T) / 5


def test_fitting_the_scales_again_lowers_the_error_on_unseen_inputs(monkeypatch):
    weights, seen, unseen = problem()
    refitted = weights_of(round_compensated(weights, seen))
    monkeypatch.setattr(rounding, "_scale_corrections", lambda *_: 0)
    searched = weights_of(round_compensated(weights, seen))
    assert error(unseen @ weights.T, unseen @ refitted.T) < error(unseen @ weights.T, unseen @ searched.T)


@pytest.mark.parametrize("dead", ["inputs", "weights"])
def test_zeros_give_no_division_by_zero(dead):
    weights, inputs, _ = problem(64)
    {"inputs": inputs, "weights": weights}[dead][:] = 0
    with np.errstate(divide="raise", invalid="raise"):
        rounded = weights_of(round_compensated(weights, inputs))
    np.testing.assert_allclose(rounded, weights, atol=0.5 if dead == "inputs" else 0)


def test_the_runtime_reads_the_packing_as_we_do(tmp_path):
    weights, inputs, _ = problem()
    matrix = round_compensated(weights, inputs)
    assert matrix.scales.min() < 0 < matrix.scales.max()
    with writing_graph(tmp_path) as graph:
        product = graph.linear(graph.input("x", np.float32, ["n", 288]), matrix, 288)
        graph.node("Identity", [product], [graph.output("y", ["n", 50])])
    session = open_session(tmp_path / "graph.onnx", session_options(1))
    for rows in (inputs[:1], inputs[:20]):
        assert error(rows @ weights_of(matrix).T, session.run(None, {"x": rows})[0]) < 2e-4
