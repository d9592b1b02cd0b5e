"""config.yaml against the Supervisor's rules as of August 2026.

The Supervisor drops a key that it does not know without a word, so a misspelling would go unnoticed.
"""

import re
import struct
from pathlib import PurePosixPath

import pytest
import yaml

from tests.support.addon import MANIFEST
from tests.support.paths import ROOT
from wyoming_indic_tts import __version__
from wyoming_indic_tts.settings import Settings

REQUIRED = {"name": str, "version": str, "slug": str, "description": str, "arch": list}
OPTIONAL = {
    "backup_exclude": list,
    "discovery": list,
    "environment": dict,
    "homeassistant_api": bool,
    "ingress": bool,
    "ingress_port": int,
    "ingress_stream": bool,
    "init": bool,
    "options": dict,
    "panel_icon": str,
    "ports": dict,
    "schema": dict,
    "timeout": int,
    "watchdog": str,
}
OPTION_TYPE = re.compile(
    r"(bool|str|password|int\(\d*,\d*\)|float\(-?[\d.]*,[\d.]*\)|list\([\w|-]+\)|match\(.+\))\??"
)


def test_keys_and_values_are_ones_that_the_supervisor_takes():
    assert set(REQUIRED) <= set(MANIFEST)
    assert {key: type(value) for key, value in MANIFEST.items()}.items() <= (REQUIRED | OPTIONAL).items()
    assert MANIFEST["version"] == __version__
    assert re.fullmatch(r"[\w.-]+", MANIFEST["slug"], re.ASCII)
    assert sorted(MANIFEST["arch"]) == ["aarch64", "amd64"]
    assert 10 < MANIFEST["timeout"] <= 300  # the server may take 10 s to stop
    assert all(isinstance(value, str) for value in MANIFEST["environment"].values())
    assert yaml.safe_load((ROOT / "repository.yaml").read_text())["name"]


def test_every_required_option_has_a_default_of_its_type():
    for name, kind in MANIFEST["schema"].items():
        is_list = isinstance(kind, list)
        (element,) = kind if is_list else [kind]
        assert OPTION_TYPE.fullmatch(element), name
        # An optional one with a default could never be unset.
        assert element.endswith("?") == (name not in MANIFEST["options"]), name
        if name in MANIFEST["options"]:
            default = MANIFEST["options"][name]
            assert isinstance(default, list) == is_list
            if element.startswith("list"):
                assert set(default if is_list else [default]) <= set(element[5:-1].split("|"))
    assert set(MANIFEST["options"]) <= set(MANIFEST["schema"])


def test_ports_agree_with_the_image_and_none_is_published():
    port = re.search(r"WYOMING_INDIC_TTS_URI=tcp://0\.0\.0\.0:(\d+)", (ROOT / "Dockerfile").read_text())[1]
    assert MANIFEST["ports"] == {f"{port}/tcp": None, "10201/tcp": None}
    assert MANIFEST["watchdog"] == f"tcp://[HOST]:[PORT:{port}]"
    assert MANIFEST["environment"] == {
        "WYOMING_INDIC_TTS_WEB_URI": f"http://0.0.0.0:{MANIFEST['ingress_port']}",
        "WYOMING_INDIC_TTS_WEB_ALLOW": "172.30.32.2",
    }


@pytest.mark.parametrize("language", ["en", "hi"])
def test_every_option_and_port_is_translated(language):
    translation = yaml.safe_load((ROOT / f"translations/{language}.yaml").read_text())
    assert list(translation["configuration"]) == list(MANIFEST["schema"])
    assert list(translation["network"]) == list(MANIFEST["ports"])
    for entry in translation["configuration"].values():
        assert set(entry) == {"name", "description"}
        assert bool(re.search("[क-ह]", entry["description"])) == (language == "hi")


@pytest.mark.parametrize("repository", ["local", "a0d7b954"])
def test_backups_keep_what_the_household_made_and_nothing_that_can_be_made_again(repository):
    data = PurePosixPath(f"/data/apps/data/{repository}_{MANIFEST['slug']}")
    settings = Settings(data_dir=data)

    def is_backed_up(path):
        """The Supervisor matches full paths as pathlib does, and does not enter a folder that matches."""
        steps = [step for step in (path, *path.parents) if step.is_relative_to(data)]
        return not any(step.match(pattern) for step in steps for pattern in MANIFEST["backup_exclude"])

    for folder in (settings.models_dir, settings.built_dir, settings.cache_dir):
        assert not is_backed_up(folder / "owner/repository/deep/file.bin")
        assert is_backed_up(settings.voices_dir / folder.name / "recording.wav")
    assert is_backed_up(settings.prepared_dir / "take.wav")
    assert is_backed_up(settings.pronunciations_file)


def test_no_other_file_can_be_mistaken_for_the_supervisors():
    """It searches every folder for these names: a workflow called build.yml would become build settings."""
    entries = [entry for entry in ROOT.iterdir() if entry.name not in (".git", ".venv", ".mypy_cache")]
    names = sorted(str(path.relative_to(ROOT)) for entry in entries for path in (entry, *entry.rglob("*")))
    special = re.compile(r"(.*/)?(config|build|repository)(\.[^/]*)?\.(yaml|yml|json)")
    assert [name for name in names if special.fullmatch(name)] == ["config.yaml", "repository.yaml"]


def test_the_icon_is_a_square_png():
    header = (ROOT / "icon.png").read_bytes()[:24]
    width, height = struct.unpack(">II", header[16:])
    assert header.startswith(b"\x89PNG")
    assert width == height >= 128
