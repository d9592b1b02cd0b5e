"""Which files are fetched, when graphs are built, and what is said when that fails."""

import errno
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.indic_mio.support import BASE, FEMALE, provided, provider_in, say
from tests.models.support import zero
from tests.twins import mio
from wyoming_indic_tts.engines.indic_mio import findings, sources, store
from wyoming_indic_tts.engines.indic_mio.build import graph_writer, look_ahead
from wyoming_indic_tts.errors import ModelError
from wyoming_indic_tts.models import machine
from wyoming_indic_tts.progress import unreported

LM, DECODER = "Building the int8 language model", "Building the audio decoder"


def tasks_of_providing(data_dir):
    tasks = set()
    provider = provider_in(data_dir)
    provider.provide(FEMALE, "hi", lambda task, done, total: tasks.add(task))
    assert provider.missing(FEMALE, "hi") is None
    return tasks & {LM, DECODER}


def overwrite(path, offset):
    with path.open("r+b") as file:
        file.seek(offset, os.SEEK_END if offset < 0 else os.SEEK_SET)
        file.write(b"\0\0\0\0")


@pytest.mark.heavy
@pytest.mark.parametrize(("backend", "other"), [("onnx", "litert"), ("litert", "onnx")])
def test_a_back_end_needs_only_its_own_files(own_dir, backend, other):
    shutil.rmtree(own_dir / "built")
    for file in sources.BACKEND_FILES[other]:
        file.path(own_dir / "models").unlink()
    provider = provided(own_dir, mio_backend=backend)
    assert all(file.is_present(own_dir / "models") for file in provider.model_files())
    assert len(say(provider.load()))
    assert "download of" in provider_in(own_dir, mio_backend=other).missing(FEMALE, "hi")
    with pytest.raises(ModelError, match="--local-files-only"):
        provided(own_dir, mio_backend=other)


@pytest.mark.heavy
def test_the_base_speaker_needs_no_encoder(own_dir):
    shutil.rmtree(own_dir / "built")
    sources.REFERENCE_ENCODER.path(own_dir / "models").unlink()
    provider = provider_in(own_dir)
    provider.provide(BASE, "hi", unreported)
    assert provider.missing(BASE, "hi") is None
    assert provider.missing(FEMALE, "hi") and provider.stand_in(FEMALE) == BASE
    assert provider.stand_in(BASE) is None


def test_asking_what_is_missing_loads_no_runtime(mio_dir):
    script = f"""
import pathlib, sys
from wyoming_indic_tts.engines import provider_for
from wyoming_indic_tts.settings import Settings
provider = provider_for("indic-mio", Settings(data_dir=pathlib.Path({str(mio_dir)!r})))
assert provider.missing(provider.speakers()[0], "hi") is None
print(*sys.modules)"""
    modules = subprocess.run(
        [sys.executable, "-c", script], check=True, capture_output=True, text=True
    ).stdout
    assert not {"onnx", "onnxruntime", "ai_edge_litert", "tokenizers", "safetensors", "av"} & {
        *modules.split()
    }


def test_settings_that_change_the_sound_change_the_caches_key(tmp_path):
    choices = [{}, {"mio_precision": "int4"}, {"mio_streaming": True}, {"mio_backend": "litert"}]
    assert len({provider_in(tmp_path, **settings).sound_settings() for settings in choices}) == 3


@pytest.mark.parametrize("is_streamable", [False, True])
def test_streaming_follows_the_measurement_unless_it_is_forced(own_dir, is_streamable):
    if is_streamable:
        mio.make_streamable(own_dir)
    for forced, codes in ((None, 8 if is_streamable else None), (True, 8), (False, None)):
        provider = provided(own_dir, mio_streaming=forced)
        assert provider.load().look_ahead == codes
        assert provider.capabilities.streams == bool(codes)
        assert provider.notes() == [findings.STREAMS if codes else findings.DOES_NOT_STREAM]
        assert ("look-ahead" in provider.measurements()[-1]) == (forced is None)


def test_a_measurement_that_fails_means_no_streaming_and_not_no_voice(own_dir, monkeypatch):
    shutil.rmtree(own_dir / "built/indic-mio/streaming-int8")
    monkeypatch.setattr(look_ahead, "measure_look_ahead", lambda *_: int("no Opus"))
    provider = provided(own_dir)
    assert not provider.capabilities.streams and len(say(provider.load()))


def test_a_copied_folder_is_not_built_again(mio_dir, tmp_path):
    copy = shutil.copytree(mio_dir, tmp_path / "copy")
    assert provider_in(copy).missing(FEMALE, "hi") is None
    for path in copy.rglob("*"):
        os.utime(path, (1e9, 1e9))
    assert tasks_of_providing(copy) == set()


