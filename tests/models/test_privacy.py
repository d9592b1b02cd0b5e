"""Only its owner can read what a household stored, and nothing else is touched."""

import os
import stat

import pytest

from tests.support.server import run_command


def is_open(path):
    return bool(stat.S_IMODE(path.stat().st_mode) & 0o077)


def make(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("")
    for each, mode in ((path, 0o644), (path.parent, 0o755)):
        each.chmod(mode)
    return path


def test_any_command_closes_what_exists_and_leaves_all_else(tmp_path):
    data = tmp_path / "data"
    ours = [
        make(data / name)
        for name in ("voices/.asha/reference.wav", "prepared/audio/a.wav", "pronunciations.txt")
    ]
    others = [make(data / "options.json"), make(data / "models/a/b"), make(tmp_path / "share/bell.wav")]
    (data / "voices").chmod(0o755)
    (data / "sounds").symlink_to(tmp_path / "share")
    (data / "voices/.asha/link.wav").symlink_to(others[2])
    os.link(others[0], data / "voices/.asha/hard")
    assert run_command(data, "prune").returncode == 0
    assert not any(map(is_open, [*ours, ours[0].parent, data / "voices", data / "prepared"]))
    assert all(map(is_open, [*others, data, tmp_path / "share"]))


@pytest.mark.heavy
def test_what_a_command_stores_is_private_but_the_file_that_was_asked_for_is_not(tmp_path):
    data, said = tmp_path / "data", tmp_path / "said.wav"
    earlier = os.umask(0o022)
    try:
        assert run_command(data, "say", "नमस्ते", "-o", said, "--engine", "espeak").returncode == 0
        (listed := tmp_path / "list.txt").write_text("दरवाज़ा खुला है।")
        assert run_command(data, "prepare", listed, "--engine", "espeak").returncode == 0
    finally:
        os.umask(earlier)
    stored = list(data.rglob("*"))
    assert stored and not any(map(is_open, stored)) and is_open(said)
