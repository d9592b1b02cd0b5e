"""A server's library, which a thread scans."""

import io
import os
import threading

import pytest

from tests.support.server import wait_for
from tests.voices.folders import faults, piper_folder
from tests.voices.recordings import recording
from wyoming_indic_tts.voices import folders, reader
from wyoming_indic_tts.voices.library import Adjustment, Library


@pytest.fixture
def watched(library, monkeypatch, request):
    monkeypatch.setattr(reader, "SCAN_SECONDS", getattr(request, "param", 0.01))
    for name in ("Nani", "Dada"):
        library.add_designed(name, "hi", "female")
    with library.watching():
        yield library


def counting(monkeypatch, *functions):
    calls = []
    for module, name in functions:
        real = getattr(module, name)
        monkeypatch.setattr(
            module, name, lambda *a, real=real, name=name, **k: calls.append(name) or real(*a, **k)
        )
    return calls


@pytest.mark.parametrize("watched", [3600], indirect=True)
def test_asking_for_the_voices_scans_nothing(watched, monkeypatch):
    listed = watched.voices()
    calls = counting(monkeypatch, (os, "stat"), (os, "scandir"), (io, "open"))
    assert watched.voices() is listed and calls == ["stat"]


@pytest.mark.parametrize("watched", [3600], indirect=True)
def test_a_commands_change_shows_at_once_and_only_that_voice_is_read(watched, monkeypatch):
    Library(watched.folder).change("Nani", Adjustment(rate=0.7))
    calls = counting(monkeypatch, (folders, "read_voice"))
    assert watched.find("Nani").rate == 0.7 and len(calls) == 1


def test_an_edit_by_hand_is_found(watched):
    path = watched.folder / "nani/voice.json"
    path.write_text(path.read_text().replace('"rate": 1.0', '"rate": 0.7'))
    wait_for(lambda: (nani := watched.get("Nani")) and nani.rate == 0.7)


def test_the_voices_are_listed_while_wyoming_pipers_recordings_are_decoded(watched, monkeypatch):
    began, may_go_on, decode, threads = threading.Event(), threading.Event(), folders.prepared_wav, []

    def held(audio):
        threads.append(threading.current_thread())
        began.set()
        may_go_on.wait(60)
        return decode(audio)

    monkeypatch.setattr(folders, "prepared_wav", held)
    for name, audio in (("asha", recording()), ("broken", b"not audio")):
        piper_folder(watched, f".copy/{name}", ref_wav=audio)
    (watched.folder / ".copy").rename(watched.folder / "hi")
    assert began.wait(60) and len(watched.voices()) == 2
    may_go_on.set()
    wait_for(lambda: watched.get("asha") and faults(watched))
    assert "holds no sound" in faults(watched)[0]
    assert len(threads) == 2 and threading.current_thread() not in threads


@pytest.mark.parametrize(("module", "name"), [(os, "scandir"), (io, "open")])
def test_running_out_of_descriptors_loses_no_voice_for_good(library, monkeypatch, module, name):
    def fail(*_, **__):
        raise OSError(24, "Too many open files")

    voice = Library(library.folder).add_designed("Nani", "hi", "female")
    with monkeypatch.context() as patch:
        patch.setattr(module, name, fail)
        library.voices()
    assert library.voices() == (voice,) and not faults(library)
