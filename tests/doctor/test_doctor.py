import json

import pytest

from tests.support.server import run_command
from tests.twins import omni
from wyoming_indic_tts.doctor import advice
from wyoming_indic_tts.settings import Settings


def doctor(data_dir, *options):
    done = run_command(data_dir, "doctor", "--json", *options)
    report = json.loads(done.stdout)
    assert done.returncode == (0 if report["ok"] else 1)
    return report["ok"], {finding["name"]: finding["status"] for finding in report["findings"]}


def test_absent_models_are_no_failure_and_espeak_passes_the_speech_check(tmp_path):
    done = run_command(tmp_path, "doctor")
    rows = {" ".join(line.split()[:4]) for line in done.stdout.splitlines()}
    assert done.returncode == 0 and "failed" not in done.stdout
    assert {"absent Indic-Mio speech not", "absent OmniVoice speech not", "ok eSpeak NG speech"} <= rows


def test_twins_pass_with_a_warning_for_each_hash_until_one_makes_flat_noise(twins_dir):
    is_healthy, statuses = doctor(twins_dir, "--mio-streaming")
    assert statuses["Indic-Mio streamed against exact"] == "warning"
    assert is_healthy and statuses["SPRINGLab/Indic-Mio/model.safetensors"] == "warning"
    checks = ["CPU", "Memory", "Disk", "Suggested settings", "OmniVoice vocoder precision", "OmniVoice speed"]
    checks += [
        "OmniVoice bidirectional probe",
        "Indic-Mio prefill against step",
        "Indic-Mio logits against LiteRT",
    ]
    assert all(statuses[check] in ("ok", "warning") for check in checks)
    assert statuses["Indic-Mio speech"] == statuses["OmniVoice speech"] == "ok"
    omni.make_flat_noise(twins_dir)
    is_healthy, statuses = doctor(twins_dir, "--engine", "omnivoice", "--standby", "off")
    assert not is_healthy and statuses["OmniVoice speech"] == "failed"


@pytest.mark.parametrize(
    ("backend", "speed", "words"),
    [("onnx", 0.5, "keeps up"), ("onnx", 1.2, "int4"), ("onnx", 4, "Piper"), ("litert", 3, "onnx back end")],
)
def test_the_advice_follows_the_measured_speed(monkeypatch, backend, speed, words):
    monkeypatch.setattr(advice.machine, "total_memory", lambda: 8 * 10**9)
    assert words in advice.advise(Settings(mio_backend=backend), {"indic-mio": speed}).detail
