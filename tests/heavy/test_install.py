"""The package as users get it: from a wheel, from git, and by its list of dependencies."""

import os
import re
import subprocess
import sys
import tomllib
import urllib.request
import zipfile

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.paths import ROOT, tool
from tests.support.server import Server

UV = (sys.executable, "-m", "uv", "--no-python-downloads")
LOCK = ROOT / "docker/requirements.lock"


def run(*command, **options):
    return subprocess.check_output(command, text=True, **options)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built by way of the source archive, as a package index would hold it."""
    folder = tmp_path_factory.mktemp("dist")
    run(*UV, "build", "--python", sys.executable, "--out-dir", folder, ROOT)
    (built,) = folder.glob("*.whl")
    return built


def test_the_wheel_has_every_file_of_the_package_and_the_licences(wheel):
    names = set(zipfile.ZipFile(wheel).namelist())
    assert set(run("git", "ls-files", "wyoming_indic_tts", cwd=ROOT).splitlines()) <= names
    assert {name.rpartition("/")[2] for name in names if "/licenses/" in name} == {"LICENSE", "NOTICE"}
    assert all(name.startswith("wyoming_indic_tts") for name in names)


@pytest.mark.parametrize("source", ["wheel", pytest.param("git", marks=pytest.mark.long)])
def test_installed_elsewhere_it_speaks_and_serves_its_page(source, wheel, twins_dir, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    run(*UV, "venv", "--python", sys.executable, "venv")
    if source == "wheel":
        run(*UV, "pip", "install", "--python", "venv", wheel)
    else:  # by pip, which resolves more strictly
        pip = (sys.executable, "-m", "pip", "--python", "venv/bin/python", "install", "-q", "--no-compile")
        run(*pip, f"git+file://{ROOT}")
    installed = run(*UV, "pip", "freeze", "--python", "venv")
    assert not re.search("torch|transformers|piper", installed)

    command = [tmp_path / "venv/bin/wyoming-indic-tts"]
    home = tmp_path / "home"
    home.mkdir()
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    # Checked before any runtime is loaded, so that a failure sends nothing.
    asked = "import os, wyoming_indic_tts; print(os.environ.get('ORT_DISABLE_TELEMETRY'))"
    assert run("venv/bin/python", "-c", asked) == "1\n"
    env = {"HOME": str(home), "XDG_CACHE_HOME": str(home), "CI": ""}
    with Server(twins_dir, "--web-uri", "http://127.0.0.1:0", env=env, command=command) as server:
        assert server.wait_until_ready("ta-mio-male").say("வெப்பநிலை 24°C.", "ta-mio-male").is_audible
        assert server.say("It is 24°C.", "en-espeak").is_audible
        address = server.wait_for_log(r"http://127\.0\.0\.1:\d+")[0]
        page = urllib.request.urlopen(address).read().decode()
        parts = re.findall(r'(?:src|href)="([\w./-]+\.(?:js|css|svg))"', page)
        assert parts
        assert all(urllib.request.urlopen(f"{address}/{part}").read() for part in parts)
    # Unless told not to, ONNX Runtime keeps a device id there and reports to Microsoft.
    assert list(home.rglob("Microsoft")) == []


@pytest.mark.parametrize("machine", ["x86_64", "aarch64"])
@pytest.mark.parametrize("python", ["3.11", "3.12", "3.13"])
def test_every_dependency_has_a_wheel(python, machine):
    """Debian 12's C library, which Raspberry Pi OS shares."""
    target = ("--python-version", python, "--python-platform", f"{machine}-manylinux_2_36")
    resolved = run(
        *UV,
        "pip",
        "compile",
        "pyproject.toml",
        "--extra",
        "piper",
        *target,
        "--only-binary",
        ":all:",
        cwd=ROOT,
    )
    assert "onnxruntime==" in resolved


def test_the_lock_meets_the_packages_requirements_and_names_no_host():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    locked = dict(re.findall(r"^([\w-]+)==(\S+)", LOCK.read_text(), re.MULTILINE))
    for needed in map(Requirement, project["dependencies"] + project["optional-dependencies"]["piper"]):
        version = locked.get(canonicalize_name(needed.name))
        assert version and version in needed.specifier, f"{needed}: run script/lock"
    assert "://" not in LOCK.read_text()


def test_the_lock_installs_for_arm64(tmp_path):
    target = ("--python-version", "3.13", "--python-platform", "aarch64-manylinux_2_39", "--target", tmp_path)
    run(
        *UV,
        "pip",
        "install",
        "--python",
        sys.executable,
        *target,
        "--only-binary",
        ":all:",
        "--require-hashes",
        "-r",
        LOCK,
    )
    size = sum(path.stat().st_size for path in tmp_path.rglob("*") if path.is_file())
    print(f"The arm64 dependencies take {size / 1e6:.0f} MB")
    assert list(tmp_path.glob("onnxruntime/capi/*aarch64*.so"))


def test_the_workflow_and_the_entry_point_pass_their_linters():
    linters = tool("actionlint") / "env/bin"
    env = os.environ | {"PATH": f"{linters}{os.pathsep}{os.environ['PATH']}"}
    workflows = list((ROOT / ".github/workflows").iterdir())
    assert workflows
    subprocess.check_call([linters / "actionlint", *workflows], cwd=ROOT, env=env)
    subprocess.check_call([linters / "shellcheck", ROOT / "docker/wyoming-indic-tts"])


def test_the_workflow_runs_the_commands_that_the_manual_says():
    jobs = yaml.safe_load((ROOT / ".github/workflows/ci.yml").read_text())["jobs"]
    commands = {step.get("run") for job in jobs.values() for step in job["steps"]}
    assert {"script/lint", "script/test", "script/test --all"} <= commands


def test_the_real_models_run_only_when_asked():
    workflow = yaml.load((ROOT / ".github/workflows/real-models.yml").read_text(), yaml.BaseLoader)
    commands = " ".join(step.get("run", "") for step in workflow["jobs"]["listen"]["steps"])
    assert workflow["on"] == "workflow_dispatch"
    assert "script/test -m weights" in commands and "script/run doctor" in commands
