"""The 8-bit product, against NumPy's float arithmetic."""

import numpy as np
import pytest

from wyoming_indic_tts.engines.indic_mio.build.graph_writer import writing_graph
from wyoming_indic_tts.engines.onnx import int8_product
from wyoming_indic_tts.engines.onnx.int8_product import round_to_int8, simulate
from wyoming_indic_tts.engines.onnx.session import open_session, session_options


def write_product(folder, matrix):
    outputs, channels = matrix.levels.shape
    with writing_graph(folder) as graph:
        product = graph.linear(graph.input("x", np.float32, ["n", channels]), matrix, channels)
        graph.node("Identity", [product], [graph.output("y", ["n", outputs])])


def product_of(folder, matrix):
    write_product(folder, matrix)
    session = open_session(folder / "graph.onnx", session_options(1))
    return lambda x: session.run(None, {"x": x})[0]


def errors(expected, found):
    return np.linalg.norm(found - expected, axis=1) / np.linalg.norm(expected, axis=1)


def saturating_problem():
    """Inputs and weights that are all at their largest, and of one sign, once they are rotated."""
    flat = np.tile(int8_product._rotation(256).sum(axis=1), 4)
    return np.float32([[1], [2], [-1]]) * flat, np.float32([[1], [-1]] * 8) * flat


@pytest.mark.parametrize("channels", [1024, 576, 96, 33])
def test_each_token_keeps_its_precision_and_is_the_same_in_any_batch(tmp_path, channels):
    random = np.random.default_rng(0)
    weights, x = (random.standard_normal((rows, channels), np.float32) for rows in (200, 13))
    x[0] *= 1e6
    x[1] *= 1e-6
    x[2, 7] = 300
    matrix = round_to_int8(weights)
    multiply = product_of(tmp_path, matrix)
    together = multiply(x)
    assert errors(x @ weights.T, together).max() < 0.02
    assert np.median(errors(simulate(x, matrix), together)) < 1e-5
    for size in range(1, 13):
        np.testing.assert_array_equal(multiply(x[-size:]), together[-size:])


def test_the_largest_operands_do_not_saturate(tmp_path):
    x, weights = saturating_problem()
    matrix = round_to_int8(weights)
    pairs = matrix.levels[:, ::2].astype(int) + matrix.levels[:, 1::2]
    assert 126 * 255 <= np.abs(pairs).max() * 255 < 2**15
    assert errors(x @ weights.T, product_of(tmp_path, matrix)(x)).max() < 0.01


def test_zeros_give_zeros_and_what_is_not_finite_stays_so(tmp_path):
    weights = np.ones((4, 64), np.float32)
    weights[0] = 0
    with np.errstate(all="raise"):
        matrix = round_to_int8(weights)
    x = np.float32([[0], [1], [np.nan], [np.inf]]) * np.ones(64, np.float32)
    zero, one, *broken = product_of(tmp_path, matrix)(x)
    assert not zero.any() and one[0] == 0 and one[1] == pytest.approx(64, rel=0.02)
    assert not np.isfinite(broken).any()
