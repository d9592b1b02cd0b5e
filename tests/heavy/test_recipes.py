"""The manual's recipes, as printed, on a real Home Assistant core. The large engine runs on twins."""

import re
import shutil
from datetime import UTC, datetime

import numpy as np
import pytest
import yaml

from tests.support.home_assistant import home_assistant  # noqa: F401
from tests.support.paths import ROOT
from tests.support.server import Server, run_command
from wyoming_indic_tts.voices.sounds import Sounds

MANUAL = (ROOT / "docs/recipes.md").read_text()
RECIPES = {
    each["alias"]: each for each in map(yaml.safe_load, re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL))
}


@pytest.fixture(scope="module")
def server(tiny_twins, tmp_path_factory):
    folder = shutil.copytree(tiny_twins, tmp_path_factory.mktemp("recipes") / "data")
    (folder / "list.txt").write_text("".join(re.findall(r"```text\n(.*?)```", MANUAL, re.DOTALL)))
    assert run_command(folder, "prepare", folder / "list.txt").returncode == 0
    with Server(folder) as server:
        yield server.wait_until_ready()


@pytest.fixture(scope="module")
def play(home_assistant, server):  # noqa: F811
    def run(alias):
        start = len(server.log)
        home_assistant.call("begin_actions", actions=RECIPES[alias]["actions"])
        clip = home_assistant.finish().assert_audible()
        clip.log = server.wait_for_log("Spoke .*\n", start)[0]
        assert "standby" not in clip.log
        return clip

    with home_assistant.connected(server.port) as entity:
        home_assistant.call("add_satellite", entity=entity, language="hi", voice="hi-mio-male")
        yield run


def begins_with(clip, server, sound):
    expected = Sounds(server.data_dir / "sounds").samples(sound)
    match = np.correlate(clip.samples[: len(expected) + 2400], expected).max()
    return match > 0.9 * (expected @ expected)


def test_every_recipe_is_tested_here():
    assert list(RECIPES) == ["Doorbell", "Gas alarm", "Tank level", "Washing done", "Door left open"]


def test_the_doorbell(play, server):
    assert begins_with(play("Doorbell"), server, "doorbell")


def test_the_alarm_is_the_prepared_one(play):
    assert re.search(r"cache hits (\d) of \1", play("Gas alarm").log)


@pytest.mark.parametrize("level", ["0", "73.6", "100.0"])
def test_the_tank_level_is_a_prepared_variant(play, home_assistant, server, level):  # noqa: F811
    shutil.rmtree(server.data_dir / "cache", ignore_errors=True)
    home_assistant.call("set_state", entity="sensor.roof_tank", state=level)
    assert "cache hits 1 of 1" in play("Tank level").log


def test_the_satellite_speaks_in_its_assistants_voice(play, server):
    server.wait_until_ready("hi-mio-male")
    clip = play("Washing done")
    assert begins_with(clip, server, "done") and "as hi-mio-male" in clip.log


def test_the_night_is_quieter_and_its_clip_is_not_replayed_by_day(play, home_assistant):  # noqa: F811
    levels = []
    for hour in (2, 14):
        behind = (datetime.now(UTC).hour - hour + 12) % 24 - 12
        home_assistant.call("set_time_zone", name=f"Etc/GMT{behind:+d}")
        levels.append(20 * np.log10(np.std(play("Door left open").samples)))
    assert levels[1] - levels[0] == pytest.approx(12, abs=0.5)
