"""The Dockerfile, built and run by buildah. A container shares this machine's network, so it stays on loopback."""

import json
import os
import signal
import ssl
import subprocess

import psutil
import pytest

from tests.support.addon import addon_environment, free_port, mock_supervisor
from tests.support.paths import ROOT, tool
from tests.support.server import Server, wait_for
from tests.voices.recordings import WORDS, recording

SERVER_USER = 10200
# Downloads in a container must trust whatever this machine trusts.
CERTIFICATES = f"{ssl.get_default_verify_paths().cafile}:/run/certificates:ro"


class Container:
    def __init__(self, folder):
        self.buildah = [
            *("env", "BUILDAH_ISOLATION=chroot", "buildah"),
            *("--root", folder / "storage", "--runroot", folder / "run"),
        ]
        base = self.call("from", "scratch")
        self.call("add", base, tool("debian-base") / "base.tar", "/")
        self.call("commit", "--rm", base, "docker.io/library/debian:trixie-slim")
        (folder / "pip.conf").write_text("[global]\ncert = /run/certificates\n")
        mounts = ("-v", CERTIFICATES, "-v", f"{folder}/pip.conf:/etc/pip.conf:ro")
        self.call("bud", "--pull-never", "--format", "docker", *mounts, "--tag", "tts", ROOT)
        inspected = json.loads(self.call("inspect", "--type", "image", "tts"))
        self.config = inspected["Docker"]["config"]
        self.size = sum(layer["size"] for layer in json.loads(inspected["Manifest"])["layers"])
        self.name = self.call("from", "--pull-never", "tts")
        # Unlike Docker, buildah would lay the image's own volume over a folder that is mounted there.
        self.call("config", "--volume", "/data-", self.name)

    def call(self, *arguments):
        done = subprocess.run([*self.buildah, *arguments], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
        return done.stdout.strip()

    def command(self, data_dir, env, *words):
        variables = [f"--env={name}={value}" for name, value in env.items()]
        mounts = ("-v", f"{data_dir}:/data", "-v", CERTIFICATES)
        return [*self.buildah, "run", *mounts, *variables, self.name, "--", *words]

    def run(self, data_dir, env, *words):
        return subprocess.run(self.command(data_dir, env, *words), capture_output=True, text=True)

    def serve(self, data_dir, env):
        command = self.command(data_dir, env, *self.config["Entrypoint"])
        return Server(data_dir, "--uri", env["WYOMING_INDIC_TTS_URI"], command=command)


@pytest.fixture(scope="module")
def container(tmp_path_factory):
    container = Container(tmp_path_factory.mktemp("image"))
    yield container
    container.call("rm", "--all")
    container.call("rmi", "--all")


@pytest.fixture
def env():
    uri = f"tcp://127.0.0.1:{free_port()}"
    return {"WYOMING_INDIC_TTS_URI": uri, "WYOMING_INDIC_TTS_LOCAL_FILES_ONLY": "true"}


def stop_as_docker_does(server):
    """Returns the users that the container's processes ran as."""
    (init,) = (p for p in psutil.Process(server.process.pid).children(recursive=True) if p.name() == "tini")
    inside = init.children(recursive=True)
    users = {uid for process in inside for uid in process.uids()}
    init.send_signal(signal.SIGTERM)
    assert server.process.wait(15) == 0
    assert not any(process.is_running() for process in inside)
    return users


def test_it_is_small_and_has_no_compiler_and_no_weights(container, tmp_path):
    print(f"The image takes {container.size / 1e6:.0f} MB")
    assert 300e6 < container.size < 700e6
    assert list(container.config["Volumes"]) == ["/data"]
    assert "WYOMING_INDIC_TTS_URI=tcp://0.0.0.0:10200" in container.config["Env"]
    search = "command -v cc gcc pip; find /opt /usr /root -name '*.safetensors' -o -name '*.tflite' -size +1M"
    assert container.run(tmp_path, {}, "sh", "-c", search).stdout == ""


def test_it_becomes_healthy_speaks_and_stops_cleanly(container, twins_dir, env):
    health = container.config["Healthcheck"]["Test"][1:]
    assert container.run(twins_dir, env, *health).returncode == 1
    with container.serve(twins_dir, env) as server:
        assert container.run(twins_dir, env, *health).returncode == 0
        for voice in ("hi-mio-female", "hi-omni-female", "hi-espeak"):
            assert server.wait_until_ready(voice).say("दरवाज़ा खुला है।", voice).is_audible
        assert stop_as_docker_does(server) == {SERVER_USER}
    assert {path.stat().st_uid for path in twins_dir.rglob("*")} == {SERVER_USER}


def test_a_mounted_folder_stays_its_owners(container, twins_dir, env):
    os.chown(twins_dir, 1234, 1234)
    say = ("say", "नमस्ते", "--mio-backend", "litert", "--standby", "off", "-o", "/data/hello.wav")
    said = container.run(twins_dir, env, "wyoming-indic-tts", *say)
    assert said.returncode == 0, said.stderr
    assert (twins_dir / "hello.wav").stat().st_uid == 1234


def test_the_locked_libraries_decode_and_clone_a_recording(container, twins_dir, env):
    (twins_dir / "note.wav").write_bytes(recording())
    add = ("voices", "add", "Dadi", "--language", "hi", "--audio", "/data/note.wav", "--transcript", WORDS)
    added = container.run(twins_dir, env, "wyoming-indic-tts", *add, "--rate", "0.9")
    assert added.returncode == 0 and added.stdout.count("is ready") == 2, added.stderr
    say = ("say", "नमस्ते", "--voice", "hi-mio-dadi", "--standby", "off", "-o", "/data/hello.wav")
    said = container.run(twins_dir, env, "wyoming-indic-tts", *say)
    assert said.returncode == 0, said.stderr


def test_as_an_add_on_it_reads_its_options_downloads_piper_and_speaks(container, tmp_path, env):
    env |= {name: value for name, value in os.environ.items() if name.startswith("HF_HUB_")}
    env |= {"SSL_CERT_FILE": "/run/certificates"}
    options = {"engines": ["piper"], "voice": "en-piper-ljspeech", "local_files_only": False}
    with mock_supervisor() as supervisor:
        env |= addon_environment(tmp_path, supervisor, **options)
        (tmp_path / "options.json").chmod(0o600)  # as the Supervisor leaves it
        with container.serve(tmp_path, env) as server:
            wait_for(lambda: supervisor.discoveries)
            assert server.wait_until_ready(text="Ready.", seconds=240).say("It is 24°C.").is_audible
            assert stop_as_docker_does(server) == {SERVER_USER}


def test_it_knows_time_zones(container, tmp_path):
    assert container.run(tmp_path, {"TZ": "Asia/Kolkata"}, "date", "+%z").stdout == "+0530\n"
