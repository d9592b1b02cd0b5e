import json

import pytest

from tests.models.support import zero
from tests.support.server import run_command
from tests.twins import omni
from wyoming_indic_tts.doctor import advice, engines, files, hardware
from wyoming_indic_tts.doctor.report import examine
from wyoming_indic_tts.engines import provider_for
from wyoming_indic_tts.engines.indic_mio import sources
from wyoming_indic_tts.models.download import Download
from wyoming_indic_tts.settings import Settings
from wyoming_indic_tts.speech.announcer import Announcer


def doctor(data_dir, *options):
    done = run_command(data_dir, "doctor", "--json", *options)
    report = json.loads(done.stdout)
    assert done.returncode == (0 if report["ok"] else 1)
    return report["ok"], {
        row["name"]: (row["status"], row["detail"], row["measurement"]) for row in report["findings"]
    }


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
    assert rows["Indic-Mio"][:2] == ("absent", "not downloaded (1.8 GB)")
    assert "voicing" in rows["eSpeak NG"][1] and rows["Suggested settings"][0] == "absent"
    assert not (tmp_path / "models").exists()


@pytest.mark.heavy
def test_twins_pass_with_a_warning_for_each_hash_until_they_are_harmed(twins_dir):
    is_healthy, rows = doctor(twins_dir)
    assert is_healthy, rows
    assert rows["SPRINGLab/Indic-Mio/model.safetensors"][0] == "warning"
    assert "kernel on this CPU" in rows["OmniVoice kernel"][2]
    assert "KL divergence" in rows["Indic-Mio precision"][2]
    assert not any(word in detail for _, detail, _ in rows.values() for word in ("KL", "look-ahead"))
    checks = ["OmniVoice vocoder precision", "OmniVoice bidirectional probe", "OmniVoice speed"]
    checks += ["Indic-Mio prefill against step", "Indic-Mio logits against LiteRT", "Suggested settings"]
    assert "Indic-Mio in int4" in rows
    assert all(rows[check][0] in ("ok", "warning") for check in checks)
    assert rows["Indic-Mio speech"][0] == rows["OmniVoice speech"][0] == "ok"

    omni.make_flat_noise(twins_dir)
    zero(twins_dir / "built/indic-mio/decoder/weights.bin", keep_date=True)
    zero(sources.REFERENCE_ENCODER.path(twins_dir / "models"), keep_date=True)
    is_healthy, rows = doctor(twins_dir, "--standby", "off", "--engine", "omnivoice", "--engine", "indic-mio")
    assert not is_healthy and rows["OmniVoice speech"][0] == "failed"
    assert (
        rows["Indic-Mio's audio decoder"][0] == "warning"
        and "built again" in rows["Indic-Mio's audio decoder"][1]
    )
    assert rows["soniqo/Indic-Mio-LiteRT/indicmio-ref-encoder.tflite"][0] == "failed"
    assert rows["Indic-Mio speech"][0] == "ok"


@pytest.mark.heavy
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


async def test_an_engine_that_does_not_fit_is_no_failure_and_the_advice_says_so(twins_dir, monkeypatch):
    monkeypatch.setattr(engines.machine, "available_memory", lambda: 1000)
    results = {result.name: result for result in await examine(Settings(twins_dir, engines=("indic-mio",)))}
    assert "failed" not in {result.status for result in results.values()}
    assert "of memory" in results["Indic-Mio speech"].detail
    assert "too little free memory for Indic-Mio" in results["Suggested settings"].detail


def advice_for(speeds, too_large=(), **options):
    settings = Settings(**options)
    providers = [provider_for(name, settings) for name in ("omnivoice", "indic-mio", "espeak")]
    return advice.advise(settings, providers, speeds, too_large).detail


@pytest.mark.parametrize(
    ("too_large", "speeds", "words"),
    [
        ((), {"indic-mio": 0.5, "omnivoice": 9}, "Indic-Mio is faster than speech"),
        ((), {"indic-mio": 1.5}, "says a new one that would be late"),
        ((), {"indic-mio": 12}, "while the machine is idle"),
        ((), {"omnivoice": 9}, "OmniVoice needs 9.0 s"),
        (["indic-mio"], {"espeak": 0.01}, "too little free memory for Indic-Mio"),
        ((), {}, ""),
    ],
)
def test_the_advice_for_every_machine_is_to_keep_the_defaults(too_large, speeds, words):
    detail = advice_for(speeds, too_large)
    assert words in detail and "Keep the default settings" in detail


@pytest.mark.parametrize(
    "options",
    [{"mio_backend": "litert"}, {"mio_precision": "fp32"}, {"mio_precision": "int4"}, {"standby": "off"}],
)
def test_a_setting_that_hurts_a_slow_machine_is_to_be_undone(monkeypatch, options):
    monkeypatch.setattr(advice.machine, "has_fast_integer_kernels", lambda: False)
    assert "Go back to the default settings" in advice_for({"indic-mio": 3}, **options)
    assert "Nothing needs changing" in advice_for({"indic-mio": 0.5}, **options)


@pytest.mark.parametrize(
    ("name", "features", "status"),
    [("QEMU Virtual CPU", {"sse4_2"}, "warning"), ("Celeron", {"sse4_2"}, "ok"), ("QEMU", {"avx2"}, "ok")],
)
def test_a_slow_cpu_is_a_warning_only_where_its_type_can_be_changed(monkeypatch, name, features, status):
    monkeypatch.setattr(hardware.machine, "require_supported_machine", lambda: None)
    monkeypatch.setattr(hardware.machine, "cpu_name", lambda: name)
    monkeypatch.setattr(hardware.machine, "cpu_features", lambda: frozenset(features))
    result = hardware.cpu_result(Settings())
    assert (result.status, "Proxmox" in result.detail) == (status, status == "warning")


@pytest.mark.parametrize("is_offline", [False, True])
@pytest.mark.parametrize(
    "file",
    [sources.REFERENCE_ENCODER, sources.LM_CONFIG, sources.CODEC_CONFIG, sources.SAMPLES["mio-male"]],
    ids=lambda file: file.name,
)
def test_an_error_page_in_place_of_a_file_with_no_pinned_hash_fails(tmp_path, file, is_offline):
    settings = Settings(tmp_path, local_files_only=is_offline)
    file.path(settings.models_dir).parent.mkdir(parents=True)
    file.path(settings.models_dir).write_text("<html><body>Error: sign in to use this network</body></html>")
    download = Download("indic-mio", "a file", [file], settings)
    assert not files.verify_all([download])
    assert [row.status for row in files.file_results([download], set(), settings.models_dir)] == ["failed"]
