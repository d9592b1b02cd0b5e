import errno
import hashlib
import logging
from dataclasses import replace

import pytest
from huggingface_hub import constants

from tests.support.hub import serving
from wyoming_indic_tts.errors import ModelError
from wyoming_indic_tts.models.download import STAGING_FOLDER, fetch
from wyoming_indic_tts.models.files import ModelFile, Repository
from wyoming_indic_tts.progress import unreported

PINNED = Repository("owner/pinned", "b" * 40, "Licensed for tests.")
UNPINNED = Repository("owner/unpinned", None, "")
WEIGHTS = ModelFile(PINNED, "deep/weights.bin", 7, hashlib.sha256(b"weights").hexdigest())
SERVED = {
    "owner/pinned/deep/weights.bin": b"weights",
    "owner/pinned/unwanted.bin": b"x",
    "owner/unpinned/graph.onnx": b"graph",
    "owner/unpinned/graph.onnx.data": b"sidecar",
    "owner/unpinned/later.onnx": b"later",
}


@pytest.fixture
def hub(tmp_path, monkeypatch):
    for name, content in SERVED.items():
        (tmp_path / "hub" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "hub" / name).write_bytes(content)
    with serving(tmp_path / "hub") as hub:
        template = hub.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", hub.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        yield hub


def test_only_what_is_absent_is_fetched_at_its_pin_with_progress_and_licence(hub, tmp_path, caplog):
    caplog.set_level(logging.INFO)
    stale = PINNED.folder(tmp_path) / STAGING_FOLDER / "old.incomplete"
    stale.parent.mkdir(parents=True)
    stale.touch()
    steps = []
    fetch([WEIGHTS], tmp_path, False, lambda *step: steps.append(step))
    assert WEIGHTS.path(tmp_path).read_bytes() == b"weights" and not stale.parent.exists()
    assert hub.downloads() == [f"/owner/pinned/resolve/{'b' * 40}/deep/weights.bin"]
    assert (
        steps[-1] == ("Downloading owner/pinned/deep/weights.bin", 7, 7)
        and "Licensed for tests" in caplog.text
    )
    hub.requests.clear()
    fetch([WEIGHTS], tmp_path, False, unreported)
    assert not hub.requests


def test_an_unpinned_repository_brings_its_sidecars_and_stays_on_its_first_commit(hub, tmp_path):
    fetch([ModelFile(UNPINNED, "graph.onnx", 5, sidecars=True)], tmp_path, False, unreported)
    hub.head = "c" * 40
    fetch([ModelFile(UNPINNED, "later.onnx", 5, sidecars=True)], tmp_path, False, unreported)
    names = ("graph.onnx.data", "graph.onnx", "later.onnx")
    assert hub.downloads() == [f"/owner/unpinned/resolve/{'a' * 40}/{name}" for name in names]


def test_a_wrong_hash_is_not_kept_but_finished_files_are(hub, tmp_path):
    wrong = ModelFile(PINNED, "unwanted.bin", 1, "0" * 64)
    with pytest.raises(ModelError, match="arrived damaged"):
        fetch([WEIGHTS, wrong], tmp_path, False, unreported)
    assert WEIGHTS.is_present(tmp_path) and not list(PINNED.folder(tmp_path).rglob("unwanted*"))


@pytest.mark.parametrize("file", [WEIGHTS, ModelFile(UNPINNED, "graph.onnx", 5)])
def test_a_refusal_says_where_to_put_the_files(hub, tmp_path, file):
    hub.refuses = True
    with pytest.raises(ModelError, match=rf"HTTP 403.*{file.repository.folder(tmp_path)} by hand"):
        fetch([file], tmp_path, False, unreported)


def test_too_little_disk_and_local_files_only_refuse_before_the_network(hub, tmp_path):
    with pytest.raises(ModelError, match=r"of disk .* --data-dir"):
        fetch([replace(WEIGHTS, size=10**16)], tmp_path, False, unreported)
    with pytest.raises(ModelError, match="--local-files-only"):
        fetch([WEIGHTS], tmp_path, True, unreported)
    assert not hub.requests


def test_a_disk_that_fills_midway(hub, tmp_path):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(ModelError, match="disk filled up"):
        fetch([WEIGHTS], tmp_path, False, full)
    assert not WEIGHTS.is_present(tmp_path)
