import json
import shutil

import pytest
import soundfile

from tests.support.hub import serving
from tests.support.server import Server, run_command
from wyoming_indic_tts.audio.speech_check import sounds_like_speech
from wyoming_indic_tts.text.emotions import EMOTIONS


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


def test_download_fetches_from_the_hub_and_a_refusal_is_one_message(tiny_twins, tmp_path):
    """The twins' hashes differ from the pins, so the pinned files are put in place by hand."""
    shutil.copytree(tiny_twins / "models/onnx-community", tmp_path / "models/onnx-community")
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
    assert {"hi-espeak", "sat-mio-base", "bn-omni-female"} <= set(voices) and "sat-espeak" not in voices
    assert voices["hi-mio-female"]["languages"] == ["hi", "hi-IN"]
    assert all(voice["installed"] and voice["attribution"]["url"] for voice in voices.values())
    listed = json.loads(run_command(tmp_path, "voices", "list", "--json").stdout)
    assert {voice["id"] for voice in listed} == set(voices)


def test_without_espeak_its_voices_are_not_listed(tmp_path):
    done = run_command(tmp_path, "voices", "list", env={"PATH": str(tmp_path)})
    assert "hi-mio-female" in done.stdout and "espeak" not in done.stdout
