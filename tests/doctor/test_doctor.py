import json
from types import SimpleNamespace

import pytest

from tests.models.support import zero
from tests.support.server import run_command
from tests.twins import omni
from wyoming_indic_tts.doctor import advice, engines
from wyoming_indic_tts.doctor.report import examine
from wyoming_indic_tts.engines.indic_mio import sources
from wyoming_indic_tts.settings import Settings
from wyoming_indic_tts.speech.announcer import Announcer


def doctor(data_dir, *options):
    done = run_command(data_dir, "doctor", "--json", *options)
    report = json.loads(done.stdout)
    assert done.returncode == (0 if report["ok"] else 1)
    return report["ok"], {row["name"]: (row["status"], row["detail"]) for row in report["findings"]}


def test_an_empty_folder_gives_one_row_an_engine_and_no_advice_on_speed(tmp_path):
    is_healthy, rows = doctor(tmp_path)
    assert is_healthy
    assert list(rows) == [
        "CPU",
        "Memory",
        "Disk",
        "Indic-Mio",
        "OmniVoice",
        "eSpeak NG",
        "Suggested settings",
    ]
    assert rows["Indic-Mio"] == ("absent", "not downloaded (1.8 GB)")
    assert "voicing" in rows["eSpeak NG"][1] and rows["Suggested settings"][0] == "absent"
    assert not (tmp_path / "models").exists()


def test_twins_pass_with_a_warning_for_each_hash_until_they_are_harmed(twins_dir):
    is_healthy, rows = doctor(twins_dir)
    assert is_healthy, rows
    assert rows["SPRINGLab/Indic-Mio/model.safetensors"][0] == "warning"
    assert "kernel on this CPU" in rows["OmniVoice's backbone for this CPU"][1]
    checks = ["OmniVoice vocoder precision", "OmniVoice bidirectional probe", "OmniVoice speed"]
    checks += ["Indic-Mio prefill against step", "Indic-Mio logits against LiteRT", "Suggested settings"]
    assert all(rows[check][0] in ("ok", "warning") for check in checks)
    assert rows["Indic-Mio speech"][0] == rows["OmniVoice speech"][0] == "ok"

    omni.make_flat_noise(twins_dir)
    zero(twins_dir / "built/indic-mio/decoder/weights.bin", keep_date=True)
    zero(sources.REFERENCE_ENCODER.path(twins_dir / "models"), keep_date=True)
    is_healthy, rows = doctor(twins_dir, "--standby", "off", "--engine", "omnivoice", "--engine", "indic-mio")
    assert not is_healthy and rows["OmniVoice speech"][0] == "failed"
    assert rows["Indic-Mio's audio decoder"] == ("warning", "It was damaged, and has been built again.")
    assert rows["soniqo/Indic-Mio-LiteRT/indicmio-ref-encoder.tflite"][0] == "failed"
    assert rows["Indic-Mio speech"][0] == "ok"


async def test_within_a_server_no_second_copy_of_a_model_is_loaded_unless_it_fits(twins_dir, monkeypatch):
    settings = Settings(twins_dir, engines=("indic-mio",), standby="off", mio_backend="litert", threads=1)
    async with Announcer(settings) as server:
        await server.render("नमस्ते", server.catalog.find("hi-mio-base"), waits_for_voice=True)
        worker = await server.pool.loaded(server.providers["indic-mio"])
        monkeypatch.setattr(engines.machine, "available_memory", lambda: 1000)
        monkeypatch.setattr(type(worker), "start", None)
        results = {result.name: result for result in await examine(settings, server=server)}
        assert results["Indic-Mio speech"].status == "ok" and worker.is_alive
        assert "left out" in results["Indic-Mio checks"].detail


@pytest.mark.parametrize(
    ("backend", "speed", "gain", "words"),
    [
        ("onnx", 0.5, 1.5, "keeps up"),
        ("onnx", 1.5, 1.5, "int4, which measured 1.5 times"),
        ("onnx", 1.5, 1.0, "Piper"),
        ("onnx", 4, 1.5, "Piper"),
        ("litert", 3, 1.5, "back end to onnx"),
    ],
)
def test_the_advice_follows_what_was_measured(monkeypatch, backend, speed, gain, words):
    built = SimpleNamespace(details={"int4_gain": gain, "int4_is_faster": gain > 1})
    monkeypatch.setattr(advice, "Store", lambda _: SimpleNamespace(language_model=built))
    monkeypatch.setattr(advice.machine, "total_memory", lambda: 8 * 10**9)
    assert words in advice.advise(Settings(mio_backend=backend), {"indic-mio": speed}).detail
