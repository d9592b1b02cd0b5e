"""Downloads keep every byte, and what is in place is whole."""

import errno
import logging
import os
import shutil
import socket
from dataclasses import replace

import pytest

from tests.models.support import (
    CONTENT,
    GRAPH,
    LATER,
    PINNED,
    UNPINNED,
    WEIGHTS,
    Stopped,
    download,
    meet,
    stop_at,
    zero,
)
from wyoming_indic_tts.errors import ModelError
from wyoming_indic_tts.models import transfer
from wyoming_indic_tts.models.files import DamagedFile, ModelFile, damaged
from wyoming_indic_tts.models.hub import STAGING_FOLDER, recorded_revision
from wyoming_indic_tts.models.requirements import verified


def is_whole(data_dir):
    return WEIGHTS.path(data_dir / "models").read_bytes() == CONTENT


def test_only_what_is_absent_is_fetched_at_its_pin_with_progress_and_licence(hub, tmp_path, caplog):
    caplog.set_level(logging.INFO)
    stale = PINNED.folder(tmp_path / "models") / STAGING_FOLDER / "old.incomplete"
    stale.parent.mkdir(parents=True)
    stale.touch()
    steps = []
    meet(download(tmp_path, WEIGHTS), lambda *step: steps.append(step))
    assert is_whole(tmp_path) and not stale.parent.exists()
    assert hub.downloads() == [f"/owner/pinned/resolve/{'b' * 40}/deep/weights.bin"]
    assert ("Downloading owner/pinned/deep/weights.bin", len(CONTENT), len(CONTENT)) in steps
    assert "Licensed for tests" in caplog.text
    hub.requests.clear()
    meet(download(tmp_path, WEIGHTS))
    assert not hub.requests


def test_a_connection_that_keeps_breaking_costs_no_byte(hub, tmp_path):
    hub.breaks_every = 30_000
    meet(download(tmp_path, WEIGHTS))
    assert is_whole(tmp_path) and len(hub.downloads()) == 34 and hub.sent <= len(CONTENT)


@pytest.mark.parametrize("share", [0.9, 1])
def test_a_download_that_was_stopped_goes_on_from_there(hub, tmp_path, share):
    hub.breaks_every = 100_000
    weights = download(tmp_path, WEIGHTS)
    with pytest.raises(Stopped):
        meet(weights, stop_at(share))
    assert weights.state() == "absent" and weights.bytes_to_fetch() <= 100_000
    meet(weights)
    assert is_whole(tmp_path) and hub.sent <= len(CONTENT)


def test_passing_refusals_are_sat_out_for_as_long_as_the_hub_asks(hub, tmp_path, monkeypatch):
    slept = []
    monkeypatch.setattr(transfer.time, "sleep", slept.append)
    hub.answers = [(503,), (429, {"Retry-After": 7}), (429, {"Retry-After": "Thu, 01 Jan 2015 00:00:00 GMT"})]
    meet(download(tmp_path, WEIGHTS))
    assert is_whole(tmp_path) and slept == [0.01, 7, 0.04]


def test_a_long_wait_is_left_to_the_caller(hub, tmp_path):
    hub.answers = [(429, {"Retry-After": 600})]
    with pytest.raises(ModelError, match="HTTP 429") as caught:
        meet(download(tmp_path, WEIGHTS))
    assert caught.value.retry_after == 600 and len(hub.downloads()) == 1


def test_an_outage_in_mid_file_is_sat_out_but_no_connection_at_all_is_told_at_once(
    hub, tmp_path, monkeypatch
):
    connect, refusals = socket.create_connection, []

    def flaky(*arguments, **options):
        if refusals:
            raise refusals.pop()
        return connect(*arguments, **options)

    def begin_outage(task, done, total):
        refusals.extend([ConnectionRefusedError()] * 4 * (done == 500_000))

    monkeypatch.setattr(socket, "create_connection", flaky)
    refusals.append(ConnectionRefusedError())
    with pytest.raises(ModelError, match=r"could not be reached to download owner/pinned/deep/weights\.bin"):
        meet(download(tmp_path, WEIGHTS))
    hub.breaks_every = 500_000
    meet(download(tmp_path, WEIGHTS), begin_outage)
    assert is_whole(tmp_path) and hub.sent <= len(CONTENT) and not refusals


def test_a_stalled_connection_is_replaced(hub, tmp_path, monkeypatch):
    monkeypatch.setattr(transfer, "SILENT_SECONDS", 0.2)
    monkeypatch.setattr(transfer.time, "sleep", lambda _: hub.flowing.set())
    hub.stalls_at = 500_000
    meet(download(tmp_path, WEIGHTS))
    assert is_whole(tmp_path) and len(hub.downloads()) >= 3


def test_a_mirror_without_ranges_and_a_part_that_is_too_long_start_afresh(hub, tmp_path):
    partial = PINNED.folder(tmp_path / "models") / STAGING_FOLDER / PINNED.revision / WEIGHTS.name
    for hub.knows_ranges, kept in ((False, CONTENT[:1000]), (True, CONTENT + b"more")):
        shutil.rmtree(tmp_path / "models", ignore_errors=True)
        partial.parent.mkdir(parents=True)
        partial.write_bytes(kept)
        meet(download(tmp_path, WEIGHTS))
        assert is_whole(tmp_path)


def test_an_unpinned_repository_brings_its_sidecars_and_stays_on_its_first_commit(hub, tmp_path):
    meet(download(tmp_path, GRAPH))
    hub.head = "c" * 40
    meet(download(tmp_path, LATER))
    names = ("graph.onnx.data", "graph.onnx", "later.onnx")
    assert hub.downloads() == [f"/owner/unpinned/resolve/{'a' * 40}/{name}" for name in names]