@pytest.mark.heavy
@pytest.mark.parametrize(("file", "task"), [(sources.LM_WEIGHTS, LM), (sources.CODEC_WEIGHTS, DECODER)])
def test_a_changed_source_is_built_again(own_dir, file, task):
    path = file.path(own_dir / "models")
    overwrite(path, -4)
    os.utime(path, (1e9, 1e9))
    assert provider_in(own_dir).missing(FEMALE, "hi")
    assert tasks_of_providing(own_dir) == {task}


def test_a_new_version_of_a_build_builds_that_alone_again(own_dir, monkeypatch):
    monkeypatch.setattr(store, "DECODER_VERSION", store.DECODER_VERSION + 1)
    assert tasks_of_providing(own_dir) == {DECODER}


@pytest.mark.parametrize("name", ["graph.onnx", "weights.bin", "built.json"])
def test_a_truncated_product_is_built_again(own_dir, name):
    os.truncate(own_dir / "built/indic-mio/decoder" / name, 100)
    assert tasks_of_providing(own_dir) == {DECODER}


@pytest.mark.parametrize(("folder", "task"), [("language-model-int8", LM), ("decoder", DECODER)])
def test_zeros_in_built_weights_are_not_loaded_and_are_built_again(own_dir, folder, task):
    zero(own_dir / "built/indic-mio" / folder / "weights.bin", keep_date=True)
    provider = provider_in(own_dir)
    with pytest.raises(ModelError, match="Damage was found"):
        provider.load()
    assert provider.missing(FEMALE, "hi")
    assert tasks_of_providing(own_dir) == {task}
    assert len(say(provider.load()))


@pytest.mark.parametrize("keep", [0, 0.5])
@pytest.mark.parametrize(
    ("backend", "file"),
    [(backend, file) for backend, files in sources.BACKEND_FILES.items() for file in files]
    + [("onnx", sources.REFERENCE_ENCODER)],
    ids=lambda value: getattr(value, "name", value),
)
def test_a_damaged_file_is_named(own_dir, backend, file, keep):
    path = file.path(own_dir / "models")
    os.truncate(path, int(path.stat().st_size * keep))
    if file in sources.CODEC_FILES or file == sources.REFERENCE_ENCODER:
        # What was built from it while it was sound would otherwise speak on.
        shutil.rmtree(
            own_dir / "built/indic-mio" / ("decoder" if file in sources.CODEC_FILES else "mio-female")
        )
    with pytest.raises(ModelError, match=f"{path.name} is damaged"):
        say(provided(own_dir, mio_backend=backend).load())


def test_one_graph_in_anothers_place_is_refused(own_dir):
    shutil.copy(sources.PREFILL.path(own_dir / "models"), sources.TOKEN_STEP.path(own_dir / "models"))
    with pytest.raises(ModelError, match=r"token-step\.tflite is damaged"):
        provider_in(own_dir, mio_backend="litert").load()


@pytest.mark.parametrize(
    "change", [{"model_type": "gpt2"}, {"rope_scaling": {"rope_type": "yarn"}}, {"intermediate_size": 128}]
)
def test_a_config_that_cannot_be_followed_is_refused(own_dir, change):
    path = sources.LM_CONFIG.path(own_dir / "models")
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(ModelError, match="config"):
        provided(own_dir)


@pytest.mark.parametrize(("gauge", "word"), [("available_memory", "memory"), ("free_disk", "disk")])
def test_too_little_room_to_build_is_said_first(own_dir, monkeypatch, gauge, word):
    shutil.rmtree(own_dir / "built")
    monkeypatch.setattr(machine, gauge, lambda *_: 1000)
    with pytest.raises(ModelError, match=f"fp32 language model needs .* of {word}"):
        provided(own_dir, mio_precision="fp32")


def test_too_little_memory_for_the_bundle_suggests_the_other_back_end(mio_dir, monkeypatch):
    monkeypatch.setattr(machine, "available_memory", lambda: 1000)
    with pytest.raises(ModelError, match="back end to onnx"):
        provider_in(mio_dir, mio_backend="litert").load()


@pytest.mark.heavy
def test_a_disk_that_fills_up_leaves_nothing_half_built(own_dir, monkeypatch):
    def no_space(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    shutil.rmtree(own_dir / "built")
    with monkeypatch.context() as patch:
        patch.setattr(graph_writer.Graph, "swiglu", no_space)
        with pytest.raises(ModelError, match=r"No space.*Free some space"):
            provided(own_dir)
    left = [path for path in (own_dir / "built/indic-mio").rglob("*") if path.is_file()]
    assert {path.suffix for path in left} == {".lock"}
    assert tasks_of_providing(own_dir) == {LM, DECODER}


@pytest.mark.heavy
def test_two_providers_at_once_build_each_graph_once(own_dir):
    shutil.rmtree(own_dir / "built")
    with ThreadPoolExecutor() as pool:
        one, other = pool.map(tasks_of_providing, [own_dir] * 2)
    assert sorted([*one, *other]) == [DECODER, LM]
