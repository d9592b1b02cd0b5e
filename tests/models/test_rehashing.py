"""A load reads no file again that was hashed lately and is untouched, and still lets no damage through."""

import pytest

from tests.models.support import meet, zero
from tests.models.test_artifacts import Reversed
from wyoming_indic_tts import files
from wyoming_indic_tts.errors import ModelError
from wyoming_indic_tts.models import machine, records
from wyoming_indic_tts.models.files import DamagedFile, damaged
from wyoming_indic_tts.models.requirements import verified


@pytest.fixture
def graph(hub, tmp_path, monkeypatch):
    """Built and loaded once. Its `hashed` are the files that were read since."""
    monkeypatch.setattr(files, "SETTLING_SECONDS", -1, raising=False)
    graph = meet(Reversed(tmp_path))
    load(graph)
    graph.hashed = []
    monkeypatch.setattr(records, "sha256_of", lambda path: graph.hashed.append(path) or files.sha256_of(path))
    return graph


def load(graph):
    with verified([*graph.needs, graph]):
        pass


def test_a_second_load_hashes_nothing_but_doctor_hashes_all(graph):
    load(graph)
    assert graph.hashed == []
    for requirement in (*graph.needs, graph):
        requirement.verify()
    assert graph.hashed == [graph.source, graph.product]


@pytest.mark.parametrize("name", ["source", "product"])
def test_a_write_that_puts_the_date_back_is_still_found(graph, name):
    path = getattr(graph, name)
    before = files.stamp_of(path)
    while files.stamp_of(path) == before:  # until the file system's clock has ticked
        zero(path, keep_date=True)
    with pytest.raises(DamagedFile):
        load(graph)


@pytest.mark.parametrize(("name", "value"), [("TRUSTED_SECONDS", 0), ("_boot", lambda: "another")])
def test_a_day_or_a_reboot_ends_the_trust(graph, monkeypatch, name, value):
    monkeypatch.setattr(records, name, value)
    load(graph)
    assert graph.hashed == [graph.source, graph.product]


def test_a_file_that_was_hashed_in_the_moment_of_its_change_is_hashed_again(graph, monkeypatch):
    monkeypatch.setattr(files, "SETTLING_SECONDS", 3600)
    graph.verify()
    load(graph)
    assert graph.hashed == [graph.product, graph.product]


def test_decay_that_no_stamp_shows_is_looked_for_when_a_load_fails(graph, monkeypatch):
    monkeypatch.setattr(records, "sha256_of", lambda path: "0" * 64)
    with pytest.raises(DamagedFile), verified([graph]):
        raise damaged(graph.product, "it does not parse")
    assert graph.state() == "damaged"


def test_a_build_that_does_not_fit_in_memory_hashes_nothing(graph, tmp_path, monkeypatch):
    monkeypatch.setattr(records, "TRUSTED_SECONDS", 0, raising=False)
    monkeypatch.setattr(machine, "available_memory", lambda: 10**6)
    newer = Reversed(tmp_path, version=2)
    newer._room = lambda: (0, 10**9)
    with pytest.raises(ModelError, match=r"Building the graph needs 1\.0 GB of memory"):
        meet(newer)
    assert graph.hashed == []
