import json
import shutil
import signal
import subprocess
import sys
from argparse import Namespace
from pathlib import Path

import psutil
import pytest
import soundfile

from tests.support.hub import serving
from tests.support.server import COMMAND, Server, environment, has_ended, run_command, wait_for
from wyoming_indic_tts.audio.speech_check import sounds_like_speech
from wyoming_indic_tts.cli import build_parser, say
from wyoming_indic_tts.settings import Settings
from wyoming_indic_tts.speech.request import Request
from wyoming_indic_tts.text.lexicon.emotions import EMOTIONS


@pytest.mark.heavy
def test_say_builds_what_it_needs_and_repeats_itself_for_a_seed(twins_dir):
    def said(name, *options):
        done = run_command(
            twins_dir, "say", "बत्ती चालू है", "-o", twins_dir / name, "--cache-size", "0", *options
        )
        assert done.returncode == 0 and "standby" not in done.stderr, done.stderr
        return (twins_dir / name).read_bytes()

    assert said("a.wav") == said("b.wav") != said("c.wav", "--seed", "1")
    about = soundfile.info(twins_dir / "a.wav")
    assert (about.samplerate, about.channels, about.subtype) == (24000, 1, "PCM_16")


def test_say_warns_when_the_standby_speaks_and_text_stays_text(tmp_path):
    done = run_command(
        tmp_path, "say", "-o", tmp_path / "a.flac", "--", "--version [[h@loU]] is $(all) I say"
    )
    assert done.returncode == 0 and "standby" in done.stderr and "--local-files-only" in done.stderr
    assert sounds_like_speech(soundfile.read(tmp_path / "a.flac", dtype="float32")[0])


@pytest.mark.parametrize(
    ("options", "named"), [(("--voice", "nobody"), "nobody"), (("--standby", "off"), "--local-files-only")]
)
def test_say_leaves_the_old_file_when_it_fails(tmp_path, options, named):
    (tmp_path / "a.wav").write_text("old")
    done = run_command(tmp_path, "say", "Hello", "-o", tmp_path / "a.wav", *options)
    assert done.returncode and named in done.stderr and "Traceback" not in done.stderr
    assert (tmp_path / "a.wav").read_text() == "old"


def test_normalize_goes_line_for_line(tmp_path):
    done = run_command(tmp_path, "normalize", "--language", "bn-IN", stdin="\ufeff15\r\n\r\nआपका OTP 0471 है")
    assert done.stdout == "পনেরো\n\nआपका ओटीपी शून्य चार सात एक है\n"


def test_normalize_answers_each_line_before_the_next_has_come(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "bufsize": 0}
    command = [*COMMAND, "normalize", "--language", "en"]
    with subprocess.Popen(command, env=environment(tmp_path), **pipes) as process:
        process.stdin.write("5\r\n".encode("utf-16"))
        assert process.stdout.readline() == b"five\n"
        process.stdin.write("a".encode("utf-16-le") * 10_001)
        assert b"Line 2 is over the limit" in process.stderr.read() and process.wait() == 2


def test_say_writes_minutes_of_ogg(tmp_path, monkeypatch):
    async def three_minutes(*_):
        yield bytes(180 * 48_000)

    monkeypatch.setattr(Request, "audio", three_minutes)
    assert say.run(Namespace(text="Long", output=tmp_path / "a.ogg"), Settings(tmp_path)) == 0
    assert soundfile.info(tmp_path / "a.ogg").duration == 180


def test_an_output_that_is_full_is_one_plain_message(tmp_path):
    with Path("/dev/full").open("wb") as full:
        command = [*COMMAND, "normalize"]
        done = subprocess.run(
            command, input=b"5", stdout=full, stderr=subprocess.PIPE, env=environment(tmp_path)
        )
    assert done.returncode == 1 and b"No space left" in done.stderr and b"Error" not in done.stderr


@pytest.mark.parametrize(
    "words", ["serve --deb", "voices list --js", "voices add A --desc male", "voices remove A --deb"]
)
def test_no_command_takes_an_abbreviated_option(words):
    with pytest.raises(SystemExit):
        build_parser().parse_args(words.split())