def test_a_404_names_its_file_and_records_no_commit_so_the_next_one_can_mend_it(hub, tmp_path):
    (hub.folder / "owner/unpinned/later.onnx").rename(tmp_path / "later.onnx")
    with pytest.raises(ModelError, match=r"does not have owner/unpinned/later\.onnx"):
        meet(download(tmp_path, GRAPH, LATER))
    assert recorded_revision(UNPINNED, tmp_path / "models") is None
    (tmp_path / "later.onnx").rename(hub.folder / "owner/unpinned/later.onnx")
    (hub.folder / "owner/unpinned/graph.onnx").write_bytes(b"newer graph")
    hub.head = "c" * 40
    meet(download(tmp_path, GRAPH, LATER))
    assert recorded_revision(UNPINNED, tmp_path / "models") == "c" * 40
    assert GRAPH.path(tmp_path / "models").read_bytes() == b"newer graph"


def test_a_recorded_commit_that_the_hub_has_lost_gives_way_to_its_latest(hub, tmp_path):
    meet(download(tmp_path, GRAPH))
    hub.lost_commits, hub.head = {hub.head}, "c" * 40
    meet(download(tmp_path, LATER))
    assert recorded_revision(UNPINNED, tmp_path / "models") == "c" * 40


@pytest.mark.parametrize("file", [WEIGHTS, LATER], ids=["pinned", "as the hub tells it"])
def test_bytes_with_another_hash_are_not_kept(hub, tmp_path, file):
    hub.corrupts = True
    with pytest.raises(ModelError, match="arrived damaged"):
        meet(download(tmp_path, file))
    hub.corrupts = False
    assert meet(download(tmp_path, file)).sha256_of(file)


def test_finished_files_are_not_fetched_again_after_another_fails(hub, tmp_path):
    with pytest.raises(ModelError, match="arrived damaged"):
        meet(download(tmp_path, WEIGHTS, ModelFile(PINNED, "unwanted.bin", 1, "0" * 64)))
    meet(download(tmp_path, WEIGHTS))
    assert is_whole(tmp_path) and hub.sent <= len(CONTENT) + 1


@pytest.mark.parametrize("file", [WEIGHTS, GRAPH])
def test_a_refusal_is_told_at_once(hub, tmp_path, file):
    hub.refuses = True
    with pytest.raises(ModelError, match=rf"{file.repository.name}.*HTTP 403"):
        meet(download(tmp_path, file))
    assert len(hub.requests) == 1


def test_too_little_disk_and_local_files_only_refuse_before_the_network(hub, tmp_path):
    with pytest.raises(ModelError, match="of disk"):
        meet(download(tmp_path, replace(WEIGHTS, size=10**16)))
    with pytest.raises(ModelError, match="--local-files-only"):
        meet(download(tmp_path, WEIGHTS, local_files_only=True))
    assert not hub.requests


def test_a_disk_that_fills_midway(hub, tmp_path):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(ModelError, match=r"No space.*Free some space"):
        meet(download(tmp_path, WEIGHTS), full)
    assert not WEIGHTS.is_present(tmp_path / "models")


@pytest.mark.parametrize(
    "name", ["pinned/deep/weights.bin", "unpinned/graph.onnx", "unpinned/graph.onnx.data"]
)
@pytest.mark.parametrize(
    "harm", [zero, lambda path: zero(path, keep_date=True), lambda path: os.truncate(path, 2)]
)
def test_a_damaged_file_is_never_loaded_and_is_the_only_one_fetched_again(hub, tmp_path, name, harm):
    models, path = meet(download(tmp_path, WEIGHTS, GRAPH, LATER)), tmp_path / "models/owner" / name
    sound = path.read_bytes()
    harm(path)
    with pytest.raises(DamagedFile), verified([models]):
        pytest.fail("it was loaded")
    hub.requests.clear()
    meet(models)
    assert path.read_bytes() == sound
    assert all(path.stem.partition(".")[0] in asked for asked in hub.downloads())


def test_a_file_with_no_record_and_the_pinned_size_must_have_the_pinned_hash(hub, tmp_path):
    shutil.copytree(hub.folder, tmp_path / "models")
    zero(WEIGHTS.path(tmp_path / "models"))
    with pytest.raises(DamagedFile), verified([download(tmp_path, WEIGHTS)]):
        pytest.fail("it was loaded")
    meet(download(tmp_path, WEIGHTS))
    assert is_whole(tmp_path)


def test_with_local_files_only_the_user_may_put_other_weights_in_place_but_rot_is_found(hub, tmp_path):
    shutil.copytree(hub.folder, tmp_path / "models")
    own, path = download(tmp_path, WEIGHTS, local_files_only=True), WEIGHTS.path(tmp_path / "models")
    for content in (CONTENT[::-1], CONTENT[1:]):
        path.write_bytes(content)
        with verified([own]):
            assert own.is_ready()
    zero(path, keep_date=True)
    own.verify()
    with pytest.raises(ModelError, match="is damaged and --local-files-only"):
        meet(own)
    path.write_bytes(CONTENT)
    assert meet(own).is_ready()


def test_a_file_that_fails_to_load_is_fetched_again_once_and_not_for_ever(hub, tmp_path):
    shutil.copytree(hub.folder, tmp_path / "models")
    graph = download(tmp_path, GRAPH)
    for expected in ("damaged", "ready"):
        with pytest.raises(DamagedFile), verified([graph]):
            raise damaged(GRAPH.path(tmp_path / "models"), "it does not parse")
        assert graph.state() == expected
        meet(graph)
    assert len(hub.downloads()) == 2
