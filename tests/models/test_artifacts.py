"""When a built folder is current, and what is kept while it is not."""

import json
import os
import shutil

import pytest

from tests.models.support import CONTENT, WEIGHTS, download, meet, zero
from wyoming_indic_tts.errors import ModelError
from wyoming_indic_tts.models.artifacts import RECORD_FILE, Artifact, SpeakerFile
from wyoming_indic_tts.models.files import DamagedFile, damaged
from wyoming_indic_tts.models.requirements import verified


class Reversed(Artifact):
    def __init__(self, data_dir, version=1, **settings):
        source = download(data_dir, WEIGHTS, **settings)
        super().__init__("engine", "the graph", data_dir / "built/graph", [source], version, self.build)
        self.source, self.product = WEIGHTS.path(data_dir / "models"), self.folder / "weights.bin"
        self.builds = 0

    def build(self, folder, progress):
        content = self.source.read_bytes()
        if len(content) < len(CONTENT):
            raise damaged(self.source, "it is cut short")
        (folder / "weights.bin").write_bytes(content[::-1])
        self.builds += 1
        return {"summary": "It is reversed."}


def test_it_is_built_once_for_each_version_and_keeps_what_it_measured(hub, tmp_path):
    assert Reversed(tmp_path).details == {}
    assert [meet(Reversed(tmp_path, version)).builds for version in (1, 1, 2, 2)] == [1, 0, 1, 0]
    assert Reversed(tmp_path, 2).details == {"summary": "It is reversed."}


def test_a_copy_with_other_dates_is_checked_and_neither_fetched_nor_built_again(hub, tmp_path):
    meet(Reversed(tmp_path / "first"))
    copy = Reversed(shutil.copytree(tmp_path / "first", tmp_path / "copy"))
    for path in (copy.source, copy.product):
        os.utime(path, (int(path.stat().st_mtime),) * 2)
    assert copy.is_ready()
    for path in (copy.source, copy.product):
        os.utime(path, (1e9, 1e9))
    assert copy.state() == "unchecked"
    assert meet(copy).builds == 0 and len(hub.downloads()) == 1


@pytest.mark.parametrize("keep_date", [False, True])
def test_zeros_in_a_product_are_never_loaded(hub, tmp_path, keep_date):
    graph = meet(Reversed(tmp_path))
    zero(graph.product, keep_date)
    assert graph.is_ready() == keep_date
    with pytest.raises(DamagedFile, match="Damage was found in the graph"), verified([graph]):
        pytest.fail("it was loaded")
    assert meet(graph).product.read_bytes() == CONTENT[::-1]


@pytest.mark.parametrize("has_record", [True, False])
def test_a_truncated_source_is_fetched_again_and_its_sound_product_is_kept(hub, tmp_path, has_record):
    graph = meet(Reversed(tmp_path))
    inode = graph.product.stat().st_ino
    os.truncate(graph.source, 1000)
    if not has_record:
        shutil.rmtree(tmp_path / "built/checked")
    graph.needs[0].verify()
    meet(graph)
    meet(graph.needs[0])
    assert graph.is_ready() and graph.builds == 1 and graph.product.stat().st_ino == inode
    assert graph.source.read_bytes() == CONTENT


def test_other_weights_are_built_again_and_a_failure_leaves_the_old_build(hub, tmp_path):
    shutil.copytree(hub.folder, tmp_path / "models")
    graph = Reversed(tmp_path, local_files_only=True)
    graph.source.write_bytes(CONTENT + b"mine")
    meet(graph)
    graph.source.write_bytes(b"short")
    assert meet(graph).needs[0].state() == "damaged"
    assert graph.product.read_bytes().startswith(b"enim")
    graph.source.write_bytes(CONTENT + b"other")
    assert meet(graph).product.read_bytes().startswith(b"rehto")


def test_a_build_whose_record_is_of_another_version_is_made_again(hub, tmp_path):
    graph = meet(Reversed(tmp_path))
    record = json.loads((graph.folder / RECORD_FILE).read_text())
    (graph.folder / RECORD_FILE).write_text(json.dumps(record | {"version": 1}))
    assert graph.state() == "absent" and meet(graph).builds == 2


@pytest.mark.parametrize("gone", [".", "derived"], ids=["deleted", "replaced"])
def test_a_voice_that_goes_while_it_is_made_leaves_no_file(tmp_path, gone):
    voice = tmp_path / "asha"
    voice.mkdir()

    def derive(progress):
        shutil.rmtree(voice / gone)
        return b"speaker"

    made = SpeakerFile(
        "e", "Asha", voice / "derived/file", [], os.path.exists, derive, tmp_path / ".lock", voice
    )
    with pytest.raises(ModelError, match="was deleted"):
        meet(made)
    assert not (voice / gone).exists()
