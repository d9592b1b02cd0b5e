"""The 4-bit and 8-bit products on an emulated Raspberry Pi 5, where ONNX Runtime has other kernels."""

import os
import subprocess

import numpy as np

from tests.support.paths import ROOT, tool
from wyoming_indic_tts.engines.indic_mio.build.graph_writer import writing_graph
from wyoming_indic_tts.engines.indic_mio.build.int4.rounding import round_compensated
from wyoming_indic_tts.engines.onnx.int8_product import round_to_int8
from wyoming_indic_tts.engines.onnx.session import open_session, session_options

RUN = """
import numpy as np
from wyoming_indic_tts.engines.onnx.session import open_session, session_options
session, x = open_session("graph.onnx", session_options(1)), np.load("x.npy")
np.save("y.npy", np.concatenate([session.run(None, {"x": rows}) for rows in (x[:1], x)], axis=1))
"""


def test_a_massive_activation_costs_no_more_than_on_x86(tmp_path):
    random = np.random.default_rng(0)
    weights, x = random.standard_normal((64, 1024), np.float32), random.standard_normal((8, 1024), np.float32)
    matrices = [round_compensated(weights, x), round_to_int8(weights)]
    with writing_graph(tmp_path) as graph:
        graph.input("x", np.float32, ["n", 1024])
        for number, matrix in enumerate(matrices):
            graph.node("Identity", [graph.linear("x", matrix, 1024)], [graph.output(f"y{number}", ["n", 64])])
    x[:, 5] = 300
    np.save(tmp_path / "x.npy", x)

    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    subprocess.run([tool("arm64") / "python", "-c", RUN], cwd=tmp_path, env=environment, check=True)
    session = open_session(tmp_path / "graph.onnx", session_options(1))
    here = np.concatenate([session.run(None, {"x": rows}) for rows in (x[:1], x)], axis=1)
    # With one scale for a whole token the difference would be about 10.
    np.testing.assert_allclose(np.load(tmp_path / "y.npy"), here, atol=0.5)
