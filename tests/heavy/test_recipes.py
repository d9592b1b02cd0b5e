"""The manual's recipes, as printed, on a real Home Assistant core. The large engine runs on twins."""

import json
import re
import shutil
from datetime import UTC, datetime

import numpy as np
import pytest
import yaml

from tests.support.home_assistant import home_assistant  # noqa: F401
from tests.support.paths import ROOT
from tests.support.server import Server, wait_for
from wyoming_indic_tts.voices.sounds import Sounds

MANUAL = (ROOT / "docs/recipes.md").read_text()
RECIPES = {
    each["alias"]: each for each in map(yaml.safe_load, re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL))
}
STATES = [
    ("sensor.roof_tank", "60", {"unit_of_measurement": "%"}),
    ("sensor.outside_temperature", "27.4", {"unit_of_measurement": "°C"}),
    ("weather.home", "rainy", {}),
    ("calendar.family", "off", {"message": "बैंक जाना"}),
]


@pytest.fixture(scope="module")
def server(home_assistant, tiny_twins, tmp_path_factory):  # noqa: F811
    """It is told nothing of the recipes: it finds them in Home Assistant."""
    folder = shutil.copytree(tiny_twins, tmp_path_factory.mktemp("recipes") / "data")
    automations = [each for each in RECIPES.values() if "triggers" in each]
    home = {"script": {"announce": RECIPES["Announce"]}, "automation": automations}
    (home_assistant.folder / "configuration.yaml").write_text(yaml.safe_dump(home))
    for entity, state, attributes in STATES:
        home_assistant.call("set_state", entity=entity, state=state, **attributes)
    home_assistant.call("load_home")
    url, token = home_assistant.call("rest_api")
    options = (
        "--home-assistant-url",
        url,
        "--home-assistant-token",
        token,
        "--web-uri",
        "http://127.0.0.1:0",
    )
    with (
        Server(folder, *options, "--cache-size", "0") as server,
        home_assistant.connected(server.port) as entity,
    ):
        home_assistant.call("add_satellite", entity=entity, language="en", voice="hi-mio-male")

        def found():
            return {
                row["source"]: row
                for row in json.loads(server.call_page("api/announcements"))["found"]
                if isinstance(row["source"], str)
            }

        def are_ready():
            rows = found()
            return all(
                (row := rows.get(each["alias"])) and 0 < row["ready"] == row["total"] for each in automations
            )

        wait_for(are_ready, lambda: f"the recipes to be ready: {found()}", seconds=400)
        yield server


@pytest.fixture(scope="module")
def play(home_assistant, server):  # noqa: F811
    def run(alias):
        start = len(server.log)
        home_assistant.call("begin_actions", actions=RECIPES[alias]["actions"])
        clip = home_assistant.finish().assert_audible()
        clip.log = server.wait_for_log("Spoke .*\n", start)[0]
        assert "standby" not in clip.log
        return clip

    return run


def begins_with(clip, server, sound):
    expected = Sounds(server.data_dir / "sounds").samples(sound)
    match = np.correlate(clip.samples[: len(expected) + 2400], expected).max()
    return match > 0.9 * (expected @ expected)


def test_every_recipe_is_tested_here():
    assert list(RECIPES) == [
        "Doorbell",
        "Gas alarm",
        "Tank level",
        "Washing done",
        "Door left open",
        "Announce",
        "Morning briefing",
    ]


def test_the_doorbell(play, server):
    assert begins_with(play("Doorbell"), server, "doorbell")


def test_the_alarm_is_the_prepared_one(play):
    assert re.search(r"cache hits (\d) of \1", play("Gas alarm").log)


@pytest.mark.parametrize("level", ["0", "73.6", "100.0"])
def test_the_tank_level_is_ready(play, home_assistant, level):  # noqa: F811
    home_assistant.call("set_state", entity="sensor.roof_tank", state=level)
    assert "cache hits 1 of 1" in play("Tank level").log


def test_the_satellite_speaks_in_its_assistants_voice(play, server):
    clip = play("Washing done")
    assert (
        begins_with(clip, server, "done") and "as hi-mio-male" in clip.log and "cache hits 2 of 2" in clip.log
    )


def test_only_the_briefings_open_sentence_is_made_when_it_is_asked_for(play, home_assistant):  # noqa: F811
    home_assistant.call("set_state", entity="sensor.outside_temperature", state="28.8")
    home_assistant.call("set_state", entity="weather.home", state="sunny")
    home_assistant.call("set_state", entity="calendar.family", state="off", message="दूध लाना")
    assert "cache hits 3 of 4" in play("Morning briefing").log


def test_the_night_is_quieter_and_its_clip_is_not_replayed_by_day(play, home_assistant):  # noqa: F811
    levels = []
    for hour in (2, 14):
        behind = (datetime.now(UTC).hour - hour + 12) % 24 - 12
        home_assistant.call("set_time_zone", name=f"Etc/GMT{behind:+d}")
        levels.append(20 * np.log10(np.std(play("Door left open").samples)))
    assert levels[1] - levels[0] == pytest.approx(12, abs=0.5)
