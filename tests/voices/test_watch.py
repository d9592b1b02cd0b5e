import io
import json
import os

import pytest

from tests.support.server import wait_for
from tests.voices.folders import piper_folder
from tests.voices.recordings import recording
from wyoming_indic_tts.voices import folders, watch
from wyoming_indic_tts.voices.library import Library

VOICES = 40


@pytest.fixture
def settled(library, monkeypatch):
    """A library of many voices, long after its last change."""
    first = library.add_recorded("V0", "hi", recording())
    fields = json.loads((first.folder / "voice.json").read_bytes())
    for number in range(1, VOICES):
        folder = piper_folder(
            library, f"v{number}", voice_json=json.dumps(fields | {"name": f"V{number}"}).encode()
        )
        (folder / first.recording.path.name).write_bytes(first.recording.path.read_bytes())
    (library.folder / "ta").mkdir()
    monkeypatch.setattr(watch, "SETTLING_SECONDS", 0.05)
    wait_for(lambda: library.voices() and library._reader._watch._is_settled)
    return library


def counting(monkeypatch, *functions):
    calls = []
    for module, name in functions:
        real = getattr(module, name)
        monkeypatch.setattr(
            module, name, lambda *a, real=real, name=name, **k: calls.append(name) or real(*a, **k)
        )
    return calls


def test_an_idle_look_opens_nothing_and_costs_the_same_for_any_number_of_voices(settled, monkeypatch):
    listed = settled.voices()
    calls = counting(monkeypatch, (os, "stat"), (os, "scandir"), (io, "open"))
    assert all(settled.voices() is listed for _ in range(10)) and len(listed) == VOICES
    assert calls == ["stat"] * 10 * (watch.PATHS_PER_LOOK + 2)


def test_a_commands_change_shows_at_once_and_only_that_voice_is_read(settled, monkeypatch):
    Library(settled.folder).adjust("V17", rate=0.7)
    calls = counting(monkeypatch, (folders, "read_voice"))
    assert settled.find("V17").rate == 0.7 and len(calls) == 1


def test_a_voice_copied_in_shows_at_once(settled):
    piper_folder(settled, "ta/amma", ref_wav=recording())
    assert settled.get("amma")


def test_an_edit_by_hand_is_found_within_one_round(settled):
    path = settled.folder / "v17/voice.json"
    path.write_text(path.read_text().replace('"rate": 1.0', '"rate": 0.7'))
    looks = -(-3 * VOICES // watch.PATHS_PER_LOOK)
    assert [settled.find("V17").rate for _ in range(looks)][-1] == 0.7


@pytest.mark.parametrize(("module", "name"), [(os, "scandir"), (io, "open")])
def test_running_out_of_descriptors_loses_no_voice_for_good(library, monkeypatch, module, name):
    def fail(*_, **__):
        raise OSError(24, "Too many open files")

    voice = Library(library.folder).add_designed("Nani", "hi", "female")
    monkeypatch.setattr(watch, "SETTLING_SECONDS", 0)
    with monkeypatch.context() as patch:
        patch.setattr(module, name, fail)
        library.voices()
    assert library.voices() == (voice,) and not library.faults()