@pytest.mark.parametrize(
    ("words", "number"), [("serve --uri tcp://127.0.0.1:0", signal.SIGTERM), ("download", signal.SIGKILL)]
)
def test_stopping_in_mid_download_leaves_no_process(tiny_twins, tmp_path, words, number):
    with serving(tiny_twins / "models") as hub:
        hub.flowing.clear()
        command = [*COMMAND, *words.split(), "--engine", "indic-mio", "--standby", "off"]
        variables = environment(tmp_path, online=True, HF_ENDPOINT=hub.url)
        with subprocess.Popen(command, env=variables, stderr=subprocess.PIPE) as process:
            try:
                wait_for(hub.downloads)
                workers = psutil.Process(process.pid).children()
            finally:
                process.send_signal(number)
            assert b"Traceback" not in process.stderr.read()
        wait_for(lambda: all(map(has_ended, workers)))


@pytest.mark.heavy
def test_download_fetches_from_the_hub_and_a_refusal_is_one_message(tiny_twins, tmp_path):
    """The twins' hashes differ from the pins, so the pinned files are put in place by hand."""
    shutil.copytree(tiny_twins / "models", tmp_path / "models", ignore=shutil.ignore_patterns("llm_decoder*"))
    with serving(tiny_twins / "models") as hub:

        def download():
            return run_command(
                tmp_path, "download", "--engine", "omnivoice", online=True, env={"HF_ENDPOINT": hub.url}
            )

        hub.refuses = True
        done = download()
        assert done.returncode == 1 and done.stderr.count("HTTP 403") == 1 and "Traceback" not in done.stderr
        hub.refuses = False
        done = download()
        assert done.returncode == 0 and "OmniVoice is ready" in done.stdout, done.stderr
        assert "Boson" in done.stderr and "Designing" in done.stderr
        assert hub.downloads() and not [
            path for path in hub.downloads() if "fp32" in path or "encoder" in path
        ]
        hub.requests.clear()
        assert download().returncode == 0 and not hub.requests


def test_describe_with_no_model_lists_what_voices_list_does(tmp_path):
    with Server(tmp_path) as server:
        program = server.describe()
    voices = {voice["name"]: voice for voice in program["voices"]}
    assert program["supports_synthesize_streaming"] and program["installed"]
    assert {f"ta-mio-male-{emotion}" for emotion in EMOTIONS} <= set(voices)
    assert {"hi-espeak", "sat-mio-base", "bn-omni-female"} <= set(voices) and "sat-espeak" in voices
    assert voices["hi-mio-female"]["languages"] == ["hi", "hi-IN", "hi_IN"]
    assert all(voice["installed"] and voice["attribution"]["url"] for voice in voices.values())
    listed = json.loads(run_command(tmp_path, "voices", "list", "--json").stdout)
    assert {voice["id"] for voice in listed} == set(voices)


def test_serving_only_an_engine_that_is_not_installed_names_its_remedy(tmp_path):
    program = (
        "import sys; sys.modules['piper'] = None; from wyoming_indic_tts.cli import main; sys.exit(main())"
    )
    done = run_command(tmp_path, "serve", "--engine", "piper", command=(sys.executable, "-c", program))
    assert done.returncode == 2 and "'.[piper]'" in done.stderr and "eSpeak" not in done.stderr


def test_without_espeak_its_voices_are_not_listed(tmp_path):
    done = run_command(tmp_path, "voices", "list", env={"PATH": str(tmp_path)})
    assert "hi-mio-female" in done.stdout and "espeak" not in done.stdout


def test_ctrl_c_while_the_program_loads_ends_it_quietly(tmp_path):
    (tmp_path / "argparse.py").write_text("raise KeyboardInterrupt")
    done = run_command(tmp_path, "normalize", env={"PYTHONPATH": str(tmp_path)})
    assert (done.returncode, done.stderr) == (130, "")
