"""The default model on emulated CPUs that have neither AVX2 nor Arm's dot product.

Nehalem stands for Celerons and Proxmox's default CPU type, and the Cortex-A72 is a Raspberry Pi 4's.
"""

import os
import re
import shutil
import subprocess
import sys

import numpy as np
import onnx
import pytest

from tests.indic_mio.support import provided
from tests.indic_mio.test_int8_product import errors, saturating_problem, write_product
from tests.support.paths import ROOT, tool
from wyoming_indic_tts.audio.speech_check import sounds_like_speech
from wyoming_indic_tts.engines.onnx.int8_product import round_to_int8

# On these CPUs each would turn a whole matrix into floats at every call.
EXPANDING = {"MatMulNBits", "DequantizeLinear", "Cast"}


def nehalem(_scratch):
    return ["qemu-x86_64-static", "-cpu", "Nehalem", sys.executable], {"PYTHONPATH": str(ROOT)}


def cortex_a72(scratch):
    """The arm64 tool's system, with this CPU's /proc/cpuinfo, from which the runtime picks its kernels."""
    system = tool("arm64") / "root"
    (scratch / "proc").mkdir()
    for name in ("lib", "usr"):
        (scratch / name).symlink_to(system / name)
    cpuinfo = (system / "proc/cpuinfo").read_text().replace("0xd0b", "0xd08")
    (scratch / "proc/cpuinfo").write_text(re.sub("fp asimd .*", "fp asimd evtstrm crc32 cpuid", cpuinfo))
    command = ["qemu-aarch64-static", "-cpu", "cortex-a72", "-L", scratch, system / "usr/bin/python3.11"]
    return command, {"PYTHONHOME": str(system / "usr"), "PYTHONPATH": f"{tool('arm64') / 'site'}:{ROOT}"}


@pytest.fixture(scope="module")
def built(tiny_twins, tmp_path_factory):
    folder = shutil.copytree(tiny_twins, tmp_path_factory.mktemp("old-cpus") / "data")
    provided(folder)
    x, weights = saturating_problem()
    write_product(folder, round_to_int8(weights))
    np.save(folder / "x.npy", x)
    return folder


@pytest.fixture(scope="module", params=[nehalem, cortex_a72])
def heard(request, built, tmp_path_factory):
    command, variables = request.param(tmp_path_factory.mktemp("system"))
    guest = ROOT / "tests/indic_mio/old_cpu_guest.py"
    subprocess.run([*command, guest, built], env=os.environ | variables, check=True)
    heard = dict(np.load(built / "heard.npz"))
    assert not {"AVX", "AVX2", "ASIMDDP"} & set(heard["features"])
    nodes = onnx.load(built / "as-run.onnx", load_external_data=False).graph.node
    return heard | {"operators": [node.op_type for node in nodes]}


def test_the_default_speaks(heard):
    assert sounds_like_speech(heard["speech"])


def test_every_matrix_takes_the_integer_kernel(heard):
    assert heard["operators"].count("MatMulIntegerToFloat") == 2 * 4 + 1  # two layers and the head
    assert not EXPANDING & set(heard["operators"])


def test_a_batch_changes_nothing(heard):
    np.testing.assert_array_equal(heard["together"], heard["alone"])


def test_the_largest_operands_do_not_saturate(heard):
    x, weights = saturating_problem()
    assert errors(x @ weights.T, heard["product"]).max() < 0.01
