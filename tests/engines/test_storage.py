"""`prune` frees what the settings do not use, and nothing that cannot be had again."""

import shutil

import pytest
from filelock import FileLock

from tests.indic_mio.support import FEMALE, provided, provider_in
from tests.models.support import mark_as_downloaded, zero
from tests.support.server import run_command
from wyoming_indic_tts.engines.indic_mio import sources
from wyoming_indic_tts.engines.storage import disk_usage, prune, unused, unused_but_not_ours
from wyoming_indic_tts.settings import Settings


def files_in(folder):
    return {
        path: path.stat().st_size
        for path in folder.rglob("*")
        if path.is_file() and path.suffix != ".lock" and path.name != ".lock"
    }


@pytest.mark.heavy
def test_prune_lists_and_then_deletes_other_engines_back_ends_and_precisions(twins_dir):
    mark_as_downloaded(twins_dir)
    provided(twins_dir, mio_precision="fp32")
    provided(twins_dir, mio_backend="litert")
    own = [
        "models/mine/weights.bin",
        "built/omnivoice/speakers/notes",
        "built/home-assistant.json",
        "voices/a/b",
    ]
    for name in own:
        (twins_dir / name).parent.mkdir(parents=True, exist_ok=True)
        (twins_dir / name).write_text("kept")
    shutil.copytree(twins_dir / "built/indic-mio/decoder", twins_dir / "built/indic-mio/language-model-int4")
    options = ("prune", "--engine", "indic-mio", "--mio-precision", "fp32")
    before = files_in(twins_dir)
    listed = run_command(twins_dir, *options).stdout
    assert "built language-model-int4" in listed and "OmniVoice's files from" in listed
    assert files_in(twins_dir) == before
    assert "Freed" in run_command(twins_dir, *options, "--yes").stdout
    gone = before.keys() - files_in(twins_dir).keys()
    assert sources.PREFILL.path(twins_dir / "models") in gone
    assert not any("OmniVoice" in str(path) for path in files_in(twins_dir / "models"))
    assert all((twins_dir / name).exists() for name in own)
    assert sources.REFERENCE_ENCODER.is_present(twins_dir / "models")
    assert provider_in(twins_dir, mio_precision="fp32").missing(FEMALE, "hi") is None
    assert "use every model" in run_command(twins_dir, *options).stdout


def test_the_sizes_add_up_and_what_another_process_is_fetching_is_left(twins_dir):
    settings = Settings(twins_dir, engines=("espeak",))
    mark_as_downloaded(twins_dir)
    models = sum(files_in(twins_dir / "models").values())
    assert disk_usage(settings)[0].size == sum(item.size for item in unused(settings)) == models
    with FileLock(sources.CODEC.folder(settings.models_dir) / ".lock"):
        freed = sum(item.size for item in prune(settings))
    assert disk_usage(settings)[0].size == models - freed > 0
    assert sources.CODEC_WEIGHTS.is_present(settings.models_dir)


def test_what_a_user_put_among_the_models_or_changed_there_is_never_deleted(twins_dir):
    settings = Settings(twins_dir, engines=("espeak",))
    mark_as_downloaded(twins_dir)
    zero(replaced := sources.LM_WEIGHTS.path(settings.models_dir))
    added = [replaced.with_name("my-finetune.safetensors"), twins_dir / "built/indic-mio/mine/graph.onnx"]
    for path in added:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine")
    prune(settings)
    assert all(path.exists() for path in (replaced, *added))
    assert not sources.TOKENIZER.is_present(settings.models_dir)
    assert set(unused_but_not_ours(settings)) == {replaced, added[0]}


def test_models_that_were_copied_in_are_named_and_left(twins_dir):
    before = files_in(twins_dir / "models")
    said = run_command(twins_dir, "prune", "--engine", "espeak", "--yes").stdout
    assert files_in(twins_dir / "models") == before
    assert "left alone" in said and str(sources.LM_WEIGHTS.path(twins_dir / "models")) in said
