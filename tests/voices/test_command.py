import json
import os
import pty
import subprocess

import pytest

from tests.support.scripted import scripted_environment
from tests.support.server import COMMAND, environment, run_command
from tests.voices.folders import files_in
from tests.voices.recordings import WORDS, encoded, recording, speech
from wyoming_indic_tts.cli import main
from wyoming_indic_tts.engines import provider_for
from wyoming_indic_tts.errors import PlainError
from wyoming_indic_tts.settings import Settings
from wyoming_indic_tts.voices.library import Library


@pytest.fixture
def note(tmp_path):
    path = tmp_path / "voice note.ogg"
    path.write_bytes(encoded(speech(), "ogg"))
    return path


def listed(data_dir):
    rows = json.loads(run_command(data_dir, "voices", "list", "--json", "--language", "ta").stdout)
    return {row["id"] for row in rows}


@pytest.mark.heavy
def test_a_recording_is_cloned_for_both_engines(twins_dir, note):
    done = run_command(
        twins_dir, "voices", "add", "दादी", "--language", "hi", "--audio", note, "--transcript", WORDS
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines()[1:] == ["hi-mio-दादी is ready.", "hi-omni-दादी is ready."]
    assert len([path for path in twins_dir.glob("voices/दादी/derived/**/[!.]*") if path.is_file()]) == 2


@pytest.mark.heavy
def test_a_designed_voices_quick_speaker_speaks_with_omnivoice_off_and_pruned(twins_dir):
    assert (
        run_command(twins_dir, "voices", "add", "Nani", "--language", "hi", "--describe", "female").returncode
        == 0
    )
    assert "OmniVoice" in run_command(twins_dir, "prune", "--yes", "--engine", "indic-mio").stdout
    options = ("--voice", "hi-mio-nani", "--engine", "indic-mio", "--standby", "off")
    done = run_command(twins_dir, "say", "बत्ती चालू है", "-o", twins_dir / "said.wav", *options)
    assert done.returncode == 0 and (twins_dir / "said.wav").stat().st_size > 1000, done.stderr


@pytest.mark.heavy
def test_without_models_a_voice_is_kept_and_can_be_replaced_and_removed(tmp_path, note):
    adding = ("voices", "add", "Nani", "--language", "bn")
    done = run_command(tmp_path, *adding, "--describe", "female, elderly", "--rate", "0.9")
    assert done.returncode == 0 and "bn-omni-nani is kept, and the server will finish it" in done.stderr
    done = run_command(tmp_path, *adding, "--audio", note)
    assert done.stdout.startswith("Replaced Nani as bn-mio-nani") and "tts.clear_cache" in done.stderr
    assert "ta-mio-nani-happy" in listed(tmp_path)
    assert run_command(tmp_path, "voices", "remove", "nani").returncode == 0
    assert "nani" not in run_command(tmp_path, "voices", "list").stdout


@pytest.fixture
def run(tmp_path, capsys):
    """The command line in this process, where it starts sooner. Returns the status and both outputs."""

    def run(*words):
        status = main([*map(str, words), "--data-dir", str(tmp_path), "--local-files-only"])
        return status, *capsys.readouterr()

    return run


def test_a_script_is_told_what_a_replace_and_a_delete_take_and_is_not_asked(run, library, note):
    library.add_recorded("Asha", "hi", recording(), WORDS, rate=0.8)
    status, _, said = run(
        "voices", "add", "Asha", "--language", "hi", "--audio", note, "--voice", "ta-omni-asha"
    )
    assert status == 0 and "stop working: hi-omni-asha" in said and "default voice, ta-omni-asha" in said
    assert (library.find("Asha").rate, library.contents().trials) == (0.8, ())
    assert run("voices", "change", "Asha", "--transcript", "सही शब्द")[0] == 0
    shown = run("voices", "show", "asha")[1]
    assert "transcript: सही शब्द" in shown and "hi-mio-asha, hi-omni-asha" in shown
    status, _, said = run("voices", "remove", "Asha")
    assert status == 0 and "recording is deleted" in said and files_in(library.folder) == []


def test_a_trial_is_discarded_or_kept(run, library):
    old = library.add_designed("Nani", "hi", "female")
    trying = ("voices", "add", "Nani", "--language", "hi", "--describe", "male", "--trial")
    assert "hi-omni-nani~trial" in run(*trying)[1] and library.voices() == (old,)
    assert run("voices", "discard", "Nani")[0] == 0 and run("voices", "keep", "Nani")[0] == 2
    run(*trying)
    run("voices", "change", "Nani", "--take", "2", "--trial")
    assert "design is deleted" in run("voices", "keep", "Nani")[2]
    assert (library.find("Nani").description, library.find("Nani").take) == ("male", 2)


def test_a_preset_with_an_own_sound(run, library, note):
    assert run("sounds", "add", "Gate Bell", note)[1] == "Added Gate Bell.\n"
    assert "your own" in run("sounds", "list")[1].splitlines()[-1]
    delivery = ("--rate", "0.8", "--volume=-6dB", "--chime", "gate-bell")
    status, printed, _ = run("voices", "add", "Gate", "--like", "espeak", *delivery)
    assert status == 0 and printed.splitlines() == [
        "Added Gate as hi-espeak-gate.",
        "hi-espeak-gate is ready.",
    ]
    gate = library.find("Gate")
    assert (gate.like, gate.rate, gate.volume, gate.chime) == ("espeak", 0.8, -6, "Gate Bell")
    run("voices", "add", "Back", "--like", "espeak", "--chime", "gate bell", "--trial")
    said = run("sounds", "remove", "Gate Bell")[2]
    assert "chime of these presets: Gate" in said and "on trial: Back" in said
    assert run("voices", "change", "Gate", "--chime", "")[0] == 0 and library.find("Gate").chime is None


@pytest.mark.heavy
def test_a_replacement_that_cannot_speak_leaves_the_old_voice(tmp_path, library, note):
    old = library.add_recorded("Asha", "hi", recording())
    (tmp_path / "models-are-absent").touch()
    adding = ("voices", "add", "Asha", "--language", "hi", "--audio", note)
    done = run_command(tmp_path, *adding, env=scripted_environment())
    assert done.returncode == 1 and "Asha stays as it was" in done.stderr
    assert library.voices() == (old,) and library.get("Asha", trial=True)
    done = run_command(tmp_path, "voices", "keep", "Asha", env=scripted_environment())
    assert done.returncode == 1 and "Asha stays as it was" in done.stderr
    assert library.voices() == (old,) and old.recording.path.exists()


def test_a_person_at_a_terminal_is_asked_and_can_say_no(tmp_path, library, note):
    def answering(answer, *words):
        ours, theirs = pty.openpty()
        try:
            os.write(ours, answer)
            command = [*COMMAND, "voices", *words]
            return subprocess.run(command, stdin=theirs, stderr=theirs, env=environment(tmp_path)).returncode
        finally:
            os.close(ours)
            os.close(theirs)

    library.add_recorded("Asha", "hi", recording())
    before = files_in(library.folder)
    assert answering(b"\n", "add", "Asha", "--language", "hi", "--audio", note) == 1
    assert files_in(library.folder) == before
    assert answering(b"y\n", "remove", "Asha") == 0 and files_in(library.folder) == []


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (("add", "A", "--describe", "male"), "one --language"),
        (("add", "A", "--language", "hi", "--describe", "male", "--transcript", "x"), "goes with --audio"),
        (("add", "A", "--language", "hi", "--audio", "absent.wav"), "absent.wav: No such file"),
        (("add", "A", "--language", "hi", "--describe", "male", "--volume", "-6"), "go with --like"),
        (("add", "A", "--like", "espeak", "--chime", "../x"), "No sound is called"),
        (("change", "A"), "Say what to change"),
        (("redraw", "hi-espeak"), "cannot be redrawn"),
        (("remove", "Nobody"), "'Nobody'"),
        (("remove", "hi/nobody"), "'hi/nobody'"),
    ],
)
def test_mistakes_get_a_plain_reason(run, arguments, reason):
    status, _, said = run("voices", *arguments)
    assert status == 2 and reason in said


@pytest.mark.heavy
def test_a_voice_deleted_while_it_is_being_designed_leaves_nothing(twins_dir):
    settings, library = Settings(data_dir=twins_dir, local_files_only=True), Library(twins_dir / "voices")
    speaker = library.add_designed("Nani", "hi", "female").speakers()[-1]

    def progress(task, done, total):
        if task.startswith("Designing") and library.get("Nani"):
            library.remove("Nani")

    with pytest.raises(PlainError, match="deleted"):
        provider_for(speaker.engine, settings).provide(speaker, "hi", progress)
    assert not (library.folder / "nani").exists()
