import subprocess
import sys

import pytest

from tests.support.server import environment
from wyoming_indic_tts import cgroups
from wyoming_indic_tts.errors import ModelError
from wyoming_indic_tts.models import machine
from wyoming_indic_tts.settings import usable_threads


@pytest.fixture
def pretend(tmp_path, monkeypatch):
    def to_be(name, features):
        (tmp_path / "cpuinfo").write_text(features + "\n")
        monkeypatch.setattr(machine, "CPUINFO", tmp_path / "cpuinfo")
        monkeypatch.setattr(machine.platform, "machine", lambda: name)

    return to_be


@pytest.mark.parametrize("name", ["x86_64", "AMD64", "aarch64", "arm64"])
def test_every_name_of_a_supported_machine(pretend, name):
    pretend(name, "flags : ssse3 sse4_1 sse4_2 popcnt asimd")
    machine.require_supported_machine()
    assert machine.architecture() == ("x86-64" if name in ("x86_64", "AMD64") else "arm64")


@pytest.mark.parametrize(
    ("name", "why"), [("armv7l", "64-bit"), ("riscv64", "riscv64"), ("x86_64", "sse4_2")]
)
def test_an_unusable_machine_is_refused_in_one_sentence(pretend, name, why):
    pretend(name, "flags : sse sse2")
    with pytest.raises(ModelError, match=why) as refusal:
        machine.require_supported_machine()
    assert ". " not in str(refusal.value)


@pytest.mark.parametrize("command", ["serve", "doctor"])
def test_the_refusal_comes_before_any_native_import(tmp_path, command):
    program = (
        "import platform, sys; platform.machine = lambda: 'armv7l'\n"
        "sys.modules.update(dict.fromkeys(['numpy', 'onnxruntime', 'ai_edge_litert', 'av', 'soxr', 'tokenizers']))\n"
        f"from wyoming_indic_tts.cli import main; sys.exit(main(['{command}']))"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], env=environment(tmp_path), capture_output=True, text=True
    )
    assert done.returncode == 1 and "armv7l" in done.stdout + done.stderr and "Traceback" not in done.stderr


def test_a_container_s_limits_count_wherever_above_us_they_are_set(tmp_path, monkeypatch):
    (tmp_path / "outer/inner").mkdir(parents=True)
    files = {"own": "0::/outer/inner", "outer/inner/memory.max": "max", "outer/memory.max": "300000000"}
    files |= {"outer/memory.stat": "anon 100000000\nfile 150000000", "outer/cpu.max": "150000 100000"}
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    monkeypatch.setattr(cgroups, "ROOT", tmp_path)
    monkeypatch.setattr(cgroups, "MEMBERSHIP", tmp_path / "own")
    assert (machine.total_memory(), machine.available_memory(), usable_threads()) == (3e8, 2e8, 1)
    with pytest.raises(ModelError, match=r"Speaking needs 1\.0 GB of memory and only 200 MB"):
        machine.require_memory(10**9, "Speaking")


def test_a_worker_inherits_no_token(monkeypatch):
    for name in (
        "SUPERVISOR_TOKEN",
        "HASSIO_TOKEN",
        "WYOMING_INDIC_TTS_HTTP_KEY",
        "WYOMING_INDIC_TTS_HOME_ASSISTANT_TOKEN",
    ):
        monkeypatch.setenv(name, "a secret")
    assert "a secret" not in machine.engine_environment(1).values()
