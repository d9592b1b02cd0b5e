import json

import pytest

from tests.support.server import run_command
from tests.voices.recordings import WORDS, encoded, speech


@pytest.fixture
def note(tmp_path):
    path = tmp_path / "voice note.ogg"
    path.write_bytes(encoded(speech(), "ogg"))
    return path


def listed(data_dir):
    rows = json.loads(run_command(data_dir, "voices", "list", "--json", "--language", "ta").stdout)
    return {row["id"] for row in rows}


def test_a_recording_is_cloned_for_both_engines(twins_dir, note):
    done = run_command(
        twins_dir, "voices", "add", "दादी", "--language", "hi", "--audio", note, "--transcript", WORDS
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines()[1:] == ["hi-mio-दादी is ready.", "hi-omni-दादी is ready."]
    assert len([path for path in twins_dir.glob("voices/दादी/derived/**/[!.]*") if path.is_file()]) == 2


def test_without_models_a_voice_is_kept_and_can_be_replaced_and_removed(tmp_path, note):
    adding = ("voices", "add", "Nani", "--language", "bn")
    done = run_command(tmp_path, *adding, "--describe", "female, elderly", "--rate", "0.9")
    assert done.returncode == 0 and "bn-omni-nani is kept, and the server will finish it" in done.stderr
    done = run_command(tmp_path, *adding, "--audio", note)
    assert done.stdout.startswith("Replaced Nani as bn-mio-nani") and "tts.clear_cache" in done.stderr
    assert "ta-mio-nani-happy" in listed(tmp_path)
    assert run_command(tmp_path, "voices", "remove", "nani").returncode == 0
    assert "nani" not in run_command(tmp_path, "voices", "list").stdout


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (("add", "A", "--describe", "male"), "one --language"),
        (("add", "A", "--language", "hi", "--describe", "male", "--transcript", "x"), "goes with --audio"),
        (("add", "A", "--language", "hi", "--audio", "absent.wav"), "absent.wav: No such file"),
        (("remove", "Nobody"), "'Nobody'"),
    ],
)
def test_mistakes_get_a_plain_reason(tmp_path, arguments, reason):
    done = run_command(tmp_path, "voices", *arguments)
    assert done.returncode and reason in done.stderr and "Traceback" not in done.stderr
